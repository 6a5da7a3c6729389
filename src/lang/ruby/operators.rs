//! How Ruby prints and compares, and its operators. A symbol is its text, as it is to Chef's attributes.

use super::{blocks, methods};
use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::builtins::{lists, logic, maps, numbers, overloaded, text};
use crate::lang::eval::{Arguments, Callee, Function, Language, Machine};
use crate::lang::value::{Numeric, any_holds};
use crate::lang::{Map, Value};
use crate::text::Traced;

pub static LANGUAGE: Language = Language {
    truth: Value::is_set,
    equals,
    index: |subject, key, _| subject.index(key),
    text: to_s,
    printed: to_s,
    function: |callee| match callee {
        Callee::Operator(mark) => operator(mark),
        Callee::Method(name) => methods::method(name),
        Callee::Function(name) => methods::function(name),
        _ => None,
    },
    block_function: |callee| match callee {
        Callee::Method(name) => blocks::method(name),
        _ => None,
    },
    lookups: &["[]", "dig", "fetch", "read", "lookupvar"],
    fallbacks: &[],
};

/// A list may have been a range or hold symbols, and a hash is printed differently from version to version.
fn to_s(value: &Value) -> Traced {
    if value.is_list() || value.is_map() {
        Traced::hole(value.why_unknown())
    } else {
        value.text()
    }
}

fn equals(one: &Value, other: &Value) -> Option<bool> {
    one.clone()
        .missing_as_null()
        .equals(&other.clone().missing_as_null())
}

fn operator(mark: &str) -> Option<Function> {
    Some(match mark {
        "==" => Function::of(2, logic::equal),
        "!=" => Function::of(2, logic::unequal),
        "<" => Function::of(2, logic::less),
        "<=" => Function::of(2, logic::at_most),
        ">" => Function::of(2, logic::greater),
        ">=" => Function::of(2, logic::at_least),
        "===" => Function::of(2, is_case),
        "=~" => Function::of(2, position_of_match),
        "+" => Function::of(2, overloaded::add),
        "-" => Function::of(2, subtract),
        "*" => Function::of(2, multiply),
        "/" => Function::of(2, numbers::divide_by_type),
        "%" => Function::of(2, overloaded::percent),
        "**" => Function::of(2, numbers::power),
        "<<" => Function::of(2, shift),
        "|" => Function::of(2, |machine, given| {
            given.members(0).and(lists::union(machine, given))
        }),
        "&" => Function::of(2, lists::intersection),
        ".." => Function::of(2, |machine, given| range(machine, given, 1.0)),
        "..." => Function::of(2, |machine, given| range(machine, given, 0.0)),
        "[]" => Function::variadic(subscripts),
        "[]=" => Function::variadic(store).selecting(),
        _ => return None,
    })
}

/// A regular expression, or text that stands for itself.
pub fn pattern(value: &Value) -> Option<String> {
    match value {
        Value::Regex(pattern) => Some(patterns::by_line(pattern)),
        _ => value.as_str().map(patterns::literally),
    }
}

pub fn is_a(value: &Value, class: &Value) -> Option<bool> {
    if value.is_unknown() {
        return None;
    }
    Some(match class.as_type()?.name.as_str() {
        "array" => value.is_list(),
        "hash" => value.is_map(),
        "string" => value.is_text(),
        "integer" => matches!(value, Value::Number(.., Numeric::Integer)),
        "float" => matches!(value, Value::Number(.., Numeric::Float)),
        "numeric" => value.is_number(),
        _ => return None,
    })
}

/// Takes an option of a `case` and its subject. A list is a range, or several options.
fn is_case(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let subject = given.known(1)?;
    let answer = match given.subject() {
        class @ Value::Type(_) => is_a(subject, class),
        Value::Regex(_) if !subject.is_text() => Some(false),
        regex @ Value::Regex(_) => patterns::is_match(machine, subject, &pattern(regex)?),
        list @ Value::List(_) => any_holds([list.equals(subject), list.contains(subject)]),
        option => equals(option, subject),
    };
    answer.map(Value::Bool)
}

fn position_of_match(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let (subject, regex) = match given.all {
        [regex @ Value::Regex(_), subject] | [subject, regex @ Value::Regex(_)] => (subject, regex),
        _ => return None,
    };
    if subject.is_null() {
        return Some(Value::Null);
    }
    let text = subject.known_text()?;
    let Some(found) = patterns::matches(machine, text, &pattern(regex)?, Occurrences::First)?.pop()
    else {
        return Some(Value::Null);
    };
    Some(Value::count(
        text.as_str()[..found.get_match()?.start()].chars().count(),
    ))
}

fn subtract(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_list() {
        lists::difference(machine, given)
    } else {
        numbers::subtract(machine, given)
    }
}

fn multiply(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.all {
        [Value::Text(_), _] => text::repeat(machine, given),
        [Value::List(_), Value::Text(_)] => text::join_flat(machine, given),
        _ => numbers::multiply(machine, given),
    }
}

pub fn shift(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::List(_) => lists::append(machine, given),
        Value::Text(_) if !given.at(1).is_number() => text::concatenate(machine, given),
        _ => None,
    }
}

fn range(machine: &mut Machine, given: Arguments, past_the_end: f64) -> Option<Value> {
    if !given.all.iter().all(Value::is_number) {
        return None;
    }
    numbers::stepped(
        machine,
        given.number(0)?..given.number(1)? + past_the_end,
        1.0,
        given,
    )
}

fn subscripts(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let mut value = given.subject().clone();
    for key in given.rest() {
        value = match (&value, key) {
            (Value::Text(_), Value::Text(_) | Value::Regex(_)) => {
                patterns::first_match(machine, &value, &pattern(key)?)?.item(0)
            }
            (Value::Type(_), _) => return None,
            _ => value.index(key),
        };
    }
    Some(value)
}

pub fn counted(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.number(2)? < 0.0 {
        Some(Value::Null)
    } else {
        lists::counted(machine, given)
    }
}

/// `subject[from..to]`
pub fn slice_through(_: &mut Machine, given: Arguments) -> Option<Value> {
    let last = given.number_or(2, -1.0)?;
    slice(given, if last == -1.0 { f64::MAX } else { last + 1.0 })
}

/// `subject[from...to]`
pub fn slice_until(_: &mut Machine, given: Arguments) -> Option<Value> {
    slice(given, given.number_or(2, f64::MAX)?)
}

fn slice(given: Arguments, end: f64) -> Option<Value> {
    let start = given.number(1)?;
    if start.abs() > given.subject().length()? as f64 {
        return Some(Value::Null);
    }
    lists::between(given.subject(), start..end)
}

/// Takes a hash, keys and a value. Chef's attributes make the hashes on the way.
fn store(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let (value, keys) = given.rest().split_last()?;
    store_below(machine, given.subject(), keys, value)?;
    Some(value.clone())
}

fn store_below(machine: &mut Machine, holder: &Value, keys: &[Value], value: &Value) -> Option<()> {
    let (key, further) = keys.split_first()?;
    let is_certain = !matches!(holder, Value::Either(_)) && !matches!(key, Value::Either(_));
    for map in holder.alternatives().iter().filter_map(Value::as_map) {
        for key in key.alternatives() {
            if !machine.budget.step() {
                return None;
            }
            let old = map.get(key.text().as_str());
            if further.is_empty() {
                let kept =
                    (!is_certain).then(|| map.look_up(key.text().as_str()).missing_as_null());
                maps::store(
                    machine,
                    map,
                    key,
                    Value::either(kept.into_iter().chain([value.clone()])),
                );
                continue;
            }
            let inner = old.unwrap_or_else(|| Map::default().into());
            if map.get(key.text().as_str()).is_none() {
                machine.store(map, key.text().into(), inner.clone());
            }
            store_below(machine, &inner, further, value)?;
        }
    }
    Some(())
}
