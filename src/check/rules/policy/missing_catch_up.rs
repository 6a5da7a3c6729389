//! A start that falls into a downtime is lost. For a job that runs oftener than daily, the next start comes soon
//! enough.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let applies = job.scheduler.advice.catch_up.is_some()
        || (out.is_strict() && job.scheduler.has_cron_lines);
    if !applies
        || !matches!(job.policy.catch_up, Setting::Default(false))
        || job.is_switched_off()
        || job.patterns().count() != job.triggers.len()
    {
        return;
    }
    let Some(period) = job.period().filter(|period| *period >= DAY) else {
        return;
    };
    out.report(Note, job.span, || {
        let detail = say(format!(
            "a run that is due while the machine is off is lost, and the next is {} or more away",
            prose::duration(period)
        ));
        match job.scheduler.advice.catch_up {
            Some(line) => detail
                .help(format!("add `{line}` beside the trigger"))
                .fix(job.slots.schedule.map(|slot| slot.insert(line))),
            None => detail.help("use anacron, or a timer with `Persistent=true`"),
        }
    });
}
