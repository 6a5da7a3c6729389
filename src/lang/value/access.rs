//! Taking a part of a value.

use super::{Map, Value};
use crate::text::{Reason, Traced};
use std::sync::Arc;

impl Map {
    /// All that may stand under a key.
    pub fn look_up(&self, key: &str) -> Value {
        let Some(member) = self.member(key) else {
            return self
                .hidden_keys()
                .map_or(Value::Missing, |hole| Value::Unknown(hole.part(key)));
        };
        if member.presence.is_sure() {
            return member.value;
        }
        // A hole rather than null: two keys that one branch sets are missing together or not at all, and a job that
        // mixed the one with the absence of the other would be made up.
        let otherwise = match self.hidden_keys() {
            Some(hole) => Value::Unknown(hole.part(key)),
            None => Value::unknown(key, Reason::MaybeUnset, member.value.span()),
        };
        Value::either([member.value, otherwise])
    }
}

impl Value {
    /// Every known entry that a map may have.
    pub fn entries(&self) -> Vec<(Arc<Traced>, Value)> {
        self.as_map().map(Map::entries).unwrap_or_default()
    }

    /// Null if there is no such key. A part of something unknown is unknown.
    pub fn get(&self, key: &str) -> Value {
        self.look_up(key).missing_as_null()
    }

    /// Like `get`, with `Missing` for a key that is not there.
    pub fn look_up(&self, key: &str) -> Value {
        self.map_each(|value| match value {
            Value::Map(map) => map.look_up(key),
            Value::Unknown(hole) => Value::Unknown(hole.part(key)),
            _ => Value::Missing,
        })
    }

    pub fn missing_as_null(self) -> Value {
        match self {
            Value::Missing => Value::Null,
            Value::Either(_) => self.map_each(|one| one.clone().missing_as_null()),
            _ => self,
        }
    }

    /// With a default in place of each alternative that is `Missing`, or that nothing sets.
    pub fn or_if_missing(&self, default: &Value) -> Value {
        self.map_each(|one| match one {
            Value::Missing => default.clone(),
            _ if one.is_unset() => default.clone(),
            _ => one.clone(),
        })
    }

    /// Follows keys joined by dots.
    pub fn at(&self, path: &str) -> Value {
        path.split('.')
            .fold(self.clone(), |value, key| value.get(key))
    }

    /// The known text under a path, or else the empty one.
    pub fn string_at(&self, path: &str) -> String {
        self.at(path).as_str().unwrap_or_default().into()
    }

    /// `self[key]`, or null.
    pub fn index(&self, key: &Value) -> Value {
        self.subscript(key).missing_as_null()
    }

    pub fn item(&self, index: usize) -> Value {
        self.index(&Value::count(index))
    }

    /// `self[key]`, or `Missing`. A negative position counts from the end.
    pub fn subscript(&self, key: &Value) -> Value {
        if let Value::Either(_) = self {
            return self.map_each(|one| one.subscript(key));
        }
        if let Value::Either(_) = key {
            return key.map_each(|one| self.subscript(one));
        }
        match (self, key.as_str()) {
            (Value::List(_), Some(_)) => self.item_at(key),
            (Value::Text(_), _) if key.is_number() => self.character_at(key),
            (_, Some(name)) => self.look_up(name),
            (_, None) if matches!(key, Value::Bool(_)) => self.look_up(key.text().as_str()),
            (Value::Map(map), None) if key.hole().is_some() && !map.is_empty() => {
                any_value_of(map, key)
            }
            _ if key.is_null() => Value::Missing,
            _ => Value::unknown_from([self, key]),
        }
    }

    fn item_at(&self, position: &Value) -> Value {
        let Some(at) = position.as_number() else {
            return Value::Missing;
        };
        let Some(items) = self.exact_items() else {
            return Value::unknown_from([self]);
        };
        offset(at, items.len()).map_or(Value::Missing, |at| items[at].clone())
    }

    fn character_at(&self, position: &Value) -> Value {
        let (Some(text), Some(at)) = (self.known_text(), position.as_number()) else {
            return Value::unknown_from([self]);
        };
        let Some(at) = offset(at, text.as_str().chars().count()) else {
            return Value::Missing;
        };
        text.characters(at as f64, at as f64 + 1.0).into()
    }

    /// `None` unless it is known.
    pub fn length(&self) -> Option<usize> {
        match self {
            Value::Null | Value::Missing => Some(0),
            Value::List(list) => Some(list.exact()?.len()),
            Value::Map(map) => map.doubt().is_none().then(|| map.len()),
            _ => Some(self.as_str()?.chars().count()),
        }
    }
}

fn offset(position: f64, length: usize) -> Option<usize> {
    let from_start = if position < 0.0 {
        position + length as f64
    } else {
        position
    };
    (0.0..length as f64)
        .contains(&from_start)
        .then_some(from_start as usize)
}

/// A key that is not known may be any of the map's, or none of them.
fn any_value_of(map: &Map, key: &Value) -> Value {
    let otherwise = match map.hidden_keys() {
        Some(hole) => Value::Unknown(hole),
        None => Value::unknown(&key.why_unknown().name, Reason::MaybeUnset, key.span()),
    };
    Value::either(map.values().into_iter().chain([otherwise]))
}
