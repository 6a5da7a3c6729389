//! A clock change in the job's zone loses, moves or doubles a run. One run among many a day, or one that only moves,
//! is a note.

use crate::check::rules::prelude::*;
use crate::schedule::timing::{Effect, Outcome};

const RISKY_HOURS: u64 = 0b110;

pub fn job(job: &Job, out: &mut Reporter) {
    let now = out.context.settings.now;
    for (trigger, timing, pattern) in job
        .patterns()
        .filter(|(_, _, pattern)| pattern.hours != ALL_HOURS)
    {
        if !timing.zone_known {
            if pattern.hours & RISKY_HOURS != 0 && pattern.per_day() <= 4 && job.zone.is_default() {
                out.report(Note, trigger.text.span, || {
                    say(format!(
                        "runs {}; many zones skip or repeat the hours from 01:00 to 02:59 once a year",
                        words::of_pattern(pattern)
                    ))
                    .help(
                        "give the hosts' zone with `--tz` or `timezone` for a dated verdict, or move the job to 03:00 \
                         or later",
                    )
                });
            }
            continue;
        }
        let effects: Vec<Effect> = timing
            .effects(now)
            .filter(|effect| !matches!(effect.outcome, Outcome::Once(_)))
            .collect();
        if effects.is_empty() {
            continue;
        }
        let is_harmful = pattern.per_day() <= 4
            && effects
                .iter()
                .any(|effect| !matches!(effect.outcome, Outcome::Moved(_, 1)));
        out.report(
            if is_harmful { Warning } else { Note },
            trigger.text.span,
            || {
                let windows = || {
                    effects.iter().map(|effect| {
                        (
                            effect.first - effect.first.rem_euclid(HOUR),
                            effect.change.after.abs_diff(effect.change.before) as i64,
                        )
                    })
                };
                let hours = windows().map(|(start, length)| {
                    format!(
                        "{}-{}",
                        civil::clock(start),
                        civil::clock(start + length.max(HOUR) - MINUTE)
                    )
                });
                let hours: std::collections::BTreeSet<_> = hours.collect();
                let or_utc = job.scheduler.advice.utc;
                say(format!(
                    "in {}, {}",
                    timing.zone.name,
                    prose::and_list(effects.iter().map(words::effect))
                ))
                .help(format!(
                    "choose a time outside {}{or_utc}",
                    prose::and_list(hours)
                ))
            },
        );
    }
}
