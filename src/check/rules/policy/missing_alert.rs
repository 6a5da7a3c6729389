//! Nothing would tell a person of a failed run. Most jobs are like that, so it speaks only on request.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !out.is_opted_in() || job.policy.alert.value() != Some(None) || job.is_switched_off() {
        return;
    }
    let (consequence, remedy) = job.scheduler.advice.alert;
    out.report(
        Warning,
        job.policy
            .alert
            .explicit()
            .map_or(job.span, |(_, span)| span),
        || say(consequence).help(remedy),
    );
}
