//! `cronlint review`

use super::evidence::{Evidence, Inquiry, Needs};
use super::options::{Files, JobFilter, Selection, no_such_job};
use super::output::Output;
use super::progress::Progress;
use crate::answer::filter;
use crate::answer::history::{self, History};
use crate::answer::review::{self, Record, Sources};
use crate::answer::runs::Runs;
use crate::answer::status;
use crate::check::Depth;
use crate::check::analysis::{Analysis, Arenas, FindingsByJob, Keep};
use crate::model::Job;
use crate::read::state::State;
use crate::report::markdown::{self, Extent};
use crate::report::{html, review_json};
use crate::text::error::Result;
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Review {
    /// The form of the report
    #[arg(long, default_value = "markdown")]
    format: Format,
    /// Give the full runbook of this job only, by name or PATH:LINE
    #[arg(long, value_name = "JOB")]
    job: Vec<String>,
    #[command(flatten)]
    wanted: JobFilter,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Markdown,
    Html,
    Json,
}

impl Review {
    pub fn execute(&self) -> Result<()> {
        let output = &self.output;
        let state = self.evidence.given_state(&[], output)?;
        let mut workspace =
            self.evidence
                .workspace(&state, &self.files, &self.selection, output)?;
        workspace.work_out_repairs();
        let mut arenas = Arenas::default();
        let mut analysis = workspace.analyze(&mut arenas, Depth::Full, Keep::Everything);
        let accepted = workspace.apply_baseline(&mut analysis, output.verbose)?;
        let mut outcome = workspace.outcome(&analysis);
        outcome.remarks.extend(accepted);
        let inquiry = Inquiry {
            evidence: &self.evidence,
            output,
            workspace: &workspace,
            needs: Needs::Causes,
        };
        let (records, gaps) = match records(&inquiry, &analysis, state) {
            // A log that nobody named is no reason to go without the review.
            Err(error) if !self.evidence.is_given() => (
                Vec::new(),
                vec![format!("The records were left out: {error}.")],
            ),
            other => other?,
        };
        outcome.remarks.extend(gaps);

        let context = outcome.context;
        let is_named = |job: &Job, name: &String| {
            let places =
                [job.span, job.declared()].map(|span| outcome.positions.locate(span).to_string());
            filter::is_named(context, job, name) || places.contains(name)
        };
        let is_unknown = |name: &&String| !analysis.jobs.iter().any(|job| is_named(job, name));
        if let Some(name) = self.job.iter().find(is_unknown) {
            return Err(no_such_job(name));
        }
        let is_wanted = |job: &Job| {
            let is_chosen = self.job.is_empty() || self.job.iter().any(|name| is_named(job, name));
            is_chosen && self.wanted.keeps(context, job)
        };
        let sources = Sources {
            repairs: &workspace.repairs,
            records,
            is_wanted: &is_wanted,
        };
        let progress = Progress::after_a_while(
            output.shows_progress(),
            "Reviewing",
            analysis.jobs.len(),
            "job",
        );
        let review = review::Review::of(context, &analysis, sources);
        drop(progress);
        let extent = if output.verbose || !self.job.is_empty() {
            Extent::Whole
        } else {
            Extent::Faults
        };
        output.raw(|out| match self.format {
            Format::Markdown => markdown::write(out, &outcome, &review, extent),
            Format::Html => html::write(out, &outcome, &review),
            Format::Json => review_json::write(out, &outcome, &review),
        })
    }
}

/// What `status` and `history` say of each job, and what could not be seen. A repository has no records.
fn records<'a>(
    inquiry: &Inquiry,
    analysis: &'a Analysis<'a>,
    given: State,
) -> Result<(Vec<Record<'a>>, Vec<String>)> {
    if !inquiry.evidence.is_given() && inquiry.workspace.hosts.machines.is_empty() {
        return Ok(Default::default());
    }
    let context = inquiry.workspace.context();
    let findings = FindingsByJob::new(&analysis.findings);
    let (by_host, gaps) = inquiry.per_host(&analysis.jobs, given, |jobs, records| {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let runs = Runs::new(context, records);
        let window =
            history::window_of(records).filter(|window| history::too_dense(jobs, window).is_none());
        let mut histories = window
            .into_iter()
            .flat_map(|window| History::of(&runs, jobs, window).records);
        let record = |status| Record {
            status,
            history: histories.next().filter(|history| !history.is_unseen),
        };
        Ok(status::of(&runs, jobs, |job| findings.of(job))
            .into_iter()
            .map(record)
            .collect())
    })?;
    Ok((by_host.into_iter().flatten().collect(), gaps))
}
