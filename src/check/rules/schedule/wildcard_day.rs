//! A job for single months runs on each of their days. Adjacent months are a season, in which that may be meant.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (trigger, timing, pattern) in job.patterns() {
        let days = &pattern.days;
        if days.months & days.months >> 1 != 0
            || days.dates != ALL_DATES
            || days.weekdays != ALL_WEEKDAYS
            || pattern.per_day() != 1
        {
            continue;
        }
        let field = timing
            .schedule
            .field(Unit::Date)
            .map(|field| trigger.text.range(field.range.clone()));
        if field.is_none_or(|field| field.value == "*") && days.months != 0 && !job.tests_date() {
            let year = civil::year_of(out.context.settings.now);
            out.report(Warning, field.unwrap_or(trigger.text).span, || {
                say(format!(
                    "runs {} in {year}: {}, and in no other month",
                    prose::times(pattern.in_year(year)),
                    words::days(days)
                ))
                .help(
                    "the day of month is `*`; write `1` there for one run in the month, or the full range if every \
                     day is meant",
                )
            });
        }
    }
}
