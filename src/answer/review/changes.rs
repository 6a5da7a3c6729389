//! Fixes as the lines before and after. All that touch one line make one change.

use crate::model::{Context, Edit, Finding, Span};
use crate::text::secrets;
use std::cmp::Reverse;

/// A fix to every line of a file is shown by its first few.
const PLACES_SHOWN: usize = 5;
/// Of a longer line, as in minified JSON, only the edited part is shown.
const LONGEST_LINE: usize = 2_000;

pub struct Change {
    /// The rule of the worst finding comes first.
    pub rules: Vec<&'static str>,
    pub safe: bool,
    pub span: Span,
    pub before: String,
    pub after: String,
}

pub fn of(context: Context, findings: &[&Finding]) -> Vec<Change> {
    let mut worst_first =
        Vec::from_iter(findings.iter().filter_map(|finding| Some((*finding, finding.detail.fix.as_ref()?))).take(200));
    worst_first.sort_by_key(|(finding, _)| Reverse(finding.severity));
    let mut edits = Vec::<(&Edit, &Finding)>::new();
    for (finding, fix) in worst_first {
        let overlaps = |own: &Edit| {
            edits.iter().any(|(other, _)| {
                own == *other
                    || (own.span.file == other.span.file
                        && own.span.start < other.span.end
                        && other.span.start < own.span.end)
            })
        };
        if !fix.edits.iter().take(PLACES_SHOWN).any(overlaps) {
            edits.extend(fix.edits.iter().take(PLACES_SHOWN).map(|edit| (edit, finding)));
        }
    }
    edits.sort_by_key(|(edit, _)| edit.span);
    let lines_of = |edit: &Edit| {
        let lines = context.source(edit.span.file).lines_around(edit.span);
        if lines.range().len() > LONGEST_LINE { edit.span } else { Span { end: lines.end.max(edit.span.end), ..lines } }
    };
    let change = |edits: &[(&Edit, &Finding)]| {
        let span = edits.iter().fold(lines_of(edits[0].0), |span, (edit, _)| span.to(lines_of(edit)));
        let mut after = context.slice(span).to_owned();
        for (edit, _) in edits.iter().rev() {
            after.replace_range(
                (edit.span.start - span.start) as usize..(edit.span.end - span.start) as usize,
                &edit.text,
            );
        }
        let mut causes = Vec::from_iter(edits.iter().map(|(_, finding)| (Reverse(finding.severity), finding.rule)));
        causes.sort_unstable();
        causes.dedup();
        let safe = edits.iter().all(|(_, finding)| finding.detail.fix.as_ref().is_some_and(|fix| fix.safe));
        let [before, after] = [context.slice(span), &after].map(|text| secrets::masked(text).into_owned());
        Change { rules: causes.into_iter().map(|(_, rule)| rule).collect(), safe, span, before, after }
    };
    edits.chunk_by(|(a, _), (b, _)| lines_of(a).holds(lines_of(b))).map(change).collect()
}
