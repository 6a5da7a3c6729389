//! A program needs a terminal or asks for a password, and a scheduled job has no terminal.

use crate::check::rules::prelude::*;

pub fn script(own: &Job, out: &mut Reporter) {
    job(own, out);
}

pub fn job(job: &Job, out: &mut Reporter) {
    // A container gets a terminal only if its manifest asks, which nothing here follows.
    let scheduler = job.scheduler;
    if !(scheduler.runs_on_host || scheduler.counts_days || scheduler.borrows_schedule) {
        return;
    }
    let is_ordinary = scheduler.has_cron_lines
        && job
            .work
            .user
            .is_some_and(|user| user.value != "root" && !user.is_placeholder());
    for (script, call) in scripts::all_steps(job) {
        if let Some((severity, span, detail)) = fault(call)
            && !(script.is_some() && looks_for_terminal(job))
        {
            out.report(severity, span, || scripts::placed(detail, job, script));
        }
        // One is enough, since a script that colours its output does so on many lines.
        if let Some((span, detail)) = missing_type(call)
            && !looks_for_terminal(job)
        {
            return out.report(Warning, span, || scripts::placed(detail, job, script));
        }
        if !is_ordinary {
            continue;
        }
        if let Some((span, detail)) = password_of_su(call) {
            out.report(Warning, span, || scripts::placed(detail, job, script));
        }
        if let Some((span, detail)) = password_of_sudo(call) {
            out.report(Note, span, || scripts::placed(detail, job, script));
        }
    }
}

fn looks_for_terminal(job: &Job) -> bool {
    let asks = |call: &Call| call.name == "tty" || (call.is_test() && call.has_argument(&["-t"]));
    scripts::every_call(job).any(asks) || scripts::handles_variable(job, &["TERM", "PS1"])
}

fn missing_type(call: &Call) -> Option<(Span, Detail)> {
    let names_type = call
        .arguments()
        .iter()
        .any(|word| word.raw().starts_with("-T"));
    if !call.is(Trait::NeedsTerminalType) || !call.redirects.is_empty() || names_type {
        return None;
    }
    let detail = say(format!(
        "a scheduled job has no `TERM`, so `{}` fails with an error",
        call.name
    ));
    Some((
        call.program()?.span(),
        detail.help("call it only behind `[ -t 1 ] &&`"),
    ))
}

fn password_of_su(call: &Call) -> Option<(Span, Detail)> {
    if call.name != "su" || call.has_wrapper(Role::Switch) {
        return None;
    }
    let detail =
        say("`su` asks anybody but root for a password, and a scheduled job has no terminal");
    Some((
        call.program()?.span(),
        detail.help("schedule the job as root or as the user that it needs"),
    ))
}

fn password_of_sudo(call: &Call) -> Option<(Span, Detail)> {
    let sudo = call.wrapped_by().find(|wrapper| {
        wrapper.name() == "sudo" && wrapper.option(&["n", "non-interactive"]).is_none()
    })?;
    let detail =
        say("`sudo` cannot ask for a password here, so this works only with a `NOPASSWD` rule");
    Some((
        sudo.words[0].span(),
        detail.help("schedule the job as root, or write `sudo -n`"),
    ))
}

/// The help for a program that is interactive with these arguments.
fn interactive(call: &Call) -> Option<&'static str> {
    let has_option = |letters: &[char], long: &[&str]| {
        call.arguments()
            .iter()
            .any(|word| match word.raw().strip_prefix("--") {
                Some(name) => long.iter().any(|long| name.starts_with(long)),
                None => word.raw().starts_with('-') && word.raw().contains(letters),
            })
    };
    let has_input = call
        .redirects
        .iter()
        .any(|redirect| redirect.operator.value.starts_with('<'));
    let works_alone = match call.name {
        "top" => {
            return (!has_option(&['b', 'l'], &["batch"])
                && !call
                    .arguments()
                    .iter()
                    .any(|word| word.raw().starts_with('b')))
            .then_some("add `-b`");
        }
        "stty" => has_input || has_option(&['F', 'f'], &["file"]),
        "visudo" => has_option(&['c'], &["check"]),
        "vi" | "vim" => has_option(&['e', 'E', 's', 'c'], &["cmd"]),
        _ => !call.is(Trait::NeedsTerminal),
    };
    (!works_alone).then_some("remove it")
}

/// What makes a call stop without a terminal.
pub fn fault(call: &Call) -> Option<(Severity, Span, Detail)> {
    if let Some(help) = interactive(call) {
        return Some((
            Warning,
            call.program()?.span(),
            say(format!(
                "`{}` needs a terminal, and a scheduled job has none",
                call.name
            ))
            .help(help),
        ));
    }
    let own = || {
        Some(Wrapper {
            usage: programs::wrapper(call.name, call.arguments(), &Wrappers::default())?,
            words: &call.words[call.program..],
        })
    };
    let engine = call
        .wrapped_by()
        .chain(own())
        .find(|wrapper| wrapper.usage.role == Role::Container)?;
    let subcommand = engine.words[engine.usage.subcommands];
    let is_detached = engine.option(&["d", "detach"]).is_some();
    if engine.name() == "docker-compose"
        && subcommand.raw() == "exec"
        && engine.option(&["T", "no-TTY"]).is_none()
        && !is_detached
    {
        let detail = say(
            "version 1 of docker-compose asks for a terminal here, and stops because a scheduled job has none",
        );
        return Some((
            Note,
            subcommand.span(),
            detail
                .help("write `exec -T`")
                .fix(Fix::replace(subcommand.text, "exec -T")),
        ));
    }
    let is_docker =
        engine.name() == "docker" && engine.words.iter().all(|word| word.raw() != "compose");
    if !is_docker || is_detached || engine.option(&["i", "interactive"]).is_none() {
        return None;
    }
    let word = engine.option(&["t", "tty"])?.word;
    let without = Some(word.raw().replacen('t', "", 1))
        .filter(|rest| !rest.starts_with("--") && rest.len() > 1);
    let help = without
        .as_ref()
        .map_or(format!("remove `{}`", word.raw()), |rest| {
            format!("write `{rest}`")
        });
    let detail = say(
        "a scheduled job has no terminal, so docker stops with \"the input device is not a TTY\"",
    )
    .help(help);
    Some((
        Warning,
        word.span(),
        detail.fix(without.and_then(|rest| Fix::replace(word.text, rest))),
    ))
}
