//! A system mounted at a directory. Links resolve inside it, and none of its programs is run.

use super::boundary::MOST_LINKS;
use super::disk;
use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Debug, Clone)]
pub struct Root {
    /// As the user gave it.
    pub shown: PathBuf,
    pub directory: PathBuf,
    read: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Root {
    pub fn open(directory: &Path) -> io::Result<Root> {
        directory.read_dir()?;
        Ok(Root {
            shown: directory.into(),
            directory: directory.canonicalize()?,
            read: Arc::default(),
        })
    }

    /// Where a path of the host lies on this disk.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut disk = self.directory.clone();
        let mut rest = path.to_owned();
        let mut links = 0;
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else {
                return Ok(disk);
            };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::RootDir => disk.clone_from(&self.directory),
                Component::ParentDir if disk != self.directory => drop(disk.pop()),
                Component::Normal(name) => {
                    disk.push(name);
                    if disk.symlink_metadata()?.is_symlink() {
                        links += 1;
                        if links > MOST_LINKS {
                            return Err(rustix::io::Errno::LOOP.into());
                        }
                        after = disk.read_link()?.join(after);
                        disk.pop();
                    }
                }
                _ => {}
            }
            rest = after;
        }
    }

    /// Like `resolve`, but a link at the end stays a link.
    pub fn entry(&self, path: &Path) -> Option<PathBuf> {
        Some(self.resolve(path.parent()?).ok()?.join(path.file_name()?))
    }

    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.entry(path)?.read_link().ok()
    }

    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let place = self.resolve(Path::new(path)).ok()?;
        self.read
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(place.clone());
        disk::whole(&place).ok()
    }

    /// Where the files that `bytes` was asked for lie on this disk.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        self.read
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(path)?).into_owned())
    }

    /// The entries of a directory as paths of the host, sorted.
    pub fn list(&self, directory: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let entries = self.resolve(directory.as_ref())?.read_dir()?;
        let mut paths: Vec<_> = entries
            .flatten()
            .map(|entry| directory.as_ref().join(entry.file_name()))
            .collect();
        paths.sort();
        Ok(paths)
    }

    /// The name of the file that a path finally leads to.
    pub fn final_name(&self, path: &str) -> Option<String> {
        Some(
            self.resolve(Path::new(path))
                .ok()?
                .file_name()?
                .to_string_lossy()
                .into_owned(),
        )
    }
}
