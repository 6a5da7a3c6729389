//! Terraform's functions.

use super::Function;
use crate::lang::eval::library::Arguments;
use crate::lang::eval::{Invocation, Machine, product};
use crate::lang::{Map, Value, hcl};
use crate::text::Traced;

pub fn function(call: &Invocation) -> Option<Function> {
    Some(match call.name {
        "flatten" => |_, _, given| Some(flattened(given.0.first()?).into_iter().collect()),
        "lookup" => lookup,
        "merge" => merge,
        "regex" => {
            |machine, _, given| Some(matches(machine, given.0, 1)?.pop().unwrap_or_default())
        }
        "regexall" => {
            |machine, _, given| Some(matches(machine, given.0, usize::MAX)?.into_iter().collect())
        }
        "setproduct" => |machine, _, given| {
            product(
                machine,
                &given.0.iter().map(list).collect::<Option<Vec<_>>>()?,
            )
            .map(Value::from_iter)
        },
        "toset" => |_, _, given| Some(set_of(list(given.at(0))?)),
        hcl::OBJECT => |machine, _, given| object(machine, given.at(0), Value::either),
        hcl::GROUPS => |machine, _, given| object(machine, given.at(0), Value::from_iter),
        _ => return None,
    })
}

fn list(value: &Value) -> Option<&[Value]> {
    matches!(value, Value::List(_)).then(|| value.items())
}

/// Where a list is one of several, the items of all count, so that no job is lost.
fn flattened(lists: &Value) -> Vec<Value> {
    let is_list = |value: &Value| list(value).is_some();
    let opened = |item: Value| {
        if item.alternatives().iter().any(is_list) {
            Value::from_iter(item.alternatives().to_vec())
        } else {
            item
        }
    };
    lists
        .flattened()
        .into_iter()
        .map(opened)
        .collect::<Value>()
        .flattened()
}

/// The default stands in for a key that is missing, but not for a null.
fn lookup(_: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let (collection, key) = (given.known(0)?, given.0.get(1)?);
    let (found, default) = (collection.index(key), given.at(2).clone());
    Some(
        match collection.as_map().map(|_| collection.contains(key)) {
            Some(Some(true)) => found,
            Some(None) => Value::either([found, default]),
            _ => found.given().unwrap_or(default),
        },
    )
}

/// What is known is still the best evidence beside a map that is not. But with nothing known, it is not an empty map.
fn merge(_: &mut Machine, _: &Invocation, Arguments(maps): Arguments) -> Option<Value> {
    let merged = Map::from_iter(maps.iter().flat_map(Value::entries));
    (!merged.is_empty() || !maps.iter().any(Value::is_unknown)).then_some(Value::Map(merged))
}

/// Terraform refuses a key that comes twice without `...`, so such values belong to different alternatives.
fn object(
    machine: &mut Machine,
    pairs: &Value,
    combined: fn(Vec<Value>) -> Value,
) -> Option<Value> {
    let mut groups =
        indexmap::IndexMap::<String, (Traced, Vec<Value>), foldhash::fast::FixedState>::default();
    for pair in list(pairs)? {
        let [key, value] = pair.items() else { continue };
        let key = Some(key.text()).filter(|key| machine.budget.text(key.len()))?;
        groups
            .entry(key.as_str().into())
            .or_insert((key, Vec::new()))
            .1
            .push(value.clone());
    }
    Some(Value::Map(
        groups
            .into_values()
            .map(|(key, values)| (key.into(), combined(values)))
            .collect(),
    ))
}

/// Each match is its text, the list of its groups, or the map of its named groups.
fn matches(machine: &mut Machine, given: &[Value], most: usize) -> Option<Vec<Value>> {
    let [pattern, Value::Text(text)] = given else {
        return None;
    };
    let regex = machine.regex(pattern.as_str().filter(|_| !text.has_hole())?)?;
    let mut all = Vec::new();
    for found in regex.captures_iter(text.as_str()).take(most) {
        machine.budget.steps(found.group_len()).then_some(())?;
        let group = |index| {
            found
                .get_group(index)
                .map_or(Value::Null, |span| text.slice(span.range()).into())
        };
        let names = found
            .group_info()
            .pattern_names(found.pattern()?)
            .enumerate();
        let named = Map::of(names.filter_map(|(index, name)| Some((name?, group(index)))));
        all.push(match found.group_len() {
            1 => group(0),
            count if named.is_empty() => (1..count).map(group).collect(),
            _ => Value::Map(named),
        });
    }
    Some(all)
}

pub fn set_of(items: &[Value]) -> Value {
    let mut items = items.to_vec();
    items.sort_by(Value::order);
    items.dedup_by(|one, other| one.as_str().is_some() && one.as_str() == other.as_str());
    items.into_iter().collect()
}
