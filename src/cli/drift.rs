//! `cronlint drift`

use super::options::{DataFormat, Files, JobFilter};
use super::output::Output;
use super::workspace::Workspace;
use crate::answer::drift;
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::report::{self, changes::Comparison};
use crate::text::error::{Error, Result};

#[derive(clap::Args)]
#[command(
    override_usage = "cronlint drift [OPTIONS] --fleet DIR [PATH]...",
    after_help = "Exit status: 0 no host differs, 1 one differs or could not be read, 2 the run \
                  failed."
)]
pub struct Drift {
    #[command(flatten)]
    wanted: JobFilter,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

impl Drift {
    fn project(&self) -> Result<Workspace> {
        let files = Files {
            fleet: None,
            ..self.files.clone()
        };
        let mut project = Workspace::configure(&files, &Default::default(), &self.output)?;
        project.settings.traces_nodes = true;
        project.load(project.scope(&files)?)?;
        project.spare_inputs(&self.output)?;
        Ok(project)
    }

    pub fn execute(&self) -> Result<u8> {
        if self.files.fleet.is_none() {
            return Err(Error::usage("`drift` compares the hosts of `--fleet DIR`"));
        }
        let output = &self.output;
        let hosts = Files {
            paths: Vec::new(),
            ..self.files.clone()
        };
        let fleet = Workspace::open(&hosts, &Default::default(), output)?;
        let has_project = !self.files.paths.is_empty();
        let project = has_project.then(|| self.project()).transpose()?;
        let [mut arenas, mut project_arenas] = [(); 2].map(|()| Arenas::default());
        let found = fleet.analyze(&mut arenas, Depth::JobsOnly, Keep::Everything);
        let planned = project.as_ref().map(|project| {
            (
                project,
                project.analyze(&mut project_arenas, Depth::PerTarget, Keep::Everything),
            )
        });
        let mut drift = match &planned {
            Some((project, planned)) => drift::from_project(
                fleet.context(),
                &found.jobs,
                project.context(),
                &planned.jobs,
            ),
            None => drift::among_peers(fleet.context(), &found.jobs),
        };
        let mut outcome = fleet.outcome(&found);
        outcome.remarks.append(&mut drift.remarks);
        let expected = planned
            .as_ref()
            .map(|(project, planned)| project.outcome(planned));
        if let Some(unread) = expected
            .as_ref()
            .map(|project| project.skipped().count())
            .filter(|count| *count > 0)
        {
            let files = crate::text::prose::counted(unread, "file");
            outcome.remarks.push(format!(
                "In the project, {files} may hold jobs that were not read; `cronlint list` names \
                 them."
            ));
        }
        let comparison = Comparison {
            old: expected.as_ref().unwrap_or(&outcome),
            new: &outcome,
            changes: &[],
            findings: &[],
        };
        for host in &mut drift.hosts {
            host.changes.retain(|change| {
                let side = if change.after.is_some() {
                    comparison.new
                } else {
                    comparison.old
                };
                self.wanted.keeps(side.context, change.job())
            });
        }
        match self.format {
            DataFormat::Json => output.json(&report::drift::json(&comparison, &drift)),
            DataFormat::Pretty => {
                output.styled(|out| report::drift::write(out, &comparison, &drift, output.verbose))
            }
        }?;
        let differs = drift.hosts.iter().any(|host| !host.changes.is_empty());
        Ok((differs || !fleet.hosts.lost.is_empty()).into())
    }
}
