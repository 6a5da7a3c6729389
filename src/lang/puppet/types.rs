//! Puppet's data types and patterns as values, and whether another value is of one.

use crate::lang::eval::Machine;
use crate::lang::value::Numeric;
use crate::lang::{Map, Value};

/// Takes a type and its parameters, as in `Enum['a', 'b']`.
pub const WITH: &str = "%parameters";
const DEEPEST_ALIAS: usize = 16;

pub fn named(name: &str) -> Value {
    Value::Map(Map::of([(
        "%type",
        name.trim_start_matches(':').to_lowercase().as_str().into(),
    )]))
}

pub fn with(kind: &Value, parameters: &[Value]) -> Value {
    Value::Map(Map::of([
        ("%type", kind.get("%type")),
        ("%of", parameters.iter().cloned().collect()),
    ]))
}

pub fn pattern(text: &str) -> Value {
    Value::Map(Map::of([("%pattern", text.into())]))
}

/// In lower case, if the value is a type.
pub fn name_of(value: &Value) -> Option<String> {
    Some(value.as_map()?.get("%type")?.as_str()?.into())
}

pub fn pattern_of(value: &Value) -> Option<Value> {
    value.as_map()?.get("%pattern")
}

/// What a function takes in place of a pattern, or of a range such as `Integer[0, 5]`.
pub fn plain_argument(value: &Value, machine: &mut Machine) -> Option<Value> {
    let bounds = name_of(value)
        .filter(|name| name == "integer")
        .map(|_| value.get("%of"));
    match bounds.as_ref().map(Value::items) {
        Some([first, last]) => {
            let (first, last) = (first.as_number()? as i64, last.as_number()? as i64);
            let item = |number: i64| {
                Value::number(
                    number as f64,
                    Numeric::Integer,
                    [&value.get("%of").items()[0]],
                )
            };
            machine
                .budget
                .list(last.saturating_sub(first).max(0) as usize)
                .then(|| (first..=last).map(item).collect())
        }
        _ => pattern_of(value),
    }
}

pub trait Aliases {
    fn alias(&mut self, name: &str) -> Option<Value>;
    fn evaluator(&mut self) -> &mut Machine;
}

/// Three-valued `or` if `decisive` is true, and else `and`.
fn settle(answers: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut is_known = true;
    for answer in answers {
        if answer == Some(decisive) {
            return answer;
        }
        is_known &= answer.is_some();
    }
    is_known.then_some(!decisive)
}

/// `None` where that cannot be told.
pub fn is_instance(
    value: &Value,
    kind: &Value,
    aliases: &mut dyn Aliases,
    depth: usize,
) -> Option<bool> {
    if value.is_unknown() || depth > DEEPEST_ALIAS || !aliases.evaluator().budget.step() {
        return None;
    }
    let Some(name) = name_of(kind) else {
        return value.equals(kind);
    };
    let parameters = kind.get("%of");
    let (of, is_text) = (parameters.items(), matches!(value, Value::Text(_)));
    let mut fits = |value: &Value, kind: &Value| is_instance(value, kind, aliases, depth + 1);
    match name.as_str() {
        "any" | "data" => Some(true),
        "undef" => Some(value.is_null()),
        "notundef" => Some(!value.is_null()),
        "string" => Some(is_text),
        "boolean" => Some(matches!(value, Value::Bool(_))),
        "integer" | "numeric" | "float" => {
            let Value::Number(number, ..) = value else {
                return Some(false);
            };
            let bound = |index: usize| of.get(index).and_then(Value::as_number).unwrap_or(*number);
            Some((bound(0)..=bound(1)).contains(number))
        }
        "array" | "tuple" => Some(matches!(value, Value::List(_))),
        "hash" => Some(matches!(value, Value::Map(_))),
        "struct" => Some(matches!(value, Value::Map(_))),
        "optional" if value.is_null() => Some(true),
        "optional" | "variant" | "enum" => settle(of.iter().map(|kind| fits(value, kind)), true),
        "pattern" if !is_text => Some(false),
        "pattern" => {
            let text = value.as_str()?;
            let mut finds =
                |pattern: Value| Some(aliases.evaluator().regex(pattern.as_str()?)?.is_match(text));
            settle(
                of.iter()
                    .map(|pattern| finds(pattern_of(pattern).unwrap_or(pattern.clone()))),
                true,
            )
        }
        _ => aliases
            .alias(&name)
            .and_then(|kind| is_instance(value, &kind, aliases, depth + 1)),
    }
}
