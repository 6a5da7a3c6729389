//! Where a new job fits: the schedules of the same frequency that meet the fewest other starts.

use super::overview::Overview;
use crate::schedule::convert::exact_line;
use crate::schedule::pattern::{ALL_HOURS, members, set_of};
use crate::schedule::{Dialect, Pattern, words};

const SHOWN: usize = 5;
const MINUTES_PER_DAY: usize = 1_440;

#[derive(serde::Serialize)]
pub struct Placement {
    pub schedule: String,
    pub description: String,
    /// The most other starts in any of its minutes.
    pub others: u64,
}

/// Among equally quiet times it prefers quiet neighbours, no clock change, no round minute, and then the nearest.
pub fn placements(
    wanted: &Pattern,
    dialect: &'static Dialect,
    overview: &Overview,
) -> Vec<Placement> {
    let shifted =
        |set: u64, by: u32, size: u32| set_of(members(set).map(|value| (value + by) % size));
    let mut candidates = Vec::new();
    for (hours, minutes) in (0..if wanted.hours == ALL_HOURS { 1 } else { 24 })
        .flat_map(|hours| (0..60).map(move |minutes| (hours, minutes)))
    {
        let pattern = Pattern {
            minutes: shifted(wanted.minutes, minutes, 60),
            hours: shifted(wanted.hours, hours, 24),
            ..wanted.clone()
        };
        let own = Vec::from_iter(members(pattern.hours).flat_map(|hour| {
            members(pattern.minutes).map(move |minute| (hour * 60 + minute) as usize)
        }));
        let load = |offset: usize| {
            own.iter().map(move |minute| {
                overview.heat[(minute + offset) % MINUTES_PER_DAY].round() as u64
            })
        };
        let nearby: u64 = (MINUTES_PER_DAY - 2..=MINUTES_PER_DAY + 2)
            .flat_map(load)
            .sum();
        let is_at_clock_change = pattern.hours != ALL_HOURS && pattern.hours & 0b110 != 0;
        let is_round = members(pattern.minutes).all(|minute| minute % 5 == 0);
        candidates.push((
            (
                load(0).max().unwrap_or(0),
                load(0).sum::<u64>(),
                nearby,
                is_at_clock_change,
                is_round,
                hours.min(24 - hours),
                minutes,
            ),
            pattern,
        ));
    }
    candidates.sort_by_key(|(rank, _)| *rank);
    let mut seen = std::collections::BTreeSet::new();
    let distinct = candidates
        .into_iter()
        .filter(|(_, pattern)| seen.insert((pattern.hours, pattern.minutes)));
    let placed = distinct.take(10 * SHOWN).filter_map(|(rank, pattern)| {
        Some(Placement {
            schedule: exact_line(&pattern, dialect)?,
            description: words::of_pattern(&pattern),
            others: rank.0,
        })
    });
    placed.take(SHOWN).collect()
}
