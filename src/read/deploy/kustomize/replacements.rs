//! `replacements`: a field of one object is copied into fields of others.

use super::build::Object;
use super::patch::selects;
use crate::lang::{Map, Value};
use crate::text::Traced;

/// `a.[name=b].c.[d.e]`
fn steps(path: &str) -> Vec<&str> {
    super::split_outside(path, '.').take(60).map(|step| step.trim_matches(['[', ']'])).collect()
}

fn is_meant(step: &str, index: usize, item: &Value) -> bool {
    step == "*"
        || step.parse() == Ok(index)
        || step.split_once('=').is_some_and(|(key, value)| item.get(key).as_str() == Some(value))
}

/// The parts of a text between the delimiters of `options`, and which of them is meant.
fn parts(text: &Traced, options: &Value) -> Option<(Vec<Traced>, f64)> {
    let delimiter = Some(options.string_at("delimiter")).filter(|delimiter| !delimiter.is_empty())?;
    Some((
        text.as_str().split(&delimiter).map(|part| text.part(part)).collect(),
        options.get("index").as_number().unwrap_or(0.0),
    ))
}

fn taken_from(source: &Value, objects: &[Object]) -> Option<Value> {
    let origin = objects.iter().find(|object| !source.is_null() && selects(source, object))?;
    let inner = |value: Value, step: &str| {
        let item = value.items().iter().enumerate().find(|(index, item)| is_meant(step, *index, item));
        item.map_or(value.get(step), |(_, item)| item.clone())
    };
    let path = source.get("fieldPath");
    let field = steps(path.as_str().unwrap_or("metadata.name")).into_iter().fold(origin.value.clone(), inner);
    let part =
        parts(&field.text(), &source.get("options")).and_then(|(parts, index)| parts.get(index as usize).cloned());
    Some(part.map_or(field, Value::from))
}

pub fn apply(replacement: &Value, objects: &mut [Object]) {
    let new = replacement.get("sourceValue").given().or_else(|| taken_from(&replacement.get("source"), objects));
    let Some(new) = new else { return };
    for target in replacement.get("targets").items() {
        let is_chosen = |object: &&mut Object| {
            selects(&target.get("select"), object)
                && !target.get("reject").items().iter().any(|reject| selects(reject, object))
        };
        for object in objects.iter_mut().filter(is_chosen) {
            for path in target.get("fieldPaths").items().iter().filter_map(Value::as_str) {
                object.value = replaced(&object.value, &steps(path), &new, &target.get("options"));
                object.is_changed = true;
            }
        }
    }
}

fn replaced(old: &Value, steps: &[&str], new: &Value, options: &Value) -> Value {
    let Some((step, rest)) = steps.split_first() else {
        let Some((mut parts, index)) = parts(&old.text(), options) else { return typed_like(old, new) };
        match parts.get_mut(index as usize).filter(|_| index >= 0.0) {
            Some(part) => *part = new.text(),
            None => parts.insert(if index < 0.0 { 0 } else { parts.len() }, new.text()),
        }
        return Traced::join(&parts, &options.get("delimiter").text()).into();
    };
    if let Value::List(items) = old {
        return items
            .iter()
            .enumerate()
            .map(
                |(index, item)| {
                    if is_meant(step, index, item) { replaced(item, rest, new, options) } else { item.clone() }
                },
            )
            .collect();
    }
    let map: Map = old.as_map().cloned().unwrap_or_default();
    if map.get(step).is_some() || options.get("create").is_filled() == Some(true) {
        map.set(step, replaced(&old.get(step), rest, new, options));
    }
    Value::Map(map)
}

/// A text that replaces a number or a truth value takes its type.
fn typed_like(old: &Value, new: &Value) -> Value {
    match (old, new.scalar()) {
        (Value::Number(..) | Value::Bool(_) | Value::Null, Some(text)) if !text.as_str().contains(' ') => {
            crate::lang::value::parse(text, crate::lang::value::Flavor::Go)
        }
        _ => new.deep_copy(),
    }
}
