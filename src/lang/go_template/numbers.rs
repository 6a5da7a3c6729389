//! Sprig's arithmetic, which makes an integer of whatever it is given.

use crate::lang::Value;
use crate::lang::builtins::numbers::{self, result};
use crate::lang::eval::{Arguments, Expr, Function, Machine};
use crate::lang::value::Numeric;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "int" | "int64" => Function::of(1, to_integer),
        "atoi" => Function::of(1, atoi),
        "float64" => Function::of(1, |_, given| of_floats(given, |only, _| only)),
        "add1" => Function::of(1, |_, given| {
            result(integer(given.subject())? + 1.0, Numeric::Integer, given)
        }),
        "add" => Function::variadic(|_, given| of_integers(given, |sum, next| sum + next)),
        "sub" => Function::of(2, |_, given| of_integers(given, |one, other| one - other)),
        "mul" => Function::variadic(|_, given| of_integers(given, |product, next| product * next)),
        "div" => Function::of(2, |_, given| {
            of_integers(given, |one, other| (one / other).trunc())
        }),
        "mod" => Function::of(2, |_, given| of_integers(given, |one, other| one % other)),
        "max" => Function::variadic(|_, given| of_integers(given, f64::max)),
        "min" => Function::variadic(|_, given| of_integers(given, f64::min)),
        "addf" => Function::variadic(|_, given| of_floats(given, |sum, next| sum + next)),
        "subf" => Function::variadic(|_, given| of_floats(given, |one, other| one - other)),
        "mulf" => Function::variadic(|_, given| of_floats(given, |product, next| product * next)),
        "divf" => Function::variadic(|_, given| of_floats(given, |one, other| one / other)),
        "floor" => Function::of(1, |_, given| {
            result(given.number(0)?.floor(), Numeric::Float64, given)
        }),
        "ceil" => Function::of(1, |_, given| {
            result(given.number(0)?.ceil(), Numeric::Float64, given)
        }),
        "until" => Function::of(1, until),
        "untilStep" => Function::of(3, numbers::range),
        _ => return None,
    })
}

/// Go has no float that prints a point for a whole number.
pub fn literal(number: Expr) -> Expr {
    match number.as_constant() {
        Some(Value::Number(own, text, Numeric::Float)) => Expr::constant(Value::literal_number(
            *own,
            Some(Numeric::Float64),
            (**text).clone(),
        )),
        _ => number,
    }
}

/// Text with a leading zero is octal, and whatever is no number is zero, such as `"08"` and `"1.5"`.
fn integer(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number, ..) => Some(number.trunc()),
        Value::Bool(truth) => Some(f64::from(*truth)),
        Value::Null => Some(0.0),
        _ => match value.as_str()? {
            text if text.contains(['.', 'x', 'b', 'o', '_'])
                && text.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                None
            }
            text if text.starts_with('0') => {
                Some(i32::from_str_radix(text, 8).map_or(0.0, f64::from))
            }
            text => Some(text.parse::<i64>().unwrap_or(0) as f64),
        },
    }
}

fn to_integer(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(numbers::integer(given.subject(), integer(given.subject())?))
}

fn atoi(_: &mut Machine, given: Arguments) -> Option<Value> {
    let number = given.str(0)?.parse::<i64>().unwrap_or(0);
    Some(numbers::integer(given.subject(), number as f64))
}

fn of_integers(given: Arguments, step: fn(f64, f64) -> f64) -> Option<Value> {
    let operands = given.all.iter().map(integer).collect::<Option<Vec<_>>>()?;
    result(operands.into_iter().reduce(step)?, Numeric::Integer, given)
}

fn of_floats(given: Arguments, step: fn(f64, f64) -> f64) -> Option<Value> {
    let operands = given
        .all
        .iter()
        .map(Value::as_number)
        .collect::<Option<Vec<_>>>()?;
    result(operands.into_iter().reduce(step)?, Numeric::Float64, given)
}

/// It counts down to a negative end.
fn until(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let end = given.number(0)?;
    numbers::stepped(machine, 0.0..end, end.signum(), given)
}
