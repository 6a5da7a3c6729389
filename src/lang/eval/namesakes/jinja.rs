//! Jinja's and Ansible's filters, and Python's methods.

use super::{Function, NOT_MODELLED};
use crate::lang::eval::library::Arguments;
use crate::lang::eval::{Invocation, Machine, collections, numbers, text};
use crate::lang::value::Numeric;
use crate::lang::{Map, Value};
use crate::text::Traced;
use crate::text::budget::LONGEST_LIST;

pub fn function(call: &Invocation, given: Arguments) -> Option<Function> {
    Some(match call.name {
        "bool" => |_, _, given| {
            let word = given
                .known(0)
                .filter(|value| value.hole().is_none())?
                .text()
                .as_str()
                .to_lowercase();
            Some(Value::Bool(
                ["yes", "on", "1", "true"].contains(&word.as_str()),
            ))
        },
        "dict" | "namespace" => dict,
        "flatten" => flatten,
        "format" if call.is_method => format,
        "int" if given.0.len() == 1 && call.named.is_empty() => |_, _, given| {
            let value = given.known(0).filter(|value| value.hole().is_none())?;
            Some(numbers::integer(
                value,
                value
                    .as_number()
                    .unwrap_or(f64::from(matches!(value, Value::Bool(true)))),
            ))
        },
        "join" if call.is_method => |machine, call, given| {
            text::call(
                machine,
                call,
                Arguments(&[given.at(1).clone(), given.at(0).clone()]),
            )
        },
        "match" if call.named.is_empty() => |machine, _, given| {
            Some(Value::Bool(
                machine
                    .regex(given.str(1)?)?
                    .find(given.str(0)?)
                    .is_some_and(|found| found.start() == 0),
            ))
        },
        "round" => round,
        "slice" => slice,
        "sort" if given.list(0).is_some() => sort,
        "split" if given.0.len() > 2 => |_, _, given| {
            let cuts = given.number(2).filter(|cuts| *cuts >= 0.0)? as usize;
            text::split(given.at(0), given.str(1), cuts.saturating_add(1))
        },
        "ternary" if given.at(0).is_null() && given.0.len() > 3 => {
            |_, _, given| Some(given.at(3).clone())
        }
        "unique" | "max" | "min" | "sum" if !call.named.is_empty() => NOT_MODELLED,
        _ => return None,
    })
}

fn dict(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let pairs = Invocation {
        name: "to_h",
        arguments: Vec::new(),
        named: Map::default(),
        ..*call
    };
    let map = collections::call(machine, &pairs, given)?.as_map()?.copy();
    map.extend(&Value::Map(call.named.clone()));
    Some(Value::Map(map))
}

fn flatten(_: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let items = match call.named.get("levels").as_ref().unwrap_or(given.at(1)) {
        Value::Null => given.at(0).flattened(),
        levels if levels.as_number() == Some(1.0) => given
            .list(0)?
            .iter()
            .flat_map(Value::as_list)
            .take(LONGEST_LIST + 1)
            .cloned()
            .collect(),
        _ => return None,
    };
    Some(items.into_iter().filter(|item| !item.is_null()).collect())
}

/// `{}`, `{0}` and `{name}`, each perhaps with a width such as `:02d`.
fn format(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let template = given.at(0).scalar()?;
    let (mut result, mut rest, mut next) =
        (Traced::default(), template.as_str(), given.rest().iter());
    while let Some(at) = rest
        .find(['{', '}'])
        .filter(|_| machine.budget.has_room(result.len()))
    {
        let is_doubled = rest.as_bytes().get(at + 1) == rest.as_bytes().get(at);
        result.push(&template.part(&rest[..at + usize::from(is_doubled)]));
        if is_doubled {
            rest = &rest[at + 2..];
            continue;
        }
        let (field, after) = rest[at + 1..].split_once('}')?;
        let (name, width) = field.split_once(':').unwrap_or((field, ""));
        let value = match name.parse::<usize>() {
            _ if name.is_empty() => next.next()?.clone(),
            Ok(index) => given.rest().get(index)?.clone(),
            Err(_) => call.named.get(name)?,
        };
        let width = Some(width.trim_end_matches(['d', 's']))
            .filter(|width| width.is_empty() || width.starts_with('0'))?;
        result.push(&text::formatted(
            machine,
            &Traced::glue(&format!("%{width}s")),
            &[value],
        ));
        rest = after;
    }
    result.push(&template.part(rest));
    Some(result.into())
}

/// Python rounds a half to the even side, and only an integer that is rounded the common way stays one.
fn round(_: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let (digits, method) = (call.option("precision", 1), call.option("method", 2));
    let scale = 10f64.powf(if digits.is_null() {
        0.0
    } else {
        digits.as_number()?
    });
    let rounded = match method.text().as_str() {
        "" | "common" if matches!(given.at(0), Value::Number(.., Numeric::Integer)) => {
            return Some(given.at(0).clone());
        }
        "" | "common" => f64::round_ties_even,
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        _ => return None,
    };
    Some(Value::number(
        rounded(given.number(0)? * scale) / scale,
        Numeric::Float,
        given.0,
    ))
}

/// `subject[from:to:step]`
fn slice(_: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let bound = |index: usize, default: f64| {
        if given.at(index).is_null() {
            Some(default)
        } else {
            given.number(index)
        }
    };
    let [_, from, to, _] = given.0 else {
        return None;
    };
    let (part, step) = (
        super::between(given.at(0), bound(1, 0.0)?, bound(2, f64::MAX)?)?,
        bound(3, 1.0)?,
    );
    match &part {
        _ if step == 1.0 => Some(part),
        Value::List(items) if step > 0.0 => super::every_nth(items.iter().cloned(), step),
        Value::List(items) if from.is_null() && to.is_null() => {
            super::every_nth(items.iter().rev().cloned(), -step)
        }
        _ => None,
    }
}

fn sort(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let (attribute, is_reversed) = (
        call.option("attribute", 3),
        call.option("reverse", 1).is_filled()?,
    );
    let mut key = |item: &Value| match attribute
        .as_str()
        .map_or(item.clone(), |path| item.at(path))
    {
        Value::Text(text) if machine.budget.text(text.len()) => {
            text.as_str().to_lowercase().as_str().into()
        }
        other => other,
    };
    let mut keyed = Vec::from_iter(given.list(0)?.iter().map(|item| (key(item), item)));
    keyed.sort_by(|(one, _), (other, _)| {
        if is_reversed {
            other.order(one)
        } else {
            one.order(other)
        }
    });
    Some(keyed.into_iter().map(|(_, item)| item.clone()).collect())
}
