use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.scheduler.blocks_while_running {
        return;
    }
    let Some((delay, span)) = job.policy.jitter.explicit() else {
        return;
    };
    // `RandomizedOffsetSec=` keeps the period, and a monotonic trigger only waits longer.
    if !out.context.slice(span).starts_with("RandomizedDelaySec") {
        return;
    }
    let period = job
        .patterns()
        .filter_map(|(_, timing, _)| timing.gaps())
        .map(|(_, longest)| longest)
        .min();
    if let Some(period) = period.filter(|period| delay > *period) {
        out.report(Warning, span, || {
            say(format!(
                "the delay of up to {} is longer than the {} between elapses, and those that pass during it are lost",
                prose::duration(delay),
                prose::duration(period)
            ))
            .help(format!("write at most `RandomizedDelaySec={}`", prose::short_duration(period)))
        });
    }
}
