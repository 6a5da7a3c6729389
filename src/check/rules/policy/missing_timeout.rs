use super::missing_lock::{FREQUENT, needs_no_guard};
use super::wrapping;
use crate::check::rules::prelude::*;
use crate::schedule::Kind;

pub fn job(job: &Job, out: &mut Reporter) {
    // `Replace` ends a hung run at the next start.
    let is_waived = job.policy.timeout.value() == Some(Limit::None) && out.is_required();
    let is_limited = !(job.policy.timeout.is_default() || is_waived)
        || job.policy.overlap.value() == Some(Overlap::Replace);
    if is_limited || job.is_switched_off() || needs_no_guard(job, out) || only_starts_at_boot(job) {
        return;
    }
    let is_guarded = job.policy.lock.is_some()
        || job.policy.overlap.value() == Some(Overlap::Postpone)
        || job.scheduler.blocks_while_running;
    let is_frequent = job
        .period_within_a_day()
        .is_some_and(|period| period <= FREQUENT);
    if !is_guarded && !is_frequent && !out.is_opted_in() {
        return;
    }
    let context = out.context;
    out.report(Note, job.span, || {
        let effect = match job.policy.overlap.value() {
            None | Some(Overlap::Allow) => "stays for ever, and copies pile up",
            Some(_) => "blocks every later run",
        };
        let mut detail = say(format!(
            "nothing limits the run time: a run that hangs {effect}"
        ));
        if let Some(command) = job.work.written
            && !job.other_files.is_empty()
        {
            detail = detail.related(command.span, "the command");
        }
        let detail = match job.scheduler.advice.timeout {
            Some((joiner, place)) => with_setting(detail, job, joiner, place),
            None => with_wrapper(detail, job, context),
        };
        if wrapping::may_be_dispatcher(job) || !job.policy.timeout.is_default() {
            detail.fix(None)
        } else {
            detail
        }
    });
}

/// Such a job is often a daemon.
fn only_starts_at_boot(job: &Job) -> bool {
    let mut timings = job.timings().peekable();
    timings.peek().is_some() && timings.all(|timing| matches!(timing.schedule.kind, Kind::Boot(_)))
}

fn with_setting(detail: Detail, job: &Job, joiner: &str, place: &str) -> Detail {
    let key = job.slots.timeout_key;
    let seconds = suggested_limit(job);
    let limit = if key.ends_with("Seconds") {
        seconds.to_string()
    } else {
        prose::short_duration(seconds)
    };
    let line = format!("{key}{joiner}{limit}");
    detail
        .help(format!("add `{line}` {place}"))
        .fix(job.slots.work.map(|slot| slot.insert(&line)))
}

fn with_wrapper(detail: Detail, job: &Job, context: Context) -> Detail {
    let limit = prose::short_duration(suggested_limit(job));
    if job.sole_work().is_some_and(wrapping::leaves_its_process) {
        return detail.help(format!(
            "limit it to {limit} inside the program, which runs out of this job's reach"
        ));
    }
    let Some(timeout) = wrapping::program_name(job, context, "timeout") else {
        return detail.help(format!(
            "start the program with `cronlint run --timeout {limit} --`"
        ));
    };
    let prefix = format!("{timeout} {limit} ");
    // Behind `env`, the `PATH` that finds the wrapper may be another one.
    let call = job
        .sole_work()
        .filter(|call| !call.has_wrapper(Role::Switch));
    let program = call
        .and_then(Call::program)
        .filter(|word| word.text.verbatim);
    detail
        .help(format!("start the program with `{}`", prefix.trim_end()))
        .fix(program.map(|word| Fix::edit(word.span().before(), prefix)))
}

/// Generous, since it is meant to end hangs and not slow runs.
pub fn suggested_limit(job: &Job) -> i64 {
    job.period()
        .unwrap_or(HOUR)
        .clamp(HOUR, 12 * HOUR)
        .max(job.notes.runtime.unwrap_or(0).saturating_mul(2))
}
