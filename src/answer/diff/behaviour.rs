//! What a job does, and the signs by which two jobs are known to be one.

use crate::model::{CalledScript, Context, Job, Limit, Overlap, Text, Trait, programs};
use crate::schedule::{Kind, Timing};
use crate::text::prose;
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

pub const SIGNS: usize = 7;

/// Digests of when a job starts, however that is spelled.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Starts {
    pub minutes: u64,
    pub hours: u64,
    pub days: u64,
    /// Jitter moves the starts, and keeps this.
    pub frequency: u64,
}

/// Works out the behaviour of many jobs, and each distinct schedule once.
pub struct Behaviours<'a> {
    context: Context<'a>,
    /// What the paths begin with and those of another side do not.
    root: &'a str,
    starts: HashMap<*const Timing, Starts>,
}

impl Starts {
    fn of(timing: &Timing) -> Starts {
        let pattern = match &timing.schedule.kind {
            Kind::Wall(pattern) => pattern,
            Kind::Every(seconds) => return Starts::opaque(("every", seconds)),
            Kind::Boot(seconds) => return Starts::opaque(("boot", seconds)),
        };
        // 28 years hold every calendar there is.
        let months = (2024..2052)
            .flat_map(|year| (1..=12).map(move |month| pattern.days.in_month(year, month)));
        let days = Vec::from_iter(months);
        let days_a_year = days
            .iter()
            .map(|dates| dates.count_ones())
            .sum::<u32>()
            .div_ceil(28);
        Starts {
            minutes: digest((pattern.seconds, pattern.minutes)),
            hours: digest(pattern.hours),
            days: digest(days),
            frequency: digest((pattern.per_day(), days_a_year)),
        }
    }

    fn opaque(value: impl Hash) -> Starts {
        Starts {
            frequency: digest(value),
            ..Starts::default()
        }
    }

    fn together(all: &BTreeSet<Starts>) -> Starts {
        let part = |part: fn(&Starts) -> u64| digest(Vec::from_iter(all.iter().map(part)));
        Starts {
            minutes: part(|starts| starts.minutes),
            hours: part(|starts| starts.hours),
            days: part(|starts| starts.days),
            frequency: part(|starts| starts.frequency),
        }
    }
}

/// What a job does, in terms that a move or a respelling leaves as they are.
pub struct Behaviour<'a> {
    pub job: &'a Job<'a>,
    pub path: String,
    pub starts: Starts,
    pub schedule: String,
    pub command: String,
    targets: String,
    /// Everything but the starts.
    pub settings: Vec<Aspect>,
}

/// One thing about a job, as reports name it.
pub struct Aspect {
    pub what: &'static str,
    pub value: String,
    /// Without secrets.
    pub shown: String,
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

pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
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

impl<'a> Behaviours<'a> {
    pub fn new(context: Context<'a>, root: &'a str) -> Behaviours<'a> {
        Behaviours {
            context,
            root,
            starts: HashMap::default(),
        }
    }

    fn relative(&self, path: &str) -> String {
        path.strip_prefix(self.root)
            .unwrap_or(path)
            .trim_start_matches('/')
            .into()
    }

    pub fn of(&mut self, job: &'a Job<'a>) -> Behaviour<'a> {
        let context = self.context;
        let starts = BTreeSet::from_iter(job.triggers.iter().map(|trigger| {
            match trigger.working() {
                Some(timing) => *self
                    .starts
                    .entry(Arc::as_ptr(timing))
                    .or_insert_with(|| Starts::of(timing)),
                None => Starts::opaque(trigger.text.value),
            }
        }));
        // The target of a plain file is only its directory, so moving the file is no change.
        let targets = match job.deployment() {
            Some(_) => prose::and_list(BTreeSet::from_iter(
                job.targets().map(|target| self.relative(target)),
            )),
            None => String::new(),
        };
        let mut settings = vec![
            Aspect::plain("state", job.fate.name()),
            Aspect::plain("zone", job.zone_name().unwrap_or("the host's")),
            of_text(context, "command", job.work.written, "none"),
            of_text(context, "user", job.work.user, "the default"),
            environment(context, job),
            images(context, job),
            scripts(context, job),
        ];
        settings.extend(policy(job));
        settings.push(Aspect::plain("targets", or_none(targets.clone())));
        let path = match job.input.host_path() {
            Some(path) => path.into(),
            None => self.relative(&context.tree.shown(job.input.written)),
        };
        Behaviour {
            job,
            path,
            starts: Starts::together(&starts),
            schedule: context.masked_schedule(job).into(),
            command: words(job.work.written.unwrap_or_default().value),
            targets,
            settings,
        }
    }
}

impl Behaviour<'_> {
    /// From the surest sign that two jobs are one to the weakest. A job without a command is known by its name.
    pub fn signs(&self) -> [Option<u64>; SIGNS] {
        let Behaviour {
            path,
            starts,
            command,
            targets,
            ..
        } = self;
        let name = self.job.name;
        let settings = Vec::from_iter(self.settings.iter().map(|aspect| &aspect.value));
        let is_telling = !name.is_empty() && !programs::is(name, Trait::Generic);
        [
            Some(digest((starts, settings, name))),
            Some(digest((name, command, targets, path))),
            Some(digest((name, targets, path, starts))),
            (!command.is_empty()).then(|| digest((command, starts))),
            Some(digest((name, path))),
            is_telling.then(|| digest(name)),
            Some(digest((starts, path, command.is_empty()))),
        ]
    }
}
