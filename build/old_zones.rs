//! chrono-tz's zone names and offsets, as text. Linked in whole, it would cost a millisecond per start.

use chrono::{DateTime, Offset, TimeZone};
use std::collections::BTreeMap;
use std::fmt::Write;

/// 2025 to 2049.
const COVERED: std::ops::Range<i64> = 1_735_689_600..2_524_608_000;
/// No zone changes twice within a week.
const WEEK: i64 = 7 * 86_400;

pub fn table() -> String {
    let mut names_by_changes = BTreeMap::<String, Vec<&str>>::new();
    for zone in chrono_tz::TZ_VARIANTS {
        names_by_changes
            .entry(changes_of(zone))
            .or_default()
            .push(zone.name());
    }
    names_by_changes
        .iter()
        .map(|(changes, names)| format!(" {} : {changes}\n", names.join(" ")))
        .collect()
}

fn changes_of(zone: chrono_tz::Tz) -> String {
    let offset = |at| {
        zone.offset_from_utc_datetime(&DateTime::from_timestamp(at, 0).unwrap().naive_utc())
            .fix()
            .local_minus_utc()
    };
    let mut changes = format!("{}={}", COVERED.start, offset(COVERED.start));
    for week in COVERED
        .step_by(WEEK as usize)
        .filter(|week| offset(*week) != offset(week + WEEK))
    {
        let mut before = week;
        let mut after = week + WEEK;
        while after - before > 1 {
            let middle = before.midpoint(after);
            *(if offset(middle) == offset(week) {
                &mut before
            } else {
                &mut after
            }) = middle;
        }
        write!(changes, " {after}={}", offset(after)).unwrap();
    }
    changes + &format!(" {}=unknown", COVERED.end)
}
