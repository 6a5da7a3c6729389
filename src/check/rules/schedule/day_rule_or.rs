//! With both day fields restricted, either is enough. A command that tests the date is the usual repair, and a field
//! that begins with `*` is `day-rule-dialect`'s.

use super::day_rule_dialect::has_starred_restriction;
use crate::check::rules::prelude::*;
use crate::schedule::Pattern;
use crate::schedule::pattern::Days;

pub fn job(job: &Job, out: &mut Reporter) {
    for (trigger, timing, pattern) in job.patterns() {
        let days = &pattern.days;
        let schedule = &timing.schedule;
        if !days.either
            || (days.dates == ALL_DATES && days.weekdays == ALL_WEEKDAYS)
            || !schedule.quirks.is_empty()
        {
            continue;
        }
        let (Some(date), Some(weekday)) =
            (schedule.field(Unit::Date), schedule.field(Unit::Weekday))
        else {
            continue;
        };
        if has_starred_restriction(trigger, timing) || job.tests_date() {
            continue;
        }
        let year = civil::year_of(out.context.settings.now);
        out.report(Warning, trigger.text.range(date.range.start..weekday.range.end).span, || {
            let both = Pattern { days: Days { either: false, ..days.clone() }, ..pattern.clone() };
            let dates = words::dates(days);
let weekdays = words::weekdays(days);
            let message = format!(
                "runs {} in {year}, not {}: on {} and also on every {}",
                prose::times(pattern.in_year(year)),
                prose::number(both.in_year(year)),
                dates.as_deref().unwrap_or("every date"),
                weekdays.as_deref().unwrap_or("weekday"),
            );
            let field = trigger.text.range(weekday.range.clone());
let test = weekday_test(job, days.weekdays);
            match (dates, weekdays) {
                (None, _) => say(message)
                    .help("write `*` as the day of month")
                    .fix(Fix::replace(trigger.text.range(date.range.clone()), "*")),
                (_, None) => say(message).help("write `*` as the weekday").fix(Fix::replace(field, "*")),
                _ => {
                    let prefix = job
                        .work
                        .written
                        .filter(|command| command.verbatim && job.scheduler.has_cron_lines)
                        .map(|command| Fix::edit(command.span.before(), &test));
                    let help = format!(
                        "either day field is enough; for both, write `*` as the weekday and start the command with \
                         `{}`",
                        test.trim_end()
                    );
                    say(message).help(help).fix(Fix::all([Fix::replace(field, "*"), prefix]))
                }
            }
        });
    }
}

fn weekday_test(job: &Job, weekdays: u64) -> String {
    let percent = if job
        .dialect
        .daemons()
        .any(|daemon| daemon.percent_ends_command)
    {
        r"\%"
    } else {
        "%"
    };
    let digits: String = crate::schedule::spelling::from_monday(weekdays)
        .iter()
        .map(|day| (day + 1).to_string())
        .collect();
    let test = if digits.len() == 1 {
        format!("[ \"$(date +{percent}u)\" = {digits} ]")
    } else {
        format!("date +{percent}u | grep -q '[{digits}]'")
    };
    let is_chain = job.work.commands.first().is_none_or(|command| {
        command
            .calls
            .iter()
            .all(|call| matches!(call.operator(), "" | "&&" | "|") && call.within.is_none())
    });
    format!("{test} {} ", if is_chain { "&&" } else { "|| exit 0;" })
}
