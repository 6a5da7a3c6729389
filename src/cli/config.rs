//! `cronlint.toml`.

use super::config_policy::Policy;
use super::options::FailOn;
use crate::model::Declaration;
use crate::model::{HostFacts, HostGroup, Profile, Settings, Severity, Wrappers};
use crate::schedule::Dialect;
use crate::text::error::{Error, Result};
use crate::text::filter::{Patterns, absolute};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use toml::Spanned;

pub const NAMES: [&str; 2] = ["cronlint.toml", ".cronlint.toml"];

type Word = Spanned<String>;

/// Configuration for cronlint.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// `strict` applies the whole runbook to every job.
    profile: Option<Profile>,
    /// The daemon that reads crontabs.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    dialect: Option<Word>,
    /// The zone of the hosts, such as `Europe/Berlin`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    timezone: Option<Word>,
    /// Paths to leave out, in gitignore syntax and relative to this file.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    exclude: Vec<Word>,
    /// The lowest severity that fails a run.
    fail_on: FailOn,
    /// A file of accepted findings, relative to this file.
    baseline: Option<PathBuf>,
    /// Resources of your own that hold a schedule.
    #[cfg_attr(test, schemars(with = "Vec<Declaration>"))]
    declarations: Vec<Spanned<Declaration>>,
    /// Programs that run a command under a lock.
    lock_wrappers: Vec<String>,
    /// Programs that limit a command's run time.
    timeout_wrappers: Vec<String>,
    /// Programs that delay a command at random.
    jitter_wrappers: Vec<String>,
    /// Programs that report a command's result.
    monitor_wrappers: Vec<String>,
    /// A level for each rule id or group.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Level>"))]
    rules: BTreeMap<Word, Level>,
    systemd: Systemd,
    kubernetes: Kubernetes,
    fleet: Fleet,
    /// Facts about the machines that run some of the files. Later entries win.
    hosts: Vec<Hosts>,
    /// What the team asks of its jobs. Every entry whose paths match applies.
    policy: Vec<Policy>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Systemd {
    /// The release that reads the units, such as 252.
    version: Option<u32>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Kubernetes {
    /// The cluster's release, such as "1.34".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    version: Option<Word>,
    /// The zone of a CronJob without `timeZone`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    controller_timezone: Option<Word>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Fleet {
    /// More starts than this in one second are a warning.
    max_starts: Option<u32>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Hosts {
    /// In gitignore syntax and relative to this file.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    paths: Vec<Word>,
    /// The daemon that reads these crontabs.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    dialect: Option<Word>,
    /// The zone of these hosts.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    timezone: Option<Word>,
    /// How many machines run each of these files.
    count: Option<NonZeroU32>,
}

pub fn nearest(directory: &Path) -> Option<PathBuf> {
    directory
        .ancestors()
        .flat_map(|directory| NAMES.map(|name| directory.join(name)))
        .find(|file| file.is_file())
}

pub struct Source {
    pub file: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(file: PathBuf) -> Result<Source> {
        let text =
            crate::text::disk::text(&file).map_err(|cause| Error::file("read", &file, cause))?;
        Ok(Source { file, text })
    }
}

/// What a configuration says about the run, rather than about jobs.
pub struct Loaded {
    pub excluded: Patterns,
    pub fail_on: FailOn,
    pub baseline: Option<PathBuf>,
}

/// Applies a configuration file. `directory` is the working directory.
pub fn load(source: &Source, directory: &Path, settings: &mut Settings) -> Result<Loaded> {
    let Source { file, text } = source;
    let name = file
        .strip_prefix(directory)
        .unwrap_or(file)
        .to_string_lossy();
    let base = absolute(directory, &file.join(".."));
    let config: Config = crate::lang::toml::parse(&name, text)?;
    let fault =
        |word: &Word, message: String| Error::new("config", message).at(&name, text, word.span());
    let zone = |word: &Option<Word>| {
        word.as_ref()
            .map(|word| {
                settings
                    .zones
                    .require(word.get_ref())
                    .map_err(|why| fault(word, why))
            })
            .transpose()
    };
    let dialect = |word: &Option<Word>| {
        word.as_ref()
            .map(|word| Dialect::daemon_named(word.get_ref()).map_err(|why| fault(word, why)))
            .transpose()
    };
    let patterns = |words: &[Word]| {
        Patterns::new(&base, words.iter().map(|word| word.get_ref().as_str())).map_err(|why| {
            let culprit = words
                .iter()
                .find(|word| Patterns::new(&base, [word.get_ref().as_str()]).is_err());
            fault(culprit.unwrap_or(&words[0]), why)
        })
    };
    for hosts in &config.hosts {
        let facts = HostFacts {
            dialect: dialect(&hosts.dialect)?,
            zone: zone(&hosts.timezone)?,
            hosts: hosts.count.map(NonZeroU32::get),
        };
        let paths = patterns(&hosts.paths)?;
        let directory = directory.to_owned();
        settings.groups.push(HostGroup {
            facts,
            matches: Box::new(move |path| {
                paths.matches(&absolute(&directory, Path::new(path)), false)
            }),
        });
    }
    settings.defaults = HostFacts {
        dialect: dialect(&config.dialect)?,
        zone: zone(&config.timezone)?,
        hosts: None,
    };
    settings.controller_zone = zone(&config.kubernetes.controller_timezone)?;
    if let Some(version) = &config.kubernetes.version {
        let minor = version
            .get_ref()
            .trim_start_matches('v')
            .strip_prefix("1.")
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        settings.kubernetes_version = minor
            .ok_or_else(|| fault(version, "a Kubernetes version looks like \"1.34\"".into()))?;
    }
    let mut levels: Vec<_> = config.rules.iter().collect();
    // A rule's own level wins over its group's.
    levels.sort_by_key(|(name, _)| crate::check::rules::named(name.get_ref()).is_some());
    for (name, level) in levels {
        let severity = [
            None,
            Some(Severity::Note),
            Some(Severity::Warning),
            Some(Severity::Error),
        ][*level as usize];
        let rules =
            crate::check::rules::matching(name.get_ref()).map_err(|why| fault(name, why))?;
        settings
            .levels
            .extend(rules.iter().map(|rule| (rule.id, severity)));
    }
    for policy in &config.policy {
        let policy = policy.settle(patterns(&policy.paths)?, &base, settings);
        let policy =
            policy.map_err(|(span, why)| Error::new("config", why).at(&name, text, span))?;
        settings.policies.push(policy);
    }
    settings.profile = config.profile.unwrap_or_default();
    settings.systemd_version = config.systemd.version.unwrap_or(settings.systemd_version);
    settings.max_starts = config.fleet.max_starts.unwrap_or(settings.max_starts);
    let excluded = patterns(&config.exclude)?;
    settings.wrappers = Wrappers {
        lock: config.lock_wrappers,
        timeout: config.timeout_wrappers,
        jitter: config.jitter_wrappers,
        monitor: config.monitor_wrappers,
    };
    for row in config.declarations {
        let span = row.span();
        let row = row.into_inner();
        if let Some(why) = row.fault() {
            return Err(Error::new("config", why).at(&name, text, span));
        }
        settings.declarations.push(row);
    }
    Ok(Loaded {
        excluded,
        fail_on: config.fail_on,
        baseline: config.baseline.map(|file| base.join(file)),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_schema_is_current() {
        let schema =
            serde_json::to_string_pretty(&schemars::schema_for!(super::Config)).unwrap() + "\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cronlint.schema.json");
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == schema,
            "run `UPDATE_GENERATED=1 cargo test`"
        );
    }
}
