//! The places of a host in which its schedulers look for jobs.

use crate::model::{Host, SkipReason, Skipped};
use crate::read::discover::classify::SCRIPT_DIRECTORIES;
use crate::read::discover::scope::{Scope, Search, key};
use crate::read::host::fleet::HOSTS_PER_THREAD;
use crate::read::host::{Machine, UNIT_TREES};
use crate::text::error::{Error, Result};
use crate::text::filter::absolute;
use crate::text::{Entry, HostId, parallel};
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
/// Levels below a standard place that are looked at. It also ends any loop of links.
const DEPTH: usize = 2;

fn cron_places() -> impl Iterator<Item = PathBuf> {
    CRON_PLACES.iter().map(PathBuf::from).chain(
        SCRIPT_DIRECTORIES
            .iter()
            .map(|name| Path::new("/etc").join(name)),
    )
}

/// Whether an absolute path lies in the cron or systemd directories of the machine that runs cronlint.
pub fn is_own_scheduler_path(path: &Path) -> bool {
    cron_places()
        .chain(UNIT_TREES.map(PathBuf::from))
        .any(|place| path.starts_with(place))
}

/// What one host adds to a scope.
struct Visit<'v> {
    search: &'v Search<'v>,
    host: HostId,
    machine: &'v Machine,
    named: &'v [(PathBuf, &'v Path)],
    entries: Vec<Entry>,
    skipped: Vec<Skipped>,
}

/// Lists every standard place of each host, and whatever else was named. `named` has each place with how the user wrote it.
pub fn list(search: &Search, named: &[(PathBuf, &Path)], scope: &mut Scope) -> Result<()> {
    let machines = search.machines;
    scope.listing.roots = machines
        .iter()
        .map(|machine| machine.root.clone())
        .collect();
    scope.listing.is_fleet = search.is_fleet;
    for (place, given) in named {
        scope
            .listing
            .named_on_host
            .insert(key(place), given.to_string_lossy().into());
        // In a fleet, some hosts may lack it.
        if let [machine] = machines
            && !search.is_fleet
        {
            must_be_readable(machine, place).map_err(|cause| Error::file("read", given, cause))?;
        }
        if search.expects_crontabs {
            scope.forced.push(key(place));
        }
    }
    let threads = parallel::threads_for(search.threads, machines.len() / HOSTS_PER_THREAD);
    let visits = parallel::map(threads, &Vec::from_iter(0..machines.len()), |&host| {
        let mut visit = Visit {
            search,
            host,
            machine: &machines[host],
            named,
            entries: Vec::new(),
            skipped: Vec::new(),
        };
        visit.everything();
        visit
    });
    for mut visit in visits {
        scope.listing.entries.append(&mut visit.entries);
        scope.skipped.append(&mut visit.skipped);
    }
    Ok(())
}

fn must_be_readable(machine: &Machine, place: &Path) -> std::io::Result<()> {
    machine.resolve(place)?;
    if machine.is_directory(place) && place != Path::new("/") {
        machine.list(place)?;
    }
    Ok(())
}

/// The place on the host that a path of the command line names, if it names one.
pub fn place_on(search: &Search, machine: &Machine, path: &Path) -> Option<PathBuf> {
    let whole = absolute(&search.filter.directory, path);
    let shown = absolute(&search.filter.directory, &machine.shown);
    let mut tops = machine.directory().into_iter().chain([shown.as_path()]);
    let below = tops.find_map(|top| whole.strip_prefix(top).ok());
    match below.map(|below| Path::new("/").join(below)) {
        Some(place) if search.rooted || is_own_scheduler_path(&place) => Some(place),
        None if path.is_absolute() && (is_own_scheduler_path(path) || !path.exists()) => {
            Some(whole)
        }
        _ => None,
    }
}

impl Visit<'_> {
    fn everything(&mut self) {
        let machine = self.machine;
        let mut seen = foldhash::HashSet::default();
        for (place, _) in self
            .named
            .iter()
            .filter(|(place, _)| place != Path::new("/"))
        {
            if let Ok((real, _)) = machine.resolve(place) {
                seen.insert(real);
                self.enter(place, DEPTH + 2);
            }
        }
        for place in cron_places().chain(machine.unit_directories()) {
            // Alpine's spool is a link to `/etc/crontabs`.
            let is_new = machine
                .resolve(&place)
                .is_ok_and(|(real, _)| seen.insert(real));
            if is_new || machine.stat(&key(&place)).is_err() {
                self.enter(&place, DEPTH);
            }
        }
        for home in machine.list("/home").unwrap_or_default() {
            if machine
                .stat(&home.join(".config").to_string_lossy())
                .is_err()
            {
                self.skip(
                    &home,
                    "this user's timers cannot be read with these rights".into(),
                );
            }
        }
    }

    fn skip(&mut self, place: &Path, reason: String) {
        if self.named.iter().any(|(named, _)| place.starts_with(named)) {
            self.skipped.push(Skipped {
                path: self.machine.show(place).to_string_lossy().into(),
                reason: SkipReason::Unread(reason),
            });
        }
    }

    fn is_excluded(&self, place: &Path, is_dir: bool) -> bool {
        let filter = self.search.filter;
        filter.excludes(
            &absolute(&filter.directory, &self.machine.show(place)),
            is_dir,
        )
    }

    fn enter(&mut self, place: &Path, depth: usize) {
        let is_dir = self.machine.is_directory(place);
        let link = self.machine.link_target(place);
        if self.is_excluded(place, is_dir) {
            return;
        }
        if !is_dir {
            if !link.is_some_and(|target| is_alias(place, &target)) {
                self.entries.push(Entry::on_host(self.host, key(place)));
            }
            return;
        }
        let is_at_spool = ["atjobs", "atspool", "lastrun"]
            .iter()
            .any(|name| place.ends_with(name));
        if depth == 0 || is_at_spool || (link.is_some() && depth < DEPTH) {
            return;
        }
        match self.machine.list(place) {
            Ok(entries) => entries
                .iter()
                .for_each(|entry| self.enter(entry, depth - 1)),
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                self.skip(place, "it cannot be read with this user's rights".into())
            }
            Err(cause) => self.skip(place, cause.to_string()),
        }
    }
}

/// A second name for a timer that is found under its own.
fn is_alias(link: &Path, target: &Path) -> bool {
    let is_in_unit_directory = target
        .parent()
        .is_some_and(|parent| parent.as_os_str().is_empty() || parent.ends_with("systemd/system"));
    let is_timer = |path: &Path| {
        path.extension().is_some_and(|kind| kind == "timer")
            && !path.to_string_lossy().contains('@')
    };
    is_timer(link)
        && is_timer(target)
        && is_in_unit_directory
        && link.file_name() != target.file_name()
}
