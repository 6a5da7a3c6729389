//! The review runbook, answered for each job.

mod changes;
pub mod digest;
mod evidence;
mod verify;

pub use changes::Change;

use crate::check::edit::Draft;
use crate::check::rules;
use crate::model::{Context, Finding, Job, Severity, Span};
use crate::text::prose;
use foldhash::HashMap;
use serde::Serialize;
use std::cmp::Reverse;

/// How many of a file's own faults are repeated under each of its jobs.
const FILE_FINDINGS_SHOWN: usize = 3;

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

pub struct Check<'a> {
    pub heading: Heading,
    pub verdict: Verdict,
    pub facts: Vec<Fact>,
    pub findings: Vec<&'a Finding>,
}

pub struct JobReview<'a> {
    pub job: &'a Job<'a>,
    pub checks: Vec<Check<'a>>,
    pub changes: Vec<Change>,
    pub verify: Vec<String>,
}

impl JobReview<'_> {
    pub fn worst(&self) -> Option<Severity> {
        self.checks
            .iter()
            .flat_map(|check| &check.findings)
            .map(|finding| finding.severity)
            .max()
    }
}

pub struct Review<'a> {
    pub assumptions: Vec<String>,
    /// Worst first.
    pub jobs: Vec<JobReview<'a>>,
    /// Findings about a file, or about a line that is no job.
    pub other_findings: Vec<&'a Finding>,
    pub other_changes: Vec<Change>,
}

impl<'a> Review<'a> {
    pub fn of(
        context: Context<'a>,
        jobs: &'a [Job<'a>],
        findings: &'a [Finding],
        draft: &Draft,
    ) -> Review<'a> {
        let (own, other_findings) = share_out(jobs, findings);
        let mut of_file = HashMap::<_, Vec<_>>::default();
        for finding in other_findings.iter().filter(|finding| {
            finding.severity > Severity::Note && finding.rule != "unused-suppression"
        }) {
            of_file
                .entry(finding.subjects.first().unwrap_or(&finding.span).file)
                .or_default()
                .push(*finding);
        }
        of_file
            .values_mut()
            .for_each(|findings| findings.sort_by_key(|finding| Reverse(finding.severity)));
        let review = |(job, own): (&'a Job<'a>, Vec<&'a Finding>)| {
            let inherited = of_file
                .get(&job.span.file)
                .into_iter()
                .flatten()
                .take(FILE_FINDINGS_SHOWN);
            let check = |heading: Heading| {
                let answer = evidence::answer(context, job, heading);
                let own = own
                    .iter()
                    .filter(|finding| Heading::of_rule(finding.rule) == heading);
                let mut findings: Vec<_> = own.copied().collect();
                if heading == Heading::Scheduler {
                    findings.extend(inherited.clone().copied());
                }
                let worst = findings
                    .iter()
                    .map(|finding| Verdict::Finding(finding.severity))
                    .max();
                Check {
                    heading,
                    verdict: worst.unwrap_or(if answer.is_open {
                        Verdict::NotKnown
                    } else {
                        Verdict::Pass
                    }),
                    facts: answer.facts,
                    findings,
                }
            };
            JobReview {
                job,
                checks: Heading::ALL.map(check).into(),
                changes: changes::of(context, &own, draft),
                verify: verify::commands(context, job),
            }
        };
        let mut reviews: Vec<_> = jobs.iter().zip(own).map(review).collect();
        reviews.sort_by_cached_key(|review| Reverse((review.worst(), review.job.is_rejected())));
        Review {
            assumptions: assumptions(context, jobs),
            jobs: reviews,
            other_changes: changes::of(context, &other_findings, draft),
            other_findings,
        }
    }
}

/// Each job's findings, and those that belong to none. A finding about several jobs belongs to each.
fn share_out<'a>(
    jobs: &[Job],
    findings: &'a [Finding],
) -> (Vec<Vec<&'a Finding>>, Vec<&'a Finding>) {
    let places = |(index, finding): (usize, &'a Finding)| {
        finding
            .subjects
            .iter()
            .map(move |span| ((span.file, span.start), index))
    };
    let mut places: Vec<_> = findings.iter().enumerate().flat_map(places).collect();
    places.sort_unstable();
    let within = |span: Span| {
        let rest = &places[places.partition_point(|(at, _)| *at < (span.file, span.start))..];
        rest.iter()
            .take_while(move |(at, _)| *at <= (span.file, span.end))
            .map(|(_, index)| *index)
    };
    let mut claimed = vec![false; findings.len()];
    let own = jobs.iter().map(|job| {
        let files = job.other_files.iter().map(|file| Span {
            file: *file,
            start: 0,
            end: u32::MAX,
        });
        let spans = files
            .chain(job.triggers.iter().map(|trigger| trigger.text.span))
            .chain([job.extent]);
        let indices = std::collections::BTreeSet::from_iter(spans.flat_map(within));
        indices
            .into_iter()
            .inspect(|index| claimed[*index] = true)
            .map(|index| &findings[index])
            .collect()
    });
    (
        own.collect(),
        findings
            .iter()
            .zip(&claimed)
            .filter(|(_, claimed)| !**claimed)
            .map(|(finding, _)| finding)
            .collect(),
    )
}

fn assumptions(context: Context, jobs: &[Job]) -> Vec<String> {
    use crate::model::Form::{CronJob, Timer};
    let settings = context.settings;
    let has = |form| jobs.iter().any(|job| job.scheduler.form == form);
    let mut lines = vec![format!(
        "The present is {}, and the zone data is release {}.",
        settings.zone().moment(settings.now),
        settings.zones.version
    )];
    let daemons = std::collections::BTreeMap::from_iter(
        jobs.iter()
            .filter(|job| job.dialect.daemon.is_some())
            .map(|job| (job.dialect.name, job.dialect)),
    );
    for dialect in daemons.values() {
        lines.push(format!(
            "Crontabs marked `{}` are read by {}, whose behaviour was {}.",
            dialect.name,
            dialect.candidate_titles(),
            dialect.evidence()
        ));
    }
    let supposed = std::collections::BTreeSet::from_iter(jobs.iter().filter_map(|job| job.assumes));
    for assumption in supposed {
        let count = jobs
            .iter()
            .filter(|job| job.assumes == Some(assumption))
            .count();
        lines.push(format!(
            "For {}, {}.",
            crate::text::prose::counted(count, "job"),
            assumption.sentence()
        ));
    }
    if has(Timer) {
        lines.push(format!(
            "Timers are read by systemd {}.",
            settings.systemd_version
        ));
    }
    let controller = settings
        .controller_zone
        .as_ref()
        .map_or("UTC", |zone| &zone.name);
    if has(CronJob) {
        lines.push({
            format!(
                "CronJobs are read by Kubernetes 1.{}, whose controller runs in {controller}.",
                settings.kubernetes_version
            )
        });
    }
    let zoneless = jobs
        .iter()
        .filter(|job| job.zone_name().is_none() && job.timings().next().is_some())
        .count();
    if zoneless > 0 {
        lines.push({
            format!(
                "The hosts' zone is not known for {}, so UTC stands in; `--tz` supplies it.",
                prose::counted(zoneless, "job")
            )
        });
    }
    lines
}
