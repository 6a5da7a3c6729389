//! The rules. Each is one file under its group, one `rules/ID.toml`, and one line in `list.rs`.

mod command;
mod crontab;
mod fleet;
mod host;
mod kubernetes;
mod list;
mod meta;
mod policy;
mod reach;
mod reporter;
mod schedule;
mod suppressions;
mod systemd;
mod time;

pub use list::ALL;
pub use reporter::{NOTES_SHOWN, Reporter};

use crate::fleet::Member;
use crate::input::{Body, Document, ansible, crontab::Crontab, manifest::Manifest, timer::Timer};
use crate::model::{Job, Severity, Span};
use serde::{Deserialize, Serialize};

/// What nearly every rule needs.
mod prelude {
    pub use super::Reporter;
    pub use super::reach::{hurt, reach};
    pub use crate::input::cron_line::Shape;
    pub use crate::input::crontab::{Crontab, Fault};
    pub use crate::input::manifest::{JOB, Manifest, POD};
    pub use crate::input::timer::Timer;
    pub use crate::model::Severity::{Error, Note, Warning};
    pub use crate::model::*;
    pub(crate) use crate::prose::{self, excerpt};
    pub use crate::schedule::civil::{self, DAY, HOUR, MINUTE};
    pub use crate::schedule::pattern::{ALL_DATES, ALL_HOURS, ALL_MONTHS, ALL_SIXTY, ALL_WEEKDAYS, members};
    pub use crate::schedule::{Unit, words};
}

pub struct Rule {
    pub id: &'static str,
    pub group: &'static str,
    hooks: Hooks,
    toml: &'static str,
}

/// What a rule looks at. A rule's file has one function of the same name for each.
#[derive(Clone, Copy)]
struct Hooks {
    /// Jobs that their scheduler accepts.
    job: Option<fn(&Job, &mut Reporter)>,
    any_job: Option<fn(&Job, &mut Reporter)>,
    crontab: Option<fn(&Crontab, &mut Reporter)>,
    script: Option<fn(&Job, &mut Reporter)>,
    timer: Option<fn(&Timer, &Job, &mut Reporter)>,
    manifest: Option<fn(&Manifest, &Job, &mut Reporter)>,
    ansible: Option<fn(&[ansible::Entry], &mut Reporter)>,
    unreadable: Option<fn(Span, &str, &mut Reporter)>,
    fleet: Option<fn(&[Member], &mut Reporter)>,
    /// After every other rule.
    last: Option<fn(&mut Reporter)>,
}

impl Hooks {
    const NONE: Hooks = Hooks {
        job: None,
        any_job: None,
        crontab: None,
        script: None,
        timer: None,
        manifest: None,
        ansible: None,
        unreadable: None,
        fleet: None,
        last: None,
    };
}

/// The content of `rules/ID.toml`.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Documentation {
    /// The highest severity that it reports in the default profile.
    pub severity: Severity,
    #[serde(default)]
    pub strict: bool,
    pub summary: String,
    pub why: String,
    pub fix: Option<String>,
    /// The examples' file name.
    pub file: String,
    /// The accepted example's file name, where renaming is the repair.
    pub renamed: Option<String>,
    pub bad: String,
    pub good: String,
}

impl Rule {
    pub fn named(id: &str) -> Option<&'static Rule> {
        ALL.iter().find(|rule| rule.id == id)
    }

    pub fn documentation(&self) -> Documentation {
        toml::from_str(self.toml).expect("a test parses every embedded rule file")
    }
}

/// The rules that an id or a group stands for.
pub fn matching(name: &str) -> Result<Vec<&'static Rule>, String> {
    let found: Vec<_> = ALL.iter().filter(|rule| rule.id == name || rule.group == name).collect();
    match crate::prose::nearest(name, ALL.iter().flat_map(|rule| [rule.id, rule.group]).filter(|_| found.is_empty())) {
        _ if !found.is_empty() => Ok(found),
        Some(nearest) => Err(format!("unknown rule `{name}`; did you mean `{nearest}`?")),
        None => Err(format!("unknown rule `{name}`; `cronlint rule` lists them")),
    }
}

pub fn check_document(document: &Document, out: &mut Reporter) {
    out.enter(document);
    let first = document.jobs.first();
    for index in 0..ALL.len() {
        let Some(hooks) = out.start_rule(index) else { continue };
        match (&document.body, first) {
            (Body::Crontab(table), _) => hooks.crontab.map(|check| check(table, out)),
            (Body::Timer(timer), Some(job)) => hooks.timer.map(|check| check(timer, job, out)),
            (Body::Manifest(manifest), Some(job)) => hooks.manifest.map(|check| check(manifest, job, out)),
            (Body::Script, Some(job)) => hooks.script.map(|check| check(job, out)),
            (Body::Ansible(entries), _) => hooks.ansible.map(|check| check(entries, out)),
            (Body::Unreadable(span, why), _) => hooks.unreadable.map(|check| check(*span, why, out)),
            _ => None,
        };
        if let Some(check) = hooks.any_job {
            document.jobs.iter().for_each(|job| check(job, out));
        }
        // A script only borrows the schedule of the line that calls it, and that line is judged.
        if let Some(check) = hooks.job.filter(|_| !matches!(document.body, Body::Script)) {
            document.jobs.iter().filter(|job| !job.rejected).for_each(|job| check(job, out));
        }
    }
}

pub fn check_fleet(members: &[Member], out: &mut Reporter) {
    for index in 0..ALL.len() {
        if let Some(check) = out.start_rule(index).and_then(|hooks| hooks.fleet) {
            check(members, out);
        }
    }
    for index in 0..ALL.len() {
        if let Some(check) = out.start_rule(index).and_then(|hooks| hooks.last) {
            check(out);
        }
    }
}
