//! A failure leaves no trace. A `||` or a monitor sees the status, so the output is not needed there.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(command) = job.work.commands.first() else {
        return;
    };
    let Some(call) = command.calls.last() else {
        return;
    };
    let sees_status = |call: &Call| {
        call.operator() == "||" || call.has_wrapper(Role::Monitor) || call.has_wrapper(Role::Runner)
    };
    if !job.scheduler.has_cron_lines || !call.is_work() || job.calls().any(sees_status) {
        return;
    }
    let mut all = std::iter::once(&call.redirects[..]).chain(command.outer_redirects(call));
    let nearest = all
        .find(|redirects| !redirects.is_empty())
        .unwrap_or_default();
    if let Some(span) = redirect_everything(nearest, |file| file == "/dev/null") {
        out.report(Note, span, || {
            say("output and errors are both thrown away, so a failure leaves no trace")
                .help("keep the errors, or end the command with `2>&1 | logger -t NAME`")
        });
    }
}
