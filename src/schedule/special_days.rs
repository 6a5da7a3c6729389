//! `L`, `W` and `#` in the day fields.

use super::Unit;
use super::field::Reader;
use super::grammar::Specials;
use super::pattern::LAST;
use crate::schedule::syntax::cron::number;

/// Reads one list item if it is a special day, and says whether it was.
pub fn read(item: &str, alone: bool, reader: &mut Reader) -> Result<bool, String> {
    let item = item.to_ascii_lowercase();
    let takes_lists = reader.grammar.specials == Specials::Supercronic;
    let quartz = takes_lists || reader.grammar.specials == Specials::Quartz;
    if takes_lists && item.starts_with("l-") {
        return Err("days cannot be counted back from `L`".into());
    }
    let found = match reader.unit {
        Unit::Date => date(&item, quartz, reader)?,
        Unit::Weekday => weekday(&item, quartz, reader)?,
        _ => false,
    };
    if found && !alone && !takes_lists && (quartz || reader.reading.specials.nearest_workday != 0) {
        return Err(format!(
            "`{}` cannot be part of a list",
            item.to_ascii_uppercase()
        ));
    }
    Ok(found)
}

fn date(item: &str, quartz: bool, reader: &mut Reader) -> Result<bool, String> {
    let in_front = if quartz { None } else { item.strip_prefix('w') };
    let nearest = item.strip_suffix('w').or(in_front).and_then(number);
    let before_last = item
        .strip_prefix("l-")
        .and_then(number)
        .filter(|days| quartz && *days <= 30);
    if let Some(date) = nearest {
        reader.reading.specials.nearest_workday |= 1 << reader.check(date)?;
    } else if item == "lw" && quartz {
        reader.reading.specials.nearest_workday |= 1;
    } else if let Some(days) = before_last.or((item == "l").then_some(0)) {
        reader.reading.specials.from_end |= 2 << days;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn weekday(item: &str, quartz: bool, reader: &mut Reader) -> Result<bool, String> {
    if item == "l" && quartz {
        reader.reading.set |= 1 << 6;
        return Ok(true);
    }
    let last = if quartz {
        item.strip_suffix('l')
    } else {
        item.strip_prefix('l').filter(|day| number(day).is_some())
    };
    let (days, nth) = match (item.split_once('#'), last) {
        (Some((days, nth)), _) => (
            days,
            number(nth)
                .filter(|nth| (1..=5).contains(nth))
                .ok_or("the number after `#` must be 1 to 5")? as u8,
        ),
        (None, Some(days)) => (days, LAST),
        (None, None) => return Ok(false),
    };
    let (first, last) = match days.split_once('-') {
        Some(range) if !quartz => range,
        _ => (days, days),
    };
    for day in reader.check(reader.value(first)?)?..=reader.check(reader.value(last)?)? {
        reader.reading.specials.nth[reader.weekday(day) as usize] |= 1 << nth;
    }
    Ok(true)
}
