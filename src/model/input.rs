//! A file that discovery hands to the readers.

use super::{Source, Stat};
use serde::Serialize;

#[derive(Debug, Clone)]
pub struct Input {
    pub source: Source,
    pub kind: FileKind,
    /// The path on the host, in host mode.
    pub live_path: Option<String>,
    pub stat: Option<Stat>,
    /// It was not asked for, and is read only to understand a file that was.
    pub companion: bool,
    /// Where it lies on this machine. Standard input lies nowhere.
    pub disk: Option<std::path::PathBuf>,
    /// Where in its path a system tree begins.
    pub tree_start: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileKind {
    Crontab(Place),
    Anacrontab,
    /// A script in `cron.hourly`, `cron.daily` or a sibling, with that directory's name.
    Script(&'static str),
    Unit(UnitPlace),
    Yaml,
    /// A job file that could not be read, and why.
    Unreadable(String),
}

/// Where a crontab lies, which decides its format and whether a daemon reads it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    EtcCrontab,
    CronD,
    BelowCronD,
    /// In a spool directory, named after its user.
    Spool,
    Elsewhere,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableKind {
    User,
    System,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnitPlace {
    /// Units with the same scope see each other.
    pub scope: String,
    /// The directory's precedence; the lowest wins.
    pub rank: u8,
    /// The unit's name, or for a drop-in its directory's name without `.d`.
    pub unit: String,
    pub drop_in: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Skipped {}: {}.", self.path, self.reason)
    }
}

impl Input {
    pub fn in_memory(path: String, kind: FileKind, bytes: Vec<u8>) -> Input {
        let start = |tree: &&str| path.rfind(*tree).filter(|at| *at == 0 || path[..*at].ends_with('/'));
        Input {
            tree_start: ["etc/", "var/spool/", "usr/lib/systemd/", "lib/systemd/"].iter().find_map(start),
            source: Source::of_kind(&kind, path, bytes),
            kind,
            live_path: None,
            stat: None,
            companion: false,
            disk: None,
        }
    }
    /// The file's name once deployed: without the suffix of a template.
    pub fn name(&self) -> &str {
        let name = self.source.path.rsplit('/').next().unwrap_or_default();
        if self.live_path.is_some() { name } else { crate::syntax::template::without_suffix(name) }
    }

    /// The part of the path in front of a system tree, which stands for one machine.
    pub fn machine(&self) -> Option<&str> {
        if self.live_path.is_some() { Some("") } else { self.tree_start.map(|at| &self.source.path[..at]) }
    }
}
