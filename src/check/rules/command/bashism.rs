use crate::check::rules::prelude::*;
use crate::lang::shell::Bashism;
use crate::schedule::daemon::Shell;

struct Found<'a> {
    text: Text<'a>,
    effect: &'static str,
    instead: &'static str,
}

/// The name of the shell that reads a command, if that shell lacks parts of bash.
fn lesser_shell(command: &Command) -> Option<&'static str> {
    match command.launch {
        Launch::Shell(Shell::Dash) => Some("dash"),
        Launch::Shell(Shell::Ash) => Some("BusyBox ash"),
        _ => None,
    }
}

/// BusyBox took over much of bash. What it lacks was observed on 1.35.
fn ash_has(bashism: Bashism, text: Text) -> bool {
    match bashism {
        Bashism::RedirectBoth => text.value == "&>",
        Bashism::DuplicateToFile
        | Bashism::ProcessSubstitution
        | Bashism::DoubleBrackets(_)
        | Bashism::FunctionKeyword
        | Bashism::EditedParameter
        | Bashism::EscapedString => true,
        _ => false,
    }
}

pub fn script(job: &Job, out: &mut Reporter) {
    for (script, command) in scripts::shell_scripts(job) {
        if command
            .syntax
            .parameters
            .iter()
            .any(|used| used.name.starts_with("BASH_VERSI") || used.name == "BASH")
        {
            continue;
        }
        let Some(shell) = lesser_shell(command) else {
            continue;
        };
        let Some(Found {
            text,
            effect,
            instead,
        }) = find(command)
        else {
            continue;
        };
        out.report(Warning, text.span, || {
            let or_bash = if script.is_executed || script.chain.is_empty() {
                "begin the script with `#!/bin/bash`"
            } else {
                "run it with `bash`"
            };
            scripts::with_chain(
                say(format!("{shell} reads this script, where {effect}"))
                    .help(format!("{instead}, or {or_bash}"))
                    .fix(portable(command, text)),
                job,
                script,
            )
        });
    }
}

pub fn job(job: &Job, out: &mut Reporter) {
    script(job, out);
    for command in &job.work.commands {
        let Some(shell) = lesser_shell(command) else {
            continue;
        };
        let Some(Found {
            text,
            effect,
            instead,
        }) = find(command)
        else {
            continue;
        };
        let is_detected = out
            .context
            .host_of(job.span.file)
            .is_some_and(|host| host.sh().is_some());
        let severity = match affected(job.dialect, |daemon| daemon.sh == Shell::Dash) {
            Some(daemons) if !is_detected => daemons.severity(Warning),
            _ => Warning,
        };
        out.report(severity, text.span, || {
            let or_bash = if command.nested {
                "run it with `bash -c`"
            } else {
                "put `SHELL=/bin/bash` above the job"
            };
            let place = if is_detected {
                "on this host"
            } else if shell == "dash" {
                "on Debian and Ubuntu"
            } else {
                "here"
            };
            say(format!("`/bin/sh` is {shell} {place}, where {effect}"))
                .help(format!("{instead}, or {or_bash}"))
                .fix(portable(command, text))
        });
    }
}

/// The first thing in a command that only bash does as meant.
fn find<'a>(command: &Command<'a>) -> Option<Found<'a>> {
    let is_ash = command.launch == Launch::Shell(Shell::Ash);
    let in_syntax = command.syntax.bashisms.iter().find_map(|&(text, bashism)| {
        let (effect, instead) = match bashism {
            _ if is_ash && ash_has(bashism, text) => return None,
            Bashism::RedirectBoth if is_ash => ("`&>>` is a syntax error", "write `>> FILE 2>&1`"),
            // `2&>1` is a slip in any shell.
            Bashism::RedirectBoth
                if target_of(command, text).is_some_and(|target| target.raw() == "1") =>
            {
                return None;
            }
            Bashism::RedirectBoth if text.value == "&>>" => (
                "`&>>` puts the job in the background and redirects nothing",
                "write `>> FILE 2>&1`",
            ),
            Bashism::RedirectBoth => (
                "`&>` puts the job in the background and redirects nothing",
                "write `> FILE 2>&1`",
            ),
            Bashism::DuplicateToFile => ("`>& FILE` is a syntax error", "write `> FILE 2>&1`"),
            Bashism::HereString => ("`<<<` is a syntax error", "pipe from `echo`"),
            Bashism::ProcessSubstitution => {
                ("process substitution is a syntax error", "use a pipe")
            }
            Bashism::PipeBoth => ("`|&` is a syntax error", "write `2>&1 |`"),
            Bashism::DoubleBrackets(_) => ("`[[` is not found", "write `[`"),
            Bashism::Arithmetic => ("`((` starts two subshells", "write `[ $((...)) -ne 0 ]`"),
            Bashism::Array => (
                "an array is a syntax error",
                "use `set --` or a plain list of words",
            ),
            Bashism::FunctionKeyword => ("`function` is a syntax error", "write `name() { ...; }`"),
            Bashism::TimeKeyword => (
                "`time` in front of a compound command is a syntax error",
                "remove `time`",
            ),
            Bashism::FunctionName => (
                "this function name is a syntax error",
                "use letters, digits and `_`",
            ),
            Bashism::CountingLoop => ("`for ((` is a syntax error", "write `for i in $(seq ...)`"),
            Bashism::Fallthrough => (
                "this ending of a `case` branch is a syntax error",
                "write `;;`",
            ),
            Bashism::EditedParameter => {
                ("this is a \"Bad substitution\"", "use `cut`, `sed` or `tr`")
            }
            Bashism::Braces => ("braces are not expanded", "write the words out"),
            Bashism::EscapedString => ("`$'...'` keeps its dollar and backslashes", "use `printf`"),
        };
        Some(Found {
            text,
            effect,
            instead,
        })
    });
    let builtin = || {
        command.all_calls().find_map(|call| {
            let (word, effect, instead) = match call.name {
                "source" | "let" | "[" | "test" | "set" if is_ash => return None,
                "source" => (call.program()?, "`source` is not found", "write `.`"),
                "pushd" | "popd" | "shopt" | "declare" | "let" | "mapfile"
                    if !command.syntax.defines(call.name) =>
                {
                    (
                        call.program()?,
                        "this builtin is not found",
                        "use a POSIX form such as `cd`",
                    )
                }
                "[" | "test" => (
                    call.arguments().iter().find(|word| word.raw() == "==")?,
                    "`==` makes the test fail",
                    "write `=`",
                ),
                "set" if call.operator() != "||" && !command.syntax.is_conditional(call.within) => {
                    (
                        call.arguments()
                            .iter()
                            .find(|word| word.raw() == "pipefail")?,
                        "`pipefail` is an illegal option that ends the shell",
                        "test each step instead",
                    )
                }
                _ => return None,
            };
            Some(Found {
                text: word.text,
                effect,
                instead,
            })
        })
    };
    let random = || {
        let parameter = command
            .syntax
            .parameters
            .iter()
            .find(|parameter| parameter.name == "RANDOM" && !command.sets("RANDOM"))?;
        Some(Found {
            text: parameter.text,
            effect: "`RANDOM` is empty",
            instead: "use `shuf -i 0-300 -n 1`",
        })
    };
    in_syntax
        .or_else(builtin)
        .or_else(|| if is_ash { None } else { random() })
}

fn target_of<'a>(command: &Command<'a>, operator: Text) -> Option<Word<'a>> {
    let redirects = command.all_calls().flat_map(|call| &call.redirects).chain(
        command
            .syntax
            .blocks
            .iter()
            .flat_map(|block| &block.redirects),
    );
    { redirects }
        .find(|redirect| redirect.operator.span == operator.span)
        .map(|redirect| redirect.target)
}

fn portable(command: &Command, found: Text) -> Option<Fix> {
    match found.value {
        "source" => Fix::replace(found, "."),
        "==" => Fix::replace(found, "="),
        "|&" => Fix::replace(found, "2>&1 |"),
        "&>" | "&>>" | ">&" => Fix::all([
            Fix::replace(found, found.value.replace('&', "")),
            Some(Fix::edit(
                target_of(command, found)?.span().after(),
                " 2>&1",
            )),
        ]),
        _ => None,
    }
}
