//! Writes chrono-tz's zone names and offsets as a small table. Linked in whole, it would cost a millisecond per start.

use chrono::{DateTime, Offset, TimeZone};
use std::fmt::Write;

/// 2025 to 2049.
const COVERED: std::ops::Range<i64> = 1_735_689_600..2_524_608_000;
/// No zone changes twice within a week.
const WEEK: i64 = 7 * 86_400;

fn main() {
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
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/old_zones.txt", table).unwrap();
    println!("cargo::rustc-env=OLD_ZONES_VERSION={}", chrono_tz::IANA_TZDB_VERSION);
    println!("cargo::rerun-if-changed=build.rs");
}
