use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let applies = job.format == Format::Timer || (out.is_strict() && job.format.is_cron_line());
    if !applies
        || !matches!(job.catch_up, Setting::Default(false))
        || job.dormant
        || job.patterns().count() != job.triggers.len()
    {
        return;
    }
    let Some(period) = job.period().filter(|period| *period >= DAY) else { return };
    out.report(Note, job.span, || {
        let detail = say(format!(
            "a run that is due while the machine is off is lost, and the next is {} or more away",
            prose::duration(period)
        ));
        match job.format {
            Format::Timer => detail
                .help("add `Persistent=true` to `[Timer]`")
                .fix(job.schedule_slot.map(|slot| slot.insert("Persistent=true"))),
            _ => detail.help("use anacron, or a timer with `Persistent=true`"),
        }
    });
}
