//! Functions on maps. Those that change one in place do so through the machine.

use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::{Member, MergeDepth};
use crate::lang::{Map, Value};
use crate::text::Traced;
use std::sync::Arc;

/// A list with one item for each entry.
pub fn listed(map: &Map, item: impl Fn(Value, Value) -> Value) -> Value {
    let members = map.all_members().into_iter();
    members
        .map(|(key, member)| member.with_value(item(Value::Text(key), member.value.clone())))
        .collect()
}

pub fn keys(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(listed(given.map(0)?, |key, _| key))
}

pub fn values(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(listed(given.map(0)?, |_, value| value))
}

pub fn pairs(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(listed(given.map(0)?, Value::pair))
}

pub fn sorted_pairs(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(listed(&given.map(0)?.sorted(), Value::pair))
}

/// `entry` takes an item apart. An item that is not known at all leaves the rest of the map unknown.
pub fn from_members(members: Vec<Member>, entry: impl Fn(&Value) -> (Value, Value)) -> Map {
    let map = Map::default();
    for member in members {
        if let Value::Unknown(hole) = &member.value {
            map.set_rest(Some(hole.supplied()));
            continue;
        }
        let (key, value) = entry(&member.value);
        map.overlay(key.text().into(), member.with_value(value));
    }
    map
}

pub fn from_pairs(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(from_members(given.members(0)?, |pair| (pair.item(0), pair.item(1))).into())
}

/// Keys and values in turn.
pub fn from_alternating(items: &[Value]) -> Map {
    let entry = |pair: &[Value]| {
        (
            Arc::new(pair[0].text()),
            pair.get(1).cloned().unwrap_or_else(|| "".into()),
        )
    };
    items.chunks(2).map(entry).collect()
}

pub fn has_key(_: &mut Machine, given: Arguments) -> Option<Value> {
    given.map(0)?.has_key(given.at(1)).map(Value::Bool)
}

/// Takes a map, a key and what stands in for a key that is not there.
pub fn get_or(_: &mut Machine, given: Arguments) -> Option<Value> {
    let default = given.at(2).clone().missing_as_null();
    Some(
        given
            .subject()
            .subscript(given.at(1))
            .or_if_missing(&default),
    )
}

/// Follows keys and positions, and gives null where one is not there.
pub fn dig(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        given
            .rest()
            .iter()
            .fold(given.subject().clone(), |value, key| value.index(key)),
    )
}

fn named_keys(given: Arguments) -> Value {
    given.rest().iter().flat_map(Value::spread).collect()
}

pub fn only(_: &mut Machine, given: Arguments) -> Option<Value> {
    let names = named_keys(given);
    let kept = |key: &Arc<Traced>, member: Member| {
        member.kept_if(names.contains(&Value::Text(key.clone())), &names)
    };
    Some(given.map(0)?.filtered(kept).into())
}

pub fn without(_: &mut Machine, given: Arguments) -> Option<Value> {
    let names = named_keys(given);
    let stays = |key: &Arc<Traced>| Some(!names.contains(&Value::Text(key.clone()))?);
    Some(
        given
            .map(0)?
            .filtered(|key, member| member.kept_if(stays(key), &names))
            .into(),
    )
}

pub fn without_nulls(_: &mut Machine, given: Arguments) -> Option<Value> {
    let kept = |_: &Arc<Traced>, member: Member| {
        super::lists::compacted(vec![member], super::lists::is_not_null)
            .spread()
            .pop()
    };
    Some(given.map(0)?.filtered(kept).into())
}

/// A new map in which each wins over those before it.
pub fn merged(maps: &[Value], depth: MergeDepth) -> Option<Value> {
    if maps.iter().all(|map| matches!(map, Value::Unknown(_))) && !maps.is_empty() {
        return None;
    }
    let mut all = Value::Map(Map::default());
    for next in maps {
        let next = next.map_each(|one| {
            if one.is_null() {
                Map::default().into()
            } else {
                one.clone()
            }
        });
        if !next
            .alternatives()
            .iter()
            .all(|one| one.is_map() || one.is_unknown())
        {
            return None;
        }
        all = all.merged(&next, depth);
    }
    Some(all)
}

pub fn merge(_: &mut Machine, given: Arguments) -> Option<Value> {
    merged(given.all, MergeDepth::TopLevel)
}

pub fn deep_merge(_: &mut Machine, given: Arguments) -> Option<Value> {
    merged(given.all, MergeDepth::Deep)
}

/// Like `merge`, with the named arguments as the last map.
pub fn merge_with_named(_: &mut Machine, given: Arguments) -> Option<Value> {
    merged(
        &[given.all, &[given.named.clone().into()]].concat(),
        MergeDepth::TopLevel,
    )
}

/// One that shares its values with the subject.
pub fn shallow_copy(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        given
            .map(0)
            .map_or_else(|| given.subject().clone(), |map| map.copy().into()),
    )
}

pub fn deep_copy(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let copy = given.subject().deep_copy();
    machine.budget.steps(copy.weight() / 4).then_some(copy)
}

/// A key that is not known may be one that is there.
pub fn store(machine: &mut Machine, map: &Map, key: &Value, value: Value) {
    if let Value::Unknown(_) = key {
        for (own, member) in map.members().into_iter().filter(|(own, _)| !own.has_hole()) {
            let either = Value::either([member.value.clone(), value.clone()]);
            machine.store(map, own, member.with_value(either));
        }
    }
    machine.store(map, key.text().into(), value);
}

/// Takes a map, a key and a value, and gives the map.
pub fn set(machine: &mut Machine, given: Arguments) -> Option<Value> {
    store(machine, given.map(0)?, given.at(1), given.at(2).clone());
    Some(given.subject().clone())
}

/// Takes a map, a key and a default. It gives the value that was removed.
pub fn take(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let map = given.map(0)?;
    let removed = get_or(machine, given);
    let Value::Map(remaining) = without(machine, given.replaced(given.all.get(..2)?))? else {
        return None;
    };
    machine.overwrite(map, &remaining);
    removed
}

/// Merges the further and the named arguments into the subject, and gives that.
pub fn update(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let map = given.map(0)?;
    match merge_with_named(machine, given) {
        Some(Value::Map(content)) => machine.overwrite(map, &content),
        _ => return forget(machine, given),
    }
    Some(given.subject().clone())
}

/// For a change that is not modelled, after which nothing is known of the map.
pub fn forget(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let unknown = given.unknown(crate::text::Reason::NotModelled);
    machine.overwrite(given.map(0)?, &Map::default().with_rest(unknown.hole()));
    None
}
