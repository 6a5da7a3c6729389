//! The edits that have been made in memory, as changes to the files on the disk.

use super::trial::{by_file, new_contents};
use super::{Effect, Proposal};
use crate::model::{Context, Edit, FileId, Settings, Source, Span};
use crate::read::Project;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct Draft {
    pub files: BTreeMap<FileId, FileChange>,
}

pub struct FileChange {
    pub before: Source,
    /// Where the secrets of `before` lie.
    pub secrets: Vec<Range<usize>>,
    /// Ascending and apart.
    pub patches: Vec<Patch>,
    /// How many proposals were applied.
    pub count: usize,
}

/// What all edits together have made of one part of the original text.
#[derive(Clone)]
pub struct Patch {
    pub edit: Edit,
    pub rules: Vec<&'static str>,
    pub changes_behaviour: bool,
}

impl Draft {
    pub fn count(&self) -> usize {
        self.files.values().map(|change| change.count).sum()
    }

    pub(super) fn apply<'p>(
        &mut self,
        project: &mut Project,
        settings: &Settings,
        proposals: impl Iterator<Item = &'p Proposal> + Clone,
    ) {
        let edits = by_file(proposals.clone().flat_map(|proposal| &proposal.edits));
        let Some(contents) =
            new_contents(&project.tree, &edits).filter(|contents| !contents.is_empty())
        else {
            return;
        };
        let context = project.context(settings);
        let mut new_patches = BTreeMap::<_, Vec<_>>::new();
        for proposal in proposals {
            let file = proposal.edits[0].span.file;
            self.files
                .entry(file)
                .or_insert_with(|| FileChange::untouched(context, file))
                .count += 1;
            new_patches
                .entry(file)
                .or_default()
                .extend(proposal.edits.iter().map(|edit| Patch {
                    edit: edit.clone(),
                    rules: Vec::from_iter(proposal.resolves.map(|finding| finding.rule)),
                    changes_behaviour: proposal.effect == Effect::NewBehaviour,
                }));
        }
        for (file, patches) in new_patches {
            if let Some(change) = self.files.get_mut(&file) {
                change.patches = composed(context.source(file), &change.patches, patches);
            }
        }
        project.edit(contents, settings);
    }

    /// Gives these files their former text again.
    pub fn take_back(
        &self,
        project: &mut Project,
        settings: &Settings,
        files: impl IntoIterator<Item = FileId>,
    ) {
        let former = |file: FileId| Some((file, self.files.get(&file)?.before.edited(&[])?));
        let contents = Vec::from_iter(files.into_iter().filter_map(former));
        if !contents.is_empty() {
            project.edit(contents, settings);
        }
    }
}

impl FileChange {
    fn untouched(context: Context, file: FileId) -> FileChange {
        let before = context.source(file).clone();
        let secrets = context.secrets_in(Span::new(file, 0..before.text.len()));
        FileChange {
            before,
            secrets,
            patches: Vec::new(),
            count: 0,
        }
    }
}

/// One of the earlier or the later patches, at its place in the present text.
struct Placed {
    span: Span,
    patch: Patch,
    /// For an earlier one, by how much it made the text longer.
    growth: Option<i64>,
}

/// `earlier` have turned the original text into `present`, which `later` edit again.
fn composed(present: &Source, earlier: &[Patch], later: Vec<Patch>) -> Vec<Patch> {
    let mut all = Vec::new();
    let mut shift = 0;
    for patch in earlier {
        let start = (i64::from(patch.edit.span.start) + shift) as usize;
        let growth = patch.edit.text.len() as i64 - patch.edit.span.range().len() as i64;
        let span = Span::new(patch.edit.span.file, start..start + patch.edit.text.len());
        all.push(Placed {
            span,
            patch: patch.clone(),
            growth: Some(growth),
        });
        shift += growth;
    }
    all.extend(later.into_iter().map(|patch| Placed {
        span: patch.edit.span,
        patch,
        growth: None,
    }));
    all.sort_by_key(|placed| placed.span);

    let mut composed = Vec::new();
    let mut rest = &all[..];
    shift = 0;
    while let Some(first) = rest.first() {
        let mut span = first.span;
        let mut count = 1;
        while let Some(next) = rest.get(count).filter(|next| next.span.start <= span.end) {
            span = span.to(next.span);
            count += 1;
        }
        let (touching, others) = rest.split_at(count);
        let new_edits = touching
            .iter()
            .filter(|placed| placed.growth.is_none())
            .map(|placed| placed.patch.edit.replacement());
        let text = present.slice_edited(span, new_edits).unwrap_or_default();
        let start = i64::from(span.start) - shift;
        shift += touching
            .iter()
            .filter_map(|placed| placed.growth)
            .sum::<i64>();
        let end = i64::from(span.end) - shift;
        composed.push(Patch {
            edit: Edit {
                span: Span::new(span.file, start as usize..end as usize),
                text,
            },
            rules: touching
                .iter()
                .flat_map(|placed| placed.patch.rules.clone())
                .collect(),
            changes_behaviour: touching.iter().any(|placed| placed.patch.changes_behaviour),
        });
        rest = others;
    }
    composed
}

#[cfg(test)]
mod tests {
    use super::{Patch, composed};
    use crate::model::{Edit, Source, Span};

    fn patch(range: std::ops::Range<usize>, text: &str) -> Patch {
        Patch {
            edit: Edit {
                span: Span::new(0, range),
                text: text.into(),
            },
            rules: Vec::new(),
            changes_behaviour: true,
        }
    }

    #[test]
    fn later_edits_are_placed_in_the_original_text() {
        // The original is `* 5 run now`.
        let present = Source::from_bytes(String::new(), b"10 5 flock run now".into());
        let patches = composed(
            &present,
            &[patch(0..1, "10"), patch(4..4, "flock ")],
            vec![patch(11..11, "nice "), patch(15..18, "x")],
        );
        let edits = Vec::from_iter(patches.iter().map(|patch| patch.edit.replacement()));
        assert_eq!(edits, [(0..1, "10"), (4..4, "flock nice "), (8..11, "x")]);
    }
}
