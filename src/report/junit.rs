//! JUnit XML: one case per finding, and one per clean or skipped file.

use super::html::escaped;
use super::{Outcome, message_with_help};
use crate::model::Severity;
use std::collections::BTreeSet;
use std::io::{self, Write};

/// A finding is a failure from `fail_on` up, so that the report agrees with the exit status.
pub fn write(out: &mut dyn Write, outcome: &Outcome, fail_on: Option<Severity>) -> io::Result<()> {
    let case = |path: &str, name: &str, body: &str| {
        format!(
            r#"<testcase classname="{0}" file="{0}" name="{1}">{body}</testcase>"#,
            escaped(path),
            escaped(name)
        )
    };
    let mut cases = Vec::new();
    let mut failures = 0;
    for finding in outcome.findings() {
        let at = outcome.positions.locate(finding.span);
        let text = message_with_help(finding)
            .lines()
            .map(escaped)
            .collect::<Vec<_>>()
            .join("\n");
        let body = if fail_on.is_some_and(|least| finding.severity >= least) {
            failures += 1;
            format!(
                r#"<failure type="{}" message="{}">{text}</failure>"#,
                finding.severity.name(),
                escaped(&finding.detail.message)
            )
        } else {
            format!(
                "<system-out>{}: {text}</system-out>",
                finding.severity.name()
            )
        };
        cases.push(case(
            at.path,
            &format!("{} at {}:{}", finding.rule, at.line, at.column),
            &body,
        ));
    }
    let faulty = BTreeSet::from_iter(outcome.findings().iter().map(|finding| finding.span.file));
    let clean = outcome
        .analysis
        .judged
        .iter()
        .filter(|file| !faulty.contains(file));
    cases.extend(clean.map(|file| case(&outcome.context.source(*file).path, "no findings", "")));
    cases.extend(outcome.skipped().map(|file| {
        case(
            &file.path,
            "not checked",
            &format!(r#"<skipped message="{}"/>"#, escaped(file.reason.as_str())),
        )
    }));
    let counts = format!(
        r#"name="cronlint" tests="{}" failures="{failures}" errors="0""#,
        cases.len()
    );
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>"
    )?;
    writeln!(
        out,
        "  <testsuite {counts} skipped=\"{}\">",
        outcome.skipped().count()
    )?;
    cases
        .iter()
        .try_for_each(|case| writeln!(out, "    {case}"))?;
    writeln!(out, "  </testsuite>\n</testsuites>")
}
