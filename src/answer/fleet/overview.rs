//! The figures that describe a fleet.

use crate::check::crowd::{Crowd, Load, Measure, Member};
use crate::schedule::civil::{DAY, MINUTE};
use crate::schedule::{Zone, count};
use foldhash::HashMap;
use std::sync::Arc;

pub struct Overview {
    pub starts_per_day: f64,
    /// The number of starts and the first instant with that many.
    pub peak: Option<(u64, i64)>,
    pub hot_spots: Vec<Crowd>,
    /// The most jobs that run at once, among those whose run time is known.
    pub concurrency: Option<(u64, i64)>,
    /// For each minute of the day in `zone`, the most starts that it sees on any day.
    pub heat: Vec<f64>,
    /// The jobs' zone if they share one, else UTC.
    pub zone: Zone,
}

impl Overview {
    pub fn of(members: &[Member], now: i64, utc: Zone) -> Overview {
        let mut zones = members.iter().map(|member| &member.timing.zone);
        let zone = zones
            .next()
            .filter(|first| zones.all(|zone| zone.name == first.name))
            .cloned()
            .unwrap_or(utc);
        let mut heat = vec![0.0_f64; (DAY / MINUTE) as usize];
        Load::new(members, now, Measure::StartsPerMinute, Some(&zone)).sweep(
            &|_| true,
            &mut |day, loads| {
                for (minute, load) in (0..).zip(loads).filter(|(_, load)| **load > 0.0) {
                    let cell = &mut heat[(zone.wall(day.start + minute * MINUTE).rem_euclid(DAY)
                        / MINUTE) as usize];
                    *cell = cell.max(*load);
                }
            },
        );
        let mut per_year = HashMap::default();
        let starts = members.iter().map(|member| {
            let count = per_year
                .entry(Arc::as_ptr(&member.timing))
                .or_insert_with(|| {
                    count::expected_in(&member.timing, now + 1..now + 1 + 365 * DAY)
                });
            f64::from(member.hosts) * *count as f64
        });
        let starts_per_day = starts.fold(0.0, |sum, starts| sum + starts) / 365.0;
        let load = Load::of_starts(members, now);
        let concurrency = Load::new(members, now, Measure::Running, None).peak();
        Overview {
            starts_per_day,
            peak: load.peak(),
            hot_spots: load.crowds(2.0),
            concurrency,
            heat,
            zone,
        }
    }

    /// A cell's shade: 0 for no start, then on a logarithmic scale from the quietest minute to the busiest.
    pub fn shade(&self, steps: usize) -> impl Fn(f64) -> usize {
        let level = |starts: f64| starts.round().max(1.0).ln();
        let levels = || {
            self.heat
                .iter()
                .filter(|starts| **starts > 0.0)
                .map(|starts| level(*starts))
        };
        let low = levels().fold(f64::MAX, f64::min);
        // Small differences stay pale.
        let range = (levels().fold(0.0, f64::max) - low).max(4.0_f64.ln());
        move |starts| {
            if starts > 0.0 {
                (1 + ((level(starts) - low) / range * (steps - 1) as f64).ceil() as usize)
                    .min(steps)
            } else {
                0
            }
        }
    }
}
