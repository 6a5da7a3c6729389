//! Prints or writes the changes of `--fix` and `--spread`.

use super::output::{self, Output};
use super::workspace::Workspace;
use crate::check::edit::{self, Draft};
use crate::model::{FileId, Span};
use crate::report::diff::{self, Side};
use crate::text::error::{Error, Result};
use std::io::{self, Write};
use std::path::Path;

/// A file named by `-o` is for `patch`, and gets every byte. Anywhere else a person or a log may read it.
pub fn diffs(
    out: &mut dyn Write,
    workspace: &Workspace,
    draft: &Draft,
    output: &Output,
) -> io::Result<()> {
    let mut hides_secrets = false;
    for (file, change) in &draft.files {
        if output.is_standard_output() {
            hides_secrets |= shown_diff(out, workspace, draft, *file)?;
        } else {
            diff::exact(out, &change.before, workspace.project.tree.source(*file))?;
        }
    }
    if hides_secrets {
        output.remark(
            "Secrets are masked in this diff. `-o FILE` writes one that `patch` can apply.",
        );
    }
    Ok(())
}

/// Says whether a secret was masked.
fn shown_diff(
    out: &mut dyn Write,
    workspace: &Workspace,
    draft: &Draft,
    file: FileId,
) -> io::Result<bool> {
    let change = &draft.files[&file];
    let source = workspace.project.tree.source(file);
    let secrets = workspace
        .context()
        .secrets_in(Span::new(file, 0..source.text.len()));
    diff::shown(
        out,
        Side {
            source: &change.before,
            secrets: &change.secrets,
        },
        Side {
            source,
            secrets: &secrets,
        },
    )
}

#[derive(Default)]
pub struct Saved {
    pub files: usize,
    pub edits: usize,
}

/// A change to a protected file is printed and taken back.
pub fn save(workspace: &mut Workspace, draft: &Draft) -> Result<Saved> {
    let tree = &workspace.project.tree;
    let mut saved = Saved::default();
    let mut protected = Vec::new();
    for (&file, change) in &draft.files {
        if let Some(why) = edit::protection(tree, file) {
            output::say(&format!("{} {why}", change.before.path));
            let _ = shown_diff(&mut io::stderr(), workspace, draft, file);
            protected.push(file);
            continue;
        }
        let path = Path::new(&change.before.path);
        edit::save(tree, file, &change.before)
            .map_err(|cause| Error::file("write", path, cause))?;
        saved.files += 1;
        saved.edits += change.count;
    }
    draft.take_back(&mut workspace.project, &workspace.settings, protected);
    Ok(saved)
}
