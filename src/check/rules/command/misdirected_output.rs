//! Output or errors go elsewhere than the command seems to say.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for call in job
        .shell_commands()
        .flat_map(|command| &command.calls)
        .filter(|call| call.operator() != "|")
    {
        let Some(at) = call
            .redirects
            .iter()
            .position(|redirect| redirect.operator.value == "2>&" && redirect.target.raw() == "1")
        else {
            continue;
        };
        let joined = call.redirects[at]
            .operator
            .span
            .to(call.redirects[at].target.span());
        let is_output =
            |redirect: &&Redirect| matches!(redirect.operator.value, ">" | ">>" | "1>" | "1>>");
        if let Some(filter) = call
            .words
            .iter()
            .find(|word| word.span().start > joined.end)
            .filter(|word| matches!(word.name(), "tee" | "logger" | "mail" | "mailx" | "ts"))
        {
            out.report(Warning, filter.span(), || {
                say(format!(
                    "there is no `|` in front of `{}`, so it and what follows are arguments of `{}`",
                    filter.name(),
                    excerpt(call.name)
                ))
                .help("put `|` in front of it")
                .fix(Fix::replace(filter.text, format!("| {}", filter.raw())))
            });
        } else if let Some(file) = call.redirects[at..].iter().find(is_output).filter(|file| {
            file.target.raw() != "/dev/null"
                && !call.redirects[..at]
                    .iter()
                    .any(|earlier| is_output(&earlier))
        }) {
            out.report(Note, joined, || {
                say(format!(
                    "`2>&1` stands before the redirection, so errors do not reach `{}`",
                    excerpt(file.target.raw())
                ))
                .help(format!(
                    "write `{} {} 2>&1`",
                    file.operator.value,
                    excerpt(file.target.raw())
                ))
            });
        }
    }
}
