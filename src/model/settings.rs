//! Everything besides the files that a result depends on.

use super::{FileId, Host, Input, Severity, Source, Span, TableKind};
use crate::schedule::calendar::Suffixes;
use crate::schedule::{Dialect, Zone, Zones};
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
pub struct Site {
    pub dialect: Option<&'static Dialect>,
    pub zone: Option<Zone>,
    pub hosts: Option<u32>,
}

impl Site {
    pub fn or(self, weaker: &Site) -> Site {
        Site {
            dialect: self.dialect.or(weaker.dialect),
            zone: self.zone.or_else(|| weaker.zone.clone()),
            hosts: self.hosts.or(weaker.hosts),
        }
    }
}

pub struct HostGroup {
    pub matches: Box<dyn Fn(&str) -> bool>,
    pub site: Site,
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
    pub flags: Site,
    pub groups: Vec<HostGroup>,
    /// Found on the host, in host mode.
    pub detected: Site,
    /// From the top of the configuration.
    pub defaults: Site,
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
}

impl Settings {
    pub fn new(now: i64) -> Settings {
        Settings {
            now,
            zones: Zones::bundled(),
            profile: Profile::Default,
            flags: Site::default(),
            groups: Vec::new(),
            detected: Site::default(),
            defaults: Site::default(),
            kind: None,
            systemd_version: 262,
            kubernetes_version: 34,
            controller_zone: None,
            max_starts: 50,
            wrappers: Wrappers::default(),
            levels: BTreeMap::new(),
            selected: Vec::new(),
            runtimes: BTreeMap::new(),
        }
    }

    /// Flags win over `[[hosts]]`, those over what the path suggests, and that over the defaults.
    pub fn site(&self, path: &str, suggested: &Site) -> Site {
        let groups = self.groups.iter().rev().filter(|group| (group.matches)(path));
        groups.fold(self.flags.clone(), |site, group| site.or(&group.site)).or(suggested).or(&self.defaults)
    }

    /// The hosts' zone as far as it is known for the whole run, else UTC.
    pub fn zone(&self) -> Zone {
        self.flags.clone().or(&self.detected).or(&self.defaults).zone.unwrap_or_else(|| self.zones.utc())
    }

    pub fn suffixes<'a>(&'a self, host: Option<&'a Zone>) -> Suffixes<'a> {
        Suffixes { zones: &self.zones, host, now: self.now }
    }
}

/// The files of one run, and the world they are judged in.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub inputs: &'a [Input],
    pub settings: &'a Settings,
    pub host: Option<&'a dyn Host>,
}

impl<'a> Run<'a> {
    pub fn input(&self, file: FileId) -> &'a Input {
        &self.inputs[file as usize]
    }

    pub fn source(&self, file: FileId) -> &'a Source {
        &self.input(file).source
    }

    pub fn slice(&self, span: Span) -> &'a str {
        self.source(span.file).slice(span)
    }

    /// Whether the value stands in quotes in its file.
    pub fn is_quoted(&self, text: super::Text) -> bool {
        self.slice(Span { start: 0, ..text.span.before() }).ends_with(['"', '\''])
    }

    /// The host, if this file is installed on it.
    pub fn host_of(&self, file: FileId) -> Option<&'a dyn Host> {
        self.host.filter(|_| self.input(file).live_path.is_some())
    }
}
