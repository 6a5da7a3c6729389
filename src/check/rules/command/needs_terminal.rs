use crate::check::rules::prelude::*;

/// A script with one of these looks whether it has a terminal.
const AWARE: [&str; 6] = ["-t 0", "-t 1", "-t 2", "tty", "TERM", "PS1"];

pub fn script(own: &Job, out: &mut Reporter) {
    job(own, out);
}

pub fn job(job: &Job, out: &mut Reporter) {
    // A container gets a terminal only if its manifest asks, which nothing here follows.
    let scheduler = job.scheduler;
    if scheduler.runs_on_host || scheduler.counts_days || scheduler.borrows_schedule {
        for (script, call) in scripts::all_steps(job) {
            let is_aware = || script.is_some() && scripts::mentions(job, &AWARE);
            if let Some((severity, span, detail)) = fault(call)
                && !is_aware()
            {
                out.report(severity, span, || scripts::placed(detail, job, script));
            }
            let is_heard = call.is(Trait::NeedsTerminalType)
                && call.redirects.is_empty()
                && !call
                    .arguments()
                    .iter()
                    .any(|word| word.raw().starts_with("-T"));
            if let Some(program) = call.program()
                && is_heard
                && !scripts::mentions(job, &AWARE)
            {
                return out.report(Warning, program.span(), || {
                    let detail = say(format!(
                        "a scheduled job has no `TERM`, so `{}` fails with an error",
                        call.name
                    ));
                    scripts::placed(
                        detail.help("call it only behind `[ -t 1 ] &&`"),
                        job,
                        script,
                    )
                });
            }
            let is_ordinary = scheduler.has_cron_lines
                && job
                    .work
                    .user
                    .is_some_and(|user| user.value != "root" && !user.is_placeholder());
            if let Some(su) = call
                .program()
                .filter(|_| is_ordinary && call.name == "su" && !call.has_wrapper(Role::Switch))
            {
                out.report(Warning, su.span(), || {
                let detail = say("`su` asks anybody but root for a password, and a scheduled job has no terminal");
                scripts::placed(detail.help("schedule the job as root or as the user that it needs"), job, script)
            });
            }
            let is_ordinary = is_ordinary && script.is_none();
            if let Some(sudo) = call.wrapped_by().find(|wrapper| {
                is_ordinary
                    && wrapper.name() == "sudo"
                    && wrapper.option(&["n", "non-interactive"]).is_none()
            }) {
                out.report(Note, sudo.words[0].span(), || {
                say("`sudo` cannot ask for a password here, so this works only with a `NOPASSWD` rule")
                    .help("schedule the job as root, or write `sudo -n`")
            });
            }
        }
    }
}

/// What makes a call stop without a terminal.
pub fn fault(call: &Call) -> Option<(Severity, Span, Detail)> {
    if call.is(Trait::NeedsTerminal) {
        return Some((
            Warning,
            call.program()?.span(),
            say(format!(
                "`{}` needs a terminal, and a scheduled job has none",
                call.name
            ))
            .help("remove it"),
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
    let word = engine
        .option(&["t", "tty"])
        .filter(|_| is_docker && !is_detached && engine.option(&["i", "interactive"]).is_some())?
        .word;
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
