use crate::check::rules::prelude::*;
use crate::schedule::{Schedule, Timing, dialect};

/// Both day fields restrict, and one of them begins with `*`.
pub fn has_starred_restriction(trigger: &Trigger, timing: &Timing) -> bool {
    let starred = |unit| {
        timing
            .schedule
            .field(unit)
            .is_some_and(|field| trigger.text.value[field.range.clone()].starts_with('*'))
    };
    let restricts = timing.pattern().is_some_and(|pattern| {
        pattern.days.dates != ALL_DATES && pattern.days.weekdays != ALL_WEEKDAYS
    });
    restricts
        && timing.schedule.calendar.is_none()
        && (starred(Unit::Date) || starred(Unit::Weekday))
}

pub fn job(job: &Job, out: &mut Reporter) {
    let settings = out.context.settings;
    for (trigger, timing, pattern) in job
        .patterns()
        .filter(|(trigger, timing, _)| has_starred_restriction(trigger, timing))
    {
        let (Some(date), Some(weekday)) = (
            timing.schedule.field(Unit::Date),
            timing.schedule.field(Unit::Weekday),
        ) else {
            continue;
        };
        let is_idiom = !pattern.days.either && &trigger.text.value[weekday.range.clone()] == "*/7";
        out.report(
            if is_idiom { Note } else { Warning },
            trigger.text.range(date.range.start..weekday.range.end).span,
            || {
                let other = if pattern.days.either { &dialect::DEBIAN } else { &dialect::KUBERNETES };
let year = civil::year_of(settings.now);
                let there = Schedule::parse(trigger.text.value, other, &settings.suffixes(None))
                    .ok()
                    .and_then(|schedule| Some(schedule.pattern()?.in_year(year)));
                let there =
                    there.map_or("would refuse it".into(), |count| format!("would run it {}", prose::times(count)));
                say(format!(
                    "{} runs this {}, {} in {year}; {} {there}",
                    job.dialect.title,
                    words::days(&pattern.days),
                    prose::times(pattern.in_year(year)),
                    other.title
                ))
                .help(
                    "schedulers disagree about a day field that begins with `*`; restrict one day field and test the \
                     other in the command",
                )
            },
        );
    }
}
