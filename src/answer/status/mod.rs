//! Whether each job works now. Each scheduler's records become an `Observed`, and `decide` alone gives the health.

mod cluster;
mod cron;
mod marker;
mod timer;

use super::runs::{self, Runs};
use crate::model::{Finding, Job, Overlap, Severity, secrets};
use crate::read::log::{LoggedLine, LoggedRun};
use crate::schedule::civil::{DAY, MINUTE};
use crate::text::prose;
use serde::Serialize;

pub use cluster::causes;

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

    pub fn sentence(&self) -> String {
        if self.quote.is_empty() {
            return self.text.clone();
        }
        format!("{}: {}", self.text, self.quote)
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
    /// What mends it, where one command does.
    remedy: Option<String>,
}

impl Fact {
    fn new(since: Option<i64>, evidence: impl IntoIterator<Item = Evidence>) -> Fact {
        Fact {
            since,
            evidence: evidence.into_iter().collect(),
            remedy: None,
        }
    }

    fn mended_by(self, command: String) -> Fact {
        Fact {
            remedy: Some(format!("run `{command}`")),
            ..self
        }
    }

    fn no_start_since(since: i64) -> Fact {
        Fact::new(
            Some(since),
            [Evidence::new(
                "a start was due, and the log has none",
                "",
                "the log",
            )],
        )
    }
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
    pub health: Health,
    pub since: Option<i64>,
    pub last_start: Option<i64>,
    pub last_success: Option<i64>,
    pub evidence: Vec<Evidence>,
    pub next_step: Option<String>,
    /// The errors and warnings of the linter.
    pub findings: Vec<&'a Finding>,
}

/// A start is missed only while the log goes on, the host is up and the job exists.
fn watched_since(job: &Job, all: &Runs, runs: &[LoggedRun]) -> Option<i64> {
    let log = &all.records.log;
    let span = log
        .span
        .as_ref()
        .filter(|span| span.end + DAY > all.records.now)?;
    let up_since = log.outages.last().map_or(span.start, |outage| outage.end);
    Some(up_since)
        .max(all.set_up_at(job, runs))
        .max(runs.last().map(|run| run.start))
}

/// The latest start that was due, if the host was off then and nothing has run since.
fn lost_to_outage(job: &Job, all: &Runs, last_start: Option<i64>) -> Option<Evidence> {
    let outage = all
        .records
        .log
        .outages
        .iter()
        .rfind(|outage| outage.end - outage.start > MINUTE)?;
    let due = job
        .next(outage.start)
        .map(|(at, _)| at)
        .filter(|at| outage.contains(at))?;
    let text = format!(
        "the start of {} was due while the host was off",
        all.records.zone.moment(due)
    );
    (last_start < Some(due)).then(|| Evidence::new(text, "", "the log"))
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

    fn unrecorded(job: &Job) -> Observed {
        let (why, to_record) = if job.scheduler.borrows_schedule {
            (
                "run-parts records no result for it",
                "look at the job that starts it",
            )
        } else {
            (
                "nothing that was read records its runs",
                "ask its scheduler; for a CronJob, use `--cluster`",
            )
        };
        Observed {
            last_run: LastRun::Unrecorded(Fact::new(None, [Evidence::new(why, "", "the files")])),
            to_record,
            ..Observed::of_runs(&[], false)
        }
    }

    /// A slow run looks like a hung one, so only its age tells: it has outlasted two periods, or one and every good run by far.
    fn is_hung(&self, job: &Job, now: i64) -> bool {
        let Some(start) = self.running.as_ref().and_then(|run| run.since) else {
            return false;
        };
        let age = now - start;
        let period = job.period().unwrap_or(DAY);
        let declared = job
            .notes
            .runtime
            .filter(|runtime| Some(*runtime) != job.notes.pause);
        let usual = self.usual_length.max(declared);
        age > period + MINUTE && usual.map_or(age > 2 * period, |usual| age > 3 * usual)
    }

    /// The first start that was due and has not come.
    fn overdue(&self, job: &Job, now: i64) -> Option<i64> {
        let since = self.waiting.as_ref()?.since?;
        let due = job
            .patterns()
            .filter_map(|(_, timing, _)| timing.next(since))
            .min()?;
        (due + runs::lateness(job) + MINUTE < now).then_some(due)
    }
}

/// `findings` gives those of one job.
pub fn of<'a>(
    all: &Runs,
    jobs: &[&'a Job<'a>],
    findings: impl Fn(&Job) -> Vec<&'a Finding>,
) -> Vec<Verdict<'a>> {
    let cluster = &all.records.state.cluster;
    let cronjobs = foldhash::HashMap::from_iter(
        cluster
            .cronjobs
            .iter()
            .map(|object| (object.file_name(), object)),
    );
    let verdict = |job: &&'a Job<'a>| {
        let observed = match cronjobs.get(job.input.path.trim_start_matches('/')) {
            Some(object) => cluster::observe(job, object, cluster),
            None if job.scheduler.has_cron_lines => cron::observe(job, all),
            None if !job.notes.logged_as.is_empty() => timer::observe(job, all),
            None => Observed::unrecorded(job),
        };
        let mut findings = findings(job);
        findings.retain(|finding| finding.severity > Severity::Note);
        let mut verdict = decide(job, observed, findings, all.records.now);
        verdict
            .evidence
            .extend(lost_to_outage(job, all, verdict.last_start));
        let redaction = all.context.redaction_of([*job]);
        for item in &mut verdict.evidence {
            item.text = redaction.in_message(&item.text).into_owned();
            item.quote = secrets::masked(&redaction.in_code(&item.quote)).into_owned();
        }
        verdict
    };
    jobs.iter().map(verdict).collect()
}

/// Says how many starts a run that does not end has cost.
fn with_later_starts(mut fact: Fact, job: &Job, now: i64) -> Fact {
    let is_exclusive = job.scheduler.blocks_while_running
        || job
            .policy
            .overlap
            .value()
            .is_some_and(|overlap| matches!(overlap, Overlap::Skip | Overlap::Postpone));
    let later = fact
        .since
        .map_or(0, |since| job.expected_starts(since + MINUTE..now));
    if let Some(first) = fact.evidence.first_mut()
        && is_exclusive
        && later > 0
    {
        let verb = if later == 1 { "was" } else { "were" };
        first.text += &format!("; {} {verb} turned away", prose::counted(later, "start"));
    }
    fact
}

fn decide<'a>(
    job: &'a Job<'a>,
    observed: Observed,
    findings: Vec<&'a Finding>,
    now: i64,
) -> Verdict<'a> {
    let is_hung = observed.is_hung(job, now);
    let overdue = observed.overdue(job, now);
    let error = findings
        .iter()
        .find(|finding| finding.severity == Severity::Error);
    let reason = job
        .fate
        .reason()
        .or(error.map(|finding| finding.detail.message.as_str()));
    let by_files =
        reason.map(|reason| Evidence::new(format!("by its files, {reason}"), "", "the linter"));
    let (health, mut fact) = match observed {
        Observed {
            switched_off: Some(fact),
            ..
        } => (Health::Off, fact),
        Observed {
            running: Some(fact),
            ..
        } if is_hung => (Health::Stuck, with_later_starts(fact, job, now)),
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
        _ if error.is_some() && observed.last_start.is_some() => (Health::Failing, Fact::default()),
        Observed {
            running: Some(fact),
            ..
        } => (Health::Unknown, fact),
        Observed {
            last_run: LastRun::Unrecorded(fact),
            ..
        } => (Health::Unknown, fact),
    };
    if health != Health::Healthy {
        fact.evidence.extend(by_files);
    }
    // A start that only gave way to a stale marker ends well, and did nothing.
    let is_real =
        |end: &i64| health != Health::NotStarting || fact.since.is_none_or(|since| *end <= since);
    let last_success = observed.last_success.filter(is_real);
    let next_step = match health {
        Health::Stuck => Some(format!(
            "find what the run waits for with `{}`, then end it and give the job a time limit",
            observed.look_at
        )),
        Health::Failing | Health::NotStarting
            if let Some(help) = error.and_then(|it| it.detail.help.clone()) =>
        {
            Some(help)
        }
        Health::Failing | Health::NotStarting if job.is_rejected() => {
            Some("mend what `cronlint check` reports for it".into())
        }
        Health::Failing | Health::NotStarting if let Some(remedy) = fact.remedy.take() => {
            Some(remedy)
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
        health,
        since: fact.since,
        last_start: observed.last_start,
        last_success,
        evidence: fact.evidence,
        next_step,
        findings,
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
