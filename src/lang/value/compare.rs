//! Truth, equality and order. `None` is an answer that depends on something unknown.

use super::walk::Fuel;
use super::{Map, Member, Value};
use crate::text::Origin;
use std::cmp::Ordering;

/// Three-valued `or`.
pub fn any_holds(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut verdict = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => verdict = None,
        }
    }
    verdict
}

/// Three-valued `and`.
pub fn all_hold(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let fails = any_holds(answers.into_iter().map(|answer| Some(!answer?)))?;
    Some(!fails)
}

impl Member {
    /// Whether it is there and passes a test.
    pub fn is_there_and(&self, answer: Option<bool>) -> Option<bool> {
        all_hold([self.presence.is_sure().then_some(true), answer])
    }
}

impl Map {
    pub fn has_key(&self, key: &Value) -> Option<bool> {
        let known = key.as_str().map(|key| self.member(key));
        match known {
            Some(Some(member)) => member.is_there_and(Some(true)),
            _ if self.hidden_keys().is_some() => None,
            Some(None) => Some(false),
            None => self.is_empty().then_some(false),
        }
    }
}

impl Value {
    /// The answer that every alternative gives.
    fn agreed(&self, mut ask: impl FnMut(&Value) -> Option<bool>) -> Option<bool> {
        let (first, others) = self.alternatives().split_first()?;
        let answer = ask(first)?;
        others
            .iter()
            .all(|other| ask(other) == Some(answer))
            .then_some(answer)
    }

    /// As Go templates and Jinja have it: zero and everything empty are false.
    pub fn is_filled(&self) -> Option<bool> {
        let is_there = |member: &Member| member.is_there_and(Some(true));
        self.agreed(|value| match value {
            Value::Null | Value::Missing => Some(false),
            Value::Bool(truth) => Some(*truth),
            Value::Number(number, ..) => Some(*number != 0.0),
            Value::Text(text) if text.has_hole() => {
                let mut pieces = text.map().origins(0..text.len());
                pieces
                    .any(|(range, origin)| !range.is_empty() && !matches!(origin, Origin::Hole(_)))
                    .then_some(true)
            }
            Value::Text(text) => Some(!text.is_empty()),
            Value::List(list) => any_holds(list.members().map(|member| is_there(&member))),
            Value::Map(map) if map.doubt().is_none() => Some(!map.is_empty()),
            Value::Map(map) => {
                any_holds(map.all_members().iter().map(|(_, member)| is_there(member)))
            }
            Value::Regex(_) | Value::Type(_) => Some(true),
            Value::Unknown(_) | Value::Either(_) => None,
        })
    }

    /// As Ruby and Puppet have it: only null and false are false.
    pub fn is_set(&self) -> Option<bool> {
        self.agreed(|value| match value {
            Value::Unknown(_) => None,
            _ => Some(!matches!(
                value,
                Value::Null | Value::Missing | Value::Bool(false)
            )),
        })
    }

    pub fn equals(&self, other: &Value) -> Option<bool> {
        self.equals_by(other, |one, other| one == other)
    }

    /// With a language's own comparison of text.
    pub fn equals_by(&self, other: &Value, same_text: fn(&str, &str) -> bool) -> Option<bool> {
        Equality {
            same_text,
            fuel: Fuel::full(),
        }
        .of(self, other, 0)
    }

    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Text(_), Value::Text(_)) => Some(self.as_str()?.cmp(other.as_str()?)),
            _ => self.as_number()?.partial_cmp(&other.as_number()?),
        }
    }

    /// An order for sorting. Text is sorted as text, also where it spells a number.
    pub fn order(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Number(one, ..), Value::Number(other, ..)) => one.total_cmp(other),
            _ => (!self.is_number(), self.as_str()).cmp(&(!other.is_number(), other.as_str())),
        }
    }

    /// Whether it is an item of a list, a key of a map or a part of a text.
    pub fn contains(&self, part: &Value) -> Option<bool> {
        self.agreed(|whole| match whole {
            Value::List(list) => any_holds(
                list.members()
                    .map(|member| member.is_there_and(member.value.equals(part))),
            ),
            Value::Map(map) => map.has_key(part),
            Value::Text(text) => {
                let part = part.as_str()?;
                let is_known =
                    |at: usize| text.map().holes_in(at..at + part.len()).next().is_none();
                let is_found = text
                    .as_str()
                    .match_indices(part)
                    .any(|(at, _)| is_known(at));
                (is_found || !text.has_hole()).then_some(is_found)
            }
            Value::Null => Some(false),
            _ => None,
        })
    }
}

struct Equality {
    same_text: fn(&str, &str) -> bool,
    fuel: Fuel,
}

impl Equality {
    fn of(&mut self, one: &Value, other: &Value, depth: usize) -> Option<bool> {
        one.agreed(|one| other.agreed(|other| self.of_alternatives(one, other, depth)))
    }

    fn of_alternatives(&mut self, one: &Value, other: &Value, depth: usize) -> Option<bool> {
        if one.is_unknown() || other.is_unknown() || !self.fuel.burn(depth) {
            return None;
        }
        match (one, other) {
            (Value::Null, Value::Null) | (Value::Missing, Value::Missing) => Some(true),
            (Value::Bool(one), Value::Bool(other)) => Some(one == other),
            (Value::Number(one, ..), Value::Number(other, ..)) => Some(one == other),
            (Value::Text(_), Value::Text(_)) => match (one.as_str(), other.as_str()) {
                (Some(one), Some(other)) => Some((self.same_text)(one, other)),
                _ => differ_in_being_empty(one, other),
            },
            (Value::List(_), Value::List(_)) | (Value::Map(_), Value::Map(_)) => {
                match one.length().zip(other.length()) {
                    Some((length, other_length)) if length == other_length => {
                        self.of_parts(one, other, depth)
                    }
                    Some(_) => Some(false),
                    None => differ_in_being_empty(one, other),
                }
            }
            (Value::Regex(_), Value::Regex(_)) | (Value::Type(_), Value::Type(_)) => None,
            _ => Some(false),
        }
    }

    /// For two lists or two maps of the same length.
    fn of_parts(&mut self, one: &Value, other: &Value, depth: usize) -> Option<bool> {
        let items = one
            .items()
            .iter()
            .cloned()
            .zip(other.items().iter().cloned());
        let under_key = |key: &crate::text::Traced| other.subscript(&key.clone().into());
        let entries = one
            .entries()
            .into_iter()
            .map(|(key, value)| (value, under_key(&key)));
        all_hold(
            items
                .chain(entries)
                .map(|(one, other)| self.of(&one, &other, depth + 1)),
        )
    }
}

/// Of two values that are known only in part, that much may still be plain.
fn differ_in_being_empty(one: &Value, other: &Value) -> Option<bool> {
    (one.is_filled()? != other.is_filled()?).then_some(false)
}
