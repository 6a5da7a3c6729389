//! `cronlint status`

use super::evidence::{Evidence, Inquiry, Needs};
use super::options::{Files, JobFilter};
use super::output::Output;
use crate::answer::filter;
use crate::answer::runs::Runs;
use crate::answer::status::{self, Verdict};
use crate::check::Depth;
use crate::check::analysis::{Analysis, Arenas, FindingsByJob, Keep};
use crate::model::Severity;
use crate::read::state::State;
use crate::report;
use crate::text::error::{Error, Result};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Pretty,
    Json,
    Prometheus,
}

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 no job is in trouble, 1 one is failing, stuck or not starting, 2 the run failed."
)]
pub struct Status {
    /// Give the whole case of the jobs with this name, NAMESPACE/NAME or HOST/NAME
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
    #[command(flatten)]
    wanted: JobFilter,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: Format,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    output: Output,
}

/// Each job's health, worst first, and what could not be seen.
fn verdicts<'a>(
    inquiry: &Inquiry,
    analysis: &'a Analysis<'a>,
    given: State,
) -> Result<(Vec<Verdict<'a>>, Vec<String>)> {
    let context = inquiry.workspace.context();
    let findings = FindingsByJob::new(&analysis.findings);
    let (by_host, gaps) = inquiry.per_host(&analysis.jobs, given, |jobs, records| {
        Ok(status::of(&Runs::new(context, records), jobs, |job| {
            findings.of(job)
        }))
    })?;
    let mut verdicts = Vec::from_iter(by_host.into_iter().flatten());
    verdicts.sort_by_key(|verdict| verdict.health);
    Ok((verdicts, gaps))
}

/// A named JSON file is a cluster's dump, since no other job file in that form has a state.
fn dumps(files: &Files) -> Vec<&PathBuf> {
    let is_json = |path: &&PathBuf| path.extension().is_some_and(|suffix| suffix == "json");
    files.paths.iter().filter(is_json).collect()
}

impl Status {
    pub fn execute(&self) -> Result<u8> {
        let output = &self.output;
        let state = self.evidence.given_state(&dumps(&self.files), output)?;
        let mut workspace =
            self.evidence
                .workspace(&state, &self.files, &Default::default(), output)?;
        workspace.settings.min_severity = Severity::Warning;
        let context = workspace.context();
        let mut arenas = Arenas::default();
        let mut analysis = workspace.analyze(&mut arenas, Depth::Full, Keep::Everything);
        if analysis.jobs.is_empty() && workspace.hosts.lost.is_empty() {
            let help =
                "give `--host`, `--cluster`, `--root DIR`, `--fleet DIR` or a dump from kubectl";
            return Err(Error::usage("there is no job to report on").with_help(help.to_owned()));
        }
        analysis.jobs.retain(|job| {
            let is_named = |name: &String| filter::is_named(context, job, name);
            self.wanted.keeps(context, job) && self.job.as_ref().is_none_or(is_named)
        });
        if let (Some(name), []) = (&self.job, &analysis.jobs[..]) {
            return Err(super::options::no_such_job(name));
        }
        let inquiry = Inquiry {
            evidence: &self.evidence,
            output,
            workspace: &workspace,
            needs: Needs::Causes,
        };
        let (verdicts, gaps) = verdicts(&inquiry, &analysis, state)?;
        let mut outcome = workspace.outcome(&analysis);
        outcome.remarks.extend(gaps);
        match self.format {
            Format::Json => output.json(&report::status::json(&outcome, &verdicts)),
            Format::Prometheus => {
                output.raw(|out| report::prometheus::write(out, &outcome, &verdicts))
            }
            Format::Pretty if self.job.is_some() || output.verbose => {
                output.styled(|out| report::status::cases(out, &outcome, &verdicts))
            }
            Format::Pretty => output.styled(|out| report::status::table(out, &outcome, &verdicts)),
        }?;
        let has_trouble = verdicts.iter().any(|verdict| verdict.health.is_trouble());
        Ok((has_trouble || !workspace.hosts.lost.is_empty()).into())
    }
}
