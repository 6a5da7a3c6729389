//! `cronlint try`

mod cron;
mod cronjob;
mod timer;

use super::evidence::{Evidence, Inquiry, Needs};
use super::options::{DataFormat, Files, no_such_job};
use super::output::Output;
use crate::answer::filter::{full_name, is_named};
use crate::answer::trial::{Ending, Proposal};
use crate::check::Depth;
use crate::check::analysis::{Arenas, FindingsByJob, Keep};
use crate::model::{Job, Severity};
use crate::read::state::State;
use crate::report::{self, Outcome};
use crate::text::error::{Error, Result};
use crate::text::prose;
use std::io::{self, IsTerminal, Write};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 the job succeeded, 1 it failed, 2 it was not run.")]
pub struct Try {
    /// Which job, by name, NAMESPACE/NAME or PATH:LINE
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
    /// Run it without asking
    #[arg(long, short)]
    yes: bool,
    /// Only show what would be run
    #[arg(long)]
    dry_run: bool,
    /// Open a shell as the job's user and in its environment, instead of running it
    #[arg(long, conflicts_with = "cluster")]
    shell: bool,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    output: Output,
}

/// One way to start a job, settled but not yet begun.
trait Start {
    fn proposal(&self) -> Proposal;
    /// Why it must not be run here and now.
    fn obstacle(&self) -> Option<String>;
    fn run(&self) -> Result<Ending>;
}

fn refusal(job: &Job, why: impl std::fmt::Display) -> Error {
    Error::new("try", format!("`{}` was not run: {why}", job.label()))
}

impl Try {
    pub fn execute(&self) -> Result<u8> {
        let output = &self.output;
        let state = self.evidence.given_state(&[], output)?;
        let mut workspace =
            self.evidence
                .workspace(&state, &self.files, &Default::default(), output)?;
        if workspace.hosts.machines.is_empty() && !self.evidence.cluster {
            cron::take_own_daemon(&mut workspace.settings)?;
        }
        let mut arenas = Arenas::default();
        let analysis = workspace.analyze(&mut arenas, Depth::Full, Keep::Everything);
        let outcome = workspace.outcome(&analysis);
        let job = self.chosen(&outcome)?;
        let inquiry = Inquiry {
            evidence: &self.evidence,
            output,
            workspace: &workspace,
            needs: Needs::Causes,
        };
        let start = self.start(&inquiry, job, &state)?;
        let proposal = start.proposal();
        let show = |out: &mut dyn Write| report::trial::proposal(out, &outcome, job, &proposal);
        if self.dry_run {
            match self.format {
                DataFormat::Json => {
                    output.json(&report::trial::json(&outcome, job, &proposal, None))
                }
                DataFormat::Pretty => output.styled(show),
            }?;
            return Ok(0);
        }
        if let Some(why) = start.obstacle() {
            return Err(refusal(job, why));
        }
        if !(self.yes && (output.quiet || self.format == DataFormat::Json)) {
            show(&mut io::stderr())?;
        }
        self.consent(job)?;
        let mut ending = start.run()?;
        ending.remarks.extend(by_the_files(&outcome, job));
        match self.format {
            DataFormat::Json => output.json(&report::trial::json(
                &outcome,
                job,
                &proposal,
                Some(&ending),
            )),
            DataFormat::Pretty => output.styled(|out| report::trial::ending(out, &ending)),
        }?;
        Ok((ending.exit_code != Some(0)).into())
    }

    fn chosen<'a>(&self, outcome: &Outcome<'a>) -> Result<&'a Job<'a>> {
        let place = |job: &Job| outcome.positions.locate(job.declared()).to_string();
        let is_meant = |job: &&Job| {
            self.job
                .as_ref()
                .is_none_or(|name| is_named(outcome.context, job, name) || place(job) == *name)
        };
        match (
            &Vec::from_iter(outcome.analysis.jobs.iter().filter(is_meant))[..],
            &self.job,
        ) {
            ([job], _) => Ok(job),
            ([], Some(name)) => Err(no_such_job(name)),
            ([], None) => Err(Error::usage("there is no job to try")),
            (several, _) => {
                let choices = several
                    .iter()
                    .map(|job| format!("{} ({})", full_name(outcome.context, job), place(job)));
                let help = format!(
                    "choose one by name or place with `--job`: {}",
                    prose::briefly(choices)
                );
                Err(Error::usage(format!(
                    "this could mean {}",
                    prose::counted(several.len(), "job")
                ))
                .with_help(help))
            }
        }
    }

    fn start<'s>(
        &self,
        inquiry: &'s Inquiry,
        job: &'s Job<'s>,
        state: &'s State,
    ) -> Result<Box<dyn Start + 's>> {
        if job.scheduler.has_cron_lines {
            let purpose = if self.shell {
                cron::Purpose::Shell
            } else {
                cron::Purpose::Job
            };
            return Ok(Box::new(cron::CronStart::new(inquiry, job, purpose)?));
        }
        if self.shell {
            return Err(refusal(job, "`--shell` is for a crontab's job"));
        }
        let mut cronjobs = state.cluster.cronjobs.iter();
        match cronjobs.find(|object| object.file_name() == job.input.path.trim_start_matches('/')) {
            Some(object) if self.evidence.cluster => {
                Ok(Box::new(cronjob::CronJobStart::new(inquiry, job, object)))
            }
            _ if !job.notes.logged_as.is_empty() => {
                Ok(Box::new(timer::TimerStart { inquiry, job }))
            }
            _ => {
                let help = "it takes a crontab's job, a timer with `--host`, or a CronJob with `--cluster`";
                Err(refusal(job, "`try` cannot start it from this file").with_help(help.to_owned()))
            }
        }
    }

    fn consent(&self, job: &Job) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Err(refusal(job, "there is no terminal to ask on")
                .with_help("give `--yes` to run it".to_owned()));
        }
        let question = if self.shell {
            "Open this shell?"
        } else {
            "This really runs the job. Go on?"
        };
        write!(io::stderr(), "{question} [y/N] ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(refusal(job, "you did not agree")),
        }
    }
}

/// A run by hand can succeed where the scheduler never starts one.
fn by_the_files(outcome: &Outcome, job: &Job) -> Vec<String> {
    let findings = FindingsByJob::new(outcome.findings()).of(job);
    let serious = findings
        .into_iter()
        .filter(|finding| finding.severity > Severity::Note);
    let mut remarks = Vec::from_iter(serious.map(|it| {
        format!(
            "{}[{}]: {}.",
            it.severity.name(),
            it.rule,
            it.detail.message
        )
    }));
    if let Some(reason) = job.fate.reason()
        && !remarks.iter().any(|remark| remark.contains(reason))
    {
        remarks.push(format!("Its scheduler would not run it: {reason}."));
    }
    remarks
}
