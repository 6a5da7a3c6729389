//! `cronlint init`

use super::options::Files;
use super::output::Output;
use super::workspace::Workspace;
use crate::check::Depth;
use crate::check::analysis::{Analysis, Arenas, Keep};
use crate::model::{Job, Severity};
use crate::text::error::{Error, Result};
use crate::text::prose::counted;
use crate::text::staged;
use std::path::Path;

#[derive(clap::Args)]
pub struct Init {}

impl Init {
    pub fn execute(&self) -> Result<()> {
        if let Some(name) = super::config::NAMES
            .iter()
            .find(|name| Path::new(name).symlink_metadata().is_ok())
        {
            return Err(Error::usage(format!(
                "{name} exists already, and was left as it is"
            )));
        }
        let output = Output::default();
        let mut arenas = Arenas::default();
        let workspace = Workspace::open(
            &Files {
                no_config: true,
                ..Files::default()
            },
            &Default::default(),
            &output,
        )?;
        let analysis = workspace.analyze(&mut arenas, Depth::Full, Keep::Outline);
        let path = Path::new(super::config::NAMES[0]);
        staged::write(path, configuration(&analysis).as_bytes(), staged::ORDINARY)
            .map_err(|cause| Error::file("write", path, cause))?;
        output.raw(|out| {
            writeln!(
                out,
                "Wrote {}. {}",
                path.display(),
                workspace.outcome(&analysis).summary()
            )
        })
    }
}

/// Only the settings that bear on this project's jobs, each with what it would decide.
fn configuration(analysis: &Analysis) -> String {
    let count = |is: &dyn Fn(&Job) -> bool| analysis.jobs.iter().filter(|job| is(job)).count();
    let alarms = analysis
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note)
        .count();
    let sections = [
        (
            count(&|job| job.assumes == Some(crate::model::Assumption::UserColumn)),
            "job",
            "Only a suffix suggests a user column for {}. Put `# cronlint: kind=user` or \
             `kind=system` in each such file.",
        ),
        (
            count(&|job| job.assumes == Some(crate::model::Assumption::LiteralText)),
            "job",
            "An unknown tool seems to fill in {}. Lint what it renders, and put the template in \
             `exclude`.",
        ),
        (
            count(&|job| job.dialect.candidates().len() > 1),
            "job",
            "The daemon is not known for {}: debian, cronie or busybox.\n# dialect = \"debian\"",
        ),
        (
            count(&|job| job.zone_name().is_none() && job.timings().next().is_some()),
            "job",
            "The hosts' zone is not known for {}. With it, clock changes are judged exactly.\n# \
             timezone = \"Etc/UTC\"",
        ),
        (
            alarms,
            "finding",
            "To accept today's {} and fail only on new ones, run\n# `cronlint --write-baseline \
             cronlint-baseline.json`.\n# baseline = \"cronlint-baseline.json\"",
        ),
        (
            count(&|job| job.scheduler.has_many_triggers),
            "timer",
            "The release that reads your {}.\n# [systemd]\n# version = 252",
        ),
        (
            count(&|job| job.scheduler.advice.deadline.is_some()),
            "CronJob",
            "The cluster that runs your {}.\n# [kubernetes]\n# version = \"1.34\"\n# \
             controller-timezone = \"Etc/UTC\"",
        ),
    ];
    let mut text = String::from(
        "# cronlint's configuration. Every key is optional.\n\n# The lowest severity that fails a \
         run: note, warning, error or never.\nfail-on = \"warning\"\n\n# Paths to leave out, in \
         gitignore syntax.\nexclude = []\n",
    );
    for (count, noun, section) in sections.into_iter().filter(|(count, ..)| *count > 0) {
        text += &format!("\n# {}\n", section.replace("{}", &counted(count, noun)));
    }
    text += "\n# What your team asks of every job, or of those in `paths`. `closed` and \
             `min-interval` limit when they start.\n# [[policy]]\n# require = [\"owner\", \
             \"timeout\"]\n";
    text + "\n# A level for a rule or a group: error, warning, note or off. `cronlint rule` lists \
            them.\n# [rules]\n# missing-lock = \"warning\"\n"
}
