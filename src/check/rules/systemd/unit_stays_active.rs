//! A timer does not start a unit that is still active. One that fires only once loses nothing by that.

use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    if job.is_rejected() || (job.period().is_none() && job.timings().count() == job.triggers.len())
    {
        return;
    }
    let once = "so the timer starts it once and never again";
    let Some(service) = &timer.service else {
        if let Some(entry) = timer.unit.last("Timer", "Unit")
            && timer.target.ends_with(".target")
            && timer.target_stops == Some(false)
        {
            out.report(Warning, entry.span(), || {
                say(format!("a target stays active, {once}"))
                    .help("add `StopWhenUnneeded=yes` to the target, or start a service")
            });
        }
        return;
    };
    if service.is_on("Unit", "StopWhenUnneeded").is_some()
        || job
            .policy
            .timeout
            .explicit()
            .is_some_and(|_| job.slots.timeout_key == "RuntimeMaxSec")
    {
        return;
    }
    if let Some(entry) = service.is_on("Service", "RemainAfterExit") {
        out.report(Warning, entry.span(), || {
            say(format!("the service stays active after its run, {once}"))
                .help("remove this line")
                .fix(Fix::replace(entry.value, "no"))
        });
    } else if let Some(entry) = service.last("Service", "Restart").filter(|entry| {
        matches!(entry.value.value, "always" | "on-success")
            && timer.service_type() != Some("oneshot")
    }) {
        out.report(Warning, entry.span(), || {
            say(format!("the service restarts whenever it succeeds, {once}"))
                .help("write `Restart=on-failure`, or drop the timer")
        });
    }
}
