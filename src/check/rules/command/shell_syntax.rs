use crate::check::rules::prelude::*;
use crate::lang::shell::{self, Slip};

pub fn script(job: &Job, out: &mut Reporter) {
    for (script, command) in scripts::shell_scripts(job).filter(|(_, command)| {
        command.text.value.starts_with("#!") && !command.text.value.contains('\r')
    }) {
        // Both branches of a template stand in the text, and an archive may follow `exit`.
        let is_exact = !script.is_template
            && !job.input.is_masked
            && out
                .context
                .source(script.file)
                .map
                .as_ref()
                .is_none_or(|map| !map.has_holes() && map.is_certain(command.text.span.range()));
        let ends_early = script
            .calls()
            .any(|call| call.name == "exit" && call.within.is_none())
            || command
                .calls
                .iter()
                .any(|call| call.name == "shopt" && call.has_argument(&["extglob"]));
        let slip = if is_exact && !ends_early {
            slip(command)
        } else {
            None
        };
        if let Some((span, message, help)) = slip.or_else(|| spaced_assignment(script)) {
            out.assuming(doubled_dollar(command, span), |out| {
                out.report(Error, span, || {
                    scripts::with_chain(say(message).help(help), job, script)
                })
            });
        }
    }
}

/// No shell takes `$$(`. Kubernetes, Flux, Compose, systemd and make all turn it into `$(` on the way.
fn doubled_dollar(command: &Command, fault: Span) -> Option<Assumption> {
    let offset = fault.start.checked_sub(command.text.span.start)? as usize;
    let is_doubled = if command.text.verbatim {
        command
            .text
            .value
            .get(..offset)?
            .trim_end_matches('(')
            .ends_with("$$")
    } else {
        command.text.value.contains("$$(")
    };
    is_doubled.then_some(Assumption::LiteralText)
}

fn spaced_assignment(script: &CalledScript) -> Option<(Span, String, String)> {
    let call = script.calls().find(|call| {
        call.program == 0
            && !call.is(Trait::Common)
            && !call.is(Trait::Builtin)
            && call.words.get(1).is_some_and(|word| word.raw() == "=")
    })?;
    let name =
        Some(call.words[0].raw()).filter(|name| shell::is_assignment(&format!("{name}=")))?;
    Some((
        call.words[1].span(),
        format!("with blanks around `=`, the shell runs `{name}` as a command and sets nothing"),
        format!("write `{name}=` with no blank on either side"),
    ))
}

pub fn job(job: &Job, out: &mut Reporter) {
    script(job, out);
    for command in &job.work.commands {
        // What is left of a command that cron cut is the fault of the `%`, and a hole may close anything.
        let is_judged =
            command.launch != Launch::Direct && !job.is_cut() && !command.text.has_hole();
        if let Some((span, message, help)) = is_judged
            .then(|| slip(command))
            .flatten()
            .or_else(|| typography(command))
        {
            out.assuming(doubled_dollar(command, span), |out| {
                out.report(Error, span, || say(message).help(help))
            });
        }
    }
}

pub fn slip(command: &Command) -> Option<(Span, String, String)> {
    let Some((text, slip)) = command.syntax.error else {
        let mut redirects = command.calls.iter().flat_map(|call| &call.redirects);
        let swapped = redirects
            .find(|redirect| redirect.operator.value == "&>" && redirect.target.raw() == "1")?;
        return Some((
            swapped.operator.span,
            "`2&>1` passes `2` as an argument and writes to a file named `1`".into(),
            "write `2>&1`".into(),
        ));
    };
    let (what, help) = match slip {
        Slip::UnclosedQuote => (
            "a quote or substitution opens here and never closes".into(),
            "close it".into(),
        ),
        Slip::Unclosed(closer) => (
            format!("this `{}` lacks its `{closer}`", text.value),
            format!("add `{closer}`, after a `;` if it is a word"),
        ),
        Slip::NoTarget => (
            "this redirection has no target".into(),
            "name a file after it; errors are joined with `2>&1`".into(),
        ),
        Slip::NoCommand => (
            "this operator lacks a command on one side".into(),
            "remove it or add the command".into(),
        ),
        Slip::Unexpected if text.value.is_empty() => {
            ("the command ends too early".into(), "complete it".into())
        }
        Slip::Unexpected => (
            format!("`{}` is a syntax error here", excerpt(text.value)),
            "remove it, or quote it if it is meant literally".into(),
        ),
        Slip::PastLimits => return None,
    };
    let extent = if command.text.value.trim_end().contains('\n') {
        "stops here"
    } else {
        "runs nothing"
    };
    Some((text.span, format!("{what}, so the shell {extent}"), help))
}

fn typography(command: &Command) -> Option<(Span, String, String)> {
    let is_smart = |word: &&Word| {
        let bare = shell::exposed(word.raw(), false);
        !word.exact && (bare.starts_with(['“', '‘', '„', '–', '—']) || bare.contains("=“"))
    };
    let calls = command
        .calls
        .iter()
        .filter(|call| !command.text.value.is_ascii() && !matches!(call.name, "echo" | "printf"));
    let word = calls.flat_map(|call| &call.words).find(is_smart)?;
    Some((
        word.span(),
        "typographic quotes and dashes are ordinary characters in a command".into(),
        "write `\"`, `'` or `--`".into(),
    ))
}
