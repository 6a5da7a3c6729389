//! Which overdue start the Kubernetes CronJob controller makes, by release.

use super::event::Reason;
use crate::schedule::{Kind, Timing};

const MOST_MISSES: i64 = 100;
/// The last release that gives up after `MOST_MISSES`.
pub const LAST_THAT_STICKS: u32 = 20;
/// Releases between the two were seen to take the time by arithmetic alone, even if it is not in the schedule.
const FIRST_THAT_SEARCHES: u32 = 26;

/// The due time that is started at `now` and whether too many were missed, or why none is. `last` was last started.
pub fn overdue(
    timing: &Timing,
    version: u32,
    last: i64,
    deadline: Option<i64>,
    now: i64,
) -> Result<(i64, bool), Reason> {
    // The controller wakes just after the second, so a deadline of 0 has always passed.
    let earliest = deadline.map_or(last, |deadline| last.max(now - deadline));
    let due = |after: i64| {
        timing
            .starts(after)
            .map(|start| start.at)
            .take_while(move |at| *at <= now)
    };
    let first = due(earliest).next().ok_or(Reason::TooLate)?;
    let Some(second) = due(first).next() else {
        return Ok((first, false));
    };
    if version <= LAST_THAT_STICKS {
        return due(earliest)
            .nth(MOST_MISSES as usize)
            .map_or(Ok((due(earliest).last().unwrap_or(first), false)), |_| {
                Err(Reason::Stuck)
            });
    }
    let distance = second - first;
    let is_interval = matches!(timing.schedule.kind, Kind::Every(_));
    let misses = (now - first) / distance + 1;
    let latest = if version < FIRST_THAT_SEARCHES || is_interval {
        first + (misses - 1) * distance
    } else {
        due(first + (misses - 2) * distance)
            .last()
            .ok_or(Reason::Overlooked)?
    };
    Ok((latest, misses > MOST_MISSES))
}
