//! Workflow commands that GitHub Actions shows as annotations.

use super::terminal::clean;
use super::{Outcome, message_with_help};
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome, with_notes: bool) -> io::Result<()> {
    for finding in outcome
        .findings()
        .iter()
        .filter(|finding| with_notes || finding.severity > crate::model::Severity::Note)
    {
        let at = outcome.positions.locate(finding.span);
        let command = ["notice", "warning", "error"][finding.severity as usize];
        let file = data(&clean(outcome.repository_path(finding.span)))
            .replace(':', "%3A")
            .replace(',', "%2C");
        // GitHub drops an annotation that has columns and spans several lines.
        let columns = if at.line == at.end_line {
            format!(",col={},endColumn={}", at.column, at.end_column)
        } else {
            String::new()
        };
        let rule = finding.rule;
        let message = data(&message_with_help(finding));
        writeln!(
            out,
            "::{command} title=cronlint {rule},file={file},line={},endLine={}{columns}::{message}",
            at.line, at.end_line
        )?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}
