//! `cronlint list`

use super::options::{DataFormat, Files, JobFilter};
use super::output::Output;
use super::time;
use super::workspace::Workspace;
use crate::answer::window::{self, Window};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::report::{json, list, pretty};
use crate::schedule::civil::{self, DAY, MINUTE};
use crate::text::error::Result;
use crate::text::prose::counted;

#[derive(clap::Args)]
pub struct List {
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    /// Keep the jobs that run from this time on, such as "Sunday 02:00" or "yesterday 03:17" [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Up to but excluding this time [default: a minute after --from, or a day after a date]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    wanted: JobFilter,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

impl List {
    pub fn execute(&self) -> Result<()> {
        let workspace = Workspace::open(&self.files, &Default::default(), &self.output)?;
        let mut arenas = Arenas::default();
        let window = self.window(&workspace)?;
        let zone = workspace.settings.zone();
        let keep = if self.output.verbose {
            Keep::Everything
        } else {
            Keep::Outline
        };
        let mut analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, keep);
        analysis
            .jobs
            .retain(|job| self.wanted.keeps(workspace.context(), job));
        let mut outcome = workspace.outcome(&analysis);
        let rows = list::rows(&outcome, &analysis.jobs, window.as_ref());
        if let Some(Window(span)) = &window {
            outcome.remarks.push(format!(
                "From {} until {}: {}.",
                zone.moment(span.start),
                zone.moment(span.end),
                counted(rows.len(), "job")
            ));
            let unplaced = analysis
                .jobs
                .iter()
                .filter(|job| window::has_no_fixed_starts(job))
                .count();
            if unplaced > 0 {
                outcome.remarks.push({
                    format!(
                        "The files do not fix the start times of {}.",
                        counted(unplaced, "other job")
                    )
                });
            }
        }
        match self.format {
            DataFormat::Json => {
                let window = window.map(
                    |Window(span)| serde_json::json!({ "from": civil::utc(span.start), "until": civil::utc(span.end) }),
                );
                self.output.json(&serde_json::json!({
                    "version": json::VERSION,
                    "jobs": rows,
                    "window": window,
                    "skipped": analysis.skipped,
                }))
            }
            DataFormat::Pretty => self.output.styled(|out| {
                list::write(out, &outcome, &rows, self.output.verbose)?;
                if self.output.quiet {
                    Ok(())
                } else {
                    pretty::inventory(out, &outcome, self.output.verbose)
                }
            }),
        }
    }

    fn window(&self, workspace: &Workspace) -> Result<Option<Window>> {
        let settings = &workspace.settings;
        let from = time::optional("--from", &self.from, settings, settings.now)?;
        let start = from.unwrap_or(settings.now);
        let until = time::optional("--until", &self.until, settings, start)?;
        let length = if self
            .from
            .as_ref()
            .is_some_and(|text| text.contains(':') || text == "now")
        {
            MINUTE
        } else {
            DAY
        };
        from.or(until)
            .map(|_| time::window(start, until.unwrap_or(start + length)).map(Window))
            .transpose()
    }
}
