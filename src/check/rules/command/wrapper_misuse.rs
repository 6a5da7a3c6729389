use crate::check::rules::prelude::*;

type Misuse = (Severity, Span, String, String);

const WHOLE: &str = "wrap the whole command, as in `flock -n FILE sh -c 'cd DIR && job'`";

pub fn job(job: &Job, out: &mut Reporter) {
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

/// Why a wrapper stops with a usage error, or starts something else than the job.
fn refusal(call: &Call, wrapper: Wrapper) -> Option<Misuse> {
    let name = wrapper.name();
    let operand = wrapper.operands().first();
    let fails = |span, what: String, help: &str| {
        Some((
            Error,
            span,
            format!("{what}, so the job never starts"),
            help.into(),
        ))
    };
    let mut unknown = None;
    wrapper.usage.read_options(&wrapper.words[1..], |flag| {
        let is_known = wrapper.usage.flags.is_none_or(|flags| {
            flags.contains(flag.name) || wrapper.usage.valued.0.contains(flag.name)
        });
        unknown = unknown
            .or((!flag.is_long && !is_known && flag.word.literal().is_some()).then_some(flag));
    });
    let is_last = call
        .wrappers
        .last()
        .is_some_and(|(_, words)| call.words[words.start].span() == wrapper.words[0].span());
    let next = if is_last { call.program() } else { None };
    let literal = |text: Option<Text<'_>>| {
        text.filter(|text| {
            Word {
                text: *text,
                exact: false,
            }
            .literal()
            .is_some()
        })
        .map(|text| (text.unquoted().value.to_owned(), text.span))
    };
    let bad_duration =
        |text| literal(text).filter(|(value, _)| programs::duration(value).is_none());
    if let Some(flag) = unknown {
        return fails(
            flag.word.span(),
            format!("`{name}` has no option `-{}` in this place", flag.name),
            "remove it, or move it behind the program that it is for",
        );
    }
    match name {
        "timeout" => {
            if let Some((value, span)) = bad_duration(wrapper.value(&["k", "kill-after"]))
                .or_else(|| bad_duration(operand.map(|word| word.text)))
            {
                let meant = crate::schedule::syntax::timespan::seconds(&value)
                    .map_or("30m job".into(), |seconds| {
                        format!("{} job", prose::short_duration(seconds))
                    });
                return fails(
                    span,
                    format!("`timeout` cannot read `{}` as a duration", excerpt(&value)),
                    &format!(
                        "write one number with `s`, `m`, `h` or `d` first, as in `timeout {meant}`"
                    ),
                );
            }
        }
        "flock" => {
            if let Some((value, span)) = literal(wrapper.value(&["w", "wait", "timeout"]))
                .filter(|(value, _)| value.parse::<f64>().is_err())
            {
                return fails(
                    span,
                    format!(
                        "`flock` cannot read `{}` as a time to wait",
                        excerpt(&value)
                    ),
                    "write a plain number of seconds",
                );
            }
            if let Some(file) = operand.filter(|file| {
                is_last
                    && next.is_none()
                    && file.literal().is_some_and(|it| it.parse::<u32>().is_err())
            }) {
                return fails(
                    file.span(),
                    format!(
                        "`flock` takes `{}` as its lock file and has no command",
                        excerpt(file.raw())
                    ),
                    "name a lock file first, as in `flock -n /run/lock/job.lock job`",
                );
            }
            if let Some(extra) = call.arguments().get(1)
                && is_last
                && call.name == "-c"
            {
                return fails(
                    extra.span(),
                    "`flock -c` takes exactly one word".into(),
                    "put the command in one pair of quotes, or remove `-c`",
                );
            }
        }
        "nice" | "ionice" => {
            if let Some((value, span)) = literal(wrapper.value(&["n", "adjustment", "classdata"]))
                .filter(|(value, _)| value.parse::<i32>().is_err())
            {
                return fails(
                    span,
                    format!("`{name}` cannot read `{}` as a priority", excerpt(&value)),
                    "write a number after `-n`",
                );
            }
        }
        _ => {}
    }
    if wrapper.usage.role == Role::Container || matches!(name, "time" | "exec" | "env") {
        return None;
    }
    let next = next?;
    let is_known = programs::wrapper(name, &wrapper.words[1..], &Wrappers::default())
        .is_some_and(|usage| usage.flags.is_some());
    let starts_a_shell = wrapper.option(&["i", "s", "login", "shell"]).is_some() && name == "sudo";
    if is_known
        && next.raw().starts_with('-')
        && !(name == "flock" && matches!(next.raw(), "-c" | "--command"))
    {
        fails(
            next.span(),
            format!(
                "`{name}` reads no option here and tries to run `{}`",
                excerpt(next.raw())
            ),
            "move the option directly behind the wrapper's name",
        )
    } else if is_known && next.assignment().is_some() {
        fails(
            next.span(),
            format!(
                "`{name}` is no shell and tries to run `{}`",
                excerpt(next.raw())
            ),
            "put the assignment first, or write `env` in front of it",
        )
    } else if matches!(call.name, "cd" | "source" | "." | "export") && !starts_a_shell {
        Some((
            Warning,
            next.span(),
            format!(
                "`{name}` starts programs, and `{}` is part of the shell, so this step fails",
                call.name
            ),
            WHOLE.into(),
        ))
    } else {
        None
    }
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
