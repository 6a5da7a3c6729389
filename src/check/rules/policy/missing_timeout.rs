use super::missing_lock::{FREQUENT, needs_no_guard};
use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.policy.timeout.is_default() || job.is_switched_off() || job.policy.overlap.value() == Some(Overlap::Replace)
    {
        return;
    }
    let is_guarded = job.policy.lock.is_some()
        || job.policy.overlap.value() == Some(Overlap::Postpone)
        || job.scheduler.blocks_while_running;
    let matters = is_guarded || out.is_strict() || job.period_within_a_day().is_some_and(|period| period <= FREQUENT);
    if !matters
        || needs_no_guard(job, out)
        || job.timings().all(|timing| matches!(timing.schedule.kind, crate::schedule::Kind::Boot(_)))
            && job.timings().next().is_some()
    {
        return;
    }
    out.report(Note, job.span, || {
        let effect = if job.policy.overlap.value().is_none_or(|overlap| overlap == Overlap::Allow) {
            "stays for ever, and copies pile up"
        } else {
            "blocks every later run"
        };
        let (detail, seconds) =
            (say(format!("nothing limits the run time: a run that hangs {effect}")), suggested_limit(job));
        let service = job.work.written.filter(|_| !job.other_files.is_empty());
        let detail = service.into_iter().fold(detail, |detail, command| detail.related(command.span, "the command"));
        let (line, place) = match job.scheduler.advice.timeout {
            Some((joiner, place)) if job.slots.timeout_key.ends_with("Seconds") => {
                (format!("{}{joiner}{seconds}", job.slots.timeout_key), place)
            }
            Some((joiner, place)) => {
                (format!("{}{joiner}{}", job.slots.timeout_key, prose::short_duration(seconds)), place)
            }
            None => {
                let prefix = format!("timeout {} ", prose::short_duration(seconds));
                let program = job.sole_work().and_then(Call::program).filter(|word| word.text.verbatim);
                return detail
                    .help(format!("start the program with `{}`", prefix.trim_end()))
                    .fix(program.map(|word| Fix::edit(word.span().before(), prefix)));
            }
        };
        detail.help(format!("add `{line}` {place}")).fix(job.slots.work.map(|slot| slot.insert(&line)))
    });
}

/// Generous, since it is meant to end hangs and not slow runs.
pub fn suggested_limit(job: &Job) -> i64 {
    job.period().unwrap_or(HOUR).clamp(HOUR, 12 * HOUR).max(job.notes.runtime.unwrap_or(0).saturating_mul(2))
}
