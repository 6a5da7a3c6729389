//! A file as a scheduler finds it, whether it lies in the project or a tool deploys it.

use super::{Deployment, Fate, FileId, Scheduler, Stat};
use crate::schedule::Dialect;
use crate::text::{FileTree, path};
use serde::Serialize;
use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Input {
    /// The text that the scheduler reads.
    pub file: FileId,
    /// The file of the project that stands for it.
    pub written: FileId,
    pub kind: FileKind,
    /// Where the scheduler finds it; in a repository, as far as its own path shows that.
    pub path: String,
    pub is_on_host: bool,
    /// It is a template that no known tool renders, read with its markup as holes.
    pub is_masked: bool,
    /// It is a sample or a test's fixture, which nobody deploys.
    pub is_fixture: bool,
    pub stat: Option<Stat>,
    /// The name of the place where it lands with others.
    pub target: Arc<str>,
    pub deployment: Option<Arc<Deployment>>,
}

/// All inputs of a run, in an order that depends on nothing but the files.
#[derive(Default)]
pub struct Inputs {
    pub all: Vec<Input>,
    by_file: foldhash::HashMap<FileId, usize>,
}

impl Inputs {
    pub fn new(all: Vec<Input>) -> Inputs {
        Inputs {
            by_file: all
                .iter()
                .enumerate()
                .map(|(index, input)| (input.file, index))
                .collect(),
            all,
        }
    }

    /// Whether a file declares any of them, or supplies a part of its text.
    pub fn draw_on(&self, tree: &FileTree, file: FileId) -> bool {
        self.all.iter().any(|input| {
            let Some(deployment) = input.deployment.as_deref() else {
                return false;
            };
            let supplies_text = || {
                let source = tree.source(input.file);
                let mut spans = source
                    .map
                    .iter()
                    .flat_map(|map| map.written_spans(0..source.text.len()));
                spans.any(|span| span.file == file)
            };
            deployment.asked.binary_search(&file).is_ok()
                && (deployment.calls.iter().any(|call| call.file == file) || supplies_text())
        })
    }

    pub fn of(&self, file: FileId) -> Option<&Input> {
        self.by_file.get(&file).map(|index| &self.all[*index])
    }
}

/// A schedule that a resource hands to a service. Its parts are ranges of the input's text.
#[derive(Debug)]
pub struct DeclaredSchedule {
    pub scheduler: &'static Scheduler,
    pub dialect: &'static Dialect,
    pub schedule: Range<usize>,
    pub zone: Option<Range<usize>>,
    pub command: Option<Range<usize>>,
    pub fate: Fate,
    /// Why this resource refuses a schedule that its dialect has.
    pub refusal: Option<String>,
    pub terms: crate::model::Terms,
}

#[derive(Debug, Clone)]
pub enum FileKind {
    Crontab(Place),
    Anacrontab,
    /// A script in `cron.hourly`, `cron.daily` or a sibling, with that directory's name.
    Script(&'static str),
    Unit(UnitPlace),
    Yaml,
    Schedule(Arc<DeclaredSchedule>),
    /// A job file that could not be read, and why.
    Unreadable(String),
}

/// Where a crontab lies, which decides its format and whether a daemon reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    EtcCrontab,
    CronD,
    BelowCronD,
    /// In a spool directory, named after its user.
    Spool,
    /// One entry that a tool adds to a crontab. It is given with a user column wherever it goes.
    Entry,
    /// A user's crontab under any name, as `crontab FILE` installs it.
    Installed,
    /// Anywhere, with the seconds and years that only supercronic reads.
    Supercronic,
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
    pub reason: SkipReason,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SkipReason {
    Excluded,
    Ignored,
    Masked,
    /// A file among the hosts of a fleet.
    NoHost,
    /// With the cause. It may hold jobs that nobody meant to leave out.
    Unread(String),
}

impl SkipReason {
    /// Whether somebody meant the file not to count.
    pub fn is_deliberate(&self) -> bool {
        !matches!(self, SkipReason::Unread(_))
    }

    pub fn as_str(&self) -> &str {
        match self {
            SkipReason::Excluded => "it is excluded",
            SkipReason::Ignored => "`.gitignore` covers it",
            SkipReason::NoHost => "it is neither a host's root nor a snapshot",
            SkipReason::Masked => "the timer is masked",
            SkipReason::Unread(cause) => cause,
        }
    }
}

impl std::fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl Serialize for SkipReason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Skipped {}: {}.", self.path, self.reason)
    }
}

impl Input {
    /// A user's own systemd reads it, not the system's.
    pub fn is_user_unit(&self) -> bool {
        self.path.contains("systemd/user/")
    }

    /// The file's name once deployed.
    pub fn name(&self) -> &str {
        path::name(&self.path)
    }

    /// Its path, if it is installed on the host that is being audited.
    pub fn host_path(&self) -> Option<&str> {
        self.is_on_host.then_some(&self.path)
    }

    /// The part of the path in front of a system tree, which stands for one machine.
    pub fn system_root(&self) -> Option<&str> {
        let trees = ["/etc/", "/var/spool/", "/usr/lib/systemd/", "/lib/systemd/"];
        let slashes = memchr::memrchr_iter(b'/', self.path.as_bytes());
        let rank = |at: usize| {
            trees
                .iter()
                .position(|tree| self.path[at..].starts_with(tree))
        };
        let (_, at) = slashes
            .filter_map(|at| Some((rank(at)?, at)))
            .min_by_key(|(rank, _)| *rank)?;
        Some(&self.path[..at])
    }
}

impl FileKind {
    pub fn is_in(&self, place: Place) -> bool {
        matches!(self, FileKind::Crontab(own) if *own == place)
    }
}
