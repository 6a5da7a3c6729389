//! `[[policy]]` in the configuration.

use crate::model::{ClosedWindow, Requirement, Settings, TeamPolicy};
use crate::schedule::syntax::timespan;
use crate::schedule::{Clock, Schedule, dialect};
use crate::text::filter::Patterns;
use serde::Deserialize;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;

/// A place in the file, and what is wrong there.
type Fault = (Range<usize>, String);

/// What a team asks of the jobs in some paths.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// In gitignore syntax and relative to this file. Without it, all jobs.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub paths: Vec<Spanned<String>>,
    /// What each job must have.
    require: Vec<Requirement>,
    /// The shortest time between two starts of a job, such as "10m".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    min_interval: Option<Spanned<String>>,
    /// When no job may start or run.
    closed: Vec<Window>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Window {
    /// What findings call it.
    name: Option<String>,
    /// The closed minutes, as five cron fields.
    #[cfg_attr(test, schemars(with = "String"))]
    when: Spanned<String>,
    /// Without it, each job's own zone.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    zone: Option<Spanned<String>>,
}

impl Policy {
    /// `base` is the directory of the configuration.
    pub fn settle(
        &self,
        paths: Patterns,
        base: &Path,
        settings: &Settings,
    ) -> Result<TeamPolicy, Fault> {
        let windows = self.closed.iter().map(|window| window.settle(settings));
        Ok(TeamPolicy {
            paths: (!self.paths.is_empty()).then_some(paths),
            base: base.into(),
            required: self.require.clone(),
            min_interval: self.min_interval.as_ref().map(seconds).transpose()?,
            closed: windows.collect::<Result<_, _>>()?,
        })
    }
}

fn seconds(word: &Spanned<String>) -> Result<i64, Fault> {
    let seconds = timespan::seconds(word.get_ref()).filter(|seconds| *seconds > 0);
    seconds.ok_or_else(|| (word.span(), "an interval is a span such as \"10m\"".into()))
}

impl Window {
    fn settle(&self, settings: &Settings) -> Result<ClosedWindow, Fault> {
        let fault = |why: &str| (self.when.span(), why.to_owned());
        let schedule = Schedule::parse(
            self.when.get_ref(),
            &dialect::CRONIE,
            &settings.suffixes(None),
        );
        let schedule = schedule.map_err(|rejection| fault(&rejection.message))?;
        if schedule.pattern().is_none() {
            return Err(fault(
                "a window takes five cron fields, such as \"* 9-16 * * 1-5\"",
            ));
        }
        let zone = self.zone.as_ref().map(|word| {
            settings
                .zones
                .require(word.get_ref())
                .map_err(|why| (word.span(), why))
        });
        let clock = match zone.transpose()? {
            Some(zone) => Clock::of(zone),
            None => Clock {
                host_known: false,
                ..Clock::of(settings.zones.utc())
            },
        };
        let minutes = ClosedWindow::timing(schedule, clock);
        if minutes.next(0).is_none() {
            return Err(fault(
                "no date matches this window, so it would close nothing",
            ));
        }
        Ok(ClosedWindow {
            name: self
                .name
                .clone()
                .unwrap_or_else(|| self.when.get_ref().clone()),
            minutes,
        })
    }
}
