//! `cronlint run`

use super::options::DataFormat;
use super::output::{self, Output};
use super::time::duration;
use crate::model::secrets::spelled;
use crate::report::terminal;
use crate::run::Plan;
use crate::text::error::Result;
use crate::text::prose::shell_quoted;
use crate::text::secrets::Redaction;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: the job's own, 75 if the lock is held, 124 on timeout, 126 or 127 if the job \
                        cannot start."
)]
pub struct RunOptions {
    /// The job's name, for the jitter and the journal [default: the program's]
    #[arg(long)]
    name: Option<String>,
    /// Hold a flock(2) lock on this file, or exit 75 if it is held
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// Lock by PID file, or exit 75 if its owner lives
    #[arg(long, value_name = "FILE")]
    pidfile: Option<PathBuf>,
    /// Take over a PID file that is older than this
    #[arg(long, value_name = "DURATION", value_parser = duration, requires = "pidfile")]
    stale_after: Option<Duration>,
    /// Send TERM to the job's process group after this long; 0 is no limit
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
    /// Send KILL this long after TERM
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "10s")]
    kill_after: Duration,
    /// Wait up to this long first, always the same for one host and name
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0")]
    jitter: Duration,
    /// Append one JSON line per run to this file
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Say what would be done, and do nothing
    #[arg(long)]
    dry_run: bool,
    /// The form of --dry-run's answer
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    /// The program and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl RunOptions {
    pub fn execute(self) -> Result<u8> {
        let RunOptions {
            name,
            lock,
            pidfile,
            stale_after,
            timeout,
            kill_after,
            jitter,
            journal,
            dry_run,
            format,
            command,
        } = self;
        let name = name.unwrap_or_else(|| {
            Path::new(&command[0])
                .file_name()
                .unwrap_or(&command[0])
                .to_string_lossy()
                .into_owned()
        });
        let plan = Plan {
            name,
            command,
            lock,
            pidfile,
            stale_after,
            timeout: timeout.filter(|limit| !limit.is_zero()),
            kill_after,
            jitter,
            journal,
        };
        if dry_run {
            describe(&plan, format).map(|()| 0)
        } else {
            plan.execute(&|line| output::say(&format!("cronlint: {line}")))
        }
    }
}

/// An option in one word can make a secret of the next.
fn masked_words(plan: &Plan) -> Vec<String> {
    let words = Vec::from_iter(plan.command.iter().map(|word| word.to_string_lossy()));
    let line = words.join(" ");
    let mut redaction = Redaction::default();
    for secret in spelled::find(&line) {
        redaction.add(&line, secret);
    }
    words
        .iter()
        .map(|word| redaction.in_code(word).into_owned())
        .collect()
}

fn describe(plan: &Plan, format: DataFormat) -> Result<()> {
    let words = masked_words(plan);
    let [lock, pidfile, journal] = [&plan.lock, &plan.pidfile, &plan.journal]
        .map(|path| path.as_ref().map(|path| path.display().to_string()));
    let delay = plan.delay().as_secs_f64();
    let timeout = plan.timeout.map(|limit| limit.as_secs_f64());
    let kill_after = plan.kill_after.as_secs_f64();
    if format == DataFormat::Json {
        return Output::default().json(&serde_json::json!({
            "name": plan.name, "command": words, "delay": delay, "lock": lock, "pidfile": pidfile,
            "timeout": timeout, "kill_after": kill_after, "journal": journal,
        }));
    }
    let rows = [
        ("Name", Some(plan.name.clone())),
        ("Wait", Some(format!("{delay} s"))),
        ("Lock", lock),
        ("PID file", pidfile),
        (
            "Command",
            Some(Vec::from_iter(words.iter().map(|word| shell_quoted(word))).join(" ")),
        ),
        (
            "Timeout",
            timeout.map(|limit| format!("TERM after {limit} s, KILL {kill_after} s later")),
        ),
        ("Journal", journal),
    ];
    let rows: Vec<_> = rows
        .into_iter()
        .filter_map(|(label, value)| Some(vec![label.into(), value?]))
        .collect();
    Output::default().styled(|out| terminal::table(out, "", &[], &rows))
}
