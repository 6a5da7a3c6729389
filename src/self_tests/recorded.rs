//! Expressions and time spans, against what the real schedulers made of them.

use crate::schedule::{Clock, Timing, Zones, civil};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Debug, Deserialize)]
struct Recording {
    dialect: String,
    expr: String,
    valid: bool,
    tag: String,
    zone: Option<String>,
    cron_tz: Option<String>,
    from: Option<String>,
    until: Option<String>,
    count: Option<usize>,
    runs: Option<Vec<String>>,
    normalized: Option<String>,
}

pub fn read<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let path = format!(
        "{}/tests/corpus/recorded/{name}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    );
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn agrees(case: &Recording) -> bool {
    let instant = |text: &Option<String>| {
        Some(
            text.as_ref()?
                .parse::<jiff::Timestamp>()
                .unwrap()
                .as_second(),
        )
    };
    let from = instant(&case.from).unwrap_or(super::NOW);
    let until = instant(&case.until);
    // To cronie a leading dash belongs to the line, not to its schedule.
    let text = match case.expr.strip_prefix('-') {
        Some(rest) if case.dialect == "cronie" => rest,
        _ => &case.expr,
    };
    let Some(timing) = super::timing(
        text,
        &case.dialect,
        case.zone.as_deref().unwrap_or("UTC"),
        super::NOW,
    ) else {
        return !case.valid;
    };
    let cron_tz = case
        .cron_tz
        .as_ref()
        .map(|name| Zones::bundled().require(name).unwrap());
    let timing = Timing::new(
        timing.schedule,
        Clock {
            cron_tz,
            ..timing.clock
        },
    );
    let starts = timing
        .starts(from)
        .take_while(|start| until.is_none_or(|until| start.at <= until));
    let most = if until.is_some() {
        usize::MAX
    } else {
        case.count.unwrap_or(1)
    };
    case.valid
        && case.runs.as_ref().is_none_or(|runs| {
            starts
                .take(most)
                .map(|start| civil::utc(start.at))
                .eq(runs.iter().cloned())
        })
        && case
            .normalized
            .as_ref()
            .is_none_or(|normalized| *normalized == timing.schedule.normalized(text))
}

#[test]
fn every_recorded_schedule_is_reproduced() {
    let dialects = [
        "busybox",
        "cronie",
        "croniter",
        "debian",
        "kubernetes",
        "quartz",
        "systemd",
    ];
    let cases: Vec<Recording> = dialects
        .iter()
        .flat_map(|name| read(&format!("schedules/{name}")))
        .collect();
    // These are bugs and oddities of the schedulers, which `docs/schedulers.md` names as not modelled.
    let modelled = cases
        .iter()
        .filter(|case| !matches!(&*case.tag, "library-quirk" | "quirk-dublin-gap"));
    let differing: Vec<_> = modelled.filter(|case| !agrees(case)).collect();
    assert!(
        cases.len() > 5_000 && differing.is_empty(),
        "{differing:#?}"
    );
}

#[test]
fn every_recorded_time_span_is_reproduced() {
    for case in read::<serde_json::Value>("timespans") {
        let read = crate::schedule::syntax::timespan::systemd(case["text"].as_str().unwrap());
        assert_eq!(read.is_some(), case["valid"] == true, "{case}");
        assert!(
            case["usec"]
                .as_u64()
                .is_none_or(|micros| read == Some(micros)),
            "{case}"
        );
    }
}
