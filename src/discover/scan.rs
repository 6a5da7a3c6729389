//! The places of a host in which its schedulers look for jobs.

use super::classify::SCRIPT_DIRECTORIES;
use super::filter::absolute;
use super::{Candidate, Found, Machine, Search};
use crate::error::{Error, Result};
use crate::model::{FileKind, Host};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const CRON_PLACES: [&str; 7] = [
    "/etc/crontab",
    "/etc/anacrontab",
    "/etc/cron.d",
    "/etc/crontabs",
    "/var/spool/cron",
    "/var/cron/tabs",
    "/etc/periodic",
];
const UNIT_TREES: [&str; 5] =
    ["/etc/systemd", "/run/systemd", "/usr/local/lib/systemd", "/usr/lib/systemd", "/lib/systemd"];
const MANAGERS: [&str; 5] = ["system", "system.control", "transient", "generator", "user"];
/// Levels below a standard place that are looked at. It also ends any loop of links.
const DEPTH: usize = 2;

fn cron_places() -> impl Iterator<Item = PathBuf> {
    CRON_PLACES.iter().map(PathBuf::from).chain(SCRIPT_DIRECTORIES.iter().map(|name| Path::new("/etc").join(name)))
}

/// Whether an absolute path lies in the cron or systemd directories of the machine that runs cronlint.
pub fn is_own_scheduler_path(path: &Path) -> bool {
    cron_places().chain(UNIT_TREES.map(PathBuf::from)).any(|place| path.starts_with(place))
}

pub fn unit_directories(machine: &Machine) -> Vec<PathBuf> {
    let system = UNIT_TREES.iter().flat_map(|tree| MANAGERS.map(|manager| Path::new(tree).join(manager)));
    let homes = machine.accounts().unwrap_or_default().iter().map(|account| PathBuf::from(&account.home));
    let homes = homes.chain(machine.list("/home").unwrap_or_default());
    let personal = homes.flat_map(|home| [".config", ".local/share"].map(|tree| home.join(tree).join("systemd/user")));
    let mut seen = foldhash::HashSet::default();
    system.chain(personal).filter(|directory| machine.resolve(directory).is_ok_and(|disk| seen.insert(disk))).collect()
}

struct Scan<'a> {
    search: &'a Search<'a>,
    machine: &'a Machine,
    /// A place on the host, and how the user wrote it.
    top: (&'a Path, &'a Path),
    companion: bool,
}

pub fn standard_places(search: &Search, machine: &Machine, found: &mut Found) {
    let scan = Scan { search, machine, top: (Path::new("/"), &machine.shown), companion: false };
    let mut seen = foldhash::HashSet::default();
    for place in cron_places().chain(unit_directories(machine)) {
        // Alpine's spool is a link to `/etc/crontabs`.
        if machine.resolve(&place).is_ok_and(|disk| !seen.insert(disk)) || machine.lacks(&place.to_string_lossy()) {
            continue;
        }
        scan.visit(&place, DEPTH, found);
    }
    for home in machine.list("/home").unwrap_or_default() {
        if machine.stat(&home.join(".config").to_string_lossy()).is_err() {
            found.skip(scan.shown(&home), "this user's timers cannot be read with these rights");
        }
    }
}

/// The place on the host that a path of the command line names, if it names one.
pub fn place_on(search: &Search, machine: &Machine, path: &Path) -> Option<PathBuf> {
    let whole = absolute(&search.filter.directory, path);
    let below =
        whole.strip_prefix(&machine.root).or(whole.strip_prefix(absolute(&search.filter.directory, &machine.shown)));
    let place = below.map(|below| Path::new("/").join(below)).ok();
    match place {
        Some(place) if search.rooted || is_own_scheduler_path(&place) => Some(place),
        None if path.is_absolute() && (is_own_scheduler_path(path) || !path.exists()) => Some(whole),
        _ => None,
    }
}

pub fn named(search: &Search, machine: &Machine, given: &Path, place: &Path, found: &mut Found) -> Result<()> {
    if place == Path::new("/") {
        standard_places(search, machine, found);
        return Ok(());
    }
    let (disk, first) =
        (machine.resolve(place).map_err(|cause| Error::file("read", given, cause))?, found.inputs.len());
    if disk.is_dir() {
        disk.read_dir().map_err(|cause| Error::file("read", given, cause))?;
        Scan { search, machine, top: (place, given), companion: false }.visit(place, DEPTH + 2, found);
    } else {
        search.add(
            Candidate {
                shown: given.to_string_lossy().into(),
                place: place.into(),
                live: true,
                named: true,
                companion: false,
            },
            found,
        )?;
    }
    let has = |wanted: fn(&FileKind) -> bool| found.inputs[first..].iter().any(|input| wanted(&input.kind));
    let units = has(|kind| matches!(kind, FileKind::Unit(_))).then(|| unit_directories(machine));
    let callers =
        has(|kind| matches!(kind, FileKind::Script(_))).then(|| CRON_PLACES[..4].iter().map(PathBuf::from).collect());
    let scan = Scan { search, machine, top: (Path::new("/"), &machine.shown), companion: true };
    units.into_iter().chain(callers).flatten().for_each(|place| scan.visit(&place, DEPTH, found));
    Ok(())
}

impl Scan<'_> {
    fn shown(&self, place: &Path) -> String {
        self.top.1.join(place.strip_prefix(self.top.0).unwrap_or(place)).to_string_lossy().into_owned()
    }

    fn visit(&self, place: &Path, depth: usize, found: &mut Found) {
        let disk = self.machine.resolve(place);
        let is_dir = disk.as_ref().is_ok_and(|disk| disk.is_dir());
        let link = self.machine.link_target(place);
        if self.search.filter.excludes(&self.machine.root.join(place.strip_prefix("/").unwrap_or(place)), is_dir) {
            return;
        }
        if !is_dir {
            if !link.is_some_and(|target| is_alias(place, &target)) {
                let candidate = Candidate {
                    shown: self.shown(place),
                    place: place.into(),
                    live: true,
                    named: false,
                    companion: self.companion,
                };
                // Only a named file can fail the run.
                let _ = self.search.add(candidate, found);
            }
            return;
        }
        let is_at_spool = ["atjobs", "atspool", "lastrun"].iter().any(|name| place.ends_with(name));
        if depth == 0 || is_at_spool || (link.is_some() && depth < DEPTH) {
            return;
        }
        match self.machine.list(place) {
            Ok(entries) => entries.iter().for_each(|entry| self.visit(entry, depth - 1, found)),
            Err(_) if self.companion => {}
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                found.skip(self.shown(place), "it cannot be read with this user's rights")
            }
            Err(cause) => found.skip(self.shown(place), cause.to_string()),
        }
    }
}

/// A second name for a timer that is found under its own.
fn is_alias(link: &Path, target: &Path) -> bool {
    let is_in_unit_directory =
        target.parent().is_some_and(|parent| parent.as_os_str().is_empty() || parent.ends_with("systemd/system"));
    let is_timer =
        |path: &Path| path.extension().is_some_and(|kind| kind == "timer") && !path.to_string_lossy().contains('@');
    is_timer(link) && is_timer(target) && is_in_unit_directory && link.file_name() != target.file_name()
}
