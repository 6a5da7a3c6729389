//! Exact numbers of starts in a window, without visiting the ordinary ones.

use super::civil::{self, DAY};
use super::{Kind, Timing};
use std::ops::Range;

/// Starts in `instants`. An interval is counted from `origin`.
pub fn starts_in(timing: &Timing, instants: Range<i64>, origin: i64) -> i64 {
    let visit = |range: Range<i64>| {
        // Counting from earlier keeps systemd's pass of a fold the one a running timer takes.
        let starts = timing
            .starts(origin.max(range.start - DAY) - 1)
            .map(|start| start.at);
        starts
            .take_while(|at| *at < range.end)
            .filter(|at| *at >= range.start)
            .count() as i64
    };
    match &timing.schedule.kind {
        Kind::Boot(_) => 0,
        Kind::Every(seconds) => {
            (instants.end - 1 - origin).max(0) / seconds
                - (instants.start - 1 - origin).max(0) / seconds
        }
        Kind::Wall(_) if timing.is_irregular() => day_by_day(timing, instants, origin),
        Kind::Wall(pattern) => {
            let mut total = 0;
            let mut from = instants.start;
            let plain = |range: Range<i64>| {
                let offset = timing.zone.offset(range.start);
                pattern.count(range.start + offset..range.end + offset)
            };
            for change in changes_near(timing, &instants) {
                let near = (change - DAY).clamp(from, instants.end)
                    ..(change + DAY).clamp(from, instants.end);
                total += plain(from..near.start) + visit(near.clone());
                from = near.end;
            }
            total + plain(from..instants.end)
        }
    }
}

/// Away from clock changes a day's first start decides its others, so each kind of day is walked only once.
fn day_by_day(timing: &Timing, instants: Range<i64>, origin: i64) -> i64 {
    let zone = &timing.zone;
    let mut known = foldhash::HashMap::default();
    let mut total = 0;
    let starts_after = |after: i64| timing.starts(after).map(|start| start.at);
    let mut starts = starts_after(origin.max(instants.start - DAY) - 1).peekable();
    while let Some(first) = starts.next_if(|at| *at < instants.end) {
        let time = zone.wall(first).rem_euclid(DAY);
        let midnight = first - time;
        let end = (first - time + DAY).min(instants.end);
        let is_whole = midnight >= instants.start && end == midnight + DAY;
        let is_ordinary = is_whole && zone.offset(midnight - DAY) == zone.offset(end + DAY);
        if let Some((count, last)) = known.get(&time).copied()
            && is_ordinary
        {
            total += count;
            starts = starts_after(midnight + last).peekable();
            // Fractions of that second may follow, and were counted.
            while starts.next_if(|at| *at < end).is_some() {}
            continue;
        }
        let day =
            std::iter::once(first).chain(std::iter::from_fn(|| starts.next_if(|at| *at < end)));
        let (count, last) = day.fold((0, first), |(count, _), at| {
            (count + i64::from(at >= instants.start), at)
        });
        if is_ordinary {
            known.insert(time, (count, last - midnight));
        }
        total += count;
    }
    total
}

fn changes_near(timing: &Timing, instants: &Range<i64>) -> Vec<i64> {
    let zones = [&timing.zone, &timing.clock.host];
    let near = |zone: &&super::Zone| {
        let changes = zone.changes(instants.start - DAY).map(|change| change.at);
        changes
            .take_while(|at| *at < instants.end + DAY)
            .collect::<Vec<_>>()
    };
    let mut changes: Vec<_> = zones.iter().flat_map(near).collect();
    changes.sort_unstable();
    changes.dedup();
    changes
}

/// The instants of a calendar year in the timing's zone.
pub fn year(timing: &Timing, year: i32) -> Range<i64> {
    timing.zone.instant(civil::month_start(year, 1))
        ..timing.zone.instant(civil::month_start(year + 1, 1))
}

/// Starts in a calendar year, supposing that a timer which stalls is restarted.
pub fn in_year(timing: &Timing, number: i32) -> i64 {
    expected_in(timing, year(timing, number))
}

/// Starts in `instants`, supposing that a timer which stalls is restarted.
pub fn expected_in(timing: &Timing, instants: Range<i64>) -> i64 {
    match timing.pattern() {
        // An irregular search must be followed start by start, which is too slow for the densest schedules.
        Some(pattern) if pattern.per_day() > 1440 || stall(timing, instants.clone()).is_some() => {
            pattern.count(timing.zone.wall(instants.start)..timing.zone.wall(instants.end))
        }
        _ => starts_in(
            timing,
            instants.clone(),
            instants.start - i64::from(timing.pattern().is_none()),
        ),
    }
}

/// The last start within `instants` after which systemd finds no further one, though matches remain.
pub fn stall(timing: &Timing, instants: Range<i64>) -> Option<i64> {
    let pattern = timing.pattern()?;
    let spec = timing.schedule.calendar.as_deref()?;
    if !spec.has_open_hour_step() && !timing.is_irregular() {
        return None;
    }
    let stops_after =
        |at: i64| timing.next(at).is_none() && pattern.next(timing.zone.wall(at) + 1).is_some();
    if stops_after(instants.start - 1) {
        return Some(instants.start - 1);
    }
    let changes = timing
        .zone
        .changes(instants.start)
        .take_while(|change| change.at < instants.end);
    { changes }.find_map(|change| {
        // The search that fails sets out from one of the last starts before the change.
        let longest = timing.gaps().map_or(DAY, |(_, longest)| longest);
        let reach = longest + (100 * longest).min(DAY);
        let starts = timing
            .starts((change.at - reach).max(instants.start - 1))
            .map(|start| start.at);
        starts
            .take_while(|at| *at < change.at + reach.min(DAY))
            .last()
            .filter(|last| stops_after(*last))
    })
}

/// The shortest and the longest real distance between consecutive starts in `instants`.
pub fn gaps_in(timing: &Timing, instants: Range<i64>) -> Option<(i64, i64)> {
    if let Kind::Every(seconds) = timing.schedule.kind {
        return Some((seconds, seconds));
    }
    let mut extremes: Option<(i64, i64)> = None;
    let mut previous = None;
    for start in timing
        .starts(instants.start - 1)
        .take_while(|start| start.at < instants.end)
    {
        if let Some(gap) = previous
            .replace(start.at)
            .map(|previous| start.at - previous)
        {
            extremes =
                Some(extremes.map_or((gap, gap), |(least, most)| (least.min(gap), most.max(gap))));
        }
    }
    extremes
}
