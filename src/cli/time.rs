//! Times and durations on the command line.

use crate::error::{Error, Result};
use crate::schedule::{Zone, civil};
use std::ops::Range;
use std::time::Duration;

pub const YEARS: Range<i32> = 1970..9000;

/// A time without an offset is wall time in `zone`.
pub fn instant(flag: &str, text: &str, zone: &Zone) -> Result<i64> {
    let exact = text.parse::<jiff::Timestamp>().map(|time| time.as_second());
    let instant = exact.or_else(|_| text.parse().map(|wall| zone.instant(civil::wall(wall)))).map_err(|_| {
        Error::usage(format!("`{flag}` takes an ISO 8601 time, not `{text}`"))
            .with_help("write it like 2026-03-29T02:30 or 2026-03-29T01:00:00Z".to_owned())
    })?;
    let is_in_range =
        (civil::month_start(YEARS.start, 1) - civil::DAY..civil::month_start(YEARS.end, 1)).contains(&instant);
    if is_in_range {
        Ok(instant)
    } else {
        Err(Error::usage(format!("`{flag}` must lie in the years {} to {}", YEARS.start, YEARS.end - 1)))
    }
}

pub fn optional(flag: &str, text: &Option<String>, zone: &Zone) -> Result<Option<i64>> {
    text.as_ref().map(|text| instant(flag, text, zone)).transpose()
}

pub fn now(given: &Option<String>, zone: &Zone) -> Result<i64> {
    Ok(optional("--now", given, zone)?.unwrap_or_else(|| jiff::Timestamp::now().as_second()))
}

pub fn window(from: i64, until: i64) -> Result<Range<i64>> {
    match until - from {
        ..0 => Err(Error::usage("the window ends before it begins")),
        length if length > 36_525 * civil::DAY => Err(Error::usage("the window is longer than 100 years")),
        _ => Ok(from..until),
    }
}

pub fn duration(text: &str) -> std::result::Result<Duration, String> {
    let micros = crate::syntax::timespan::systemd(text).map(Duration::from_micros);
    micros
        .filter(|span| span.as_secs() <= u32::MAX.into())
        .ok_or_else(|| "a duration is a number of seconds or a span such as 7m or 1h30m".into())
}
