//! The starts that were due, beside those that a log or a CronJob's status records.

use crate::model::{Context, Job, Role, Status, secrets};
use crate::read::log::{Log, LoggedRun, Subject};
use crate::schedule::civil::MINUTE;
use foldhash::{HashMap, HashSet};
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

pub struct History<'a> {
    pub records: Vec<Record<'a>>,
    /// What cron started that no file explains: the user, the command and how often.
    pub unmatched: Vec<(String, String, usize)>,
}

impl Record<'_> {
    pub fn times(&self, wanted: Event) -> impl Iterator<Item = i64> + '_ {
        self.events
            .iter()
            .filter(move |(_, event)| *event == wanted)
            .map(|(at, _)| *at)
    }

    pub fn has_failed(&self) -> bool {
        self.events.iter().any(|(_, event)| *event >= Event::Missed)
    }
}

/// The daemons escape a command differently, so only its letters, digits and ASCII marks are compared.
pub fn comparable(command: &str) -> String {
    let mut parts = command.split('\\');
    let first = parts.next().unwrap_or_default();
    let later = parts.map(|part| {
        if part.len() >= 3
            && part.starts_with(['2', '3'])
            && part.as_bytes()[..3].iter().all(u8::is_ascii_digit)
        {
            &part[3..]
        } else {
            part
        }
    });
    String::from_iter(std::iter::once(first).chain(later))
        .replace("^I", "")
        .chars()
        .filter(char::is_ascii_graphic)
        .collect()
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

/// How long after it is due a start may come.
pub fn lateness(job: &Job) -> i64 {
    MINUTE - 1
        + job.policy.jitter.value().unwrap_or(0)
        + job.policy.accuracy.value().unwrap_or(0)
        + job.policy.delay
}

impl<'a> History<'a> {
    pub fn of(
        context: Context,
        jobs: &'a [Job<'a>],
        log: &Log,
        window: &Range<i64>,
    ) -> History<'a> {
        let commands = commands_in(log);
        let mut explained = HashSet::default();
        let mut record = |job: &'a Job<'a>| {
            let by_cron = subjects_of_cron(job, &commands);
            explained.extend(by_cron.iter().cloned());
            let is_named = job.calls().any(|call| call.has_wrapper(Role::Runner))
                && log
                    .runs
                    .keys()
                    .any(|subject| matches!(subject, Subject::Named(_)));
            let subjects = match job.notes.status {
                Some(status) => return of_status(job, status, window),
                None if is_named => vec![Subject::Named(job.name.into())],
                None if job.scheduler.has_cron_lines && log.is_of_system => by_cron,
                None if !job.notes.logged_as.is_empty() && log.has_systemd => job
                    .notes
                    .logged_as
                    .iter()
                    .map(|name| Subject::Unit((*name).into()))
                    .collect(),
                None => {
                    return Record {
                        job,
                        is_unseen: true,
                        expected: 0,
                        started: 0,
                        events: Vec::new(),
                    };
                }
            };
            let mut runs = Vec::from_iter(
                subjects
                    .iter()
                    .filter_map(|subject| log.runs.get(subject))
                    .flatten()
                    .copied(),
            );
            runs.retain(|run| (window.start..window.end + lateness(job)).contains(&run.start));
            runs.sort_by_key(|run| run.start);
            of_runs(job, &runs, log, window)
        };
        let mut records = Vec::from_iter(jobs.iter().map(&mut record));
        records.sort_by_key(|record| (!record.has_failed(), record.is_unseen));
        // An older version of a job may have had the same secrets.
        let redaction = context.redaction_of(jobs);
        let stranger = |(subject, runs): (&Subject, &Vec<LoggedRun>)| match (
            subject,
            runs.iter()
                .filter(|run| window.contains(&run.start))
                .count(),
        ) {
            (Subject::Command { user, command }, count @ 1..) if !explained.contains(subject) => {
                Some((
                    user.clone(),
                    secrets::masked(&redaction.in_code(command.trim())).into_owned(),
                    count,
                ))
            }
            _ => None,
        };
        let mut unmatched = Vec::from_iter(log.runs.iter().filter_map(stranger));
        unmatched.sort();
        History { records, unmatched }
    }
}

/// What cron has started, by the comparable form of each command.
pub fn commands_in(log: &Log) -> HashMap<String, Vec<&Subject>> {
    let mut commands = HashMap::<_, Vec<_>>::default();
    for subject in log.runs.keys() {
        if let Subject::Command { command, .. } = subject {
            commands
                .entry(comparable(command))
                .or_default()
                .push(subject);
        }
    }
    commands
}

pub fn subjects_of_cron(job: &Job, commands: &HashMap<String, Vec<&Subject>>) -> Vec<Subject> {
    if !job.scheduler.has_cron_lines {
        return Vec::new();
    }
    let Some(command) = job.work.commands.first().map(|command| command.text) else {
        return Vec::new();
    };
    let known = command
        .before_hole()
        .map(comparable)
        .filter(|start| !start.is_empty());
    let logged = match known {
        Some(start) => Vec::from_iter(
            commands
                .iter()
                .filter(|(own, _)| own.starts_with(&start))
                .flat_map(|(_, subjects)| subjects),
        ),
        None => Vec::from_iter(
            commands
                .get(&comparable(command.value))
                .into_iter()
                .flatten(),
        ),
    };
    let is_own = |subject: &&&Subject| matches!(subject, Subject::Command { user, .. } if job.work.user.is_none_or(|own| own.value == user || own.has_hole()));
    logged
        .into_iter()
        .filter(is_own)
        .map(|subject| (*subject).clone())
        .collect()
}

fn of_runs<'a>(job: &'a Job<'a>, runs: &[LoggedRun], log: &Log, window: &Range<i64>) -> Record<'a> {
    let mut due = due(job, window);
    let late = lateness(job);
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
            let is_blocked = job.scheduler.blocks_while_running
                && next > 0
                && runs[next - 1].end.is_some_and(|end| end >= at);
            events.push((
                at,
                if log.outages.iter().any(|outage| outage.contains(&at)) {
                    Event::Down
                } else if is_blocked {
                    Event::Overlapped
                } else {
                    Event::Missed
                },
            ));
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
    events.extend(runs.iter().filter(inside).map(|run| {
        (
            run.start,
            if run.has_failed {
                Event::Failed
            } else {
                Event::Ran
            },
        )
    }));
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

/// A status has only the last start and the last success. Every start between the two has failed.
fn of_status<'a>(job: &'a Job<'a>, status: &Status, window: &Range<i64>) -> Record<'a> {
    let since = status
        .last_success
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
        _ if status.is_running => Event::Overlapped,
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
