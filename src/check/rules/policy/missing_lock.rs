use super::wrapping;
use crate::check::rules::prelude::*;

/// In characters, before the digest.
const LONGEST_LOCK_NAME: usize = 32;

pub const FREQUENT: i64 = 15 * MINUTE;

pub fn job(job: &Job, out: &mut Reporter) {
    // A written `Allow` is a decision, but not one that a policy leaves to the author.
    let is_undecided = job.policy.overlap.is_default() || out.is_required();
    if job.policy.overlap.value() != Some(Overlap::Allow) || !is_undecided || job.is_switched_off()
    {
        return;
    }
    let period = if out.is_opted_in() {
        job.period()
    } else {
        job.period_within_a_day().filter(|it| *it <= FREQUENT)
    };
    let Some(period) = period else { return };
    if needs_no_guard(job, out) {
        return;
    }
    let context = out.context;
    out.report(Note, job.span, || {
        let period = prose::duration(period);
        let detail = say(format!(
            "nothing stops a second copy: a run that takes over {period} overlaps the next"
        ));
        let detail = match job.scheduler.advice.lock {
            Some(line) if !job.policy.overlap.is_default() => {
                detail.help(format!("write `{line}`"))
            }
            Some(line) => detail
                .help(format!("add `{line}` beside `schedule`"))
                .fix(job.slots.schedule.map(|slot| slot.insert(line))),
            None => with_flock(detail, job, context),
        };
        if wrapping::may_be_dispatcher(job) {
            detail.fix(None)
        } else {
            detail
        }
    });
}

fn with_flock(detail: Detail, job: &Job, context: Context) -> Detail {
    let Some(flock) = wrapping::program_name(job, context, "flock") else {
        return detail.help(format!(
            "start the program with `cronlint run --lock {} --`",
            lock_file(job)
        ));
    };
    // With `-o` the job does not inherit the lock, so a child that it leaves in the background cannot keep it.
    let prefix = format!("{flock} -n -o {} ", lock_file(job));
    let start = job
        .sole_work()
        .and_then(|call| call.started().next())
        .filter(|word| word.text.verbatim);
    detail
        .help(format!("start the program with `{}`", prefix.trim_end()))
        .fix(start.map(|word| Fix::edit(word.span().before(), prefix)))
}

/// Its work ends in moments, is a daemon that it leaves in the background on purpose, or must never be skipped.
pub fn needs_no_guard(job: &Job, out: &Reporter) -> bool {
    let mut work = job.calls().filter(|call| call.is_work()).peekable();
    let leaves_daemon = job.calls().any(|call| {
        call.operator() == "&" || call.wrapped_by().any(|wrapper| wrapper.name() == "setsid")
    });
    if out.is_required() {
        return false;
    }
    leaves_daemon
        || wrapping::is_dispatcher(job)
        || (!out.is_opted_in()
            && job.scheduler.has_cron_lines
            && work.peek().is_some()
            && work.all(|call| call.is(Trait::Quick)))
}

/// Two jobs that share a program must not share a lock, so the name ends in a digest of user and command.
pub fn lock_file(job: &Job) -> String {
    let name: String = job
        .name
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        .take(LONGEST_LOCK_NAME)
        .collect();
    let digest = crate::text::digest::of_parts(
        [job.work.user, job.work.written].map(|text| text.map_or("", |text| text.value)),
    ) % 0x1_0000;
    let directory = if job.work.user.is_some_and(|user| user.value == "root") {
        "/run/lock"
    } else {
        "/tmp"
    };
    format!(
        "{directory}/{}-{digest:04x}.lock",
        if name.is_empty() { "job" } else { &name }
    )
}
