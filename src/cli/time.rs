//! Times and durations on the command line.

use crate::model::Settings;
use crate::schedule::{Zone, civil};
use crate::text::error::{Error, Result};
use std::ops::Range;
use std::time::Duration;

pub const YEARS: Range<i32> = 1970..9000;

/// A time without an offset is wall time in `zone`.
fn instant(flag: &str, text: &str, zone: &Zone) -> Result<i64> {
    let exact = text.parse::<jiff::Timestamp>().map(|time| time.as_second());
    let instant = exact
        .or_else(|_| text.parse().map(|wall| zone.instant(civil::wall(wall))))
        .map_err(|_| {
            Error::usage(format!("`{flag}` takes an ISO 8601 time, not `{text}`"))
                .with_help("write it like 2026-03-29T02:30 or 2026-03-29T01:00:00Z".to_owned())
        })?;
    let is_in_range = (civil::month_start(YEARS.start, 1) - civil::DAY
        ..civil::month_start(YEARS.end, 1))
        .contains(&instant);
    if is_in_range {
        Ok(instant)
    } else {
        Err(Error::usage(format!(
            "`{flag}` must lie in the years {} to {}",
            YEARS.start,
            YEARS.end - 1
        )))
    }
}

/// As `typed`, in the zone and at the present of a run.
pub fn optional(
    flag: &str,
    text: &Option<String>,
    settings: &Settings,
    after: i64,
) -> Result<Option<i64>> {
    let read = |text: &String| typed(flag, text, &settings.zone(), settings.now, after);
    text.as_ref().map(read).transpose()
}

pub fn now(given: &Option<String>, zone: &Zone) -> Result<i64> {
    match given {
        Some(text) => instant("--now", text, zone),
        None => Ok(jiff::Timestamp::now().as_second()),
    }
}

pub fn window(from: i64, until: i64) -> Result<Range<i64>> {
    match until - from {
        ..0 => Err(Error::usage("the window ends before it begins")),
        length if length > 36_525 * civil::DAY => {
            Err(Error::usage("the window is longer than 100 years"))
        }
        _ => Ok(from..until),
    }
}

pub fn duration(text: &str) -> std::result::Result<Duration, String> {
    let micros = crate::schedule::syntax::timespan::systemd(text).map(Duration::from_micros);
    micros
        .filter(|span| span.as_secs() <= u32::MAX.into())
        .ok_or_else(|| "a duration is a number of seconds or a span such as 7m or 1h30m".into())
}

/// A time as people type it: ISO 8601, `Sunday 02:00`, `yesterday 03:17`, `03:17`, `now`, `-2h` or `+90m`. A weekday or
/// a bare time of day is the first one from `after` on.
pub fn typed(flag: &str, text: &str, zone: &Zone, now: i64, after: i64) -> Result<i64> {
    spoken(&text.trim().to_lowercase(), zone, now, after).map_or_else(
        || {
            instant(flag, text, zone).map_err(|error| {
                error.with_help(
                    "write it like 2026-03-29T02:30, \"Sunday 02:00\", \"yesterday 03:17\" or \"2h ago\"".to_owned(),
                )
            })
        },
        Ok,
    )
}

fn spoken(text: &str, zone: &Zone, now: i64, after: i64) -> Option<i64> {
    let span = |text: &str| Some(duration(text).ok()?.as_secs() as i64);
    if let Some(back) = text.strip_prefix('-').or(text.strip_suffix(" ago")) {
        return Some(now - span(back)?);
    } else if let Some(ahead) = text.strip_prefix('+') {
        return Some(after + span(ahead)?);
    }
    let (clock, words): (Vec<_>, Vec<_>) = text
        .split_whitespace()
        .filter(|word| *word != "at")
        .partition(|word| word.contains(':'));
    let time = match clock[..] {
        [] => 0,
        [clock] => civil::wall(
            jiff::civil::date(1970, 1, 1).to_datetime(
                format!(
                    "{}{clock}",
                    if clock.find(':') == Some(1) { "0" } else { "" }
                )
                .parse()
                .ok()
                .filter(|_| !clock.contains('-'))?,
            ),
        ),
        _ => return None,
    };
    let on = |base: i64, days: i64| {
        zone.instant((zone.wall(base).div_euclid(civil::DAY) + days) * civil::DAY + time)
    };
    let is_on = |at: &i64, name: &str| {
        name.len() >= 3
            && civil::datetime(zone.wall(*at))
                .strftime("%A")
                .to_string()
                .to_lowercase()
                .starts_with(name)
    };
    match words[..] {
        ["now"] => Some(now),
        ["today"] => Some(on(now, 0)),
        ["yesterday"] => Some(on(now, -1)),
        ["tomorrow"] => Some(on(now, 1)),
        [] if !clock.is_empty() => (0..2).map(|days| on(after, days)).find(|at| *at >= after),
        ["last", name] => (1..8).map(|days| on(now, -days)).find(|at| is_on(at, name)),
        [name] | ["next", name] => (0..8)
            .map(|days| on(after, days))
            .find(|at| *at >= after && is_on(at, name)),
        _ => None,
    }
}
