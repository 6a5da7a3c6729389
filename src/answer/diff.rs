//! What an edit does to the jobs, whatever it does to the text.

use crate::check::baseline::fingerprint;
use crate::model::{CalledScript, Context, Finding, Job, Limit, Overlap, Text};
use crate::schedule::civil::DAY;
use crate::schedule::{Kind, Timing};
use crate::text::prose;
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{BuildHasher, Hash};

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

/// What a job does, in terms that a move or a respelling leaves as they are.
struct Behaviour<'a> {
    job: &'a Job<'a>,
    path: String,
    starts: u64,
    schedule: String,
    command: String,
    targets: String,
    /// Everything but the starts.
    settings: Vec<Aspect>,
}

/// One thing about a job, as reports name it.
struct Aspect {
    what: &'static str,
    value: String,
    /// Without secrets.
    shown: String,
}

impl Aspect {
    fn plain(what: &'static str, value: impl Into<String>) -> Aspect {
        let value = value.into();
        Aspect {
            what,
            shown: value.clone(),
            value,
        }
    }
}

fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// 28 years hold every calendar there is.
fn digest_of_starts(timing: &Timing) -> u64 {
    match &timing.schedule.kind {
        Kind::Wall(pattern) => {
            let days = (2024..2052)
                .flat_map(|year| (1..=12).map(move |month| pattern.days.in_month(year, month)));
            digest((
                pattern.seconds,
                pattern.minutes,
                pattern.hours,
                Vec::from_iter(days),
            ))
        }
        Kind::Every(seconds) => digest(("every", seconds)),
        Kind::Boot(seconds) => digest(("boot", seconds)),
    }
}

fn limit(limit: Option<Limit>) -> String {
    match limit {
        Some(Limit::None) => "none".into(),
        Some(Limit::Seconds(seconds)) => prose::duration(seconds),
        _ => "not known".into(),
    }
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn or_none(text: String) -> String {
    if text.is_empty() { "none".into() } else { text }
}

fn of_text(context: Context, what: &'static str, text: Option<Text>, otherwise: &str) -> Aspect {
    match text {
        Some(text) => Aspect {
            what,
            value: words(text.value),
            shown: words(&context.masked(text)),
        },
        None => Aspect::plain(what, otherwise),
    }
}

fn environment(context: Context, job: &Job) -> Aspect {
    let mut variables = BTreeMap::new();
    for variable in job.work.environment() {
        variables.entry(variable.name).or_insert(variable.value);
    }
    let listed = |value_of: &dyn Fn(Text) -> String| {
        or_none(
            Vec::from_iter(
                variables
                    .iter()
                    .map(|(name, value)| format!("{name}={}", value_of(*value))),
            )
            .join(" "),
        )
    };
    let value = listed(&|value| value.value.into());
    Aspect {
        what: "environment",
        value,
        shown: listed(&|value| context.masked(value).into()),
    }
}

fn images(context: Context, job: &Job) -> Aspect {
    let listed =
        |name: &dyn Fn(&Text) -> String| or_none(prose::and_list(job.work.images.iter().map(name)));
    Aspect {
        what: "image",
        value: listed(&|image| image.value.into()),
        shown: listed(&|image| context.masked(*image).into()),
    }
}

/// A script counts by its content, and is shown by a short digest of that.
fn scripts(context: Context, job: &Job) -> Aspect {
    let content = |script: &CalledScript| digest(&context.source(script.file).text);
    let shown = |script: &CalledScript| format!("{} ({:04x})", script.path, content(script) as u16);
    let all = &job.work.scripts;
    Aspect {
        what: "called scripts",
        value: digest(Vec::from_iter(all.iter().map(content))).to_string(),
        shown: or_none(prose::and_list(all.iter().map(shown))),
    }
}

fn policy(job: &Job) -> [Aspect; 5] {
    let overlap = match job.policy.overlap.value() {
        None => "not known",
        Some(Overlap::Allow) => "copies may overlap",
        Some(Overlap::Skip) => "a start is skipped",
        Some(Overlap::Postpone | Overlap::Queue) => "a start waits",
        Some(Overlap::Replace) => "the running copy is replaced",
    };
    let jitter = job.policy.jitter.value().map(|width| {
        if width > 0 {
            Limit::Seconds(width)
        } else {
            Limit::None
        }
    });
    let catches_up = job
        .policy
        .catch_up
        .value()
        .map_or("not known", |is_on| if is_on { "on" } else { "off" });
    [
        Aspect::plain("overlap", overlap),
        Aspect::plain("timeout", limit(job.policy.timeout.value())),
        Aspect::plain("deadline", limit(job.policy.deadline.value())),
        Aspect::plain("jitter", limit(jitter)),
        Aspect::plain("catching up", catches_up),
    ]
}

fn behaviours<'a>(side: Side<'a>) -> Vec<Behaviour<'a>> {
    let mut known = HashMap::default();
    let relative = |path: &str| {
        path.strip_prefix(side.root)
            .unwrap_or(path)
            .trim_start_matches('/')
            .to_owned()
    };
    let behaviour = |job: &'a Job<'a>| {
        let starts = BTreeSet::from_iter(job.triggers.iter().map(|trigger| {
            match trigger.working() {
                Some(timing) => *known
                    .entry(std::sync::Arc::as_ptr(timing))
                    .or_insert_with(|| digest_of_starts(timing)),
                None => digest(trigger.text.value),
            }
        }));
        // The target of a plain file is only its directory, so moving the file is no change.
        let targets = match job.deployment() {
            Some(_) => prose::and_list(BTreeSet::from_iter(job.targets().map(relative))),
            None => String::new(),
        };
        let mut settings = vec![
            Aspect::plain("state", job.fate.name()),
            Aspect::plain("zone", job.zone_name().unwrap_or("the host's")),
            of_text(side.context, "command", job.work.written, "none"),
            of_text(side.context, "user", job.work.user, "the default"),
            environment(side.context, job),
            images(side.context, job),
            scripts(side.context, job),
        ];
        settings.extend(policy(job));
        settings.push(Aspect::plain("targets", or_none(targets.clone())));
        Behaviour {
            job,
            path: relative(&side.context.tree.shown(job.input.written)),
            starts: digest(starts),
            schedule: side.context.masked_schedule(job).into(),
            command: words(job.work.written.unwrap_or_default().value),
            targets,
            settings,
        }
    };
    side.jobs.iter().map(behaviour).collect()
}

pub fn starts_per_year(job: &Job, now: i64) -> i64 {
    if job.is_active() {
        job.expected_starts(now + 1..now + 1 + 365 * DAY)
    } else {
        0
    }
}

pub fn changes<'a>(old: Side<'a>, new: Side<'a>) -> Vec<Change<'a>> {
    // From the surest sign that two jobs are one to the weakest. A job without a command is known by its name.
    let keys: [fn(&Behaviour) -> Option<u64>; 7] = [
        |it| {
            Some(digest((
                it.starts,
                Vec::from_iter(it.settings.iter().map(|aspect| &aspect.value)),
                it.job.name,
            )))
        },
        |it| Some(digest((it.job.name, &it.command, &it.targets, &it.path))),
        |it| Some(digest((it.job.name, &it.targets, &it.path, it.starts))),
        |it| (!it.command.is_empty()).then(|| digest((&it.command, it.starts))),
        |it| Some(digest((it.job.name, &it.path))),
        |it| {
            (!it.job.name.is_empty()
                && !crate::model::programs::is(it.job.name, crate::model::Trait::Generic))
            .then(|| digest(it.job.name))
        },
        |it| Some(digest((it.starts, &it.path, it.command.is_empty()))),
    ];
    let [mut before, mut after] =
        [old, new].map(|side| Vec::from_iter(behaviours(side).into_iter().map(Some)));
    let mut changes = Vec::new();
    for key in keys {
        let mut waiting = HashMap::<_, VecDeque<_>>::default();
        for (key, at) in before
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((key(it.as_ref()?)?, at)))
        {
            waiting.entry(key).or_default().push_back(at);
        }
        for slot in &mut after {
            let Some(at) = slot
                .as_ref()
                .and_then(key)
                .and_then(|key| waiting.get_mut(&key)?.pop_front())
            else {
                continue;
            };
            changes.extend(
                before[at]
                    .take()
                    .zip(slot.take())
                    .and_then(|(old, new)| compare(&old, &new)),
            );
        }
    }
    let deployed = |left: Vec<Option<Behaviour<'a>>>| {
        left.into_iter()
            .flatten()
            .map(|it| it.job)
            .filter(|job| !is_absent(job))
    };
    changes.extend(deployed(before).map(|job| Change {
        before: Some(job),
        after: None,
        differences: Vec::new(),
    }));
    changes.extend(deployed(after).map(|job| Change {
        before: None,
        after: Some(job),
        differences: Vec::new(),
    }));
    changes.sort_by_key(|change| (change.after.is_none_or(Job::is_active), change.job().name));
    changes
}

fn is_absent(job: &Job) -> bool {
    job.fate.is_absent()
}

fn compare<'a>(old: &Behaviour<'a>, new: &Behaviour<'a>) -> Option<Change<'a>> {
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
    let is_deployed = !is_absent(old.job) || !is_absent(new.job);
    let is_change = is_deployed && !differences.is_empty();
    is_change.then(|| Change {
        before: Some(old.job),
        after: Some(new.job),
        differences: differences.into_iter().chain(name).collect(),
    })
}

impl<'a> Change<'a> {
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
