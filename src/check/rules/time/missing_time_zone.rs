//! A fixed hour follows the controller's zone. A job that runs through most of the day does not depend on it, and
//! `TZ` in the container is `ineffective-time-zone`'s.

use super::ineffective_time_zone::container_zone;
use crate::check::rules::prelude::*;

/// Only a policy asks this of a host's job. The configuration or a comment can state the zone.
pub fn job(job: &Job, out: &mut Reporter) {
    let follows_clock = job.patterns().next().is_some();
    if !out.is_required() || !follows_clock || job.zone_name().is_some() || job.is_switched_off() {
        return;
    }
    out.report(Warning, job.span, || {
        say("nothing says in which zone this job runs").help(
            "name the zone in the schedule, or the hosts' with `timezone` in the configuration",
        )
    });
}

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    let settings = out.context.settings;
    let is_required = out.is_required();
    let could_be_set = (settings.controller_zone.is_none() || is_required)
        && settings.kubernetes_version >= 25
        && job.zone.is_default();
    let has_fixed_hour = job.patterns().any(|(trigger, timing, pattern)| {
        pattern.hours.count_ones() <= 12
            && timing.zone.name == "UTC"
            && !trigger.text.value.contains(" */")
    });
    if could_be_set && (is_required || (has_fixed_hour && container_zone(manifest).is_none())) {
        let keys = manifest
            .root
            .at("spec")
            .map_or(&[][..], |spec| spec.pairs());
        let is_free = keys
            .iter()
            .all(|pair| !pair.key.value.eq_ignore_ascii_case("timezone"));
        out.report(Note, job.span, || {
            say(format!(
                "without `timeZone` the hour follows the controller's own zone, which is taken \
                 here as {}",
                job.zone_name().unwrap_or("UTC")
            ))
            .help("add `timeZone: Etc/UTC`, or the zone that you mean")
            .fix_if(
                is_free && settings.controller_zone.is_none(),
                job.slots
                    .schedule
                    .map(|slot| slot.insert("timeZone: Etc/UTC")),
            )
        });
    }
}
