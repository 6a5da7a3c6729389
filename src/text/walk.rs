//! Lists the files of a directory of a repository.

use super::boundary::{Boundary, destination};
use super::filter::{Filter, Ignores};
use super::{DirectoryLink, Entry, Listing, Store, parallel};
use std::fs::FileType;
use std::path::{Path, PathBuf};

pub const NEVER_ENTERED: [&str; 5] = [".git", ".hg", ".svn", "node_modules", ".terraform"];
const DIRECTORIES_PER_THREAD: usize = 32;

/// A directory that is yet to be listed, with the `.gitignore` files above it.
type Waiting = (PathBuf, Ignores);

/// `project` is the directory above `top` that bounds it. Links to directories are noted, not followed.
pub fn directory(
    top: &Path,
    project: &str,
    filter: &Filter,
    threads: Option<usize>,
    listing: &mut Listing,
) {
    if !Boundary::of(project).holds(top) {
        listing
            .outward_links
            .push(top.to_string_lossy().into_owned());
        return;
    }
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
fn content(
    (directory, above): &Waiting,
    project: &str,
    filter: &Filter,
) -> (Listing, Vec<Waiting>) {
    let mut listing = Listing::default();
    let mut children = Vec::new();
    if let Err(cause) = read_children(directory, &mut children) {
        listing
            .unlisted
            .push((directory.to_string_lossy().into_owned(), cause.kind()));
    }
    let mut ignores = above.clone();
    if children
        .iter()
        .any(|(place, _)| place.ends_with(".gitignore"))
    {
        ignores.enter(directory);
    }
    let mut inner = Vec::new();
    for (place, kind) in children {
        let is_left_out = place
            .file_name()
            .is_some_and(|own| NEVER_ENTERED.iter().any(|name| own == *name))
            || ignores.cover(&place, kind.is_dir(), false)
            || filter.excludes(&place, kind.is_dir());
        if is_left_out {
            continue;
        }
        if kind.is_dir() {
            inner.push((place, ignores.clone()));
        } else if kind.is_file()
            && let Some(path) = place.to_str()
        {
            listing.entries.push(Entry {
                path: path.into(),
                project: project.len(),
                store: Store::Regular,
                link: None,
            });
        } else {
            add(&place, project, &mut listing);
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

/// Lists one path, which may be a link or lie behind one.
pub fn add(place: &Path, project: &str, listing: &mut Listing) {
    let path = place.to_string_lossy().into_owned();
    let target = destination(place);
    let link = (target != place).then(|| target.to_string_lossy().into_owned());
    match link {
        Some(link) if target.is_dir() => listing.directory_links.push(DirectoryLink {
            path,
            project: project.len(),
            target: link,
        }),
        _ => listing.entries.push(Entry {
            path,
            project: project.len(),
            store: Store::Other(place.into()),
            link,
        }),
    }
}
