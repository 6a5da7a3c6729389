//! A crontab's job, from the log and the process table. Cron records no result unless it is asked to.

use super::{Evidence, Fact, LastRun, Observed, failing_since, watched_since};
use crate::answer::runs::{Runs, Witness, comparable};
use crate::model::Job;
use crate::read::log::{LoggedLine, LoggedRun};
use crate::read::records::{CRON_PROGRAMS, Records};
use crate::read::state::{CRON_UNITS, Process};
use crate::text::prose;

const PROCESSES_SHOWN: usize = 4;
const LINES_SHOWN: usize = 3;
/// The bit of Debian's `-L` that logs a failed run.
const LOGS_FAILURES: u32 = 4;

pub(super) fn observe(job: &Job, all: &Runs) -> Observed {
    let records = all.records;
    let runs = all.of(job);
    let lines = Vec::from_iter(
        CRON_PROGRAMS
            .iter()
            .flat_map(|program| all.lines_of_program(program))
            .copied(),
    );
    let has_journal = all.witness(job) == Some(Witness::Runner);
    let ends_tell = has_journal || logs_failures(records, &lines);
    let last_start = runs.last().map(|run| run.start);
    let running = oldest_run(job, records);
    let obstacle = stopped_daemon(records).or_else(|| complaint(job, &lines, last_start));
    Observed {
        look_at: "journalctl -t CRON -t cron -t CROND".into(),
        to_record: "start Debian's cron with `-L 15`, or the command with `cronlint run --journal FILE --`",
        obstacle: obstacle.or_else(|| running.is_none().then(|| super::marker::stale(job, all))?),
        running,
        waiting: waiting(job, all, &lines, &runs),
        last_run: own_report(job, all, &runs)
            .unwrap_or_else(|| logged_result(&runs, &lines, ends_tell)),
        ..Observed::of_runs(&runs, ends_tell)
    }
}

fn logs_failures(records: &Records, lines: &[&LoggedLine]) -> bool {
    let level = |daemon: &Process| {
        daemon
            .command
            .split_once("-L")?
            .1
            .split_whitespace()
            .next()?
            .parse::<u32>()
            .ok()
    };
    let mut levels = records
        .state
        .processes
        .iter()
        .filter(|process| process.is_cron_daemon())
        .filter_map(level);
    levels.any(|level| level & LOGS_FAILURES != 0)
        || lines
            .iter()
            .any(|line| line.message.contains("error (grandchild"))
}

fn stopped_daemon(records: &Records) -> Option<Fact> {
    let (name, unit) = CRON_UNITS
        .into_iter()
        .filter_map(|name| Some((name, records.state.units.get(name)?)))
        .find(|(_, unit)| unit.get("LoadState") == "loaded")?;
    if !matches!(unit.get("ActiveState"), "inactive" | "failed")
        || records.state.processes.iter().any(Process::is_cron_daemon)
    {
        return None;
    }
    let since = unit.time("InactiveEnterTimestamp", &records.zone);
    Some(
        Fact::new(
            since,
            [Evidence::new(
                format!("{name} is not running"),
                unit.quote("ActiveState"),
                "systemctl show",
            )],
        )
        .mended_by(format!("systemctl start {name}")),
    )
}

fn is_about_file(job: &Job, line: &LoggedLine) -> bool {
    let name = job.input.name();
    line.message.starts_with(&format!("(*system*{name})"))
        || line.message.ends_with(&job.input.path)
        || line.message.ends_with(&format!("crontabs/{name})"))
        || line.message.ends_with(&format!("({})", job.input.path))
}

/// What cron has held against the job's file or account since the job last started and the file was last loaded.
fn complaint(job: &Job, lines: &[&LoggedLine], last_start: Option<i64>) -> Option<Fact> {
    const REFUSALS: [&str; 6] = [
        "INSECURE MODE",
        "WRONG FILE OWNER",
        "BAD FILE MODE",
        "ORPHAN",
        "will be ignored",
        "Error: ",
    ];
    let is_of_account = |line: &LoggedLine| {
        line.message.contains("(cron:account)")
            && job.work.user.is_some_and(|user| {
                line.message
                    .split([' ', '(', ')'])
                    .any(|word| word == user.value)
            })
    };
    let is_refusal = |line: &&&LoggedLine| {
        is_of_account(line)
            || (is_about_file(job, line)
                && REFUSALS.iter().any(|words| line.message.contains(words)))
    };
    let since = last_start.max(reloaded(job, lines).map(|at| at - 1));
    let refusals = Vec::from_iter(
        lines
            .iter()
            .filter(|line| Some(line.at) > since)
            .filter(is_refusal),
    );
    let evidence = refusals
        .iter()
        .rev()
        .take(LINES_SHOWN)
        .map(|line| Evidence::logged("cron refuses it", line));
    Some(Fact::new(
        Some(refusals.iter().map(|line| line.at).min()?),
        evidence,
    ))
}

fn reloaded(job: &Job, lines: &[&LoggedLine]) -> Option<i64> {
    lines
        .iter()
        .filter(|line| line.message.contains("RELOAD") && is_about_file(job, line))
        .map(|line| line.at)
        .max()
}

/// A log in which cron starts nothing at all may be one that it does not write to.
fn waiting(job: &Job, all: &Runs, lines: &[&LoggedLine], runs: &[LoggedRun]) -> Option<Fact> {
    let is_logged = all.has_cron_started_anything() || all.witness(job) == Some(Witness::Runner);
    // cronie keeps a line that begins with `-` out of the log.
    let is_silent = all.context.slice(job.span).starts_with('-');
    if !is_logged || is_silent || job.work.written.is_none_or(|command| command.has_hole()) {
        return None;
    }
    let is_start =
        |line: &&&LoggedLine| line.message.contains("@reboot") || line.message.contains("STARTUP");
    let daemon_start = lines.iter().filter(is_start).map(|line| line.at).max();
    let since = Some(watched_since(job, all, runs)?)
        .max(daemon_start)
        .max(reloaded(job, lines));
    since.map(Fact::no_start_since)
}

fn oldest_run(job: &Job, records: &Records) -> Option<Fact> {
    let command = comparable(job.work.commands.first()?.text.value);
    let runs_it = |process: &&Process| {
        process
            .command
            .split_once("sh -c ")
            .is_some_and(|(_, own)| comparable(own) == command)
    };
    let copies = Vec::from_iter(records.state.processes.iter().filter(runs_it));
    let oldest = copies.iter().max_by_key(|process| process.age)?;
    let others = match (job.policy.lock.and_then(|lock| lock.file), copies.len()) {
        (Some(file), _) => format!(" and holds {}", file.value),
        (None, 1) => String::new(),
        (None, all) => format!(", with {} beside it", prose::counted(all - 1, "later run")),
    };
    let mut evidence = family(oldest, records);
    evidence[0].text = format!(
        "pid {} has run for {}{others}",
        oldest.pid,
        prose::duration(oldest.age)
    );
    Some(Fact::new(Some(records.now - oldest.age), evidence))
}

/// A process and the chain of those that it waits for.
pub(super) fn family(first: &Process, records: &Records) -> Vec<Evidence> {
    let child = |parent: &&Process| {
        records
            .state
            .processes
            .iter()
            .find(|process| process.parent == parent.pid)
    };
    let chain = std::iter::successors(Some(first), child).take(PROCESSES_SHOWN);
    chain
        .map(|process| {
            Evidence::new(
                format!("pid {} still runs", process.pid),
                &process.command,
                "the process table",
            )
        })
        .collect()
}

/// A job that logs under its own name, with a last line that gives its status.
fn own_report(job: &Job, all: &Runs, runs: &[LoggedRun]) -> Option<LastRun> {
    let lines = all.lines_of_program(job.notes.program);
    let run = runs
        .iter()
        .rfind(|run| lines.last().is_some_and(|line| line.at >= run.start))?;
    let is_recent = runs.iter().filter(|later| later.start > run.start).count() <= 1;
    let own = Vec::from_iter(
        lines
            .iter()
            .rev()
            .take_while(|line| line.at >= run.start)
            .take(LINES_SHOWN),
    );
    let status = own
        .first()?
        .message
        .rsplit_once("status")?
        .1
        .trim_matches([' ', '=', ':', '.'])
        .parse::<u8>()
        .ok()?;
    let fact = Fact::new(
        None,
        own.iter()
            .map(|line| Evidence::logged("the job logged", line)),
    );
    is_recent.then_some(if status == 0 {
        LastRun::Succeeded(fact)
    } else {
        LastRun::Failed(fact)
    })
}

fn logged_result(runs: &[LoggedRun], lines: &[&LoggedLine], ends_tell: bool) -> LastRun {
    let fact = |text: &str| Fact::new(None, [Evidence::new(text, "", "the log")]);
    match runs.iter().rfind(|run| run.end.is_some()) {
        Some(run) if run.has_failed => {
            let line = lines.iter().find(|line| {
                line.message.contains(&format!("#{} failed", run.pid)) && line.at >= run.start
            });
            LastRun::Failed(Fact::new(
                failing_since(runs),
                line.map_or(fact("the latest run failed").evidence, |line| {
                    vec![Evidence::logged("the latest run failed", line)]
                }),
            ))
        }
        Some(_) if ends_tell => {
            LastRun::Succeeded(fact("the latest run ended, and no failure is recorded"))
        }
        _ if runs.is_empty() => LastRun::Unrecorded(fact("no start of it is recorded")),
        _ => LastRun::Unrecorded(fact("it starts, and cron records no result")),
    }
}
