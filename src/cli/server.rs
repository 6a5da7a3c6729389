//! `cronlint server`

use super::options::Files;
use super::output::Output;
use super::workspace::Workspace;
use crate::model::Settings;
use crate::read::Project;
use crate::text::error::Result;
use crate::text::{Entry, Store, path};
use std::path::Path;

pub fn execute() -> Result<()> {
    crate::server::serve(&load)
}

/// As `cronlint FILE...` reads them, with the editor's text in the place of the saved one.
fn load(documents: &[(&str, &str)]) -> Result<(Project, Settings)> {
    let (saved, unsaved): (Vec<_>, Vec<_>) = documents
        .iter()
        .map(|(name, _)| *name)
        .partition(|name| Path::new(name).is_file());
    let files = |names: &[&str]| Files {
        paths: names.iter().map(Into::into).collect(),
        ..Files::default()
    };
    let mut workspace = Workspace::configure(
        &files(&[&saved[..], &unsaved].concat()),
        &Default::default(),
        &Output::silent(),
    )?;
    // A host's files are judged like a project's, since what is typed is not installed yet.
    workspace.hosts = Default::default();
    let mut scope = if saved.is_empty() {
        Default::default()
    } else {
        workspace.scope(&files(&saved))?
    };
    for name in unsaved {
        scope.listing.entries.push(Entry {
            path: name.into(),
            project: path::parent(name).len(),
            store: Store::Regular,
            link: None,
        });
        scope.listing.named.insert(name.into(), name.into());
    }
    for entry in &mut scope.listing.entries {
        if let Some((_, text)) = documents.iter().find(|(name, _)| *name == entry.path) {
            entry.store = Store::Memory(
                text.as_bytes().into(),
                crate::text::disk::mode(Path::new(&entry.path)),
            );
        }
    }
    workspace.load(scope)?;
    Ok((workspace.project, workspace.settings))
}
