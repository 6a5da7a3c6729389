//! What a team asks of its jobs: the `[[policy]]` entries of the configuration.

use super::{Context, FileId, Job};
use crate::schedule::dialect::Policy;
use crate::schedule::{Clock, Schedule, Timing};
use crate::text::filter::{Patterns, absolute};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Requirement {
    Owner,
    Lock,
    Timeout,
    Deadline,
    TimeZone,
    Alert,
    /// Each `ignore` comment says why.
    Reason,
}

impl Requirement {
    pub fn rule(self) -> &'static str {
        match self {
            Requirement::Owner => "missing-owner",
            Requirement::Lock => "missing-lock",
            Requirement::Timeout => "missing-timeout",
            Requirement::Deadline => "missing-deadline",
            Requirement::TimeZone => "missing-time-zone",
            Requirement::Alert => "missing-alert",
            Requirement::Reason => "missing-reason",
        }
    }
}

pub struct TeamPolicy {
    /// `None` stands for all.
    pub paths: Option<Patterns>,
    /// The directory of the configuration.
    pub base: PathBuf,
    pub required: Vec<Requirement>,
    /// In seconds.
    pub min_interval: Option<i64>,
    pub closed: Vec<ClosedWindow>,
}

pub struct ClosedWindow {
    pub name: String,
    /// Each start stands for one closed minute. Without a known zone it follows each job's own.
    pub minutes: Timing,
}

impl ClosedWindow {
    /// A minute is closed whenever the clock shows it, so twice when it is repeated and never when it is skipped.
    pub fn timing(schedule: Schedule, clock: Clock) -> Timing {
        let follow = Policy::FOLLOW_CLOCK;
        Timing::new(
            schedule,
            Clock {
                gap: Some(follow.gap),
                fold: Some(follow.fold),
                ..clock
            },
        )
    }

    pub fn in_zone(&self, clock: Clock) -> Timing {
        ClosedWindow::timing(self.minutes.schedule.clone(), clock)
    }
}

impl TeamPolicy {
    /// A host's file also matches by its path on the host, whichever host that is.
    pub fn covers(&self, context: Context, file: FileId) -> bool {
        let Some(paths) = &self.paths else {
            return true;
        };
        let tree = context.tree;
        let entry = tree.entry(file);
        let Some(host) = entry.host() else {
            return paths.matches(Path::new(&entry.path), false);
        };
        let shown = tree.listing.roots[host].show(Path::new(&entry.path));
        let copy = absolute(Path::new(&tree.listing.working_directory), &shown);
        paths.matches(&copy, false)
            || paths.matches(&self.base.join(entry.path.trim_start_matches('/')), false)
    }
}

impl<'a> Context<'a> {
    /// The entries whose paths hold the job's declaration or its file. A package's jobs are not the team's.
    pub fn policies_of(self, job: &Job) -> Vec<&'a TeamPolicy> {
        if self.settings.policies.is_empty() || self.is_packaged(job.input) {
            return Vec::new();
        }
        let files = [self.tree.outer(job.declared()).file, job.input.written];
        let applies = |policy: &&TeamPolicy| files.iter().any(|file| policy.covers(self, *file));
        self.settings.policies.iter().filter(applies).collect()
    }
}
