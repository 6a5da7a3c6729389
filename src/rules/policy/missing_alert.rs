use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !out.is_opted_in() || job.alert.value() != Some(None) || job.dormant {
        return;
    }
    out.report(Warning, job.alert.explicit().map_or(job.span, |(_, span)| span), || match job.format {
        Format::Timer => {
            say("nothing reports a failed run").help("add `OnFailure=` to the service's `[Unit]`, or ping a monitor")
        }
        Format::CronJob => say("failed Jobs are deleted at once, with their logs")
            .help("keep at least one with `failedJobsHistoryLimit: 1`"),
        _ => say("no address or monitor is named, so nobody hears of a failed run")
            .help("set `MAILTO=` above the job, or ping a monitor after a good run"),
    });
}
