//! The hosts of a run: none, the one of `--root`, or those of `--fleet`.

use super::options::Files;
use crate::model::{Host, Settings, SkipReason, Skipped};
use crate::read::Project;
use crate::read::discover::places;
use crate::read::discover::scope::{Scope, key};
use crate::read::host::fleet::Fleet;
use crate::read::host::{Machine, detect};
use crate::text::error::{Error, Result};
use crate::text::filter::absolute;
use crate::text::prose::{self, counted};
use crate::text::root::Root;
use crate::text::{Entry, Store};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub struct Hosts {
    pub machines: Vec<Arc<Machine>>,
    /// The entries of a fleet that could not be opened, with the cause.
    pub lost: Vec<(PathBuf, String)>,
    others: Vec<PathBuf>,
}

impl Hosts {
    /// A single host lends the run its zone data. `directory` is the working directory.
    pub fn open(files: &Files, directory: &Path, settings: &mut Settings) -> Result<Hosts> {
        if let Some(fleet) = &files.fleet {
            return Hosts::of_fleet(fleet, settings);
        }
        let mut paths = files.paths.iter().map(|path| absolute(directory, path));
        let is_own = files.host || paths.any(|path| places::is_own_scheduler_path(&path));
        let Some(place) = files.root.as_deref().or(is_own.then_some(Path::new("/"))) else {
            return Ok(Hosts::default());
        };
        let root = Arc::new(Root::open(place).map_err(|cause| Error::file("read", place, cause))?);
        if let Some(zones) = detect::zones(&root) {
            settings.zones = zones;
        }
        Ok(Hosts {
            machines: vec![Arc::new(Machine::of(root, &settings.zones))],
            ..Hosts::default()
        })
    }

    fn of_fleet(directory: &Path, settings: &Settings) -> Result<Hosts> {
        let fleet = Fleet::open(directory, &settings.zones, settings.threads);
        let Fleet {
            machines,
            lost,
            others,
        } = fleet.map_err(|cause| Error::file("read", directory, cause))?;
        if directory.join("etc").is_dir() || (machines.is_empty() && lost.is_empty()) {
            let help = "each entry is a host's root or its snapshot; for one host, use `--root`";
            return Err(
                Error::file("use", directory, "it holds no hosts").with_help(help.to_owned())
            );
        }
        Ok(Hosts {
            machines: machines.into_iter().map(Arc::new).collect(),
            lost,
            others,
        })
    }

    /// Takes what the hosts' files show, and says what that was.
    pub fn settle(&self, files: &Files, settings: &mut Settings) -> Vec<String> {
        if files.fleet.is_some() {
            return self.settle_fleet(settings);
        }
        let Some(machine) = self.machines.first() else {
            return Vec::new();
        };
        settings.detected = machine.facts().clone();
        if files.is_rooted() {
            settings.defaults = settings.detected.clone().or(&settings.defaults);
        }
        settings.systemd_version = machine
            .systemd_version()
            .unwrap_or(settings.systemd_version);
        vec![description(machine, settings)]
    }

    fn settle_fleet(&self, settings: &mut Settings) -> Vec<String> {
        let facts = Vec::from_iter(
            self.machines
                .iter()
                .map(|machine| settings.flags.clone().or(machine.facts())),
        );
        let zones = BTreeSet::from_iter(
            facts
                .iter()
                .filter_map(|facts| Some(facts.zone.as_ref()?.name.as_str())),
        );
        let daemons =
            BTreeSet::from_iter(facts.iter().filter_map(|facts| Some(facts.dialect?.title)));
        // Times are typed and shown in the hosts' zone if they have one in common.
        if zones.len() == 1 {
            settings.detected.zone = facts.iter().find_map(|facts| facts.zone.clone());
        }
        let mut summary = format!("Fleet of {}", counted(self.machines.len(), "host"));
        for (word, names) in [("with", daemons), ("in", zones)] {
            if !names.is_empty() {
                summary += &format!(", {word} {}", prose::briefly(names));
            }
        }
        let lost = self
            .lost
            .iter()
            .map(|(entry, cause)| format!("{} was not read: {cause}.", entry.display()));
        std::iter::once(summary + ".").chain(lost).collect()
    }

    /// A lost host stands in the scope as one file that cannot be read.
    pub fn add_unopened(&self, scope: &mut Scope) {
        let listing = &mut scope.listing;
        for (entry, cause) in &self.lost {
            let path = key(&absolute(Path::new(&listing.working_directory), entry));
            listing
                .named
                .insert(path.clone(), entry.to_string_lossy().into());
            listing.lost_hosts.push((path.clone(), cause.clone()));
            let store = Store::Memory(Arc::default(), None);
            listing.entries.push(Entry {
                path,
                project: 0,
                store,
                link: None,
            });
        }
        scope.skipped.extend(self.others.iter().map(|file| Skipped {
            path: file.to_string_lossy().into(),
            reason: SkipReason::NoHost,
        }));
    }

    /// The machine that runs cronlint, if it is the one in hand.
    pub fn own(&self) -> Option<&Arc<Machine>> {
        self.machines.first().filter(|machine| machine.is_own())
    }
}

fn description(machine: &Machine, settings: &Settings) -> String {
    let facts = settings.flags.clone().or(machine.facts());
    let daemon = facts
        .dialect
        .map_or("no known cron daemon", |dialect| dialect.title);
    let zone = match facts.zone {
        Some(zone) => format!("zone {} with data {}", zone.name, settings.zones.version),
        None => "no known zone".into(),
    };
    let mut parts = vec![daemon.to_owned(), zone];
    parts.extend(
        machine
            .systemd_version()
            .map(|version| format!("systemd {version}")),
    );
    let shell = machine.final_name("/bin/sh").filter(|name| name != "sh");
    parts.extend(shell.map(|name| format!("{name} as /bin/sh")));
    format!(
        "Host {}: {}.",
        machine.shown.display(),
        prose::and_list(parts)
    )
}

/// Copies of hosts that are given as plain paths are read in one zone, and with no daemon of their own.
pub fn copies_remark(project: &Project) -> Option<String> {
    const MARKS: [&str; 3] = ["etc/hostname", "etc/timezone", "etc/os-release"];
    let plain = project
        .inputs
        .all
        .iter()
        .filter(|input| !input.is_on_host && input.deployment.is_none());
    let mut roots = BTreeSet::from_iter(plain.filter_map(|input| input.system_root()));
    roots.retain(|root| {
        MARKS
            .iter()
            .any(|mark| project.tree.find(&format!("{root}/{mark}")).is_some())
    });
    let first = roots.first().filter(|first| roots.last() != Some(first))?;
    let directory = project.tree.show(None, crate::text::path::parent(first));
    Some(format!(
        "{} look like copies of hosts. `--fleet {}` reads each with its own zone, daemon and users.",
        counted(roots.len(), "folder"),
        prose::shell_quoted(&directory)
    ))
}
