//! A directory whose entries are hosts.

use super::Machine;
use crate::schedule::Zones;
use crate::text::parallel;
use crate::text::root::Root;
use foldhash::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const SNAPSHOT_SUFFIXES: [&str; 3] = [".tar.gz", ".tgz", ".gz"];
/// Opening this many outweighs the start of a thread.
pub const HOSTS_PER_THREAD: usize = 4;

#[derive(Default)]
pub struct Fleet {
    /// In the order of their entries.
    pub machines: Vec<Machine>,
    /// The entries that could not be opened, with the cause.
    pub lost: Vec<(PathBuf, String)>,
    /// Files that are no snapshots, such as a README.
    pub others: Vec<PathBuf>,
}

impl Fleet {
    pub fn open(directory: &Path, zones: &Zones, threads: Option<usize>) -> io::Result<Fleet> {
        let entries = directory
            .read_dir()?
            .map(|entry| Ok(directory.join(entry?.file_name())));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| !entry_name(entry).starts_with('.'));
        entries.sort();
        let (hosts, others): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|entry| stands_for_host(entry));
        let threads = parallel::threads_for(threads, hosts.len() / HOSTS_PER_THREAD);
        let opened = parallel::map(threads, &hosts, |entry| open_host(entry, zones));
        let mut fleet = Fleet {
            others,
            ..Fleet::default()
        };
        for (entry, machine) in hosts.into_iter().zip(opened) {
            match machine {
                Ok(machine) => fleet.machines.push(machine),
                Err(cause) => fleet.lost.push((entry, cause.to_string())),
            }
        }
        fleet.tell_apart();
        Ok(fleet)
    }

    /// Clones of one image share their `/etc/hostname`.
    fn tell_apart(&mut self) {
        let mut counts = HashMap::<_, usize>::default();
        for machine in &self.machines {
            *counts.entry(machine.name.clone()).or_default() += 1;
        }
        for machine in &mut self.machines {
            if machine.name.is_none() || counts[&machine.name] > 1 {
                machine.name = Some(host_name(&machine.shown));
            }
        }
    }
}

fn entry_name(entry: &Path) -> String {
    entry
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn host_name(entry: &Path) -> String {
    let name = entry_name(entry);
    let bare = SNAPSHOT_SUFFIXES
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix));
    bare.unwrap_or(&name).into()
}

/// A snapshot under any name begins as gzip does.
fn stands_for_host(entry: &Path) -> bool {
    let is_gzip = || {
        let mut head = [0; 2];
        let read = std::fs::File::open(entry)
            .and_then(|mut file| io::Read::read_exact(&mut file, &mut head));
        read.is_ok() && head == [0x1f, 0x8b]
    };
    !entry.is_file() || host_name(entry) != entry_name(entry) || is_gzip()
}

fn open_host(entry: &Path, zones: &Zones) -> io::Result<Machine> {
    let root = Root::open(entry)?;
    if !["/etc", "/var/spool"]
        .iter()
        .any(|tree| root.is_directory(Path::new(tree)))
    {
        return Err(io::Error::other(
            "it has no `etc`, so it is no root of a host",
        ));
    }
    Ok(Machine::of(Arc::new(root), zones))
}
