//! Options that several commands share.

use crate::answer::filter;
use crate::model::{Context, Job, Profile, Severity, TableKind};
use crate::schedule::Dialect;
use crate::text::error::Error;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DataFormat {
    #[default]
    #[value(alias = "text")]
    Pretty,
    Json,
}

// Which files are read, and the machines that run them. As a doc comment, it would be each command's headline.
#[derive(Args, Default, Clone)]
pub struct Files {
    /// Files and directories; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The name under which standard input is judged
    #[arg(long, value_name = "PATH", help_heading = "Input")]
    pub stdin_filename: Option<String>,
    /// Leave out paths that match, in gitignore syntax
    #[arg(long, value_name = "GLOB", help_heading = "Input")]
    pub exclude: Vec<String>,
    /// Whether crontabs have a user column [default: guessed per file]
    #[arg(long, help_heading = "Input")]
    pub kind: Option<TableKind>,
    /// Render the selected charts with exactly these values, as `helm -f` does
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub values: Vec<PathBuf>,
    /// Work on this many threads; the result is the same [default: one per core, at most 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "Input")]
    pub threads: Option<u16>,
    /// Read this configuration instead of the nearest cronlint.toml
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub config: Option<PathBuf>,
    /// Read no configuration
    #[arg(long, conflicts_with = "config", help_heading = "Input")]
    pub no_config: bool,
    /// Take run times from a journal of `cronlint run`
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub journal: Option<PathBuf>,
    /// The daemon that reads crontabs: debian, cronie, busybox, vixie, posix, freebsd, macos or openbsd
    #[arg(long, value_name = "NAME", value_parser = Dialect::daemon_named, help_heading = "Hosts")]
    pub dialect: Option<&'static Dialect>,
    /// The zone of the hosts, such as Europe/Berlin
    #[arg(long, value_name = "ZONE", help_heading = "Hosts")]
    pub tz: Option<String>,
    /// Each crontab and timer is deployed on N machines
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Hosts")]
    pub hosts: Option<u32>,
    /// Audit the system mounted at DIR, or a snapshot; without PATH, every standard location
    #[arg(long, value_name = "DIR", help_heading = "Hosts")]
    pub root: Option<PathBuf>,
    /// Audit this machine: the same as `--root /`
    #[arg(long, conflicts_with = "root", help_heading = "Hosts")]
    pub host: bool,
    /// Audit many hosts: each entry of DIR is a root or a snapshot
    #[arg(long, value_name = "DIR", conflicts_with_all = ["root", "host", "hosts"], help_heading = "Hosts")]
    pub fleet: Option<PathBuf>,
    /// The present, in ISO 8601, for repeatable output
    #[arg(long, value_name = "TIME", help_heading = "Hosts")]
    pub now: Option<String>,
}

impl Files {
    /// Host mode was asked for, rather than implied by a path.
    pub fn is_rooted(&self) -> bool {
        self.root.is_some() || self.host || self.fleet.is_some()
    }
}

#[derive(Args, Default)]
pub struct JobFilter {
    /// Keep the jobs with this text in their name, path, user, command, host, namespace, target or owner
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
}

impl JobFilter {
    pub fn keeps(&self, context: Context, job: &Job) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|wanted| filter::mentions(context, job, wanted))
    }

    pub fn is_given(&self) -> bool {
        self.filter.is_some()
    }
}

// Which findings are wanted.
#[derive(Args, Default)]
#[command(next_help_heading = "Rules")]
pub struct Selection {
    /// `strict` applies the whole runbook to every job [default: default]
    #[arg(long)]
    pub profile: Option<Profile>,
    /// Run only these rule ids or groups
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub select: Vec<String>,
    /// Switch these rule ids or groups off
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Drop findings below this severity
    #[arg(long, value_name = "SEVERITY")]
    pub min_severity: Option<Severity>,
    /// Drop the findings that this file accepts
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Note,
    #[default]
    Warning,
    Error,
    Never,
}

impl FailOn {
    pub fn lowest(self) -> Option<Severity> {
        [
            Some(Severity::Note),
            Some(Severity::Warning),
            Some(Severity::Error),
            None,
        ][self as usize]
    }

    pub fn status<'f>(self, findings: impl IntoIterator<Item = &'f crate::model::Finding>) -> u8 {
        u8::from(self.lowest().is_some_and(|lowest| {
            findings
                .into_iter()
                .any(|finding| finding.severity >= lowest)
        }))
    }
}

pub fn no_such_job(name: &str) -> Error {
    Error::usage(format!("no job is named `{name}`"))
        .with_help("`cronlint list` shows the names".to_owned())
}
