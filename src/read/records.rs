//! All that is known of a host's or a cluster's runs at one moment, and the part of it that a snapshot stores.

use super::log::{Log, LoggedLine, LoggedRun, Subject};
use super::state::{CRON_UNITS, Process, Properties, State};
use crate::model::{Job, secrets};
use crate::schedule::Zone;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

pub const CRON_PROGRAMS: [&str; 4] = ["CRON", "cron", "CROND", "crond"];

pub struct Records {
    /// When they were taken. The ages of processes count from it.
    pub now: i64,
    pub zone: Zone,
    pub log: Log,
    pub state: State,
    /// What could not be seen, as sentences.
    pub gaps: Vec<String>,
}

/// Part of format 1 of a snapshot.
#[derive(Serialize, Deserialize)]
struct Stored {
    taken: i64,
    runs: Vec<(Subject, Vec<LoggedRun>)>,
    span: Option<Range<i64>>,
    outages: Vec<Range<i64>>,
    lines: Vec<LoggedLine>,
    /// How many lines the logs had, of which `lines` are a few.
    understood: usize,
    not_understood: usize,
    is_of_system: bool,
    has_systemd: bool,
    units: BTreeMap<String, Properties>,
    processes: Vec<Process>,
    gaps: Vec<String>,
}

/// The names under which systemd knows these jobs and the cron daemon.
pub fn units_of<'a>(jobs: &[&Job<'a>]) -> Vec<&'a str> {
    let timers = jobs
        .iter()
        .filter_map(|job| Some([job.name, job.notes.logged_as.first()?]));
    timers.flatten().chain(CRON_UNITS).collect()
}

impl Records {
    /// Nothing was found that could show a run.
    pub fn is_empty(&self) -> bool {
        let state = &self.state;
        self.log.span.is_none() && state.units.is_empty() && state.cluster.cronjobs.is_empty()
    }

    pub fn new(zone: Zone, now: i64) -> Records {
        Records {
            now,
            log: Log::new(zone.clone(), now),
            zone,
            state: State::default(),
            gaps: Vec::new(),
        }
    }

    /// Only what bears on these jobs. The rest of a host's log and process table is nobody's business.
    pub fn stored(&self, jobs: &[&Job]) -> serde_json::Result<Vec<u8>> {
        let mut units = HashSet::from_iter(units_of(jobs));
        units.extend(jobs.iter().flat_map(|job| job.notes.logged_as));
        let programs = HashSet::from_iter(
            jobs.iter()
                .map(|job| job.notes.program)
                .chain(CRON_PROGRAMS),
        );
        let is_of_job = |subject: &Subject| !matches!(subject, Subject::Unit(name) if !units.contains(name.as_str()));
        let runs = self
            .log
            .runs
            .iter()
            .filter(|(subject, _)| is_of_job(subject));
        let runs = BTreeMap::from_iter(runs.map(|(subject, runs)| (subject.clone(), runs.clone())));
        let is_wanted = |line: &&LoggedLine| {
            (!line.unit.is_empty() && units.contains(line.unit.as_str()))
                || programs.contains(line.program.as_str())
        };
        let masked = |line: &LoggedLine| LoggedLine {
            message: secrets::masked(&line.message).into(),
            ..line.clone()
        };
        let mut shown = self.state.units.clone();
        shown.retain(|name, _| units.contains(name.as_str()));
        serde_json::to_vec(&Stored {
            taken: self.now,
            runs: runs.into_iter().collect(),
            span: self.log.span.clone(),
            outages: self.log.outages.clone(),
            lines: self
                .log
                .kept
                .iter()
                .flatten()
                .filter(is_wanted)
                .map(masked)
                .collect(),
            understood: self.log.understood,
            not_understood: self.log.not_understood,
            is_of_system: self.log.is_of_system,
            has_systemd: self.log.has_systemd,
            processes: self.processes_of_jobs(&shown),
            units: shown,
            gaps: self.gaps.clone(),
        })
    }

    /// The cron daemon, the main process of each unit, and all that descends from them.
    fn processes_of_jobs(&self, units: &BTreeMap<String, Properties>) -> Vec<Process> {
        let all = &self.state.processes;
        let daemons = all
            .iter()
            .filter(|process| process.is_cron_daemon())
            .map(|process| process.pid);
        let mains = units
            .values()
            .filter_map(|unit| unit.get("MainPID").parse().ok());
        let mut kept = HashSet::from_iter(daemons.chain(mains).filter(|pid| *pid != 0));
        loop {
            let before = kept.len();
            let children = all.iter().filter(|process| kept.contains(&process.parent));
            kept.extend(Vec::from_iter(children.map(|process| process.pid)));
            if kept.len() == before {
                return all
                    .iter()
                    .filter(|process| kept.contains(&process.pid))
                    .cloned()
                    .collect();
            }
        }
    }

    pub fn of_stored(bytes: &[u8], zone: Zone) -> serde_json::Result<Records> {
        let stored: Stored = serde_json::from_slice(bytes)?;
        let runs = stored.runs.iter().flat_map(|(_, runs)| runs);
        let ranges = stored.span.iter().chain(&stored.outages);
        let mut times = runs
            .flat_map(|run| [run.start, run.end.unwrap_or(run.start)])
            .chain(ranges.flat_map(|range| [range.start, range.end]))
            .chain(stored.lines.iter().map(|line| line.at))
            .chain(stored.processes.iter().map(|process| process.age))
            .chain([stored.taken]);
        if times.any(|time| !(0..crate::schedule::civil::END_OF_TIME).contains(&time)) {
            return Err(serde::de::Error::custom(
                "a time in its records is out of range",
            ));
        }
        let mut records = Records::new(zone, stored.taken);
        let log = &mut records.log;
        log.runs = stored.runs.into_iter().collect();
        log.understood = stored.understood;
        log.not_understood = stored.not_understood;
        log.span = stored.span;
        log.outages = stored.outages;
        log.kept = Some(stored.lines.into());
        log.is_of_system = stored.is_of_system;
        log.has_systemd = stored.has_systemd;
        records.state.units = stored.units;
        records.state.processes = stored.processes;
        records.gaps = stored.gaps;
        Ok(records)
    }
}
