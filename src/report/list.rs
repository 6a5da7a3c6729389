//! One row per job, soonest first.

use super::json::JobEntry;
use super::{Outcome, terminal};
use crate::model::Job;
use crate::prose;
use crate::schedule::civil;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
pub struct Row<'a> {
    path: &'a str,
    line: usize,
    #[serde(flatten)]
    entry: JobEntry<'a>,
    scheduler: &'static str,
    user: Option<&'a str>,
    description: String,
    /// `active`, `inactive` or `rejected`.
    state: &'static str,
    next: Option<String>,
    #[serde(skip)]
    next_local: String,
}

pub fn rows<'a>(outcome: &Outcome<'a>, jobs: &[Job<'a>]) -> Vec<Row<'a>> {
    let row = |job: &Job<'a>| {
        let (at, state) = (
            outcome.positions.locate(job.span),
            if job.rejected {
                "rejected"
            } else if job.dormant {
                "inactive"
            } else {
                "active"
            },
        );
        let next = job.next(outcome.run.settings.now).filter(|_| state == "active");
        let next_local = match next {
            Some((at, timing)) if job.zone_name().is_some() => timing.zone.moment(at),
            Some((at, _)) => civil::moment(at),
            None if state != "active" => state.into(),
            None if job.patterns().next().is_some() => "never".into(),
            None => "not known".into(),
        };
        let (user, next) = (job.user.map(|user| user.value), next.map(|(at, _)| civil::utc(at)));
        Row {
            path: at.path,
            line: at.line,
            entry: JobEntry::of(job),
            scheduler: job.scheduler(),
            user,
            description: job.in_words(),
            state,
            next,
            next_local,
        }
    };
    let mut rows: Vec<_> = jobs.iter().map(row).collect();
    rows.sort_by(|a, b| (a.next.is_none(), &a.next, a.state).cmp(&(b.next.is_none(), &b.next, b.state)));
    rows
}

pub fn write(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let cells = |row: &Row| {
        let (name, zone) =
            (prose::shortened(&row.entry.name, 32).into(), row.entry.zone.clone().unwrap_or("host's".into()));
        vec![
            row.next_local.clone(),
            name,
            row.scheduler.into(),
            zone,
            format!("{}:{}", row.path, row.line),
            row.description.clone(),
        ]
    };
    let header: &[&str] =
        if rows.is_empty() { &[] } else { &["NEXT RUN", "JOB", "SCHEDULER", "ZONE", "WHERE", "SCHEDULE"] };
    terminal::table(out, "", header, &Vec::from_iter(rows.iter().map(cells)))
}
