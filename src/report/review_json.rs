//! The review report as JSON.

use super::Outcome;
use super::json::{FindingEntry, JobEntry, VERSION, document};
use crate::model::Finding;
use crate::review::{Change, Check, JobReview, Review, Verdict};
use serde_json::{Value, json};
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let findings = |findings: &[&Finding]| {
        Value::from_iter(findings.iter().map(|finding| json!(FindingEntry::of(outcome, finding))))
    };
    let change = |change: &Change| {
        let at = outcome.positions.locate(change.span);
        json!({
            "rule": change.rule, "safe": change.safe, "path": at.path, "line": at.line,
            "before": change.before, "after": change.after,
        })
    };
    let check = |check: &Check| {
        let verdict = match check.verdict {
            Verdict::Pass => "pass",
            Verdict::NotKnown => "not-known",
            Verdict::Finding(_) => "finding",
        };
        let (heading, findings) = (check.heading.titles().0, findings(&check.findings));
        json!({ "heading": heading, "verdict": verdict, "evidence": check.facts, "findings": findings })
    };
    let job = |review: &JobReview| {
        let (at, JobEntry { name, dialect, schedule, zone, .. }) =
            (outcome.positions.locate(review.job.span), JobEntry::of(review.job));
        json!({
            "path": at.path, "line": at.line, "name": name, "dialect": dialect, "schedule": schedule, "zone": zone,
            "checks": Value::from_iter(review.checks.iter().map(check)),
            "changes": Value::from_iter(review.changes.iter().map(change)),
            "verify": review.verify,
        })
    };
    let report = json!({
        "version": VERSION,
        "assumptions": Vec::from_iter(outcome.remarks.iter().chain(&review.assumptions)),
        "jobs": Value::from_iter(review.jobs.iter().map(job)),
        "other_findings": findings(&review.other_findings),
        "other_changes": Value::from_iter(review.other_changes.iter().map(change)),
        "skipped": outcome.analysis.skipped,
    });
    document(out, &report)
}
