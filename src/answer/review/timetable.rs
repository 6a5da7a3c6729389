//! The starts of the days around the present, for a reader who chooses a window later. They are those of `list`.

use crate::model::{Context, Job};
use crate::schedule::civil::{DAY, MINUTE};
use crate::schedule::{Timing, Zone};
use std::collections::BTreeMap;
use std::ops::Range;

/// From yesterday on, so that last night and every weekday are among them.
const DAYS: i64 = 9;

pub struct Timetable {
    /// It holds the days of every zone, the night after the last, and a long run from the day before the first.
    pub span: Range<i64>,
    now: i64,
    /// The zone in which `list` takes times comes first.
    pub zones: Vec<Zone>,
}

/// Starts at equal distances.
pub struct Series {
    pub first: i64,
    pub step: i64,
    pub count: i64,
}

impl Timetable {
    pub fn of(context: Context, jobs: &[Job]) -> Timetable {
        let settings = context.settings;
        let own = settings.zone();
        let used = jobs
            .iter()
            .flat_map(Job::timings)
            .map(|timing| timing.zone.clone());
        let mut others = BTreeMap::from_iter(
            used.chain([settings.zones.utc()])
                .map(|zone| (zone.name.clone(), zone)),
        );
        others.remove(&own.name);
        let minute = settings.now - settings.now.rem_euclid(MINUTE);
        Timetable {
            span: minute - 3 * DAY..minute + (DAYS + 1) * DAY,
            now: settings.now,
            zones: [own].into_iter().chain(others.into_values()).collect(),
        }
    }

    /// The wall time of each day's midnight.
    pub fn days(&self, zone: &Zone) -> impl Iterator<Item = i64> + use<> {
        let yesterday = zone.wall(self.now).div_euclid(DAY) - 1;
        (yesterday..yesterday + DAYS).map(|day| day * DAY)
    }

    /// The zone's offset at the start of the span and after each change, with the instant from which it holds.
    pub fn offsets(&self, zone: &Zone) -> Vec<[i64; 2]> {
        let changes = zone
            .changes(self.span.start)
            .take_while(|change| change.at < self.span.end);
        let first = [self.span.start, zone.offset(self.span.start)];
        [first]
            .into_iter()
            .chain(changes.map(|change| [change.at, change.after]))
            .collect()
    }

    /// The first start of each minute that has one, since no window is shorter.
    pub fn starts(&self, timing: &Timing) -> Vec<Series> {
        let in_a_later_minute = |at: &i64| timing.next(at - at.rem_euclid(MINUTE) + MINUTE - 1);
        let starts = std::iter::successors(timing.next(self.span.start - 1), in_a_later_minute);
        let mut all = Vec::<Series>::new();
        for at in starts.take_while(|at| *at < self.span.end) {
            match all.last_mut() {
                Some(last) if last.count == 1 || at == last.first + last.step * last.count => {
                    last.step = (at - last.first) / last.count;
                    last.count += 1;
                }
                _ => all.push(Series {
                    first: at,
                    step: 0,
                    count: 1,
                }),
            }
        }
        all
    }
}
