//! The same schedule as a crontab line, a timer and a CronJob, each with a lock, a timeout and jitter.

use crate::schedule::civil::{HOUR, MINUTE};
use crate::schedule::convert::convert;
use crate::schedule::{Dialect, Timing, dialect};
use crate::text::prose::short_duration;
use serde::Serialize;

#[derive(Serialize)]
pub struct Equivalent {
    pub form: &'static str,
    pub lines: Vec<String>,
    pub exact: bool,
    pub caveats: Vec<String>,
}

pub fn of(timing: &Timing, now: i64) -> Vec<Equivalent> {
    let period = timing.period().unwrap_or(HOUR).max(1);
    let limit = (period * 4 / 5).clamp(1, 12 * HOUR);
    let jitter = (period / 10).clamp(1, 10 * MINUTE);
    let timeout = short_duration(limit);
    let delay = short_duration(jitter);
    let zone = &timing.zone.name;
    let form = |form, target: &'static Dialect, lines: &dyn Fn(&[String]) -> Vec<String>| {
        let conversion = convert(timing, target, now);
        let lines = if conversion.expressions.is_empty() {
            Vec::new()
        } else {
            lines(&conversion.expressions)
        };
        Equivalent {
            form,
            lines,
            exact: conversion.exact,
            caveats: conversion.caveats,
        }
    };
    let daemon = Some(timing.schedule.dialect)
        .filter(|own| own.daemon.is_some())
        .unwrap_or(&dialect::VIXIE);
    let crontab = form("crontab", daemon, &|expressions| {
        let line = |expression| {
            format!(
                "{expression} cronlint run --lock /run/lock/job.lock --timeout {timeout} --jitter {delay} -- \
                 /path/to/job"
            )
        };
        expressions.iter().map(line).collect()
    });
    let timer = form("systemd", &dialect::SYSTEMD, &|expressions| {
        let is_calendar = expressions
            .iter()
            .all(|expression| !expression.contains('='));
        let suffix = if timing.clock.cron_tz.is_some() {
            format!(" {zone}")
        } else {
            String::new()
        };
        let triggers = expressions.iter().map(|expression| {
            if is_calendar {
                format!("OnCalendar={expression}{suffix}")
            } else {
                expression.clone()
            }
        });
        let settings = [format!("RandomizedDelaySec={delay}")]
            .into_iter()
            .chain(is_calendar.then(|| "Persistent=true".into()));
        let service = [
            "# in the service, which never overlaps itself:",
            "[Service]",
            "Type=oneshot",
        ]
        .map(String::from);
        ["[Timer]".into()]
            .into_iter()
            .chain(triggers)
            .chain(settings)
            .chain(service)
            .chain([format!("TimeoutStartSec={timeout}")])
            .collect()
    });
    let cronjob = form("CronJob", &dialect::KUBERNETES, &|expressions| {
        let others = expressions[1..]
            .iter()
            .map(|other| format!("# a second CronJob needs schedule: \"{other}\""));
        let fields = [
            format!("timeZone: {zone}"),
            "concurrencyPolicy: Forbid".into(),
            format!("startingDeadlineSeconds: {}", (period / 2).clamp(30, HOUR)),
            "jobTemplate:".into(),
            "  spec:".into(),
            format!("    activeDeadlineSeconds: {limit}"),
            format!(
                "# there is no jitter field; start the command with `cronlint run --jitter {delay} --`"
            ),
        ];
        [format!("schedule: \"{}\"", expressions[0])]
            .into_iter()
            .chain(others)
            .chain(fields)
            .collect()
    });
    vec![crontab, timer, cronjob]
}
