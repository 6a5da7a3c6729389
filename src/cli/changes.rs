//! Prints or writes the changes of `--fix` and `--spread`.

use super::output;
use crate::check::fix::{self, Change};
use crate::report;
use crate::text::FileTree;
use crate::text::error::{Error, Result};
use std::io::{self, Write};
use std::path::Path;

pub fn diffs(out: &mut dyn Write, tree: &FileTree, changes: &[Change], exact: bool) -> io::Result<()> {
    changes.iter().try_for_each(|change| report::diff::write(out, &change.before, tree.source(change.file), exact))
}

/// Writes the changes, and returns the numbers of files and fixes. One to a protected file is printed and taken back.
pub fn save(workspace: &mut super::workspace::Workspace, changes: Vec<Change>) -> Result<(usize, usize)> {
    let (tree, mut saved, mut fixes, mut undone) = (&workspace.project.tree, 0, 0, Vec::new());
    for Change { file, before, fixes: count } in changes {
        if let Some(why) = fix::protection(tree, file) {
            output::say(&format!("{} {why}", before.path));
            let _ = report::diff::write(&mut io::stderr(), &before, tree.source(file), false);
            undone.extend(before.edited(&[]).map(|bytes| (file, bytes)));
        } else {
            fix::save(tree, file, &before).map_err(|cause| Error::file("write", Path::new(&before.path), cause))?;
            (saved, fixes) = (saved + 1, fixes + count);
        }
    }
    if !undone.is_empty() {
        workspace.project.edit(undone, &workspace.settings);
    }
    Ok((saved, fixes))
}
