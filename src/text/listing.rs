//! The files that a run may look at, before any of them is read.

use super::boundary::Boundary;
use super::root::Root;
use foldhash::HashMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

/// A position in `Listing::roots`.
pub type HostId = usize;

#[derive(Debug, Clone)]
pub enum Store {
    /// A regular file at the entry's path.
    Regular,
    /// A link, a pipe, or a file that has not been looked at.
    Other(PathBuf),
    /// A file of a host, whose path it is there.
    Host(HostId),
    /// With its mode, if it has one.
    Memory(Arc<[u8]>, Option<u32>),
    /// Made from other files.
    Derived,
}

#[derive(Debug, Clone)]
pub struct Entry {
    /// Absolute.
    pub path: String,
    /// The length of the project's directory in the path.
    pub project: usize,
    pub store: Store,
    /// Where it finally leads, if it is a link.
    pub link: Option<String>,
}

impl Entry {
    pub fn project(&self) -> &str {
        &self.path[..self.project]
    }

    pub fn in_project(&self) -> &str {
        self.path[self.project..].trim_start_matches('/')
    }

    pub fn is_on_host(&self) -> bool {
        self.host().is_some()
    }

    pub fn host(&self) -> Option<HostId> {
        match self.store {
            Store::Host(host) => Some(host),
            _ => None,
        }
    }

    pub fn on_host(host: HostId, path: String) -> Entry {
        Entry {
            path,
            project: 0,
            store: Store::Host(host),
            link: None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct DirectoryLink {
    pub path: String,
    /// The length of the project's directory in the path.
    pub project: usize,
    pub target: String,
}

/// The files that a run may look at, and the paths that the user named.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub directory_links: Vec<DirectoryLink>,
    /// Links that lead out of their project, and so nowhere.
    pub outward_links: Vec<String>,
    /// Directories that could not be read.
    pub unlisted: Vec<(String, ErrorKind)>,
    /// Each named path, and how it was written.
    pub named: HashMap<String, String>,
    pub named_on_host: HashMap<String, String>,
    pub working_directory: String,
    /// The projects that hold a `.git`.
    pub repositories: Vec<String>,
    pub roots: Vec<Arc<Root>>,
    /// The roots are the hosts of `--fleet`, however many.
    pub is_fleet: bool,
    /// The entries of a fleet that could not be opened, each with the cause.
    pub lost_hosts: Vec<(String, String)>,
    /// Projects that are listed in part. Their other files are looked for when asked for.
    pub partial: Vec<String>,
}

impl Listing {
    /// Takes out every link that leads out of its project.
    pub(super) fn confine(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain_mut(|entry| self.admits(entry));
        self.entries = entries;
        for link in std::mem::take(&mut self.directory_links) {
            match Boundary::of(&link.path[..link.project]).inside(&link.target) {
                Some(target) => self.directory_links.push(DirectoryLink { target, ..link }),
                None => self.outward_links.push(link.path),
            }
        }
        self.outward_links.sort();
        self.outward_links.dedup();
    }

    fn admits(&mut self, entry: &mut Entry) -> bool {
        let Some(target) = entry.link.as_deref() else {
            return true;
        };
        // Nothing can be read from `/dev/null`, and a link to it masks a unit.
        if entry.is_on_host() || target == "/dev/null" {
            return true;
        }
        if let Some(inside) = Boundary::of(entry.project()).inside(target) {
            entry.link = (inside != entry.path).then_some(inside);
            return true;
        }
        // Outside a repository the project is what was named, wherever that leads.
        let is_in_repository = self.repositories.iter().any(|top| top == entry.project());
        if !is_in_repository && self.named.contains_key(&entry.path) {
            return true;
        }
        self.outward_links.push(entry.path.clone());
        false
    }
}
