//! What a host's file system has answered. A snapshot stores it as its index.

use foldhash::HashMap;
use rustix::io::Errno;
use serde::{Deserialize, Serialize, Serializer};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    File,
    Directory,
    /// With its target.
    Link(String),
    Other,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub uid: u32,
    pub gid: u32,
    /// The permission bits.
    pub mode: u32,
    pub links: u64,
    pub modified: i64,
}

/// Why there was no answer.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    Absent,
    Denied,
    TooLarge,
    /// Its beginning showed that it holds no job and is no script.
    PassedOver,
}

/// Each path is absolute, and none of its directories is a link.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(serialize_with = "sorted")]
    nodes: HashMap<String, Node>,
    /// What could not be looked at.
    #[serde(serialize_with = "sorted")]
    unseen: HashMap<String, Refusal>,
    #[serde(serialize_with = "sorted")]
    listings: HashMap<String, Vec<String>>,
    /// The files and directories that could not be opened, or were not read to their end.
    #[serde(serialize_with = "sorted")]
    unread: HashMap<String, Refusal>,
    #[serde(skip)]
    read: Vec<String>,
}

fn sorted<S: Serializer>(
    map: &HashMap<String, impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(map).serialize(serializer)
}

impl Node {
    pub fn at(place: &Path) -> io::Result<Node> {
        let metadata = place.symlink_metadata()?;
        let kind = if metadata.is_symlink() {
            Kind::Link(place.read_link()?.to_string_lossy().into_owned())
        } else if metadata.is_dir() {
            Kind::Directory
        } else if metadata.is_file() {
            Kind::File
        } else {
            Kind::Other
        };
        Ok(Node {
            kind,
            uid: metadata.uid(),
            gid: metadata.gid(),
            mode: metadata.mode() & 0o7777,
            links: metadata.nlink(),
            modified: metadata.mtime(),
        })
    }
}

impl Refusal {
    /// `None` for a failure that may pass.
    fn of(cause: &io::Error) -> Option<Refusal> {
        match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Some(Refusal::Absent),
            ErrorKind::PermissionDenied => Some(Refusal::Denied),
            ErrorKind::FileTooLarge => Some(Refusal::TooLarge),
            _ => None,
        }
    }

    pub fn error(self) -> io::Error {
        match self {
            Refusal::Absent => Errno::NOENT.into(),
            Refusal::Denied => Errno::ACCESS.into(),
            Refusal::TooLarge => super::disk::too_large(),
            Refusal::PassedOver => super::archive::not_held(),
        }
    }
}

impl Record {
    /// `None` if it was never asked.
    pub fn node(&self, path: &Path) -> Option<io::Result<Node>> {
        let key = path.to_string_lossy();
        if let Some(node) = self.nodes.get(&*key) {
            return Some(Ok(node.clone()));
        }
        if let Some(refusal) = self.unseen.get(&*key) {
            return Some(Err(refusal.error()));
        }
        let siblings = self.listings.get(&*path.parent()?.to_string_lossy())?;
        let name = path.file_name()?.to_string_lossy();
        let is_listed = siblings
            .binary_search_by(|sibling| sibling.as_str().cmp(&name))
            .is_ok();
        (!is_listed).then(|| Err(Refusal::Absent.error()))
    }

    pub fn names(&self, directory: &Path) -> Option<io::Result<Vec<String>>> {
        match self.listings.get(&*directory.to_string_lossy()) {
            Some(names) => Some(Ok(names.clone())),
            None => Some(Err(self.refusal(directory)?.error())),
        }
    }

    pub fn refusal(&self, path: &Path) -> Option<Refusal> {
        self.unread.get(&*path.to_string_lossy()).copied()
    }

    /// The files that were read to their end, sorted.
    pub fn files_read(&self) -> Vec<String> {
        let mut files = self.read.clone();
        files.sort();
        files.dedup();
        files
    }

    pub fn note(&mut self, path: &Path, answer: &io::Result<Node>) {
        let key = path.to_string_lossy().into_owned();
        match answer {
            Ok(node) => self.nodes.extend([(key, node.clone())]),
            Err(cause) => self
                .unseen
                .extend(Refusal::of(cause).map(|refusal| (key, refusal))),
        }
    }

    pub fn note_listing(&mut self, directory: &Path, answer: &io::Result<Vec<String>>) {
        let key = directory.to_string_lossy().into_owned();
        match answer {
            Ok(names) => self.listings.extend([(key, names.clone())]),
            Err(cause) => self
                .unread
                .extend(Refusal::of(cause).map(|refusal| (key, refusal))),
        }
    }

    pub fn note_reading(&mut self, file: &Path, answer: &io::Result<Option<Vec<u8>>>) {
        let key = file.to_string_lossy().into_owned();
        match answer {
            Ok(Some(_)) => self.read.push(key),
            Ok(None) => self.unread.extend([(key, Refusal::PassedOver)]),
            Err(cause) => self
                .unread
                .extend(Refusal::of(cause).map(|refusal| (key, refusal))),
        }
    }
}
