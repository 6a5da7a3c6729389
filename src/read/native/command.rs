//! Parses a job's commands, and finds each program behind its wrappers.

use super::Reader;
use crate::lang::shell::{self, Simple, Syntax};
use crate::lang::unit;
use crate::model::{Call, Command, Job, Launch, Role, Text, Trait, Word, Wrappers, programs};
use crate::schedule::daemon::Shell;

const DEEPEST_SCRIPT: usize = 4;

/// Adds a shell command to the job, followed by the scripts that it hands to other shells. `sh` is what `/bin/sh` is.
pub fn add<'a>(reader: &Reader<'a>, job: &mut Job<'a>, text: Text<'a>, shell: Shell, sh: Shell) {
    add_parsed(
        reader,
        job,
        parse(text, shell, &reader.context.settings.wrappers),
        sh,
        0,
    );
}

/// Adds a command that its scheduler starts without a shell.
pub fn add_words<'a>(
    reader: &Reader<'a>,
    job: &mut Job<'a>,
    text: Text<'a>,
    words: &[Word<'a>],
    sh: Shell,
) {
    let calls = words
        .split(|word| !word.exact && word.raw() == ";")
        .map(|words| {
            call_of(
                Simple {
                    words: words.into(),
                    ..Simple::default()
                },
                &reader.context.settings.wrappers,
            )
        });
    let calls = calls.collect();
    let substituted = Vec::new();
    let syntax = Syntax::default();
    add_parsed(
        reader,
        job,
        Command {
            text,
            launch: Launch::Direct,
            nested: false,
            is_elsewhere: false,
            may_fail: false,
            calls,
            substituted,
            syntax,
        },
        sh,
        0,
    );
}

/// Adds the value of a unit's `Exec` key.
pub fn add_line<'a>(reader: &Reader<'a>, job: &mut Job<'a>, text: Text<'a>, sh: Shell) {
    let text = reader.in_place(text);
    add_words(
        reader,
        job,
        text,
        &Vec::from_iter(
            unit::words(text)
                .0
                .into_iter()
                .map(|text| Word { text, exact: false }),
        ),
        sh,
    );
}

fn add_parsed<'a>(
    reader: &Reader<'a>,
    job: &mut Job<'a>,
    command: Command<'a>,
    sh: Shell,
    depth: usize,
) {
    let script_of = |call: &Call<'a>| {
        let is_elsewhere = command.is_elsewhere
            || call.has_wrapper(Role::Container)
            || matches!(call.name, "su" | "runuser");
        Some((
            *call.inline_script()?,
            call.name,
            is_elsewhere,
            command.launch,
        ))
    };
    let scripts: Vec<_> = if depth < DEEPEST_SCRIPT {
        command.calls.iter().filter_map(script_of).collect()
    } else {
        Vec::new()
    };
    job.work.commands.reserve_exact(1);
    job.work.commands.push(command);
    for (word, program, is_elsewhere, launch) in scripts {
        let value = match launch {
            Launch::Direct if !word.exact => unit::unescaped(word.raw()).into(),
            _ => word.value(),
        };
        let text = word
            .text
            .find(&value)
            .unwrap_or_else(|| word.text.decoded_as(reader.keep(&value)));
        let shell = match program {
            "sh" | "-c" | "--command" if !is_elsewhere => sh,
            _ => Shell::named(program),
        };
        let script = parse(
            reader.in_place(text),
            shell,
            &reader.context.settings.wrappers,
        );
        add_parsed(
            reader,
            job,
            Command {
                nested: true,
                is_elsewhere,
                ..script
            },
            sh,
            depth + 1,
        );
    }
}

pub fn parse<'a>(text: Text<'a>, shell: Shell, custom: &Wrappers) -> Command<'a> {
    of_script(text, shell::parse(text), shell, custom)
}

/// A script that is followed once under a budget, and may be of any length.
pub fn parse_installer<'a>(text: Text<'a>, shell: Shell, custom: &Wrappers) -> Command<'a> {
    of_script(text, shell::parse_any_length(text), shell, custom)
}

fn of_script<'a>(
    text: Text<'a>,
    script: shell::Script<'a>,
    shell: Shell,
    custom: &Wrappers,
) -> Command<'a> {
    let calls = |commands: Vec<Simple<'a>>| {
        commands
            .into_iter()
            .map(|simple| call_of(simple, custom))
            .collect()
    };
    Command {
        text,
        launch: Launch::Shell(shell),
        nested: false,
        is_elsewhere: false,
        may_fail: false,
        calls: calls(script.commands),
        substituted: calls(script.substituted),
        syntax: script.syntax,
    }
}

fn call_of<'a>(simple: Simple<'a>, custom: &Wrappers) -> Call<'a> {
    let Simple {
        words,
        redirects,
        then,
        within,
        negated,
    } = simple;
    let mut call = Call {
        words,
        redirects,
        then,
        within,
        negated,
        ..Call::default()
    };
    while let Some(word) = call.words.get(call.program) {
        let takes_assignments = || {
            call.wrapped_by()
                .last()
                .is_none_or(|wrapper| matches!(wrapper.name(), "env" | "sudo" | "time"))
        };
        if shell::is_assignment(word.raw()) && takes_assignments() {
            call.program += 1;
            continue;
        }
        let name = word.name();
        let rest = &call.words[call.program + 1..];
        let wrapping = programs::wrapper(name, rest, custom).map(|usage| {
            let options = usage.read_options(rest, drop);
            // The priority of `chrt` may be left out.
            let is_left_out = name == "chrt"
                && rest
                    .get(options)
                    .is_some_and(|word| word.raw().parse::<u8>().is_err());
            (
                usage,
                (options + usage.operands - usize::from(is_left_out)).min(rest.len()),
            )
        });
        let starts_its_own =
            |own: usize| rest.get(own).is_none_or(|next| next.raw().starts_with('-'));
        let Some((usage, own)) =
            wrapping.filter(|(usage, own)| usage.role != Role::Container || !starts_its_own(*own))
        else {
            // `/opt/export` is a program of its own, while `/bin/echo` is the usual one.
            let traits = programs::traits(name);
            let is_namesake = traits.has(Trait::Builtin)
                && word.raw().contains('/')
                && !word.raw().contains("/bin/");
            call.name = name;
            call.traits = if is_namesake {
                Default::default()
            } else {
                traits
            };
            break;
        };
        call.wrappers
            .push((usage, call.program..call.program + 1 + own));
        call.program += 1 + own;
    }
    call
}
