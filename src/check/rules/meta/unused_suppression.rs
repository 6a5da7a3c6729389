//! A comment that silences nothing would hide a later fault. A rule that depends on flags or the host may need it in
//! another run.

use crate::check::Rule;
use crate::check::rules::matching;
use crate::check::rules::prelude::*;

pub fn last(out: &mut Reporter) {
    for (span, error) in std::mem::take(&mut out.suppressions().broken) {
        out.report(Warning, span, || {
            say(format!("this comment has no effect: {}", excerpt(&error)))
                .help("`cronlint rule unused-suppression` shows the forms")
        });
    }
    let judged = std::mem::take(&mut out.suppressions().judged);
    let used = out.suppressions().used.clone();
    let unused = judged
        .iter()
        .filter(|ignore| !used.contains(&ignore.written))
        .map(|ignore| Text::derived(ignore.name, ignore.written));
    let is_situational = |rule: &&Rule| {
        rule.traits.situational || out.context.settings.levels.get(rule.id) == Some(&None)
    };
    let verdicts: Vec<_> = unused
        .filter_map(|name| match matching(name.value) {
            Err(unknown) => Some((name, unknown)),
            Ok(rules) => (!rules.iter().any(is_situational)).then(|| {
                (
                    name,
                    format!(
                        "`{}` finds nothing here, so there is nothing to ignore",
                        name.value
                    ),
                )
            }),
        })
        .collect();
    for (name, message) in verdicts {
        out.report(Warning, name.span, || {
            say(excerpt(&message)).help("remove it from the comment")
        });
    }
}
