use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let now = out.context.settings.now;
    for (trigger, timing, pattern) in job.patterns() {
        if timing.schedule.quirks.is_empty() && !timing.ever_fires(now) {
            out.report(Warning, trigger.text.span, || match pattern.next(0) {
                Some(_) => say("this schedule has no start left: all its dates are past")
                    .help("remove the job or give it a date to come"),
                None if pattern.days.years.is_some() && pattern.days.weekdays != ALL_WEEKDAYS => {
                    say("this schedule never fires: the date does not fall on that weekday")
                        .help("leave the weekday out")
                }
                None => say("this schedule never fires: no such date exists")
                    .help("check the day of month against the month; to pause a job, comment it out or suspend it"),
            });
        }
    }
}
