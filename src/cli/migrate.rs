//! `cronlint migrate`

use super::options::{DataFormat, Files};
use super::output::{Output, refuse_outward_link};
use super::workspace::Workspace;
use crate::answer::migrate::{Destination, Migrated, migrate};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::report::job_entry::JobEntry;
use crate::report::{Outcome, json, terminal};
use crate::text::error::{Error, Result};
use crate::text::prose::{self, counted};
use crate::text::staged::{self, Uninterrupted};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Migrate {
    /// The scheduler to write for
    #[arg(long, value_name = "SCHEDULER")]
    to: Scheduler,
    /// Write the new files here; none that exists is overwritten
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// The image that CronJobs run in
    #[arg(long, required_if_eq("to", "kubernetes"))]
    image: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scheduler {
    Systemd,
    Kubernetes,
}

impl Migrate {
    pub fn execute(&self) -> Result<()> {
        let workspace = Workspace::open(&self.files, &Default::default(), &self.output)?;
        let mut arenas = Arenas::default();
        let analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Everything);
        if self.files.paths.is_empty()
            || !analysis.jobs.iter().any(|job| job.scheduler.has_cron_lines)
        {
            return Err(Error::usage("`migrate` needs a crontab with a job")
                .with_help("name the file; `--kind user` reads any file as one".to_owned()));
        }
        let destination = match self.to {
            Scheduler::Systemd => Destination::Systemd,
            Scheduler::Kubernetes => Destination::Kubernetes {
                image: self.image.as_deref().unwrap_or_default(),
            },
        };
        let all = migrate(workspace.context(), &analysis.jobs, &destination);
        let outcome = workspace.outcome(&analysis);
        self.save(&all)?;
        let paths = |one: &Migrated| {
            Vec::from_iter(
                one.files
                    .iter()
                    .map(|file| self.out_dir.join(&file.name).display().to_string()),
            )
        };
        if self.format == DataFormat::Json {
            let job = |one: &Migrated| {
                serde_json::json!({
                    "job": JobEntry::of(&outcome, one.job),
                    "files": paths(one),
                    "caveats": one.caveats,
                })
            };
            return self
                .output
                .json(&serde_json::json!({ "version": json::VERSION, "jobs": Vec::from_iter(all.iter().map(job)) }));
        }
        self.output
            .styled(|out| describe(out, &outcome, &all, &paths))
    }

    /// Writes every file or none.
    fn save(&self, all: &[Migrated]) -> Result<()> {
        refuse_outward_link(&self.out_dir)?;
        let files = Vec::from_iter(
            all.iter()
                .flat_map(|one| &one.files)
                .map(|file| (self.out_dir.join(&file.name), file)),
        );
        if let Some((path, _)) = files
            .iter()
            .find(|(path, _)| path.symlink_metadata().is_ok())
        {
            return Err(Error::file(
                "write",
                path,
                "it exists, so nothing was written",
            ));
        }
        let _guard = Uninterrupted::begin();
        let new_directories = Vec::from_iter(
            self.out_dir
                .ancestors()
                .take_while(|directory| !directory.exists()),
        );
        std::fs::create_dir_all(&self.out_dir)
            .map_err(|cause| Error::file("write", &self.out_dir, cause))?;
        for (count, (path, file)) in files.iter().enumerate() {
            let Err(cause) = staged::write(path, file.text.as_bytes(), file.mode) else {
                continue;
            };
            for (written, _) in &files[..count] {
                let _ = std::fs::remove_file(written);
            }
            for directory in new_directories {
                let _ = std::fs::remove_dir(directory);
            }
            return Err(Error::file("write", path, cause));
        }
        Ok(())
    }
}

/// A caveat that holds for every job is said once.
fn describe(
    out: &mut dyn Write,
    outcome: &Outcome,
    all: &[Migrated],
    paths: &dyn Fn(&Migrated) -> Vec<String>,
) -> io::Result<()> {
    let is_shared =
        |caveat: &&String| all.len() > 1 && all.iter().all(|one| one.caveats.contains(caveat));
    for one in all {
        let written = if one.files.is_empty() {
            "not written".into()
        } else {
            prose::and_list(paths(one))
        };
        terminal::lines(
            out,
            "",
            [format!(
                "{} ({}): {written}",
                one.job.label(),
                outcome.positions.locate(one.job.span)
            )],
        )?;
        terminal::lines(
            out,
            "  - ",
            one.caveats.iter().filter(|caveat| !is_shared(caveat)),
        )?;
    }
    let shared = Vec::from_iter(
        all.iter()
            .take(1)
            .flat_map(|one| &one.caveats)
            .filter(is_shared),
    );
    if !shared.is_empty() {
        terminal::heading(out, "For every job")?;
        terminal::lines(out, "  - ", shared)?;
    }
    let moved = all.iter().filter(|one| !one.files.is_empty()).count();
    writeln!(
        out,
        "\nWrote {moved} of {}. Remove their lines from the crontab when you switch the new ones \
         on.",
        counted(all.len(), "job")
    )
}
