use crate::check::rules::prelude::*;
use crate::read::native::cron_line::looks_like_field;
use crate::schedule::{Timing, count};

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(comment) = job
        .notes
        .comment
        .filter(|comment| comment.value.len() < 300)
    else {
        return;
    };
    let mut repeating = job.timings().filter(|timing| timing.period().is_some());
    let (Some(timing), None) = (repeating.next(), repeating.next()) else {
        return;
    };
    let lower = comment.value.to_lowercase();
    let said: Vec<&str> = lower
        .split(|c: char| c.is_whitespace() || "#()".contains(c))
        .map(|word| word.trim_end_matches(['.', ',', ';', ':']))
        .filter(|word| !word.is_empty())
        .collect();
    let is_disabled_job = said
        .iter()
        .take(5)
        .filter(|word| looks_like_field(word))
        .count()
        >= 4
        || said.first().is_some_and(|word| word.starts_with('@'));
    if is_disabled_job || job.tests_date() {
        return;
    }
    let now = out.context.settings.now;
    if let Some((claim, truth)) = yearly_count(&said, timing)
        .or_else(|| interval(&said, timing))
        .or_else(|| clock_time(&said, timing, now))
    {
        out.report(Note, comment.span, || {
            say(format!("this says {claim}, but the job runs {truth}"))
                .help("correct whichever is wrong")
                .related(job.span, "the schedule")
        });
    }
}

/// `runs 61 times in 2026`, as `cronlint count` prints it.
fn yearly_count(said: &[&str], timing: &Timing) -> Option<(String, String)> {
    let (claimed, year) = said.windows(4).find_map(|words| match words {
        [count, "times" | "time" | "runs", "in", year] => Some((
            count.replace(',', "").parse::<i64>().ok()?,
            year.parse::<i32>()
                .ok()
                .filter(|year| (1970..2200).contains(year))?,
        )),
        _ => None,
    })?;
    let real = count::in_year(timing, year);
    // Without a zone, a clock change may account for the difference.
    let slack = if timing.zone_known {
        0
    } else {
        timing.pattern().map_or(0, |pattern| {
            pattern.per_day() / i64::from(pattern.hours.count_ones().max(1))
        })
    };
    ((real - claimed).abs() > slack).then(|| {
        (
            format!("{} in {year}", prose::times(claimed)),
            prose::times(real),
        )
    })
}

fn interval(said: &[&str], timing: &Timing) -> Option<(String, String)> {
    let unit = |word: &str| match word.trim_end_matches('s') {
        "minute" | "min" => Some(MINUTE),
        "hour" => Some(HOUR),
        "day" | "night" => Some(DAY),
        "week" => Some(7 * DAY),
        "month" => Some(30 * DAY),
        _ => None,
    };
    let mut claims = (0..said.len()).filter_map(|at| match said[at..] {
        ["every", count, name, ..] if count.parse::<u16>().is_ok() => {
            Some((count.parse::<i64>().ok()? * unit(name)?, 3, at))
        }
        ["every", name, ..] => Some((unit(name)?, 2, at)),
        ["once", "a" | "per", name, ..] => Some((unit(name)?, 3, at)),
        // In "remove the hourly dumps" the word describes something else than the job.
        [_, _, ..] if at > 0 && matches!(said[at - 1], "the" | "old" | "of") => None,
        ["hourly", ..] => Some((HOUR, 1, at)),
        ["daily" | "nightly", ..] => Some((DAY, 1, at)),
        ["weekly", ..] => Some((7 * DAY, 1, at)),
        ["monthly", ..] => Some((30 * DAY, 1, at)),
        _ => None,
    });
    let ((seconds, length, at), None) = (claims.next()?, claims.next()) else {
        return None;
    };
    let (shortest, longest) = timing.gaps()?;
    let is_qualified = said
        .iter()
        .any(|word| matches!(*word, "twice" | "times" | "not" | "except" | "or"));
    let fits = (shortest - shortest / 10..=longest + longest / 10).contains(&seconds)
        || (length == 1 && seconds == DAY && shortest >= 6 * HOUR && longest <= DAY);
    (!fits && !is_qualified).then(|| {
        (
            format!("\"{}\"", said[at..at + length].join(" ")),
            words::describe(&timing.schedule),
        )
    })
}

fn clock_time(said: &[&str], timing: &Timing, now: i64) -> Option<(String, String)> {
    let pattern = timing.pattern().filter(|pattern| pattern.per_day() <= 4)?;
    let at = said.iter().position(|word| *word == "at")? + 1;
    let written = *said.get(at)?;
    let half = ["am", "pm"]
        .into_iter()
        .find(|half| written.ends_with(half) || said.get(at + 1) == Some(half));
    let digits = written.trim_end_matches(['a', 'p', 'm']);
    let (hour, minute) = digits.split_once(':').or(half.map(|_| (digits, "")))?;
    let hour = i64::from(hour.parse::<u8>().ok().filter(|hour| *hour < 24)?);
    let hour = half.map_or(hour, |half| hour % 12 + if half == "pm" { 12 } else { 0 });
    let zone = said[at..].iter().find(|word| {
        word.contains('/')
            || (matches!(word.len(), 3 | 4)
                && (word.ends_with("st")
                    || word.ends_with("dt")
                    || matches!(**word, "utc" | "gmt" | "cet")))
            || matches!(**word, "time" | "pt" | "et")
    });
    let shifts = match zone {
        Some(&"utc" | &"gmt") if timing.zone_known => {
            [timing.zone.offset(now), timing.zone.offset(now + 182 * DAY)]
        }
        Some(_) => return None,
        None => [0, 0],
    };
    let precision = if minute.is_empty() { HOUR } else { MINUTE };
    let wanted = hour * HOUR
        + if minute.is_empty() {
            0
        } else {
            i64::from(minute.parse::<u8>().ok()?) * MINUTE
        };
    let fits = pattern.times().any(|time| {
        shifts
            .iter()
            .any(|shift| (time - shift).rem_euclid(DAY) / precision == wanted / precision)
    });
    let (stated, real) = if zone.is_some() {
        (" UTC", format!(" in {}", timing.zone.name))
    } else {
        ("", String::new())
    };
    (!fits).then(|| {
        (
            format!("{}{stated}", civil::clock(wanted)),
            format!("{}{real}", words::of_pattern(pattern)),
        )
    })
}
