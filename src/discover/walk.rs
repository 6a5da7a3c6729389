//! Files and directories of a repository.

use super::filter::{Ignores, absolute};
use super::{Candidate, Found, Search};
use crate::error::{Error, Result};
use std::path::Path;
use walkdir::WalkDir;

const NEVER_ENTERED: [&str; 4] = [".git", ".hg", ".svn", "node_modules"];

pub fn named(search: &Search, path: &Path, found: &mut Found) -> Result<()> {
    let is_dir = path.metadata().map_err(|cause| Error::file("read", path, cause))?.is_dir();
    let (shown, place) = (path.to_string_lossy().into_owned(), absolute(&search.filter.directory, path));
    if search.filter.excludes(&place, is_dir) {
        found.skip(shown, "it is excluded");
    } else if is_dir {
        directory(search, path, found)?;
    } else if Ignores::above(&place, &search.filter.directory).cover(&place, false, true) {
        found.skip(shown, "`.gitignore` covers it");
    } else {
        search.add(Candidate { shown, place, live: false, named: true, companion: false }, found)?;
    }
    Ok(())
}

/// Links to directories are not followed, so no loop can arise.
pub fn directory(search: &Search, given: &Path, found: &mut Found) -> Result<()> {
    let top = absolute(&search.filter.directory, given);
    let mut ignores = Ignores::above(&top, &search.filter.directory);
    let shown = |place: &Path| given.join(place.strip_prefix(&top).unwrap_or(place)).to_string_lossy().into_owned();
    let mut entries = WalkDir::new(&top).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) if cause.depth() == 0 => {
                return Err(Error::file("read", given, std::io::Error::from(cause).kind()));
            }
            Err(cause) => {
                let path = shown(cause.path().unwrap_or(&top));
                found.skip(path, format!("the directory cannot be read: {}", std::io::Error::from(cause).kind()));
                continue;
            }
        };
        let (place, is_dir) = (entry.path(), entry.file_type().is_dir() || entry.depth() == 0);
        let is_left_out = entry.depth() > 0
            && (NEVER_ENTERED.iter().any(|name| entry.file_name() == *name)
                || ignores.cover(place, is_dir, false)
                || search.filter.excludes(place, is_dir));
        match (is_dir, is_left_out) {
            (true, true) => entries.skip_current_dir(),
            (true, false) => ignores.enter(place),
            (false, false) if !(entry.path_is_symlink() && is_redundant_link(place, &top)) => {
                search.add(
                    Candidate { shown: shown(place), place: place.into(), live: false, named: false, companion: false },
                    found,
                )?;
            }
            (false, _) => {}
        }
    }
    Ok(())
}

/// It leads to a directory, or to a file of the same name that the walk meets anyway.
fn is_redundant_link(link: &Path, top: &Path) -> bool {
    let is_scheduler_place =
        || link.parent().and_then(Path::file_name).is_some_and(|name| name.to_string_lossy().starts_with("cron."));
    link.canonicalize().is_ok_and(|target| {
        target.is_dir() || (target.starts_with(top) && target.file_name() == link.file_name() && !is_scheduler_place())
    })
}
