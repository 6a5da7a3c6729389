//! Everything besides the files that a result depends on.

use super::{Declaration, Severity, TableKind, TeamPolicy};
use crate::schedule::calendar::Suffixes;
use crate::schedule::{Dialect, Zone, Zones};
use crate::text::parallel;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    #[default]
    Default,
    Strict,
}

/// Facts about the machines that run a file. `None` leaves a fact to a weaker source.
#[derive(Debug, Clone, Default)]
pub struct HostFacts {
    pub dialect: Option<&'static Dialect>,
    pub zone: Option<Zone>,
    pub hosts: Option<u32>,
}

impl HostFacts {
    pub fn or(self, weaker: &HostFacts) -> HostFacts {
        HostFacts {
            dialect: self.dialect.or(weaker.dialect),
            zone: self.zone.or_else(|| weaker.zone.clone()),
            hosts: self.hosts.or(weaker.hosts),
        }
    }
}

pub struct HostGroup {
    pub matches: Box<dyn Fn(&str) -> bool + Send + Sync>,
    pub facts: HostFacts,
}

#[derive(Debug, Default)]
pub struct Wrappers {
    pub lock: Vec<String>,
    pub timeout: Vec<String>,
    pub jitter: Vec<String>,
    pub monitor: Vec<String>,
}

pub struct Settings {
    pub now: i64,
    pub zones: Zones,
    pub profile: Profile,
    /// From the command line.
    pub flags: HostFacts,
    pub groups: Vec<HostGroup>,
    /// Found on the host, in host mode.
    pub detected: HostFacts,
    /// From the top of the configuration.
    pub defaults: HostFacts,
    pub kind: Option<TableKind>,
    pub systemd_version: u32,
    /// The minor version.
    pub kubernetes_version: u32,
    pub controller_zone: Option<Zone>,
    pub max_starts: u32,
    pub wrappers: Wrappers,
    /// `None` switches a rule off.
    pub levels: BTreeMap<&'static str, Option<Severity>>,
    /// Rules that were selected by name, and so run even if they belong to the strict profile.
    pub selected: Vec<&'static str>,
    /// The longest journalled run of each job name, in seconds.
    pub runtimes: BTreeMap<String, i64>,
    pub min_severity: Severity,
    pub policies: Vec<TeamPolicy>,
    /// The user's additions to the built-in table.
    pub declarations: Vec<Declaration>,
    /// The absolute paths of `--values`.
    pub values: Vec<String>,
    /// How many threads may work. `None` is as many as the machine has.
    pub threads: Option<usize>,
    /// The process loads one project and then ends, so what was parsed on the way is not worth freeing.
    pub is_short_lived: bool,
    /// Whether to find out which Puppet nodes get each class, which takes a search of every manifest.
    pub traces_nodes: bool,
}

impl Settings {
    pub fn new(now: i64) -> Settings {
        Settings {
            now,
            zones: Zones::bundled(),
            profile: Profile::Default,
            flags: HostFacts::default(),
            groups: Vec::new(),
            detected: HostFacts::default(),
            defaults: HostFacts::default(),
            kind: None,
            systemd_version: 262,
            kubernetes_version: 34,
            controller_zone: None,
            max_starts: 50,
            wrappers: Wrappers::default(),
            levels: BTreeMap::new(),
            selected: Vec::new(),
            runtimes: BTreeMap::new(),
            min_severity: Severity::Note,
            policies: Vec::new(),
            declarations: Vec::new(),
            values: Vec::new(),
            threads: None,
            is_short_lived: false,
            traces_nodes: false,
        }
    }

    pub fn threads_for(&self, work: usize) -> usize {
        parallel::threads_for(self.threads, work)
    }

    /// Flags win over `[[hosts]]`, those over what the path suggests, and that over the defaults.
    pub fn facts(&self, path: &str, suggested: &HostFacts) -> HostFacts {
        let groups = self
            .groups
            .iter()
            .rev()
            .filter(|group| (group.matches)(path));
        groups
            .fold(self.flags.clone(), |facts, group| facts.or(&group.facts))
            .or(suggested)
            .or(&self.defaults)
    }

    /// The hosts' zone as far as it is known for the whole run, else UTC.
    pub fn zone(&self) -> Zone {
        self.flags
            .clone()
            .or(&self.detected)
            .or(&self.defaults)
            .zone
            .unwrap_or_else(|| self.zones.utc())
    }

    pub fn suffixes<'a>(&'a self, host: Option<&'a Zone>) -> Suffixes<'a> {
        Suffixes {
            zones: &self.zones,
            host,
            now: self.now,
        }
    }
}
