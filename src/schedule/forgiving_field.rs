//! BusyBox's reading of a field: it logs an error and then uses whatever it had read until there.

use super::civil::{MONTHS, WEEKDAYS};
use super::field::Reading;
use super::{Quirk, QuirkKind, Step, Unit, pattern};
use crate::schedule::syntax::cron::{self, Item};

/// The field as far as it was read, and the error that is logged, if any.
pub fn read(text: &str, unit: Unit) -> (Reading, Option<String>) {
    // Dates are counted from a day 0 that no month has, so `*/2` is the even days.
    let (base, size) = if unit == Unit::Date {
        (0, 32)
    } else {
        (unit.bounds().0, unit.bounds().1 + 1 - unit.bounds().0)
    };
    let mut reading = Reading::default();
    let items = cron::items(text);
    let error = items
        .iter()
        .find_map(|item| add(item, unit, base, size, &mut reading).err());
    if items.len() != 1 {
        reading.step = None;
    }
    reading.star = reading.set.count_ones() == size;
    if unit == Unit::Date {
        reading.set &= pattern::ALL_DATES;
    }
    (reading, error)
}

/// The value at the start of `text`, and whether it was all of the text.
fn leading_value(text: &str, unit: Unit) -> Option<(u32, bool)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if let Some(value) = cron::number(&text[..digits]) {
        return Some((value, digits == text.len()));
    }
    let names: &[&str] = match unit {
        Unit::Month => &MONTHS,
        Unit::Weekday => &WEEKDAYS,
        _ => &[],
    };
    let index = names.iter().position(|name| {
        text.get(..3)
            .is_some_and(|start| name[..3].eq_ignore_ascii_case(start))
    })?;
    Some((index as u32 + unit.bounds().0, text.len() == 3))
}

fn add(item: &Item, unit: Unit, base: u32, size: u32, reading: &mut Reading) -> Result<(), String> {
    let invalid = |text: &str| format!("`{text}` is not a valid {}", unit.name());
    let mut quirk = |kind| {
        reading.quirks.push(Quirk {
            unit,
            range: item.range.clone(),
            kind,
        })
    };
    let top = base + size - 1;
    let mut error = None;
    let mut first = base;
    let mut last = top;
    if item.start != "*" {
        let (value, whole) = leading_value(item.start, unit).ok_or_else(|| invalid(item.start))?;
        first = value;
        last = value;
        error = (!whole).then(|| invalid(item.start));
    }
    match item.end.filter(|_| error.is_none()) {
        None => {}
        Some((joiner, end)) if joiner == '~' || item.start == "*" => {
            error = Some(invalid(&format!("{joiner}{end}")))
        }
        Some((_, "*")) => {
            first = base;
            last = top;
            quirk(QuirkKind::WholeField);
        }
        Some((_, end)) => {
            let (value, whole) = leading_value(end, unit).ok_or_else(|| invalid(end))?;
            first = if first < base { value } else { first };
            last = value;
            error = (!whole).then(|| invalid(end));
        }
    }
    let mut stride = 1;
    if let Some(step) = item.step
        && error.is_none()
    {
        let digits = step.strip_prefix('+').unwrap_or(step);
        let value = leading_value(digits, Unit::Minute);
        error = (!step.is_empty() && !value.is_some_and(|(_, whole)| whole)).then(|| invalid(step));
        stride = value.map_or(0, |(value, _)| value);
        if stride == 0 || first == last {
            quirk(QuirkKind::StepIgnored);
        } else {
            reading.step = Some(Step {
                size: stride,
                open: last == top && first < base.saturating_add(stride),
            });
        }
    }
    if last < unit.bounds().0 {
        quirk(QuirkKind::NoSuchValue);
    }
    if last >= base {
        // The walk goes round until it meets the end, or gives up when the end is out of range.
        let start = (first - base) % size;
        let length = if last > top {
            1024
        } else {
            (last - base + size - start) % size + 1
        };
        let offsets = (0..length).step_by(if stride == 0 {
            usize::MAX
        } else {
            stride as usize
        });
        reading.set |= pattern::set_of(offsets.map(|offset| (start + offset) % size + base));
    }
    if last > top {
        return Err(format!(
            "{} {last} is outside {}-{top}",
            unit.name(),
            unit.bounds().0
        ));
    }
    // A negative step is read as a number, which never counts down to a second match.
    let is_negative_step =
        item.step == Some("") && item.rest.strip_prefix('-').and_then(cron::number).is_some();
    error
        .or_else(|| (!item.rest.is_empty() && !is_negative_step).then(|| invalid(item.rest)))
        .map_or(Ok(()), Err)
}
