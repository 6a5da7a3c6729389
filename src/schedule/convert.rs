//! The same set of wall-clock times for another scheduler. Whether it is the same is measured, not assumed.

use super::calendar::Suffixes;
use super::civil::{DAY, HOUR};
use super::dialect::{DefaultZone, Fold};
use super::grammar::Layout;
use super::lines::{calendar_line, cron_line};
use super::pattern::{self, ALL_DATES, ALL_HOURS, ALL_WEEKDAYS, Days, LAST, members, set_of};
use super::{Clock, Dialect, Kind, Pattern, Schedule, Timing, Zones, words};
use crate::text::prose;
use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct Conversion {
    pub expressions: Vec<String>,
    pub exact: bool,
    pub caveats: Vec<String>,
}

pub fn convert(timing: &Timing, target: &'static Dialect, now: i64) -> Conversion {
    let mut conversion = match &timing.schedule.kind {
        Kind::Wall(pattern) => of_pattern(pattern, target),
        Kind::Every(seconds) => of_interval(*seconds, target),
        Kind::Boot(_) => at_boot(target),
    };
    let caveats = &mut conversion.caveats;
    if let Some((unit, _)) = timing.schedule.random {
        conversion.exact = false;
        caveats.push(format!(
            "the original draws its {} at random; this form takes the lowest value",
            unit.name()
        ));
    }
    if timing.is_irregular() {
        caveats.push(
            "systemd may lose some matches of the original; this form fires at all of them".into(),
        );
    }
    if let Some(spec) = &timing.schedule.calendar {
        if spec
            .micros
            .iter()
            .any(|part| part.start % 1_000_000 != 0 || part.repeat % 1_000_000 != 0)
        {
            conversion.exact = false;
            caveats.push("fractions of a second are dropped".into());
        }
        if !matches!(spec.suffix, super::calendar::Suffix::None) {
            match target.grammar {
                None => conversion
                    .expressions
                    .iter_mut()
                    .for_each(|line| *line = format!("{line} {}", timing.zone.name)),
                Some(_) => caveats.push(format!(
                    "the times are in {}; set that zone on the new scheduler",
                    timing.zone.name
                )),
            }
        }
    }
    caveats.extend(
        conversion
            .expressions
            .first()
            .and_then(|line| clock_change_caveat(timing, &read(line, target)?, now)),
    );
    if target.name == "github-actions" && timing.period().is_some_and(|period| period < 300) {
        caveats.push("GitHub Actions starts a workflow at most every five minutes".into());
    }
    if !target.observed {
        caveats.push(format!(
            "the behaviour of {} was {}",
            target.title,
            target.evidence()
        ));
    }
    conversion
}

impl Conversion {
    /// An expression alone does not carry its zone to a scheduler that works in UTC.
    pub fn mind_zone(&mut self, timing: &Timing, target: &Dialect, now: i64) {
        let Some(pattern) = timing.pattern() else {
            return;
        };
        let zone = &timing.zone.name;
        let offsets =
            Vec::from_iter((0..12).map(|month| timing.zone.offset(now + month * 30 * DAY)));
        let runs_every_hour = pattern.hours == ALL_HOURS && pattern.days.is_daily();
        if offsets
            .iter()
            .all(|offset| *offset == 0 || (runs_every_hour && offset % HOUR == 0))
        {
            return;
        }
        match target.default_zone {
            DefaultZone::OfMachine => {}
            DefaultZone::UtcUnless(setting) => {
                self.caveats.push(format!(
                    "{} reads this in UTC, unless `{setting}` is set to {zone}",
                    target.title
                ));
            }
            DefaultZone::AlwaysUtc => {
                let hours = offsets.iter().map(|offset| prose::duration(offset.abs()));
                let hours =
                    Vec::from_iter(std::collections::BTreeSet::from_iter(hours)).join(" or ");
                self.exact = false;
                self.caveats.push(format!(
                    "{} rules always run in UTC, {hours} off from {zone}; `--to eventbridge-scheduler` can keep the zone",
                    target.title
                ));
            }
        }
    }
}

/// One line that gives exactly these times, if the target has one.
pub fn exact_line(pattern: &Pattern, target: &'static Dialect) -> Option<String> {
    let mut conversion = of_pattern(pattern, target);
    (conversion.exact && conversion.expressions.len() == 1)
        .then(|| conversion.expressions.remove(0))
}

fn read(line: &str, dialect: &'static Dialect) -> Option<Schedule> {
    Schedule::parse_plainly(
        line,
        dialect,
        &Suffixes {
            zones: &Zones::bundled(),
            host: None,
            now: 0,
        },
    )
    .ok()
}

fn of_pattern(pattern: &Pattern, target: &'static Dialect) -> Conversion {
    if pattern.next(0).is_none() {
        return Conversion {
            caveats: vec!["the schedule never fires".into()],
            ..Conversion::default()
        };
    }
    let spell = |days: &Days| {
        let part = Pattern {
            days: days.clone(),
            ..pattern.clone()
        };
        target
            .grammar
            .as_ref()
            .map_or_else(|| calendar_line(&part), |grammar| cron_line(&part, grammar))
    };
    let lines = |parts: &[Days]| parts.iter().map(spell).collect::<Option<Vec<_>>>();
    let simple = simplified(&pattern.days);
    let forms = [
        vec![simple.clone()],
        vec![as_plain_dates(&simple)],
        separate_lines(&simple),
    ];
    let mut candidates = forms.iter().filter_map(|parts| lines(parts));
    if let Some(expressions) =
        candidates.find(|lines| compare(pattern, lines, target) == Some((true, true)))
    {
        let mut caveats = Vec::new();
        if expressions.len() > 1 && target.grammar.is_some() {
            caveats
                .push("each line is a schedule of its own; a day that matches two of them starts the job twice".into());
        }
        return Conversion {
            expressions,
            exact: true,
            caveats,
        };
    }
    let mut caveats = Vec::new();
    let same_days = forms
        .iter()
        .filter_map(|parts| lines(parts))
        .find(|lines| compare(pattern, lines, target).is_some_and(|same| same.1));
    let expressions = same_days.unwrap_or_else(|| {
        let (wider, test) = widened(&simple, target);
        caveats.push(format!(
            "{} cannot say \"{}\", so this form fires on more days",
            target.title,
            words::days(&simple)
        ));
        caveats.push(format!(
            "start the command with `{test} &&` (in a crontab, write each `%` as `\\%`)"
        ));
        lines(&[wider]).unwrap_or_default()
    });
    if compare(pattern, &expressions, target).is_some_and(|same| !same.0) {
        caveats.push(match members(pattern.seconds).collect::<Vec<_>>()[..] {
            [second] => format!(
                "{} has no seconds: start the command with `sleep {second};`",
                target.title
            ),
            _ => format!(
                "{} has no seconds and starts once a minute; the command must loop by itself",
                target.title
            ),
        });
    }
    Conversion {
        expressions,
        exact: false,
        caveats,
    }
}

/// Whether the lines have the pattern's times of day, and whether together they have its days.
fn compare(pattern: &Pattern, lines: &[String], target: &'static Dialect) -> Option<(bool, bool)> {
    let read: Vec<Pattern> = lines
        .iter()
        .map(|line| read(line, target)?.pattern().cloned())
        .collect::<Option<_>>()?;
    let times = |pattern: &Pattern| (pattern.seconds, pattern.minutes, pattern.hours);
    // 28 years hold every calendar there is; only a year field needs the whole range.
    let years = if pattern.days.years.is_some() {
        1970..2200
    } else {
        2024..2052
    };
    let same_days = matches!(&read[..], [only] if only.days == pattern.days)
        || years
            .flat_map(|year| (1..=12).map(move |month| (year, month)))
            .all(|(year, month)| {
                read.iter()
                    .fold(0, |all, line| all | line.days.in_month(year, month))
                    == pattern.days.in_month(year, month)
            });
    Some((
        read.iter().all(|line| times(line) == times(pattern)),
        same_days,
    ))
}

fn simplified(days: &Days) -> Days {
    let no_dates =
        days.dates == 0 && days.specials.from_end == 0 && days.specials.nearest_workday == 0;
    let no_weekdays = days.weekdays == 0 && days.specials.nth == [0; 7];
    let every_day = Days {
        months: days.months,
        years: days.years.clone(),
        ..Days::default()
    };
    match days.either {
        true if days.dates == ALL_DATES || days.weekdays == ALL_WEEKDAYS => every_day,
        true if no_dates => Days {
            dates: ALL_DATES,
            either: false,
            ..days.clone()
        },
        true if no_weekdays => Days {
            weekdays: ALL_WEEKDAYS,
            either: false,
            ..days.clone()
        },
        _ => days.clone(),
    }
}

fn week_of_month(nth: u32) -> u64 {
    set_of(nth * 7 - 6..=(nth * 7).min(31))
}

/// Swaps between "the second Monday" and "a Monday among the 8th to 14th", which schedulers spell differently.
fn as_plain_dates(days: &Days) -> Days {
    let mut other = days.clone();
    let weeks = days
        .specials
        .nth
        .iter()
        .fold(0, |all, nth| all | u64::from(*nth));
    if weeks != 0 {
        other.weekdays = set_of((0..7).filter(|day| days.specials.nth[*day as usize] != 0));
        other.dates = members(weeks & !(1 << LAST))
            .map(week_of_month)
            .fold(0, |all, week| all | week);
        other.specials = pattern::Specials {
            from_end: if weeks & 1 << LAST != 0 { 0xFE } else { 0 },
            ..Default::default()
        };
    } else if days.weekdays.count_ones() == 1 && !days.either {
        let last = (days.specials.from_end == 0xFE).then_some(LAST.into());
        if let Some(nth) = (1..=5)
            .find(|nth| week_of_month(*nth) == days.dates)
            .or(last)
        {
            other = Days {
                dates: ALL_DATES,
                weekdays: 0,
                specials: pattern::Specials::default(),
                ..other
            };
            other.specials.nth[days.weekdays.trailing_zeros() as usize] = 1 << nth;
        }
    }
    other
}

/// The days as several lines: one per side of an OR, and plain dates apart from those counted backwards.
fn separate_lines(days: &Days) -> Vec<Days> {
    let base = Days {
        months: days.months,
        years: days.years.clone(),
        ..Days::default()
    };
    let weekdays = if days.either {
        ALL_WEEKDAYS
    } else {
        days.weekdays
    };
    let from_end = pattern::Specials {
        nth: [0; 7],
        ..days.specials.clone()
    };
    let nth = pattern::Specials {
        nth: days.specials.nth,
        ..Default::default()
    };
    let parts = [
        (days.dates != 0).then(|| Days {
            dates: days.dates,
            weekdays,
            ..base.clone()
        }),
        (from_end != pattern::Specials::default()).then(|| Days {
            dates: 0,
            weekdays,
            specials: from_end,
            ..base.clone()
        }),
        days.either.then(|| Days {
            weekdays: days.weekdays,
            specials: nth,
            ..base.clone()
        }),
    ];
    parts.into_iter().flatten().collect()
}

/// Days that any cron can express and that include all of `days`, with the shell test that narrows them again.
fn widened(days: &Days, target: &Dialect) -> (Days, String) {
    let plain = if days.specials.nth == [0; 7] {
        days.clone()
    } else {
        as_plain_dates(days)
    };
    let any_year = Days {
        years: None,
        ..days.clone()
    };
    let dates = (2024..2052)
        .flat_map(|year| (1..=12).map(move |month| (year, month)))
        .fold(0, |all, (y, m)| all | any_year.in_month(y, m));
    let mut wider = Days {
        dates,
        months: days.months,
        ..Days::default()
    };
    let mut date_tests = Vec::new();
    if plain.specials.from_end != 0 || plain.specials.nearest_workday != 0 {
        if plain.dates != 0 {
            date_tests.push(one_of("date +%-d", members(plain.dates)));
        }
        date_tests.extend(
            members(plain.specials.from_end)
                .map(|back| format!("[ \"$(date -d '+{back} day' +%d)\" = 01 ]")),
        );
        date_tests.extend(members(plain.specials.nearest_workday).map(nearest_workday_test));
    } else if plain.either {
        date_tests.push(one_of("date +%-d", members(plain.dates)));
    }
    let weekday_test =
        (plain.weekdays != ALL_WEEKDAYS).then(|| one_of("date +%w", members(plain.weekdays)));
    let mut tests = Vec::new();
    if plain.either {
        date_tests.extend(weekday_test);
    } else if date_tests.is_empty() && plain.dates == ALL_DATES {
        wider.weekdays = plain.weekdays;
    } else {
        tests.extend(weekday_test);
    }
    match date_tests.len() {
        0 => {}
        1 => tests.append(&mut date_tests),
        _ => tests.push(format!("{{ {}; }}", date_tests.join(" || "))),
    }
    match target.grammar {
        Some(grammar) if grammar.layout == Layout::Five => {
            tests.extend(
                days.years
                    .as_ref()
                    .map(|years| one_of("date +%Y", years.iter().map(|year| *year as u32))),
            );
        }
        _ => wider.years = days.years.clone(),
    }
    (wider, tests.join(" && "))
}

fn one_of(command: &str, values: impl Iterator<Item = u32>) -> String {
    match &values.map(|value| value.to_string()).collect::<Vec<_>>()[..] {
        [only] => format!("[ \"$({command})\" = {only} ]"),
        values => format!("{command} | grep -qxE '{}'", values.join("|")),
    }
}

fn nearest_workday_test(date: u32) -> String {
    let pattern = match date {
        0 => {
            return "{ [ \"$(date +%u)$(date -d '+3 day' +%d)\" -le 503 -a \"$(date +%u)\" = 5 ] || [ \"$(date +%u)\" \
                    -le 4 -a \"$(date -d '+1 day' +%d)\" = 01 ]; }"
                .into();
        }
        1 => "[1-5]:1|1:[23]".to_owned(),
        _ => format!("[1-5]:{date}|5:{}|1:{}", date - 1, date + 1),
    };
    format!("date +%u:%-d | grep -qxE '{pattern}'")
}

fn of_interval(seconds: i64, target: &'static Dialect) -> Conversion {
    let native = |line: String| Conversion {
        expressions: vec![line],
        exact: true,
        caveats: Vec::new(),
    };
    let macros = target.grammar.map_or(&[][..], |grammar| grammar.macros);
    if macros.contains(&"@every") {
        return native(format!("@every {seconds}s"));
    }
    if target
        .grammar
        .is_some_and(|grammar| grammar.layout.is_wrapped())
        && seconds % 60 == 0
    {
        return native(format!(
            "rate({})",
            prose::counted(seconds / 60, "minute").replace(',', "")
        ));
    }
    let nearest_divisor = |size: i64, wanted: i64| {
        (1..=size)
            .filter(|step| size % step == 0)
            .min_by_key(|step| (step - wanted).abs())
    };
    let every = |size: i64, wanted: i64| {
        set_of((0..size as u32).step_by(nearest_divisor(size, wanted).unwrap_or(1) as usize))
    };
    let pattern = match seconds {
        ..HOUR => Pattern {
            minutes: every(60, seconds / 60),
            hours: ALL_HOURS,
            ..Pattern::default()
        },
        HOUR..345_600 => Pattern {
            hours: every(24, seconds.min(DAY) / HOUR),
            ..Pattern::default()
        },
        _ => Pattern {
            days: Days {
                weekdays: 1,
                ..Days::default()
            },
            ..Pattern::default()
        },
    };
    let mut caveats = vec![format!(
        "an interval has no fixed times; this form runs {}",
        words::of_pattern(&pattern)
    )];
    if target.grammar.is_none() {
        caveats
            .push(format!("for a true interval write `OnActiveSec={seconds}` and `OnUnitActiveSec={seconds}` instead"));
    }
    Conversion {
        caveats,
        exact: false,
        ..of_pattern(&pattern, target)
    }
}

fn at_boot(target: &Dialect) -> Conversion {
    let caveat = match target.grammar {
        Some(grammar) if grammar.macros.contains(&"@reboot") => {
            return Conversion {
                expressions: vec!["@reboot".into()],
                exact: true,
                caveats: Vec::new(),
            };
        }
        Some(_) => format!("{} has no trigger for a machine's start", target.title),
        None => "this is no calendar event: write `OnBootSec=0` instead of `OnCalendar=`".into(),
    };
    Conversion {
        caveats: vec![caveat],
        ..Conversion::default()
    }
}

fn clock_change_caveat(from: &Timing, to: &Schedule, now: i64) -> Option<String> {
    let to = Timing::new(to.clone(), Clock::of(from.zone.clone()));
    if from.policy == to.policy || from.pattern().is_none() {
        return None;
    }
    let told =
        |timing: &Timing| prose::and_list(timing.effects(now).map(|effect| words::effect(&effect)));
    let old = from.schedule.dialect.title;
    let new = to.schedule.dialect.title;
    if told(from) != told(&to) {
        return Some(format!(
            "clock changes in {}: on {old}, {}; on {new}, {}",
            from.zone.name,
            told(from),
            told(&to)
        ));
    }
    let policy = |timing: &Timing| {
        let gap = if timing.policy.gap == super::dialect::Gap::Skip {
            "drops"
        } else {
            "makes up"
        };
        format!(
            "{gap} a skipped time and runs a repeated one {}",
            if timing.policy.fold == Fold::Both {
                "twice"
            } else {
                "once"
            }
        )
    };
    let at_night = from
        .pattern()?
        .times()
        .any(|time| !(4 * HOUR..23 * HOUR).contains(&time));
    let no_changes_known = from.zone.coming_changes(now).next().is_none();
    (at_night && no_changes_known).then(|| {
        format!(
            "in a zone with daylight saving, {old} {}; {new} {}",
            policy(from),
            policy(&to)
        )
    })
}
