//! The places of a host in which its schedulers look for jobs.

use crate::model::{Host, SkipReason, Skipped};
use crate::read::discover::classify::SCRIPT_DIRECTORIES;
use crate::read::discover::scope::{Scope, Search, key};
use crate::read::host::{Machine, UNIT_TREES};
use crate::text::error::{Error, Result};
use crate::text::filter::absolute;
use crate::text::{Entry, Store};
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

/// Lists every standard place, and whatever else was named. `named` has each place with how the user wrote it.
pub fn list(
    search: &Search,
    machine: &Machine,
    named: &[(PathBuf, &Path)],
    scope: &mut Scope,
) -> Result<()> {
    scope.listing.root = Some(machine.root.clone());
    let mut seen = foldhash::HashSet::default();
    for (place, given) in named {
        let disk = machine
            .resolve(place)
            .map_err(|cause| Error::file("read", given, cause))?;
        scope
            .listing
            .named_on_host
            .insert(key(place), given.to_string_lossy().into());
        if disk.is_dir() {
            disk.read_dir()
                .map_err(|cause| Error::file("read", given, cause))?;
        } else if search.expects_crontabs {
            scope.forced.push(key(place));
        }
        if place != Path::new("/") {
            seen.insert(disk);
            visit(search, machine, place, DEPTH + 2, scope);
        }
    }
    for place in cron_places().chain(machine.unit_directories()) {
        // Alpine's spool is a link to `/etc/crontabs`.
        if machine.resolve(&place).is_ok_and(|disk| seen.insert(disk))
            || machine.stat(&key(&place)).is_err()
        {
            visit(search, machine, &place, DEPTH, scope);
        }
    }
    for home in machine.list("/home").unwrap_or_default() {
        if machine
            .stat(&home.join(".config").to_string_lossy())
            .is_err()
        {
            skip(
                machine,
                &home,
                "this user's timers cannot be read with these rights".into(),
                scope,
            );
        }
    }
    Ok(())
}

fn skip(machine: &Machine, place: &Path, reason: String, scope: &mut Scope) {
    if place
        .ancestors()
        .any(|above| scope.listing.named_on_host.contains_key(&key(above)))
    {
        let path = machine
            .shown
            .join(place.strip_prefix("/").unwrap_or(place))
            .to_string_lossy()
            .into();
        scope.skipped.push(Skipped {
            path,
            reason: SkipReason::Unread(reason),
        });
    }
}

/// The place on the host that a path of the command line names, if it names one.
pub fn place_on(search: &Search, machine: &Machine, path: &Path) -> Option<PathBuf> {
    let whole = absolute(&search.filter.directory, path);
    let below = whole
        .strip_prefix(&machine.directory)
        .or(whole.strip_prefix(absolute(&search.filter.directory, &machine.shown)));
    let place = below.map(|below| Path::new("/").join(below)).ok();
    match place {
        Some(place) if search.rooted || is_own_scheduler_path(&place) => Some(place),
        None if path.is_absolute() && (is_own_scheduler_path(path) || !path.exists()) => {
            Some(whole)
        }
        _ => None,
    }
}

fn visit(search: &Search, machine: &Machine, place: &Path, depth: usize, scope: &mut Scope) {
    let is_dir = machine.resolve(place).is_ok_and(|disk| disk.is_dir());
    let link = machine.link_target(place);
    if search.filter.excludes(
        &machine
            .directory
            .join(place.strip_prefix("/").unwrap_or(place)),
        is_dir,
    ) {
        return;
    }
    if !is_dir {
        if !link.is_some_and(|target| is_alias(place, &target)) {
            scope.listing.entries.push(Entry {
                path: key(place),
                project: 0,
                store: Store::Host,
                link: None,
            });
        }
        return;
    }
    let is_at_spool = ["atjobs", "atspool", "lastrun"]
        .iter()
        .any(|name| place.ends_with(name));
    if depth == 0 || is_at_spool || (link.is_some() && depth < DEPTH) {
        return;
    }
    match machine.list(place) {
        Ok(entries) => entries
            .iter()
            .for_each(|entry| visit(search, machine, entry, depth - 1, scope)),
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => skip(
            machine,
            place,
            "it cannot be read with this user's rights".into(),
            scope,
        ),
        Err(cause) => skip(machine, place, cause.to_string(), scope),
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
