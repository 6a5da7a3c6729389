//! Helm's functions.

use super::{Function, NOT_MODELLED};
use crate::lang::Value;
use crate::lang::eval::library::Arguments;
use crate::lang::eval::{Invocation, Machine, numbers};
use crate::lang::value::Numeric;

pub fn function(call: &Invocation, given: Arguments) -> Option<Function> {
    Some(match call.name {
        "int" | "int64" => |_, _, given| Some(numbers::integer(given.at(0), integer(given.at(0))?)),
        "atoi" => |_, _, given| {
            Some(numbers::integer(
                given.at(0),
                given.str(0)?.parse::<i32>().map_or(0.0, f64::from),
            ))
        },
        "add" | "sub" | "mul" | "div" | "mod" => arithmetic,
        "string" if given.at(0).is_null() => |_, _, _| Some("<nil>".into()),
        "keys" if given.0.len() > 1 => |_, _, given| {
            let maps = given
                .0
                .iter()
                .map(|map| map.as_map().map(|map| map.keys()))
                .collect::<Option<Vec<_>>>()?;
            Some(maps.into_iter().flatten().map(Value::Text).collect())
        },
        "substr" => |_, _, given| {
            let end = Some(given.number(2)?)
                .filter(|end| *end >= 0.0)
                .unwrap_or(f64::MAX);
            super::between(given.at(0), given.number(1)?.max(0.0), end)
        },
        "quote" | "squote" if given.0.len() > 1 => NOT_MODELLED,
        _ => return None,
    })
}

/// Text with a leading zero is octal, and whatever is no number is zero, such as `"08"`.
fn integer(value: &Value) -> Option<f64> {
    Some(match (value, value.as_str()) {
        (Value::Number(number, ..), _) => number.trunc(),
        (Value::Bool(truth), _) => f64::from(*truth),
        (_, Some(text)) if text.starts_with('0') => {
            i32::from_str_radix(text, 8).map_or(0.0, f64::from)
        }
        _ => value
            .hole()
            .is_none()
            .then(|| value.as_number().unwrap_or(0.0).trunc())?,
    })
}

fn arithmetic(_: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let step = |sum: f64, next: f64| match call.name {
        "add" => sum + next,
        "sub" => sum - next,
        "mul" => sum * next,
        "div" => (sum / next).trunc(),
        _ => sum % next,
    };
    let result = given
        .0
        .iter()
        .map(integer)
        .reduce(|sum, next| Some(step(sum?, next?)))??;
    result
        .is_finite()
        .then(|| Value::number(result, Numeric::Integer, given.0))
}
