//! Strategic-merge patches and JSON patches.

use super::build::Object;
use crate::lang::Value;
use crate::text::budget::Budget;
use foldhash::{HashMap, HashSet};

/// Copying this many values takes about as long as one step.
pub const VALUES_PER_STEP: usize = 16;

/// Whether the `metadata.name` of a strategic-merge patch only finds its object, or also renames it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameChange {
    Allowed,
    Ignored,
}

/// The operation of a JSON patch whose path does not exist.
pub struct FailedOperation(pub Value);

pub fn apply(
    patch: &Value,
    name_change: NameChange,
    object: &mut Object,
    budget: &mut Budget,
) -> Result<(), FailedOperation> {
    object.is_changed = true;
    object.is_deleted = is_deletion(patch);
    if object.is_deleted || !budget.steps(1 + patch.weight() / VALUES_PER_STEP) {
        return Ok(());
    }
    if let Value::Map(changes) = patch.deep_copy() {
        if name_change == NameChange::Ignored {
            changes.child("metadata").remove("name");
        }
        changes.remove("kind");
        changes.remove("apiVersion");
        object.value = merged(&object.value, &Value::Map(changes), "", budget);
    }
    for operation in patch.items() {
        match operated(&object.value, operation, budget) {
            Some(value) => object.value = value,
            None if budget.spent().is_some() => break,
            None => return Err(FailedOperation(operation.clone())),
        }
    }
    let name = object.value.string_at("metadata.name");
    if !object.names.contains(&name) {
        object.names.push(name);
    }
    Ok(())
}

fn is_deletion(change: &Value) -> bool {
    change.string_at("$patch") == "delete"
}

/// The items of these lists are merged by this key. Other lists are replaced.
fn merge_key(list: &str) -> Option<&'static str> {
    Some(match list {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" => "name",
        "volumeMounts" => "mountPath",
        "ports" => "containerPort",
        _ => return None,
    })
}

/// `field` is the key under which both stand.
fn merged(old: &Value, patch: &Value, field: &str, budget: &mut Budget) -> Value {
    if let (Value::List(items), Value::List(changes)) = (old, patch)
        && let Some(key) = merge_key(field)
        && changes.iter().all(|change| !change.get(key).is_null())
        && budget.steps(items.len())
    {
        return merged_list(items, changes, key, budget);
    }
    let Value::Map(changes) = patch else {
        return patch.clone();
    };
    let is_replaced = changes.remove("$patch").is_some();
    let map = match old.as_map() {
        Some(map) if !is_replaced => map.clone(),
        _ => Default::default(),
    };
    for (key, change) in changes.entries() {
        if change.is_null() || is_deletion(&change) {
            map.remove(key.as_str());
            continue;
        }
        let value = merged(
            &map.get(key.as_str()).unwrap_or_default(),
            &change,
            key.as_str(),
            budget,
        );
        map.insert(key, value);
    }
    Value::Map(map)
}

/// kustomize puts the patched items first.
fn merged_list(items: &[Value], changes: &[Value], key: &str, budget: &mut Budget) -> Value {
    let identity = |item: &Value| item.string_at(key);
    let by_identity: HashMap<_, _> = items
        .iter()
        .rev()
        .map(|item| (identity(item), item))
        .collect();
    let mut result = Vec::new();
    for change in changes.iter().filter(|change| !is_deletion(change)) {
        let old = by_identity
            .get(&identity(change))
            .copied()
            .unwrap_or(&Value::Null);
        result.push(merged(old, change, "", budget));
    }
    let changed: HashSet<_> = changes.iter().map(identity).collect();
    result.extend(
        items
            .iter()
            .filter(|item| !changed.contains(&identity(item)))
            .cloned(),
    );
    Value::from_iter(result)
}

#[derive(Clone, Copy)]
enum Operation<'v> {
    Add(&'v Value),
    Replace(&'v Value),
    Remove,
}

/// The steps of a JSON pointer.
fn steps(pointer: &str) -> Vec<String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}

fn operated(object: &Value, written: &Value, budget: &mut Budget) -> Option<Value> {
    let path = steps(&written.string_at("path"));
    let from = steps(&written.string_at("from"));
    let source = if from.is_empty() {
        written.get("value")
    } else {
        from.iter().fold(object.clone(), |value, step| {
            value.index(&step.as_str().into())
        })
    };
    // Copying a part of an object into itself doubles it each time.
    if !budget.steps(1 + source.weight()) {
        return None;
    }
    let value = source.deep_copy();
    match written.string_at("op").as_str() {
        "test" => Some(object.clone()),
        "remove" => edited(object, &path, Operation::Remove, budget),
        "add" | "copy" => edited(object, &path, Operation::Add(&value), budget),
        "move" => {
            let without = edited(object, &from, Operation::Remove, budget)?;
            edited(&without, &path, Operation::Add(&value), budget)
        }
        _ => edited(object, &path, Operation::Replace(&value), budget),
    }
}

fn edited(
    old: &Value,
    steps: &[String],
    operation: Operation,
    budget: &mut Budget,
) -> Option<Value> {
    let Some((step, rest)) = steps.split_first() else {
        return Some(match operation {
            Operation::Add(new) | Operation::Replace(new) => new.clone(),
            Operation::Remove => Value::Null,
        });
    };
    if let Value::Map(map) = old {
        match (rest, operation) {
            ([], Operation::Remove) => _ = map.remove(step)?,
            // kustomize lets `replace` add a key to a map that exists.
            ([], Operation::Add(new) | Operation::Replace(new)) => map.set(step, new.clone()),
            _ => map.set(step, edited(&map.get(step)?, rest, operation, budget)?),
        }
        return Some(old.clone());
    }
    let Value::List(items) = old else { return None };
    if !budget.steps(items.len() / VALUES_PER_STEP) {
        return None;
    }
    let mut items = items.to_vec();
    let inserts = rest.is_empty() && matches!(operation, Operation::Add(_));
    let index = match step.strip_prefix('-') {
        Some("") => items.len(),
        Some(back) => (items.len() + usize::from(inserts)).checked_sub(back.parse().ok()?)?,
        None => step.parse().ok()?,
    };
    match (rest, operation) {
        ([], Operation::Add(new)) if index <= items.len() => items.insert(index, new.clone()),
        ([], Operation::Remove) if index < items.len() => _ = items.remove(index),
        _ => items[index] = edited(items.get(index)?, rest, operation, budget)?,
    }
    Some(Value::from_iter(items))
}
