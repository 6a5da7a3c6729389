//! Lists the files of a directory of a repository.

use super::filter::{Filter, Ignores};
use super::{Entry, Listing, Store, parallel};
use std::fs::FileType;
use std::path::{Path, PathBuf};

const NEVER_ENTERED: [&str; 5] = [".git", ".hg", ".svn", "node_modules", ".terraform"];
const DIRECTORIES_PER_THREAD: usize = 32;

/// A directory that is yet to be listed, with the `.gitignore` files above it.
type Waiting = (PathBuf, Ignores);

/// `project` is the directory above `top` that bounds it. Links to directories are noted, not followed.
pub fn directory(top: &Path, project: &str, filter: &Filter, threads: Option<usize>, listing: &mut Listing) {
    let mut level = vec![(top.to_owned(), Ignores::above(top, &filter.directory))];
    while !level.is_empty() {
        let threads = parallel::threads_for(threads, level.len() / DIRECTORIES_PER_THREAD);
        let parts = parallel::map(threads, &level, |waiting| content(waiting, project, filter));
        level.clear();
        for (mut part, mut inner) in parts {
            listing.entries.append(&mut part.entries);
            listing.directory_links.append(&mut part.directory_links);
            listing.unlisted.append(&mut part.unlisted);
            level.append(&mut inner);
        }
    }
}

/// The files and the directories in one directory.
fn content((directory, above): &Waiting, project: &str, filter: &Filter) -> (Listing, Vec<Waiting>) {
    let (mut listing, mut inner, mut ignores) = (Listing::default(), Vec::new(), above.clone());
    let mut children = Vec::new();
    if let Err(cause) = read_children(directory, &mut children) {
        listing.unlisted.push((directory.to_string_lossy().into_owned(), cause.kind()));
    }
    if children.iter().any(|(place, _)| place.ends_with(".gitignore")) {
        ignores.enter(directory);
    }
    for (place, kind) in children {
        let is_left_out = place.file_name().is_some_and(|own| NEVER_ENTERED.iter().any(|name| own == *name))
            || ignores.cover(&place, kind.is_dir(), false)
            || filter.excludes(&place, kind.is_dir());
        match (is_left_out, kind.is_dir()) {
            (true, _) => {}
            (false, true) => inner.push((place, ignores.clone())),
            (false, false) => add(&place, kind.is_file(), project, &mut listing),
        }
    }
    (listing, inner)
}

/// What was read before an error stays in `children`.
fn read_children(directory: &Path, children: &mut Vec<(PathBuf, FileType)>) -> std::io::Result<()> {
    for entry in directory.read_dir()? {
        let entry = entry?;
        children.push((entry.path(), entry.file_type()?));
    }
    Ok(())
}

pub fn add(place: &Path, is_regular: bool, project: &str, listing: &mut Listing) {
    let path = place.to_string_lossy().into_owned();
    let target = (!is_regular).then(|| place.canonicalize().ok().filter(|target| target != place)).flatten();
    let link = target.as_ref().map(|target| target.to_string_lossy().into_owned());
    if let Some(link) = link.as_ref().filter(|_| target.is_some_and(|target| target.is_dir())) {
        return listing.directory_links.push((path, link.clone()));
    }
    let store = if is_regular && place.to_str().is_some() { Store::Regular } else { Store::Other(place.into()) };
    listing.entries.push(Entry { path, project: project.len(), store, link });
}
