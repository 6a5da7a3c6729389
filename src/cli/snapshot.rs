//! `cronlint snapshot`

use super::evidence::{Evidence, Inquiry, Needs};
use super::options::Files;
use super::output::{Output, refuse_outward_link};
use super::workspace::Workspace;
use crate::answer::runs::Runs;
use crate::answer::status;
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::model::Profile;
use crate::read::snapshot;
use crate::text::error::{Error, Result};
use crate::text::prose::counted;
use crate::text::{archive, staged};
use std::io::IsTerminal;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

#[derive(clap::Args)]
#[command(override_usage = "cronlint snapshot [--root DIR] -o FILE")]
pub struct Snapshot {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    output: Output,
}

impl Snapshot {
    pub fn execute(&self) -> Result<()> {
        let output = &self.output;
        if self.files.fleet.is_some() || !self.files.paths.is_empty() || self.evidence.cluster {
            return Err(Error::usage(
                "a snapshot is of one whole host: this one, or the one of `--root`",
            ));
        }
        if output.file().is_none() && std::io::stdout().is_terminal() {
            return Err(Error::usage("a snapshot is an archive")
                .with_help("name a file with `-o`".to_owned()));
        }
        let files = Files {
            host: self.files.root.is_none(),
            no_config: self.files.config.is_none(),
            ..self.files.clone()
        };
        let mut workspace = Workspace::open(&files, &Default::default(), output)?;
        // The snapshot holds what was asked for, so every rule must ask.
        workspace.settings.profile = Profile::Strict;
        let mut arenas = Arenas::default();
        let analysis = workspace.analyze(&mut arenas, Depth::Audit, Keep::Everything);
        let context = workspace.context();
        let machine = &workspace.hosts.machines[0];
        let jobs = Vec::from_iter(&analysis.jobs);
        let inquiry = Inquiry {
            evidence: &self.evidence,
            output,
            workspace: &workspace,
            needs: Needs::Causes,
        };
        let records = inquiry.records(
            Some(machine),
            &jobs,
            self.evidence.given_state(&[], output)?,
        )?;
        // So must `status`, which looks for marker files.
        status::of(&Runs::new(context, &records), &jobs, |_| Vec::new());
        let contents = snapshot::files(context, machine);
        let stored = records.stored(&jobs).map_err(std::io::Error::from)?;
        let mut bytes = Vec::new();
        archive::write(&mut bytes, machine.record().clone(), &contents, &stored)?;
        match output
            .file()
            .filter(|file| *file != "-" && !file.starts_with("/dev"))
        {
            Some(file) => write_private(file, &bytes)?,
            None => std::io::Write::write_all(&mut std::io::stdout(), &bytes)?,
        }
        let skipped = analysis
            .skipped
            .iter()
            .filter(|file| !file.reason.is_deliberate());
        skipped
            .map(ToString::to_string)
            .chain(records.gaps)
            .for_each(|line| output.remark(&line));
        output.remark(&format!(
            "Packed {} and {}.",
            counted(jobs.len(), "job"),
            counted(contents.len(), "file")
        ));
        Ok(())
    }
}

fn write_private(file: &Path, bytes: &[u8]) -> Result<()> {
    refuse_outward_link(file)?;
    let write = || {
        // A file that is replaced hands its mode on.
        if file.is_file() {
            std::fs::set_permissions(file, PermissionsExt::from_mode(staged::PRIVATE))?;
        }
        staged::write(file, bytes, staged::PRIVATE)
    };
    write().map_err(|cause| Error::file("write", file, cause))
}
