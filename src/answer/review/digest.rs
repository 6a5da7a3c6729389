//! What a reader needs before any one job: what to do first, the advice by rule, and what all jobs share.

use super::{Fact, JobReview, Review};
use crate::model::{Finding, Job, Severity, Trait, Word};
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

impl<'a> JobReview<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + '_ {
        self.checks
            .iter()
            .flat_map(|check| check.findings.iter().copied())
    }

    /// It has an error or a warning of its own. A crowd is no fault of any one member.
    pub fn is_faulty(&self) -> bool {
        self.findings()
            .any(|finding| finding.severity > Severity::Note && finding.detail.crowd.is_none())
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

    /// What to say where there is no task. A baseline accepts a finding, but does not make a dead job run.
    pub fn without_tasks(&self) -> String {
        let dead = self.jobs.iter().filter(|review| review.job.is_rejected());
        match dead.count() {
            0 => "Nothing is broken.".into(),
            count => format!(
                "No finding is open, but {} cannot run. The reason was accepted or suppressed.",
                crate::text::prose::counted(count, "job")
            ),
        }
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

/// The job's name and, where a program like `rsync` serves many jobs, what it works on.
pub fn title(job: &Job) -> String {
    let call = job
        .calls()
        .find(|call| call.name == job.name && call.is(Trait::Generic));
    let is_operand = |word: &&Word| {
        !word.raw().starts_with('-')
            && !word.raw().contains(['@', '=', '?'])
            && word.raw().contains('/')
    };
    match call.and_then(|call| call.arguments().iter().find(is_operand)) {
        Some(operand) => format!(
            "{} {}",
            job.name,
            crate::text::prose::tail(&operand.value(), 32)
        ),
        None => crate::text::prose::excerpt(job.label()).into(),
    }
}
