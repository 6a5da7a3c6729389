use crate::rules::prelude::*;
use crate::syntax::shell;

pub fn job(job: &Job, out: &mut Reporter) {
    // What is left of a command that cron cut is the fault of the `%`.
    if job.is_cut() {
        return;
    }
    for command in job.shell_commands().filter(|command| !command.text.has_hole()) {
        if let Some((span, message, help)) = fault(command) {
            out.report(Error, span, || say(message).help(help));
        }
    }
}

fn fault(command: &Command) -> Option<(Span, &'static str, &'static str)> {
    if let Some(rest) = command.unclosed.filter(|rest| !rest.value.contains("case ") && !rest.value.contains('\n')) {
        return Some((
            rest.span,
            "a quote or substitution opens here and never closes, so the shell runs nothing",
            "close it",
        ));
    }
    let mut depth = 0;
    for (index, call) in command.calls.iter().enumerate() {
        for redirect in &call.redirects {
            let operator = redirect.operator;
            if operator.value == "&>" && redirect.target.is_some_and(|target| target.raw() == "1") {
                return Some((
                    operator.span,
                    "`2&>1` passes `2` as an argument and writes to a file named `1`",
                    "write `2>&1`",
                ));
            }
            if redirect.target.is_none() && call.operator() != "(" && command.unclosed.is_none() {
                return Some((
                    operator.span,
                    "this redirection has no target, so the shell runs nothing",
                    "name a file after it; errors are joined with `2>&1`",
                ));
            }
        }
        let is_smart = |word: &&Word| {
            !word.raw().is_ascii() && shell::exposed(word.raw(), false).starts_with(['“', '‘', '„', '–', '—'])
                || word.raw().contains("=“")
        };
        if let Some(word) = call.words.iter().find(is_smart) {
            return Some((
                word.span(),
                "typographic quotes and dashes are ordinary characters to the shell",
                "write `\"`, `'` or `--`",
            ));
        }
        depth += i32::from(call.operator() == "(") - i32::from(call.operator() == ")");
        let is_last = index + 1 == command.calls.len() && command.unclosed.is_none();
        if let Some(operator) = call.then.filter(|operator| {
            matches!(operator.value, "&&" | "||" | "|") && (is_last || (index == 0 && call.words.is_empty()))
        }) {
            return Some((
                operator.span,
                "this operator lacks a command on one side, so the shell runs nothing",
                "remove it or add the command",
            ));
        }
    }
    let is_unbalanced = depth != 0
        && command.unclosed.is_none()
        && !command.text.value.contains("case ")
        && !command.text.value.contains("<<");
    is_unbalanced.then_some((
        command.text.span,
        "the parentheses do not match, so the shell runs nothing",
        "close or quote them",
    ))
}
