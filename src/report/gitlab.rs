//! GitLab's Code Quality report.

use super::{Outcome, json, message_with_help};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let mut seen = BTreeMap::<u64, usize>::new();
    let issues = outcome.findings().iter().map(|finding| {
        let at = outcome.positions.locate(finding.span);
        let path = outcome.repository_path(finding.span);
        // GitLab shows one issue per fingerprint, so equal lines are numbered.
        let digest = crate::text::digest::of_parts([
            path,
            &crate::check::baseline::fingerprint(outcome.context, finding.rule, finding.span),
        ]);
        let repeat = seen
            .entry(digest)
            .and_modify(|count| *count += 1)
            .or_default();
        let severity = ["info", "major", "critical"][finding.severity as usize];
        json!({
            "description": message_with_help(finding).replace('\n', "; "),
            "check_name": finding.rule,
            "fingerprint": format!("{digest:016x}{repeat:04x}"),
            "severity": severity,
            "location": { "path": path, "lines": { "begin": at.line, "end": at.end_line } },
        })
    });
    json::document(out, &Vec::from_iter(issues))
}
