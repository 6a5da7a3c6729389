//! `cronlint list`

use super::options::{DataFormat, Files};
use super::output::Output;
use super::workspace::Workspace;
use crate::analysis::Depth;
use crate::error::Result;
use crate::report::{json, list, pretty};

#[derive(clap::Args)]
pub struct List {
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

impl List {
    pub fn execute(&self) -> Result<()> {
        let workspace = Workspace::open(&self.files, &Default::default(), &self.output)?;
        let (arena, mut jobs) = (bumpalo::Bump::new(), Vec::new());
        let analysis = workspace.analyze(&arena, Depth::JobsOnly, &mut |job| jobs.push(job));
        let outcome = workspace.outcome(&analysis);
        let rows = list::rows(&outcome, &jobs);
        match self.format {
            DataFormat::Json => self
                .output
                .json(&serde_json::json!({ "version": json::VERSION, "jobs": rows, "skipped": analysis.skipped })),
            DataFormat::Pretty => self.output.styled(|out| {
                list::write(out, &rows)?;
                if self.output.quiet { Ok(()) } else { pretty::inventory(out, &outcome, self.output.verbose) }
            }),
        }
    }
}
