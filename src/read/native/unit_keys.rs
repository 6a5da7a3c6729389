//! The keys of timer and service units, and the values that they take.

use crate::lang::unit::{Entry, boolean};
use crate::schedule::syntax::timespan;
use std::sync::LazyLock;

/// Every `[Timer]` key, with the release that added it.
pub const TIMER: [(&str, u32); 17] = [
    ("OnActiveSec", 0),
    ("OnBootSec", 0),
    ("OnStartupSec", 0),
    ("OnUnitActiveSec", 0),
    ("OnUnitInactiveSec", 0),
    ("Unit", 0),
    ("OnCalendar", 197),
    ("AccuracySec", 209),
    ("Persistent", 212),
    ("WakeSystem", 212),
    ("RandomizedDelaySec", 229),
    ("RemainAfterElapse", 229),
    ("OnClockChange", 242),
    ("OnTimezoneChange", 242),
    ("FixedRandomDelay", 247),
    ("DeferReactivation", 257),
    ("RandomizedOffsetSec", 258),
];

/// The release whose `--dump-configuration-items` the lists were checked against.
const CHECKED_RELEASE: u32 = 252;

/// Later releases add keys to `[Unit]` and `[Service]` that may not be listed.
pub fn knows_all(section: &str, version: u32) -> bool {
    version <= CHECKED_RELEASE || !matches!(section, "Unit" | "Service")
}

/// The known keys of a section.
pub fn of(section: &str) -> impl Iterator<Item = &'static str> + use<> {
    static KEYS: LazyLock<[(&str, Vec<&str>); 4]> = LazyLock::new(|| {
        [
            ("Timer", TIMER.iter().map(|(key, _)| *key).collect()),
            (
                "Install",
                vec![
                    "Alias",
                    "WantedBy",
                    "RequiredBy",
                    "UpheldBy",
                    "Also",
                    "DefaultInstance",
                ],
            ),
            ("Unit", include_str!("unit_keys/unit.txt").lines().collect()),
            (
                "Service",
                include_str!("unit_keys/service.txt").lines().collect(),
            ),
        ]
    });
    KEYS.iter()
        .find(|(name, _)| *name == section)
        .map_or(&[][..], |(_, keys)| keys)
        .iter()
        .copied()
}

pub fn is_trigger(key: &str) -> bool {
    matches!(
        key,
        "OnCalendar"
            | "OnActiveSec"
            | "OnBootSec"
            | "OnStartupSec"
            | "OnUnitActiveSec"
            | "OnUnitInactiveSec"
    )
}

/// What the key takes, if systemd ignores this value. Triggers are judged as schedules instead.
pub fn bad_value(entry: &Entry) -> Option<&'static str> {
    let value = entry.value.value;
    let (fine, wanted) = match entry.key.value {
        _ if entry.value.is_placeholder() => return None,
        "Persistent"
        | "WakeSystem"
        | "RemainAfterElapse"
        | "OnClockChange"
        | "OnTimezoneChange"
        | "FixedRandomDelay"
        | "DeferReactivation"
        | "RemainAfterExit"
        | "NoNewPrivileges"
        | "DynamicUser"
        | "DefaultDependencies" => (boolean(value).is_some(), "`true` or `false`"),
        "AccuracySec"
        | "RandomizedDelaySec"
        | "RandomizedOffsetSec"
        | "RuntimeMaxSec"
        | "RestartSec" => (
            timespan::systemd(value).is_some(),
            "a time span such as `5min`",
        ),
        "TimeoutStartSec" | "TimeoutStopSec" | "TimeoutSec" => (
            value.is_empty() || timespan::systemd(value).is_some(),
            "a time span such as `5min`",
        ),
        "Type" => (
            matches!(
                value,
                "simple"
                    | "exec"
                    | "forking"
                    | "oneshot"
                    | "dbus"
                    | "notify"
                    | "notify-reload"
                    | "idle"
            ),
            "a service type such as `oneshot`",
        ),
        "Restart" => (
            matches!(
                value,
                "no" | "always"
                    | "on-success"
                    | "on-failure"
                    | "on-abnormal"
                    | "on-watchdog"
                    | "on-abort"
            ),
            "a policy such as `on-failure`",
        ),
        "StandardOutput" | "StandardError" => {
            let is_file = ["file:", "append:", "truncate:"].iter().any(|kind| {
                value
                    .strip_prefix(kind)
                    .is_some_and(|path| path.starts_with(['/', '%']))
            });
            let is_named = matches!(
                value.trim_end_matches("+console"),
                "inherit" | "null" | "tty" | "journal" | "kmsg" | "syslog" | "socket" | "fd"
            ) || value.starts_with("fd:");
            (
                is_file || is_named,
                "a target such as `journal` or `append:/var/log/job.log`",
            )
        }
        "EnvironmentFile" => (
            value.is_empty() || value.trim_start_matches('-').starts_with(['/', '%']),
            "an absolute path without quotes",
        ),
        "Environment" if entry.section == "Service" => {
            let is_assignment = |word: &crate::text::Text| {
                crate::lang::shell::is_assignment(word.value.trim_start_matches(['"', '\'']))
            };
            (
                crate::lang::unit::words(entry.value)
                    .0
                    .iter()
                    .all(is_assignment),
                "`NAME=value` pairs, each in quotes if its value holds a blank",
            )
        }
        "Nice" => (
            value.is_empty()
                || value
                    .parse()
                    .is_ok_and(|nice: i32| (-20..=19).contains(&nice)),
            "a number from -20 to 19",
        ),
        "MemoryMin" | "MemoryLow" | "MemoryHigh" | "MemoryMax" | "MemorySwapMax"
        | "MemoryZSwapMax" => (
            is_size(value),
            "a size with a capital suffix such as `512M`, a percentage or `infinity`",
        ),
        "CPUWeight" | "IOWeight" => (
            matches!(value, "" | "idle") || is_within(value, 1..=10_000),
            "a number from 1 to 10000",
        ),
        "OOMScoreAdjust" => (
            value.is_empty() || is_within(value, -1_000..=1_000),
            "a number from -1000 to 1000",
        ),
        "IOSchedulingPriority" => (
            value.is_empty() || is_within(value, 0..=7),
            "a number from 0 to 7",
        ),
        "OOMPolicy" => (
            matches!(value, "continue" | "stop" | "kill"),
            "`continue`, `stop` or `kill`",
        ),
        "ExitType" => (matches!(value, "main" | "cgroup"), "`main` or `cgroup`"),
        "SyslogLevel" | "LogLevelMax" => (
            matches!(
                value,
                "emerg" | "alert" | "crit" | "err" | "warning" | "notice" | "info" | "debug"
            ) || is_within(value, 0..=7),
            "a level such as `info` or `err`",
        ),
        "PrivateDevices"
        | "PrivateNetwork"
        | "ProtectClock"
        | "ProtectKernelLogs"
        | "ProtectKernelModules"
        | "ProtectKernelTunables"
        | "RestrictRealtime"
        | "RestrictSUIDSGID"
        | "LockPersonality"
        | "MemoryDenyWriteExecute"
        | "RefuseManualStart"
        | "RefuseManualStop"
        | "StopWhenUnneeded" => (boolean(value).is_some(), "`true` or `false`"),
        "PrivateTmp" => (
            boolean(value).is_some() || value == "disconnected",
            "`true`, `false` or `disconnected`",
        ),
        "UMask" => (
            u32::from_str_radix(value, 8).is_ok_and(|mask| mask <= 0o7777),
            "an octal mask such as `0027`",
        ),
        "IOSchedulingClass" => (
            matches!(
                value,
                "" | "none" | "realtime" | "best-effort" | "idle" | "0" | "1" | "2" | "3"
            ),
            "`idle`, `best-effort` or `realtime`",
        ),
        "CPUSchedulingPolicy" => (
            matches!(
                value,
                "" | "other" | "batch" | "idle" | "fifo" | "rr" | "ext"
            ),
            "a policy such as `batch` or `idle`",
        ),
        "CPUQuota" => (
            value.is_empty() || value.ends_with(['%', '‰', '‱']),
            "a percentage such as `50%`",
        ),
        "KillMode" => (
            matches!(value, "" | "control-group" | "mixed" | "process" | "none"),
            "a mode such as `mixed`",
        ),
        "ProtectSystem" => (
            boolean(value).is_some() || matches!(value, "full" | "strict"),
            "`true`, `full` or `strict`",
        ),
        "ProtectHome" => (
            boolean(value).is_some() || matches!(value, "read-only" | "tmpfs"),
            "`true`, `read-only` or `tmpfs`",
        ),
        "Unit" => {
            let typed = [
                ".service",
                ".target",
                ".socket",
                ".mount",
                ".path",
                ".swap",
                ".slice",
                ".automount",
            ]
            .iter()
            .any(|suffix| value.ends_with(suffix));
            (
                typed && !value.contains([' ', '"', '\'']),
                "one unit name with its suffix, such as `backup.service`",
            )
        }
        _ => return None,
    };
    (!fine).then_some(wanted)
}

fn is_within(value: &str, range: std::ops::RangeInclusive<i32>) -> bool {
    value.parse().is_ok_and(|number| range.contains(&number))
}

fn is_size(value: &str) -> bool {
    let is_part = |part: &str| {
        part.strip_suffix(['B', 'K', 'M', 'G', 'T', 'P', 'E', '%'])
            .unwrap_or(part)
            .trim()
            .parse::<f64>()
            .is_ok()
    };
    matches!(value, "" | "infinity")
        || value
            .split_inclusive(char::is_alphabetic)
            .all(|part| is_part(part.trim()))
}

/// The key to write in place of one that went with the first version of control groups, in release 258.
pub fn successor(key: &str, version: u32) -> Option<&'static str> {
    if version < 258 {
        return None;
    }
    Some(match key {
        "MemoryLimit" => "MemoryMax",
        "CPUShares" => "CPUWeight",
        "StartupCPUShares" => "StartupCPUWeight",
        "BlockIOWeight" => "IOWeight",
        "BlockIOReadBandwidth" => "IOReadBandwidthMax",
        "BlockIOWriteBandwidth" => "IOWriteBandwidthMax",
        _ => return None,
    })
}
