//! Moves a finding from the text that a scheduler reads to the lines that somebody wrote.

use super::spelling;
use crate::model::{Context, Deployment, Detail, Fix, Span};
use crate::text::{FileTree, WrittenPlace};
use std::borrow::Cow;

/// A finding names this many further places that supply its text.
const MOST_SOURCES: usize = 4;

/// Advice about a job as a whole belongs at its template, and a fault at the value that causes it.
pub fn primary(tree: &FileTree, span: Span, at_declaration: bool) -> WrittenPlace {
    let place = tree.written(span);
    if at_declaration {
        WrittenPlace {
            span: place.via.unwrap_or(place.span),
            via: None,
        }
    } else {
        place
    }
}

pub fn relocate(
    tree: &FileTree,
    found_at: Span,
    place: WrittenPlace,
    deployment: Option<&Deployment>,
    detail: &mut Detail,
) {
    for (span, _) in detail.related.iter_mut() {
        *span = tree.written(*span).span;
    }
    detail.related.retain(|(span, _)| *span != place.span);
    detail.fix = detail.fix.take().and_then(|fix| in_written_file(tree, fix));
    let Some(deployment) = deployment else { return };
    let sources = tree
        .all_written(found_at)
        .into_iter()
        .take(MOST_SOURCES)
        .map(|source| (source.span, "supplies part of it"));
    let calls = deployment
        .calls
        .first()
        .into_iter()
        .chain(deployment.calls.last())
        .map(|call| (*call, "declared here"));
    for (span, role) in place
        .via
        .map(|via| (via, "used here"))
        .into_iter()
        .chain(sources)
        .chain(calls)
    {
        let line = tree.source(span.file).lines_around(span.before());
        let is_shown = |other: Span| line.holds(other) || span.holds(other);
        if !is_shown(place.span) && detail.related.iter().all(|(other, _)| !is_shown(*other)) {
            detail.related.push((
                Span {
                    end: span.end.min(line.end),
                    ..span
                },
                role.into(),
            ));
        }
    }
}

fn in_written_file(tree: &FileTree, fix: Fix) -> Option<Fix> {
    let written = fix
        .edits
        .iter()
        .map(|own| spelling::in_written_files(tree, own));
    let edits =
        Fix::all(written.map(|edit| edit.map(|edit| Fix::edit(edit.span, edit.text))))?.edits;
    Some(Fix {
        edits,
        intended: fix.edits,
        ..fix
    })
}

/// `quoted` are the places whose text the finding may repeat.
pub fn mask_secrets(context: Context, quoted: impl IntoIterator<Item = Span>, detail: &mut Detail) {
    let redaction = context.redaction(
        quoted
            .into_iter()
            .chain(detail.related.iter().map(|(span, _)| *span)),
    );
    let roles = detail.related.iter_mut().map(|(_, role)| role);
    for text in roles.chain(&mut detail.help).chain([&mut detail.message]) {
        if let Cow::Owned(masked) = redaction.in_message(text) {
            *text = masked;
        }
    }
}

/// Equal for the jobs that one declaration gives under one name, whatever the target.
pub fn declaration_key(context: Context, job: &crate::model::Job) -> u64 {
    let calls = job
        .deployment()
        .map_or(&[][..], |deployment| &deployment.calls);
    let ends = (calls.first(), calls.last());
    std::hash::BuildHasher::hash_one(
        &foldhash::quality::FixedState::default(),
        (job.form(), context.tree.outer(job.span), ends, job.name),
    )
}
