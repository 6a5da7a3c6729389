//! `cronlint review`

use super::options::{Files, Selection};
use super::output::Output;
use super::workspace::Workspace;
use crate::analysis::Depth;
use crate::error::Result;
use crate::report::{html, markdown, review_json};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Review {
    /// The form of the report
    #[arg(long, default_value = "markdown")]
    format: Format,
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
        let workspace = Workspace::open(&self.files, &self.selection, &self.output)?;
        let (arena, mut jobs) = (bumpalo::Bump::new(), Vec::new());
        let mut analysis = workspace.analyze(&arena, Depth::Full, &mut |job| jobs.push(job));
        let accepted = workspace.narrow(&mut analysis, &self.selection)?;
        let (mut outcome, review) =
            (workspace.outcome(&analysis), crate::review::Review::of(workspace.run(), &jobs, &analysis.findings));
        outcome.remarks.extend(accepted);
        self.output.raw(|out| match self.format {
            Format::Markdown => markdown::write(out, &outcome, &review),
            Format::Html => html::write(out, &outcome, &review),
            Format::Json => review_json::write(out, &outcome, &review),
        })
    }
}
