//! Debian cron and cronie leave a marker after their `@reboot` jobs, and a container's restart keeps it.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(start) = job
        .image()
        .filter(|image| !image.clears_reboot_marker)
        .and_then(|image| image.daemon_start)
    else {
        return;
    };
    if job.schedule() == "@reboot"
        && job
            .dialect
            .daemons()
            .all(|daemon| !daemon.passes_environment)
    {
        out.report(Warning, job.span, || {
            say("cron notes in `/run` that it has run its `@reboot` jobs, and a restarted container keeps that file, so this runs only once")
                .help("run the command from the entrypoint, or remove `/run/crond.reboot` there before cron starts")
                .related(start, "cron starts here")
        });
    }
}
