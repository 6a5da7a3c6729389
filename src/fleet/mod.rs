//! Jobs taken together: how many start in each second, and how to flatten that.

mod calendar;
mod load;
pub mod overview;
mod profile;
pub mod spread;

pub use load::{Crowd, Load, Measure};

use crate::model::{FileKind, Format, Job, Overlap, Place, Run, Span};
use crate::schedule::Timing;
use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU64;
use std::rc::Rc;

/// One trigger of a job that really runs, reduced to what a comparison with others needs.
#[derive(Debug, Clone)]
pub struct Member {
    pub span: Span,
    pub timing: Rc<Timing>,
    pub hosts: u32,
    /// The seconds over which one start may fall.
    pub spread: u32,
    /// In seconds; 0 if it is not known.
    pub runtime: u32,
    pub conditional: bool,
    pub movable: bool,
    /// Equal for the same command of the same user on one machine.
    pub identity: Option<NonZeroU64>,
    /// Equal for jobs of one machine that take one lock without waiting.
    pub lock: Option<NonZeroU64>,
}

impl Member {
    /// A script is left out, since run-parts starts scripts in turn and the line that calls it is a member.
    pub fn all_of<'j>(run: Run<'j>, job: &'j Job) -> impl Iterator<Item = Member> + 'j {
        let runs = job.is_active() && !job.alternative && job.format != Format::Script;
        let seconds = |value: i64| u32::try_from(value).unwrap_or(u32::MAX);
        job.triggers.iter().filter(move |_| runs).filter_map(move |trigger| {
            let timing = trigger.timing()?;
            let piles_up = job.overlap.value().is_none_or(|overlap| overlap == Overlap::Allow);
            let runtime = job.runtime.map_or(0, |runtime| {
                let limits = [job.timeout.value().flatten(), timing.period().filter(|_| !piles_up)];
                limits.into_iter().flatten().fold(runtime, i64::min)
            });
            let machine = timing.pattern().and_then(|_| machine_of(run, job));
            let gives_up = job.overlap.value() == Some(Overlap::Skip)
                && job.spread() == 1
                && job.lock.is_some_and(|lock| !lock.is_patient);
            Some(Member {
                span: trigger.text.span,
                timing: Rc::clone(timing),
                hosts: job.hosts,
                spread: seconds(job.spread()),
                runtime: seconds(runtime),
                conditional: job.conditional,
                movable: false,
                identity: machine.and_then(|machine| identity(run, job, machine)),
                lock: gives_up.then(|| lock_of(run, job)).flatten(),
            })
        })
    }

    /// The starts to expect in one second of its spread.
    pub fn share(&self) -> f64 {
        f64::from(self.hosts) / f64::from(self.spread)
    }
}

/// What stands for the machine: its tree, its `cron.d`, or else the file alone.
fn machine_of<'a>(run: Run<'a>, job: &Job) -> Option<&'a str> {
    let input = run.input(job.span.file);
    let path = input.source.path.as_str();
    let directory = || path.rsplit_once('/').map_or("", |(directory, _)| directory);
    let alone = || if input.kind == FileKind::Crontab(Place::CronD) { directory() } else { path };
    let is_embedded = job.format == Format::Crontab && input.kind == FileKind::Yaml;
    (matches!(job.format, Format::Crontab | Format::Ansible | Format::Timer) && !is_embedded)
        .then(|| input.machine().unwrap_or_else(alone))
}

/// Equal for jobs of one machine that name one lock file.
pub fn lock_of(run: Run, job: &Job) -> Option<NonZeroU64> {
    let file = job.lock?.file.filter(|file| !varies(file.value))?;
    key_of((machine_of(run, job)?, file.value))
}

fn key_of(value: impl Hash) -> Option<NonZeroU64> {
    NonZeroU64::new(foldhash::quality::FixedState::default().hash_one(value))
}

/// The same text may mean something else on another line.
fn varies(text: &str) -> bool {
    let has_variable = memchr::memchr_iter(b'$', text.as_bytes()).any(|at| !text[at + 1..].starts_with('('));
    has_variable || (!text.is_ascii() && text.contains(crate::model::HOLE))
}

fn identity(run: Run, job: &Job, machine: &str) -> Option<NonZeroU64> {
    let command = job.written?.value;
    let has_own_context = |file: &u32| {
        ["Environment", "WorkingDirectory", "Condition", "%"].iter().any(|mark| run.source(*file).text.contains(mark))
    };
    let user = job.user.map_or(run.source(job.span.file).path.as_str(), |user| user.value);
    let is_tidy = !command.contains("  ") && !command.contains('\t');
    let tidy = if is_tidy {
        command.trim_end().into()
    } else {
        Cow::from(Vec::from_iter(command.split_ascii_whitespace()).join(" "))
    };
    key_of((machine, user, tidy))
        .filter(|_| !varies(command) && !varies(user) && !job.other_files.iter().any(has_own_context))
}

/// The groups of two or more members with equal keys, each in file order.
pub fn sharing(members: &[Member], key: impl Fn(&Member) -> Option<NonZeroU64>) -> Vec<Vec<&Member>> {
    let mut keyed: Vec<_> =
        members.iter().enumerate().filter_map(|(index, member)| Some((key(member)?, index))).collect();
    keyed.sort_unstable();
    let groups = keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|(_, index)| &members[*index]).collect()).collect()
}
