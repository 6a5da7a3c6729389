use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.policy.deadline.is_default() {
        return;
    }
    let Some(key) = job.scheduler.advice.deadline else {
        return;
    };
    let cause = match () {
        _ if out.context.settings.kubernetes_version <= 20 => {
            "this Kubernetes version stops scheduling for good after 100 missed starts"
        }
        // Few runs outlast a longer period, so few starts are ever blocked.
        _ if job.policy.overlap.value() == Some(Overlap::Postpone)
            && (out.is_opted_in()
                || job
                    .period()
                    .is_none_or(|period| period <= HOUR.max(job.notes.runtime.unwrap_or(0)))) =>
        {
            "a start that `Forbid` blocked follows as soon as the running Job ends, however late that is"
        }
        _ if job.fate.is_absent() => return,
        _ if job.is_switched_off() => {
            "the latest missed start follows as soon as the CronJob is resumed, however late that is"
        }
        _ if out.is_opted_in() => "the latest missed start follows an outage, however late that is",
        _ => return,
    };
    out.report(Note, job.span, || {
        // The next start replaces a missed one anyway, so only a deadline below the period changes anything.
        // An `@every` schedule never runs with a deadline below its interval.
        let seconds = job.period().map_or(HOUR, |period| {
            if job.patterns().next().is_some() {
                (period / 2).min(HOUR)
            } else {
                period
            }
        });
        let line = format!("{key}: {seconds}");
        say(format!("without a starting deadline, {cause}"))
            .help(format!("add `{line}` beside `schedule`"))
            .fix_if(
                job.period().is_some(),
                job.slots.schedule.map(|slot| slot.insert(&line)),
            )
    });
}
