//! Comparisons, and choosing among arguments.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};
use crate::text::Reason;
use std::cmp::Ordering;

pub fn same(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(given.subject().clone())
}

pub fn random(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(given.unknown(Reason::Random))
}

pub fn from_elsewhere(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(given.unknown(Reason::Elsewhere))
}

pub fn equal(machine: &mut Machine, given: Arguments) -> Option<Value> {
    machine.equals(given.at(0), given.at(1)).map(Value::Bool)
}

pub fn unequal(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(Value::Bool(!machine.equals(given.at(0), given.at(1))?))
}

fn ordered(given: Arguments, holds: fn(Ordering) -> bool) -> Option<Value> {
    Some(holds(given.at(0).compare(given.at(1))?).into())
}

pub fn less(_: &mut Machine, given: Arguments) -> Option<Value> {
    ordered(given, Ordering::is_lt)
}

pub fn at_most(_: &mut Machine, given: Arguments) -> Option<Value> {
    ordered(given, Ordering::is_le)
}

pub fn greater(_: &mut Machine, given: Arguments) -> Option<Value> {
    ordered(given, Ordering::is_gt)
}

pub fn at_least(_: &mut Machine, given: Arguments) -> Option<Value> {
    ordered(given, Ordering::is_ge)
}

/// As an item of a list, a key of a map or a part of a text.
pub fn contains(_: &mut Machine, given: Arguments) -> Option<Value> {
    given.subject().contains(given.at(1)).map(Value::Bool)
}

pub fn is_empty(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(Value::Bool(!given.subject().is_filled()?))
}

pub fn length(_: &mut Machine, given: Arguments) -> Option<Value> {
    given.subject().length().map(Value::count)
}

/// Takes a condition and the values for both outcomes.
pub fn choose(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(match machine.truth(given.subject()) {
        Some(true) => given.at(1).clone(),
        Some(false) => given.at(2).clone(),
        None => Value::either([given.at(1).clone(), given.at(2).clone()]),
    })
}

/// The first candidate that passes a test, or else `otherwise`.
pub fn first_where(
    candidates: &[Value],
    otherwise: &Value,
    test: impl Fn(&Value) -> Option<bool>,
) -> Value {
    let mut possible = Vec::new();
    for candidate in candidates {
        let mut may_fail = false;
        for one in candidate.alternatives() {
            let answer = test(one);
            // A hole covers the later candidates too.
            let covers_all =
                matches!(one, Value::Unknown(_) | Value::Text(_)) && one.is_filled().is_none();
            may_fail |= answer == Some(false) || (answer.is_none() && !covers_all);
            if answer != Some(false) {
                possible.push(one.clone());
            }
        }
        if !may_fail {
            return Value::either(possible);
        }
    }
    Value::either(possible.into_iter().chain([otherwise.clone()]))
}

/// Whether it is neither null nor the empty text.
pub fn is_given(value: &Value) -> Option<bool> {
    match value {
        Value::Text(_) | Value::Unknown(_) => value.is_filled(),
        _ => Some(!value.is_null()),
    }
}
