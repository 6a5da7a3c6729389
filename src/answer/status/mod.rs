//! Whether each job works now. Each scheduler's records become an `Observed`, and `decide` alone gives the health.

mod cluster;
mod cron;
mod timer;

use super::history;
use crate::model::{Context, Job, secrets};
use crate::read::log::{Log, LoggedLine, LoggedRun, Subject};
use crate::read::state::State;
use crate::read::state::cluster::Object;
use crate::schedule::civil::{DAY, MINUTE};
use foldhash::HashMap;
use serde::Serialize;

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Stuck,
    Failing,
    NotStarting,
    Unknown,
    Off,
    Healthy,
}

impl Health {
    pub const ALL: [Health; 6] = [
        Health::Stuck,
        Health::Failing,
        Health::NotStarting,
        Health::Unknown,
        Health::Off,
        Health::Healthy,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Health::Stuck => "stuck",
            Health::Failing => "failing",
            Health::NotStarting => "not-starting",
            Health::Unknown => "unknown",
            Health::Off => "off",
            Health::Healthy => "healthy",
        }
    }

    pub fn is_trouble(self) -> bool {
        self < Health::Unknown
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub text: String,
    /// The line or the field as it was recorded.
    pub quote: String,
    pub source: String,
}

impl Evidence {
    fn new(
        text: impl Into<String>,
        quote: impl Into<String>,
        source: impl Into<String>,
    ) -> Evidence {
        Evidence {
            text: text.into(),
            quote: quote.into(),
            source: source.into(),
        }
    }

    fn logged(text: &str, line: &LoggedLine) -> Evidence {
        Evidence::new(
            text,
            &line.message,
            format!("the log, {}", crate::schedule::civil::utc(line.at)),
        )
    }
}

/// Something that the records show, with the most telling evidence first.
#[derive(Default)]
struct Fact {
    since: Option<i64>,
    evidence: Vec<Evidence>,
}

enum LastRun {
    Succeeded(Fact),
    Failed(Fact),
    Unrecorded(Fact),
}

/// What the records say of one job, whatever its scheduler.
struct Observed {
    switched_off: Option<Fact>,
    /// The oldest run that has not ended.
    running: Option<Fact>,
    /// Why the scheduler does not start it.
    obstacle: Option<Fact>,
    /// From when on a due start would have been recorded and none was.
    waiting: Option<Fact>,
    last_run: LastRun,
    last_start: Option<i64>,
    last_success: Option<i64>,
    /// The seconds of its longest good run.
    usual_length: Option<i64>,
    /// The command that shows more.
    look_at: String,
    /// How to make its results known.
    to_record: &'static str,
}

pub struct Verdict<'a> {
    pub job: &'a Job<'a>,
    pub namespace: Option<&'a str>,
    pub health: Health,
    pub since: Option<i64>,
    pub last_start: Option<i64>,
    pub last_success: Option<i64>,
    pub evidence: Vec<Evidence>,
    pub next_step: Option<String>,
}

/// All that was gathered.
struct Records<'r> {
    context: Context<'r>,
    log: &'r Log,
    state: &'r State,
    commands: HashMap<String, Vec<&'r Subject>>,
    by_unit: HashMap<&'r str, Vec<&'r LoggedLine>>,
    by_program: HashMap<&'r str, Vec<&'r LoggedLine>>,
}

impl<'r> Records<'r> {
    fn new(context: Context<'r>, log: &'r Log, state: &'r State) -> Records<'r> {
        let mut records = Records {
            context,
            log,
            state,
            commands: history::commands_in(log),
            by_unit: HashMap::default(),
            by_program: HashMap::default(),
        };
        for line in log.kept.iter().flatten() {
            records.by_unit.entry(&line.unit).or_default().push(line);
            records
                .by_program
                .entry(&line.program)
                .or_default()
                .push(line);
        }
        records
    }

    fn runs(&self, subjects: &[Subject]) -> Vec<LoggedRun> {
        let mut runs = Vec::from_iter(
            subjects
                .iter()
                .filter_map(|subject| self.log.runs.get(subject))
                .flatten()
                .copied(),
        );
        runs.sort_by_key(|run| run.start);
        runs
    }

    fn of_unit(&self, unit: &str) -> &[&'r LoggedLine] {
        self.by_unit.get(unit).map_or(&[], Vec::as_slice)
    }

    fn of_program(&self, program: &str) -> &[&'r LoggedLine] {
        self.by_program.get(program).map_or(&[], Vec::as_slice)
    }

    /// A start is missed only while the log goes on and the host is up.
    fn watched_since(&self) -> Option<i64> {
        let span = self.log.span.as_ref()?;
        let is_current = span.end + DAY > self.context.settings.now;
        is_current.then(|| {
            self.log
                .outages
                .last()
                .map_or(span.start, |outage| outage.end)
        })
    }
}

impl Observed {
    /// What a log's runs say. `ends_tell` is whether an end without a failure means success.
    fn of_runs(runs: &[LoggedRun], ends_tell: bool) -> Observed {
        let good = || {
            runs.iter()
                .filter(|run| ends_tell && !run.has_failed)
                .filter_map(|run| Some((run.start, run.end?)))
        };
        Observed {
            switched_off: None,
            running: None,
            obstacle: None,
            waiting: None,
            last_run: LastRun::Unrecorded(Fact::default()),
            last_start: runs.last().map(|run| run.start),
            last_success: good().map(|(_, end)| end).max(),
            usual_length: good().map(|(start, end)| end - start).max(),
            look_at: String::new(),
            to_record: "",
        }
    }

    /// A slow run looks like a hung one, so only its age tells: it has outlasted two periods, or one and every good run by far.
    fn is_hung(&self, job: &Job, now: i64) -> bool {
        let Some(start) = self.running.as_ref().and_then(|run| run.since) else {
            return false;
        };
        let age = now - start;
        let period = job.period().unwrap_or(DAY);
        let usual = self.usual_length.max(job.notes.runtime);
        age > period + MINUTE && usual.map_or(age > 2 * period, |usual| age > 3 * usual)
    }

    /// The first start that was due and has not come.
    fn overdue(&self, job: &Job, now: i64) -> Option<i64> {
        let since = self.waiting.as_ref()?.since?;
        let due = job
            .patterns()
            .filter_map(|(_, timing, _)| timing.next(since))
            .min()?;
        (due + history::lateness(job) + MINUTE < now).then_some(due)
    }
}

/// `cronjob` gives the object that a job was read from.
pub fn of<'a>(
    context: Context,
    jobs: &'a [Job<'a>],
    log: &Log,
    state: &'a State,
    cronjob: impl Fn(&Job) -> Option<&'a Object>,
) -> Vec<Verdict<'a>> {
    let records = Records::new(context, log, state);
    let verdict = |job: &'a Job<'a>| {
        let object = cronjob(job);
        let observed = match object {
            Some(object) => cluster::observe(job, object, &state.cluster),
            None if job.scheduler.has_cron_lines => cron::observe(job, &records),
            None if !job.notes.logged_as.is_empty() => timer::observe(job, &records),
            None => Observed {
                to_record: "look at the job that starts it",
                ..Observed::of_runs(&[], false)
            },
        };
        let mut verdict = Verdict {
            namespace: object.map(|object| object.metadata.namespace.as_str()),
            ..decide(job, observed, context.settings.now)
        };
        let redaction = context.redaction_of([job]);
        for item in &mut verdict.evidence {
            item.quote = secrets::masked(&redaction.in_code(&item.quote)).into_owned();
        }
        verdict
    };
    let mut verdicts = Vec::from_iter(jobs.iter().map(verdict));
    verdicts.sort_by_key(|verdict| verdict.health);
    verdicts
}

fn decide<'a>(job: &'a Job<'a>, observed: Observed, now: i64) -> Verdict<'a> {
    let is_hung = observed.is_hung(job, now);
    let overdue = observed.overdue(job, now);
    let by_files = job
        .fate
        .reason()
        .map(|reason| Evidence::new(format!("by its files, {reason}"), "", "the linter"));
    let (health, mut fact) = match observed {
        Observed {
            switched_off: Some(fact),
            ..
        } => (Health::Off, fact),
        Observed {
            running: Some(fact),
            ..
        } if is_hung => (Health::Stuck, fact),
        Observed {
            obstacle: Some(fact),
            ..
        } => (Health::NotStarting, fact),
        _ if job.is_switched_off() && observed.last_start.is_none() => {
            (Health::Off, Fact::default())
        }
        Observed {
            waiting: Some(fact),
            ..
        } if overdue.is_some() => (
            Health::NotStarting,
            Fact {
                since: overdue,
                ..fact
            },
        ),
        Observed {
            last_run: LastRun::Failed(fact),
            ..
        } => (Health::Failing, fact),
        // A job that cannot work is not healthy because it started.
        _ if job.is_rejected() && observed.last_start.is_some() => {
            (Health::Failing, Fact::default())
        }
        _ if job.is_rejected() => (Health::NotStarting, Fact::default()),
        Observed {
            last_run: LastRun::Succeeded(fact),
            ..
        } => (Health::Healthy, fact),
        Observed {
            last_run: LastRun::Unrecorded(fact),
            ..
        } => (Health::Unknown, fact),
    };
    if health != Health::Healthy {
        fact.evidence.extend(by_files);
    }
    let next_step = match health {
        Health::Stuck => Some(format!(
            "find what the run waits for with `{}`, then end it and give the job a time limit",
            observed.look_at
        )),
        Health::Failing | Health::NotStarting if job.is_rejected() => {
            Some("mend what `cronlint check` reports for it".into())
        }
        Health::Failing | Health::NotStarting => Some(format!(
            "mend the cause above; `{}` shows more",
            observed.look_at
        )),
        Health::Unknown => Some(observed.to_record.into()),
        Health::Off | Health::Healthy => None,
    };
    Verdict {
        job,
        namespace: None,
        health,
        since: fact.since,
        last_start: observed.last_start,
        last_success: observed.last_success,
        evidence: fact.evidence,
        next_step,
    }
}

/// The start of the first of the failed runs that end the list.
fn failing_since(runs: &[LoggedRun]) -> Option<i64> {
    let ended = runs.iter().rev().skip_while(|run| run.end.is_none());
    ended
        .take_while(|run| run.has_failed)
        .last()
        .map(|run| run.start)
}
