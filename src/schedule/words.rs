//! A schedule as a sentence that is true for its scheduler. It is built from the set of times, not from the text.

use super::civil::{self, MONTHS, WEEKDAYS};
use super::dialect::Fold;
use super::pattern::{
    ALL_DATES, ALL_HOURS, ALL_MONTHS, ALL_SIXTY, ALL_WEEKDAYS, Days, LAST, members,
};
use super::spelling::{from_monday, runs, stride};
use super::timing::{Effect, Outcome};
use super::{Kind, Mark, Pattern, Schedule, Unit};
use crate::text::prose::{self, and_list, ordinal};

pub fn describe(schedule: &Schedule) -> String {
    let words = match &schedule.kind {
        Kind::Wall(pattern) => of_pattern(pattern),
        Kind::Every(seconds) => format!("every {}", prose::interval(*seconds)),
        Kind::Boot(0) => "once at each boot".into(),
        Kind::Boot(seconds) => format!("once, {} after start-up", prose::duration(*seconds)),
    };
    match schedule.random {
        Some((unit, _)) => format!(
            "{words} at the earliest; the daemon draws the {} at random",
            unit.name()
        ),
        None => words,
    }
}

pub fn of_pattern(pattern: &Pattern) -> String {
    if pattern.next(0).is_none() {
        return "never".into();
    }
    let (time, names_clock) = time_of_day(pattern);
    match days(&pattern.days) {
        days if days == "every day" && !names_clock => time,
        days if days == "every day" => format!("{time} every day"),
        days => format!("{time}{} {days}", if names_clock { "" } else { "," }),
    }
}

fn spoken(values: &[u32], show: impl Fn(u32) -> String) -> String {
    if let Some(step) = stride(values).filter(|step| *step > 1 && values.len() > 6) {
        return format!(
            "{}, {}, … {}",
            show(values[0]),
            show(values[0] + step),
            show(values[values.len() - 1])
        );
    }
    let items = runs(values)
        .into_iter()
        .flat_map(|(first, last)| match last - first {
            0 => vec![show(first)],
            1 => vec![show(first), show(last)],
            _ => vec![format!("{} to {}", show(first), show(last))],
        });
    and_list(items)
}

/// The step of a set that repeats evenly around its whole field.
fn even_step(set: u64, size: u32) -> Option<u32> {
    let values: Vec<_> = members(set).collect();
    stride(&values).filter(|step| step * values.len() as u32 == size)
}

/// The phrase, and whether it names clock times rather than a repetition.
fn time_of_day(pattern: &Pattern) -> (String, bool) {
    let first = pattern.times().next().unwrap_or(0);
    let hour_step = even_step(pattern.hours, 24);
    if pattern.per_day() <= 4 || (pattern.per_day() <= 6 && hour_step.is_none()) {
        return (
            format!("at {}", and_list(pattern.times().map(civil::clock))),
            true,
        );
    }
    let past = |set: u64| {
        spoken(&members(set).collect::<Vec<_>>(), |minute| {
            format!(":{minute:02}")
        })
    };
    let repeated = |set: u64, unit: &str| {
        let step = even_step(set, 60)?;
        let every = if step == 1 {
            format!("every {unit}")
        } else {
            format!("every {step} {unit}s")
        };
        Some(if set & 1 == 1 {
            every
        } else {
            format!("{every} from :{:02}", set.trailing_zeros())
        })
    };
    let seconds = (pattern.seconds != 1).then(|| {
        repeated(pattern.seconds, "second")
            .unwrap_or_else(|| format!("at second {}", values(pattern.seconds, Unit::Second)))
    });
    let hours = members(pattern.hours).collect::<Vec<_>>();
    let during = and_list(
        runs(&hours)
            .into_iter()
            .map(|(first, last)| format!("{first:02}:00-{last:02}:59")),
    );
    let minutes = match (repeated(pattern.minutes, "minute"), hour_step) {
        (Some(every), Some(1)) => every,
        (Some(every), Some(step)) => format!(
            "{every} of every {} hour from {:02}:00",
            ordinal(step),
            hours[0]
        ),
        (Some(every), None) => format!("{every} during {during}"),
        (None, Some(1)) => format!("at {} of every hour", past(pattern.minutes)),
        (None, Some(step)) if pattern.minutes.count_ones() == 1 => {
            format!(
                "every {step} hours from {}",
                civil::clock(first - first % 60)
            )
        }
        (None, _) => format!(
            "at {} of hours {}",
            past(pattern.minutes),
            spoken(&hours, |hour| format!("{hour:02}"))
        ),
    };
    match seconds {
        Some(seconds)
            if pattern.minutes == ALL_SIXTY
                && pattern.hours == ALL_HOURS
                && seconds.starts_with("every") =>
        {
            (seconds, false)
        }
        Some(seconds) => (format!("{seconds}, {minutes}"), false),
        None => (minutes, false),
    }
}

/// The members of one field's set, for a table or a message.
pub fn values(set: u64, unit: Unit) -> String {
    let (low, high) = unit.bounds();
    let numbers: Vec<_> = members(set).collect();
    match unit {
        _ if set == 0 => "none".into(),
        _ if numbers.len() as u32 == high - low + 1 => format!("every {}", unit.name()),
        Unit::Month => spoken(&numbers, |month| MONTHS[month as usize - 1].into()),
        Unit::Weekday => spoken(&from_monday(set), |day| {
            WEEKDAYS[(day as usize + 1) % 7].into()
        }),
        _ => spoken(&numbers, |value| value.to_string()),
    }
}

/// `the 1st and 15th`, or `None` when every date matches.
pub fn dates(days: &Days) -> Option<String> {
    if days.dates == ALL_DATES {
        return None;
    }
    let plain = (days.dates != 0).then(|| {
        format!(
            "the {}",
            spoken(&members(days.dates).collect::<Vec<_>>(), ordinal)
        )
    });
    let back: Vec<_> = members(days.specials.from_end).collect();
    let from_end = match runs(&back)[..] {
        [] => None,
        [(1, 1)] => Some("the last day".into()),
        [(1, count)] => Some(format!("the last {count} days")),
        _ => Some(format!("the {} day from the end", spoken(&back, ordinal))),
    };
    let nearest = members(days.specials.nearest_workday).map(|date| match date {
        0 => "the last working day".into(),
        _ => format!("the working day nearest to the {}", ordinal(date)),
    });
    Some(and_list(plain.into_iter().chain(from_end).chain(nearest)))
}

/// `Monday to Friday`, or `None` when every weekday matches.
pub fn weekdays(days: &Days) -> Option<String> {
    if days.weekdays == ALL_WEEKDAYS {
        return None;
    }
    let plain = (days.weekdays != 0).then(|| values(days.weekdays, Unit::Weekday));
    let nth = WEEKDAYS
        .iter()
        .zip(days.specials.nth)
        .filter(|(_, nth)| *nth != 0)
        .map(|(name, nth)| {
            let which = members(nth.into()).map(|nth| {
                if nth == u32::from(LAST) {
                    "last".into()
                } else {
                    ordinal(nth)
                }
            });
            format!("the {} {name}", and_list(which))
        });
    Some(and_list(plain.into_iter().chain(nth)))
}

pub fn days(days: &Days) -> String {
    let dates = dates(days).filter(|words| !words.is_empty());
    let weekdays = weekdays(days).filter(|words| !words.is_empty());
    let months = (days.months != ALL_MONTHS).then(|| values(days.months, Unit::Month));
    let of = months.as_deref().unwrap_or("the month");
    let within = months
        .as_ref()
        .map(|months| format!(" in {months}"))
        .unwrap_or_default();
    let phrase = match (dates, weekdays) {
        _ if days.either && (days.dates == ALL_DATES || days.weekdays == ALL_WEEKDAYS) => {
            format!("every day{within}")
        }
        (None, None) => format!("every day{within}"),
        (Some(dates), None) => format!("on {dates} of {of}"),
        (None, Some(weekdays)) if days.weekdays == 0 => format!("on {weekdays} of {of}"),
        (None, Some(weekdays)) => format!("on {weekdays}{within}"),
        (Some(dates), Some(weekdays)) if days.either => {
            format!("on {dates} of {of} and also on every {weekdays}{within}")
        }
        (Some(dates), Some(weekdays)) => {
            format!("on {dates} of {of}, but only if that is a {weekdays}")
        }
    };
    match &days.years {
        Some(years) => {
            let years: Vec<_> = years.iter().map(|year| *year as u32).collect();
            format!("{phrase} in {}", spoken(&years, |year| year.to_string()))
        }
        None => phrase,
    }
}

/// What a clock change does, as a clause: `the 02:30 run of Sun 2027-03-28 is lost`.
pub fn effect(effect: &Effect) -> String {
    let day = civil::day(effect.first);
    let time = civil::clock(effect.first);
    let (runs, is, ending) = match effect.matches {
        1 => (format!("the {time} run of {day}"), "is", "s"),
        count => (format!("{count} runs from {time} on {day}"), "are", ""),
    };
    match effect.outcome {
        Outcome::Lost => format!("{runs} {is} lost"),
        Outcome::LostInHostFold => {
            format!("{runs} {is} lost while the host's own clock repeats an hour")
        }
        Outcome::Moved(wall, 1) => format!("{runs} move{ending} to {}", civil::clock(wall)),
        Outcome::Moved(wall, copies) => {
            format!(
                "{runs} move{ending} to {}, where {copies} copies start",
                civil::clock(wall)
            )
        }
        Outcome::Twice => format!("{runs} start{ending} twice"),
        Outcome::Once(Fold::Second) => format!("{runs} start{ending} once, in the second pass"),
        Outcome::Once(_) => format!("{runs} start{ending} once, in the first pass"),
    }
}

/// For each of the zone's next two changes: when it is, and what it does to this schedule.
pub fn clock_changes(timing: &super::Timing, now: i64) -> Vec<String> {
    let said = |change| {
        let outcome = match timing.effect(change) {
            Some(it) => effect(&it),
            None if timing.pattern().is_some() => "no start falls into it".into(),
            None => "elapsed time is not affected".into(),
        };
        format!("{}: {outcome}", clock_change(change))
    };
    let of_host = timing
        .effects(now)
        .filter(|it| it.outcome == Outcome::LostInHostFold)
        .map(|it| effect(&it));
    timing
        .zone
        .coming_changes(now)
        .map(said)
        .chain(of_host)
        .collect()
}

/// `Sun 2027-03-28, from 02:00 forward to 03:00`
pub fn clock_change(change: super::zone::Change) -> String {
    let from = change.at + change.before;
    let to = change.at + change.after;
    format!(
        "{}, from {} {} to {}",
        civil::day(from),
        civil::clock(from),
        if change.is_gap() { "forward" } else { "back" },
        civil::clock(to)
    )
}

pub fn day_rule(days: &Days) -> String {
    match (dates(days), weekdays(days)) {
        _ if days.either => "OR, so a day counts if its date or its weekday matches",
        (Some(_), Some(_)) => "AND, so a day counts only if both its date and its weekday match",
        _ => "at most one day field is restricted, so AND and OR agree",
    }
    .into()
}

pub fn mark(mark: Mark) -> Option<String> {
    match mark {
        Mark::Plain => None,
        Mark::Moved(wall) => Some(format!(
            "moved from {} by the clock change",
            civil::clock(wall)
        )),
        Mark::FirstPass => Some("first pass of a repeated hour".into()),
        Mark::SecondPass => Some("second pass of a repeated hour".into()),
    }
}
