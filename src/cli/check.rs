//! `cronlint check`

use super::changes::{diffs, save};
use super::options::{FailOn, Files, Selection};
use super::output::{Output, refuse_outward_link};
use super::workspace::Workspace;
use crate::answer::review::{Repairs, Review, Sources};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::check::edit::Draft;
use crate::check::edit::fixes::{self, Wanted};
use crate::model::Severity;
use crate::report::{self, Outcome, pretty};
use crate::text::error::{Error, Result};
use crate::text::prose::counted;
use clap::{Parser, ValueEnum};
use std::io;
use std::path::PathBuf;

#[derive(Parser)]
pub struct Check {
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: Format,
    /// Exit 1 on a finding of this severity or above [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Exit 2 if no job is found, or if a file that may hold jobs was not read
    #[arg(long)]
    require_jobs: bool,
    /// Apply the fixes that change neither when a job fires nor what it runs
    #[arg(long, conflicts_with = "fleet")]
    fix: bool,
    /// With --fix or --diff, include the other fixes too
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes instead of writing them, and exit 1 if there are any
    #[arg(long, conflicts_with = "fleet")]
    diff: bool,
    /// Accept today's findings into this file, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["diff", "baseline"])]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Pretty,
    Short,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
    Runbook,
}

impl Check {
    pub fn execute(&self) -> Result<u8> {
        let mut workspace = Workspace::open(&self.files, &self.selection, &self.output)?;
        if self.fix || self.diff {
            let wanted = if self.unsafe_fixes {
                Wanted::Unsafe
            } else {
                Wanted::Safe
            };
            let draft = fixes::apply(&mut workspace.project, &workspace.settings, wanted);
            if self.diff {
                return self.propose(&workspace, &draft);
            }
            let saved = save(&mut workspace, &draft)?;
            let remark = format!(
                "Made {} in {}.",
                counted(saved.edits, "repair"),
                counted(saved.files, "file")
            );
            workspace.remarks.push(remark);
        }
        match self.format {
            Format::Json | Format::Sarif => workspace.verify_fixes(),
            Format::Runbook => workspace.work_out_repairs(),
            _ => {}
        }
        let status = self.report(&workspace);
        // The process ends here, and freeing a large fleet piece by piece takes a noticeable time.
        std::mem::forget(workspace);
        status
    }

    fn propose(&self, workspace: &Workspace, draft: &Draft) -> Result<u8> {
        self.output
            .raw(|out| diffs(out, workspace, draft, &self.output))?;
        let others = if self.unsafe_fixes {
            ""
        } else {
            " `--unsafe-fixes` includes those that change what runs or when."
        };
        self.output.remark(&format!(
            "Would make {} in {}.{others}",
            counted(draft.count(), "repair"),
            counted(draft.files.len(), "file")
        ));
        Ok(u8::from(!draft.files.is_empty()))
    }

    fn report(&self, workspace: &Workspace) -> Result<u8> {
        let format = self.format;
        let output = &self.output;
        let mut arenas = Arenas::default();
        let is_brief = format == Format::Pretty
            && !output.verbose
            && workspace.baseline.is_none()
            && self.write_baseline.is_none();
        let keep = match format {
            Format::Json => Keep::Outline,
            Format::Runbook => Keep::Everything,
            _ => Keep::Nothing,
        };
        let mut analysis = workspace.analyze(
            &mut arenas,
            if is_brief { Depth::Brief } else { Depth::Full },
            keep,
        );
        if let Some(file) = &self.write_baseline {
            refuse_outward_link(file)?;
            workspace.baseline_in(file).write(&analysis.findings)?;
            output.remark(&format!(
                "Accepted {} into {}.",
                counted(analysis.findings.len(), "finding"),
                file.display()
            ));
            return Ok(0);
        }
        let accepted = workspace.apply_baseline(&mut analysis, output.verbose)?;
        let mut outcome = workspace.outcome(&analysis);
        outcome.remarks.extend(accepted);
        let fail_on = self.fail_on.unwrap_or(workspace.fail_on);
        self.write(&outcome, &workspace.repairs, fail_on)?;
        if self.require_jobs {
            require_jobs(&outcome)?;
        }
        let status = fail_on.status(&analysis.findings);
        std::mem::forget(outcome);
        std::mem::forget(analysis);
        Ok(status)
    }

    fn write(&self, outcome: &Outcome, repairs: &Repairs, fail_on: FailOn) -> Result<()> {
        let output = &self.output;
        let options = pretty::Options {
            verbose: output.verbose,
            quiet: output.quiet,
            colored: output.is_colored(),
        };
        let wants_notes =
            self.selection.min_severity == Some(Severity::Note) || fail_on == FailOn::Note;
        match self.format {
            Format::Pretty => output.styled(|out| pretty::write(out, outcome, options)),
            Format::Short => output.styled(|out| report::short::write(out, outcome)),
            Format::Json => output.raw(|out| report::json::write(out, outcome)),
            Format::Sarif => output.raw(|out| report::sarif::write(out, outcome)),
            Format::Github => output.raw(|out| report::github::write(out, outcome, wants_notes)),
            Format::Gitlab => output.raw(|out| report::gitlab::write(out, outcome)),
            Format::Junit => output.raw(|out| report::junit::write(out, outcome, fail_on.lowest())),
            Format::Runbook => output.raw(|out| {
                let review = Review::of(
                    outcome.context,
                    outcome.analysis,
                    Sources::files_only(repairs),
                );
                report::markdown::write(out, outcome, &review, report::markdown::Extent::Whole)
            }),
        }?;
        // These formats have no place for what was checked and skipped.
        if matches!(self.format, Format::Short | Format::Github | Format::Gitlab) && !output.quiet {
            let _ = pretty::footer(
                &mut anstream::AutoStream::never(io::stderr()),
                outcome,
                output.verbose,
            );
        }
        Ok(())
    }
}

fn require_jobs(outcome: &Outcome) -> Result<()> {
    match outcome
        .skipped()
        .find(|skipped| !skipped.reason.is_deliberate())
    {
        Some(skipped) => Err(Error::new(
            "no-jobs",
            format!("{} was not read: {}", skipped.path, skipped.reason),
        )),
        None if outcome.analysis.job_count == 0 => {
            Err(Error::new("no-jobs", "no scheduled job was found"))
        }
        None => Ok(()),
    }
}
