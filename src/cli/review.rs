//! `cronlint review`

use super::options::{Files, Selection};
use super::output::Output;
use super::workspace::Workspace;
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::model::Job;
use crate::report::{html, markdown, review_json};
use crate::text::error::Error;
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
    files: Files,
    #[command(flatten)]
    selection: Selection,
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
        let mut workspace = Workspace::open(&self.files, &self.selection, &self.output)?;
        workspace.draft_changes();
        let mut arenas = Arenas::default();
        let mut analysis = workspace.analyze(&mut arenas, Depth::Full, Keep::Everything);
        let accepted = workspace.apply_baseline(&mut analysis, self.output.verbose)?;
        let mut outcome = workspace.outcome(&analysis);
        outcome.remarks.extend(accepted);
        let mut review = crate::answer::review::Review::of(
            outcome.context,
            &analysis.jobs,
            &analysis.findings,
            &workspace.draft,
        );
        if !self.job.is_empty() {
            let is_named = |job: &Job, name: &String| {
                job.name == name || outcome.positions.locate(job.span).to_string() == *name
            };
            if let Some(name) = self
                .job
                .iter()
                .find(|name| !analysis.jobs.iter().any(|job| is_named(job, name)))
            {
                return Err(Error::usage(format!("no job is named `{name}`"))
                    .with_help("`cronlint list` shows the names".to_owned()));
            }
            review
                .jobs
                .retain(|each| self.job.iter().any(|name| is_named(each.job, name)));
        }
        self.output.raw(|out| match self.format {
            Format::Markdown => markdown::write(
                out,
                &outcome,
                &review,
                self.output.verbose || !self.job.is_empty(),
            ),
            Format::Html => html::write(out, &outcome, &review),
            Format::Json => review_json::write(out, &outcome, &review),
        })
    }
}
