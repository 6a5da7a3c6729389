//! Every trigger counts from an earlier run. It is only a note where something else may start the service.

use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let pulls_in = ["Requires", "Wants", "BindsTo"]
        .iter()
        .flat_map(|key| timer.unit.names("Unit", key))
        .any(|name| name.value == timer.target);
    if job.is_rejected()
        || job.triggers.is_empty()
        || pulls_in
        || timer.unit.is_partial()
        || job
            .triggers
            .iter()
            .any(|trigger| !trigger.key.starts_with("OnUnit"))
    {
        return;
    }
    let started_elsewhere = timer.target_is_pulled_in
        || timer.unit.entries("Install").next().is_none()
        || timer
            .unit
            .names("Install", "WantedBy")
            .iter()
            .any(|name| name.value.ends_with(".service"))
        || timer
            .service
            .as_ref()
            .is_none_or(|service| service.entries("Install").next().is_some());
    out.report(if started_elsewhere { Note } else { Warning }, job.span, || {
        say(format!(
            "`{}=` counts from an earlier run, so the timer never fires until something else starts {}",
            job.triggers[0].key, timer.target
        ))
        .help("add `OnActiveSec=1min` for the first run")
        .fix_if(!started_elsewhere, job.slots.schedule.map(|slot| slot.insert("OnActiveSec=1min")))
    });
}
