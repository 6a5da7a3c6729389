//! systemd's search for the next elapse fails at a clock change. Without a known zone, three common ones are tried.

use crate::check::rules::prelude::*;
use crate::schedule::calendar::Suffix;
use crate::schedule::{Clock, Timing, convert, count};

pub fn job(job: &Job, out: &mut Reporter) {
    let settings = out.context.settings;
    let year = settings.now..settings.now + 370 * DAY;
    for (trigger, timing, pattern) in job.patterns() {
        if !timing.ever_fires(settings.now) {
            continue;
        }
        let Some(spec) = timing.schedule.calendar.as_deref() else {
            continue;
        };
        let is_abbreviation = matches!(spec.suffix, Suffix::HostAbbreviation { .. });
        let help = |detail: Detail| match convert::exact_line(pattern, job.dialect) {
            Some(line) if matches!(spec.suffix, Suffix::None) => detail
                .help(format!("write `OnCalendar={line}`"))
                .fix(Fix::replace(trigger.text, line)),
            _ if is_abbreviation => {
                detail.help(format!("name the zone in full, as `{}`", timing.zone.name))
            }
            _ => detail.help("list the hours instead of using an open step"),
        };
        if timing.zone_known {
            if let Some(last) = count::stall(timing, year.clone()) {
                out.report(Warning, trigger.text.span, || {
                    let when = if last > settings.now {
                        format!("after {}", timing.zone.moment(last))
                    } else {
                        "at this time of year".into()
                    };
                    help(say(format!(
                        "{when} systemd finds no next elapse, and the timer stops firing"
                    )))
                });
            }
        } else if spec.has_open_hour_step() {
            let stalls_in = |name: &&str| {
                settings.zones.get(name).is_some_and(|zone| {
                    count::stall(
                        &Timing::new(timing.schedule.clone(), Clock::of(zone)),
                        year.clone(),
                    )
                    .is_some()
                })
            };
            if let Some(zone) = ["Europe/Berlin", "America/New_York", "Europe/London"]
                .into_iter()
                .find(stalls_in)
            {
                out.report(Note, trigger.text.span, || {
                    help(say(format!(
                        "on a host in {zone}, systemd finds no next elapse at the spring clock change, and the timer \
                         stops firing"
                    )))
                });
            }
        }
    }
}
