//! Each job's health: as a table, as one job's whole case and as JSON.

use super::job_entry::JobEntry;
use super::json::FindingEntry;
use super::{Outcome, terminal};
use crate::answer::filter::full_name;
use crate::answer::status::{Evidence, Health, Verdict};
use crate::schedule::civil;
use crate::text::prose;
use serde::Serialize;
use std::io::{self, Write};

/// A longer table leaves out the jobs that are in no trouble.
const MOST_ROWS: usize = 200;
const LONGEST_CAUSE: usize = 120;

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
    health: &'static str,
    since: Option<String>,
    last_start: Option<String>,
    last_success: Option<String>,
    evidence: &'a [Evidence],
    next_step: Option<&'a str>,
    findings: Vec<FindingEntry<'a>>,
}

pub fn json<'a>(outcome: &Outcome<'a>, verdicts: &'a [Verdict<'a>]) -> Report<'a> {
    let entry = |verdict: &'a Verdict<'a>| Entry {
        job: JobEntry::of(outcome, verdict.job),
        health: verdict.health.name(),
        since: verdict.since.map(civil::utc),
        last_start: verdict.last_start.map(civil::utc),
        last_success: verdict.last_success.map(civil::utc),
        evidence: &verdict.evidence,
        next_step: verdict.next_step.as_deref(),
        findings: verdict
            .findings
            .iter()
            .map(|finding| FindingEntry::of(outcome, finding))
            .collect(),
    };
    Report {
        version: super::json::VERSION,
        jobs: verdicts.iter().map(entry).collect(),
        remarks: outcome.remarks.to_vec(),
    }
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

pub fn table(out: &mut dyn Write, outcome: &Outcome, verdicts: &[Verdict]) -> io::Result<()> {
    let context = outcome.context;
    let now = context.settings.now;
    let is_long = verdicts.len() > MOST_ROWS;
    let shown = Vec::from_iter(
        verdicts
            .iter()
            .filter(|verdict| !is_long || verdict.health.is_trouble()),
    );
    let row = |verdict: &&Verdict| {
        let cause = verdict
            .evidence
            .first()
            .map(Evidence::sentence)
            .unwrap_or_default();
        vec![
            full_name(context, verdict.job),
            context.owner_of(verdict.job).unwrap_or_default(),
            verdict.health.name().into(),
            verdict.since.map_or("-".into(), |at| age(at, now)),
            verdict
                .last_success
                .map_or("-".into(), |at| format!("{} ago", age(at, now))),
            prose::shortened(&cause, LONGEST_CAUSE).into(),
        ]
    };
    if !shown.is_empty() {
        let header = ["JOB", "OWNER", "HEALTH", "FOR", "LAST SUCCESS", "WHY"];
        terminal::table(out, "", &header, &Vec::from_iter(shown.iter().map(row)))?;
        writeln!(out)?;
    }
    let hint = if is_long {
        "Only those in trouble are shown; `--filter` narrows the table."
    } else {
        "`--job NAME` gives one job's whole case."
    };
    writeln!(out, "{}. {hint}", tally(verdicts))?;
    terminal::lines(out, "", outcome.skipped().map(ToString::to_string))?;
    terminal::lines(out, "", &outcome.remarks)
}

/// `1 stuck, 2 failing and 9 healthy`
pub fn tally(verdicts: &[Verdict]) -> String {
    let count = |health: Health| {
        let count = verdicts
            .iter()
            .filter(|verdict| verdict.health == health)
            .count();
        (count > 0).then(|| format!("{} {}", prose::number(count), health.name()))
    };
    if verdicts.is_empty() {
        return "No job".into();
    }
    prose::and_list(Health::ALL.into_iter().filter_map(count))
}

pub fn cases(out: &mut dyn Write, outcome: &Outcome, verdicts: &[Verdict]) -> io::Result<()> {
    for verdict in verdicts {
        let name = full_name(outcome.context, verdict.job);
        terminal::heading(out, &format!("{name}: {}", verdict.health.name()))?;
        terminal::lines(out, "  ", case(outcome, verdict))?;
    }
    terminal::lines(out, "", &outcome.remarks)
}

fn case(outcome: &Outcome, verdict: &Verdict) -> Vec<String> {
    let zone = outcome.context.settings.zone();
    let entry = JobEntry::of(outcome, verdict.job);
    let mut lines = vec![format!("{}, in {}", verdict.job.in_words(), entry.declared)];
    lines.extend(entry.owner.map(|owner| format!("owner {owner}")));
    let times = [
        ("since", verdict.since),
        ("last start", verdict.last_start),
        ("last success", verdict.last_success),
    ];
    lines.extend(
        times
            .into_iter()
            .filter_map(|(what, at)| Some(format!("{what} {}", zone.moment(at?)))),
    );
    let is_among_findings = |item: &Evidence| {
        let mut findings = verdict.findings.iter();
        findings.any(|finding| item.text.ends_with(&finding.detail.message))
    };
    lines.extend(
        verdict
            .evidence
            .iter()
            .filter(|item| !is_among_findings(item))
            .map(|item| format!("- {} ({})", item.sentence(), item.source)),
    );
    lines.extend(verdict.findings.iter().map(|finding| {
        let place = outcome.positions.locate(finding.span);
        format!(
            "- {}[{}] {} ({place})",
            finding.severity.name(),
            finding.rule,
            finding.detail.message
        )
    }));
    lines.extend(
        verdict
            .next_step
            .iter()
            .map(|step| format!("Next: {step}.")),
    );
    lines
}
