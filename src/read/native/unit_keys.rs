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

/// The known keys of a section. Only the lists for `[Timer]` and `[Install]` are complete.
pub fn of(section: &str) -> impl Iterator<Item = &'static str> + use<> {
    static KEYS: LazyLock<[(&str, Vec<&str>); 4]> = LazyLock::new(|| {
        [
            ("Timer", TIMER.iter().map(|(key, _)| *key).collect()),
            ("Install", vec!["Alias", "WantedBy", "RequiredBy", "UpheldBy", "Also", "DefaultInstance"]),
            ("Unit", include_str!("unit_keys/unit.txt").lines().collect()),
            ("Service", include_str!("unit_keys/service.txt").lines().collect()),
        ]
    });
    KEYS.iter().find(|(name, _)| *name == section).map_or(&[][..], |(_, keys)| keys).iter().copied()
}

pub fn is_trigger(key: &str) -> bool {
    matches!(key, "OnCalendar" | "OnActiveSec" | "OnBootSec" | "OnStartupSec" | "OnUnitActiveSec" | "OnUnitInactiveSec")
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
        "AccuracySec" | "RandomizedDelaySec" | "RandomizedOffsetSec" | "RuntimeMaxSec" | "RestartSec" => {
            (timespan::systemd(value).is_some(), "a time span such as `5min`")
        }
        "TimeoutStartSec" | "TimeoutStopSec" | "TimeoutSec" => {
            (value.is_empty() || timespan::systemd(value).is_some(), "a time span such as `5min`")
        }
        "Type" => (
            matches!(value, "simple" | "exec" | "forking" | "oneshot" | "dbus" | "notify" | "notify-reload" | "idle"),
            "a service type such as `oneshot`",
        ),
        "Restart" => (
            matches!(value, "no" | "always" | "on-success" | "on-failure" | "on-abnormal" | "on-watchdog" | "on-abort"),
            "a policy such as `on-failure`",
        ),
        "Unit" => {
            let typed = [".service", ".target", ".socket", ".mount", ".path", ".swap", ".slice", ".automount"]
                .iter()
                .any(|suffix| value.ends_with(suffix));
            (typed && !value.contains([' ', '"', '\'']), "one unit name with its suffix, such as `backup.service`")
        }
        _ => return None,
    };
    (!fine).then_some(wanted)
}
