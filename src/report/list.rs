//! One row per job, soonest first.

use super::Outcome;
use super::job_entry::JobEntry;
use super::terminal::{self, DIM};
use crate::answer::window::Window;
use crate::model::Job;
use crate::schedule::civil;
use crate::text::prose;
use serde::Serialize;
use std::io::{self, Write};

/// A terminal with fewer columns does without these, and `-v` shows the command.
const ROOM_FOR_USER: usize = 140;
const ROOM_FOR_COMMAND: usize = 110;
const LONGEST_NAME: usize = 40;

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(flatten)]
    entry: JobEntry<'a>,
    scheduler: &'static str,
    description: String,
    /// With a window, the first start in it.
    next: Option<String>,
    /// How often it starts in the window.
    starts: Option<i64>,
    /// A start before the window whose run reaches into it.
    running_since: Option<String>,
    #[serde(skip)]
    when: String,
    /// Only in a fleet.
    #[serde(skip)]
    host: Option<&'a str>,
    #[serde(skip)]
    job: &'a Job<'a>,
}

/// With a window, only the jobs that run in it.
pub fn rows<'a>(
    outcome: &Outcome<'a>,
    jobs: &'a [Job<'a>],
    window: Option<&Window>,
) -> Vec<Row<'a>> {
    let row = |job: &'a Job<'a>| {
        let activity = match window {
            Some(window) => Some(window.activity(job)?),
            None => None,
        };
        let after = window.map_or(outcome.context.settings.now, |window| window.0.start - 1);
        let is_idle = activity.is_some_and(|activity| activity.starts == 0);
        let next = if is_idle { None } else { job.next(after) };
        let running_since = activity.and_then(|activity| activity.running_since);
        let local = |at: i64| match job.timings().next() {
            Some(timing) if job.zone_name().is_some() => timing.zone.moment(at),
            _ => civil::moment(at),
        };
        let when = match (next, running_since) {
            (Some((at, _)), _) => local(at),
            (None, Some(since)) => format!("running since {}", local(since)),
            _ if !job.is_active() => job.fate.name().into(),
            _ if job.patterns().next().is_some() => "never".into(),
            _ => "not known".into(),
        };
        Some(Row {
            entry: JobEntry::of(outcome, job),
            scheduler: job.scheduler_name(),
            description: job.in_words(),
            next: next.map(|(at, _)| civil::utc(at)),
            starts: activity.map(|activity| activity.starts),
            running_since: running_since.map(civil::utc),
            when,
            host: crate::answer::filter::host_in_fleet(outcome.context, job),
            job,
        })
    };
    let mut rows: Vec<_> = jobs.iter().filter_map(row).collect();
    rows.sort_by(|a, b| {
        (a.next.is_none(), &a.next, a.entry.state).cmp(&(b.next.is_none(), &b.next, b.entry.state))
    });
    rows
}

impl Row<'_> {
    fn cells(&self) -> Vec<String> {
        let entry = &self.entry;
        let schedule = match entry.zone {
            Some(zone) => format!("{}, {zone}", self.description),
            None => self.description.clone(),
        };
        let command = entry
            .command
            .as_deref()
            .map(|command| Vec::from_iter(command.split_whitespace()).join(" "));
        let last = entry
            .reason
            .map(|reason| format!("({reason})"))
            .or(command)
            .unwrap_or_default();
        let if_room = |columns: usize, cell: &str| {
            if terminal::is_narrower_than(columns) {
                String::new()
            } else {
                cell.into()
            }
        };
        let rest = [
            prose::shortened(&entry.name_in_namespace(), LONGEST_NAME).into(),
            self.host.unwrap_or_default().into(),
            entry.owner.clone().unwrap_or_default(),
            entry.declared.to_string(),
            if_room(ROOM_FOR_USER, entry.user.as_deref().unwrap_or("-")),
            prose::shortened(&schedule, 59).into(),
            if_room(ROOM_FOR_COMMAND, &prose::excerpt(&last)),
        ];
        [self.when.clone()]
            .into_iter()
            .chain(self.starts.map(prose::number))
            .chain(rest)
            .collect()
    }

    /// How its schedule came about, and why a part is unknown.
    fn history(&self, outcome: &Outcome) -> Vec<String> {
        let context = outcome.context;
        let entry = &self.entry;
        let mut lines = vec![format!(
            "`{}` for {}, as {}",
            entry.schedule,
            self.scheduler,
            entry.form.name()
        )];
        lines.extend(
            self.job
                .deployment()
                .map(|_| format!("lands in {}", prose::and_list(&entry.targets))),
        );
        lines.extend(self.job.assumes.map(crate::model::Assumption::sentence));
        for span in self.job.triggers.iter().map(|trigger| trigger.text.span) {
            if self.job.deployment().is_some() {
                for place in context.tree.all_written(span).into_iter() {
                    let via = place.via.map_or(String::new(), |via| {
                        format!(", used at {}", outcome.positions.locate(via))
                    });
                    lines.push(format!(
                        "`{}` from {}{via}",
                        prose::shortened(&context.masked_slice(place.span), 40),
                        outcome.positions.locate(place.span)
                    ));
                }
            }
            let holes = context
                .source(span.file)
                .map
                .iter()
                .flat_map(|map| map.holes_in(span.range()));
            lines.extend(
                holes.map(|hole| format!("{} is not known because {}", hole.label(), hole.reason)),
            );
        }
        lines.extend(
            self.job.work.written.map(|command| {
                format!("runs {}", prose::shortened(&context.masked(command), 2_000))
            }),
        );
        lines.extend(
            self.job
                .work
                .scripts
                .iter()
                .map(|script| format!("{} is {}", script.path, context.tree.shown(script.written))),
        );
        lines
    }
}

pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    rows: &[Row],
    verbose: bool,
) -> io::Result<()> {
    let Some(first) = rows.first() else {
        return Ok(());
    };
    let lead: &[&str] = if first.starts.is_some() {
        &["FIRST START", "STARTS"]
    } else {
        &["NEXT RUN"]
    };
    let header = [
        lead,
        &[
            "JOB", "HOST", "OWNER", "WHERE", "USER", "SCHEDULE", "COMMAND",
        ],
    ]
    .concat();
    let cells = Vec::from_iter(rows.iter().map(Row::cells));
    terminal::table_with(out, "", &header, &cells, |out, index| {
        let lines = if verbose {
            rows[index].history(outcome)
        } else {
            Vec::new()
        };
        lines
            .iter()
            .try_for_each(|line| writeln!(out, "    {DIM}{}{DIM:#}", terminal::clean(line)))
    })
}
