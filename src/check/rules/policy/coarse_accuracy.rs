use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(accuracy) = job.policy.accuracy.value().filter(|accuracy| *accuracy > 0) else {
        return;
    };
    let span = job
        .policy
        .accuracy
        .explicit()
        .map_or(job.span, |(_, span)| span);
    // A calendar timer for each minute is meant to fire on the minute.
    if let Some(period) = job.period().filter(|period| {
        accuracy > *period
            || (accuracy == *period
                && job.patterns().next().is_some()
                && job.policy.accuracy.is_default())
    }) {
        out.report(Note, span, || {
            say(format!(
                "the timer is due every {}, but systemd may delay each elapse by up to {}",
                prose::interval(period),
                prose::duration(accuracy)
            ))
            .help("write `AccuracySec=1s`")
            .fix_if(
                job.policy.accuracy.is_default(),
                job.slots.schedule.map(|slot| slot.insert("AccuracySec=1s")),
            )
        });
    } else if accuracy >= 30 * MINUTE && job.policy.jitter.is_default() {
        out.report(Note, span, || {
            say("a wide accuracy does not spread starts: hosts fire together near the end of the window")
                .help(format!("to spread them, write `RandomizedDelaySec={}`", prose::short_duration(accuracy)))
        });
    }
}
