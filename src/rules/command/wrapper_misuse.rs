use crate::rules::prelude::*;
use crate::syntax::timespan;

pub fn job(job: &Job, out: &mut Reporter) {
    for command in job.shell_commands() {
        for (index, call) in command.calls.iter().enumerate() {
            if let Some((span, message, help)) = misuse(call, &command.calls[index + 1..]) {
                out.report(Warning, span, || say(message).help(help));
                break;
            }
        }
    }
}

fn misuse(call: &Call, later: &[Call]) -> Option<(Span, String, &'static str)> {
    let arguments = call.arguments();
    let whole = "wrap the whole command, as in `flock -n FILE sh -c 'cd DIR && job'`";
    if let Some((_, words)) = call
        .wrapped_by()
        .find(|(role, words)| *role != Role::Other || matches!(words[0].name(), "nice" | "ionice" | "sudo" | "nohup"))
        .filter(|_| matches!(call.name, "cd" | "source" | "." | "export"))
    {
        return Some((
            call.program()?.span(),
            format!(
                "`{}` starts programs, and `{}` is part of the shell, so this step fails",
                words[0].name(),
                call.name
            ),
            whole,
        ));
    }
    if let Some((_, words)) = call.wrapped_by().find(|(_, words)| words[0].name() == "timeout") {
        let limit = words[words.len() - 1];
        if limit.literal().is_some_and(|limit| {
            timespan::seconds(&limit).is_none() && !limit.starts_with(|c: char| c.is_ascii_digit())
        }) {
            return Some((
                limit.span(),
                format!("`timeout` takes `{}` as its duration and fails", excerpt(limit.raw())),
                "write the duration first, as in `timeout 30m job`",
            ));
        }
    }
    let is_locked = |call: &Call| call.wrappers.iter().any(|wrapper| wrapper.role == Role::Lock);
    let is_report = |call: &Call| matches!(call.name, "curl" | "wget" | "touch" | "rm" | "mail" | "mv" | "printf");
    if is_locked(call) && call.operator() == ";" || is_locked(call) && call.operator() == "&&" && !call.is_work() {
        let next =
            later.iter().take(8).find(|next| next.is_work()).filter(|next| !is_locked(next) && !is_report(next))?;
        return Some((
            next.program()?.span(),
            format!("the lock covers only `{}`; `{}` runs without it", call.name, next.name),
            whole,
        ));
    }
    match arguments {
        [script, ..]
            if matches!(call.name, "sh" | "bash")
                && script.raw().starts_with(['\'', '"'])
                && script
                    .value()
                    .split(' ')
                    .nth(1)
                    .is_some_and(|second| second.starts_with(['-', '/', '>', '&', '|'])) =>
        {
            Some((
                script.span(),
                format!("without `-c`, {} looks for a file whose name is this whole string", call.name),
                "write `-c` in front of it, or remove the quotes",
            ))
        }
        [option, script, extra, ..]
            if matches!(call.name, "sh" | "bash")
                && option.raw() == "-c"
                && script.raw() == script.value()
                && !script.raw().contains('$')
                && !script.text.has_hole() =>
        {
            Some((
                extra.span(),
                format!("`-c` takes one word, so `{}` starts without these arguments", excerpt(script.raw())),
                "put the program and its arguments in one pair of quotes",
            ))
        }
        _ => None,
    }
}
