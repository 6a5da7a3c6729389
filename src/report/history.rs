//! Each job's recorded runs, as a strip of days and as JSON.

use super::job_entry::JobEntry;
use super::{Outcome, terminal};
use crate::answer::filter::full_name;
use crate::answer::history::{Event, History, Record, Stranger};
use crate::schedule::Zone;
use crate::schedule::civil::{self, DAY};
use crate::text::prose;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::ops::Range;

const DAYS_SHOWN: i64 = 35;
const TIMES_SHOWN: usize = 3;
/// Each with its mark in the strip, its word and its key in JSON.
const TROUBLES: [(Event, char, &str, &str); 6] = [
    (Event::Failed, 'F', "failed", "failed"),
    (Event::Missed, 'M', "missed", "missed"),
    (Event::Blocked, 'B', "blocked by an earlier run", "blocked"),
    (Event::Doubled, '2', "doubled", "doubled"),
    (Event::Overlapped, 'O', "overlapping", "overlapping"),
    (Event::Down, '_', "due while the host was down", "down"),
];

pub fn json(outcome: &Outcome, history: &History) -> Value {
    let window = &history.window;
    let job = |record: &Record| {
        let mut entry = json!(JobEntry::of(outcome, record.job));
        entry["expected"] = record.expected.into();
        entry["started"] = record.started.into();
        entry["recorded"] = (!record.is_unseen).into();
        for (event, .., key) in TROUBLES.iter() {
            entry[key] = record.times(*event).map(civil::utc).collect()
        }
        entry
    };
    let stranger = |(it, starts): (&Stranger, &usize)| json!({ "user": it.user, "command": it.command, "starts": starts });
    json!({
        "version": super::json::VERSION,
        "window": { "from": civil::utc(window.start), "until": civil::utc(window.end) },
        "jobs": Value::from_iter(history.records.iter().map(job)),
        "unmatched": Value::from_iter(history.unmatched.iter().map(stranger)),
        "lines": { "understood": history.understood, "not_understood": history.not_understood },
    })
}

fn strip(record: &Record, days: &Range<i64>, zone: &Zone) -> String {
    let mut worst = vec![None; days.clone().count()];
    for (at, event) in &record.events {
        let day = usize::try_from(zone.wall(*at).div_euclid(DAY) - days.start)
            .ok()
            .and_then(|day| worst.get_mut(day));
        if let Some(worst) = day {
            *worst = Some(*event).max(*worst);
        }
    }
    let mark = |event: Event| {
        TROUBLES
            .iter()
            .find(|(own, ..)| *own == event)
            .map_or('■', |(_, mark, ..)| *mark)
    };
    worst
        .into_iter()
        .map(|event| event.map_or('·', mark))
        .collect()
}

pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    history: &History,
    verbose: bool,
) -> io::Result<()> {
    let window = &history.window;
    let zone = outcome.context.settings.zone();
    let seen = Vec::from_iter(history.records.iter().filter(|record| !record.is_unseen));
    let first = seen
        .iter()
        .filter_map(|record| record.events.first())
        .map(|(at, _)| *at)
        .min()
        .unwrap_or(window.start)
        .max(window.start);
    let last = zone.wall(window.end - 1).div_euclid(DAY);
    let days = zone.wall(first).div_euclid(DAY).max(last + 1 - DAYS_SHOWN)..last + 1;
    let row = |record: &&Record| {
        let place = outcome.positions.locate(record.job.declared()).to_string();
        vec![
            full_name(outcome.context, record.job),
            prose::number(record.expected),
            prose::number(record.started),
            strip(record, &days, &zone),
            place,
        ]
    };
    let header = [
        "JOB",
        "DUE",
        "STARTED",
        &format!("DAYS FROM {}", &civil::day(days.start * DAY)[4..]),
        "WHERE",
    ];
    terminal::table_with(
        out,
        "",
        &header,
        &Vec::from_iter(seen.iter().map(row)),
        |out, index| {
            let trouble = |(event, _, word, _): &(Event, char, &str, &str)| {
                let times = Vec::from_iter(seen[index].times(*event));
                let latest = &times[if verbose {
                    0
                } else {
                    times.len().saturating_sub(TIMES_SHOWN)
                }..];
                let lead = if latest.len() < times.len() {
                    ", last"
                } else {
                    ":"
                };
                (!times.is_empty()).then(|| {
                    format!(
                        "{} {word}{lead} {}",
                        prose::number(times.len()),
                        prose::and_list(latest.iter().map(|at| zone.moment(*at)))
                    )
                })
            };
            terminal::lines(out, "    ", TROUBLES.iter().filter_map(trouble))
        },
    )?;
    writeln!(
        out,
        "\n■ ran  · not due  {}",
        TROUBLES
            .map(|(_, mark, _, key)| format!("{mark} {key}"))
            .join("  ")
    )?;
    if !history.unmatched.is_empty() {
        terminal::heading(out, "In the log, and in no file")?;
        let rows = history
            .unmatched
            .iter()
            .map(|(Stranger { user, command }, starts)| {
                vec![
                    prose::counted(*starts, "start"),
                    user.clone(),
                    prose::excerpt(command).into(),
                ]
            });
        terminal::table(out, "  ", &[], &Vec::from_iter(rows))?;
    }
    let troubled = seen.iter().filter(|record| record.has_failed()).count();
    let unseen = history.records.len() - seen.len();
    writeln!(
        out,
        "\n{} of {} missed or failed a run.",
        prose::number(troubled),
        prose::counted(seen.len(), "job")
    )?;
    terminal::lines(
        out,
        "",
        (unseen > 0).then(|| {
            format!(
                "These logs would not show {}.",
                prose::counted(unseen, "other job")
            )
        }),
    )?;
    terminal::lines(out, "", &outcome.remarks)
}
