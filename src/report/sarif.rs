//! SARIF 2.1.0, for code scanning.

use super::position::Location;
use super::{Outcome, json, message_with_help};
use crate::model::{Finding, Span};
use serde_json::{Value, json};
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let rules = crate::check::rules::ALL.iter().map(|rule| {
        let page = rule.documentation();
        json!({
            "id": rule.id,
            "shortDescription": { "text": page.summary },
            "fullDescription": { "text": page.why },
            "help": { "text": format!("{}\nReported:\n{}\nAccepted:\n{}", page.why, page.bad, page.good) },
        "defaultConfiguration": { "level": page.severity.name() },
            "properties": { "tags": [rule.group] },
        })
    });
    let skipped = outcome.skipped().map(ToString::to_string);
    let notifications = skipped
        .chain([outcome.summary()])
        .map(|text| json!({ "level": "note", "message": message(&text) }));
    let run = json!({
        "tool": {
            "driver": { "name": "cronlint", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules) },
        },
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notifications) }],
        "columnKind": "unicodeCodePoints",
        "results": Vec::from_iter(outcome.findings().iter().map(|finding| result(outcome, finding))),
    });
    json::document(
        out,
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] }),
    )
}

fn result(outcome: &Outcome, finding: &Finding) -> Value {
    let physical = |span: Span| {
        let Location {
            line,
            column,
            end_line,
            end_column,
            ..
        } = outcome.positions.locate(span);
        let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
        json!({ "artifactLocation": { "uri": uri(outcome.repository_path(span)) }, "region": region })
    };
    let related = finding.detail.related.iter().enumerate();
    let related = related
        .map(|(id, (span, text))| json!({ "id": id, "message": message(text), "physicalLocation": physical(*span) }));
    json!({
        "ruleId": finding.rule,
        "level": finding.severity.name(),
        "message": message(&message_with_help(finding)),
        "locations": [{ "physicalLocation": physical(finding.span) }],
        "relatedLocations": Vec::from_iter(related),
        "partialFingerprints": { "cronlint/v1": crate::check::baseline::fingerprint(outcome.context, finding.rule, finding.span) },
    })
}

/// Braces would be placeholders (section 3.11.5) and `[text](target)` a link (3.11.6).
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('[', r"\[").replace(']', r"\]") } else { text } })
}

fn uri(path: &str) -> String {
    let keeps = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    let encoded: String = path
        .bytes()
        .map(|byte| {
            if keeps(byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect();
    if path.starts_with('/') {
        format!("file://{encoded}")
    } else {
        encoded
    }
}
