//! A deadline has passed by the time the controller looks, so no Job starts or lives.

use crate::check::rules::prelude::*;
use crate::schedule::Kind;

pub fn job(job: &Job, out: &mut Reporter) {
    if let Some((Limit::Seconds(0), span)) = job.policy.timeout.explicit()
        && job.scheduler.advice.deadline.is_some()
    {
        out.report(Warning, span, || {
            say("a limit of 0 seconds ends each Job as soon as it starts")
                .help("remove the field for no limit, or allow a whole run")
        });
    }
    let Some((Limit::Seconds(seconds @ 0..), span)) = job.policy.deadline.explicit() else {
        return;
    };
    let interval = job.timings().find_map(|timing| {
        if let Kind::Every(interval) = timing.schedule.kind {
            Some(interval)
        } else {
            None
        }
    });
    if seconds == 0 {
        out.refuse(span, || {
            say("with a deadline of 0 every start is already too late: no Job is ever created, and no event says so")
                .help("allow a minute or more, or remove the field")
        });
    } else if let Some(interval) = interval.filter(|interval| seconds < *interval) {
        out.refuse(span, || {
            say("with a deadline below its `@every` interval this CronJob never runs, and no event says so")
                .help(format!("write at least {interval}, or use a five-field schedule"))
        });
    } else if seconds < 10 && out.context.settings.kubernetes_version <= 20 {
        out.report(Error, span, || {
            say("this Kubernetes version looks for due jobs every ten seconds, so most starts miss this deadline")
                .help("allow a minute or more")
        });
    }
}
