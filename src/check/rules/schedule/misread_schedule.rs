use crate::check::rules::prelude::*;
use crate::schedule::{Kind, QuirkKind};

pub fn job(job: &Job, out: &mut Reporter) {
    for trigger in &job.triggers {
        let When::Valid(timing) = &trigger.when else {
            continue;
        };
        let runs = || words::describe(&timing.schedule);
        let least = job.scheduler.shortest_period;
        if least > 0
            && timing.period().is_some_and(|period| period < least)
            && timing
                .pattern()
                .is_some_and(|pattern| pattern.minutes != ALL_SIXTY || pattern.hours == ALL_HOURS)
        {
            out.report(Warning, trigger.text.span, || {
                say(format!(
                    "{} starts a job at most every {}, so most of these starts never happen",
                    job.dialect.title,
                    prose::interval(least)
                ))
                .help(format!("write `*/{}` for the minute", least / MINUTE))
            });
        }
        if let Some(quirk) = timing.schedule.quirks.first() {
            let part = trigger.text.range(quirk.range.clone());
            let cut;
            let (what, help) = match quirk.kind {
                QuirkKind::CutAfter(length) => {
                    cut = format!(
                        "is read as `{}`",
                        part.value.get(..length).unwrap_or(part.value)
                    );
                    (
                        cut.as_str(),
                        "write numbers; lists use `,`, ranges `-` and steps `/`",
                    )
                }
                QuirkKind::OnlyLowestValue => (
                    "keeps only its lowest value",
                    "give each `W` or `#` a trigger of its own",
                ),
                QuirkKind::JunkSkipped => (
                    "is read only as far as its first number",
                    "lists use `,`, ranges `-` and steps `/`",
                ),
                QuirkKind::BackwardsRange => (
                    "runs backwards and matches nothing",
                    "split it at the field's end, as in `22-23,0-2`",
                ),
                QuirkKind::StepIgnored => {
                    ("loses its step", "give the step a range, as in `5-59/20`")
                }
                QuirkKind::NoSuchValue => ("never matches", "dates and months count from 1"),
                QuirkKind::WholeField => ("stands for every value", "write the one value alone"),
            };
            out.report(Warning, part.span, || {
                say(format!(
                    "in {}, {} `{}` {what}; the job {}",
                    job.dialect.title,
                    quirk.unit.name(),
                    excerpt(part.value),
                    format!("runs {}", runs()).replace("runs never", "never runs")
                ))
                .help(help)
            });
        } else if trigger.key == "OnCalendar" {
            if let Some((severity, word, first, second)) =
                trigger.text.value.split(' ').find_map(two_clock_times)
            {
                out.report(severity, trigger.text.part(word).span, || {
                    let help = if word.contains(',') {
                        format!("write one `OnCalendar=` line for {first} and one for {second}")
                    } else {
                        "a range goes inside one field, as in `09..17:00`".into()
                    };
                    say(format!(
                        "`{word}` is read as hour, minutes and second, not as two times; the timer fires {}",
                        runs()
                    ))
                    .help(help)
                });
            }
        } else if let (Kind::Every(seconds) | Kind::Boot(seconds), false) =
            (&timing.schedule.kind, trigger.key.is_empty())
        {
            let value = trigger.text.value;
            let months = value
                .strip_suffix('M')
                .and_then(|count| count.trim().parse::<u32>().ok())
                .filter(|count| matches!(count, 5 | 10 | 13..));
            let bare_tail = value
                .split_once('h')
                .is_some_and(|(_, tail)| tail.trim().parse::<u32>().is_ok());
            if months.is_some() || bare_tail {
                let meant = format!("{}min", value.trim_end_matches('M'));
                let reason = if bare_tail {
                    "a number without a unit is seconds"
                } else {
                    "`M` is months"
                };
                out.report(Warning, trigger.text.span, || {
                    say(format!(
                        "{reason}, so this is {}",
                        prose::duration(*seconds)
                    ))
                    .help(format!("write `{meant}`"))
                    .fix(Fix::replace(trigger.text, meant))
                });
            }
        }
    }
}

/// `09:30,17:45`. It is a note where the other reading is an ordinary pair of minutes.
fn two_clock_times(word: &str) -> Option<(Severity, &str, &str, &str)> {
    let (first, second) = word.split_once(',').or(word.split_once(".."))?;
    let clock = |text: &str| {
        text.split_once(':').and_then(|(hour, minute)| {
            Some((hour.parse::<u32>().ok()?, minute.parse::<u32>().ok()?))
        })
    };
    let (hour, minute) = clock(first)?;
    let (later_hour, later_minute) = clock(second)?;
    let could_be_minutes =
        word.contains(',') && minute < later_hour && later_hour % 5 == 0 && later_minute == 0;
    (hour < later_hour && later_hour < 24).then_some((
        if could_be_minutes { Note } else { Warning },
        word,
        first,
        second,
    ))
}
