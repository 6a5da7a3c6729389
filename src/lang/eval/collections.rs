//! Functions on lists and maps.

use super::library::Arguments;
use super::{Invocation, Language, Machine};
use crate::lang::{Map, Value};

pub fn call(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    match given.at(0) {
        Value::Map(map) => on_map(machine, call, map, given),
        _ => None,
    }
    .or_else(|| on_any(machine, call, given))
    .or_else(|| on_list(machine, call, given.list(0)?, given))
}

fn pair(key: std::sync::Arc<crate::text::Traced>, value: Value) -> Value {
    Value::from_iter([Value::Text(key), value])
}

fn on_map(machine: &mut Machine, call: &Invocation, map: &Map, given: Arguments) -> Option<Value> {
    let entries = || {
        if machine.language == Language::Hcl {
            map.sorted_entries()
        } else {
            map.entries()
        }
        .into_iter()
    };
    let is_listed = |key: &str| {
        given
            .rest()
            .iter()
            .flat_map(Value::as_list)
            .any(|name| name.as_str() == Some(key))
    };
    Some(match call.name {
        "keys" | "list" => entries().map(|(key, _)| Value::Text(key)).collect(),
        "values" => entries().map(|(_, value)| value).collect(),
        "items" | "iteritems" | "to_a" => entries().map(|(key, value)| pair(key, value)).collect(),
        "dictsort" | "sort" => map
            .sorted_entries()
            .into_iter()
            .map(|(key, value)| pair(key, value))
            .collect(),
        "dict2items" => {
            let [key_name, value_name] = entry_names(call, given)?;
            let entry = |(key, value)| {
                Value::Map(Map::of([
                    (&*key_name, Value::Text(key)),
                    (&*value_name, value),
                ]))
            };
            entries().map(entry).collect()
        }
        "only" | "slice" => Value::Map(
            entries()
                .filter(|(key, _)| is_listed(key.as_str()))
                .collect(),
        ),
        "omit" | "delete" | "except" | "-" => Value::Map(
            entries()
                .filter(|(key, _)| !is_listed(key.as_str()))
                .collect(),
        ),
        "compact" | "delete_undef_values" => {
            Value::Map(entries().filter(|(_, value)| !value.is_null()).collect())
        }
        "to_h" | "to_hash" => given.at(0).clone(),
        "+" => merged(given, false)?,
        "set" | "[]=" => {
            machine.store(map, given.at(1).text().as_str(), given.at(2).clone());
            given.at(0).clone()
        }
        "store_at" => {
            let (value, keys) = given.rest().split_last()?;
            let (last, above) = keys
                .split_last()
                .filter(|_| keys.iter().all(|key| key.hole().is_none()))?;
            let inner = above
                .iter()
                .fold(map.clone(), |map, key| map.child(key.text().as_str()));
            machine.store(&inner, last.text().as_str(), value.clone());
            value.clone()
        }
        "unset" | "pop" => {
            let removed = map.remove(given.str(1)?);
            if call.name == "pop" {
                removed.unwrap_or_else(|| given.at(2).clone())
            } else {
                given.at(0).clone()
            }
        }
        "update" | "merge!" => {
            map.extend(given.at(1));
            given.at(0).clone()
        }
        _ => return None,
    })
}

/// What `dict2items` and `items2dict` call the two parts of an entry.
fn entry_names(call: &Invocation, given: Arguments) -> Option<[String; 2]> {
    let name = |part: &str, index: usize| {
        let name = call
            .named
            .get(&format!("{part}_name"))
            .or(given.0.get(index).cloned());
        name.map_or(Some(part.into()), |name| name.as_str().map(String::from))
    };
    Some([name("key", 1)?, name("value", 2)?])
}

/// The items from one position up to another. A negative position counts from the end.
pub fn between(items: &[Value], from: f64, to: f64) -> Value {
    let position = |at: f64| if at < 0.0 { at + items.len() as f64 } else { at } as usize;
    items
        .iter()
        .take(position(to))
        .skip(position(from))
        .cloned()
        .collect()
}

/// Each way to take one item from each list.
pub fn product(machine: &mut Machine, lists: &[&[Value]]) -> Option<Vec<Value>> {
    let mut rows = vec![Vec::new()];
    for items in lists {
        machine
            .budget
            .list(
                rows.len()
                    .saturating_mul(items.len())
                    .saturating_mul(lists.len()),
            )
            .then_some(())?;
        let extended = |row: Vec<Value>| {
            items
                .iter()
                .map(move |item| [&row[..], std::slice::from_ref(item)].concat())
        };
        rows = rows.into_iter().flat_map(extended).collect();
    }
    Some(rows.into_iter().map(Value::from_iter).collect())
}

fn merged(given: Arguments, is_deep: bool) -> Option<Value> {
    let mut maps = given.0.iter().flat_map(Value::as_list);
    // What a map of unknown content may override cannot be told, but what is known is still the best evidence.
    maps.clone().any(|map| !map.is_unknown()).then_some(())?;
    let first = Value::Map(Map::default());
    maps.try_fold(first, |merged, next| match next {
        Value::Map(_) if is_deep => Some(merged.merged_with(next)),
        _ => {
            merged.as_map()?.extend(next);
            Some(merged)
        }
    })
}

fn on_any(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let subject = given.at(0);
    Some(match call.name {
        "length" | "size" | "count" if given.0.len() == 1 => Value::count(subject.length()?),
        "get" | "fetch" => subject
            .index(given.at(1))
            .given()
            .unwrap_or_else(|| call.option("default", 2)),
        "dig" => given
            .rest()
            .iter()
            .fold(subject.clone(), |value, key| value.index(key)),
        "merge" | "combine" => merged(
            given,
            call.named
                .get("recursive")
                .is_some_and(|on| on.is_filled() == Some(true)),
        )?,
        "deep_merge" => merged(given, true)?,
        "copy" | "dup" | "clone" => {
            let copy = subject.deep_copy();
            machine.budget.steps(copy.weight() / 4).then_some(copy)?
        }
        "Array" | "any2array" => given.known(0)?.as_list().iter().cloned().collect(),
        "flatten" => given.0.iter().flat_map(Value::flattened).collect(),
        _ => return None,
    })
}

fn on_list(
    machine: &mut Machine,
    call: &Invocation,
    items: &[Value],
    given: Arguments,
) -> Option<Value> {
    let all = || items.iter().cloned();
    let others = || given.rest().iter().flat_map(Value::as_list);
    let is_among_others = |item: &Value| others().any(|other| other.equals(item) == Some(true));
    let is_quadratic = matches!(
        call.name,
        "without" | "difference" | "-" | "intersection" | "intersect"
    );
    machine
        .budget
        .steps(if is_quadratic {
            items.len().saturating_mul(others().count())
        } else {
            0
        })
        .then_some(())?;
    Some(match call.name {
        "list" | "tolist" | "to_a" => all().collect(),
        "keys" | "values" | "items" | "dict2items" if items.is_empty() => Value::from_iter([]),
        "first" | "one" if given.0.len() == 1 => items.first().cloned().unwrap_or_default(),
        "last" if given.0.len() == 1 => items.last().cloned().unwrap_or_default(),
        "rest" => all().skip(1).collect(),
        "initial" => all().take(items.len().saturating_sub(1)).collect(),
        "element" => items
            .get((given.number(1)? as usize).checked_rem(items.len())?)?
            .clone(),
        "slice" => between(
            items,
            given.number(1).unwrap_or(0.0),
            given.number(2).unwrap_or(f64::MAX),
        ),
        "reverse" => all().rev().collect(),
        "compact" | "delete_undef_values" => {
            let is_kept = |item: &Value| match machine.language {
                Language::GoTemplate | Language::Hcl => item.is_filled() != Some(false),
                _ => !item.is_null(),
            };
            all().filter(is_kept).collect()
        }
        "append" | "push" | "<<" => all().chain(given.rest().iter().cloned()).collect(),
        "prepend" => given.rest().iter().cloned().chain(all()).collect(),
        "+" | "concat" | "extend"
            if matches!(given.at(0), Value::List(_)) || call.name == "concat" =>
        {
            all().chain(others().cloned()).collect()
        }
        "without" | "difference" | "delete" | "-" if matches!(given.at(0), Value::List(_)) => {
            all().filter(|item| !is_among_others(item)).collect()
        }
        "intersection" | "intersect" => all().filter(is_among_others).collect(),
        "unique" | "uniq" | "distinct" | "union" => {
            let mut seen = foldhash::HashSet::default();
            let others = others().filter(|_| call.name == "union").cloned();
            all()
                .chain(others)
                .filter(|item| {
                    machine.budget.steps(item.weight() / 4)
                        && seen.insert(item.text().as_str().to_owned())
                })
                .collect()
        }
        "sort" => {
            let mut sorted = Vec::from_iter(all());
            sorted.sort_by(Value::order);
            sorted.into_iter().collect()
        }
        "product" => {
            let lists = (0..given.0.len())
                .map(|index| given.list(index))
                .collect::<Option<Vec<_>>>()?;
            product(machine, &lists)?.into_iter().collect()
        }
        "zip" => all()
            .zip(given.list(1)?)
            .map(|(item, other)| Value::from_iter([item, other.clone()]))
            .collect(),
        "zipmap" => Value::Map(
            items
                .iter()
                .zip(given.list(1)?)
                .map(|(key, value)| (key.text().into(), value.clone()))
                .collect(),
        ),
        "Hash" if !matches!(items.first(), Some(Value::List(_))) => Value::Map(
            items
                .chunks_exact(2)
                .map(|pair| (pair[0].text().into(), pair[1].clone()))
                .collect(),
        ),
        "to_h" | "Hash" => Value::Map(
            items
                .iter()
                .map(|pair| {
                    (
                        pair.index(&Value::count(0)).text().into(),
                        pair.index(&Value::count(1)),
                    )
                })
                .collect(),
        ),
        "items2dict" => {
            let [key, value] = entry_names(call, given)?;
            Value::Map(
                items
                    .iter()
                    .map(|item| (item.get(&key).text().into(), item.get(&value)))
                    .collect(),
            )
        }
        "index" => Value::count(
            items
                .iter()
                .position(|item| item.equals(given.at(1)) == Some(true))?,
        ),
        _ => return None,
    })
}
