//! A system that is mounted at a directory or packed in a snapshot. Links resolve inside it, and none of its programs is run.

use super::archive::{self, Archive};
use super::boundary::MOST_LINKS;
use super::disk;
use super::record::{Kind, Node, Record};
use rustix::io::Errno;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Debug)]
pub struct Root {
    /// As the user gave it.
    pub shown: PathBuf,
    backing: Backing,
    /// Each answer is asked for once. What has gathered here is what a snapshot must hold.
    record: Mutex<Record>,
}

#[derive(Debug)]
enum Backing {
    Directory(PathBuf),
    Snapshot(archive::Contents),
}

impl Root {
    pub fn open(place: &Path) -> io::Result<Root> {
        let (backing, record) = if place.is_file() {
            let Archive { record, contents } = archive::read(place)?;
            (Backing::Snapshot(contents), record)
        } else {
            place.read_dir()?;
            (Backing::Directory(place.canonicalize()?), Record::default())
        };
        Ok(Root {
            shown: place.into(),
            backing,
            record: record.into(),
        })
    }

    /// `None` for a snapshot.
    pub fn directory(&self) -> Option<&Path> {
        match &self.backing {
            Backing::Directory(directory) => Some(directory),
            Backing::Snapshot(_) => None,
        }
    }

    /// Whether it is the machine that runs cronlint.
    pub fn is_own(&self) -> bool {
        self.directory() == Some(Path::new("/"))
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A path of the host as reports give it.
    pub fn show(&self, path: &Path) -> PathBuf {
        self.shown.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// `real` holds no link.
    fn disk_place(&self, real: &Path) -> Option<PathBuf> {
        Some(self.directory()?.join(real.strip_prefix("/").ok()?))
    }

    /// What lies at a path whose directories are no links.
    fn node(&self, real: &Path) -> io::Result<Node> {
        if let Some(known) = self.record().node(real) {
            return known;
        }
        let place = self.disk_place(real).ok_or_else(archive::not_held)?;
        let node = Node::at(&place);
        self.record().note(real, &node);
        node
    }

    /// The path of the host that a path finally leads to, and what lies there.
    pub fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Node)> {
        let mut real = PathBuf::from("/");
        let mut rest = path.to_owned();
        for _ in 0..=MOST_LINKS {
            let mut parts = rest.components();
            let target = loop {
                match parts.next() {
                    None => return self.node(&real).map(|node| (real, node)),
                    Some(Component::RootDir) => real = "/".into(),
                    Some(Component::ParentDir) => drop(real.pop()),
                    Some(Component::Normal(name)) => {
                        real.push(name);
                        if let Kind::Link(target) = self.node(&real)?.kind {
                            break target;
                        }
                    }
                    Some(_) => {}
                }
            };
            rest = Path::new(&target).join(parts.as_path());
            real.pop();
        }
        Err(Errno::LOOP.into())
    }

    pub fn is_directory(&self, path: &Path) -> bool {
        self.resolve(path)
            .is_ok_and(|(_, node)| node.kind == Kind::Directory)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.resolve(path)
            .is_ok_and(|(_, node)| node.kind == Kind::File)
    }

    /// Where a path of the host lies on this disk.
    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        self.disk_place(&self.resolve(path).ok()?.0)
    }

    /// Like `resolve`, but a link at the end stays a link.
    pub fn entry(&self, path: &Path) -> Option<Node> {
        let (directory, _) = self.resolve(path.parent()?).ok()?;
        self.node(&directory.join(path.file_name()?)).ok()
    }

    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        match self.entry(path)?.kind {
            Kind::Link(target) => Some(target.into()),
            _ => None,
        }
    }

    /// `None` if its beginning shows that the rest is not worth reading.
    pub fn read(
        &self,
        path: &Path,
        is_plausible: impl Fn(&[u8]) -> bool,
    ) -> io::Result<Option<Vec<u8>>> {
        let (real, node) = self.resolve(path)?;
        let bytes = match &self.backing {
            _ if node.kind != Kind::File => Err(disk::not_regular()),
            Backing::Snapshot(contents) => contents.file(&real, &self.record()),
            Backing::Directory(_) => {
                let place = self.disk_place(&real).unwrap_or_default();
                disk::job_file(&place, true, is_plausible)
            }
        };
        self.record().note_reading(&real, &bytes);
        bytes
    }

    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        self.read(Path::new(path), |_| true).ok()?
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(path)?).into_owned())
    }

    /// The entries of a directory as paths of the host, sorted.
    pub fn list(&self, directory: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let (real, _) = self.resolve(directory.as_ref())?;
        let known = self.record().names(&real);
        let names = known.unwrap_or_else(|| self.names_on_disk(&real))?;
        Ok(names
            .iter()
            .map(|name| directory.as_ref().join(name))
            .collect())
    }

    fn names_on_disk(&self, real: &Path) -> io::Result<Vec<String>> {
        let place = self.disk_place(real).ok_or_else(archive::not_held)?;
        let names = place.read_dir().map(|entries| {
            let names = entries
                .flatten()
                .map(|entry| entry.file_name().to_string_lossy().into_owned());
            let mut names = Vec::from_iter(names);
            names.sort();
            names
        });
        self.record().note_listing(real, &names);
        names
    }

    /// The name of the file that a path finally leads to.
    pub fn final_name(&self, path: &str) -> Option<String> {
        let (real, _) = self.resolve(Path::new(path)).ok()?;
        Some(real.file_name()?.to_string_lossy().into_owned())
    }
}
