//! Judged on real instants, so a job that is clear of a window in winter is caught in summer.

use crate::check::rules::prelude::*;
use crate::schedule::{Clock, Timing};

/// Every clock change and every date of a year come up within it.
const HORIZON: i64 = 366 * DAY;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.is_active() {
        return;
    }
    for window in out.policies().into_iter().flat_map(|policy| &policy.closed) {
        for trigger in &job.triggers {
            judge(job, trigger, window, out);
        }
    }
}

fn judge(job: &Job, trigger: &Trigger, window: &ClosedWindow, out: &mut Reporter) {
    let Some(timing) = trigger.working() else {
        return;
    };
    let name = excerpt(&window.name);
    let span = trigger.text.span;
    if timing.pattern().is_none() {
        if timing.period().is_some() {
            out.report(Warning, span, || {
                say(format!(
                    "it repeats at no fixed time, so it can start in the closed window \"{name}\""
                ))
                .help("give it fixed times outside the window")
            });
        }
        return;
    }
    if window.minutes.zone_known && job.zone_name().is_none() {
        return out.report(Note, span, || {
            say(format!(
                "its zone is not known, so it may start in the closed window \"{name}\""
            ))
            .help("set `timezone` in the configuration")
        });
    }
    let in_own_zone;
    let closed = if window.minutes.zone_known {
        &window.minutes
    } else {
        in_own_zone = window.in_zone(Clock::of(timing.zone.clone()));
        &in_own_zone
    };
    let delay = job.policy.delay + job.policy.jitter.value().unwrap_or(0);
    let runtime = job
        .notes
        .runtime
        .unwrap_or(0)
        .min(job.policy.timeout.seconds().unwrap_or(i64::MAX));
    // A run that ends as the window closes has not entered it.
    let reach = delay.saturating_add((runtime - 1).max(0)).min(HORIZON);
    let Some((start, minute)) = first_meeting(timing, closed, reach, out.context.settings.now)
    else {
        return;
    };
    out.report(Warning, span, || {
        let how = match minute - start {
            ..=0 => "falls in".into(),
            ahead if ahead <= delay => format!("may be delayed by {} into", prose::duration(delay)),
            _ => format!("runs for {} and reaches into", prose::duration(runtime)),
        };
        let mut when = timing.zone.moment(start);
        if closed.zone.offset(start) != timing.zone.offset(start) {
            when += &format!(
                " ({} in {})",
                civil::clock(closed.zone.wall(start)),
                closed.zone.name
            );
        }
        say(format!(
            "the start of {when} {how} the closed window \"{name}\""
        ))
        .help("move the job out of the window")
    });
}

/// The first start with a closed minute no more than `reach` seconds after it, and that minute. Each side leaps to the other.
fn first_meeting(starts: &Timing, closed: &Timing, reach: i64, now: i64) -> Option<(i64, i64)> {
    let mut after = now;
    while after < now + HORIZON {
        let start = starts.next(after)?;
        let minute = closed.next(start - MINUTE)?;
        if minute <= start + reach {
            return Some((start, minute));
        }
        after = minute - reach - 1;
    }
    None
}
