use crate::check::rules::prelude::*;
use crate::read::native::comments;
use std::collections::BTreeSet;

pub fn last(out: &mut Reporter) {
    let context = out.context;
    let policies = context.settings.policies.iter();
    let asking =
        Vec::from_iter(policies.filter(|policy| policy.required.contains(&Requirement::Reason)));
    if asking.is_empty() {
        return;
    }
    let mut files = BTreeSet::from_iter(
        out.suppressions()
            .judged
            .iter()
            .map(|ignore| ignore.written.file),
    );
    files.retain(|file| asking.iter().any(|policy| policy.covers(context, *file)));
    let all = files
        .into_iter()
        .flat_map(|file| comments::of_file(context, file));
    for comment in all.filter(|comment| !comment.ignores.is_empty() && !comment.gives_reason) {
        // It could otherwise name this rule too, and so excuse itself.
        out.insist(Warning, comment.span, || {
            say("the policy requires a reason for each suppression, and this one has none")
                .help("say why after the closing bracket")
        });
    }
}
