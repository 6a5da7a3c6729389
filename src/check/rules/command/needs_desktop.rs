//! A program needs the user's graphical session, and nothing in the job leads it there.

use crate::check::rules::prelude::*;

const SESSION: [&str; 5] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "PULSE_SERVER",
];

pub fn job(job: &Job, out: &mut Reporter) {
    let needs_it =
        |(_, call): &(_, &Call)| call.is(Trait::NeedsDesktop) && job.scheduler.has_cron_lines;
    let Some((script, program)) = scripts::all_steps(job)
        .find(needs_it)
        .and_then(|(script, call)| Some((script, call.program()?)))
    else {
        return;
    };
    if !finds_session(job) && !scripts::has_unknown_environment(job) {
        out.report(Warning, program.span(), || {
            let detail = say(format!(
                "`{}` needs the desktop session, which cron's jobs are no part of, so it does \
                 nothing",
                program.name()
            ));
            scripts::placed(
                detail.help(
                    "use a timer of the user's own systemd, or set `DISPLAY` and \
                     `DBUS_SESSION_BUS_ADDRESS` for the job",
                ),
                job,
                script,
            )
        });
    }
}

fn finds_session(job: &Job) -> bool {
    let starts_one = |word: &Word| {
        matches!(
            word.name(),
            "dbus-launch" | "dbus-run-session" | "xvfb-run" | "Xvfb" | "-display" | "--display"
        )
    };
    scripts::handles_variable(job, &SESSION)
        || scripts::every_call(job)
            .flat_map(|call| &call.words)
            .any(starts_one)
}
