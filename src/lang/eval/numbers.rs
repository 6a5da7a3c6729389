//! Arithmetic.

use super::library::Arguments;
use super::{Invocation, Language, Machine};
use crate::lang::Value;

pub fn call(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let is_go = machine.language == Language::GoTemplate;
    // Go's functions take anything that is no number as zero.
    let number = |value: &Value| value.as_number().or((is_go && value.hole().is_none()).then_some(0.0));
    let fold = |values: &[Value], step: fn(f64, f64) -> f64| {
        values.iter().map(number).reduce(|sum, next| Some(step(sum?, next?)))?
    };
    let (left, right) = (number(given.at(0)), number(given.at(1)));
    let result = match call.name {
        "int" | "to_i" | "Integer" if matches!(given.at(0), Value::Number(number, _) if number.fract() == 0.0) => {
            return Some(given.at(0).clone());
        }
        "int" | "to_i" | "Integer" => left?.trunc(),
        "parseint" => {
            i64::from_str_radix(given.str(0)?, right.filter(|base| (2.0..=36.0).contains(base))? as u32).ok()? as f64
        }
        "float" | "to_f" | "tonumber" | "Numeric" => left?,
        "+" => fold(given.0, |a, b| a + b)?,
        "-" if given.0.len() == 1 => 0.0 - left?,
        "-" => left? - right?,
        "*" => fold(given.0, |a, b| a * b)?,
        "/" if matches!(machine.language, Language::Jinja | Language::Hcl) || left?.fract() != 0.0 => left? / right?,
        "/" | "//" => (left? / right?).floor(),
        "%" if matches!(machine.language, Language::Jinja | Language::Ruby) => left?.rem_euclid(right?),
        "%" => left? % right?,
        "**" | "pow" => left?.powf(right?),
        "abs" => left?.abs(),
        "floor" => left?.floor(),
        "ceil" | "ceiling" => left?.ceil(),
        "round" => left?.round(),
        "max" => fold(given.list(0).unwrap_or(given.0), f64::max)?,
        "min" => fold(given.list(0).unwrap_or(given.0), f64::min)?,
        "sum" => fold(given.list(0)?, |a, b| a + b)?,
        "even" | "even?" => return Some(Value::Bool(left? % 2.0 == 0.0)),
        "odd" | "odd?" => return Some(Value::Bool(left? % 2.0 != 0.0)),
        "range" if given.0.len() == 1 => return range(machine, 0.0, left?, 1.0, given),
        "range" => return range(machine, left?, right?, given.number(2).unwrap_or(1.0), given),
        ".." | "upto" => return range(machine, left?, right? + 1.0, given.number(2).unwrap_or(1.0), given),
        "random" | "rand" | "fqdn_rand" | "seeded_rand" | "shuffle" | "sample" => {
            return Some(call.unknown(super::RANDOM));
        }
        _ => return None,
    };
    result.is_finite().then(|| Value::number(result, given.0))
}

fn range(machine: &mut Machine, first: f64, end: f64, step: f64, given: Arguments) -> Option<Value> {
    let count = ((end - first) / step).ceil().max(0.0) as usize;
    machine
        .budget
        .list(count)
        .then(|| (0..count).map(|index| Value::number(first + index as f64 * step, given.0)).collect())
}
