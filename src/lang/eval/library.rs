//! The functions that the languages share. The subject comes first, and each parser puts its arguments in that order.

use super::{
    Invocation, Language, Machine, World, collections, iteration, namesakes, numbers, text,
};
use crate::lang::Value;
use crate::lang::value::Numeric;
use std::cmp::Ordering;

pub fn call(world: &mut dyn World, call: &Invocation) -> Value {
    if let Some(block) = call.block {
        return iteration::call(world, call, block);
    }
    if matches!(call.name, "Sensitive" | "sensitive") {
        super::mark_hidden(world.tree(), &call.argument(0));
    }
    let machine = world.machine();
    Value::lift(&call.arguments, &mut |arguments| {
        let (groups, given) = (
            [logic, text::call, collections::call, numbers::call],
            Arguments(arguments),
        );
        let result = match namesakes::function(machine.language, call, given) {
            Some(own) => own(machine, call, given),
            None => groups.iter().find_map(|group| group(machine, call, given)),
        };
        let fits = match &result {
            Some(Value::Text(text)) => machine.budget.copy(text),
            Some(Value::List(items)) => machine.budget.list(items.len()),
            Some(Value::Map(map)) => machine.budget.list(map.len()),
            _ => true,
        };
        let unknown = || {
            arguments.iter().find_map(Value::hole).map_or_else(
                || call.unknown("cronlint does not evaluate this function"),
                Value::Unknown,
            )
        };
        result.filter(|_| fits).unwrap_or_else(unknown)
    })
}

/// Each getter gives `None` for an argument that is absent, not known or of another type.
#[derive(Clone, Copy)]
pub struct Arguments<'v>(pub &'v [Value]);

impl<'v> Arguments<'v> {
    pub fn at(self, index: usize) -> &'v Value {
        self.0.get(index).unwrap_or(&Value::Null)
    }

    pub fn str(self, index: usize) -> Option<&'v str> {
        self.at(index).as_str()
    }

    pub fn number(self, index: usize) -> Option<f64> {
        self.at(index).as_number()
    }

    pub fn list(self, index: usize) -> Option<&'v [Value]> {
        matches!(self.at(index), Value::List(_) | Value::Null).then(|| self.at(index).items())
    }

    pub fn known(self, index: usize) -> Option<&'v Value> {
        Some(self.at(index)).filter(|value| !value.is_unknown())
    }

    pub fn rest(self) -> &'v [Value] {
        self.0.get(1..).unwrap_or_default()
    }
}

fn logic(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let (subject, other) = (given.at(0), given.at(1));
    let order = |holds: fn(Ordering) -> bool| subject.compare(other).map(holds);
    let is_undefined = matches!(subject, Value::Unknown(hole) if hole.reason == super::UNDEFINED);
    let first_of = |takes: &dyn Fn(&Value) -> bool| {
        given
            .0
            .iter()
            .find(|value| takes(value))
            .cloned()
            .unwrap_or_default()
    };
    let answer = match call.name {
        "not" => !machine.truth(subject)?,
        "==" => given.rest().iter().try_fold(false, |any, other| {
            Some(any || equals(machine.language, subject, other)?)
        })?,
        "!=" => !equals(machine.language, subject, other)?,
        "<" => order(Ordering::is_lt)?,
        "<=" => order(Ordering::is_le)?,
        ">" => order(Ordering::is_gt)?,
        ">=" => order(Ordering::is_ge)?,
        "in" => other.contains(subject)?,
        "contains" | "include?" | "member" | "has_key" | "key?" | "has_key?" => {
            subject.contains(other)?
        }
        "empty" | "empty?" => !subject.is_filled()?,
        "any?" => subject.is_filled()?,
        "nil?" => given.known(0)?.is_null(),
        "defined" => !given.known(0)?.is_null(),
        "tobool" | "str2bool" => match subject {
            Value::Text(_) => ["yes", "true", "on", "1", "y", "t"]
                .contains(&subject.as_str()?.to_lowercase().as_str()),
            _ => subject.is_filled()?,
        },
        "is_a" | "is_a?" | "kind_of?" => is_of_kind(given.known(0)?, other.as_str()?)?,
        "default" => {
            let fills_empty = call.option("boolean", 2).is_filled() == Some(true);
            let is_absent = is_undefined
                || subject.is_null()
                || (fills_empty && subject.is_filled() == Some(false));
            return Some(if is_absent { other } else { subject }.clone());
        }
        "first_filled" => return Some(first_of(&|value| value.is_filled() != Some(false))),
        "first_given" => return Some(first_of(&|value| !value.is_null())),
        "pick" | "pick_default" | "coalesce" => {
            return Some(first_of(&|value| {
                !value.is_null() && value.as_str() != Some("")
            }));
        }
        "ternary" => {
            return Some(match machine.truth(subject) {
                Some(truth) => given.at(if truth { 1 } else { 2 }).clone(),
                None => Value::either(given.rest().iter().take(2).cloned()),
            });
        }
        super::SPLAT
        | "mandatory"
        | "safe"
        | "freeze"
        | "sensitive"
        | "nonsensitive"
        | "tomap"
        | "unwrap"
        | "Sensitive"
        | "to_sym" => return Some(subject.clone()),
        _ => return None,
    };
    Some(Value::Bool(answer))
}

/// Puppet compares text without regard to case.
pub fn equals(language: Language, one: &Value, other: &Value) -> Option<bool> {
    match (language, one, other, other.as_str()) {
        (Language::Puppet, Value::Text(_), Value::Text(_), Some(other)) => {
            Some(one.as_str()?.eq_ignore_ascii_case(other))
        }
        _ => one.equals(other),
    }
}

/// `kind` is a type's name in any of the languages.
pub fn is_of_kind(value: &Value, kind: &str) -> Option<bool> {
    Some(match kind.to_lowercase().as_str() {
        "string" => matches!(value, Value::Text(_)),
        "map" | "hash" | "mapping" | "map[string]interface {}" => matches!(value, Value::Map(_)),
        "slice" | "array" | "[]interface {}" => matches!(value, Value::List(_)),
        "sequence" | "iterable" => matches!(value, Value::List(_) | Value::Map(_) | Value::Text(_)),
        "bool" | "boolean" => matches!(value, Value::Bool(_)),
        "number" | "numeric" => matches!(value, Value::Number(..)),
        "integer" | "int" | "int64" => matches!(value, Value::Number(.., Numeric::Integer)),
        "float" | "float64" => {
            matches!(value, Value::Number(.., Numeric::Float | Numeric::Float64))
        }
        "invalid" | "undef" | "none" | "<nil>" => value.is_null(),
        _ => return None,
    })
}
