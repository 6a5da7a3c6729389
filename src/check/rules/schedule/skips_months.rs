//! The only days of month are ones that some months lack. A command that tests the date is the usual way to find the
//! last day.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (trigger, timing, pattern) in job.patterns() {
        let days = &pattern.days;
        let is_plain = days.months == ALL_MONTHS
            && days.weekdays == ALL_WEEKDAYS
            && !days.either
            && !days.has_specials();
        if days.dates != 0 && days.dates.trailing_zeros() >= 29 && is_plain && !job.tests_date() {
            let field = timing
                .schedule
                .field(Unit::Date)
                .map_or(trigger.text, |field| {
                    trigger.text.range(field.range.clone())
                });
            let year = civil::year_of(out.context.settings.now);
            out.report(Warning, field.span, || {
                let skipped = (1..=12)
                    .filter(|month| days.in_month(year, *month) == 0)
                    .map(|month| civil::MONTHS[month as usize - 1]);
                let skipped = Some(prose::and_list(skipped))
                    .filter(|list| !list.is_empty())
                    .map_or("February outside leap years".into(), |list| {
                        format!("{list} {year}")
                    });
                say(format!(
                    "does not run in {skipped}, where there is no such day"
                ))
                .help(job.scheduler.advice.last_day)
            });
        }
    }
}
