//! Output or errors go elsewhere than the command seems to say.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (script, command) in scripts::all_shell(job) {
        for call in &command.calls {
            let fault = overridden_file(call)
                .or_else(|| missing_pipe(call))
                .or_else(|| file_named_like_stream(call))
                .or_else(|| opened_twice(call))
                .or_else(|| errors_left_behind(call));
            if let Some((severity, span, detail)) = fault {
                out.report(severity, span, || scripts::placed(detail, job, script));
            }
        }
    }
}

fn is_output(redirect: &&Redirect) -> bool {
    matches!(redirect.operator.value, ">" | ">>" | "1>" | "1>>")
}

/// The position and the place of `2>&1`. In front of a pipe it is meant to send the errors there.
fn joining(call: &Call) -> Option<(usize, Span)> {
    if call.operator() == "|" {
        return None;
    }
    let at = call
        .redirects
        .iter()
        .position(|redirect| redirect.operator.value == "2>&" && redirect.target.raw() == "1")?;
    Some((
        at,
        call.redirects[at]
            .operator
            .span
            .to(call.redirects[at].target.span()),
    ))
}

/// Of several redirections of the output, the last wins. Without a program they only empty their files.
fn overridden_file(call: &Call) -> Option<(Severity, Span, Detail)> {
    let first = call
        .redirects
        .iter()
        .position(|redirect| is_output(&redirect))?;
    let last = call
        .redirects
        .iter()
        .rposition(|redirect| is_output(&redirect))?;
    let lost = call.redirects[first].target;
    let winner = call.redirects[last].target;
    // A `2>&1` between the two still leads to the first.
    let takes_errors = joining(call).is_some_and(|(at, _)| (first..last).contains(&at));
    if !call.is_work()
        || lost.raw() == winner.raw()
        || lost.raw().starts_with("/dev/")
        || takes_errors
    {
        return None;
    }
    let detail = say(format!(
        "the last redirection wins, so the output goes to `{}` and `{}` gets nothing",
        excerpt(winner.raw()),
        excerpt(lost.raw())
    ));
    Some((
        Warning,
        lost.span(),
        detail.help(format!(
            "for errors alone, write `2>> {}` and no `2>&1`",
            excerpt(winner.raw())
        )),
    ))
}

fn file_named_like_stream(call: &Call) -> Option<(Severity, Span, Detail)> {
    let is_slip =
        |redirect: &&Redirect| redirect.operator.value == "2>" && redirect.target.raw() == "1";
    let target = call.redirects.iter().find(is_slip)?.target;
    let detail = say("errors go to a file named `1`, not to where the output goes")
        .help("write `2>&1`")
        .fix(Fix::replace(target.text, "&1"));
    Some((Warning, target.span(), detail))
}

/// Each `>` has a position of its own in the file.
fn opened_twice(call: &Call) -> Option<(Severity, Span, Detail)> {
    let last = |operators: &[&str]| {
        let mut redirects = call.redirects.iter();
        redirects.rfind(|redirect| operators.contains(&redirect.operator.value))
    };
    let file = last(&[">", "1>"])?.target.raw();
    let errors = last(&["2>"])?;
    if errors.target.raw() != file || file.starts_with("/dev/") || file.starts_with("/proc/") {
        return None;
    }
    let detail = say(format!(
        "`{}` is opened twice, so output and errors overwrite each other",
        excerpt(file)
    ));
    Some((
        Note,
        errors.operator.span.to(errors.target.span()),
        detail.help("write `2>&1`"),
    ))
}

fn missing_pipe(call: &Call) -> Option<(Severity, Span, Detail)> {
    let (_, joined) = joining(call)?;
    let filter = call
        .words
        .iter()
        .find(|word| word.span().start > joined.end)?;
    if !matches!(filter.name(), "tee" | "logger" | "mail" | "mailx" | "ts") {
        return None;
    }
    let detail = say(format!(
        "there is no `|` in front of `{}`, so it and what follows are arguments of `{}`",
        filter.name(),
        excerpt(call.name)
    ));
    Some((
        Warning,
        filter.span(),
        detail
            .help("put `|` in front of it")
            .fix(Fix::replace(filter.text, format!("| {}", filter.raw()))),
    ))
}

/// `2>&1 >/dev/null` is the usual way to keep only the errors.
fn errors_left_behind(call: &Call) -> Option<(Severity, Span, Detail)> {
    let (at, joined) = joining(call)?;
    let file = call.redirects[at..].iter().find(is_output)?;
    if file.target.raw() == "/dev/null"
        || call.redirects[..at]
            .iter()
            .any(|earlier| is_output(&earlier))
    {
        return None;
    }
    let target = excerpt(file.target.raw());
    let detail = say(format!(
        "`2>&1` stands before the redirection, so errors do not reach `{target}`"
    ));
    Some((
        Note,
        joined,
        detail.help(format!("write `{} {target} 2>&1`", file.operator.value)),
    ))
}
