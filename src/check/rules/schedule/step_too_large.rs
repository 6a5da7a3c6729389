//! A step leaves only its first value. One that equals the size of its field, such as `*/60`, does what it says.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (trigger, timing, pattern) in job
        .patterns()
        .filter(|(_, timing, _)| timing.schedule.quirks.is_empty())
    {
        for field in &timing.schedule.fields {
            if field.unit == Unit::Year {
                continue;
            }
            let Some(step) = field.step else {
                continue;
            };
            let (low, high) = field.unit.bounds();
            let is_single = pattern.set(field.unit).count_ones() == 1;
            if is_single
                && (step.size > high - low + 1
                    || (!step.open && step.size > 1 && step.size < high - low + 1))
            {
                let text = trigger.text.range(field.range.clone());
                out.report(Warning, text.span, || {
                    let help = match (field.unit, step.size / 60) {
                        (Unit::Minute, hours @ 2..) if step.size % 60 == 0 && 24 % hours == 0 => {
                            format!(
                                "for every {hours} hours, write `0 */{hours}` as minute and hour"
                            )
                        }
                        _ => format!(
                            "a step starts again with each round of its field; list the times, or \
                             {}",
                            job.scheduler.advice.interval
                        ),
                    };
                    say(format!(
                        "the step of `{}` is larger than its range, so the job runs {}",
                        excerpt(text.value),
                        words::of_pattern(pattern)
                    ))
                    .help(help)
                });
            }
        }
    }
}
