//! Properties of the schedule engine.

use super::{NOW, seeded, timing};
use crate::schedule::civil::{DAY, MINUTE};
use crate::schedule::{Dialect, Timing, convert, count};
use proptest::prelude::*;
use proptest::sample::select;
use std::collections::BTreeSet;

const ZONES: &[&str] = &[
    "UTC",
    "Europe/Berlin",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Asia/Kolkata",
];
const CRON_DIALECTS: &[&str] = &[
    "debian",
    "cronie",
    "busybox",
    "kubernetes",
    "croniter",
    "freebsd",
];

fn field(low: u32, high: u32) -> impl Strategy<Value = String> {
    (0..7, low..=high, low..=high, 2..=high / 2).prop_map(|(shape, a, b, step)| match shape {
        0 => format!("{a}"),
        1 => format!("{a},{b}"),
        2 => format!("{}-{}", a.min(b), a.max(b)),
        3 => format!("*/{step}"),
        4 => format!("{}-{}/{step}", a.min(b), a.max(b)),
        _ => "*".into(),
    })
}

pub fn expression() -> impl Strategy<Value = String> {
    let month = prop_oneof![3 => Just("*".to_owned()), 1 => field(1, 12)];
    (field(0, 59), field(0, 23), field(1, 31), month, field(0, 6))
        .prop_map(|fields| <[_; 5]>::from(fields).join(" "))
}

/// Two days before one of the zone's next clock changes, if it has any.
fn near_a_change(zone: &str, which: usize) -> i64 {
    crate::schedule::Zones::bundled()
        .require(zone)
        .unwrap()
        .changes(NOW)
        .nth(which)
        .map_or(NOW, |change| change.at - 2 * DAY)
}

fn starts(timing: &Timing, after: i64, until: i64) -> Vec<i64> {
    timing
        .starts(after)
        .map(|start| start.at)
        .take_while(|at| *at <= until)
        .collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Kubernetes follows the wall clock, so its starts are the minutes that match.
    #[test]
    fn the_fast_search_equals_a_walk_over_every_minute(
        text in expression(),
        zone in select(ZONES),
        which in 0..2usize,
    ) {
        let (timing, from) = (timing(&text, "kubernetes", zone, NOW).unwrap(), near_a_change(zone, which));
        let minutes = (1..=6 * DAY / MINUTE).map(|minute| from + minute * MINUTE);
        let walked: Vec<_> = minutes.filter(|at| timing.pattern().unwrap().contains(timing.zone.wall(*at))).collect();
        prop_assert_eq!(starts(&timing, from, from + 6 * DAY), walked);
    }

    /// `*/7` as the weekday makes both day fields count, so few dates are left.
    #[test]
    fn a_schedule_fires_exactly_if_the_search_finds_a_start(date in 26..=31, month in 1..=4, weekday in select(&["*", "*/7"][..])) {
        let timing = timing(&format!("0 4 {date} {month} {weekday}"), "debian", "UTC", NOW).unwrap();
        prop_assert_eq!(timing.ever_fires(NOW), timing.next(NOW).is_some());
    }

    #[test]
    fn a_count_equals_the_length_of_the_list(
        text in expression(),
        dialect in select(CRON_DIALECTS),
        zone in select(ZONES),
        (which, length) in (0..2usize, 0..20 * DAY),
    ) {
        let from = near_a_change(zone, which);
        let Some(cron) = timing(&text, dialect, zone, NOW) else { return Ok(()) };
        let calendars = convert::convert(&cron, Dialect::named("systemd").unwrap(), NOW).expressions;
        for timing in calendars.iter().filter_map(|text| timing(text, "systemd", zone, NOW)).chain([cron]) {
            let listed = timing.starts(from - 1).take_while(|start| start.at < from + length).count();
            prop_assert_eq!(count::starts_in(&timing, from..from + length, from), listed as i64);
        }
    }

    #[test]
    fn a_count_follows_the_search_of_systemd(
        text in r"(Mon\.\.Sat |\*-\*-1\.\.3,28\.\.31 )?(\*|[0-4]/[5-9]):(0|[0-9]/[2-4][1-9])(:10\.25,10\.75)?",
        zone in select(ZONES),
        (which, length) in (0..2usize, 0..40 * DAY),
    ) {
        let (timing, from) = (timing(&text, "systemd", zone, NOW).unwrap(), near_a_change(zone, which) - 9 * DAY);
        let listed = starts(&timing, from - 1, from + length - 1).len();
        let end = count::stall(&timing, from..from + length + DAY).map_or(i64::MAX, |last| last + 1);
        prop_assert_eq!(count::starts_in(&timing, from..end.min(from + length), from), listed as i64);
    }

    #[test]
    fn an_exact_conversion_keeps_the_wall_clock_times(
        text in expression(),
        source in select(CRON_DIALECTS),
        target in select(&["debian", "busybox", "systemd", "kubernetes", "quartz", "eventbridge", "posix"][..]),
    ) {
        let Some(original) = timing(&text, source, "UTC", NOW) else { return Ok(()) };
        let conversion = convert::convert(&original, Dialect::named(target).unwrap(), NOW);
        let until = original.starts(NOW).take(2_000).last().map_or(NOW, |start| start.at).min(NOW + 800 * DAY);
        let times = |line: &String| starts(&timing(line, target, "UTC", NOW).unwrap(), NOW, until);
        if conversion.exact {
            let converted = BTreeSet::from_iter(conversion.expressions.iter().flat_map(times));
            prop_assert!(converted.into_iter().eq(starts(&original, NOW, until)), "{:?}", conversion);
        } else {
            prop_assert!(!conversion.caveats.is_empty());
        }
    }
}
