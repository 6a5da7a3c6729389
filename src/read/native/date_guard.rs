//! A test of the date in front of the work, which makes the work rarer than the job's starts.

use crate::model::{Call, Command, Job, Word};
use crate::schedule::pattern::{ALL_DATES, Days, set_of};
use crate::schedule::{Kind, Timing, civil};
use std::sync::Arc;

pub fn apply(job: &mut Job) {
    let Some(command) = job
        .work
        .commands
        .iter()
        .find(|command| command.all_calls().any(|call| call.name == "date"))
    else {
        return;
    };
    for trigger in &mut job.triggers {
        let Some((timing, pattern)) = trigger
            .timing()
            .and_then(|timing| Some((timing, timing.pattern()?)))
        else {
            continue;
        };
        let mut narrowed = pattern.clone();
        if !pattern.days.either
            && !pattern.days.has_specials()
            && narrow(command, &mut narrowed.days).is_some()
            && narrowed != *pattern
        {
            let schedule = crate::schedule::Schedule {
                kind: Kind::Wall(narrowed),
                calendar: None,
                ..timing.schedule.clone()
            };
            trigger.guarded = Some(Arc::new(Timing::new(schedule, timing.clock.clone())));
        }
    }
}

/// `None` unless every step up to the work is understood.
fn narrow(command: &Command, days: &mut Days) -> Option<()> {
    let mut calls = command.calls.iter().peekable();
    while let Some(call) = calls.next() {
        let (test, last) = match call.name {
            "[" | "[[" | "test" => (comparisons(command, call)?, call),
            "date" if call.operator() == "|" => {
                let grep = calls.next().filter(|next| next.name == "grep")?;
                (vec![search(call, grep)?], grep)
            }
            _ if call.is_work() => {
                return (command
                    .syntax
                    .around(call.within)
                    .all(|block| block.kind != crate::lang::shell::BlockKind::Else))
                .then_some(());
            }
            _ if call.operator() == "&&" => continue,
            _ => return None,
        };
        // The work follows a test that passes, or after `||` one that fails.
        let must_pass = match last.operator() {
            "||" => calls.next_if(|next| next.name == "exit").is_some(),
            "&&" => calls.next_if(|next| next.name == "exit").is_none(),
            _ if command.is_condition(last) => true,
            _ => return None,
        } != call.negated;
        if !must_pass && test.len() > 1 {
            return None;
        }
        test.into_iter().try_for_each(|(format, passes)| {
            keep(days, format, &|value| passes(value) == must_pass)
        })?;
    }
    None
}

#[derive(Clone, Copy)]
struct Format {
    letter: char,
    is_padded: bool,
    is_tomorrow: bool,
}

type Test = (Format, Box<dyn Fn(&str) -> bool>);

fn format_of(date: &Call) -> Option<Format> {
    let words = Vec::from_iter(
        date.arguments()
            .iter()
            .map(|word| word.value().replace('\\', "").replace("%%", "%")),
    );
    let (format, options) = words.split_last()?;
    let is_tomorrow = match options.join(" ").as_str() {
        "" => false,
        "-d tomorrow" | "--date=tomorrow" | "-d +1 day" | "-d +1day" | "-d next day" => true,
        _ => return None,
    };
    let letters = format.strip_prefix("+%")?;
    let letter = letters.trim_start_matches('-').parse().ok()?;
    Some(Format {
        letter,
        is_padded: letters.len() == 1,
        is_tomorrow,
    })
}

/// The tests of a `[` that compares the date with constants. Other tests are passed over.
fn comparisons(command: &Command, call: &Call) -> Option<Vec<Test>> {
    let date_in = |word: &Word| {
        let is_inside = |date: &&Call| {
            date.name == "date"
                && date
                    .words
                    .first()
                    .is_some_and(|first| word.span().holds(first.span()))
        };
        command.substituted.iter().find(is_inside)
    };
    if call.has_argument(&["-o", "||", "!"]) {
        return call
            .arguments()
            .iter()
            .all(|word| date_in(word).is_none())
            .then(Vec::new);
    }
    let parts = call
        .arguments()
        .split(|word| matches!(word.raw(), "-a" | "&&" | "&" | "]" | "]]"));
    let dated = parts.filter(|words| words.iter().any(|word| date_in(word).is_some()));
    dated
        .map(|words| {
            let [left, operator, right] = words else {
                return None;
            };
            let (date, constant, operator) = match date_in(left) {
                Some(date) => (
                    date,
                    right.literal()?.into_owned(),
                    operator.raw().to_owned(),
                ),
                None => (
                    date_in(right)?,
                    left.literal()?.into_owned(),
                    Some(operator.raw())
                        .filter(|it| it.contains('=') || *it == "-eq")?
                        .into(),
                ),
            };
            let passes = move |value: &str| {
                let order = value
                    .trim()
                    .parse::<i64>()
                    .ok()
                    .zip(constant.parse::<i64>().ok())
                    .map(|(a, b)| a.cmp(&b));
                match operator.as_str() {
                    "=" | "==" => value.trim() == constant,
                    "!=" => value.trim() != constant,
                    "-eq" => order.is_some_and(|order| order.is_eq()),
                    "-ne" => order.is_some_and(|order| order.is_ne()),
                    "-le" => order.is_some_and(|order| order.is_le()),
                    "-lt" => order.is_some_and(|order| order.is_lt()),
                    "-ge" => order.is_some_and(|order| order.is_ge()),
                    _ => order.is_some_and(|order| order.is_gt()),
                }
            };
            Some((format_of(date)?, Box::new(passes) as _))
        })
        .collect()
}

/// `date +%u | grep -q '[12]'` and `... | grep -qxE '1|2'`
fn search(date: &Call, grep: &Call) -> Option<Test> {
    let (pattern, options) = grep
        .arguments()
        .split_last()
        .map(|(last, options)| (last.value().into_owned(), options))?;
    let has = |letter| options.iter().any(|word| word.raw().contains(letter));
    let is_whole = has('x');
    let inverts = has('v');
    let choices: Vec<String> = match pattern
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        Some(set) => set.chars().map(Into::into).collect(),
        None => pattern.split('|').map(Into::into).collect(),
    };
    let is_plain = choices
        .iter()
        .all(|choice| choice.chars().all(char::is_alphanumeric));
    let passes = move |value: &str| {
        choices.iter().any(|choice| {
            if is_whole {
                value == choice
            } else {
                value.contains(choice)
            }
        }) != inverts
    };
    if !is_plain {
        return None;
    }
    Some((format_of(date)?, Box::new(passes)))
}

fn keep(days: &mut Days, format: Format, passes: &dyn Fn(&str) -> bool) -> Option<()> {
    let number = |value: u32| {
        if format.is_padded && format.letter != 'e' {
            format!("{value:02}")
        } else {
            value.to_string()
        }
    };
    let weekdays =
        |shown: &dyn Fn(u32) -> String| set_of((0..7).filter(|day| passes(&shown(*day))));
    match (format.letter, format.is_tomorrow) {
        ('u', false) => {
            days.weekdays &= weekdays(&|day| if day == 0 { 7 } else { day }.to_string())
        }
        ('w', false) => days.weekdays &= weekdays(&|day| day.to_string()),
        ('a', false) => days.weekdays &= weekdays(&|day| civil::WEEKDAYS[day as usize][..3].into()),
        ('A', false) => days.weekdays &= weekdays(&|day| civil::WEEKDAYS[day as usize].into()),
        ('m', false) => days.months &= set_of((1..=12).filter(|month| passes(&number(*month)))),
        ('d' | 'e', false) => days.dates &= set_of((1..=31).filter(|date| passes(&number(*date)))),
        ('d' | 'e', true)
            if (1..=31).all(|date| passes(&number(date)) == (date == 1))
                && days.dates >> 28 == ALL_DATES >> 28 =>
        {
            (days.dates, days.specials.from_end) = (0, 2)
        }
        _ => return None,
    }
    Some(())
}
