//! Does at build time what would otherwise be done at each start.

use chrono::{DateTime, Offset, TimeZone};
use std::fmt::Write;

/// 2025 to 2049.
const COVERED: std::ops::Range<i64> = 1_735_689_600..2_524_608_000;
/// No zone changes twice within a week.
const WEEK: i64 = 7 * 86_400;

/// The switches that a rule's file may set, which `check::rules::Traits` explains.
const SWITCHES: [&str; 6] = ["routine", "raised", "situational", "decides-fate", "any-dialect", "syntax"];
const TEXTS: [&str; 11] =
    ["beside", "severity", "strict", "summary", "why", "fix", "file", "renamed", "bad", "good", "heading"];

fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/old_zones.txt"), old_zones()).unwrap();
    std::fs::write(format!("{out}/rule_traits.rs"), rule_traits()).unwrap();
    println!("cargo::rustc-env=OLD_ZONES_VERSION={}", chrono_tz::IANA_TZDB_VERSION);
    // Relocating the program takes the loader a fifth of a small run, so it is linked at a fixed address.
    // A static build would crash with this option, and takes `-C relocation-model=static` instead.
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if std::env::var("TARGET").unwrap().ends_with("-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=rules");
}

fn rule_traits() -> String {
    let mut constants = Vec::new();
    for path in std::fs::read_dir("rules").unwrap().map(|entry| entry.unwrap().path()) {
        let rule: toml::Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        let unknown = rule.keys().find(|key| !SWITCHES.contains(&key.as_str()) && !TEXTS.contains(&key.as_str()));
        assert_eq!(unknown, None, "unknown key in {}", path.display());
        let switches = SWITCHES
            .map(|key| format!("{}: {}", key.replace('-', "_"), rule.get(key).is_some_and(|on| on.as_bool().unwrap())));
        let heading = rule.get("heading").map_or("Set-up", |heading| heading.as_str().unwrap());
        let name = path.file_stem().unwrap().to_string_lossy().replace('-', "_");
        constants
            .push(format!("pub const {name}: Traits = Traits {{ {}, heading: {heading:?} }};\n", switches.join(", ")));
    }
    constants.sort();
    constants.concat()
}

/// chrono-tz's zone names and offsets. Linked in whole, it would cost a millisecond per start.
fn old_zones() -> String {
    let mut table = String::from("\n");
    for zone in chrono_tz::TZ_VARIANTS {
        let offset = |at| {
            zone.offset_from_utc_datetime(&DateTime::from_timestamp(at, 0).unwrap().naive_utc()).fix().local_minus_utc()
        };
        write!(table, "{} {}={}", zone.name(), COVERED.start, offset(COVERED.start)).unwrap();
        for week in COVERED.step_by(WEEK as usize).filter(|week| offset(*week) != offset(week + WEEK)) {
            let (mut before, mut after) = (week, week + WEEK);
            while after - before > 1 {
                let middle = before.midpoint(after);
                *(if offset(middle) == offset(week) { &mut before } else { &mut after }) = middle;
            }
            write!(table, " {after}={}", offset(after)).unwrap();
        }
        writeln!(table, " {}=unknown", COVERED.end).unwrap();
    }
    table
}
