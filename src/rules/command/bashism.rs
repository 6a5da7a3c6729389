use crate::rules::prelude::*;
use crate::schedule::daemon::Shell;
use crate::syntax::shell;

pub fn job(job: &Job, out: &mut Reporter) {
    for command in job.commands.iter().filter(|command| command.launch == Launch::Shell(Shell::Dash)) {
        let Some((text, effect, instead)) = command.calls.iter().find_map(find) else { continue };
        let is_detected = out.run.host_of(job.span.file).is_some_and(|host| host.sh().is_some());
        let severity = hurt(job.dialect, |daemon| daemon.sh == Shell::Dash)
            .filter(|_| !is_detected)
            .map_or(Warning, |hurt| hurt.severity(Warning));
        out.report(severity, text.span, || {
            let or_bash = if command.nested { "run it with `bash -c`" } else { "put `SHELL=/bin/bash` above the job" };
            say(format!(
                "`/bin/sh` is dash on {}, where {effect}",
                if is_detected { "this host" } else { "Debian and Ubuntu" }
            ))
            .help(format!("{instead}, or {or_bash}"))
            .fix(command.calls.iter().find_map(|call| portable(call, text)))
        });
    }
}

fn find<'a>(call: &Call<'a>) -> Option<(Text<'a>, &'static str, &'static str)> {
    let redirect = call.redirects.iter().find_map(|redirect| {
        match (redirect.operator.value, redirect.target.map_or("", |target| target.raw())) {
            ("&>" | "&>>", target) if target != "1" => Some((
                redirect.operator,
                "`&>` puts the job in the background and redirects nothing",
                "write `> FILE 2>&1`",
            )),
            (">&", target) if target.contains(['/', '.']) => {
                Some((redirect.operator, "`>& FILE` is a syntax error", "write `> FILE 2>&1`"))
            }
            ("<<<", _) => Some((redirect.operator, "`<<<` is a syntax error", "pipe from `echo`")),
            ("<" | ">" | "2>", "") if call.operator() == "(" => {
                Some((redirect.operator, "process substitution is a syntax error", "use a pipe"))
            }
            _ => None,
        }
    });
    let builtin = || match call.name {
        "source" => Some((call.program()?.text, "`source` is not found", "write `.`")),
        "[[" => Some((call.program()?.text, "`[[` is not found", "write `[`")),
        "pushd" | "popd" | "shopt" | "declare" | "let" => {
            Some((call.program()?.text, "this builtin is not found", "use a POSIX form such as `cd`"))
        }
        "[" | "test" => Some((
            call.arguments().iter().find(|word| word.raw() == "==")?.text,
            "`==` makes the test fail",
            "write `=`",
        )),
        _ => None,
    };
    let expansion = || {
        let may_expand = |word: &&Word| word.raw().bytes().any(|byte| matches!(byte, b'R' | b'{'));
        call.words.iter().filter(may_expand).find_map(|word| {
            let (expanding, bare) = (shell::exposed(word.raw(), true), shell::exposed(word.raw(), false));
            let braces = bare.split('{').zip(bare.split('{').skip(1)).any(|(before, after)| {
                !before.ends_with('$')
                    && after.split_once('}').is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."))
            });
            if expanding.contains("$RANDOM")
                || expanding.contains("${RANDOM")
                || (expanding.contains("$((") && expanding.contains("RANDOM"))
            {
                Some((word.text, "`RANDOM` is empty", "use `shuf -i 0-300 -n 1`"))
            } else if expanding.split("${").skip(1).any(edits_value) {
                Some((word.text, "this is a \"Bad substitution\"", "use `cut`, `sed` or `tr`"))
            } else {
                (braces && !bare.contains("$(")).then_some((
                    word.text,
                    "braces are not expanded",
                    "write the words out",
                ))
            }
        })
    };
    redirect
        .or_else(builtin)
        .or_else(|| {
            Some((call.then.filter(|operator| operator.value == "|&")?, "`|&` is a syntax error", "write `2>&1 |`"))
        })
        .or_else(expansion)
}

/// After `${`: a substring, a replacement or a change of case.
fn edits_value(rest: &str) -> bool {
    let operator = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_substring =
        operator.strip_prefix(':').is_some_and(|offset| offset.starts_with(|c: char| c.is_ascii_digit()));
    operator.len() < rest.len() && (is_substring || operator.starts_with(['/', '^', ',']))
}

fn portable(call: &Call, found: Text) -> Option<Fix> {
    match found.value {
        "source" => Fix::replace(found, "."),
        "==" => Fix::replace(found, "="),
        "&>" | "&>>" => {
            let target = call.redirects.iter().find(|redirect| redirect.operator.span == found.span)?.target?;
            Fix::all([Fix::replace(found, &found.value[1..]), Some(Fix::edit(target.span().after(), " 2>&1"))])
        }
        _ => None,
    }
}
