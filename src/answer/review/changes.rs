//! Verified fixes as the lines before and after. All that touch one line make one change.

use crate::check::edit::{Draft, Patch};
use crate::model::{Context, Edit, Finding, Span, secrets};
use std::collections::BTreeMap;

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

pub fn of(context: Context, findings: &[&Finding], draft: &Draft) -> Vec<Change> {
    let mut by_lines = BTreeMap::new();
    for finding in findings {
        for edit in finding
            .detail
            .fix
            .iter()
            .flat_map(|fix| &fix.edits)
            .take(PLACES_SHOWN)
        {
            let (lines, patches) = patches_around(context, draft, edit.span);
            // The fix may have been refused, while another one changes the same line.
            if patches
                .iter()
                .any(|patch| patch.rules.contains(&finding.rule))
            {
                by_lines.insert(lines, patches);
            }
        }
    }
    by_lines
        .into_iter()
        .filter_map(|(lines, patches)| change(context, lines, patches, findings))
        .collect()
}

/// The lines that hold a span, with the patches on them.
fn patches_around<'d>(context: Context, draft: &'d Draft, span: Span) -> (Span, &'d [Patch]) {
    let around = context.source(span.file).lines_around(span);
    let lines = if around.range().len() > LONGEST_LINE {
        span
    } else {
        around
    };
    let all = draft
        .files
        .get(&span.file)
        .map_or(&[][..], |change| &change.patches);
    let first = all.partition_point(|patch| patch.edit.span.end < lines.start);
    let end = all.partition_point(|patch| patch.edit.span.start <= lines.end);
    let patches = &all[first..end.max(first)];
    let with_patch = |lines: Span, Edit { span, .. }: &Edit| Span {
        start: lines.start.min(span.start),
        ..lines.to(*span)
    };
    (
        patches
            .iter()
            .map(|patch| &patch.edit)
            .fold(lines, with_patch),
        patches,
    )
}

fn change(
    context: Context,
    span: Span,
    patches: &[Patch],
    findings: &[&Finding],
) -> Option<Change> {
    let after = context
        .source(span.file)
        .slice_edited(span, patches.iter().map(|patch| patch.edit.replacement()))?;
    let severity = |rule: &str| {
        findings
            .iter()
            .filter(|finding| finding.rule == rule)
            .map(|it| it.severity)
            .max()
    };
    let mut rules = Vec::from_iter(patches.iter().flat_map(|patch| patch.rules.clone()));
    rules.sort_by_cached_key(|rule| (std::cmp::Reverse(severity(rule)), *rule));
    rules.dedup();
    Some(Change {
        rules,
        safe: patches.iter().all(|patch| !patch.changes_behaviour),
        span,
        before: context.masked_slice(span).into_owned(),
        after: secrets::masked(&context.redaction([span]).in_code(&after)).into_owned(),
    })
}
