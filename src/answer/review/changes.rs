//! Fixes as the lines before and after.

use crate::model::{Context, Edit, Finding, Span};

/// A fix to every line of a file is shown by its first few.
const PLACES_SHOWN: usize = 5;
/// Of a longer line, as in minified JSON, only the edited part is shown.
const LONGEST_LINE: usize = 2_000;

pub struct Change {
    pub rule: &'static str,
    pub safe: bool,
    pub span: Span,
    pub before: String,
    pub after: String,
}

pub fn of(context: Context, findings: &[&Finding]) -> Vec<Change> {
    let lines_of = |edit: &Edit| {
        let lines = context.source(edit.span.file).lines_around(edit.span);
        if lines.range().len() > LONGEST_LINE { edit.span } else { Span { end: lines.end.max(edit.span.end), ..lines } }
    };
    let mut changes = Vec::new();
    for (rule, fix) in findings.iter().filter_map(|finding| Some((finding.rule, finding.detail.fix.as_ref()?))) {
        for edits in fix.edits.chunk_by(|a, b| lines_of(b).start < lines_of(a).end).take(PLACES_SHOWN) {
            let span = lines_of(&edits[0]).to(lines_of(&edits[edits.len() - 1]));
            let mut after = context.slice(span).to_owned();
            for edit in edits.iter().rev() {
                after.replace_range(
                    (edit.span.start - span.start) as usize..(edit.span.end - span.start) as usize,
                    &edit.text,
                );
            }
            changes.push(Change { rule, safe: fix.safe, span, before: context.slice(span).into(), after });
        }
    }
    changes
}
