//! One expression as several schedulers read it.

use crate::model::Settings;
use crate::schedule::{Dialect, Schedule, Timing, civil, convert, count, dialect, words};
use serde::Serialize;

/// The schedulers whose behaviour was recorded.
pub static RECORDED: [&Dialect; 6] = [
    &dialect::DEBIAN,
    &dialect::CRONIE,
    &dialect::BUSYBOX,
    &dialect::KUBERNETES,
    &dialect::CRONITER,
    &dialect::SYSTEMD,
];

#[derive(Serialize)]
pub struct Reading {
    pub dialect: &'static str,
    /// The text itself, or its conversion where the scheduler has another syntax.
    pub expression: String,
    pub accepted: bool,
    /// The schedule in words, or why it is rejected.
    pub description: String,
    pub same_times: bool,
    pub starts_in_year: Option<i64>,
    pub next: Option<String>,
    pub clock_changes: Vec<String>,
}

/// `text` as `other` reads it on the same clock, or why it refuses.
pub fn reread(
    text: &str,
    timing: &Timing,
    other: &'static Dialect,
    settings: &Settings,
) -> Result<Timing, String> {
    let schedule = Schedule::parse(text, other, &settings.suffixes(Some(&timing.clock.host)))
        .map_err(|rejection| rejection.message)?;
    let clock = if other == timing.schedule.dialect {
        timing.clock.clone()
    } else {
        crate::schedule::Clock::of(timing.zone.clone())
    };
    Ok(Timing::new(schedule, clock))
}

pub fn same_times(ours: &Timing, theirs: &Timing) -> bool {
    match (ours.pattern(), theirs.pattern()) {
        (Some(ours), Some(theirs)) => ours.has_same_times_as(theirs),
        _ => ours.schedule.kind == theirs.schedule.kind,
    }
}

pub fn side_by_side(text: &str, timing: &Timing, settings: &Settings) -> Vec<Reading> {
    let own = timing.schedule.dialect;
    let now = settings.now;
    let dialects = [own]
        .into_iter()
        .filter(|own| !RECORDED.contains(own) && **own != dialect::VIXIE)
        .chain(RECORDED);
    let reading = |other: &'static Dialect| {
        let converted = || convert::convert(timing, other, now).expressions;
        let expression = if other.grammar.is_some() == own.grammar.is_some() {
            text.to_owned()
        } else {
            <[String; 1]>::try_from(converted())
                .ok()
                .map(|[line]| line)
                .filter(|line| !line.contains('='))?
        };
        let read = reread(&expression, timing, other, settings);
        let theirs = read.as_ref().ok();
        Some(Reading {
            dialect: other.name,
            accepted: theirs.is_some(),
            description: read.as_ref().map_or_else(
                |why| format!("rejected: {why}"),
                |theirs| words::describe(&theirs.schedule),
            ),
            same_times: theirs.is_some_and(|theirs| same_times(timing, theirs)),
            starts_in_year: theirs.map(|theirs| count::in_year(theirs, civil::year_of(now))),
            next: theirs.and_then(|theirs| Some(theirs.zone.iso(theirs.next(now)?))),
            clock_changes: theirs
                .into_iter()
                .flat_map(|theirs| theirs.effects(now))
                .map(|effect| words::effect(&effect))
                .collect(),
            expression,
        })
    };
    dialects.filter_map(reading).collect()
}
