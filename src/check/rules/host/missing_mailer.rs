//! Output is addressed to somebody, and nothing can send it. Only a whole system shows that there is no mailer.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(address) = job
        .work
        .variable("MAILTO")
        .filter(|address| !address.value.is_empty() && job.scheduler.has_cron_lines)
    else {
        return;
    };
    if out
        .context
        .host_of(job.span.file)
        .is_some_and(|host| host.is_complete() && !host.has_mailer())
    {
        out.report(Note, address.span, || {
            say("the host has no `sendmail`, so cron mails nothing and drops what jobs print")
                .help("install a mailer, or send the output to `logger` or a monitor")
        });
    }
}
