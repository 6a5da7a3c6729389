//! Everything that can be said about one expression.

pub mod compare;
mod equivalents;
pub mod missed;
pub mod tally;
mod traps;

use crate::model::Settings;
use crate::schedule::{Start, Timing, Unit, civil, dialect, words};
use crate::text::prose::{self, shell_quoted};
use serde::Serialize;
use std::sync::Arc;

pub const RUNS_SHOWN: usize = 5;

/// An expression that its scheduler accepts.
pub struct Expression {
    pub text: String,
    /// The crontab's line that it was taken from.
    pub line: Option<String>,
    pub timing: Arc<Timing>,
    pub assumptions: Vec<String>,
}

#[derive(Serialize)]
pub struct RunRow {
    pub utc: String,
    pub local: String,
    pub note: Option<String>,
    #[serde(skip)]
    pub moment: String,
}

impl RunRow {
    pub fn of(timing: &Timing, start: Start) -> RunRow {
        RunRow {
            utc: civil::utc(start.at),
            local: timing.zone.iso(start.at),
            note: words::mark(start.mark),
            moment: timing.zone.moment(start.at),
        }
    }
}

#[derive(Serialize)]
pub struct FieldRow {
    pub field: &'static str,
    pub written: String,
    pub meaning: String,
}

#[derive(Serialize)]
pub struct Explanation {
    pub expression: String,
    pub dialect: &'static str,
    pub zone: String,
    pub normalized: String,
    pub description: String,
    pub fields: Vec<FieldRow>,
    pub day_rule: &'static str,
    pub day_rule_description: Option<String>,
    pub runs: Vec<RunRow>,
    /// Why no start follows the listed ones.
    pub ends: Option<String>,
    pub clock_changes: Vec<String>,
    pub traps: Vec<traps::Trap>,
    pub equivalents: Vec<equivalents::Equivalent>,
    pub verify: Vec<String>,
    pub assumptions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Vec<compare::Reading>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed: Option<missed::Missed>,
}

impl Explanation {
    pub fn of(expression: &Expression, settings: &Settings, count: usize) -> Explanation {
        let text = expression.text.as_str();
        let timing = &*expression.timing;
        let now = settings.now;
        let starts: Vec<_> = timing.starts(now).take(count).collect();
        Explanation {
            expression: text.into(),
            dialect: timing.schedule.dialect.name,
            zone: timing.zone.name.clone(),
            normalized: timing.schedule.normalized(text),
            description: words::describe(&timing.schedule),
            fields: fields(text, timing),
            day_rule: if timing.pattern().is_some_and(|pattern| pattern.days.either) {
                "or"
            } else {
                "and"
            },
            day_rule_description: timing
                .pattern()
                .map(|pattern| words::day_rule(&pattern.days)),
            ends: if starts.len() < count {
                why_it_ends(timing, starts.last().map_or(now, |start| start.at))
            } else {
                None
            },
            runs: starts
                .into_iter()
                .map(|start| RunRow::of(timing, start))
                .collect(),
            clock_changes: words::clock_changes(timing, now),
            traps: traps::of(expression, settings),
            equivalents: equivalents::of(timing, now),
            verify: verify(text, timing, now),
            assumptions: expression.assumptions.clone(),
            comparison: None,
            missed: None,
        }
    }
}

/// Why no start follows `after`, if none does.
pub fn why_it_ends(timing: &Timing, after: i64) -> Option<String> {
    Some(match timing.pattern() {
        _ if timing.next(after).is_some() => return None,
        None => format!(
            "It runs {}, so no time can be given.",
            words::describe(&timing.schedule)
        ),
        Some(pattern)
            if timing.stalls_after(after)
                || pattern.next(timing.zone.wall(after) + 1).is_some() =>
        {
            format!(
                "After {} {} finds no further start, although times still match.",
                timing.zone.moment(after),
                timing.schedule.dialect.title
            )
        }
        Some(pattern) if pattern.next(0).is_some() => {
            "It never fires again: its last date has passed.".into()
        }
        Some(_) => "It never fires: no date in the calendar matches its fields.".into(),
    })
}

fn fields(text: &str, timing: &Timing) -> Vec<FieldRow> {
    let Some(pattern) = timing.pattern() else {
        return Vec::new();
    };
    let units = [
        Unit::Second,
        Unit::Minute,
        Unit::Hour,
        Unit::Date,
        Unit::Month,
        Unit::Weekday,
        Unit::Year,
    ];
    let row = |unit: Unit| {
        let written = timing
            .schedule
            .field(unit)
            .and_then(|field| text.get(field.range.clone()));
        let (low, high) = unit.bounds();
        let meaning = match unit {
            Unit::Second if written.is_none() && pattern.seconds == 1 => return None,
            Unit::Year if written.is_none() => return None,
            Unit::Year => pattern.days.years.as_ref().map(|years| {
                prose::excerpt(&prose::and_list(years.iter().map(i32::to_string))).into()
            }),
            Unit::Date => words::dates(&pattern.days),
            Unit::Weekday => words::weekdays(&pattern.days),
            _ => Some(pattern.set(unit))
                .filter(|set| set.count_ones() <= high - low)
                .map(|set| words::values(set, unit)),
        };
        Some(FieldRow {
            field: unit.name(),
            written: written.unwrap_or_default().into(),
            meaning: meaning.unwrap_or("any".into()),
        })
    };
    units.into_iter().filter_map(row).collect()
}

fn verify(text: &str, timing: &Timing, now: i64) -> Vec<String> {
    let scheduler = timing.schedule.dialect;
    let zone = shell_quoted(&timing.clock.host.name);
    let own = if scheduler == &dialect::SYSTEMD {
        format!(
            "TZ={zone} systemd-analyze calendar --iterations={RUNS_SHOWN} -- {}",
            shell_quoted(text)
        )
    } else if scheduler == &dialect::KUBERNETES {
        format!(
            "kubectl create cronjob probe --image=busybox --schedule={} --dry-run=server",
            shell_quoted(text)
        )
    } else if scheduler == &dialect::DEBIAN
        || scheduler == &dialect::VIXIE
        || scheduler == &dialect::CRONIE
    {
        let check = if scheduler == &dialect::CRONIE {
            "-T"
        } else {
            "-n"
        };
        format!(
            "echo {} | crontab {check} -",
            shell_quoted(&format!("{text} true"))
        )
    } else {
        format!(
            "cronlint next --dialect {} --tz {zone} -n 20 -- {}",
            scheduler.name,
            shell_quoted(text)
        )
    };
    let year = civil::year_of(now);
    vec![
        own,
        format!(
            "zdump -V -c {year},{} {}",
            year + 2,
            shell_quoted(&timing.zone.name)
        ),
    ]
}
