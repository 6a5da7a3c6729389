//! Each job's health as metrics, for node_exporter's text files.

use super::Outcome;
use super::job_entry::JobEntry;
use crate::answer::filter::full_name;
use crate::answer::status::Verdict;
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome, verdicts: &[Verdict]) -> io::Result<()> {
    let now = outcome.context.settings.now;
    let mut series = Vec::from_iter(
        verdicts
            .iter()
            .map(|verdict| (labels(outcome, verdict), verdict)),
    );
    // A series that stands twice spoils the whole file. The worst comes first, and stays.
    let mut seen = foldhash::HashSet::default();
    series.retain(|(labels, _)| seen.insert(labels.clone()));
    let healths = series
        .iter()
        .map(|(labels, verdict)| (format!("{labels},health=\"{}\"", verdict.health.name()), 1));
    gauge(
        out,
        "cronlint_job_health",
        "1 for the health that the job has.",
        healths,
    )?;
    let successes = series
        .iter()
        .filter_map(|(labels, verdict)| Some((labels.clone(), verdict.last_success?)));
    gauge(
        out,
        "cronlint_job_last_success_timestamp_seconds",
        "When its latest good run ended.",
        successes,
    )?;
    let due = series
        .iter()
        .filter_map(|(labels, verdict)| Some((labels.clone(), verdict.job.next(now)?.0)));
    gauge(
        out,
        "cronlint_job_next_due_timestamp_seconds",
        "When it is next due.",
        due,
    )
}

/// The first is `name`, since Prometheus keeps `job` for itself.
fn labels(outcome: &Outcome, verdict: &Verdict) -> String {
    let entry = JobEntry::of(outcome, verdict.job);
    let mut labels = vec![
        ("name", full_name(outcome.context, verdict.job)),
        ("place", entry.declared.to_string()),
    ];
    labels.extend(entry.owner.map(|owner| ("owner", owner)));
    let escaped = |text: &str| {
        text.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\n', r"\n")
    };
    Vec::from_iter(
        labels
            .iter()
            .map(|(name, value)| format!("{name}=\"{}\"", escaped(value))),
    )
    .join(",")
}

fn gauge(
    out: &mut dyn Write,
    name: &str,
    help: &str,
    values: impl IntoIterator<Item = (String, i64)>,
) -> io::Result<()> {
    writeln!(out, "# HELP {name} {help}\n# TYPE {name} gauge")?;
    values
        .into_iter()
        .try_for_each(|(labels, value)| writeln!(out, "{name}{{{labels}}} {value}"))
}
