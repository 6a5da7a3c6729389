//! Ruby's methods.

use super::Function;
use crate::lang::eval::library::{Arguments, is_of_kind};
use crate::lang::eval::{Invocation, Machine, collections, numbers, text};
use crate::lang::{Value, ruby};
use crate::text::Traced;

pub fn function(call: &Invocation, given: Arguments) -> Option<Function> {
    Some(match call.name {
        "===" => is_case,
        "[]" | "slice" if given.at(0).as_map().is_none() => {
            |_, _, given| super::counted(given.at(0), given.number(1)?, given.number(2)?)
        }
        "[..]" | "[...]" => range_of,
        "dig" if matches!(given.0, [Value::Text(_), Value::Text(_)]) => |machine, call, given| {
            Some(super::first_match(machine, call, given)?.index(&Value::count(0)))
        },
        "first" | "take" if given.0.len() > 1 => {
            |_, _, given| super::between(given.at(0), 0.0, given.number(1)?)
        }
        "last" if given.0.len() > 1 => |_, _, given| {
            super::between(
                given.at(0),
                -given.number(1).filter(|count| *count > 0.0)?,
                f64::MAX,
            )
        },
        "drop" => |_, _, given| super::between(given.at(0), given.number(1)?, f64::MAX),
        "match" => super::first_match,
        "merge" if !call.named.is_empty() && given.at(0).as_map().is_some() => {
            |machine, call, given| {
                collections::call(
                    machine,
                    call,
                    Arguments(&[given.0, &[Value::Map(call.named.clone())]].concat()),
                )
            }
        }
        "rjust" => |_, _, given| {
            let missing =
                (given.number(1)?.min(100.0) as usize).saturating_sub(given.at(0).length()?);
            Some(
                given
                    .at(0)
                    .text()
                    .between(
                        &given.str(2).filter(|pad| pad.len() == 1)?.repeat(missing),
                        "",
                    )
                    .into(),
            )
        },
        "split" => split,
        "step" if matches!(given.at(0), Value::List(_)) => {
            |_, _, given| super::every_nth(given.list(0)?.iter().cloned(), given.number(1)?)
        }
        "sub" | "gsub" => substitute,
        "to_i" if given.0.len() == 1 && given.number(0).is_none() => |_, _, given| {
            let text = if given.at(0).is_null() {
                ""
            } else {
                given.str(0)?
            };
            let digits = text
                .trim_start()
                .split(|c: char| !c.is_ascii_digit() && c != '-')
                .next()?;
            Some(numbers::integer(given.at(0), digits.parse().unwrap_or(0.0)))
        },
        "tr" => translate,
        _ => return None,
    })
}

/// The parser gives a pattern as text that nobody wrote as such.
fn is_pattern(value: &Value) -> bool {
    matches!(value, Value::Text(text) if text.span().is_none())
}

fn as_pattern(value: &Value) -> Option<String> {
    let escaped = |c: char| format!("\\x{{{:x}}}", u32::from(c));
    value.as_str().map(|text| {
        if is_pattern(value) {
            text.into()
        } else {
            text.chars().map(escaped).collect()
        }
    })
}

/// Takes the subject of a `case` and one option.
fn is_case(machine: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let (subject, option) = (given.known(0)?, given.at(1));
    Some(Value::Bool(
        match option.as_str().filter(|_| is_pattern(option)) {
            Some(class) if ruby::core_class(class).is_some() => is_of_kind(subject, class)?,
            Some(pattern) => {
                !subject.is_null() && machine.regex(pattern)?.is_match(subject.as_str()?)
            }
            None if matches!(option, Value::List(_)) => {
                subject.equals(option)? || option.contains(subject)?
            }
            None => subject.equals(option)?,
        },
    ))
}

/// `subject[from..to]`, or with three points without the last.
fn range_of(_: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let to = if given.at(2).is_null() {
        f64::MAX
    } else {
        given.number(2)?
    };
    let end = match call.name {
        "[..]" if to == -1.0 => f64::MAX,
        "[..]" => to + 1.0,
        _ => to,
    };
    super::between(given.at(0), given.number(1)?, end)
}

fn split(machine: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let separator = given.at(1);
    match given.number(2) {
        _ if separator.is_null() || separator.as_str() == Some(" ") => {
            text::split(given.at(0), None, usize::MAX)
        }
        Some(most) if most >= 1.0 && !is_pattern(separator) => {
            text::split(given.at(0), Some(separator.as_str()?), most as usize)
        }
        Some(_) => None,
        None => super::split_at_matches(machine, given.at(0), &as_pattern(separator)?),
    }
}

fn substitute(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let (subject, old, new) = (given.at(0), given.at(1), given.at(2).scalar()?);
    if call.name == "gsub" && !is_pattern(old) {
        return text::with_all_replaced(machine, &subject.text(), old.as_str()?, new)
            .map(Value::from);
    }
    text::replaced(
        machine,
        subject,
        &as_pattern(old)?,
        new,
        if call.name == "sub" { 1 } else { usize::MAX },
    )
    .map(Value::from)
}

/// Only for plain lists of characters, none of which is replaced twice.
fn translate(machine: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let (old, new) = (given.str(1)?, given.str(2)?);
    let is_plain = |set: &str| {
        set.len() < 100 && !set.starts_with('^') && !set.trim_matches('-').contains(['-', '\\'])
    };
    (is_plain(old) && is_plain(new) && !new.contains(|c| old.contains(c))).then_some(())?;
    let mut pairs = old
        .chars()
        .zip(new.chars().chain(std::iter::repeat(new.chars().last()?)));
    let text = pairs.try_fold(given.at(0).text(), |text, (old, new)| {
        text::with_all_replaced(
            machine,
            &text,
            &old.to_string(),
            &Traced::glue(&new.to_string()),
        )
    });
    text.map(Value::from)
}
