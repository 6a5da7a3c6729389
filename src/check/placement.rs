//! Moves a finding from the text that a scheduler reads to the lines that somebody wrote.

use super::fix;
use crate::model::{Deployment, Detail, Fix, Span};
use crate::text::{FileTree, WrittenPlace, secrets};

/// A finding names this many further places that supply its text.
const MOST_SOURCES: usize = 4;

/// Advice about a job as a whole belongs at its template, and a fault at the value that causes it.
pub fn primary(tree: &FileTree, span: Span, at_declaration: bool) -> WrittenPlace {
    let place = tree.written(span);
    if at_declaration { WrittenPlace { span: place.via.unwrap_or(place.span), via: None } } else { place }
}

pub fn relocate(
    tree: &FileTree,
    found_at: Span,
    place: WrittenPlace,
    deployment: Option<&Deployment>,
    detail: &mut Detail,
) {
    detail.related.iter_mut().for_each(|(span, _)| *span = tree.written(*span).span);
    detail.related.retain(|(span, _)| *span != place.span);
    detail.fix = detail.fix.take().and_then(|Fix { edits, safe }| {
        Some(
            Fix::all(
                edits.iter().map(|edit| fix::in_written_files(tree, edit).map(|edit| Fix::edit(edit.span, edit.text))),
            )?
            .safe_if(safe),
        )
    });
    let Some(deployment) = deployment else { return };
    let sources =
        tree.all_written(found_at).into_iter().take(MOST_SOURCES).map(|source| (source.span, "supplies part of it"));
    let calls =
        deployment.calls.first().into_iter().chain(deployment.calls.last()).map(|call| (*call, "declared here"));
    for (span, role) in place.via.map(|via| (via, "used here")).into_iter().chain(sources).chain(calls) {
        let line = tree.source(span.file).lines_around(span.before());
        let is_shown = |other: Span| line.holds(other) || span.holds(other);
        if !is_shown(place.span) && detail.related.iter().all(|(other, _)| !is_shown(*other)) {
            detail.related.push((Span { end: span.end.min(line.end), ..span }, role.into()));
        }
    }
}

/// Takes the passwords of the finding's own line out of what it says.
pub fn mask_secrets(tree: &FileTree, found_at: Span, detail: &mut Detail) {
    let source = tree.source(found_at.file);
    let line = source.slice(source.lines_around(found_at.before()));
    let found = secrets::find(line);
    for text in [Some(&mut detail.message), detail.help.as_mut()].into_iter().flatten() {
        for secret in found.iter().map(|range| &line[range.clone()]).filter(|secret| secret.len() > 3) {
            *text = text.replace(secret, secrets::MASK);
        }
    }
}
