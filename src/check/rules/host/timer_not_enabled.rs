//! The administrator's own timer is not enabled. Packages ship disabled timers on purpose, a template is enabled by
//! instance, and a unit without `[Install]` cannot be enabled.

use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    if timer.local
        && timer.enabled == Some(false)
        && !job.is_rejected()
        && !timer.unit.name.contains("@.")
        && timer.unit.entries("Install").next().is_some()
    {
        let user = if timer.place.scope.contains("user") {
            " --user"
        } else {
            ""
        };
        out.report(Note, job.span, || {
            say("this timer is not enabled, so it does not start at boot").help(format!(
                "run `systemctl{user} enable --now {}`",
                prose::shell_quoted(timer.unit.name)
            ))
        });
    }
}
