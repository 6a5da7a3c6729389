//! The review report as JSON.

use super::Outcome;
use super::job_entry::JobEntry;
use super::json::{FindingEntry, VERSION, document};
use crate::answer::review::{Change, Check, ClockChange, JobReview, Repair, Review, Verdict};
use crate::model::Finding;
use crate::schedule::civil;
use serde_json::{Value, json};
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let findings = |findings: &[&Finding]| {
        Value::from_iter(
            findings
                .iter()
                .map(|finding| json!(FindingEntry::of(outcome, finding))),
        )
    };
    let change = |change: &Change| {
        let at = outcome.positions.locate(change.span);
        json!({
            "rule": change.rules[0], "rules": change.rules, "safe": change.safe, "path": at.path, "line": at.line,
            "before": change.before, "after": change.after,
        })
    };
    let check = |check: &Check| {
        let verdict = match check.verdict {
            Verdict::Pass => "pass",
            Verdict::NotKnown => "not-known",
            Verdict::Finding(_) => "finding",
        };
        let heading = check.heading.titles().0;
        let findings = findings(&check.findings);
        json!({ "heading": heading, "verdict": verdict, "evidence": check.facts, "findings": findings })
    };
    let job = |review: &JobReview| {
        let mut entry = json!(JobEntry::of(outcome, review.job));
        entry["checks"] = review.checks.iter().map(check).collect();
        entry["changes"] = review.repair.changes().iter().map(change).collect();
        entry["to_decide"] = match &review.repair {
            Repair::Whole(_) => Value::Null,
            Repair::Undecided { findings: open, .. } => findings(open),
        };
        entry["health"] = json!(
            review
                .record
                .as_ref()
                .map(|record| record.status.health.name())
        );
        entry["verify"] = json!(review.verify);
        entry
    };
    let peak = review
        .peak
        .as_ref()
        .map(|peak| json!({ "starts": peak.starts, "at": civil::utc(peak.at), "jobs": peak.jobs }));
    let report = json!({
        "version": VERSION,
        "assumptions": Vec::from_iter(outcome.remarks.iter().chain(&review.assumptions)),
        "jobs": Value::from_iter(review.jobs.iter().map(job)),
        "other_findings": findings(&review.other_findings),
        "other_changes": Value::from_iter(review.other_changes.iter().map(change)),
        "peak": peak,
        "clock_changes": Value::from_iter(review.clock_changes.iter().map(clock_change)),
        "skipped": outcome.analysis.skipped,
    });
    document(out, &report)
}

fn clock_change(change: &ClockChange) -> Value {
    let jobs = change.struck.iter().map(
        |struck| json!({ "job": struck.job, "fate": struck.fate, "description": struck.what }),
    );
    json!({ "zone": change.zone, "at": civil::utc(change.change.at), "jobs": Value::from_iter(jobs) })
}
