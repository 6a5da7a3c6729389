//! The review runbook, answered for each job.

mod assumptions;
mod attribution;
mod changes;
pub mod digest;
mod evidence;
mod outlook;
mod record;
mod repair;
mod timetable;
mod verify;

pub use changes::Change;
pub use outlook::{ClockChange, Peak};
pub use record::Record;
pub use repair::{Repair, Repairs};
pub use timetable::Timetable;

use super::filter;
use crate::check::analysis::Analysis;
use crate::check::rules;
use crate::model::{Context, Finding, Job, Severity};
use crate::text::prose;
use foldhash::HashMap;
use serde::Serialize;
use std::cmp::Reverse;

const LONGEST_QUOTE: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Scheduler,
    Expression,
    Dialect,
    DaylightSaving,
    Overlap,
    MissedRuns,
    Limits,
    Visibility,
}

impl Heading {
    pub const ALL: [Heading; 8] = {
        use Heading::*;
        [
            Scheduler,
            Expression,
            Dialect,
            DaylightSaving,
            Overlap,
            MissedRuns,
            Limits,
            Visibility,
        ]
    };

    /// The title, and its short form for a table's column.
    pub fn titles(self) -> (&'static str, &'static str) {
        match self {
            Heading::Scheduler => ("Scheduler and zone", "Set-up"),
            Heading::Expression => ("Expression", "Expression"),
            Heading::Dialect => ("Dialect", "Dialect"),
            Heading::DaylightSaving => ("Daylight saving", "DST"),
            Heading::Overlap => ("Overlap and locking", "Overlap"),
            Heading::MissedRuns => ("Missed runs", "Missed"),
            Heading::Limits => ("Jitter, timeout and idempotence", "Limits"),
            Heading::Visibility => ("Visibility", "Visibility"),
        }
    }

    fn of_rule(id: &str) -> Heading {
        let heading = rules::named(id).map(|rule| rule.traits.heading);
        Heading::ALL
            .into_iter()
            .find(|known| Some(known.titles().1) == heading)
            .unwrap_or(Heading::Scheduler)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    NotKnown,
    Finding(Severity),
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Pass => "pass",
            Verdict::NotKnown => "not known",
            Verdict::Finding(severity) => severity.name(),
        }
    }
}

#[derive(Serialize, PartialEq)]
pub struct Fact {
    pub label: &'static str,
    pub text: String,
    /// The text is the user's own, to be shown as it is.
    pub verbatim: bool,
}

impl Fact {
    fn stated(label: &'static str, text: impl Into<String>) -> Fact {
        Fact {
            label,
            text: text.into(),
            verbatim: false,
        }
    }

    fn quoted(label: &'static str, text: impl AsRef<str>) -> Fact {
        Fact {
            label,
            text: prose::shortened(text.as_ref(), LONGEST_QUOTE).into(),
            verbatim: true,
        }
    }
}

pub struct Check<'a> {
    pub heading: Heading,
    pub verdict: Verdict,
    pub facts: Vec<Fact>,
    pub findings: Vec<&'a Finding>,
}

pub struct JobReview<'a> {
    pub job: &'a Job<'a>,
    /// With its host or namespace.
    pub name: String,
    pub checks: Vec<Check<'a>>,
    pub repair: Repair<'a>,
    pub verify: Vec<String>,
    pub record: Option<Record<'a>>,
}

impl JobReview<'_> {
    pub fn worst(&self) -> Option<Severity> {
        match self.checks.iter().map(|check| check.verdict).max() {
            Some(Verdict::Finding(severity)) => Some(severity),
            _ => None,
        }
    }

    /// The records show that it fails, hangs or does not start.
    pub fn trouble(&self) -> Option<&Record<'_>> {
        self.record
            .as_ref()
            .filter(|record| record.status.health.is_trouble())
    }
}

pub struct Review<'a> {
    pub assumptions: Vec<String>,
    /// Worst first.
    pub jobs: Vec<JobReview<'a>>,
    /// Findings about a file, or about a line that is no job.
    pub other_findings: Vec<&'a Finding>,
    pub other_changes: Vec<Change>,
    pub peak: Option<Peak>,
    pub clock_changes: Vec<ClockChange>,
    pub timetable: Timetable,
}

/// What a review draws on besides the linter's result.
pub struct Sources<'s, 'a> {
    pub repairs: &'s Repairs,
    pub records: Vec<Record<'a>>,
    /// Which jobs get a runbook.
    pub is_wanted: &'s dyn Fn(&Job) -> bool,
}

impl<'s> Sources<'s, '_> {
    pub fn files_only(repairs: &'s Repairs) -> Self {
        Sources {
            repairs,
            records: Vec::new(),
            is_wanted: &|_| true,
        }
    }
}

impl<'a> Review<'a> {
    pub fn of(
        context: Context<'a>,
        analysis: &'a Analysis<'a>,
        sources: Sources<'_, 'a>,
    ) -> Review<'a> {
        let all = &analysis.jobs;
        let shares = attribution::share_out(all, &analysis.findings);
        let repairs = sources.repairs.of(context, all, &shares.by_job);
        let address = |record: Record<'a>| (std::ptr::from_ref(record.status.job), record);
        let mut records = HashMap::from_iter(sources.records.into_iter().map(address));
        let mut jobs = Vec::new();
        for ((job, findings), repair) in all.iter().zip(&shares.by_job).zip(repairs) {
            if !(sources.is_wanted)(job) {
                continue;
            }
            let record = records.remove(&std::ptr::from_ref(job));
            jobs.push(JobReview {
                job,
                name: prose::excerpt(&filter::full_name(context, job)).into(),
                checks: Heading::ALL
                    .map(|heading| check(context, job, heading, findings, record.as_ref()))
                    .into(),
                repair,
                verify: verify::commands(context, job),
                record,
            });
        }
        jobs.sort_by_cached_key(|review| {
            Reverse((
                review.worst(),
                review.trouble().is_some(),
                review.job.is_rejected(),
            ))
        });
        let now = context.settings.now;
        Review {
            assumptions: assumptions::of(context, all),
            other_changes: changes::of(context, &shares.of_no_job, &sources.repairs.draft),
            other_findings: shares.of_no_job,
            peak: Peak::of(
                &analysis.members_of(jobs.iter().map(|review| review.job)),
                &jobs,
                now,
            ),
            clock_changes: ClockChange::all(&jobs, now),
            timetable: Timetable::of(context, all),
            jobs,
        }
    }
}

fn check<'a>(
    context: Context,
    job: &Job,
    heading: Heading,
    findings: &[&'a Finding],
    record: Option<&Record>,
) -> Check<'a> {
    let answer = evidence::answer(context, job, heading);
    let findings = Vec::from_iter(
        findings
            .iter()
            .copied()
            .filter(|finding| Heading::of_rule(finding.rule) == heading),
    );
    // A baseline or a comment may have taken the finding away, and the job is as dead as before.
    let is_dead = heading == Heading::Scheduler && job.is_rejected();
    let severities = findings
        .iter()
        .map(|finding| finding.severity)
        .chain(is_dead.then_some(Severity::Error));
    let without_finding = if answer.is_open {
        Verdict::NotKnown
    } else {
        Verdict::Pass
    };
    let mut check = Check {
        heading,
        verdict: severities.max().map_or(without_finding, Verdict::Finding),
        facts: answer.facts,
        findings,
    };
    if let Some(record) = record {
        record.add_to(&mut check, &context.settings.zone());
    }
    check
}
