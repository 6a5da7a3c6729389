//! The command line: one file per command, and what they share.

mod changes;
mod check;
mod config;
mod config_policy;
mod diff;
mod drift;
mod evidence;
mod expression;
mod fleet;
mod gather;
mod help;
mod history;
mod hosts;
pub(crate) mod in_memory;
mod init;
mod list;
mod migrate;
mod options;
mod output;
mod progress;
mod review;
mod rule;
mod run;
mod server;
mod simulate;
mod snapshot;
mod spared;
mod status;
mod time;
mod toolbox;
mod trial;
mod workspace;

use crate::run::like_cron;
use crate::text::error::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

const EXIT_STATUS: &str =
    "Exit status: 0 nothing at or above --fail-on, 1 findings, 2 the run failed.";

/// Lints cron jobs, systemd timers and Kubernetes CronJobs as they are deployed, and says what will really happen
#[derive(Parser)]
#[command(name = "cronlint", version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Check,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Lint files and directories (the default command)
    #[command(after_help = EXIT_STATUS)]
    Check(check::Check),
    /// Answer the review runbook for each job
    Review(review::Review),
    /// List every job, soonest first
    List(list::List),
    /// Say what an edit does to the jobs
    Diff(diff::Diff),
    /// Say whether each job works now, and why not
    Status(status::Status),
    /// Set the starts that were due beside those in a log
    History(history::History),
    /// Run one job once, as its scheduler would
    Try(trial::Try),
    #[command(name = like_cron::HELPER, hide = true)]
    BecomeJob,
    /// Pack what cronlint needs of a host into one file
    Snapshot(snapshot::Snapshot),
    /// Say how hosts differ from each other, or from their project
    Drift(drift::Drift),
    /// Write a crontab's jobs as timers or CronJobs
    Migrate(migrate::Migrate),
    /// Count starts per second across all jobs, and propose a flatter timetable
    Fleet(fleet::Fleet),
    /// Play jobs on a virtual clock, with run times and outages
    Simulate(simulate::Simulate),
    /// Explain one expression: words, fields, next runs, traps and equivalents
    Explain(toolbox::Explain),
    /// List an expression's next starts
    Next(toolbox::Next),
    /// Count an expression's starts in a year or a window
    Count(toolbox::Count),
    /// Write the same schedule for another scheduler
    Convert(toolbox::Convert),
    /// Run one command under a lock, a timeout and stable jitter
    Run(run::RunOptions),
    /// List the rules, or explain one
    Rule(rule::Rule),
    /// Write a commented configuration from what the project shows
    Init(init::Init),
    /// Run the language server on standard input and output
    Server,
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
}

/// The definition of the command line, from which the manual page is made.
pub fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let Cli { command, check } =
        Cli::try_parse().unwrap_or_else(|error| help::instead_of(error, command()).exit());
    match execute(command.unwrap_or(Command::Check(check))) {
        Ok(status) => ExitCode::from(status),
        Err(error) => {
            output::fail(&error);
            ExitCode::from(2)
        }
    }
}

fn execute(chosen: Command) -> Result<u8> {
    let reported = match chosen {
        Command::Check(check) => return check.execute(),
        Command::Run(run) => return run.execute(),
        Command::Diff(diff) => return diff.execute(),
        Command::Status(status) => return status.execute(),
        Command::History(history) => return history.execute(),
        Command::Drift(drift) => return drift.execute(),
        Command::Try(trial) => return trial.execute(),
        Command::BecomeJob => like_cron::become_job().map_err(Into::into),
        Command::Snapshot(snapshot) => snapshot.execute(),
        Command::Migrate(migrate) => migrate.execute(),
        Command::Server => server::execute(),
        Command::Review(review) => review.execute(),
        Command::List(list) => list.execute(),
        Command::Fleet(fleet) => fleet.execute(),
        Command::Simulate(simulate) => simulate.execute(),
        Command::Explain(explain) => explain.execute(),
        Command::Next(next) => next.execute(),
        Command::Count(count) => count.execute(),
        Command::Convert(convert) => convert.execute(),
        Command::Rule(rule) => rule.execute(),
        Command::Init(init) => init.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "cronlint", &mut script);
            output::Output::default().raw(|out| out.write_all(&script))
        }
    };
    reported.map(|()| 0)
}
