//! A whole cron expression: macros, the number of fields, and the day rule.

use super::grammar::{Grammar, Layout, Question, Specials, Star};
use super::pattern::{ALL_DATES, ALL_HOURS, ALL_SIXTY, ALL_WEEKDAYS, Days};
use super::{
    Dialect, Field, Kind, Parsed, Pattern, Rejection, Schedule, Unit, civil, dialect, field,
    forgiving_field,
};
use crate::schedule::syntax::cron::{self, columns};
use crate::schedule::syntax::timespan;
use Unit::{Date, Hour, Minute, Month, Second, Weekday, Year};

pub fn parse(text: &str, dialect: &'static Dialect, grammar: &Grammar) -> Parsed {
    let whole = 0..text.len();
    if grammar.go_syntax && text.contains("TZ") {
        return Err(Rejection::new(
            whole,
            "a time zone is not allowed inside the schedule",
        ));
    }
    let bare = if grammar.go_syntax {
        text
    } else {
        text.trim_matches(cron::is_blank)
    };
    if bare.starts_with('@') {
        return from_macro(bare, dialect, grammar)
            .map_err(|message| Rejection::new(whole, message));
    }
    let mut body = text;
    if grammar.layout.is_wrapped() {
        let inside = |name: &str| {
            bare.strip_prefix(name)?
                .strip_prefix('(')?
                .strip_suffix(')')
        };
        if let Some(kind) = inside("rate")
            .map(|text| rate(text, grammar.strict_plurals))
            .or_else(|| inside("at").map(once))
        {
            return kind
                .map(|kind| Schedule::of(dialect, kind))
                .map_err(|message| Rejection::new(whole, message));
        }
        body = inside("cron").unwrap_or(text);
    }
    let is_blank = |c: char| match (grammar.go_syntax, dialect.daemon.is_some()) {
        (true, _) => c.is_whitespace(),
        (_, true) => cron::is_blank(c),
        _ => c.is_ascii_whitespace(),
    };
    let count = columns(body, is_blank).count();
    let (units, least): (&[Unit], usize) = match (grammar.layout, count) {
        (Layout::Five, _) | (Layout::OptionalSeconds, ..=5) => {
            (&[Minute, Hour, Date, Month, Weekday], 5)
        }
        (Layout::TrailingSeconds, _) => (&[Minute, Hour, Date, Month, Weekday, Second, Year], 5),
        (Layout::Wrapped, _) | (Layout::WrappedWithSeconds, ..=6) => {
            (&[Minute, Hour, Date, Month, Weekday, Year], 6)
        }
        (Layout::YearThenSeconds, ..=6) => (&[Minute, Hour, Date, Month, Weekday, Year], 5),
        (Layout::OptionalSeconds | Layout::AlwaysSeconds, _) => {
            (&[Second, Minute, Hour, Date, Month, Weekday], 5)
        }
        _ => (&[Second, Minute, Hour, Date, Month, Weekday, Year], 6),
    };
    if !(least..=units.len()).contains(&count) {
        let names: Vec<_> = units[..least].iter().map(|unit| unit.name()).collect();
        let found = crate::text::prose::counted(count, "field");
        return Err(Rejection::new(
            whole,
            format!("{found} where {least} are needed ({})", names.join(", ")),
        ));
    }
    let fields = columns(body, is_blank).zip(units);
    let fields = fields.map(|((_, word), unit)| Field {
        unit: *unit,
        range: crate::text::range_in(text, word),
        step: None,
    });
    from_fields(text, fields.collect(), dialect, grammar)
}

fn from_fields(
    text: &str,
    mut fields: Vec<Field>,
    dialect: &'static Dialect,
    grammar: &Grammar,
) -> Parsed {
    let mut schedule = Schedule::of(dialect, Kind::Boot(0));
    let mut pattern = Pattern::default();
    let mut date_star = false;
    let mut weekday_star = true;
    let mut questions = 0;
    let mut logged = None;
    for field in &mut fields {
        let word = &text[field.range.clone()];
        let shift = field.range.start;
        let reading = if grammar.keeps_bad_fields {
            let (reading, error) = forgiving_field::read(word, field.unit);
            logged = logged.or(error.map(|message| Rejection::new(field.range.clone(), message)));
            reading
        } else {
            field::read(word, field.unit, grammar).map_err(|mut rejection| {
                let item = rejection.range.start + shift..rejection.range.end + shift;
                rejection.range = if item.is_empty() {
                    field.range.clone()
                } else {
                    item
                };
                rejection
            })?
        };
        field.step = reading.step;
        questions += usize::from(word == "?");
        schedule.wildcard |= matches!(field.unit, Minute | Hour) && word.starts_with('*');
        schedule.random = reading
            .random
            .map(|width| (field.unit, width))
            .or(schedule.random);
        schedule
            .quirks
            .extend(reading.quirks.into_iter().map(|mut quirk| {
                quirk.range = quirk.range.start + shift..quirk.range.end + shift;
                quirk
            }));
        let days = &mut pattern.days;
        match field.unit {
            Second => pattern.seconds = reading.set,
            Minute => pattern.minutes = reading.set,
            Hour => pattern.hours = reading.set,
            Month => days.months = reading.set,
            Date => {
                (days.dates, days.specials, date_star) =
                    (reading.set, reading.specials, reading.star)
            }
            Weekday => {
                (days.weekdays, days.specials.nth, weekday_star) =
                    (reading.set, reading.specials.nth, reading.star)
            }
            Year if reading.star => {}
            Year => {
                days.years = Some(
                    std::collections::BTreeSet::from_iter(reading.years)
                        .into_iter()
                        .collect(),
                )
            }
        }
    }
    if grammar.question == Question::Required && questions != 1 {
        return Err(Rejection::new(
            0..text.len(),
            "exactly one of day of month and weekday must be `?`",
        ));
    }
    pattern.days.either = !date_star && !weekday_star && !forces_both(&pattern.days, grammar);
    if let Some(mut rejection) = logged {
        // A `#` starts a comment, which leaves too few fields for a job.
        rejection.still_runs =
            Some(pattern).filter(|pattern| !text.contains('#') && pattern.next(0).is_some());
        return Err(rejection);
    }
    debug_assert!(
        grammar.star != Star::EveryValue || !date_star || pattern.days.dates == ALL_DATES
    );
    Ok(Schedule {
        kind: Kind::Wall(pattern),
        fields,
        ..schedule
    })
}

fn forces_both(days: &Days, grammar: &Grammar) -> bool {
    grammar.specials == Specials::Croniter
        && (days.specials.nearest_workday != 0 || days.specials.nth != [0; 7])
}

fn from_macro(
    text: &str,
    dialect: &'static Dialect,
    grammar: &Grammar,
) -> Result<Schedule, String> {
    let knows = |name: &str| grammar.macros.contains(&name);
    if let Some(duration) = text.strip_prefix("@every ")
        && knows("@every")
    {
        let seconds = timespan::go(duration).ok_or(format!(
            "`{duration}` is not a duration such as `90s` or `1h30m`"
        ))?;
        return Ok(Schedule::of(dialect, Kind::Every(seconds.max(1))));
    }
    if let Some(seconds) =
        cron::number(&text[1..]).filter(|seconds| *seconds > 0 && knows("@every_second"))
    {
        return Ok(Schedule::of(dialect, Kind::Every(seconds.into())));
    }
    let name = if grammar.macros_ignore_case {
        text.to_ascii_lowercase()
    } else {
        text.to_owned()
    };
    let on = |dates, months, weekdays| Pattern {
        days: Days {
            dates,
            months,
            weekdays,
            ..Days::default()
        },
        ..Pattern::default()
    };
    let months = Days::default().months;
    let hourly = Pattern {
        hours: ALL_HOURS,
        ..Pattern::default()
    };
    let pattern = match if knows(&name) { name.as_str() } else { "" } {
        "@reboot" => return Ok(Schedule::of(dialect, Kind::Boot(0))),
        "@yearly" | "@annually" => on(2, 2, ALL_WEEKDAYS),
        "@monthly" => on(2, months, ALL_WEEKDAYS),
        "@weekly" => on(ALL_DATES, months, 1),
        "@daily" | "@midnight" => Pattern::default(),
        "@hourly" => hourly,
        "@every_minute" => Pattern {
            minutes: ALL_SIXTY,
            ..hourly
        },
        "@every_second" => Pattern {
            seconds: ALL_SIXTY,
            minutes: ALL_SIXTY,
            ..hourly
        },
        _ => return Err(format!("`{text}` is not a known macro")),
    };
    Ok(Schedule {
        wildcard: pattern.hours == ALL_HOURS,
        ..Schedule::of(dialect, Kind::Wall(pattern))
    })
}

fn rate(text: &str, strict_plurals: bool) -> Result<Kind, String> {
    let usage =
        || "a rate is a number and a unit, such as `rate(5 minutes)` or `rate(1 day)`".to_owned();
    let (amount, unit) = text.split_once(' ').ok_or_else(usage)?;
    let amount = cron::number(amount)
        .filter(|amount| *amount > 0)
        .ok_or_else(usage)?;
    if strict_plurals && (amount == 1) == unit.ends_with('s') {
        let meant = if amount == 1 {
            unit.trim_end_matches('s').into()
        } else {
            format!("{unit}s")
        };
        return Err(format!(
            "the unit must agree with the number, as in `rate({amount} {meant})`"
        ));
    }
    let unit = match unit.strip_suffix('s').unwrap_or(unit) {
        "minute" => civil::MINUTE,
        "hour" => civil::HOUR,
        "day" => civil::DAY,
        _ => return Err(usage()),
    };
    Ok(Kind::Every(i64::from(amount) * unit))
}

fn once(text: &str) -> Result<Kind, String> {
    let at: jiff::civil::DateTime = text
        .parse()
        .map_err(|_| "`at(...)` takes a time such as 2027-01-31T09:00:00")?;
    let days = Days {
        dates: 1 << at.day(),
        months: 1 << at.month(),
        years: Some(vec![at.year().into()]),
        ..Days::default()
    };
    Ok(Kind::Wall(Pattern {
        seconds: 1 << at.second(),
        minutes: 1 << at.minute(),
        hours: 1 << at.hour(),
        days,
    }))
}

/// The scheduler that an expression's shape suggests.
pub fn guess_dialect(text: &str) -> &'static Dialect {
    let words: Vec<_> = text.split_whitespace().collect();
    let has_question = words.contains(&"?");
    match words.as_slice() {
        [first, ..]
            if ["cron(", "rate(", "at("]
                .iter()
                .any(|start| first.starts_with(start)) =>
        {
            &dialect::EVENTBRIDGE
        }
        ["@every", ..] => &dialect::KUBERNETES,
        [only]
            if only
                .strip_prefix('@')
                .is_some_and(|name| cron::number(name).is_none()) =>
        {
            &dialect::VIXIE
        }
        [_, _, "?", _, _, _] | [_, _, _, _, "?", _] => &dialect::EVENTBRIDGE,
        [_, _, _, _, _, _] | [_, _, _, _, _, _, _] if has_question => &dialect::QUARTZ,
        [_, _, _, _, _] if has_question => &dialect::KUBERNETES,
        _ if words.len() >= 5 || (words.len() == 4 && !text.contains(':')) => &dialect::VIXIE,
        _ => &dialect::SYSTEMD,
    }
}
