use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if job.format != Format::CronJob || !job.deadline.is_default() {
        return;
    }
    let cause = match () {
        _ if out.run.settings.kubernetes_version <= 20 => {
            "this Kubernetes version stops scheduling for good after 100 missed starts"
        }
        _ if job.overlap.value() == Some(Overlap::Postpone) => {
            "a start that `Forbid` blocked follows as soon as the running Job ends, however late that is"
        }
        _ if job.dormant => "the latest missed start follows as soon as the CronJob is resumed, however late that is",
        _ if out.is_strict() => "the latest missed start follows an outage, however late that is",
        _ => return,
    };
    out.report(Note, job.span, || {
        // An `@every` schedule never runs with a deadline below its interval.
        let seconds =
            job.period().map_or(HOUR, |period| if job.patterns().next().is_some() { period.min(HOUR) } else { period });
        let line = format!("startingDeadlineSeconds: {seconds}");
        say(format!("without a starting deadline, {cause}"))
            .help(format!("add `{line}` beside `schedule`"))
            .fix(job.schedule_slot.filter(|_| job.period().is_some()).map(|slot| slot.insert(&line)))
    });
}
