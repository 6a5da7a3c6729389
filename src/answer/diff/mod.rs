//! What an edit does to the jobs, whatever it does to the text.

pub mod behaviour;
pub mod pairing;

use crate::check::baseline::fingerprint;
use crate::model::{Context, Finding, Job};
use crate::schedule::civil::DAY;
use crate::text::prose;
use behaviour::{Aspect, Behaviour, Behaviours};
use foldhash::HashMap;
use pairing::Pairing;

/// The files before or after the edit.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub context: Context<'a>,
    pub jobs: &'a [Job<'a>],
    pub findings: &'a [Finding],
    /// What its paths begin with and the other side's do not.
    pub root: &'a str,
}

const LONGEST_SHOWN: usize = 300;

pub struct Change<'a> {
    pub before: Option<&'a Job<'a>>,
    pub after: Option<&'a Job<'a>>,
    pub differences: Vec<Difference>,
}

#[derive(serde::Serialize)]
pub struct Difference {
    pub what: &'static str,
    pub before: String,
    pub after: String,
}

pub fn starts_per_year(job: &Job, now: i64) -> i64 {
    if job.is_active() {
        job.expected_starts(now + 1..now + 1 + 365 * DAY)
    } else {
        0
    }
}

pub fn changes<'a>(old: Side<'a>, new: Side<'a>) -> Vec<Change<'a>> {
    let [before, after] = [old, new].map(|side| {
        let mut behaviours = Behaviours::new(side.context, side.root);
        Vec::from_iter(side.jobs.iter().map(|job| behaviours.of(job)))
    });
    let pairing = Pairing::of(before.iter().map(Behaviour::signs));
    let counterparts = pairing.counterparts(&Vec::from_iter(after.iter().map(Behaviour::signs)));
    let mut before = Vec::from_iter(before.into_iter().map(Some));
    let mut changes = Vec::new();
    let mut added = Vec::new();
    for (new, counterpart) in after.iter().zip(counterparts) {
        match counterpart.and_then(|at| before[at].take()) {
            Some(old) => changes.extend(compare(&old, new)),
            None => added.push(Change::added(new.job)),
        }
    }
    let removed = before.iter().flatten().map(|old| Change::removed(old.job));
    changes.extend(
        removed
            .chain(added)
            .filter(|change| !change.job().fate.is_absent()),
    );
    changes.sort_by_key(|change| (change.after.is_none_or(Job::is_active), change.job().name));
    changes
}

pub fn compare<'a>(old: &Behaviour<'a>, new: &Behaviour<'a>) -> Option<Change<'a>> {
    let words = |it: &Behaviour| {
        if it.job.timings().next().is_some() {
            it.job.in_words()
        } else {
            format!("`{}`", it.schedule)
        }
    };
    let schedule = (old.starts != new.starts).then(|| Difference {
        what: "schedule",
        before: words(old),
        after: words(new),
    });
    let name = (old.job.name != new.job.name && new.command.is_empty()).then(|| Difference {
        what: "name",
        before: old.job.label().into(),
        after: new.job.label().into(),
    });
    let changed = old
        .settings
        .iter()
        .zip(&new.settings)
        .filter(|(one, other)| one.value != other.value);
    let shown = |aspect: &Aspect| prose::shortened(&aspect.shown, LONGEST_SHOWN).into_owned();
    let others = changed.map(|(one, other)| Difference {
        what: one.what,
        before: shown(one),
        after: shown(other),
    });
    let differences = Vec::from_iter(schedule.into_iter().chain(others));
    let is_deployed = !old.job.fate.is_absent() || !new.job.fate.is_absent();
    let is_change = is_deployed && !differences.is_empty();
    is_change.then(|| Change {
        before: Some(old.job),
        after: Some(new.job),
        differences: differences.into_iter().chain(name).collect(),
    })
}

impl<'a> Change<'a> {
    pub fn added(job: &'a Job<'a>) -> Change<'a> {
        Change {
            before: None,
            after: Some(job),
            differences: Vec::new(),
        }
    }

    pub fn removed(job: &'a Job<'a>) -> Change<'a> {
        Change {
            before: Some(job),
            after: None,
            differences: Vec::new(),
        }
    }

    /// `None` if no difference is left.
    pub fn only_in(mut self, counts: impl Fn(&str) -> bool) -> Option<Change<'a>> {
        self.differences
            .retain(|difference| counts(difference.what));
        (!self.differences.is_empty()).then_some(self)
    }

    pub fn kind(&self) -> &'static str {
        if self.before.is_none() {
            "added"
        } else if self.after.is_none() {
            "removed"
        } else {
            "changed"
        }
    }

    /// As it is after the edit, if it still exists.
    pub fn job(&self) -> &'a Job<'a> {
        self.after
            .or(self.before)
            .expect("a change has at least one side")
    }
}

/// The findings that the old side does not have, wherever their lines have moved.
pub fn new_findings<'a>(old: Side, new: Side<'a>) -> Vec<&'a Finding> {
    let key = |side: Side, finding: &Finding| match finding.detail.crowd {
        Some(crowd) => format!("{} {}", crowd.identity, crowd.starts),
        None => fingerprint(side.context, finding.rule, finding.span),
    };
    let mut known = HashMap::<_, usize>::default();
    for finding in old.findings.iter() {
        *known.entry(key(old, finding)).or_default() += 1;
    }
    let is_new = |finding: &&Finding| {
        known
            .get_mut(&key(new, finding))
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
            .is_none()
    };
    new.findings.iter().filter(is_new).collect()
}
