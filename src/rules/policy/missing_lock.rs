use crate::rules::prelude::*;

pub const FREQUENT: i64 = 15 * MINUTE;

pub fn job(job: &Job, out: &mut Reporter) {
    if !matches!(job.overlap, Setting::Default(Overlap::Allow)) || job.dormant {
        return;
    }
    let Some(period) =
        (if out.is_strict() { job.period() } else { job.period_within_a_day().filter(|period| *period <= FREQUENT) })
    else {
        return;
    };
    out.report(Note, job.span, || {
        let detail = say(format!(
            "nothing stops a second copy: a run that takes over {} overlaps the next",
            prose::duration(period)
        ));
        if job.format == Format::CronJob {
            return detail
                .help("add `concurrencyPolicy: Forbid` beside `schedule`")
                .fix(job.schedule_slot.map(|slot| slot.insert("concurrencyPolicy: Forbid")));
        }
        let prefix = format!("flock -n {} ", lock_file(job));
        let start = job.sole_work().and_then(|call| call.started().next());
        detail
            .help(format!("start the program with `{}`", prefix.trim_end()))
            .fix(start.filter(|word| word.text.verbatim).map(|word| Fix::edit(word.span().before(), prefix)))
    });
}

/// Two jobs that share a program must not share a lock, so the name ends in a digest of the arguments.
pub fn lock_file(job: &Job) -> String {
    let name: String =
        job.name.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).take(32).collect();
    let digest = crate::digest::of(job.written.map_or("", |command| command.value)) % 0x1_0000;
    let directory = if job.user.is_some_and(|user| user.value == "root") { "/run/lock" } else { "/tmp" };
    format!("{directory}/{}-{digest:04x}.lock", if name.is_empty() { "job" } else { &name })
}
