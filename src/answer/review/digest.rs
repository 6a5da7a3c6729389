//! What a reader needs before any one job: what to do first, the advice by rule, and what all jobs share.

use super::{Fact, JobReview, Record, Repair, Review, attribution};
use crate::model::{Finding, Severity};
use crate::text::prose::{capitalized, counted};
use foldhash::HashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// One error or warning, once, with the positions of its jobs in the review.
pub struct Task<'a> {
    pub finding: &'a Finding,
    pub jobs: Vec<usize>,
    /// How many of them do not run at all.
    pub dead: usize,
}

impl Task<'_> {
    pub fn weight(&self) -> &'static str {
        if self.dead > 0 {
            "does not run"
        } else {
            self.finding.severity.name()
        }
    }
}

impl<'a> JobReview<'a> {
    /// What a person must settle before any edit mends it, as sentences.
    pub fn decisions(&self) -> Vec<String> {
        let Repair::Undecided { findings, .. } = &self.repair else {
            return Vec::new();
        };
        let decision = |finding: &&Finding| match &finding.detail.help {
            Some(help) => format!(
                "{}. {}.",
                capitalized(&finding.detail.message),
                capitalized(help)
            ),
            None => format!("{}.", capitalized(&finding.detail.message)),
        };
        match (&findings[..], self.job.fate.reason()) {
            ([], Some(reason)) => vec![format!(
                "It cannot run: {reason}. Mend that, or remove the job."
            )],
            _ => findings.iter().map(decision).collect(),
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + '_ {
        self.checks
            .iter()
            .flat_map(|check| check.findings.iter().copied())
    }

    fn has_lapsed(&self) -> bool {
        let history = self
            .record
            .as_ref()
            .and_then(|record| record.history.as_ref());
        history.is_some_and(|history| history.has_failed())
    }

    /// It cannot run, the records show trouble, or it has an error or a warning of its own.
    pub fn is_faulty(&self) -> bool {
        self.job.is_rejected()
            || self.trouble().is_some()
            || self.has_lapsed()
            || self.findings().any(attribution::is_fault)
    }
}

impl<'a> Review<'a> {
    /// The faults that stop jobs come first.
    pub fn tasks(&self, findings: &'a [Finding]) -> Vec<Task<'a>> {
        let mut jobs = HashMap::<_, Vec<_>>::default();
        for (index, review) in self.jobs.iter().enumerate() {
            review.findings().for_each(|finding| {
                jobs.entry(std::ptr::from_ref(finding))
                    .or_default()
                    .push(index)
            });
        }
        for finding in self.other_findings.iter() {
            _ = jobs.entry(std::ptr::from_ref(*finding)).or_default();
        }
        let task = |finding: &'a Finding| {
            let jobs = jobs.remove(&std::ptr::from_ref(finding))?;
            Some(Task {
                finding,
                dead: jobs
                    .iter()
                    .filter(|job| {
                        finding.severity == Severity::Error && self.jobs[**job].job.is_rejected()
                    })
                    .count(),
                jobs,
            })
        };
        let mut tasks = Vec::from_iter(
            findings
                .iter()
                .filter(|finding| finding.severity > Severity::Note)
                .filter_map(task),
        );
        tasks.sort_by_key(|task| Reverse((task.dead, task.finding.severity)));
        tasks
    }

    /// What to say besides the tasks. A baseline accepts a finding, but does not make a dead job run.
    pub fn besides(&self, tasks: &[Task]) -> Vec<String> {
        let count =
            |test: fn(&JobReview) -> bool| self.jobs.iter().filter(|review| test(review)).count();
        let dead = count(|review| {
            review.job.is_rejected()
                && review
                    .findings()
                    .all(|finding| finding.severity < Severity::Error)
        });
        let lapsed = count(|review| review.has_lapsed() && review.trouble().is_none());
        let mut remarks = Vec::new();
        if dead > 0 {
            remarks.push(format!(
                "{} cannot run, for a reason that was accepted or suppressed.",
                counted(dead, "job")
            ));
        }
        if lapsed > 0 {
            remarks.push(format!(
                "The log shows earlier missed, blocked or failed runs of {}.",
                counted(lapsed, "job")
            ));
        }
        if remarks.is_empty() && tasks.is_empty() && self.troubled().next().is_none() {
            remarks.push("Nothing is broken.".into());
        }
        remarks
    }

    /// The jobs that the records show to be in trouble, with their positions.
    pub fn troubled(&self) -> impl Iterator<Item = (usize, &Record<'_>)> {
        self.jobs
            .iter()
            .enumerate()
            .filter_map(|(position, review)| Some((position, review.trouble()?)))
    }

    /// The facts that hold for every one of several jobs.
    pub fn shared_facts(&self) -> Vec<&Fact> {
        let holds_for = |review: &JobReview, fact: &Fact| {
            review.checks.iter().any(|check| check.facts.contains(fact))
        };
        let first = self
            .jobs
            .iter()
            .take(usize::from(self.jobs.len() > 1))
            .flat_map(|review| &review.checks)
            .flat_map(|check| &check.facts);
        first
            .filter(|fact| self.jobs.iter().all(|review| holds_for(review, fact)))
            .collect()
    }
}

pub fn notes_by_rule(findings: &[Finding]) -> BTreeMap<&'static str, Vec<&Finding>> {
    let mut notes = BTreeMap::<_, Vec<_>>::new();
    for finding in findings
        .iter()
        .filter(|finding| finding.severity == Severity::Note)
    {
        notes.entry(finding.rule).or_default().push(finding);
    }
    notes
}
