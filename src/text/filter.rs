//! Patterns in gitignore syntax: `exclude`, `[[hosts]]` paths and `.gitignore` files.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Patterns that are relative to one directory.
pub struct Patterns(Gitignore);

impl Patterns {
    pub fn new<'p>(
        base: &Path,
        patterns: impl IntoIterator<Item = &'p str>,
    ) -> Result<Patterns, String> {
        let mut patterns = patterns.into_iter().peekable();
        if patterns.peek().is_none() {
            return Ok(Patterns(Gitignore::empty()));
        }
        let mut builder = GitignoreBuilder::new(base);
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            let anchored = pattern
                .strip_prefix('.')
                .filter(|rest| rest.starts_with('/'))
                .unwrap_or(pattern);
            builder
                .add_line(None, anchored)
                .map_err(|error| error.to_string())?;
        }
        builder
            .build()
            .map(Patterns)
            .map_err(|error| error.to_string())
    }

    /// `path` is absolute. Outside the base directory only patterns for plain names can match.
    pub fn matches(&self, path: &Path, is_dir: bool) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let relative = path
            .strip_prefix(self.0.path())
            .or(path.strip_prefix("/"))
            .unwrap_or(path);
        !relative.as_os_str().is_empty()
            && self
                .0
                .matched_path_or_any_parents(relative, is_dir)
                .is_ignore()
    }
}

/// What the user left out.
pub struct Filter {
    pub directory: PathBuf,
    pub excluded: Vec<Patterns>,
}

impl Filter {
    pub fn excludes(&self, path: &Path, is_dir: bool) -> bool {
        self.excluded
            .iter()
            .any(|patterns| patterns.matches(path, is_dir))
    }
}

/// `path` from `base`, with `.` and `..` worked out by name alone.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut whole = base.to_path_buf();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            Component::CurDir => {}
            _ => whole.push(part),
        }
    }
    whole
}

/// The `.gitignore` files in force, outermost first.
#[derive(Clone, Default)]
pub struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    /// Those of the directories above `path`, up to the top of its repository or else to `fallback`.
    pub fn above(path: &Path, fallback: &Path) -> Ignores {
        let top = path
            .ancestors()
            .find(|directory| directory.join(".git").exists())
            .unwrap_or(fallback);
        let mut directories: Vec<_> = path
            .ancestors()
            .skip(1)
            .take_while(|directory| directory.starts_with(top))
            .collect();
        directories.reverse();
        let mut ignores = Ignores::default();
        for directory in directories {
            ignores.enter(directory);
        }
        ignores
    }

    /// `directory` lies below those that were entered before.
    pub fn enter(&mut self, directory: &Path) {
        let file = directory.join(".gitignore");
        // Git does not follow a link here either.
        if file.symlink_metadata().is_ok_and(|file| file.is_file()) {
            self.0.push(Arc::new(Gitignore::new(file).0));
        }
    }

    /// `path` lies below the entered directories. With `parents`, a file is also ignored if a directory above it is.
    pub fn cover(&self, path: &Path, is_dir: bool, parents: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| {
            if parents {
                file.matched_path_or_any_parents(path, is_dir)
            } else {
                file.matched(path, is_dir)
            }
        });
        verdicts
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
