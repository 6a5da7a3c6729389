//! Sprig's functions on lists and maps.

use crate::lang::builtins::{lists, logic, maps};
use crate::lang::eval::{Arguments, Function, Machine};
use crate::lang::value::Member;
use crate::lang::{Map, Value};
use crate::text::{Hole, Reason};
use std::sync::Arc;

/// A map may hold itself.
const DEEPEST_MERGE: usize = 30;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "list" | "tuple" => {
            Function::variadic(|_, given| Some(given.all.iter().cloned().collect())).selecting()
        }
        "len" => Function::of(1, length),
        "index" => Function::variadic(maps::dig),
        "first" => Function::of(1, lists::first),
        "last" => Function::of(1, lists::last),
        "rest" => Function::of(1, |_, given| lists::between(given.subject(), 1.0..f64::MAX)),
        "initial" => Function::of(1, |_, given| lists::between(given.subject(), 0.0..-1.0)),
        "slice" => Function::of(3, slice),
        "reverse" => Function::of(1, lists::reverse),
        "append" | "push" => Function::of(2, lists::append),
        "prepend" => Function::of(2, lists::prepend),
        "concat" => Function::variadic(lists::concatenate),
        "compact" => Function::of(1, |_, given| {
            Some(lists::compacted(given.members(0)?, Value::is_filled))
        }),
        "uniq" => Function::of(1, lists::unique),
        "without" => Function::variadic(without),
        "has" => Function::of(2, logic::contains).subject_last(),
        "chunk" => Function::of(2, lists::chunks).subject_last(),
        "sortAlpha" => Function::of(1, sort_as_text),
        "dict" => Function::variadic(|_, given| Some(maps::from_alternating(given.all).into()))
            .selecting(),
        "get" => Function::of(2, get),
        "dig" => Function::variadic(dig).subject_last(),
        "pluck" => Function::variadic(pluck),
        "hasKey" => Function::of(2, has_key),
        "keys" => Function::variadic(keys),
        "values" => Function::of(1, maps::values),
        "pick" => Function::variadic(maps::only),
        "omit" => Function::variadic(maps::without),
        "deepCopy" => Function::of(1, maps::deep_copy),
        "set" => Function::of(3, maps::set).changing_map(),
        "unset" => Function::of(2, unset).changing_map(),
        "merge" => {
            Function::variadic(|machine, given| merge(machine, given, Winner::First)).changing_map()
        }
        "mergeOverwrite" => {
            Function::variadic(|machine, given| merge(machine, given, Winner::Last)).changing_map()
        }
        _ => return None,
    })
}

fn slice(_: &mut Machine, given: Arguments) -> Option<Value> {
    lists::between(
        given.subject(),
        given.number_or(1, 0.0)?..given.number_or(2, f64::MAX)?,
    )
}

fn without(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let unwanted = given.rest().iter().cloned().collect();
    lists::difference(
        machine,
        given.replaced(&[given.subject().clone(), unwanted]),
    )
}

fn sort_as_text(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let as_text = |member: Member| member.with_value(machine.text(&member.value).into());
    let texts = given.members(0)?.into_iter().map(as_text).collect();
    lists::sort(machine, given.replaced(&[texts]))
}

fn get(_: &mut Machine, given: Arguments) -> Option<Value> {
    // Sprig gives the empty text. That would be an empty schedule, where in fact the chart's installer supplies one.
    let unset = Value::unknown(given.at(1).text().as_str(), Reason::Unset, given.span);
    Some(given.subject().subscript(given.at(1)).or_if_missing(&unset))
}

/// Takes the map, keys and a default, which stands in only for a key that is missing.
fn dig(_: &mut Machine, given: Arguments) -> Option<Value> {
    let (default, keys) = given.rest().split_last()?;
    let found = keys
        .iter()
        .fold(given.subject().clone(), |value, key| value.subscript(key));
    Some(found.or_if_missing(default))
}

fn pluck(_: &mut Machine, given: Arguments) -> Option<Value> {
    let key = given.subject();
    let of_map = |map: &Value| Member::from(map.index(key)).kept_if(map.contains(key), map);
    Some(given.rest().iter().filter_map(of_map).collect())
}

fn has_key(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::Null => Some(false.into()),
        // Helm 4 drops a default that is null, and Helm 3 keeps it.
        map if matches!(map.subscript(given.at(1)), Value::Null) => None,
        _ => maps::has_key(machine, given),
    }
}

/// Text is measured in bytes.
fn length(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::Text(_) => Some(Value::count(given.str(0)?.len())),
        _ => logic::length(machine, given),
    }
}

fn keys(_: &mut Machine, given: Arguments) -> Option<Value> {
    let mut all = Vec::new();
    for map in given.all.iter().filter(|map| !map.is_null()) {
        all.extend(maps::listed(map.as_map()?, |key, _| key).spread());
    }
    Some(all.into_iter().collect())
}

fn unset(machine: &mut Machine, given: Arguments) -> Option<Value> {
    maps::take(machine, given)?;
    Some(given.subject().clone())
}

/// Which of two values for a key stays. An empty first one never does.
#[derive(Clone, Copy, PartialEq)]
enum Winner {
    First,
    Last,
}

/// It changes its first map in place, and the maps inside that.
fn merge(machine: &mut Machine, given: Arguments, winner: Winner) -> Option<Value> {
    let into = match given.subject() {
        Value::Map(map) => map.clone(),
        Value::Null => Map::default(),
        unknown => Map::default().with_rest(Some(unknown.hole()?.supplied())),
    };
    for source in given.rest() {
        merge_into(machine, &into, source, winner, 0);
    }
    Some(into.into())
}

fn merge_into(machine: &mut Machine, into: &Map, source: &Value, winner: Winner, depth: usize) {
    let unknown_entries = source.as_map().map_or_else(|| source.hole(), Map::rest);
    if let Some(hole) = &unknown_entries {
        merge_unknown(machine, into, &hole.supplied(), winner, depth);
    }
    for (key, new) in source.as_map().map(Map::members).unwrap_or_default() {
        if depth >= DEEPEST_MERGE || !machine.budget.step() {
            return;
        }
        let old = into.look_up(key.as_str());
        if let (Value::Map(inner), Value::Map(_), true) = (&old, &new.value, new.presence.is_sure())
        {
            merge_into(machine, inner, &new.value, winner, depth + 1);
            continue;
        }
        let value = match winner {
            Winner::First => {
                logic::first_where(std::slice::from_ref(&old), &new.value, Value::is_filled)
            }
            Winner::Last if new.value.alternatives().iter().any(Value::is_map) => {
                old.merged_with(&new.value)
            }
            Winner::Last => new.value.clone(),
        };
        let member = match into.member(key.as_str()) {
            Some(earlier) if !new.presence.is_sure() => {
                earlier.with_value(Value::either([earlier.value.clone(), value]))
            }
            _ => new.with_value(value),
        };
        machine.store(into, key, member);
    }
}

fn merge_unknown(
    machine: &mut Machine,
    into: &Map,
    hole: &Arc<Hole>,
    winner: Winner,
    depth: usize,
) {
    for (key, member) in into.members() {
        if depth >= DEEPEST_MERGE || !machine.budget.step() {
            break;
        }
        let under_key = hole.part(key.as_str());
        match &member.value {
            Value::Map(inner) => merge_unknown(machine, inner, &under_key, winner, depth + 1),
            kept if winner == Winner::First && kept.is_filled() == Some(true) => {}
            other => machine.store(
                into,
                key,
                member.with_value(other.perhaps_replaced(&under_key)),
            ),
        }
    }
    machine.open(into, Some(hole.clone()));
}
