//! Arithmetic.

use super::library::Arguments;
use super::{Invocation, Language, Machine};
use crate::lang::Value;
use crate::lang::value::Numeric;

pub fn call(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let language = machine.language;
    let is_go = language == Language::GoTemplate;
    // Go's functions take anything that is no number as zero.
    let number = |value: &Value| {
        value
            .as_number()
            .or((is_go && value.hole().is_none()).then_some(0.0))
    };
    let fold = |values: &[Value], step: fn(f64, f64) -> f64| {
        values
            .iter()
            .map(number)
            .reduce(|sum, next| Some(step(sum?, next?)))?
    };
    let (left, right) = (number(given.at(0)), number(given.at(1)));
    let is_float = |value: &Value| matches!(value, Value::Number(.., Numeric::Float));
    let has_float = given.0.iter().flat_map(Value::as_list).any(is_float);
    let divides_exactly = has_float || !matches!(language, Language::Puppet | Language::Ruby);
    let result = match call.name {
        "to_i" | "Integer" if given.0.len() == 1 && call.named.is_empty() => {
            return Some(integer(given.at(0), left?));
        }
        "parseint" | "Integer" | "to_i" => i64::from_str_radix(
            given.str(0)?,
            right.filter(|base| (2.0..=36.0).contains(base))? as u32,
        )
        .ok()? as f64,
        "float" | "to_f" | "tonumber" | "Numeric" => left?,
        "+" => fold(given.0, |a, b| a + b)?,
        "-" if given.0.len() == 1 => 0.0 - left?,
        "-" => left? - right?,
        "*" => fold(given.0, |a, b| a * b)?,
        "/" if divides_exactly => left? / right?,
        "/" | "//" => (left? / right?).floor(),
        "%" if matches!(language, Language::GoTemplate | Language::Hcl) => left? % right?,
        "%" => left? - right? * (left? / right?).floor(),
        "**" | "pow" => left?.powf(right?),
        "abs" => left?.abs(),
        "floor" => left?.floor(),
        "ceil" | "ceiling" => left?.ceil(),
        "round" if right.is_none_or(|digits| digits == 0.0) => left?.round(),
        "max" => fold(given.list(0).unwrap_or(given.0), f64::max)?,
        "min" => fold(given.list(0).unwrap_or(given.0), f64::min)?,
        "sum" => fold(given.list(0)?, |a, b| a + b)?,
        "even" | "even?" => return Some(Value::Bool(left? % 2.0 == 0.0)),
        "odd" | "odd?" => return Some(Value::Bool(left? % 2.0 != 0.0)),
        "range" if given.0.len() == 1 => return range(machine, 0.0, left?, 1.0, given),
        "range" => {
            return range(
                machine,
                left?,
                right?,
                given.number(2).unwrap_or(1.0),
                given,
            );
        }
        ".." | "upto" | "step" => return up_to(machine, given),
        "random" | "rand" | "fqdn_rand" | "seeded_rand" | "shuffle" | "sample" => {
            return Some(call.unknown(super::RANDOM));
        }
        _ => return None,
    };
    let kind = match call.name {
        "max" | "min" if is_go => Numeric::Integer,
        _ if matches!(language, Language::GoTemplate | Language::Hcl) => Numeric::Float64,
        "floor" | "ceil" | "ceiling" | "round" => Numeric::Integer,
        "float" | "to_f" => Numeric::Float,
        "/" if divides_exactly => Numeric::Float,
        _ if has_float => Numeric::Float,
        _ => Numeric::Integer,
    };
    result
        .is_finite()
        .then(|| Value::number(result, kind, given.0))
}

/// A whole number keeps its place in the file, so that a fix can edit it.
pub fn integer(value: &Value, number: f64) -> Value {
    match value {
        Value::Number(_, text, kind) if number.fract() == 0.0 && *kind != Numeric::Float => {
            Value::Number(number, text.clone(), Numeric::Integer)
        }
        _ => Value::number(number.trunc(), Numeric::Integer, [value]),
    }
}

/// From the first argument up to and including the second, in steps of the third.
pub fn up_to(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let step = if given.0.len() > 2 {
        given.number(2)?
    } else {
        1.0
    };
    range(
        machine,
        given.number(0)?,
        given.number(1)? + step.signum(),
        step,
        given,
    )
}

fn range(
    machine: &mut Machine,
    first: f64,
    end: f64,
    step: f64,
    given: Arguments,
) -> Option<Value> {
    let count = ((end - first) / step).ceil().max(0.0) as usize;
    let item = |index: usize| Value::number(first + index as f64 * step, Numeric::Integer, given.0);
    machine
        .budget
        .list(count)
        .then(|| (0..count).map(item).collect())
}
