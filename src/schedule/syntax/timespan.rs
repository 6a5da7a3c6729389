//! Durations: systemd's time spans and Go's, which Kubernetes uses after `@every`.

use chumsky::prelude::*;

pub const MICROS: u64 = 1_000_000;
pub const INFINITY: u64 = u64::MAX;

fn systemd_unit(name: &str) -> Option<u64> {
    Some(match name {
        "us" | "usec" | "µs" | "μs" => 1,
        "ms" | "msec" => 1_000,
        "" | "s" | "sec" | "second" | "seconds" => MICROS,
        "m" | "min" | "minute" | "minutes" => 60 * MICROS,
        "h" | "hr" | "hour" | "hours" => 3_600 * MICROS,
        "d" | "day" | "days" => 86_400 * MICROS,
        "w" | "week" | "weeks" => 604_800 * MICROS,
        "M" | "month" | "months" => 2_629_800 * MICROS,
        "y" | "year" | "years" => 31_557_600 * MICROS,
        _ => return None,
    })
}

/// A systemd time span in microseconds, or `None` where systemd refuses it.
pub fn systemd(text: &str) -> Option<u64> {
    let text = text.trim_ascii();
    if text == "infinity" {
        return Some(INFINITY);
    }
    let digits = any::<&str, extra::Default>()
        .filter(char::is_ascii_digit)
        .repeated()
        .at_least(1)
        .to_slice();
    let blanks = any().filter(char::is_ascii_whitespace).repeated();
    let fraction = just('.').ignore_then(digits);
    let amount = just('+')
        .or_not()
        .ignore_then(digits)
        .then(fraction.or_not())
        .or(fraction.map(|f| ("0", Some(f))));
    let name = any()
        .filter(|c: &char| c.is_alphabetic())
        .repeated()
        .at_least(1)
        .to_slice();
    let unit = blanks
        .ignore_then(name)
        .or(blanks.at_least(1).to(""))
        .or(end().to(""));
    let parts: Vec<_> = amount
        .then(unit)
        .then_ignore(blanks)
        .repeated()
        .at_least(1)
        .collect()
        .parse(text)
        .into_output()?;
    parts
        .into_iter()
        .try_fold(0u64, |total, ((whole, fraction), unit)| {
            let unit = systemd_unit(unit)?;
            let whole = u64::try_from(whole.parse::<i64>().ok()?)
                .ok()
                .filter(|whole| *whole < INFINITY / unit)?;
            total
                .checked_add(whole * unit)?
                .checked_add(part_of(unit, fraction.unwrap_or("")))
                .filter(|t| *t < INFINITY)
        })
}

fn part_of(unit: u64, fraction: &str) -> u64 {
    let places = std::iter::successors(Some(unit / 10), |place| Some(place / 10));
    fraction
        .bytes()
        .zip(places)
        .map(|(digit, place)| u64::from(digit - b'0') * place)
        .sum()
}

/// A Go duration in whole seconds, rounded towards zero.
pub fn go(text: &str) -> Option<i64> {
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    if magnitude == "0" {
        return Some(0);
    }
    let digits = any::<&str, extra::Default>()
        .filter(char::is_ascii_digit)
        .repeated()
        .to_slice();
    let unit = any()
        .filter(|c: &char| c.is_alphabetic())
        .repeated()
        .at_least(1)
        .to_slice();
    let part = digits
        .then(just('.').ignore_then(digits).or_not())
        .then(unit);
    let parts: Vec<_> = part
        .repeated()
        .at_least(1)
        .collect()
        .parse(magnitude)
        .into_output()?;
    let nanos = parts.into_iter().try_fold(
        0u64,
        |total, ((whole, fraction), unit): ((&str, Option<&str>), &str)| {
            let unit: u64 = match unit {
                "ns" => 1,
                "us" | "µs" | "μs" => 1_000,
                "ms" => 1_000_000,
                "s" => 1_000_000_000,
                "m" => 60_000_000_000,
                "h" => 3_600_000_000_000,
                _ => return None,
            };
            let fraction = fraction.unwrap_or("");
            let whole: u64 = if whole.is_empty() && !fraction.is_empty() {
                0
            } else {
                whole.parse().ok()?
            };
            total
                .checked_add(whole.checked_mul(unit)?)?
                .checked_add(part_of(unit, fraction))
        },
    )?;
    let seconds = i64::try_from(nanos).ok()? / 1_000_000_000;
    Some(if text.starts_with('-') {
        -seconds
    } else {
        seconds
    })
}

/// A finite duration in seconds, as people give it to cronlint: `90`, `7m`, `1h30m`.
pub fn seconds(text: &str) -> Option<i64> {
    systemd(text)
        .filter(|micros| *micros != INFINITY)
        .map(|micros| (micros / MICROS) as i64)
}
