use crate::check::rules::prelude::*;
use crate::check::rules::time::timer_skips_runs::first_lost;

pub fn job(job: &Job, out: &mut Reporter) {
    for (trigger, timing, pattern) in job.patterns() {
        for field in &timing.schedule.fields {
            let Some(step) = field
                .step
                .filter(|step| step.open && step.size > 1 && field.unit != Unit::Year)
            else {
                continue;
            };
            let (low, high) = field.unit.bounds();
            let set = pattern.set(field.unit);
            let size = high - low + 1;
            let adjacent = |set: u64| set & set >> 1 != 0;
            // The short gap exists only where one round of the field follows another.
            let wraps = match field.unit {
                Unit::Second => adjacent(pattern.minutes),
                Unit::Minute => adjacent(pattern.hours),
                Unit::Hour => {
                    pattern.days.is_daily()
                        || adjacent(pattern.days.weekdays) && pattern.days.dates == ALL_DATES
                }
                Unit::Date => pattern.days.weekdays == ALL_WEEKDAYS,
                _ => true,
            };
            if size % step.size == 0 || set.count_ones() < 2 || !wraps {
                continue;
            }
            let short = size + set.trailing_zeros() - set.ilog2();
            if short >= step.size || first_lost(timing, out.context.settings.now).is_some() {
                continue;
            }
            // Months differ in length, so nobody expects a small step of days to be even.
            let is_gross = short * 2 < step.size && (field.unit != Unit::Date || step.size > 15);
            let text = trigger.text.range(field.range.clone());
            out.report(if is_gross { Warning } else { Note }, text.span, || {
                let unit = if matches!(field.unit, Unit::Date | Unit::Weekday) {
                    "day"
                } else {
                    field.unit.name()
                };
                let even = (1..=size)
                    .filter(|even| size % even == 0 && *even > 1)
                    .min_by_key(|even| even.abs_diff(step.size));
                // Months differ in length, so no step of days is even.
                let even = if unit == "day" { None } else { even };
                let help = even.map_or(
                    format!("for a true interval, {}", job.scheduler.advice.interval),
                    |even| format!("use a step that divides {size}, such as {even}"),
                );
                say(format!(
                    "`{}` is not every {}: it matches {}, and one gap is only {}",
                    excerpt(text.value),
                    prose::counted(step.size, unit),
                    words::values(set, field.unit),
                    prose::counted(short, unit)
                ))
                .help(help)
            });
        }
    }
}
