//! What a scheduler says about the present: `systemctl show`, the process table, and a cluster's objects.

pub mod cluster;

use crate::schedule::{Zone, civil};
use cluster::Cluster;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, BufRead};

/// All that tells a unit's health. Others, such as `Environment`, may hold secrets.
pub const PROPERTIES: [&str; 15] = [
    "Id",
    "LoadState",
    "ActiveState",
    "SubState",
    "UnitFileState",
    "NeedDaemonReload",
    "Result",
    "InactiveEnterTimestamp",
    "ActiveEnterTimestamp",
    "ConditionResult",
    "ConditionTimestamp",
    "MainPID",
    "ExecMainStartTimestamp",
    "ExecMainExitTimestamp",
    "ExecMainStatus",
];
pub const CRON_UNITS: [&str; 3] = ["cron.service", "crond.service", "cronie.service"];

#[derive(Default)]
pub struct State {
    pub units: BTreeMap<String, Properties>,
    /// Empty if no table was given.
    pub processes: Vec<Process>,
    pub cluster: Cluster,
}

/// One unit's block of `systemctl show`.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Properties(BTreeMap<String, String>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// In seconds.
    pub age: i64,
    pub command: String,
}

impl Process {
    pub fn is_cron_daemon(&self) -> bool {
        let program = self.command.split(' ').next().unwrap_or_default();
        matches!(crate::text::path::name(program), "cron" | "crond")
    }
}

impl Properties {
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn quote(&self, name: &str) -> String {
        format!("{name}={}", self.get(name))
    }

    /// `Thu 2026-12-31 08:56:02 UTC`. Any other abbreviation is that of the host's zone.
    pub fn time(&self, name: &str, zone: &Zone) -> Option<i64> {
        let [_, date, clock, abbreviation] = Vec::from_iter(self.get(name).split(' '))[..] else {
            return None;
        };
        let wall = civil::wall(format!("{date}T{clock}").parse().ok()?);
        Some(if abbreviation == "UTC" {
            wall
        } else {
            zone.instant(wall)
        })
    }
}

impl State {
    /// The first bytes tell which of the three it is.
    pub fn read(&mut self, mut source: impl BufRead) -> io::Result<()> {
        if source.fill_buf()?.trim_ascii_start().starts_with(b"{") {
            return self.cluster.read(source);
        }
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let before = self.units.len() + self.processes.len();
        if text.trim_start().starts_with("PID") {
            self.processes.extend(text.lines().filter_map(process));
        } else {
            self.read_units(&text);
        }
        if self.units.len() + self.processes.len() == before {
            return Err(io::Error::other(
                "it is not the output of `systemctl show`, `ps -eo \
                 pid,ppid,user,lstart,etimes,args` or `kubectl get -o json`",
            ));
        }
        Ok(())
    }

    /// A unit of a user's manager is unknown to the system's.
    pub fn unit(&self, name: &str) -> Option<&Properties> {
        self.units
            .get(name)
            .filter(|unit| unit.get("LoadState") != "not-found")
    }

    fn read_units(&mut self, text: &str) {
        for block in text.replace("\r\n", "\n").split("\n\n") {
            let pairs = block.lines().filter_map(|line| line.split_once('='));
            let properties = Properties(
                pairs
                    .filter(|(name, _)| PROPERTIES.contains(name))
                    .map(|(name, value)| (name.into(), value.into()))
                    .collect(),
            );
            if !properties.get("Id").is_empty() {
                self.units.insert(properties.get("Id").into(), properties);
            }
        }
    }
}

fn process(line: &str) -> Option<Process> {
    let columns = Vec::from_iter(line.split_whitespace());
    let [
        pid,
        parent,
        _user,
        _weekday,
        _month,
        _day,
        _clock,
        _year,
        age,
        command @ ..,
    ] = &columns[..]
    else {
        return None;
    };
    Some(Process {
        pid: pid.parse().ok()?,
        parent: parent.parse().ok()?,
        age: age.parse::<u32>().ok()?.into(),
        command: command.join(" "),
    })
}
