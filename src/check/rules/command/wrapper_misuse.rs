use crate::check::rules::prelude::*;

type Misuse = (Severity, Span, String, String);

const WHOLE: &str = "wrap the whole command, as in `flock -n FILE sh -c 'cd DIR && job'`";

pub fn job(job: &Job, out: &mut Reporter) {
    for (script, _) in scripts::shell_scripts(job) {
        // In a script, what follows a lock is often meant to run without it.
        for call in script.calls() {
            if let Some((severity, span, message, help)) =
                call.wrapped_by().find_map(|wrapper| refusal(call, wrapper))
            {
                out.report(severity.min(Warning), span, || {
                    scripts::with_chain(say(message).help(help), job, script)
                });
            }
        }
    }
    for command in &job.work.commands {
        let mut calls = command
            .calls
            .iter()
            .enumerate()
            .filter(|(_, call)| !call.wrappers.is_empty() || call.is(Trait::Shell));
        let found = calls.find_map(|(index, call)| {
            let in_wrapper = call.wrapped_by().find_map(|wrapper| refusal(call, wrapper));
            in_wrapper
                .or_else(|| partial_cover(command, call, &command.calls[index + 1..]))
                .or_else(|| shell_arguments(call))
        });
        if let Some((severity, span, message, help)) = found {
            out.report(severity, span, || say(message).help(help));
        }
    }
}

fn refusal(call: &Call, wrapper: Wrapper) -> Option<Misuse> {
    let is_last = call
        .wrappers
        .last()
        .is_some_and(|(_, words)| call.words[words.start].span() == wrapper.words[0].span());
    let own = unknown_option(wrapper).or_else(|| unreadable_number(wrapper));
    if own.is_some() || !is_last {
        return own;
    }
    flock_operands(call, wrapper).or_else(|| not_a_program(call, wrapper))
}

fn never_starts(span: Span, what: String, help: &str) -> Option<Misuse> {
    Some((
        Error,
        span,
        format!("{what}, so the program never starts"),
        help.into(),
    ))
}

/// Only for wrappers whose options are all known.
fn unknown_option(wrapper: Wrapper) -> Option<Misuse> {
    let flags = wrapper.usage.flags?;
    let mut unknown = None;
    wrapper.usage.read_options(&wrapper.words[1..], |flag| {
        let is_known =
            flag.is_long || flags.contains(flag.name) || wrapper.usage.valued.0.contains(flag.name);
        if !is_known && flag.word.literal().is_some() {
            unknown.get_or_insert(flag);
        }
    });
    let flag = unknown?;
    never_starts(
        flag.word.span(),
        format!(
            "`{}` has no option `-{}` in this place",
            wrapper.name(),
            flag.name
        ),
        "remove it, or move it behind the program that it is for",
    )
}

/// The value and its place, if the shell leaves it as it is and `is_valid` turns it away.
fn invalid<'a>(text: Option<Text<'a>>, is_valid: fn(&str) -> bool) -> Option<(&'a str, Span)> {
    let text = text?;
    Word { text, exact: false }.literal()?;
    let value = text.unquoted().value;
    (!is_valid(value)).then_some((value, text.span))
}

fn unreadable_number(wrapper: Wrapper) -> Option<Misuse> {
    match wrapper.name() {
        "timeout" => {
            let is_duration = |value: &str| programs::duration(value).is_some();
            let limit = wrapper.operands().first().map(|word| word.text);
            let (value, span) = invalid(wrapper.value(&["k", "kill-after"]), is_duration)
                .or_else(|| invalid(limit, is_duration))?;
            let meant = crate::schedule::syntax::timespan::seconds(value)
                .map_or("30m".into(), prose::short_duration);
            never_starts(
                span,
                format!("`timeout` cannot read `{}` as a duration", excerpt(value)),
                &format!(
                    "write one number with `s`, `m`, `h` or `d` first, as in `timeout {meant} job`"
                ),
            )
        }
        "flock" => {
            let (value, span) = invalid(wrapper.value(&["w", "wait", "timeout"]), |value| {
                value.parse::<f64>().is_ok()
            })?;
            never_starts(
                span,
                format!("`flock` cannot read `{}` as a time to wait", excerpt(value)),
                "write a plain number of seconds",
            )
        }
        name @ ("nice" | "ionice") => {
            let (value, span) =
                invalid(wrapper.value(&["n", "adjustment", "classdata"]), |value| {
                    value.parse::<i32>().is_ok()
                })?;
            never_starts(
                span,
                format!("`{name}` cannot read `{}` as a priority", excerpt(value)),
                "write a number after `-n`",
            )
        }
        _ => None,
    }
}

fn flock_operands(call: &Call, wrapper: Wrapper) -> Option<Misuse> {
    if wrapper.name() != "flock" {
        return None;
    }
    // A number is a descriptor, which needs no command.
    if let Some(file) = wrapper.operands().first()
        && call.program().is_none()
        && file.literal().is_some_and(|it| it.parse::<u32>().is_err())
    {
        return never_starts(
            file.span(),
            format!(
                "`flock` takes `{}` as its lock file and has no command",
                excerpt(file.raw())
            ),
            "name a lock file first, as in `flock -n /run/lock/job.lock job`",
        );
    }
    match (call.name, call.arguments()) {
        ("-c", [_, extra, ..]) => never_starts(
            extra.span(),
            "`flock -c` takes exactly one word".into(),
            "put the command in one pair of quotes, or remove `-c`",
        ),
        _ => None,
    }
}

/// What follows the wrapper is an option, an assignment or a part of the shell.
fn not_a_program(call: &Call, wrapper: Wrapper) -> Option<Misuse> {
    let name = wrapper.name();
    // These are the shell's own, take assignments, or start an image's entrypoint.
    if wrapper.usage.role == Role::Container || matches!(name, "time" | "exec" | "env") {
        return None;
    }
    let next = call.program()?;
    let is_known = wrapper.usage.flags.is_some();
    if is_known
        && next.raw().starts_with('-')
        && !(name == "flock" && matches!(next.raw(), "-c" | "--command"))
    {
        return never_starts(
            next.span(),
            format!(
                "`{name}` reads no option here and tries to run `{}`",
                excerpt(next.raw())
            ),
            "move the option directly behind the wrapper's name",
        );
    }
    let only_executes = matches!(name, "nice" | "ionice" | "nohup" | "setsid");
    if (is_known || only_executes) && next.assignment().is_some() {
        return never_starts(
            next.span(),
            format!(
                "`{name}` is no shell and tries to run `{}`",
                excerpt(next.raw())
            ),
            "put the assignment first, or write `env` in front of it",
        );
    }
    let starts_a_shell = name == "sudo" && wrapper.option(&["i", "s", "login", "shell"]).is_some();
    let is_builtin = matches!(call.name, "cd" | "source" | "." | "export");
    (is_builtin && !starts_a_shell).then(|| {
        (
            Warning,
            next.span(),
            format!(
                "`{name}` starts programs, and `{}` is part of the shell, so this step fails",
                call.name
            ),
            WHOLE.into(),
        )
    })
}

fn partial_cover(command: &Command, call: &Call, later: &[Call]) -> Option<Misuse> {
    let is_locked = |call: &Call| call.has_wrapper(Role::Lock);
    let is_report =
        |call: &Call| call.is(Trait::Downloader) || call.is(Trait::Quick) || call.is(Trait::Mailer);
    // `flock 9` locks a descriptor for everything after it.
    let is_cut_off = !call.name.is_empty()
        && (call.operator() == ";" || (call.operator() == "&&" && !call.is_work()))
        && !command.is_condition(call);
    let next = later
        .iter()
        .take(8)
        .find(|next| next.is_work())
        .filter(|next| is_locked(call) && is_cut_off && !is_locked(next) && !is_report(next))?;
    Some((
        Warning,
        next.program()?.span(),
        format!(
            "the lock covers only `{}`; `{}` runs without it",
            call.name, next.name
        ),
        WHOLE.into(),
    ))
}

fn shell_arguments(call: &Call) -> Option<Misuse> {
    let has_arguments_inside = |script: &Word| {
        script
            .value()
            .split(' ')
            .nth(1)
            .is_some_and(|second| second.starts_with(['-', '/', '>', '&', '|']))
    };
    match call.arguments() {
        _ if !call.is(Trait::Shell) => None,
        [script, ..]
            if (script.exact || script.raw().starts_with(['\'', '"']))
                && has_arguments_inside(script)
                && !script.raw().starts_with('-') =>
        {
            Some((
                Warning,
                script.span(),
                format!(
                    "without `-c`, {} looks for a file whose name is this whole string",
                    call.name
                ),
                "write `-c` in front of it, or remove the quotes".into(),
            ))
        }
        [option, script, extra, ..]
            if option.raw() == "-c"
                && script.literal().is_some_and(|plain| {
                    !plain.contains([' ', '\n']) && !plain.starts_with('-')
                })
                && extra.raw().chars().all(|c| !"|&>".contains(c)) =>
        {
            Some((
                Warning,
                extra.span(),
                format!(
                    "`-c` takes one word, so `{}` starts without these arguments",
                    excerpt(script.raw())
                ),
                "put the program and its arguments in one pair of quotes".into(),
            ))
        }
        _ => None,
    }
}
