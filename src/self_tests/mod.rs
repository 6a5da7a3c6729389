//! Tests that span several modules and need the library's insides.

mod evaluation;
mod fixes;
mod recorded;
mod schedules;
mod shell;

use crate::model::Settings;
use crate::schedule::{Clock, Dialect, Schedule, Timing};
use proptest::test_runner::{Config, RngSeed};

/// 2026-10-01T10:00:00Z
const NOW: i64 = 1_790_848_800;

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..Config::default()
    }
}

/// `None` if the scheduler rejects the expression.
fn timing(text: &str, dialect: &str, zone: &str, now: i64) -> Option<Timing> {
    let settings = Settings::new(now);
    let zone = settings.zones.require(zone).unwrap();
    let schedule = Schedule::parse(
        text,
        Dialect::named(dialect).unwrap(),
        &settings.suffixes(Some(&zone)),
    )
    .ok()?;
    Some(Timing::new(schedule, Clock::of(zone)))
}
