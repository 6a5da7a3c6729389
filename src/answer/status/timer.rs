//! A timer, from `systemctl show` and the journal.

use super::{Evidence, Fact, LastRun, Observed, failing_since, watched_since};
use crate::answer::runs::Runs;
use crate::model::Job;
use crate::read::log::{LoggedLine, LoggedRun};
use crate::read::records::Records;
use crate::read::state::Properties;
use crate::text::prose::shell_quoted;

const LAST_WORDS: usize = 3;
const SOURCE: &str = "systemctl show";

pub(super) fn observe(job: &Job, all: &Runs) -> Observed {
    let records = all.records;
    let service_name = job.notes.logged_as[0];
    let runs = all.of(job);
    let lines = all.lines_of_unit(service_name);
    let mut observed = Observed {
        look_at: format!("journalctl -u {}", shell_quoted(service_name)),
        to_record: "wait for its first run, or start one with `cronlint try`",
        last_run: logged_result(&runs, lines),
        obstacle: refused_start(lines),
        ..Observed::of_runs(&runs, true)
    };
    // The system's manager may have a unit of the same name as a user's.
    let is_users = job.input.is_user_unit();
    let state = (!is_users).then_some(&records.state);
    let timer = state.and_then(|state| state.unit(job.name));
    let service = state.and_then(|state| state.unit(service_name));
    match timer {
        Some(timer) => of_timer(timer, job, &mut observed),
        None if is_users => {
            observed.to_record = "ask its user's manager: `systemctl --user list-timers`"
        }
        None if records.log.has_systemd => {
            observed.waiting = watched_since(job, all, &runs).map(Fact::no_start_since)
        }
        None => {
            observed.to_record = "use `--host` on its machine, or give the journal with `--log`"
        }
    }
    if let Some(service) = service {
        of_service(service, records, lines, &mut observed);
    }
    if observed.running.is_none() && observed.obstacle.is_none() {
        observed.obstacle = super::marker::stale(job, all);
    }
    if timer
        .into_iter()
        .chain(service)
        .any(|unit| unit.get("NeedDaemonReload") == "yes")
    {
        note_stale_unit(&mut observed.last_run);
    }
    observed
}

/// Whatever the old unit does, it is not what the operator meant, so this leads unless the run has failed.
fn note_stale_unit(last_run: &mut LastRun) {
    let text = "its unit was edited without `systemctl daemon-reload`, so the old one is in force";
    let evidence = Evidence::new(text, "NeedDaemonReload=yes", SOURCE);
    match last_run {
        LastRun::Failed(fact) => fact.evidence.push(evidence),
        LastRun::Succeeded(fact) | LastRun::Unrecorded(fact) => fact.evidence.insert(0, evidence),
    }
}

fn shown(text: &str, unit: &Properties, property: &str, since: Option<i64>) -> Fact {
    Fact::new(since, [Evidence::new(text, unit.quote(property), SOURCE)])
}

fn of_timer(timer: &Properties, job: &Job, observed: &mut Observed) {
    if matches!(timer.get("ActiveState"), "active" | "") {
        return;
    }
    // Packages ship timers that are off. One that was set up here and never ran was more likely forgotten.
    let is_meant = match timer.get("UnitFileState") {
        "masked" => true,
        "enabled" => false,
        _ => observed.last_start.is_some() || !job.input.path.starts_with("/etc/"),
    };
    if is_meant {
        observed.switched_off = Some(shown(
            "the timer is not enabled",
            timer,
            "UnitFileState",
            None,
        ));
    } else {
        observed.obstacle = Some(
            shown(
                "the timer was never started, or was stopped",
                timer,
                "ActiveState",
                None,
            )
            .mended_by(format!("systemctl enable --now {}", shell_quoted(job.name))),
        );
    }
}

fn of_service(
    service: &Properties,
    records: &Records,
    lines: &[&LoggedLine],
    observed: &mut Observed,
) {
    let zone = &records.zone;
    let start = service.time("ExecMainStartTimestamp", zone);
    let end = service.time("ExecMainExitTimestamp", zone);
    observed.last_start = observed.last_start.max(start);
    if matches!(
        service.get("ActiveState"),
        "activating" | "active" | "deactivating"
    ) && service.get("SubState") != "auto-restart"
    {
        let mut fact = shown(
            "the service is still active, and the timer starts no other run",
            service,
            "ActiveState",
            start,
        );
        let main = records
            .state
            .processes
            .iter()
            .find(|process| process.pid.to_string() == service.get("MainPID"));
        fact.evidence.extend(
            main.into_iter()
                .flat_map(|main| super::cron::family(main, records)),
        );
        fact.evidence
            .extend(last_words("the run wrote", lines, start.unwrap_or(0)));
        observed.running = Some(fact);
        return;
    }
    // `no` is also the value of a unit that never started.
    let skipped_at = service
        .time("ConditionTimestamp", zone)
        .filter(|at| Some(*at) >= start);
    match service.get("Result") {
        "start-limit-hit" => {
            observed.obstacle = Some(shown(
                "systemd refuses each start for the unit's start limit",
                service,
                "Result",
                end,
            ))
        }
        "exec-condition" => {
            observed.last_run = LastRun::Succeeded(shown(
                "its condition skipped the latest run",
                service,
                "Result",
                None,
            ))
        }
        "success" if service.get("ConditionResult") == "no" && skipped_at.is_some() => {
            observed.last_run = LastRun::Succeeded(shown(
                "its condition skipped the latest run",
                service,
                "ConditionResult",
                None,
            ))
        }
        "success" if end.is_some() => {
            observed.last_success = observed.last_success.max(end);
            observed.last_run =
                LastRun::Succeeded(shown("the latest run succeeded", service, "Result", None));
        }
        "success" | "" => {}
        result => {
            let state = shown(ending([result]), service, "Result", start);
            match &mut observed.last_run {
                LastRun::Failed(logged) => logged.evidence.extend(state.evidence),
                other => *other = LastRun::Failed(state),
            }
        }
    }
}

fn logged_result(runs: &[LoggedRun], lines: &[&LoggedLine]) -> LastRun {
    let Some(run) = runs.iter().rfind(|run| run.end.is_some()) else {
        return LastRun::Unrecorded(Fact::new(
            None,
            [Evidence::new("no run of it is recorded", "", "the log")],
        ));
    };
    if !run.has_failed {
        return LastRun::Succeeded(Fact::new(
            None,
            [Evidence::new("the latest run succeeded", "", "the log")],
        ));
    }
    // The child may report a failed start just before systemd logs the start.
    let since = run.start - 2;
    let is_verdict = |line: &&&LoggedLine| {
        line.at >= since
            && line.program == "systemd"
            && ["process exited", "Failed with result", "OOM", "timed out"]
                .iter()
                .any(|words| line.message.contains(words))
    };
    let verdicts = Vec::from_iter(lines.iter().rev().filter(is_verdict).take(LAST_WORDS));
    let ending = ending(verdicts.iter().map(|line| line.message.as_str()));
    let mut evidence = last_words(&format!("{ending}, and wrote"), lines, since);
    evidence.extend(verdicts.iter().map(|line| Evidence::logged(ending, line)));
    LastRun::Failed(Fact::new(failing_since(runs), evidence))
}

/// How a run ended, from what systemd says of its result.
fn ending<'r>(results: impl IntoIterator<Item = &'r str>) -> &'static str {
    let known = |result: &str| match result {
        _ if result.contains("oom-kill") => Some("the latest run was killed for its memory"),
        _ if result.contains("timeout") => Some("the latest run was killed at its time limit"),
        _ => None,
    };
    let mut last_words = results
        .into_iter()
        .filter_map(|text| text.rsplit(' ').next());
    last_words
        .find_map(known)
        .unwrap_or("the latest run failed")
}

/// Latest first.
fn last_words(text: &str, lines: &[&LoggedLine], since: i64) -> Vec<Evidence> {
    let own = lines
        .iter()
        .rev()
        .filter(|line| line.at >= since && line.program != "systemd");
    own.take(LAST_WORDS)
        .map(|line| Evidence::logged(text, line))
        .collect()
}

/// Only the journal tells of a failed dependency: the service stays inactive and successful.
fn refused_start(lines: &[&LoggedLine]) -> Option<Fact> {
    let mut since_last_start = lines
        .iter()
        .rev()
        .take_while(|line| !line.message.starts_with("Start"));
    let line = since_last_start.find(|line| line.message.starts_with("Dependency failed"))?;
    Some(Fact::new(
        Some(line.at),
        [Evidence::logged(
            "a unit that it requires fails, so it is not started",
            line,
        )],
    ))
}
