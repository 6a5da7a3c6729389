//! `cronlint check`

use super::changes::{diffs, save};
use super::options::{Files, Selection};
use super::output::Output;
use super::workspace::Workspace;
use crate::analysis::Depth;
use crate::error::{Error, Result};
use crate::fix::{self, Change};
use crate::model::{Host, Severity};
use crate::prose::counted;
use crate::report::json::JobEntry;
use crate::report::{self, pretty};
use crate::review::Review;
use bumpalo::Bump;
use clap::{Args, ValueEnum};
use std::io;
use std::path::PathBuf;

#[derive(Args)]
pub struct Check {
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: Format,
    /// Exit 1 on a finding of this severity or above
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    fail_on: FailOn,
    /// Exit 2 if no job is found
    #[arg(long)]
    require_jobs: bool,
    /// Apply the fixes that change neither when a job fires nor what it runs
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff, include the other fixes too
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes instead of writing them, and exit 1 if there are any
    #[arg(long)]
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

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

impl Check {
    pub fn execute(&self) -> Result<u8> {
        let mut workspace = Workspace::open(&self.files, &self.selection, &self.output)?;
        if self.fix || self.diff {
            let host = workspace.machine.as_deref().map(|machine| machine as &dyn Host);
            let changes = fix::apply(&mut workspace.inputs, &workspace.settings, host, self.unsafe_fixes);
            if self.diff {
                return self.propose(&workspace, &changes);
            }
            let (saved, fixes) = save(&mut workspace.inputs, changes)?;
            workspace.remarks.push(format!("Made {} in {}.", counted(fixes, "repair"), counted(saved, "file")));
        }
        let status = self.report(&workspace);
        // The process ends here, and freeing a large fleet piece by piece takes a noticeable time.
        std::mem::forget(workspace);
        status
    }

    fn propose(&self, workspace: &Workspace, changes: &[Change]) -> Result<u8> {
        self.output.raw(|out| diffs(out, &workspace.inputs, changes, !self.output.is_standard_output()))?;
        let fixes: usize = changes.iter().map(|change| change.fixes).sum();
        let others =
            if self.unsafe_fixes { "" } else { " `--unsafe-fixes` includes those that change what runs or when." };
        self.output.remark(&format!(
            "Would make {} in {}.{others}",
            counted(fixes, "repair"),
            counted(changes.len(), "file")
        ));
        Ok(u8::from(!changes.is_empty()))
    }

    fn report(&self, workspace: &Workspace) -> Result<u8> {
        let (format, output, arena) = (self.format, &self.output, Bump::new());
        let is_brief = format == Format::Pretty
            && !output.verbose
            && self.selection.baseline.is_none()
            && self.write_baseline.is_none();
        let (mut entries, mut jobs) = (Vec::new(), Vec::new());
        let mut analysis =
            workspace.analyze(&arena, if is_brief { Depth::Brief } else { Depth::Full }, &mut |job| match format {
                Format::Json => entries.push(JobEntry::of(&job)),
                Format::Runbook => jobs.push(job),
                _ => {}
            });
        let accepted = workspace.narrow(&mut analysis, &self.selection)?;
        if let Some(file) = &self.write_baseline {
            workspace.baseline(file).write(workspace.run(), &analysis.findings)?;
            output.remark(&format!(
                "Accepted {} into {}.",
                counted(analysis.findings.len(), "finding"),
                file.display()
            ));
            return Ok(0);
        }
        let mut outcome = workspace.outcome(&analysis);
        outcome.remarks.extend(accepted);
        let fail_on =
            [Some(Severity::Note), Some(Severity::Warning), Some(Severity::Error), None][self.fail_on as usize];
        let options = pretty::Options { verbose: output.verbose, quiet: output.quiet, colored: output.is_colored() };
        match format {
            Format::Pretty => output.styled(|out| pretty::write(out, &outcome, options)),
            Format::Short => output.styled(|out| report::short::write(out, &outcome)),
            Format::Json => output.raw(|out| report::json::write(out, &outcome, &entries)),
            Format::Sarif => output.raw(|out| report::sarif::write(out, &outcome)),
            Format::Github => output.raw(|out| report::github::write(out, &outcome)),
            Format::Gitlab => output.raw(|out| report::gitlab::write(out, &outcome)),
            Format::Junit => output.raw(|out| report::junit::write(out, &outcome, fail_on)),
            Format::Runbook => output.raw(|out| {
                report::markdown::write(out, &outcome, &Review::of(workspace.run(), &jobs, &analysis.findings))
            }),
        }?;
        // These formats have no place for what was checked and skipped.
        if matches!(format, Format::Short | Format::Github | Format::Gitlab) && !output.quiet {
            let _ = pretty::footer(&mut anstream::AutoStream::never(io::stderr()), &outcome, output.verbose);
        }
        if self.require_jobs && analysis.jobs == 0 {
            return Err(Error::new("no-jobs", "no scheduled job was found"));
        }
        Ok(u8::from(fail_on.is_some_and(|lowest| analysis.findings.iter().any(|finding| finding.severity >= lowest))))
    }
}
