//! A mounted file keeps the owner that it has in the checkout, and the daemon reads only root's. Daemons whose checks
//! were not recorded are left alone.

use crate::check::rules::prelude::*;
use crate::schedule::daemon::Trust;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some((_, mount)) = job.image().and_then(|image| {
        image
            .mounted
            .iter()
            .find(|(place, _)| *place == job.input.path)
    }) else {
        return;
    };
    if job.scheduler.has_cron_lines
        && job
            .dialect
            .daemons()
            .all(|daemon| daemon.trust != Trust::Unrecorded)
    {
        out.report(Warning, *mount, || {
            say(format!(
                "a mounted file keeps its owner, so {} ignores this crontab unless root checked the project out",
                job.dialect.title
            ))
            .help("mount it elsewhere, and install it with `crontab FILE` when the container starts")
            .related(job.span, "one of its jobs")
        });
    }
}
