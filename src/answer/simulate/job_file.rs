//! `--jobs`: jobs that are described in JSON or TOML rather than declared to a scheduler.

use super::plan::{Missed, Plan, Scheduler};
use crate::model::{Overlap, Settings};
use crate::schedule::{Clock, Schedule, Timing, dialect, guess_dialect};
use crate::text::error::{Error, Result};
use serde::Deserialize;
use std::path::Path;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    name: String,
    cron: Option<String>,
    calendar: Option<String>,
    tz: Option<String>,
    duration: Option<Duration>,
    #[serde(default)]
    concurrency: Concurrency,
    #[serde(default)]
    missed: Missed,
    deadline: Option<Duration>,
    jitter: Option<Duration>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a duration is a number of seconds or a span such as \"7m\""
)]
enum Duration {
    Seconds(f64),
    Span(String),
}

#[derive(Default, Clone, Copy, Deserialize)]
enum Concurrency {
    #[default]
    Allow,
    Forbid,
    Replace,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    #[serde(alias = "job")]
    jobs: Vec<Described>,
}

pub fn read(path: &Path, settings: &Settings) -> Result<Vec<Plan>> {
    let text = crate::text::disk::text(path).map_err(|cause| Error::file("read", path, cause))?;
    let invalid =
        |cause: serde_json::Error| Error::new("jobs", format!("{}: {cause}", path.display()));
    let jobs = match text.trim_start().chars().next() {
        _ if path
            .extension()
            .is_some_and(|suffix| suffix.eq_ignore_ascii_case("toml")) =>
        {
            crate::lang::toml::parse::<Listed>(&path.to_string_lossy(), &text)?.jobs
        }
        Some('{') => serde_json::from_str::<Listed>(&text).map_err(invalid)?.jobs,
        _ => serde_json::from_str(&text).map_err(invalid)?,
    };
    jobs.iter()
        .map(|job| {
            plan(job, settings).map_err(|why| {
                Error::new(
                    "jobs",
                    format!("{}: job `{}`: {why}", path.display(), job.name),
                )
            })
        })
        .collect()
}

fn plan(job: &Described, settings: &Settings) -> std::result::Result<Plan, String> {
    let seconds = |duration: &Option<Duration>| match duration {
        None => Ok(None),
        Some(Duration::Seconds(seconds)) if (0.0..4e9).contains(seconds) => {
            Ok(Some(seconds.ceil() as i64))
        }
        Some(Duration::Seconds(seconds)) => Err(format!("{seconds} is not a duration")),
        Some(Duration::Span(span)) => crate::schedule::syntax::timespan::seconds(span)
            .map(Some)
            .ok_or(format!("`{span}` is not a duration such as `7m`")),
    };
    let (text, dialect) = match (&job.cron, &job.calendar) {
        (Some(cron), None) => (
            cron,
            settings.flags.dialect.unwrap_or_else(|| {
                Some(guess_dialect(cron))
                    .filter(|guess| guess.grammar.is_some())
                    .unwrap_or(&dialect::VIXIE)
            }),
        ),
        (None, Some(calendar)) => (calendar, &dialect::SYSTEMD),
        _ => return Err("it needs exactly one of `cron` and `calendar`".into()),
    };
    let zone = match &job.tz {
        Some(name) => settings.zones.require(name)?,
        None => settings.zone(),
    };
    let schedule = Schedule::parse(text, dialect, &settings.suffixes(Some(&zone)))
        .map_err(|rejection| format!("`{text}` is invalid: {}", rejection.message))?;
    let mut plan = Plan {
        runtime: seconds(&job.duration)?,
        deadline: seconds(&job.deadline)?,
        jitter: seconds(&job.jitter)?.unwrap_or(0),
        overlap: [Overlap::Allow, Overlap::Skip, Overlap::Replace][job.concurrency as usize],
        missed: job.missed,
        ..Plan::new(job.name.clone(), Scheduler::Described)
    };
    plan.add(&Arc::new(Timing::new(schedule, Clock::of(zone))));
    Ok(plan)
}
