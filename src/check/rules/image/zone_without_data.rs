//! The C library falls back to UTC when the image lacks the zone's file. That matters only to a job with fixed hours.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some((_, zone, span)) = job
        .image()
        .filter(|image| image.lacks_zone_data)
        .and_then(|image| image.variables.iter().rfind(|(name, ..)| name == "TZ"))
    else {
        return;
    };
    let is_named = out.context.settings.zones.get(zone).is_some()
        && zone.contains('/')
        && !zone.starts_with("Etc/");
    if is_named
        && job
            .patterns()
            .any(|(.., pattern)| pattern.hours != ALL_HOURS)
    {
        out.report(Warning, *span, || {
            say(format!(
                "the image has no zone data, so `{}` silently means UTC for its jobs",
                excerpt(zone)
            ))
            .help("install the package `tzdata`")
            .related(job.span, "one of its jobs")
        });
    }
}
