//! Puppet's functions and those of its standard library.

use super::{Function, NOT_MODELLED};
use crate::lang::Value;
use crate::lang::eval::library::{Arguments, equals};
use crate::lang::eval::{Invocation, Language, Machine, numbers, text};
use crate::text::Traced;

pub fn function(call: &Invocation, given: Arguments) -> Option<Function> {
    Some(match call.name {
        "[]" => |_, _, given| super::counted(given.at(0), given.number(1)?, given.number(2)?),
        "count" if given.0.len() == 1 => |_, _, given| {
            Some(Value::count(
                given.list(0)?.iter().filter(|item| !item.is_null()).count(),
            ))
        },
        "empty" if matches!(given.at(0), Value::Number(..)) => |_, _, _| Some(Value::Bool(false)),
        "get" => |_, _, given| {
            let found = given
                .str(1)?
                .split('.')
                .fold(given.at(0).clone(), |value, key| value.index(&key.into()));
            Some(found.given().unwrap_or(given.at(2).clone()))
        },
        "in" if matches!(given.at(0), Value::Text(_)) => is_in,
        "in" if given.at(0).as_map().is_some() => NOT_MODELLED,
        "Integer"
            if given.0.len() == 1
                && given
                    .str(0)
                    .is_some_and(|text| text.len() > 1 && text.starts_with('0')) =>
        {
            NOT_MODELLED
        }
        "match" => super::first_match,
        "prefix" | "suffix" => affixed,
        "range" => |machine, _, given| numbers::up_to(machine, given),
        "regsubst" => regsubst,
        "slice" => |_, _, given| {
            let size = given.number(1).filter(|size| *size >= 1.0)? as usize;
            Some(
                given
                    .list(0)?
                    .chunks(size)
                    .map(|chunk| Value::from_iter(chunk.to_vec()))
                    .collect(),
            )
        },
        "split" => |machine, _, given| super::split_at_matches(machine, given.at(0), given.str(1)?),
        "step" => |_, _, given| super::every_nth(given.list(0)?.iter().cloned(), given.number(1)?),
        "String" if given.0.len() > 1 => |machine, _, given| {
            Some(text::formatted(machine, given.at(1).scalar()?, &given.0[..1]).into())
        },
        _ => return None,
    })
}

fn affixed(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let added = given.at(1).text();
    let with_affix = |item: &Value| {
        let item = item.text();
        let parts = if call.name == "prefix" {
            [&added, &item]
        } else {
            [&item, &added]
        };
        machine
            .budget
            .text(item.len() + added.len())
            .then(|| Traced::join(parts, &Traced::default()).into())
    };
    given.list(0)?.iter().map(with_affix).collect()
}

/// Text is found without regard to case.
fn is_in(_: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let (part, whole) = (given.at(0), given.at(1));
    let is_found = match (part.as_str(), whole.as_str()) {
        (Some(part), Some(whole)) => whole.to_lowercase().contains(&part.to_lowercase()),
        _ if whole
            .items()
            .iter()
            .any(|item| equals(Language::Puppet, part, item) == Some(true)) =>
        {
            true
        }
        _ => whole.contains(part)?,
    };
    Some(Value::Bool(is_found))
}

fn regsubst(machine: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let flags = given.str(3).unwrap_or_default();
    let pattern = format!(
        "{}{}",
        if flags.contains('I') { "(?i)" } else { "" },
        given.str(1)?
    );
    let most = if flags.contains('G') { usize::MAX } else { 1 };
    let mut replaced = |one: &Value| {
        text::replaced(machine, one, &pattern, &given.at(2).text(), most).map(Value::from)
    };
    match given.at(0) {
        Value::List(items) => items.iter().map(replaced).collect(),
        one => replaced(one),
    }
}
