//! Jobs taken together: how many start in each second.

pub mod calendar;
pub mod load;
mod profile;

pub use load::{Crowd, Load, Measure};

use crate::model::{Condition, Context, Job, Overlap, Place, Span, Text};
use crate::schedule::Timing;
use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU64;
use std::sync::Arc;

/// One trigger of a job that really runs, reduced to what a comparison with others needs.
#[derive(Debug, Clone)]
pub struct Member {
    pub span: Span,
    pub timing: Arc<Timing>,
    pub hosts: u32,
    /// The seconds over which one start may fall.
    pub spread: u32,
    /// In seconds; 0 if it is not known.
    pub runtime: u32,
    pub conditional: bool,
    pub movable: bool,
    pub is_selected: bool,
    /// Equal for jobs that land together.
    pub target: u32,
    /// Equal for the copies of a deployed job in several targets.
    pub declaration: Option<NonZeroU64>,
    /// Equal for the same command of the same user on one machine.
    pub identity: Option<NonZeroU64>,
    /// Equal for jobs of one machine that take one lock without waiting.
    pub lock: Option<NonZeroU64>,
}

impl Member {
    /// A script is left out, since run-parts starts scripts in turn and the line that calls it is a member.
    pub fn all_of<'j>(context: Context<'j>, job: &'j Job) -> impl Iterator<Item = Member> + 'j {
        let runs = job.is_active()
            && job.condition != Condition::Alternative
            && !job.scheduler.borrows_schedule
            && !job.input.is_fixture;
        let seconds = |value: i64| u32::try_from(value).unwrap_or(u32::MAX);
        job.triggers
            .iter()
            .filter(move |_| runs)
            .filter_map(move |trigger| {
                let timing = trigger.working()?;
                let piles_up = job
                    .policy
                    .overlap
                    .value()
                    .is_none_or(|overlap| overlap == Overlap::Allow);
                let runtime = job.notes.runtime.map_or(0, |runtime| {
                    let limits = [
                        job.policy.timeout.seconds(),
                        if piles_up { None } else { timing.period() },
                    ];
                    limits.into_iter().flatten().fold(runtime, i64::min)
                });
                let machine = timing.pattern().and_then(|_| machine_of(job));
                let gives_up = job.policy.overlap.value() == Some(Overlap::Skip)
                    && job.spread() == 1
                    && job.policy.lock.is_some_and(|lock| lock.patience.is_none());
                Some(Member {
                    span: trigger.text.span,
                    timing: Arc::clone(timing),
                    hosts: job.notes.hosts,
                    spread: seconds(job.spread()),
                    runtime: seconds(runtime),
                    conditional: job.condition >= Condition::Deployment,
                    is_selected: true,
                    target: key_of(&job.input.target).map_or(0, |key| key.get() as u32),
                    declaration: job.deployment().and_then(|_| {
                        key_of((
                            super::placement::declaration_key(context, job),
                            trigger.text.value,
                        ))
                    }),
                    movable: false,
                    identity: machine.and_then(|machine| identity(context, job, machine)),
                    lock: gives_up.then(|| lock_of(job)).flatten(),
                })
            })
    }

    /// The starts to expect in one second of its spread.
    pub fn share(&self) -> f64 {
        f64::from(self.hosts) / f64::from(self.spread)
    }
}

/// What stands for the machine: its tree, its `cron.d`, or else the file alone.
fn machine_of<'a>(job: &Job<'a>) -> Option<(&'a str, Option<Span>)> {
    let input = job.input;
    let is_shared =
        input.is_on_host || input.kind.is_in(Place::CronD) || input.system_root().is_some();
    // A playbook or a module may well deploy to several machines, so only what one file declares is known to meet.
    let (place, file) = match job
        .deployment()
        .and_then(|deployment| deployment.calls.first())
    {
        Some(call) => (&*input.target, Some(Span::whole_file(call.file))),
        None if job.deployment().is_some() && job.image().is_none() => {
            (&*input.target, Some(Span::whole_file(input.file)))
        }
        None if is_shared => (&*input.target, None),
        None => (input.path.as_str(), None),
    };
    job.scheduler.runs_on_host.then_some((place, file))
}

/// Equal for jobs of one machine that name one lock file.
pub fn lock_of(job: &Job) -> Option<NonZeroU64> {
    let file = job.policy.lock?.file.filter(|file| !varies(*file))?;
    key_of((machine_of(job)?, file.value))
}

fn key_of(value: impl Hash) -> Option<NonZeroU64> {
    NonZeroU64::new(foldhash::quality::FixedState::default().hash_one(value))
}

/// The same text may mean something else on another line.
fn varies(text: Text) -> bool {
    text.has_hole()
        || memchr::memchr_iter(b'$', text.value.as_bytes())
            .any(|at| !text.value[at + 1..].starts_with('('))
}

fn identity(context: Context, job: &Job, machine: impl Hash) -> Option<NonZeroU64> {
    let command = job
        .work
        .written
        .filter(|command| !varies(*command) && !job.work.user.is_some_and(varies))?
        .value;
    let has_own_context = |file: &u32| {
        ["Environment", "WorkingDirectory", "Condition", "%"]
            .iter()
            .any(|mark| context.source(*file).text.contains(mark))
    };
    let user = job
        .work
        .user
        .map_or(job.input.path.as_str(), |user| user.value);
    let is_tidy = memchr::memchr(b'\t', command.as_bytes()).is_none() && !command.contains("  ");
    let tidy = if is_tidy {
        command.trim_end().into()
    } else {
        Cow::from(Vec::from_iter(command.split_ascii_whitespace()).join(" "))
    };
    if job.other_files.iter().any(has_own_context) {
        return None;
    }
    key_of((machine, user, tidy))
}

/// The groups of two or more members with equal keys, each in file order.
pub fn sharing(
    members: &[Member],
    key: impl Fn(&Member) -> Option<NonZeroU64>,
) -> Vec<Vec<&Member>> {
    let mut keyed: Vec<_> = members
        .iter()
        .enumerate()
        .filter_map(|(index, member)| Some((key(member)?, index)))
        .collect();
    keyed.sort_unstable();
    let groups = keyed
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|group| group.len() > 1);
    groups
        .map(|group| group.iter().map(|(_, index)| &members[*index]).collect())
        .collect()
}
