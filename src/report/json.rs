//! The versioned JSON of `check`.

use super::Outcome;
use super::job_entry::JobEntry;
use super::position::Location;
use crate::model::{Finding, Severity, Skipped};
use serde::{Serialize, Serializer};

use std::io::{self, Write};

pub const VERSION: u32 = 1;

/// Any value as one JSON document.
pub fn document(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// A list that is made while it is written, so that a long one is never held in memory.
pub struct Streamed<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct Report<'a, F, J> {
    version: u32,
    findings: F,
    jobs: J,
    skipped: &'a [Skipped],
    remarks: &'a [String],
}

#[derive(Serialize)]
pub struct FindingEntry<'a> {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: &'a str,
    pub help: Option<&'a str>,
    #[serde(flatten)]
    pub location: Location<'a>,
    related: Vec<Related<'a>>,
    fix: Option<FixEntry<'a>>,
    targets: Vec<&'a str>,
    assumes: Vec<String>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
}

#[derive(Serialize)]
struct FixEntry<'a> {
    safe: bool,
    edits: Vec<EditEntry<'a>>,
}

#[derive(Serialize)]
struct EditEntry<'a> {
    text: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
}

impl<'a> FindingEntry<'a> {
    pub fn of(outcome: &Outcome<'a>, finding: &'a Finding) -> FindingEntry<'a> {
        let detail = &finding.detail;
        let locate = |span| outcome.positions.locate(span);
        FindingEntry {
            rule: finding.rule,
            severity: finding.severity,
            message: &detail.message,
            help: detail.help.as_deref(),
            location: locate(finding.span),
            assumes: finding
                .assumes
                .iter()
                .map(|assumption| assumption.words().into())
                .collect(),
            targets: finding.targets.iter().map(|target| &**target).collect(),
            related: detail
                .related
                .iter()
                .map(|(span, text)| Related {
                    message: text,
                    location: locate(*span),
                })
                .collect(),
            fix: outcome.shown_fix(finding).map(|fix| FixEntry {
                safe: fix.safe,
                edits: fix
                    .edits
                    .iter()
                    .map(|edit| EditEntry {
                        text: &edit.text,
                        location: locate(edit.span),
                    })
                    .collect(),
            }),
        }
    }
}

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let findings = Streamed(|| {
        outcome
            .findings()
            .iter()
            .map(|finding| FindingEntry::of(outcome, finding))
    });
    let jobs = Streamed(|| {
        outcome
            .analysis
            .jobs
            .iter()
            .map(|job| JobEntry::of(outcome, job))
    });
    document(
        out,
        &Report {
            version: VERSION,
            findings,
            jobs,
            skipped: &outcome.analysis.skipped,
            remarks: &outcome.remarks,
        },
    )
}
