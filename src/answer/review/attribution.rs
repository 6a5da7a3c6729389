//! Which findings are a job's: its own, and those of its file that stop it too.

use super::Heading;
use crate::model::{FileId, Finding, Job, Severity, Span};
use foldhash::HashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many of a file's faults are repeated under each of its jobs.
const FILE_FINDINGS_SHOWN: usize = 3;

pub struct Shares<'a> {
    /// In the order of the jobs. A finding about several belongs to each.
    pub by_job: Vec<Vec<&'a Finding>>,
    /// About a file, or about a line that is no job.
    pub of_no_job: Vec<&'a Finding>,
}

/// An error or a warning. A crowd is no fault of any one member.
pub fn is_fault(finding: &Finding) -> bool {
    finding.severity > Severity::Note && finding.detail.crowd.is_none()
}

pub fn share_out<'a>(jobs: &[Job], findings: &'a [Finding]) -> Shares<'a> {
    let mut shares = own_findings(jobs, findings);
    let of_file = by_file(
        shares
            .of_no_job
            .iter()
            .copied()
            .filter(|finding| finding.rule != "unused-suppression"),
    );
    let can_stop_a_file = |finding: &&Finding| {
        finding.severity == Severity::Error
            && matches!(
                Heading::of_rule(finding.rule),
                Heading::Scheduler | Heading::Expression
            )
    };
    let fatal = by_file(findings.iter().filter(can_stop_a_file));
    for (job, own) in jobs.iter().zip(&mut shares.by_job) {
        own.extend(of_file.get(&job.span.file).into_iter().flatten());
        // One bad line takes a whole file with it.
        if job.is_rejected() && own.iter().all(|finding| finding.severity < Severity::Error) {
            own.extend(fatal.get(&job.span.file).into_iter().flatten());
        }
    }
    shares
}

/// The worst faults that are about each file.
fn by_file<'a>(findings: impl Iterator<Item = &'a Finding>) -> HashMap<FileId, Vec<&'a Finding>> {
    let mut by_file = HashMap::<_, Vec<_>>::default();
    for finding in findings.filter(|finding| is_fault(finding)) {
        for file in BTreeSet::from_iter(finding.subjects.iter().map(|subject| subject.file)) {
            by_file.entry(file).or_default().push(finding);
        }
    }
    for findings in by_file.values_mut() {
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings.truncate(FILE_FINDINGS_SHOWN);
    }
    by_file
}

fn own_findings<'a>(jobs: &[Job], findings: &'a [Finding]) -> Shares<'a> {
    let mut places = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        places.extend(
            finding
                .subjects
                .iter()
                .map(|span| ((span.file, span.start), index)),
        );
    }
    places.sort_unstable();
    let within = |span: Span| {
        let rest = &places[places.partition_point(|(at, _)| *at < (span.file, span.start))..];
        rest.iter()
            .take_while(move |(at, _)| *at <= (span.file, span.end))
            .map(|(_, index)| *index)
    };
    let mut is_claimed = vec![false; findings.len()];
    let mut by_job = Vec::new();
    for job in jobs {
        let files = job.other_files.iter().map(|file| Span {
            file: *file,
            start: 0,
            end: u32::MAX,
        });
        let triggers = job.triggers.iter().map(|trigger| trigger.text.span);
        let indices =
            BTreeSet::from_iter(files.chain(triggers).chain([job.extent]).flat_map(within));
        for index in &indices {
            is_claimed[*index] = true;
        }
        by_job.push(indices.into_iter().map(|index| &findings[index]).collect());
    }
    let unclaimed = findings
        .iter()
        .zip(is_claimed)
        .filter(|(_, is_claimed)| !is_claimed);
    Shares {
        by_job,
        of_no_job: unclaimed.map(|(finding, _)| finding).collect(),
    }
}
