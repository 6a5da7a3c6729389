//! The starts that were due, beside those that a log or a CronJob's status records.

use super::runs::{Runs, lateness};
use crate::model::{Job, Overlap, Status, secrets};
use crate::read::log::{LoggedRun, Subject};
use crate::read::records::Records;
use crate::schedule::civil::MINUTE;
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::ops::Range;

/// No more starts than this are expected of one job.
pub const MOST_STARTS: usize = 1_000_000;
/// A clock may be this much ahead of a stamp.
const EARLY: i64 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Ran,
    /// It was due while the machine was down.
    Down,
    Overlapped,
    Doubled,
    /// An earlier run had not ended, so the scheduler or a lock turned the start away.
    Blocked,
    Missed,
    Failed,
}

pub struct Record<'a> {
    pub job: &'a Job<'a>,
    /// Nothing that was read would show its runs.
    pub is_unseen: bool,
    pub expected: usize,
    pub started: usize,
    pub events: Vec<(i64, Event)>,
}

#[derive(Default)]
pub struct History<'a> {
    pub records: Vec<Record<'a>>,
    /// With how often each was started.
    pub unmatched: BTreeMap<Stranger, usize>,
    pub window: Range<i64>,
    /// Lines of the logs.
    pub understood: usize,
    pub not_understood: usize,
}

/// What cron started and no file explains.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Stranger {
    pub user: String,
    pub command: String,
}

impl Record<'_> {
    pub fn times(&self, wanted: Event) -> impl Iterator<Item = i64> + '_ {
        self.events
            .iter()
            .filter(move |(_, event)| *event == wanted)
            .map(|(at, _)| *at)
    }

    pub fn has_failed(&self) -> bool {
        self.events
            .iter()
            .any(|(_, event)| *event >= Event::Blocked)
    }
}

/// The whole minutes that the log covers.
pub fn window_of(records: &Records) -> Option<Range<i64>> {
    let span = records.log.span.as_ref()?;
    Some(span.start - span.start.rem_euclid(MINUTE)..span.end)
}

/// A job that is due more often than a history can hold.
pub fn too_dense<'j>(jobs: &[&'j Job<'j>], window: &Range<i64>) -> Option<&'j Job<'j>> {
    let is_too_dense =
        |job: &&Job| job.is_active() && job.expected_starts(window.clone()) > MOST_STARTS as i64;
    jobs.iter().copied().find(is_too_dense)
}

fn due(job: &Job, window: &Range<i64>) -> Vec<i64> {
    if !job.is_active() {
        return Vec::new();
    }
    let timings = job.patterns().map(|(_, timing, _)| timing);
    let mut due = Vec::from_iter(timings.flat_map(|timing| {
        timing
            .starts(window.start - 1)
            .map(|start| start.at)
            .take_while(|at| *at < window.end)
            .take(MOST_STARTS)
    }));
    due.sort_unstable();
    due.dedup();
    due
}

impl<'a> History<'a> {
    pub fn of(runs: &Runs, jobs: &[&'a Job<'a>], window: Range<i64>) -> History<'a> {
        let record = |job: &&'a Job<'a>| match (job.notes.status, runs.witness(job)) {
            (Some(status), _) => of_status(job, status, &window),
            (None, Some(_)) => of_runs(job, runs, &window),
            (None, None) => Record {
                job,
                is_unseen: true,
                expected: 0,
                started: 0,
                events: Vec::new(),
            },
        };
        let log = &runs.records.log;
        History {
            records: jobs.iter().map(record).collect(),
            unmatched: strangers(runs, jobs, &window),
            understood: log.understood,
            not_understood: log.not_understood,
            window,
        }
    }

    /// Those of several hosts, with the troubled jobs first.
    pub fn together(all: Vec<History<'a>>) -> History<'a> {
        let windows = all
            .iter()
            .map(|one| one.window.clone())
            .filter(|window| !window.is_empty());
        let hull = windows.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end));
        let mut whole = History {
            window: hull
                .or(all.first().map(|one| one.window.clone()))
                .unwrap_or_default(),
            ..History::default()
        };
        for one in all {
            whole.records.extend(one.records);
            whole.understood += one.understood;
            whole.not_understood += one.not_understood;
            for (stranger, starts) in one.unmatched {
                *whole.unmatched.entry(stranger).or_default() += starts;
            }
        }
        whole
            .records
            .sort_by_key(|record| (!record.has_failed(), record.is_unseen));
        whole
    }
}

fn strangers(runs: &Runs, jobs: &[&Job], window: &Range<i64>) -> BTreeMap<Stranger, usize> {
    let explained = HashSet::from_iter(jobs.iter().flat_map(|job| runs.subjects_of_cron(job)));
    // An older version of a job may have had the same secrets.
    let redaction = runs.context.redaction_of(jobs.iter().copied());
    let mut strangers = BTreeMap::new();
    for (subject, logged) in &runs.records.log.runs {
        let starts = logged
            .iter()
            .filter(|run| window.contains(&run.start))
            .count();
        if let Subject::Command { user, command } = subject
            && starts > 0
            && !explained.contains(subject)
        {
            let command = secrets::masked(&redaction.in_code(command.trim())).into_owned();
            *strangers
                .entry(Stranger {
                    user: user.clone(),
                    command,
                })
                .or_default() += starts;
        }
    }
    strangers
}

fn of_runs<'a>(job: &'a Job<'a>, all: &Runs, window: &Range<i64>) -> Record<'a> {
    let log = &all.records.log;
    let late = lateness(job);
    let mut runs = all.of(job);
    let since = all.set_up_at(job, &runs).unwrap_or(window.start);
    let mut due = due(job, &(since.max(window.start)..window.end));
    let earlier = runs.iter().rfind(|run| run.start < window.start).copied();
    runs.retain(|run| (window.start..window.end + late).contains(&run.start));
    let mut events = Vec::new();
    let mut next = 0;
    // A start that may still come when the window closes is not yet missed.
    let is_open = |at: &i64| {
        at + late
            >= log
                .span
                .as_ref()
                .map_or(window.end, |span| span.end.max(window.end))
            && runs.last().is_none_or(|run| run.start < at - EARLY)
    };
    due.truncate(due.len() - due.iter().rev().take_while(|at| is_open(at)).count());
    for (index, &at) in due.iter().enumerate() {
        next += runs[next..].partition_point(|run| run.start < at - EARLY);
        let slot_end = due
            .get(index + 1)
            .map_or(i64::MAX, |following| following - EARLY)
            .min(at + late + 1);
        let Some(first) = runs.get(next).filter(|run| run.start <= at + late) else {
            let previous = runs[..next].last().or(earlier.as_ref());
            events.push((at, why_no_start(job, all, previous, at)));
            continue;
        };
        next += 1;
        events.extend(
            runs[next..]
                .iter()
                .take_while(|run| run.start < slot_end)
                .find(|run| run.host == first.host)
                .map(|_| (at, Event::Doubled)),
        );
    }
    let inside = |run: &&LoggedRun| {
        run.start < window.end || due.last().is_some_and(|last| run.start <= last + late)
    };
    events.extend(
        outcomes(job, all, &runs)
            .filter(|(run, _)| inside(run))
            .map(|(run, event)| (run.start, event)),
    );
    let overlapping = runs.windows(2).filter(|pair| {
        pair[0].host == pair[1].host && pair[0].end.is_some_and(|end| end > pair[1].start)
    });
    events.extend(overlapping.map(|pair| (pair[1].start, Event::Overlapped)));
    events.sort_unstable();
    Record {
        job,
        is_unseen: false,
        expected: due.len(),
        started: runs.iter().filter(inside).count(),
        events,
    }
}

/// Under a lock that does not wait, a start that fails beside a run that has not ended was turned away.
fn outcomes<'r>(
    job: &Job,
    all: &'r Runs,
    runs: &'r [LoggedRun],
) -> impl Iterator<Item = (&'r LoggedRun, Event)> + use<'r> {
    let gives_way = job.policy.lock.is_some() && job.policy.overlap.value() == Some(Overlap::Skip);
    let mut holder: Option<&LoggedRun> = None;
    runs.iter().map(move |run| {
        let is_held = holder
            .is_some_and(|holder| holder.host == run.host && still_runs(holder, all, run.start));
        if !is_held {
            holder = Some(run);
        }
        match run.has_failed {
            true if gives_way && is_held => (run, Event::Blocked),
            true => (run, Event::Failed),
            false => (run, Event::Ran),
        }
    })
}

fn still_runs(run: &LoggedRun, all: &Runs, at: i64) -> bool {
    let mut outages = all.records.log.outages.iter();
    match run.end {
        Some(end) => end >= at,
        None => outages.all(|outage| !(run.start..at).contains(&outage.start)),
    }
}

fn why_no_start(job: &Job, all: &Runs, previous: Option<&LoggedRun>, at: i64) -> Event {
    if all.was_down(at) {
        Event::Down
    } else if job.scheduler.blocks_while_running
        && previous.is_some_and(|run| still_runs(run, all, at))
    {
        Event::Blocked
    } else {
        Event::Missed
    }
}

/// A status has only the last start and the last success. Every start between the two has failed.
fn of_status<'a>(job: &'a Job<'a>, status: &Status, window: &Range<i64>) -> Record<'a> {
    // One that never succeeded has failed from the first, unless its schedule was another then.
    let unchanged_since = if status.is_as_created {
        status.created
    } else {
        None
    };
    let since = status
        .last_success
        .or(unchanged_since)
        .or(status.last_start)
        .or(status.created)
        .unwrap_or(window.end);
    let due = due(
        job,
        &(since
            .min(status.last_start.unwrap_or(since))
            .max(window.start)..window.end - lateness(job)),
    );
    let event = |at: i64| match status.last_start {
        Some(last) if at == last && status.is_running => Event::Ran,
        Some(last) if at <= last && status.last_success.is_some_and(|success| at <= success) => {
            Event::Ran
        }
        Some(last) if at <= last => Event::Failed,
        _ if status.is_running => Event::Blocked,
        _ => Event::Missed,
    };
    let started = due
        .iter()
        .filter(|at| status.last_start.is_some_and(|last| **at <= last))
        .count();
    Record {
        job,
        is_unseen: false,
        expected: due.len(),
        started,
        events: due.into_iter().map(|at| (at, event(at))).collect(),
    }
}
