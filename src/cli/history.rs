//! `cronlint history`

use super::options::{DataFormat, Files};
use super::output::Output;
use super::time;
use super::workspace::Workspace;
use crate::answer::history;
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::read::log::Log;
use crate::report;
use crate::schedule::civil::{DAY, MINUTE};
use crate::text::error::{Error, Result};
use crate::text::prose::counted;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The first of these that a host has holds cron's lines.
const LOG_NAMES: [&str; 4] = ["cron", "cron.log", "syslog", "messages"];

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 every run that was due took place, 1 one was missed or failed, 2 the run failed."
)]
pub struct History {
    /// Read syslog, `journalctl -o json` or a journal of `cronlint run`, gzipped or not; `-` is standard input
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,
    /// Begin at this time, such as "yesterday 03:17" or "7d ago" [default: the log's first line]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// End before this time [default: the log's last line]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

/// With their rotated copies.
pub(super) fn logs_of_host(workspace: &Workspace) -> Vec<PathBuf> {
    let Some(machine) = &workspace.machine else {
        return Vec::new();
    };
    let all = machine.list("/var/log").unwrap_or_default();
    let copies = |log: &str| {
        let is_copy = |rest: &str| {
            rest.trim_end_matches(".gz")
                .chars()
                .all(|c| c.is_ascii_digit() || c == '.' || c == '-')
        };
        let is_own = |path: &&PathBuf| {
            path.file_name()
                .and_then(|name| name.to_str()?.strip_prefix(log))
                .is_some_and(is_copy)
        };
        Vec::from_iter(
            all.iter()
                .filter(is_own)
                .filter_map(|path| machine.resolve(path).ok())
                .filter(|path| path.is_file()),
        )
    };
    LOG_NAMES
        .into_iter()
        .map(copies)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

impl History {
    pub fn execute(&self) -> Result<u8> {
        let workspace = Workspace::open(&self.files, &Default::default(), &self.output)?;
        let mut arenas = Arenas::default();
        let analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Everything);
        let mut paths = if self.log.is_empty() {
            logs_of_host(&workspace)
        } else {
            self.log.clone()
        };
        let has_status = analysis.jobs.iter().any(|job| job.notes.status.is_some());
        if paths.is_empty() && !has_status {
            let help = "name one with `--log FILE`, or pipe `journalctl -o json` into `cronlint history --log -`";
            return Err(
                Error::usage("there is no log to read, and no CronJob with a `status`")
                    .with_help(help.to_owned()),
            );
        }
        let mut log = Log::new(workspace.settings.zone(), workspace.settings.now);
        paths.sort_by_key(|path| {
            (
                path.metadata().and_then(|file| file.modified()).ok(),
                path.clone(),
            )
        });
        paths.dedup();
        for path in &paths {
            self.output.admit_input(path)?;
            read(&mut log, path)?;
        }
        let window = self.window(&workspace, &log)?;
        if let Some(job) = analysis.jobs.iter().find(|job| {
            job.is_active() && job.expected_starts(window.clone()) > history::MOST_STARTS as i64
        }) {
            let most = crate::text::prose::number(history::MOST_STARTS);
            return Err(Error::usage(format!(
                "`{}` is due more than {most} times from {} on; choose a later start with --from",
                job.label(),
                crate::schedule::civil::moment(window.start)
            )));
        }
        let history = history::History::of(workspace.context(), &analysis.jobs, &log, &window);
        let mut outcome = workspace.outcome(&analysis);
        let zone = workspace.settings.zone();
        outcome.remarks.extend(log.span.as_ref().map(|_| {
            format!(
                "From {} until {}.",
                zone.moment(window.start),
                zone.moment(window.end)
            )
        }));
        if log.not_understood > 0 {
            outcome.remarks.push({
                format!(
                    "Passed over {} in no known form.",
                    counted(log.not_understood, "log line")
                )
            });
        }
        match self.format {
            DataFormat::Json => self.output.json(&report::history::json(
                &outcome,
                &history,
                &window,
                (log.understood, log.not_understood),
            )),
            DataFormat::Pretty => self.output.styled(|out| {
                report::history::write(out, &outcome, &history, &window, self.output.verbose)
            }),
        }?;
        Ok(history
            .records
            .iter()
            .any(history::Record::has_failed)
            .into())
    }

    fn window(&self, workspace: &Workspace, log: &Log) -> Result<Range<i64>> {
        let now = workspace.settings.now;
        let zone = workspace.settings.zone();
        let span = log.span.clone().map_or(now - 366 * DAY..now, |span| {
            span.start - span.start.rem_euclid(MINUTE)..span.end
        });
        // A weekday is the last one, since there is no history of the next.
        let from = self
            .from
            .as_ref()
            .map(|text| {
                time::typed(
                    "--from",
                    text,
                    &zone,
                    now,
                    now - if text.contains(char::is_alphabetic) {
                        7 * DAY
                    } else {
                        DAY
                    },
                )
            })
            .transpose()?
            .unwrap_or(span.start);
        let until = self
            .until
            .as_ref()
            .map(|text| time::typed("--until", text, &zone, now, from))
            .transpose()?;
        time::window(from, until.unwrap_or(span.end.max(from)))
    }
}

pub(super) fn read(log: &mut Log, path: &Path) -> Result<()> {
    let understood = log.understood;
    let not_understood = log.not_understood;
    let read = if path == "-" {
        log.read(std::io::stdin().lock())
    } else {
        std::fs::File::open(path).and_then(|file| log.read(file))
    };
    read.map_err(|cause| Error::file("read", path, cause))?;
    // An empty file beside others is a log that was just rotated.
    if log.understood == understood && (log.not_understood > not_understood || understood == 0) {
        Err(Error::file(
            "read",
            path,
            "no line of it is syslog, `journalctl -o json` or a journal of `cronlint run`",
        ))
    } else {
        Ok(())
    }
}
