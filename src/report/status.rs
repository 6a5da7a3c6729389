//! Each job's health: as a table, as one job's whole case, as JSON and as metrics.

use super::job_entry::JobEntry;
use super::{Outcome, terminal};
use crate::answer::status::{Evidence, Health, Verdict};
use crate::schedule::civil;
use crate::text::prose;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    jobs: Vec<Entry<'a>>,
    /// What could not be seen.
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    job: JobEntry<'a>,
    namespace: Option<&'a str>,
    health: &'static str,
    since: Option<String>,
    last_start: Option<String>,
    last_success: Option<String>,
    evidence: &'a [Evidence],
    next_step: Option<&'a str>,
}

pub fn json<'a>(outcome: &Outcome<'a>, verdicts: &'a [Verdict<'a>]) -> Report<'a> {
    let entry = |verdict: &'a Verdict<'a>| Entry {
        job: JobEntry::of(outcome, verdict.job),
        namespace: verdict.namespace,
        health: verdict.health.name(),
        since: verdict.since.map(civil::utc),
        last_start: verdict.last_start.map(civil::utc),
        last_success: verdict.last_success.map(civil::utc),
        evidence: &verdict.evidence,
        next_step: verdict.next_step.as_deref(),
    };
    Report {
        version: super::json::VERSION,
        jobs: verdicts.iter().map(entry).collect(),
        remarks: outcome.remarks.to_vec(),
    }
}

pub fn name(verdict: &Verdict) -> String {
    verdict
        .namespace
        .map_or(verdict.job.label().into(), |namespace| {
            format!("{namespace}/{}", verdict.job.label())
        })
}

/// In its largest unit, since nobody needs the seconds of nine days.
fn age(at: i64, now: i64) -> String {
    let seconds = (now - at).max(0);
    let unit = [civil::DAY, civil::HOUR, civil::MINUTE]
        .into_iter()
        .find(|unit| seconds >= *unit)
        .unwrap_or(1);
    prose::duration(seconds - seconds % unit)
}

fn sentence(evidence: &Evidence) -> String {
    if evidence.quote.is_empty() {
        evidence.text.clone()
    } else {
        format!("{}: {}", evidence.text, evidence.quote)
    }
}

pub fn table(out: &mut dyn Write, outcome: &Outcome, verdicts: &[Verdict]) -> io::Result<()> {
    let now = outcome.context.settings.now;
    let row = |verdict: &Verdict| {
        let cause = verdict.evidence.first().map(sentence).unwrap_or_default();
        vec![
            prose::shortened(&name(verdict), 32).into(),
            verdict.health.name().into(),
            verdict.since.map_or("-".into(), |at| age(at, now)),
            verdict
                .last_success
                .map_or("-".into(), |at| format!("{} ago", age(at, now))),
            prose::shortened(&cause, 80).into(),
        ]
    };
    terminal::table(
        out,
        "",
        &["JOB", "HEALTH", "FOR", "LAST SUCCESS", "WHY"],
        &Vec::from_iter(verdicts.iter().map(row)),
    )?;
    let count = |health: Health| {
        let count = verdicts
            .iter()
            .filter(|verdict| verdict.health == health)
            .count();
        (count > 0).then(|| format!("{} {}", prose::number(count), health.name()))
    };
    writeln!(
        out,
        "\n{}. `--job NAME` gives one job's whole case.",
        prose::and_list(Health::ALL.into_iter().filter_map(count))
    )?;
    terminal::lines(out, "", &outcome.remarks)
}

pub fn cases(out: &mut dyn Write, outcome: &Outcome, verdicts: &[Verdict]) -> io::Result<()> {
    let zone = outcome.context.settings.zone();
    for verdict in verdicts {
        terminal::heading(
            out,
            &format!("{}: {}", name(verdict), verdict.health.name()),
        )?;
        let times = [
            ("since", verdict.since),
            ("last start", verdict.last_start),
            ("last success", verdict.last_success),
        ];
        let mut lines = vec![format!(
            "{}, in {}",
            verdict.job.in_words(),
            JobEntry::of(outcome, verdict.job).declared
        )];
        lines.extend(
            times
                .into_iter()
                .filter_map(|(what, at)| Some(format!("{what} {}", zone.moment(at?)))),
        );
        lines.extend(
            verdict
                .evidence
                .iter()
                .map(|item| format!("- {} ({})", sentence(item), item.source)),
        );
        lines.extend(
            verdict
                .next_step
                .iter()
                .map(|step| format!("Next: {step}.")),
        );
        terminal::lines(out, "  ", lines)?;
    }
    terminal::lines(out, "", &outcome.remarks)
}

/// The label is `name`, since Prometheus keeps `job` for itself.
pub fn prometheus(out: &mut dyn Write, outcome: &Outcome, verdicts: &[Verdict]) -> io::Result<()> {
    let escaped = |text: &str| {
        text.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\n', r"\n")
    };
    let labels = |verdict: &Verdict| {
        format!(
            "name=\"{}\",place=\"{}\"",
            escaped(&name(verdict)),
            escaped(&JobEntry::of(outcome, verdict.job).declared.to_string())
        )
    };
    let head = |out: &mut dyn Write, metric: &str, help: &str| {
        writeln!(out, "# HELP {metric} {help}\n# TYPE {metric} gauge")
    };
    head(
        out,
        "cronlint_job_health",
        "1 for the health that the job has.",
    )?;
    for verdict in verdicts {
        writeln!(
            out,
            "cronlint_job_health{{{},health=\"{}\"}} 1",
            labels(verdict),
            verdict.health.name()
        )?;
    }
    let mut times = |metric: &str, help: &str, time: &dyn Fn(&Verdict) -> Option<i64>| {
        head(out, metric, help)?;
        let mut known = verdicts
            .iter()
            .filter_map(|verdict| Some((labels(verdict), time(verdict)?)));
        known.try_for_each(|(labels, at)| writeln!(out, "{metric}{{{labels}}} {at}"))
    };
    times(
        "cronlint_job_last_success_timestamp_seconds",
        "When its latest good run ended.",
        &|verdict| verdict.last_success,
    )?;
    times(
        "cronlint_job_next_due_timestamp_seconds",
        "When it is next due.",
        &|verdict| {
            verdict
                .job
                .next(outcome.context.settings.now)
                .map(|(at, _)| at)
        },
    )
}
