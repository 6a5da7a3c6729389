//! SARIF 2.1.0, for code scanning.

mod schema;

use super::{Outcome, json, message_with_help};
use crate::check::baseline::fingerprint;
use crate::check::{Rule, rules};
use crate::model::{Finding, Span};
use schema::*;
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let skipped = outcome.skipped().map(ToString::to_string);
    let remarks = skipped.chain([outcome.summary()]);
    let notifications = remarks.map(|text| Notification {
        level: "note",
        message: message(&text),
    });
    let driver = Driver {
        name: "cronlint",
        version: env!("CARGO_PKG_VERSION"),
        rules: rules::ALL.iter().map(descriptor).collect(),
    };
    let run = Run {
        column_kind: "unicodeCodePoints",
        invocations: [Invocation {
            execution_successful: true,
            tool_execution_notifications: notifications.collect(),
        }],
        results: outcome
            .findings()
            .iter()
            .map(|finding| result(outcome, finding))
            .collect(),
        tool: Tool { driver },
    };
    json::document(
        out,
        &Log {
            schema: "https://json.schemastore.org/sarif-2.1.0.json",
            runs: [run],
            version: "2.1.0",
        },
    )
}

fn descriptor(rule: &Rule) -> Descriptor {
    let page = rule.documentation();
    let help = format!(
        "{}\nReported:\n{}\nAccepted:\n{}",
        page.why, page.bad, page.good
    );
    Descriptor {
        default_configuration: Configuration {
            level: page.severity.name(),
        },
        full_description: Text { text: page.why },
        help: Text { text: help },
        id: rule.id,
        properties: Properties { tags: [rule.group] },
        short_description: Text { text: page.summary },
    }
}

fn result(outcome: &Outcome, finding: &Finding) -> Report {
    let related = finding.detail.related.iter().enumerate();
    let related = related.map(|(id, (span, text))| Related {
        id,
        message: message(text),
        physical_location: place(outcome, *span),
    });
    Report {
        level: finding.severity.name(),
        locations: [Location {
            physical_location: place(outcome, finding.span),
        }],
        message: message(&message_with_help(finding)),
        partial_fingerprints: Fingerprints {
            first_version: fingerprint(outcome.context, finding.rule, finding.span),
        },
        related_locations: related.collect(),
        rule_id: finding.rule,
    }
}

fn place(outcome: &Outcome, span: Span) -> PhysicalLocation {
    let at = outcome.positions.locate(span);
    PhysicalLocation {
        artifact_location: Artifact {
            uri: uri(outcome.repository_path(span)),
        },
        region: Region {
            end_column: at.end_column,
            end_line: at.end_line,
            start_column: at.column,
            start_line: at.line,
        },
    }
}

/// Braces would be placeholders (section 3.11.5) and `[text](target)` a link (3.11.6).
fn message(text: &str) -> Text {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('[', r"\[").replace(']', r"\]");
    }
    Text { text }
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
