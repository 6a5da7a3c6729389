//! Arithmetic.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::Numeric;

/// Beyond this a float has neither every integer nor the spelling that the languages give it.
const LARGEST_EXACT: f64 = 1e15;
const SMALLEST_PLAIN: f64 = 1e-4;

/// A number that was worked out from the arguments.
pub fn result(number: f64, kind: Numeric, given: Arguments) -> Option<Value> {
    let is_plain = number == 0.0 || (SMALLEST_PLAIN..=LARGEST_EXACT).contains(&number.abs());
    is_plain.then(|| Value::number(number, kind, given.all.iter().flat_map(Value::as_list)))
}

/// One float among the operands makes the result one.
fn kind_of(given: Arguments) -> Numeric {
    let mut kinds = given
        .all
        .iter()
        .flat_map(Value::as_list)
        .filter_map(|value| match value {
            Value::Number(.., kind) => Some(*kind),
            _ => None,
        });
    kinds
        .find(|kind| *kind != Numeric::Integer)
        .unwrap_or(Numeric::Integer)
}

fn of_two(given: Arguments, operation: fn(f64, f64) -> f64) -> Option<Value> {
    result(
        operation(given.number(0)?, given.number(1)?),
        kind_of(given),
        given,
    )
}

pub fn add(_: &mut Machine, given: Arguments) -> Option<Value> {
    of_two(given, |one, other| one + other)
}

/// With one operand, its negative.
pub fn subtract(_: &mut Machine, given: Arguments) -> Option<Value> {
    match given.all {
        [only] => result(-only.as_number()?, kind_of(given), given),
        _ => of_two(given, |one, other| one - other),
    }
}

pub fn multiply(_: &mut Machine, given: Arguments) -> Option<Value> {
    of_two(given, |one, other| one * other)
}

pub fn quotient(given: Arguments, kind: Numeric) -> Option<Value> {
    result(given.number(0)? / given.number(1)?, kind, given)
}

pub fn divide_down(_: &mut Machine, given: Arguments) -> Option<Value> {
    of_two(given, |one, other| (one / other).floor())
}

/// Two integers give one, which is rounded down.
pub fn divide_by_type(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match kind_of(given) {
        Numeric::Integer => divide_down(machine, given),
        float => quotient(given, float),
    }
}

/// It has the sign of the divisor.
pub fn modulo(_: &mut Machine, given: Arguments) -> Option<Value> {
    of_two(given, |one, other| one - other * (one / other).floor())
}

/// It has the sign of the dividend.
pub fn remainder(_: &mut Machine, given: Arguments) -> Option<Value> {
    of_two(given, |one, other| one % other)
}

/// The languages differ on the type of a negative power.
pub fn power(_: &mut Machine, given: Arguments) -> Option<Value> {
    if given.number(1)? < 0.0 {
        return None;
    }
    of_two(given, f64::powf)
}

pub fn absolute(_: &mut Machine, given: Arguments) -> Option<Value> {
    result(given.number(0)?.abs(), kind_of(given), given)
}

pub fn floor(_: &mut Machine, given: Arguments) -> Option<Value> {
    result(given.number(0)?.floor(), Numeric::Integer, given)
}

pub fn ceiling(_: &mut Machine, given: Arguments) -> Option<Value> {
    result(given.number(0)?.ceil(), Numeric::Integer, given)
}

/// A half goes away from zero.
pub fn round(_: &mut Machine, given: Arguments) -> Option<Value> {
    result(given.number(0)?.round(), Numeric::Integer, given)
}

pub fn to_float(_: &mut Machine, given: Arguments) -> Option<Value> {
    result(given.number(0)?, Numeric::Float, given)
}

/// A whole number keeps its place in the file, so that a fix can edit it.
pub fn integer(value: &Value, number: f64) -> Value {
    match value {
        Value::Number(own, text, kind) if own.fract() == 0.0 && *kind != Numeric::Float => {
            Value::Number(number, text.clone(), Numeric::Integer)
        }
        _ => Value::number(number.trunc(), Numeric::Integer, [value]),
    }
}

/// Takes digits and their base.
pub fn parse_in_base(_: &mut Machine, given: Arguments) -> Option<Value> {
    let base = given.number(1).filter(|base| (2.0..=36.0).contains(base))?;
    let number = i64::from_str_radix(given.str(0)?, base as u32).ok()?;
    result(number as f64, Numeric::Integer, given)
}

/// Of the arguments, or of the items of the only one.
fn extreme(given: Arguments, is_better: fn(f64, f64) -> bool) -> Option<Value> {
    let candidates = if given.subject().is_list() {
        given.list(0)?
    } else {
        given.all
    };
    let mut best = None;
    for candidate in candidates {
        let Value::Number(number, _, kind) = candidate else {
            return None;
        };
        if best.is_none_or(|(best, _)| is_better(*number, best)) {
            best = Some((*number, *kind));
        }
    }
    let (number, kind) = best?;
    result(number, kind, given)
}

pub fn largest(_: &mut Machine, given: Arguments) -> Option<Value> {
    extreme(given, |one, other| one > other)
}

pub fn smallest(_: &mut Machine, given: Arguments) -> Option<Value> {
    extreme(given, |one, other| one < other)
}

pub fn sum(_: &mut Machine, given: Arguments) -> Option<Value> {
    let total = given
        .list(0)?
        .iter()
        .map(Value::as_number)
        .sum::<Option<f64>>()?;
    result(total + 0.0, kind_of(given), given)
}

pub fn is_even(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(Value::Bool(given.number(0)? % 2.0 == 0.0))
}

pub fn is_odd(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(Value::Bool(given.number(0)? % 2.0 != 0.0))
}

/// Takes an end, or a start, an end and a step. The end is left out.
pub fn range(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.all.len() == 1 {
        return stepped(machine, 0.0..given.number(0)?, 1.0, given);
    }
    stepped(
        machine,
        given.number(0)?..given.number(1)?,
        given.number_or(2, 1.0)?,
        given,
    )
}

/// Takes a start, an end and a step. The end is included.
pub fn up_to(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let step = given.number_or(2, 1.0)?;
    stepped(
        machine,
        given.number(0)?..given.number(1)? + step.signum(),
        step,
        given,
    )
}

pub fn stepped(
    machine: &mut Machine,
    range: std::ops::Range<f64>,
    step: f64,
    given: Arguments,
) -> Option<Value> {
    if step == 0.0 || step.fract() != 0.0 || range.start.fract() != 0.0 {
        return None;
    }
    let count = ((range.end - range.start) / step).ceil().max(0.0) as usize;
    let item = |index: usize| {
        Value::number(
            range.start + index as f64 * step,
            Numeric::Integer,
            given.all,
        )
    };
    machine
        .budget
        .list(count)
        .then(|| (0..count).map(item).collect())
}
