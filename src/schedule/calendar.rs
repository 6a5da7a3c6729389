//! What an `OnCalendar=` expression means: bounds, normal form, zone suffix and its set of times.

use super::civil::{self, WEEKDAYS};
use super::pattern::{self, ALL_WEEKDAYS, Days};
use super::{Dialect, Field, Kind, Parsed, Pattern, Rejection, Schedule, Step, Unit, Zone, Zones};
use crate::schedule::syntax::calendar::{self, Chain};
use std::fmt;

pub const MICROS: i64 = 1_000_000;
const MOST_ITEMS: usize = 241;

/// Where zone suffixes are looked up.
pub struct Suffixes<'a> {
    pub zones: &'a Zones,
    /// Its own abbreviations, as of `now`, are suffixes too.
    pub host: Option<&'a Zone>,
    pub now: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub start: i64,
    pub stop: Option<i64>,
    /// 0 for a single value.
    pub repeat: i64,
}

#[derive(Debug, Clone, Default)]
pub enum Suffix {
    #[default]
    None,
    Zone(Zone),
    /// One of the host zone's abbreviations, and whether it is the summer one.
    HostAbbreviation(String, bool),
}

/// An empty list of parts is `*`. Seconds are held in microseconds.
#[derive(Debug, Clone, Default)]
pub struct Spec {
    pub weekdays: u64,
    pub year: Vec<Part>,
    pub month: Vec<Part>,
    pub day: Vec<Part>,
    pub from_end: bool,
    pub hour: Vec<Part>,
    pub minute: Vec<Part>,
    pub micros: Vec<Part>,
    pub suffix: Suffix,
}

pub fn parse(text: &str, dialect: &'static Dialect, suffixes: &Suffixes) -> Parsed {
    let (body, suffix) = split_suffix(text, suffixes);
    let longhand = shorthand(body);
    let tree = calendar::parse(longhand.unwrap_or(body)).map_err(|at| {
        match body[at..].split(' ').next() {
            Some(word) if !word.is_empty() => Rejection::new(
                at..at + word.len(),
                format!("`{word}` is not understood here"),
            ),
            _ => Rejection::new(
                0..text.len(),
                "the expression is incomplete or has a stray space",
            ),
        }
    })?;
    if body.is_empty() {
        return Err(Rejection::new(0..text.len(), "the expression is empty"));
    }
    let weekdays = weekdays(&tree.weekdays)
        .map_err(|message| Rejection::new(tree.weekday_range.clone(), message))?;
    let only = |start| {
        vec![Part {
            start,
            stop: None,
            repeat: 0,
        }]
    };
    let mut spec = Spec {
        weekdays,
        suffix,
        hour: only(0),
        minute: only(0),
        micros: only(0),
        ..Spec::default()
    };
    if let Some(epoch) = tree.epoch {
        let at = epoch
            .parse()
            .ok()
            .map(civil::datetime)
            .filter(|at| at.year() <= 2199);
        let at = at.ok_or_else(|| Rejection::new(0..body.len(), "the instant lies after 2199"))?;
        spec.year = only(at.year().into());
        spec.month = only(at.month().into());
        spec.day = only(at.day().into());
        spec.hour = only(at.hour().into());
        spec.minute = only(at.minute().into());
        spec.micros = only(i64::from(at.second()) * MICROS);
        spec.suffix = Suffix::Zone(suffixes.zones.utc());
    }
    let mut fields = Vec::new();
    if !tree.weekdays.is_empty() {
        fields.push(Field {
            unit: Unit::Weekday,
            range: tree.weekday_range.clone(),
            step: None,
        });
    }
    let date = tree
        .date
        .iter()
        .zip(&[Unit::Year, Unit::Month, Unit::Date][3 - tree.date.len()..]);
    for (chain, &unit) in
        date.chain(
            tree.time
                .iter()
                .zip(&[Unit::Hour, Unit::Minute, Unit::Second]),
        )
    {
        let from_end = tree.from_end && unit == Unit::Date && !chain.parts.is_empty();
        let parts = read_chain(chain, unit, from_end)
            .map_err(|message| Rejection::new(chain.range.clone(), message))?;
        fields.push(Field {
            unit,
            range: chain.range.clone(),
            step: if from_end {
                None
            } else {
                step_of(&parts, unit)
            },
        });
        spec.from_end |= from_end;
        match unit {
            Unit::Year => spec.year = parts,
            Unit::Month => spec.month = parts,
            Unit::Date => spec.day = parts,
            Unit::Hour => spec.hour = parts,
            Unit::Minute => spec.minute = parts,
            _ => spec.micros = parts,
        }
    }
    let kind = Kind::Wall(spec.pattern());
    fields.retain(|_| longhand.is_none());
    Ok(Schedule {
        fields,
        calendar: Some(Box::new(spec)),
        ..Schedule::of(dialect, kind)
    })
}

fn split_suffix<'t>(text: &'t str, suffixes: &Suffixes) -> (&'t str, Suffix) {
    let may_be_zone =
        |name: &str| name.starts_with(|c: char| c.is_alphabetic() || c == '+' || c == '-');
    let Some((body, name)) = text.rsplit_once(' ').filter(|(_, name)| may_be_zone(name)) else {
        return (text, Suffix::None);
    };
    if name.eq_ignore_ascii_case("UTC") {
        return (body, Suffix::Zone(suffixes.zones.utc()));
    }
    if let Some(host) = suffixes.host {
        for instant in [suffixes.now]
            .into_iter()
            .chain(host.coming_changes(suffixes.now).map(|change| change.at))
        {
            if host.abbreviation(instant).eq_ignore_ascii_case(name) {
                return (
                    body,
                    Suffix::HostAbbreviation(host.abbreviation(instant), host.is_dst(instant)),
                );
            }
        }
    }
    suffixes
        .zones
        .get(name)
        .map_or((text, Suffix::None), |zone| (body, Suffix::Zone(zone)))
}

fn shorthand(text: &str) -> Option<&'static str> {
    Some(match text.to_ascii_lowercase().as_str() {
        "minutely" => "*:*",
        "hourly" => "*:0",
        "daily" => "0:0",
        "weekly" => "Mon",
        "monthly" => "*-1",
        "quarterly" => "1,4,7,10-1",
        "semiannually" | "semi-annually" | "biannually" | "bi-annually" => "1,7-1",
        "yearly" | "annually" | "anually" => "1-1",
        _ => return None,
    })
}

fn weekdays(ranges: &[(&str, &str)]) -> Result<u64, String> {
    let from_monday = |text: &str| {
        let day = WEEKDAYS.iter().position(|name| {
            name.eq_ignore_ascii_case(text) || name[..3].eq_ignore_ascii_case(text)
        });
        day.map(|day| (day as u32 + 6) % 7).ok_or(format!(
            "`{text}` is not a weekday or a shorthand that stands alone"
        ))
    };
    let mut set = if ranges.is_empty() { ALL_WEEKDAYS } else { 0 };
    for (first, last) in ranges {
        let first = from_monday(first)?;
        let last = from_monday(last)?;
        if first > last {
            return Err(
                "a weekday range cannot wrap around; the week runs from Monday to Sunday".into(),
            );
        }
        set |= pattern::set_of((first..=last).map(|day| (day + 1) % 7));
    }
    Ok(set)
}

fn amount(text: &str, unit: Unit) -> Result<i64, String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if unit != Unit::Second && !fraction.is_empty() {
        return Err("only seconds can have a fraction".into());
    }
    let seven_places: i64 = if fraction.is_empty() {
        0
    } else {
        format!("{fraction:0<7}")[..7].parse().unwrap_or(0)
    };
    let value = whole
        .parse::<i32>()
        .map(|whole| i64::from(whole) * scale(unit) + (seven_places + 5) / 10);
    value
        .ok()
        .filter(|value| *value <= i32::MAX.into())
        .ok_or_else(|| format!("{} {text} is too large", unit.name()))
}

fn scale(unit: Unit) -> i64 {
    if unit == Unit::Second { MICROS } else { 1 }
}

fn read_chain(chain: &Chain, unit: Unit, from_end: bool) -> Result<Vec<Part>, String> {
    if chain.parts.len() > MOST_ITEMS {
        return Err(format!("a list holds at most {MOST_ITEMS} items"));
    }
    let one = scale(unit);
    if chain.parts.is_empty() && unit == Unit::Second {
        return Ok(vec![Part {
            start: 0,
            stop: None,
            repeat: one,
        }]);
    }
    let value = |text: &str| {
        amount(text, unit).map(|value| match value {
            0..70 if unit == Unit::Year => value + 2000,
            70..100 if unit == Unit::Year => value + 1900,
            _ => value,
        })
    };
    let mut parts = Vec::new();
    for written in &chain.parts {
        let start = value(written.start)?;
        let stop = written.stop.map(value).transpose()?;
        let repeat = match written.repeat.map(|text| amount(text, unit)).transpose()? {
            Some(0) => return Err("a step cannot be 0".into()),
            None if unit == Unit::Second && stop.is_some_and(|stop| stop < start + one) => {
                return Err("a range of seconds must span a whole second".into());
            }
            repeat => repeat.unwrap_or(if stop.is_some() { one } else { 0 }),
        };
        let stop = stop.map(|stop| {
            if stop > start {
                stop - (stop - start) % repeat
            } else {
                stop
            }
        });
        parts.push(if stop == Some(start) {
            Part {
                start,
                stop: None,
                repeat: 0,
            }
        } else {
            Part {
                start,
                stop,
                repeat,
            }
        });
    }
    parts.sort_unstable();
    parts.dedup();
    let low = i64::from(unit.bounds().0);
    let mut high = (i64::from(unit.bounds().1) + 1) * one - 1;
    for part in &parts {
        // systemd lowers the limit for each further item of a list counted from the month's end.
        high -= if from_end { 3 } else { 0 };
        if let Some(bad) = [Some(part.start), part.stop]
            .into_iter()
            .flatten()
            .find(|value| !(low..=high).contains(value))
        {
            return Err(format!(
                "{} {} is outside {low}-{}",
                unit.name(),
                bad / one,
                high / one
            ));
        }
        let fits = match part.stop {
            Some(stop) if stop < part.start => {
                return Err(format!("the {} range runs backwards", unit.name()));
            }
            Some(_) => true,
            None if from_end => part.start - part.repeat >= low,
            None => part.start + part.repeat <= high,
        };
        if !fits {
            return Err(format!(
                "a step of {} never repeats within the {} field",
                part.repeat / one,
                unit.name()
            ));
        }
    }
    Ok(parts)
}

fn step_of(parts: &[Part], unit: Unit) -> Option<Step> {
    let [part] = parts else { return None };
    let open = part.stop.is_none() && part.start - i64::from(unit.bounds().0) < part.repeat;
    (part.repeat > scale(unit)).then_some(Step {
        size: (part.repeat / scale(unit)) as u32,
        open,
    })
}

fn values(parts: &[Part], unit: Unit) -> Vec<u32> {
    let (low, high) = unit.bounds();
    if parts.is_empty() {
        return (low..=high).collect();
    }
    let one = scale(unit);
    let has = |part: &Part, value: i64| {
        next_in(part, value * one).is_some_and(|found| found < (value + 1) * one)
    };
    (low..=high)
        .filter(|value| parts.iter().any(|part| has(part, (*value).into())))
        .collect()
}

/// The first value of `part` at or after `from`. An open step may overshoot the field.
pub fn next_in(part: &Part, from: i64) -> Option<i64> {
    if part.start >= from {
        return Some(part.start);
    }
    let rounds = (from - part.start + part.repeat - 1).checked_div(part.repeat)?;
    Some(part.start + rounds * part.repeat)
        .filter(|value| part.stop.is_none_or(|stop| *value <= stop))
}

impl Spec {
    fn pattern(&self) -> Pattern {
        let set = |parts: &[Part], unit| pattern::set_of(values(parts, unit));
        let mut days = Days {
            months: set(&self.month, Unit::Month),
            weekdays: self.weekdays,
            ..Days::default()
        };
        if self.from_end {
            let counted_back = |part: &Part| {
                let (nearest, furthest) =
                    part.stop.map_or((1, part.start), |stop| (part.start, stop));
                (nearest..=furthest).rev().step_by(if part.repeat == 0 {
                    64
                } else {
                    part.repeat as usize
                })
            };
            days.specials.from_end = pattern::set_of(
                self.day
                    .iter()
                    .flat_map(counted_back)
                    .map(|back| back as u32),
            );
            days.dates = 0;
        } else {
            days.dates = set(&self.day, Unit::Date);
        }
        if !self.year.is_empty() {
            days.years = Some(
                values(&self.year, Unit::Year)
                    .into_iter()
                    .map(|year| year as i32)
                    .collect(),
            );
        }
        let hours = set(&self.hour, Unit::Hour);
        let minutes = set(&self.minute, Unit::Minute);
        Pattern {
            seconds: set(&self.micros, Unit::Second),
            minutes,
            hours,
            days,
        }
    }

    /// Whether systemd's search may give other starts than the set of times, even far from a clock change.
    pub fn is_irregular(&self) -> bool {
        let overshoots = |parts: &[Part], size: i64| {
            parts.iter().any(|part| {
                part.stop.is_none()
                    && part.repeat > 0
                    && (size % part.repeat != 0 || part.start >= part.repeat)
            })
        };
        matches!(self.suffix, Suffix::HostAbbreviation(..))
            || self
                .micros
                .iter()
                .any(|part| part.start % MICROS != 0 || part.repeat % MICROS != 0)
            || overshoots(&self.micros, 60 * MICROS)
            || overshoots(&self.minute, 60)
            || overshoots(&self.hour, 24)
    }

    pub fn has_open_hour_step(&self) -> bool {
        self.hour
            .iter()
            .any(|part| part.stop.is_none() && part.repeat > 0)
    }
}

fn write_chain(out: &mut fmt::Formatter, parts: &[Part], width: usize, one: i64) -> fmt::Result {
    if parts.is_empty()
        || (one == MICROS
            && parts
                == [Part {
                    start: 0,
                    stop: None,
                    repeat: one,
                }])
    {
        return out.write_str("*");
    }
    let number = |value: i64, width: usize| match value % one {
        0 => format!("{:0width$}", value / one),
        fraction => format!("{:0width$}.{fraction:06}", value / one),
    };
    for (index, part) in parts.iter().enumerate() {
        write!(
            out,
            "{}{}",
            if index > 0 { "," } else { "" },
            number(part.start, width)
        )?;
        if let Some(stop) = part.stop {
            write!(out, "..{}", number(stop, width))?;
        }
        if part.repeat > 0 && !(part.stop.is_some() && part.repeat == one) {
            write!(out, "/{}", number(part.repeat, 0))?;
        }
    }
    Ok(())
}

impl fmt::Display for Spec {
    /// As `systemd-analyze calendar` prints it.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.weekdays != ALL_WEEKDAYS {
            write!(
                out,
                "{} ",
                super::spelling::calendar_weekdays(self.weekdays)
            )?;
        }
        let before_day = if self.from_end { "~" } else { "-" };
        write_chain(out, &self.year, 4, 1)?;
        for (mark, parts) in [
            ("-", &self.month),
            (before_day, &self.day),
            (" ", &self.hour),
            (":", &self.minute),
        ] {
            out.write_str(mark)?;
            write_chain(out, parts, 2, 1)?;
        }
        out.write_str(":")?;
        write_chain(out, &self.micros, 2, MICROS)?;
        match &self.suffix {
            Suffix::None => Ok(()),
            Suffix::Zone(zone) => write!(out, " {}", zone.name),
            Suffix::HostAbbreviation(name, _) => write!(out, " {name}"),
        }
    }
}
