//! Strategic-merge and JSON patches, and the selectors that choose their objects.

use super::build::Object;
use crate::lang::{Map, Value};
use regex_automata::meta::Regex;

/// The items of these lists are merged by this key. Other lists are replaced.
fn merge_key(list: &str) -> Option<&'static str> {
    Some(match list {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" => "name",
        "volumeMounts" => "mountPath",
        "ports" => "containerPort",
        _ => return None,
    })
}

pub fn selects(selector: &Value, object: &Object) -> bool {
    let is = |key: &str, values: &[String]| {
        selector.get(key).as_str().is_none_or(|pattern| {
            let is_pattern = pattern.contains(['*', '|', '[', '(', '+', '?', '^', '\\']);
            let regex = is_pattern
                .then(|| {
                    Regex::builder()
                        .configure(Regex::config().nfa_size_limit(Some(100_000)))
                        .build(&format!("^(?:{pattern})$"))
                        .ok()
                })
                .flatten();
            pattern.is_empty()
                || values
                    .iter()
                    .any(|value| value == pattern || regex.as_ref().is_some_and(|regex| regex.is_match(value)))
        })
    };
    let has = |key: &str, map: &str| {
        super::split_outside(&selector.string_at(key), ',').all(|term| meets(term.trim(), &object.value.at(map)))
    };
    let api = object.value.string_at("apiVersion");
    let (group, version) = api.split_once('/').unwrap_or(("", &api));
    let namespace = object.value.string_at("metadata.namespace");
    !object.is_deleted
        && is("kind", &[object.value.string_at("kind")])
        && is("name", &object.names)
        && is("group", &[group.into()])
        && is("version", &[version.into()])
        && (namespace.is_empty() || is("namespace", &[namespace]))
        && has("labelSelector", "metadata.labels")
        && has("annotationSelector", "metadata.annotations")
}

fn meets(term: &str, labels: &Value) -> bool {
    let is = |key: &str, value: &str| labels.get(key.trim()).text().as_str() == value.trim_start_matches('=').trim();
    let is_among = |key: &str, set: &str| set.trim_matches(['(', ')', ' ']).split(',').any(|value| is(key, value));
    match (term.split_once("!="), term.split_once('='), term.split_once(" notin "), term.split_once(" in ")) {
        (Some((key, value)), ..) => !is(key, value),
        (_, Some((key, value)), ..) => is(key, value),
        (_, _, Some((key, set)), _) => !is_among(key, set),
        (.., Some((key, set))) => is_among(key, set),
        _ => {
            term.is_empty()
                || term.strip_prefix('!').map_or(!labels.get(term).is_null(), |key| labels.get(key).is_null())
        }
    }
}

/// The error is the operation of a JSON patch that cannot be applied.
pub fn apply(patch: &Value, may_rename: bool, object: &mut Object) -> Result<(), Value> {
    object.is_changed = true;
    object.is_deleted = patch.string_at("$patch") == "delete";
    if let Some(map) = patch.deep_copy().as_map().filter(|_| !object.is_deleted) {
        if !may_rename {
            map.child("metadata").remove("name");
        }
        ["kind", "apiVersion"].iter().for_each(|key| drop(map.remove(key)));
        object.value = merged(&object.value, &Value::Map(map.clone()), "");
    }
    for operation in patch.items() {
        let steps = |key: &str| {
            Vec::from_iter(
                operation
                    .string_at(key)
                    .split('/')
                    .skip(1)
                    .take(60)
                    .map(|step| step.replace("~1", "/").replace("~0", "~")),
            )
        };
        let (kind, from) = (operation.string_at("op"), steps("from"));
        let value = if from.is_empty() {
            operation.get("value").deep_copy()
        } else {
            from.iter().fold(object.value.clone(), |value, step| value.index(&step.as_str().into())).deep_copy()
        };
        if kind == "move" {
            object.value = edited(&object.value, &from, "remove", &Value::Null).ok_or(operation.clone())?;
        }
        if kind != "test" {
            object.value = edited(&object.value, &steps("path"), &kind, &value).ok_or(operation.clone())?;
        }
    }
    let name = object.value.string_at("metadata.name");
    object.names.extend((!object.names.contains(&name)).then_some(name));
    Ok(())
}

fn merged(old: &Value, patch: &Value, key: &str) -> Value {
    match (old, patch, merge_key(key)) {
        (_, Value::Map(changes), _) => {
            let is_replaced = changes.remove("$patch").is_some();
            let map = old.as_map().filter(|_| !is_replaced).cloned().unwrap_or_default();
            for (key, change) in changes.entries() {
                match change.is_null() || change.string_at("$patch") == "delete" {
                    true => drop(map.remove(key.as_str())),
                    false => map
                        .insert(key.clone(), merged(&map.get(key.as_str()).unwrap_or_default(), &change, key.as_str())),
                }
            }
            Value::Map(map)
        }
        (Value::List(items), Value::List(changes), Some(name))
            if changes.iter().all(|change| !change.get(name).is_null()) && items.len() < 2_000 =>
        {
            let is_same = |one: &Value, other: &Value| one.get(name).equals(&other.get(name)) == Some(true);
            let kept = changes.iter().filter(|change| change.string_at("$patch") != "delete");
            let changed = kept.map(|change| {
                merged(items.iter().find(|item| is_same(item, change)).unwrap_or(&Value::Null), change, "")
            });
            changed
                .chain(items.iter().filter(|item| !changes.iter().any(|change| is_same(item, change))).cloned())
                .collect()
        }
        _ => patch.clone(),
    }
}

/// kustomize lets `replace` add a key to a map that exists.
fn edited(old: &Value, steps: &[String], kind: &str, new: &Value) -> Option<Value> {
    let Some((step, rest)) = steps.split_first() else { return Some(new.clone()) };
    if let Value::Map(map) = old {
        match (rest, kind) {
            ([], "remove") => drop(map.remove(step)?),
            ([], _) => Map::set(map, step, new.clone()),
            _ => map.set(step, edited(&map.get(step)?, rest, kind, new)?),
        }
        return Some(old.clone());
    }
    let Value::List(items) = old else { return None };
    let (mut items, index) = (
        items.to_vec(),
        match step.strip_prefix('-') {
            Some("") => items.len(),
            Some(back) => {
                (items.len() + usize::from(rest.is_empty() && kind == "add")).checked_sub(back.parse().ok()?)?
            }
            None => step.parse().ok()?,
        },
    );
    match (rest, kind) {
        ([], "add" | "move" | "copy") if index <= items.len() => items.insert(index, new.clone()),
        ([], "remove") if index < items.len() => drop(items.remove(index)),
        _ => items[index] = edited(items.get(index)?, rest, kind, new)?,
    }
    Some(items.into_iter().collect())
}
