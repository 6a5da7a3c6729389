//! A failure leaves no trace. A `||` or a monitor sees the status, so the output is not needed there.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(call) = job
        .work
        .commands
        .first()
        .and_then(|command| command.calls.last())
        .filter(|call| job.scheduler.has_cron_lines && call.is_work())
    else {
        return;
    };
    if let Some(span) = call.discards_everything()
        && job.calls().all(|call| {
            call.operator() != "||"
                && !call.has_wrapper(Role::Monitor)
                && !call.has_wrapper(Role::Runner)
        })
    {
        out.report(Note, span, || {
            say("output and errors are both thrown away, so a failure leaves no trace")
                .help("keep the errors, or end the command with `2>&1 | logger -t NAME`")
        });
    }
}
