//! How Puppet prints and compares, and its operators.

use super::{blocks, functions, types};
use crate::lang::Value;
use crate::lang::builtins::{lists, logic, maps, numbers, patterns};
use crate::lang::eval::{Arguments, Callee, Function, Language, Machine};
use crate::lang::value::{KeyOrder, Notation, any_holds};
use crate::text::{Span, Traced};
use std::cmp::Ordering;

pub static LANGUAGE: Language = Language {
    truth: Value::is_set,
    equals,
    index,
    text,
    printed: text,
    function: |callee| match callee {
        Callee::Operator(mark) => operator(mark),
        _ => functions::function(callee.name()),
    },
    block_function: |callee| blocks::function(callee.name()),
    lookups: &["lookup", "hiera", "dig", "get", "getvar"],
    fallbacks: &["pick", "pick_default"],
};

const NOTATION: Notation = Notation {
    between_items: ", ",
    map_brackets: ["{", "}"],
    after_key: " => ",
    key_order: KeyOrder::AsWritten,
    scalar: Value::text,
};

fn text(value: &Value) -> Traced {
    if value.is_list() || value.is_map() {
        NOTATION.spell(value)
    } else {
        value.text()
    }
}

/// Text is compared without regard to case.
pub fn equals(one: &Value, other: &Value) -> Option<bool> {
    let [one, other] = [one, other].map(|value| value.clone().missing_as_null());
    one.equals_by(&other, str::eq_ignore_ascii_case)
}

/// Past the end of a text there is the empty one.
fn index(subject: &Value, key: &Value, _: Option<Span>) -> Value {
    let found = subject.index(key);
    if subject.is_text() && found.is_null() {
        "".into()
    } else {
        found
    }
}

fn operator(mark: &str) -> Option<Function> {
    Some(match mark {
        "==" => Function::of(2, logic::equal),
        "!=" => Function::of(2, logic::unequal),
        "<" => Function::of(2, |_, given| ordered(given, Ordering::is_lt)),
        "<=" => Function::of(2, |_, given| ordered(given, Ordering::is_le)),
        ">" => Function::of(2, |_, given| ordered(given, Ordering::is_gt)),
        ">=" => Function::of(2, |_, given| ordered(given, Ordering::is_ge)),
        "in" => Function::of(2, is_in),
        "+" => Function::of(2, add),
        "-" => Function::of(2, subtract),
        "*" => Function::of(2, numbers::multiply),
        "/" => Function::of(2, numbers::divide_by_type),
        "%" => Function::of(2, numbers::modulo),
        "<<" => Function::of(2, |machine, given| {
            given
                .subject()
                .is_list()
                .then(|| lists::append(machine, given))?
        }),
        _ => return None,
    })
}

fn ordered(given: Arguments, holds: fn(Ordering) -> bool) -> Option<Value> {
    let order = match given.all {
        [Value::Text(_), Value::Text(_)] => given
            .str(0)?
            .to_lowercase()
            .cmp(&given.str(1)?.to_lowercase()),
        _ => given.at(0).compare(given.at(1))?,
    };
    Some(holds(order).into())
}

fn is_in(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let part = given.subject();
    let candidates = match given.known(1)? {
        whole @ Value::Text(_) if part.is_text() => {
            return Some(
                whole
                    .as_str()?
                    .to_lowercase()
                    .contains(&part.as_str()?.to_lowercase())
                    .into(),
            );
        }
        Value::Map(map) => maps::listed(map, |key, _| key),
        whole => whole.clone(),
    };
    let mut is_like = |item: &Value| match part {
        Value::Regex(_) if item.is_text() || item.is_unknown() => {
            patterns::is_match(machine, item, &types::pattern(part)?)
        }
        Value::Type(_) => None,
        _ => equals(part, item),
    };
    any_holds(
        candidates
            .spread()
            .iter()
            .map(|member| member.is_there_and(is_like(&member.value))),
    )
    .map(Value::Bool)
}

fn add(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.all {
        [Value::Map(_), _] | [Value::Unknown(_), Value::Map(_)] => maps::merge(machine, given),
        [Value::List(_), Value::Map(_)] => None,
        [Value::List(_), Value::Null] => lists::append(machine, given),
        [Value::List(_), _] | [Value::Unknown(_), Value::List(_)] => {
            lists::concatenate(machine, given)
        }
        _ => numbers::add(machine, given),
    }
}

fn subtract(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.all {
        [Value::Map(_), Value::Map(other)] => maps::without(
            machine,
            given.replaced(&[given.subject().clone(), maps::listed(other, |key, _| key)]),
        ),
        [Value::Map(_), _] => maps::without(machine, given),
        [Value::List(_), _] => lists::difference(machine, given),
        _ => numbers::subtract(machine, given),
    }
}
