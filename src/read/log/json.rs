//! Lines of `journalctl -o json` and of the journal that `cronlint run` keeps.

use super::{Log, LoggedRun, Subject};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Line {
    #[serde(rename = "__REALTIME_TIMESTAMP")]
    micros: String,
    #[serde(rename = "_BOOT_ID")]
    boot: String,
    #[serde(rename = "_HOSTNAME")]
    host: String,
    #[serde(rename = "SYSLOG_IDENTIFIER")]
    program: Value,
    #[serde(rename = "_PID")]
    pid: Value,
    #[serde(rename = "MESSAGE")]
    message: Value,
    #[serde(rename = "UNIT", alias = "USER_UNIT")]
    unit: Value,
    #[serde(rename = "_SYSTEMD_UNIT")]
    writer: Value,
    name: String,
    started: String,
    duration: f64,
    outcome: String,
}

/// The journal gives text that is not UTF-8 as a list of bytes.
fn text(value: &Value) -> String {
    let bytes = || {
        Vec::from_iter(
            value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|byte| u8::try_from(byte.as_u64()?).ok()),
        )
    };
    value
        .as_str()
        .map_or_else(|| String::from_utf8_lossy(&bytes()).into(), Into::into)
}

impl Log {
    pub(super) fn json(&mut self, line: &[u8]) -> Option<()> {
        let line: Line = serde_json::from_slice(line).ok()?;
        if let Ok(started) = line.started.parse::<jiff::Timestamp>() {
            let start = started.as_second();
            self.stamp(start);
            // A start that met the lock did no work, and the run that holds the lock says why.
            let end = (line.outcome != "locked")
                .then(|| start + (line.duration as i64).clamp(0, u32::MAX.into()));
            self.started(
                Subject::Named(line.name),
                LoggedRun {
                    start,
                    end,
                    has_failed: !matches!(line.outcome.as_str(), "success" | "locked"),
                    pid: 0,
                    host: 0,
                },
            );
            return Some(());
        }
        let at = Some(line.micros.parse::<i64>().ok()? / 1_000_000)
            .filter(|at| (0..crate::schedule::civil::END_OF_TIME).contains(at))?;
        self.stamp(at);
        self.is_of_system = true;
        if std::mem::replace(&mut self.boot, line.boot) != self.boot {
            self.booted(at);
            self.has_seen_cron = false;
        }
        let program = text(&line.program);
        let message = text(&line.message);
        self.keep(
            at,
            &program,
            line.unit
                .as_str()
                .or(line.writer.as_str())
                .unwrap_or_default(),
            &message,
        );
        match line.unit.as_str() {
            Some(unit) => self.of_systemd(at, 0, Some(unit), &message),
            None => self.message(
                at,
                line.host.as_bytes(),
                &program,
                text(&line.pid).parse().unwrap_or(0),
                &message,
            ),
        }
        Some(())
    }
}
