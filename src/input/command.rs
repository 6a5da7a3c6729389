//! Groups shell tokens into calls, and finds the program behind its wrappers.

use super::Reader;
use crate::model::{Call, Command, Job, Launch, Redirect, Role, Text, Word, Wrapper, Wrappers};
use crate::schedule::daemon::Shell;
use crate::syntax::shell::{self, Token};
use std::borrow::Cow;

const DEEPEST_SCRIPT: usize = 4;

/// Adds a command line to the job, followed by the scripts that it hands to other shells.
pub fn add<'a>(reader: &Reader<'a>, job: &mut Job<'a>, text: Text<'a>, launch: Launch, sh: Shell) {
    add_parsed(reader, job, parse(text, launch, &reader.run.settings.wrappers), sh, 0);
}

/// Adds a command that is given as a list of arguments.
pub fn add_arguments<'a>(
    reader: &Reader<'a>,
    job: &mut Job<'a>,
    text: Text<'a>,
    arguments: impl Iterator<Item = Text<'a>>,
) {
    let mut call = Call { words: arguments.map(|text| Word { text, exact: true }).collect(), ..Call::default() };
    resolve(&mut call, &reader.run.settings.wrappers);
    let command =
        Command { text, launch: Launch::Direct, nested: false, calls: vec![call], unclosed: None, comment: None };
    add_parsed(reader, job, command, Shell::Unknown, 0);
}

fn add_parsed<'a>(reader: &Reader<'a>, job: &mut Job<'a>, command: Command<'a>, sh: Shell, depth: usize) {
    let scripts: Vec<_> = command.calls.iter().filter_map(script_of).filter(|_| depth < DEEPEST_SCRIPT).collect();
    job.commands.reserve_exact(1);
    job.commands.push(command);
    for (word, program) in scripts {
        let text = match word.value() {
            Cow::Borrowed(_) => word.text,
            Cow::Owned(value) => {
                word.text.find(&value).unwrap_or_else(|| Text::derived(reader.keep(&value), word.span()))
            }
        };
        let launch = Launch::Shell(if program == "sh" { sh } else { Shell::named(program) });
        let script = Command { nested: true, ..parse(text, launch, &reader.run.settings.wrappers) };
        add_parsed(reader, job, script, sh, depth + 1);
    }
}

/// The argument of `sh -c`, `su -c` or `flock -c`, and the program that takes it.
fn script_of<'a>(call: &Call<'a>) -> Option<(Word<'a>, &'a str)> {
    let takes_script = matches!(call.name, "sh" | "bash" | "dash" | "ash" | "zsh" | "ksh" | "su" | "runuser" | "-c");
    let words = call.words.get(call.program..).filter(|_| takes_script)?;
    let is_option =
        |word: &Word| word.raw().starts_with('-') && !word.raw().starts_with("--") && word.raw().contains('c');
    let script = words.iter().skip_while(|word| !is_option(word)).find(|word| !word.raw().starts_with('-'))?;
    Some((*script, call.name))
}

fn parse<'a>(text: Text<'a>, launch: Launch, custom: &Wrappers) -> Command<'a> {
    let mut command = Command { text, launch, nested: false, calls: Vec::new(), unclosed: None, comment: None };
    let Some((tokens, rest)) = shell::tokens(text.value) else { return command };
    command.unclosed = (!rest.is_empty()).then(|| text.part(rest));
    let mut call = Call::default();
    for token in tokens {
        match token {
            Token::Word(raw) => {
                let word = Word { text: text.part(raw), exact: false };
                match call.redirects.last_mut().filter(|redirect| redirect.target.is_none()) {
                    Some(redirect) => redirect.target = Some(word),
                    None => call.words.push(word),
                }
            }
            // What follows a here-document's marker is not shell.
            Token::Operator("\n")
                if call.redirects.iter().any(|redirect| matches!(redirect.operator.value, "<<" | "<<-")) =>
            {
                command.unclosed = None;
                break;
            }
            Token::Redirect(operator) => call.redirects.push(Redirect { operator: text.part(operator), target: None }),
            Token::Comment(comment) => command.comment = Some(text.part(comment)),
            Token::Operator(operator) => {
                command.calls.push(Call { then: Some(text.part(operator)), ..std::mem::take(&mut call) })
            }
        }
    }
    if !call.words.is_empty() || !call.redirects.is_empty() {
        command.calls.push(call);
    }
    command.calls.iter_mut().for_each(|call| resolve(call, custom));
    command
}

/// A wrapper's role, its options that take a value, and how many operands precede the wrapped program.
fn wrapper(name: &str, next: &str, custom: &Wrappers) -> Option<(Role, &'static [&'static str], usize)> {
    // A site's own wrapper may or may not take a lock file or a duration first.
    let is_lock_file =
        || [".lock", ".pid"].iter().any(|end| next.ends_with(end)) || next.contains("/lock/") || next.contains("/run/");
    let is_duration = || next.starts_with(|c: char| c.is_ascii_digit());
    let listed = |names: &[String]| names.iter().any(|known| known.rsplit('/').next() == Some(name));
    Some(match name {
        "flock" => (Role::Lock, &["-w", "--wait", "--timeout", "-E", "--conflict-exit-code"], 1),
        "lockf" => (Role::Lock, &["-t"], 1),
        "setlock" | "withlock" | "lock-wrapper" | "run-with-lockfile" | "with-lock-ex" | "lckdo" => {
            (Role::Lock, &[], 1)
        }
        "run-one" | "run-this-one" | "lockrun" | "solo" | "cronlock" => (Role::Lock, &["-L", "--lockfile"], 0),
        "timeout" | "gtimeout" => (Role::Timeout, &["-k", "--kill-after", "-s", "--signal"], 1),
        "timelimit" => (Role::Timeout, &["-t", "-T", "-s", "-S"], 0),
        "chronic" | "cronic" | "runitor" | "nag-once" | "sentry-cli" | "cronitor" => {
            (Role::Monitor, &["-uuid", "-slug"], 0)
        }
        "cronlint" => (
            Role::Runner,
            &["--name", "--lock", "--pidfile", "--stale-after", "--timeout", "--kill-after", "--jitter", "--journal"],
            1,
        ),
        "nice" | "ionice" => (Role::Other, &["-n", "-c"], 0),
        "sudo" | "doas" | "env" | "nohup" | "exec" | "time" | "setsid" | "stdbuf" | "nocache" => {
            (Role::Other, &["-u", "-g", "-C"], 0)
        }
        "systemd-cat" => (Role::Other, &["-t", "-p"], 0),
        _ if listed(&custom.lock) => (Role::Lock, &[], is_lock_file().into()),
        _ if listed(&custom.timeout) => (Role::Timeout, &[], is_duration().into()),
        _ if listed(&custom.jitter) => (Role::Jitter, &[], is_duration().into()),
        _ if listed(&custom.monitor) => (Role::Monitor, &[], 0),
        _ => return None,
    })
}

pub fn is_wrapper(name: &str, custom: &Wrappers) -> bool {
    wrapper(name, "", custom).is_some()
}

fn resolve(call: &mut Call, custom: &Wrappers) {
    let mut at = 0;
    while let Some(word) = call.words.get(at) {
        let is_keyword = matches!(
            word.raw(),
            "if" | "then" | "else" | "elif" | "fi" | "while" | "until" | "do" | "done" | "!" | "{" | "}"
        );
        if is_keyword || shell::is_assignment(word.raw()) {
            at += 1;
            continue;
        }
        call.name = word.name();
        let next = call.words.get(at + 1).map_or("", Word::raw);
        let is_other_subcommand = call.name == "cronlint" && next != "run";
        let Some((role, valued, mut operands)) = wrapper(call.name, next, custom).filter(|_| !is_other_subcommand)
        else {
            break;
        };
        let start = at;
        at += 1;
        while let Some(raw) = call.words.get(at).map(Word::raw) {
            match raw {
                "-c" if role == Role::Lock => break,
                // `timeout` reads no option after its duration.
                _ if operands == 0 && call.name == "timeout" => break,
                _ if raw.starts_with('-') => at += 1 + usize::from(valued.contains(&raw)),
                _ if operands > 0 => (at, operands) = (at + 1, operands - 1),
                _ => break,
            }
        }
        at = at.min(call.words.len());
        call.wrappers.push(Wrapper { role, words: start..at });
        call.name = "";
    }
    call.program = at;
}
