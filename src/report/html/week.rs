//! When each schedule starts in the days that the page offers.

use crate::schedule::civil::{self, DAY, MINUTE};
use crate::schedule::{Timing, Zone};

/// From yesterday on, so that last night and every weekday are among them.
pub const DAYS: i64 = 9;

pub struct Week<'z> {
    zone: &'z Zone,
    /// The wall time of its first midnight.
    start: i64,
}

impl<'z> Week<'z> {
    pub fn around(now: i64, zone: &'z Zone) -> Week<'z> {
        Week {
            zone,
            start: (zone.wall(now).div_euclid(DAY) - 1) * DAY,
        }
    }

    pub fn days(&self) -> Vec<String> {
        (0..DAYS)
            .map(|day| civil::day(self.start + day * DAY))
            .collect()
    }

    /// The wall-clock minutes since the first midnight that have a start, as triples of the first, the step and the count.
    pub fn minutes(&self, timing: &Timing) -> Vec<i64> {
        let from = self.zone.instant(self.start);
        let until = self.zone.instant(self.start + DAYS * DAY);
        let starts = std::iter::successors(timing.next(from - 1), |at| {
            timing.next(at - at.rem_euclid(MINUTE) + MINUTE - 1)
        });
        let mut minutes = Vec::from_iter(
            starts
                .take_while(|at| *at < until)
                .map(|at| (self.zone.wall(at) - self.start) / MINUTE),
        );
        minutes.sort_unstable();
        minutes.dedup();
        let mut runs = Vec::<[i64; 3]>::new();
        for minute in minutes {
            match runs.last_mut() {
                Some([first, step, count]) if *count == 1 || minute == *first + *step * *count => {
                    (*step, *count) = ((minute - *first) / *count, *count + 1)
                }
                _ => runs.push([minute, 1, 1]),
            }
        }
        runs.concat()
    }
}
