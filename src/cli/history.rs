//! `cronlint history`

use super::evidence::{Evidence, Inquiry, Needs};
use super::options::{DataFormat, Files, JobFilter};
use super::output::Output;
use super::time;
use crate::answer::history;
use crate::answer::runs::Runs;
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::model::{Job, Settings};
use crate::read::records::Records;
use crate::report;
use crate::schedule::civil::{self, DAY};
use crate::text::error::{Error, Result};
use crate::text::prose::{counted, number};
use std::ops::Range;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 every run that was due took place, 1 one was missed, blocked or failed, 2 the run failed."
)]
pub struct History {
    /// Begin at this time, such as "yesterday 03:17" or "7d ago" [default: the log's first line]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// End before this time [default: the log's last line]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    wanted: JobFilter,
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

impl History {
    pub fn execute(&self) -> Result<u8> {
        let output = &self.output;
        let state = self.evidence.given_state(&[], output)?;
        let workspace =
            self.evidence
                .workspace(&state, &self.files, &Default::default(), output)?;
        let context = workspace.context();
        let mut arenas = Arenas::default();
        let analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Everything);
        let inquiry = Inquiry {
            evidence: &self.evidence,
            output,
            workspace: &workspace,
            needs: Needs::Runs,
        };
        let (by_host, gaps) = inquiry.per_host(&analysis.jobs, state, |jobs, records| {
            let has_status = jobs.iter().any(|job| job.notes.status.is_some());
            if records.log.span.is_none() && !has_status {
                return Ok(None);
            }
            let window = self.window(context.settings, records)?;
            must_fit(jobs, &window)?;
            Ok(Some(history::History::of(
                &Runs::new(context, records),
                jobs,
                window,
            )))
        })?;
        let by_host = Vec::from_iter(by_host.into_iter().flatten());
        if by_host.is_empty() {
            let help = "name one with `--log FILE`, or pipe `journalctl -o json` into `cronlint history --log -`";
            return Err(
                Error::usage("there is no log to read, and no CronJob with a `status`")
                    .with_help(help.to_owned()),
            );
        }
        let mut history = history::History::together(by_host);
        if self.wanted.is_given() {
            history
                .records
                .retain(|record| self.wanted.keeps(context, record.job));
            history.unmatched.clear();
        }
        let mut outcome = workspace.outcome(&analysis);
        outcome.remarks.extend(gaps);
        outcome.remarks.extend(remarks(&history, context.settings));
        match self.format {
            DataFormat::Json => output.json(&report::history::json(&outcome, &history)),
            DataFormat::Pretty => {
                output.styled(|out| report::history::write(out, &outcome, &history, output.verbose))
            }
        }?;
        let has_failed = history.records.iter().any(history::Record::has_failed);
        Ok((has_failed || !workspace.hosts.lost.is_empty()).into())
    }

    fn window(&self, settings: &Settings, records: &Records) -> Result<Range<i64>> {
        let zone = settings.zone();
        let now = settings.now;
        let span = history::window_of(records).unwrap_or(now - 366 * DAY..now);
        let from = match &self.from {
            // A weekday is the last one, since there is no history of the next.
            Some(text) if text.contains(char::is_alphabetic) => {
                time::typed("--from", text, &zone, now, now - 7 * DAY)?
            }
            Some(text) => time::typed("--from", text, &zone, now, now - DAY)?,
            None => span.start,
        };
        let until = match &self.until {
            Some(text) => time::typed("--until", text, &zone, now, from)?,
            None => span.end.max(from),
        };
        time::window(from, until)
    }
}

fn must_fit(jobs: &[&Job], window: &Range<i64>) -> Result<()> {
    let Some(job) = history::too_dense(jobs, window) else {
        return Ok(());
    };
    Err(Error::usage(format!(
        "`{}` is due more than {} times from {} on; choose a later start with --from",
        job.label(),
        number(history::MOST_STARTS),
        civil::moment(window.start)
    )))
}

fn remarks(history: &history::History, settings: &Settings) -> Vec<String> {
    let mut remarks = Vec::new();
    if history.understood > 0 {
        let [from, until] =
            [history.window.start, history.window.end].map(|at| settings.zone().moment(at));
        remarks.push(format!("From {from} until {until}."));
    }
    if history.not_understood > 0 {
        remarks.push(format!(
            "Passed over {} in no known form.",
            counted(history.not_understood, "log line")
        ));
    }
    remarks
}
