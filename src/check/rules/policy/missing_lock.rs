use crate::check::rules::prelude::*;

pub const FREQUENT: i64 = 15 * MINUTE;

pub fn job(job: &Job, out: &mut Reporter) {
    if !matches!(job.policy.overlap, Setting::Default(Overlap::Allow)) || job.is_switched_off() {
        return;
    }
    let Some(period) =
        (if out.is_strict() { job.period() } else { job.period_within_a_day().filter(|period| *period <= FREQUENT) })
    else {
        return;
    };
    if needs_no_guard(job, out) {
        return;
    }
    out.report(Note, job.span, || {
        let detail = say(format!(
            "nothing stops a second copy: a run that takes over {} overlaps the next",
            prose::duration(period)
        ));
        if let Some(line) = job.scheduler.advice.lock {
            return detail
                .help(format!("add `{line}` beside `schedule`"))
                .fix(job.slots.schedule.map(|slot| slot.insert(line)));
        }
        let prefix = format!("flock -n {} ", lock_file(job));
        let start = job.sole_work().and_then(|call| call.started().next());
        detail
            .help(format!("start the program with `{}`", prefix.trim_end()))
            .fix(start.filter(|word| word.text.verbatim).map(|word| Fix::edit(word.span().before(), prefix)))
    });
}

/// Its work ends in moments, or is a daemon that it leaves in the background on purpose.
pub fn needs_no_guard(job: &Job, out: &Reporter) -> bool {
    let mut work = job.calls().filter(|call| call.is_work()).peekable();
    let leaves_daemon =
        job.calls().any(|call| call.operator() == "&" || call.wrapped_by().any(|wrapper| wrapper.name() == "setsid"));
    leaves_daemon
        || (!out.is_opted_in()
            && job.scheduler.has_cron_lines
            && work.peek().is_some()
            && work.all(|call| call.is(Trait::Quick)))
}

/// Two jobs that share a program must not share a lock, so the name ends in a digest of user and command.
pub fn lock_file(job: &Job) -> String {
    let name: String =
        job.name.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).take(32).collect();
    let digest =
        crate::text::digest::of_parts([job.work.user, job.work.written].map(|text| text.map_or("", |text| text.value)))
            % 0x1_0000;
    let directory = if job.work.user.is_some_and(|user| user.value == "root") { "/run/lock" } else { "/tmp" };
    format!("{directory}/{}-{digest:04x}.lock", if name.is_empty() { "job" } else { &name })
}
