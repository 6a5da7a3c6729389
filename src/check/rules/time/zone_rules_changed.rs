use crate::check::rules::prelude::*;
use crate::schedule::old_zones;

pub fn job(job: &Job, out: &mut Reporter) {
    let now = out.context.settings.now;
    let is_live = job.input.is_on_host;
    // On a host its own zone data is what counts, and is what was used.
    if !is_live {
        for (trigger, timing, pattern) in job.patterns() {
            if !timing.zone.differs_from_old_data(now) || pattern.hours == ALL_HOURS {
                continue;
            }
            let old_offset = old_zones::offsets(&timing.zone.name);
            let starts = (0..370).filter_map(|day| timing.next(now + day * DAY));
            if let Some((at, shift)) = { starts }.find_map(|at| {
                Some((at, timing.zone.offset(at) - old_offset(at)?))
                    .filter(|(_, shift)| *shift != 0)
            }) {
                out.report(Note, trigger.text.span, || {
                let by = prose::duration(shift.abs());
let side = if shift > 0 { "late" } else { "early" };
                say(format!(
                    "the rules of {} changed: a host with zone data {} starts the run of {} {by} {side}",
                    timing.zone.name,
                    old_zones::VERSION,
                    timing.zone.moment(at)
                ))
                .help("update the tzdata package wherever the scheduler runs")
            });
            }
        }
    }
}
