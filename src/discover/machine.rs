//! A system mounted at a directory. Links resolve inside it, and none of its programs is run.

use super::read;
use crate::model::{Account, Host, Stat};
use crate::schedule::daemon::Shell;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// The kernel's own limit on links in one path.
const MOST_LINKS: usize = 40;

pub struct Machine {
    /// As the user gave it.
    pub shown: PathBuf,
    pub root: PathBuf,
    accounts: Option<Vec<Account>>,
    sh: OnceCell<Option<Shell>>,
    enabled: OnceCell<BTreeSet<String>>,
}

impl Machine {
    pub fn open(root: &Path) -> io::Result<Machine> {
        root.read_dir()?;
        let mut machine = Machine {
            shown: root.into(),
            root: root.canonicalize()?,
            accounts: None,
            sh: OnceCell::new(),
            enabled: OnceCell::new(),
        };
        machine.accounts = machine.text("/etc/passwd").map(|text| text.lines().filter_map(account).collect());
        Ok(machine)
    }

    /// Where a path of the host lies on this disk.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let (mut disk, mut rest, mut links) = (self.root.clone(), path.to_owned(), 0);
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return Ok(disk) };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::RootDir => disk.clone_from(&self.root),
                Component::ParentDir if disk != self.root => drop(disk.pop()),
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
    fn entry(&self, path: &Path) -> Option<PathBuf> {
        Some(self.resolve(path.parent()?).ok()?.join(path.file_name()?))
    }

    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.entry(path)?.read_link().ok()
    }

    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        read::whole(&self.resolve(Path::new(path)).ok()?).ok()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(path)?).into_owned())
    }

    /// The entries of a directory as paths of the host, sorted.
    pub fn list(&self, directory: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let entries = self.resolve(directory.as_ref())?.read_dir()?;
        let mut paths: Vec<_> = entries.flatten().map(|entry| directory.as_ref().join(entry.file_name())).collect();
        paths.sort();
        Ok(paths)
    }

    /// The name of the file that a path finally leads to.
    pub fn final_name(&self, path: &str) -> Option<String> {
        Some(self.resolve(Path::new(path)).ok()?.file_name()?.to_string_lossy().into_owned())
    }

    fn enabled_units(&self) -> BTreeSet<String> {
        let entries = super::scan::unit_directories(self)
            .into_iter()
            .flat_map(|directory| self.list(directory).unwrap_or_default());
        let wants = entries.filter(|entry| entry.extension().is_some_and(|kind| kind == "wants" || kind == "requires"));
        let links = wants.flat_map(|directory| self.list(directory).unwrap_or_default());
        links.filter_map(|link| link.file_name()?.to_str().map(String::from)).collect()
    }
}

fn account(line: &str) -> Option<Account> {
    let columns: Vec<_> = line.split(':').collect();
    Some(Account { name: columns[0].into(), uid: columns.get(2)?.parse().ok()?, home: (*columns.get(5)?).into() })
}

impl Host for Machine {
    fn stat(&self, path: &str) -> io::Result<Option<Stat>> {
        let metadata = match self.resolve(Path::new(path)).and_then(|disk| disk.metadata()) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            other => other?,
        };
        let link = self
            .entry(Path::new(path))
            .and_then(|entry| entry.symlink_metadata().ok())
            .filter(|entry| entry.is_symlink());
        let (uid, gid, mode, links) = (metadata.uid(), metadata.gid(), metadata.mode() & 0o7777, metadata.nlink());
        Ok(Some(Stat { uid, gid, mode, links, is_dir: metadata.is_dir(), link_uid: link.map(|link| link.uid()) }))
    }

    fn accounts(&self) -> Option<&[Account]> {
        self.accounts.as_deref()
    }

    fn has_directory_service(&self) -> bool {
        let text = self.text("/etc/nsswitch.conf").unwrap_or_default();
        let sources = text.lines().filter_map(|line| line.strip_prefix("passwd:")).flat_map(str::split_whitespace);
        { sources }.any(|source| {
            matches!(
                source,
                "sss" | "ldap" | "nis" | "nisplus" | "winbind" | "extrausers" | "cache_oslogin" | "oslogin"
            )
        })
    }

    fn sh(&self) -> Option<Shell> {
        *self.sh.get_or_init(|| {
            // A trimmed image may keep the link and lack its target.
            let name = self
                .final_name("/bin/sh")
                .or_else(|| Some(self.link_target(Path::new("/bin/sh"))?.to_str()?.into()))?;
            Some(Shell::named(&name)).filter(|shell| *shell != Shell::Unknown)
        })
    }

    fn enabled_as(&self, unit: &str) -> Vec<String> {
        let is_it = |name: &&String| {
            *name == unit || crate::input::units::template_of(name).is_some_and(|template| template == unit)
        };
        self.enabled.get_or_init(|| self.enabled_units()).iter().filter(is_it).cloned().collect()
    }
}
