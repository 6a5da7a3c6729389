//! `replacements`: a field of one object is copied into fields of others.

use super::build::Object;
use super::patch::VALUES_PER_STEP;
use super::select::{NameIndex, Selector};
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::text::Traced;
use crate::text::budget::Budget;

pub fn apply(replacement: &Value, objects: &mut [Object], index: &NameIndex, budget: &mut Budget) {
    let given = replacement.get("sourceValue").given();
    let Some(new) =
        given.or_else(|| taken_from(&replacement.get("source"), objects, index, budget))
    else {
        return;
    };
    for target in replacement.get("targets").items() {
        let rejects = Vec::from_iter(
            target
                .get("reject")
                .items()
                .iter()
                .map(|reject| Selector::of(reject, budget)),
        );
        let selector = Selector::of(&target.get("select"), budget);
        let options = target.get("options");
        for position in index.select(&selector, objects, budget) {
            let object = &mut objects[position];
            if !budget.steps(rejects.len()) || rejects.iter().any(|reject| reject.selects(object)) {
                continue;
            }
            for path in target
                .get("fieldPaths")
                .items()
                .iter()
                .filter_map(Value::as_str)
            {
                object.value = replaced(&object.value, &steps(path), &new, &options, budget);
                object.is_changed = true;
            }
        }
    }
}

/// `a.[name=b].c.[d.e]`
fn steps(path: &str) -> Vec<&str> {
    super::split_outside(path, '.')
        .map(|step| step.trim_matches(['[', ']']))
        .collect()
}

fn is_meant(step: &str, index: usize, item: &Value) -> bool {
    step == "*"
        || step.parse() == Ok(index)
        || step
            .split_once('=')
            .is_some_and(|(key, value)| item.get(key).as_str() == Some(value))
}

/// The parts of a text between the delimiters of `options`, and which of them is meant.
fn parts(text: &Traced, options: &Value) -> Option<(Vec<Traced>, f64)> {
    let delimiter = options.string_at("delimiter");
    if delimiter.is_empty() {
        return None;
    }
    let parts = text
        .as_str()
        .split(&delimiter)
        .map(|part| text.part(part))
        .collect();
    Some((parts, options.get("index").as_number().unwrap_or(0.0)))
}

fn taken_from(
    source: &Value,
    objects: &[Object],
    index: &NameIndex,
    budget: &mut Budget,
) -> Option<Value> {
    if source.is_null() {
        return None;
    }
    let selector = Selector::of(source, budget);
    let mut field = objects[*index.select(&selector, objects, budget).first()?]
        .value
        .clone();
    let path = source.get("fieldPath");
    for step in steps(path.as_str().unwrap_or("metadata.name")) {
        let item = field
            .items()
            .iter()
            .enumerate()
            .find(|(position, item)| is_meant(step, *position, item));
        field = item.map_or(field.get(step), |(_, item)| item.clone());
    }
    let split = field
        .scalar()
        .and_then(|text| parts(text, &source.get("options")));
    let part = split.and_then(|(parts, position)| parts.get(position as usize).cloned());
    Some(part.map_or(field, Value::from))
}

fn replaced(
    old: &Value,
    steps: &[&str],
    new: &Value,
    options: &Value,
    budget: &mut Budget,
) -> Value {
    let Some((step, rest)) = steps.split_first() else {
        return new_field(old, new, options, budget);
    };
    if !budget.steps(old.items().len() / VALUES_PER_STEP) || !budget.enter() {
        return old.clone();
    }
    let result = if let Value::List(items) = old {
        let mut items = items.to_vec();
        for (_, item) in items
            .iter_mut()
            .enumerate()
            .filter(|(position, item)| is_meant(step, *position, item))
        {
            *item = replaced(item, rest, new, options, budget);
        }
        Value::from_iter(items)
    } else {
        let map: Map = old.as_map().cloned().unwrap_or_default();
        if map.get(step).is_some() || options.get("create").is_filled() == Some(true) {
            map.set(step, replaced(&old.get(step), rest, new, options, budget));
        }
        Value::Map(map)
    };
    budget.leave();
    result
}

fn new_field(old: &Value, new: &Value, options: &Value, budget: &mut Budget) -> Value {
    if !budget.steps(new.weight()) {
        return old.clone();
    }
    let Some((mut parts, position)) = parts(&old.text(), options) else {
        return typed_like(old, new);
    };
    match parts.get_mut(position as usize) {
        _ if position < 0.0 => parts.insert(0, new.text()),
        Some(part) => *part = new.text(),
        None => parts.push(new.text()),
    }
    let joined = Traced::join(&parts, &options.get("delimiter").text());
    if budget.copy(&joined) {
        joined.into()
    } else {
        old.clone()
    }
}

/// A text that replaces a number or a truth value takes its type.
fn typed_like(old: &Value, new: &Value) -> Value {
    match (old, new.scalar()) {
        (Value::Number(..) | Value::Bool(_) | Value::Null, Some(text))
            if !text.as_str().contains(' ') =>
        {
            value::parse(text, Flavor::Go)
        }
        _ => new.deep_copy(),
    }
}
