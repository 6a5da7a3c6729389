//! A fixed hour follows the controller's zone. A job that runs through most of the day does not depend on it, and
//! `TZ` in the container is `ineffective-time-zone`'s.

use super::ineffective_time_zone::container_zone;
use crate::check::rules::prelude::*;

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    let settings = out.context.settings;
    let could_be_set = settings.controller_zone.is_none()
        && settings.kubernetes_version >= 25
        && job.zone.is_default();
    let has_fixed_hour = job.patterns().any(|(trigger, timing, pattern)| {
        pattern.hours.count_ones() <= 12
            && timing.zone.name == "UTC"
            && !trigger.text.value.contains(" */")
    });
    if could_be_set && has_fixed_hour && container_zone(manifest).is_none() {
        let keys = manifest
            .root
            .at("spec")
            .map_or(&[][..], |spec| spec.pairs());
        let is_free = keys
            .iter()
            .all(|pair| !pair.key.value.eq_ignore_ascii_case("timezone"));
        out.report(Note, job.span, || {
            say("without `timeZone` the hour follows the controller's own zone, which is taken here as UTC")
                .help("add `timeZone: Etc/UTC`, or the zone that you mean")
                .fix_if(is_free, job.slots.schedule
                        .map(|slot| slot.insert("timeZone: Etc/UTC")),
                )
        });
    }
}
