//! Lists the files of a directory of a repository.

use super::filter::{Filter, Ignores};
use super::{Entry, Listing, Store};
use std::path::Path;
use walkdir::WalkDir;

const NEVER_ENTERED: [&str; 5] = [".git", ".hg", ".svn", "node_modules", ".terraform"];

/// `project` is the directory above `top` that bounds it. Links to directories are noted, not followed.
pub fn directory(top: &Path, project: &str, filter: &Filter, listing: &mut Listing) {
    let mut ignores = Ignores::above(top, &filter.directory);
    let mut entries = WalkDir::new(top).into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) => {
                let path = cause.path().unwrap_or(top).to_string_lossy().into_owned();
                listing.unlisted.push((path, std::io::Error::from(cause).kind()));
                continue;
            }
        };
        let (place, is_dir) = (entry.path(), entry.file_type().is_dir() || entry.depth() == 0);
        let is_left_out = entry.depth() > 0
            && (NEVER_ENTERED.iter().any(|name| entry.file_name() == *name)
                || ignores.cover(place, is_dir, false)
                || filter.excludes(place, is_dir));
        match (is_dir, is_left_out) {
            (true, true) => entries.skip_current_dir(),
            (true, false) => ignores.enter(place),
            (false, false) => add(place, entry.file_type().is_file(), project, listing),
            (false, true) => {}
        }
    }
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
