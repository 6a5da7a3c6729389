use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for trigger in job
        .triggers
        .iter()
        .filter(|trigger| matches!(trigger.when, When::Partly))
    {
        let (minute, rest) = trigger.text.column();
        if minute.value == "*" && rest.column().0.has_hole() {
            let is_left_out = is_implied(minute, out.context);
            out.report(
                if is_left_out { Warning } else { Note },
                minute.span,
                || {
                    say("whatever the hour is, the job runs 60 times in it")
                        .help("set a fixed minute")
                },
            );
        }
    }
    for (trigger, timing, pattern) in job.patterns() {
        let isolated = |set: u64| set & set >> 1 == 0;
        let days = &pattern.days;
        let one_day = || {
            !days.either
                && (days.weekdays.count_ones() == 1 || (days.dates != 0 && isolated(days.dates)))
        };
        let counts_hours = || {
            timing
                .schedule
                .field(Unit::Hour)
                .is_some_and(|field| trigger.text.range(field.range.clone()).value == "*/1")
        };
        let unit = match pattern {
            _ if pattern.minutes == ALL_SIXTY
                && (isolated(pattern.hours)
                    || (pattern.hours == ALL_HOURS && (one_day() || counts_hours()))) =>
            {
                Unit::Minute
            }
            _ if pattern.seconds == ALL_SIXTY && isolated(pattern.minutes) => Unit::Second,
            _ => continue,
        };
        // `0-59` and `*/1` are written out on purpose.
        let field = timing
            .schedule
            .field(unit)
            .map(|field| trigger.text.range(field.range.clone()));
        if field.is_some_and(|field| field.value != "*") {
            continue;
        }
        let is_left_out = field.is_some_and(|field| is_implied(field, out.context));
        out.report(Warning, field.unwrap_or(trigger.text).span, || {
            let help = match is_left_out {
                true => "a field that is left out is `*`; set the minute, and the hour if it is missing too".into(),
                _ => format!(
                    "for one run, write a fixed {} such as `0`; if this is meant, write the full range",
                    unit.name()
                ),
            };
            let fix = field.and_then(|field| Fix::replace(field, "0"));
            say(format!("runs {} a day: {}", prose::times(pattern.per_day()), words::of_pattern(pattern)))
                .help(help)
                .fix_if(pattern.hours != ALL_HOURS, fix)
        });
    }
}

/// Whether a deploy tool wrote the field because its declaration has none.
fn is_implied(field: Text, context: Context) -> bool {
    let map = context.source(field.span.file).map.as_ref();
    map.is_some_and(|map| {
        map.origins(field.span.range())
            .any(|(_, origin)| matches!(origin, crate::text::Origin::Implied(_)))
    })
}
