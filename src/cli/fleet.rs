//! `cronlint fleet`

use super::changes::{diffs, save};
use super::options::{DataFormat, Files, JobFilter};
use super::output::Output;
use super::workspace::Workspace;
use crate::answer::fleet::overview::Overview;
use crate::answer::fleet::place::{self, Placement};
use crate::answer::fleet::spread::{self, Spread};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::model::Settings;
use crate::report::{fleet, json, pretty};
use crate::schedule::{Schedule, guess_dialect};
use crate::text::error::{Error, Result};
use crate::text::prose::{counted, number};

#[derive(clap::Args)]
pub struct Fleet {
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    /// Propose a flatter timetable, as a diff that moves start minutes only
    #[arg(long, conflicts_with_all = ["fleet", "filter"])]
    spread: bool,
    /// Give the quietest schedules of this frequency for a new job
    #[arg(long, value_name = "EXPR", conflicts_with = "spread")]
    place: Option<String>,
    /// Apply the proposal of --spread
    #[arg(long, requires = "spread")]
    write: bool,
    #[command(flatten)]
    wanted: JobFilter,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

impl Fleet {
    pub fn execute(&self) -> Result<()> {
        let workspace = Workspace::open(&self.files, &Default::default(), &self.output)?;
        if self.spread {
            self.flatten(workspace)
        } else {
            self.describe(&workspace)
        }
    }

    fn describe(&self, workspace: &Workspace) -> Result<()> {
        let mut arenas = Arenas::default();
        let settings = &workspace.settings;
        let mut analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Outline);
        analysis
            .jobs
            .retain(|job| self.wanted.keeps(workspace.context(), job));
        analysis.members = analysis.members_of(&analysis.jobs);
        if self.wanted.is_given() {
            analysis.job_count = analysis.jobs.len();
        }
        let jobs = analysis
            .jobs
            .iter()
            .flat_map(|job| {
                job.triggers
                    .iter()
                    .map(move |trigger| (trigger.text.span, job))
            })
            .collect();
        let outcome = workspace.outcome(&analysis);
        let overview = Overview::of(&analysis.members, settings.now, settings.zones.utc());
        let places = self
            .place
            .as_deref()
            .map(|expression| placements(expression, settings, &overview))
            .transpose()?
            .unwrap_or_default();
        match self.format {
            DataFormat::Json => {
                let mut report = fleet::json(&outcome, &overview, &jobs);
                report["placements"] = serde_json::json!(places);
                self.output.json(&report)
            }
            DataFormat::Pretty if self.place.is_some() => self
                .output
                .styled(|out| fleet::placements(out, &places, &overview)),
            DataFormat::Pretty => self.output.styled(|out| {
                fleet::write(out, &outcome, &overview, &jobs)?;
                if self.output.quiet {
                    Ok(())
                } else {
                    writeln!(out)
                        .and_then(|()| pretty::inventory(out, &outcome, self.output.verbose))
                }
            }),
        }
    }

    fn flatten(&self, mut workspace: Workspace) -> Result<()> {
        let advice = {
            let mut arenas = Arenas::default();
            let analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Outline);
            fleet::spread_advice(&workspace.outcome(&analysis), &analysis.jobs)
        };
        let Spread {
            draft,
            peak_before,
            peak_after,
        } = spread::spread(&mut workspace.project, &workspace.settings);
        let mut diff = Vec::new();
        diffs(&mut diff, &workspace, &draft, &self.output)?;
        let moved = if self.write {
            save(&mut workspace, &draft)?.edits
        } else {
            draft.count()
        };
        if self.format == DataFormat::Json {
            let diff = String::from_utf8_lossy(&diff);
            return self.output.json(&serde_json::json!({
                "version": json::VERSION, "moved": moved, "written": self.write,
                "peak_before": peak_before, "peak_after": peak_after, "diff": diff, "advice": advice,
            }));
        }
        self.output.raw(|out| out.write_all(&diff))?;
        let jobs = counted(moved, "job");
        let before = number(peak_before);
        let after = counted(peak_after, "start");
        self.output
            .remark(&match (draft.files.is_empty(), self.write) {
                (true, _) => format!(
                    "Nothing to move: the peak stays at {} in one second.",
                    counted(peak_before, "start")
                ),
                (false, true) if peak_after == peak_before => {
                    format!(
                        "Moved {jobs} out of smaller crowds. The peak stays at {after} in one \
                         second."
                    )
                }
                (false, true) if moved < draft.count() => {
                    format!("Moved {jobs}. With the rest, the peak falls from {before} to {after}.")
                }
                (false, true) => {
                    format!("Moved {jobs}: the peak falls from {before} to {after} in one second.")
                }
                (false, false) if peak_after == peak_before => {
                    format!(
                        "Moving {jobs} thins out smaller crowds. The peak stays at {after} in one \
                         second. `--write` applies this."
                    )
                }
                (false, false) => {
                    format!(
                        "Moving {jobs} lowers the peak from {before} to {after} in one second. \
                         `--write` applies this."
                    )
                }
            });
        advice.iter().for_each(|line| self.output.remark(line));
        Ok(())
    }
}

fn placements(
    expression: &str,
    settings: &Settings,
    overview: &Overview,
) -> Result<Vec<Placement>> {
    let dialect = guess_dialect(expression);
    let schedule =
        Schedule::parse(expression, dialect, &settings.suffixes(None)).map_err(|rejection| {
            Error::usage(format!("`--place` takes a schedule: {}", rejection.message))
        })?;
    let pattern = schedule
        .pattern()
        .ok_or_else(|| Error::usage("`--place` takes a schedule that follows the clock"))?;
    Ok(place::placements(pattern, dialect, overview))
}
