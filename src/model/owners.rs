//! Who answers for a job: a comment or a label says so, or else `CODEOWNERS`.

use super::{Context, FileId, Job};
use crate::text::filter::Patterns;
use crate::text::{FileTree, path};
use foldhash::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// In the order in which GitHub and GitLab look for the file.
const PLACES: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

/// The lines of each project's file, read when first asked for.
#[derive(Default)]
pub struct CodeOwners(Mutex<HashMap<String, Arc<[Line]>>>);

struct Line {
    pattern: Patterns,
    /// Unlike in `.gitignore`, `docs/*` does not reach into the directories below.
    depth: Option<usize>,
    /// Empty where the line takes the owners away.
    owners: String,
}

impl CodeOwners {
    /// The last line that matches wins.
    fn of(&self, tree: &FileTree, file: FileId) -> Option<String> {
        let entry = tree.entry(file);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = known
            .entry(entry.project().into())
            .or_insert_with(|| read(tree, entry.project()));
        let depth = entry.in_project().split('/').count();
        let applies = |line: &&Line| {
            line.depth.is_none_or(|own| own == depth)
                && line.pattern.matches(Path::new(&entry.path), false)
        };
        let owners = &lines.iter().rfind(applies)?.owners;
        (!owners.is_empty()).then(|| owners.clone())
    }
}

fn read(tree: &FileTree, project: &str) -> Arc<[Line]> {
    let file = PLACES
        .iter()
        .find_map(|place| tree.find(&path::join(project, place)));
    let text = file.map_or("", |file| &tree.source(file).text);
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.filter_map(|text| line(project, text)).collect()
}

fn line(project: &str, text: &str) -> Option<Line> {
    let mut words = text
        .split_whitespace()
        .take_while(|word| !word.starts_with('#'));
    // GitLab heads a section with `[Name]`.
    let pattern = words
        .next()
        .filter(|word| !word.starts_with(['[', '^', '!']))?;
    let is_flat = pattern.ends_with("/*") && !pattern.contains("**");
    Some(Line {
        pattern: Patterns::new(Path::new(project), [pattern]).ok()?,
        depth: is_flat.then(|| pattern.trim_start_matches('/').split('/').count()),
        owners: Vec::from_iter(words).join(" "),
    })
}

impl Context<'_> {
    pub fn owner_of(&self, job: &Job) -> Option<String> {
        if let Some(owner) = job.notes.owner {
            return Some(owner.into());
        }
        if job.input.is_on_host {
            return None;
        }
        self.owners
            .of(self.tree, self.tree.outer(job.declared()).file)
    }
}
