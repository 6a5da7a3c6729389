//! Truth, equality and order. `None` is an answer that depends on something unknown.

use super::{Fuel, Value};

impl Value {
    fn agreed(&self, ask: impl Fn(&Value) -> Option<bool>) -> Option<bool> {
        self.alternatives()
            .iter()
            .map(ask)
            .reduce(|one, other| one.filter(|_| one == other))
            .flatten()
    }

    /// As Go templates and Jinja have it: zero and everything empty are false.
    pub fn is_filled(&self) -> Option<bool> {
        self.agreed(|value| match value {
            Value::Bool(truth) => Some(*truth),
            Value::Number(number, ..) => Some(*number != 0.0),
            Value::Text(text) if text.has_hole() => {
                (text.as_str() != text.first_hole()?.label()).then_some(true)
            }
            _ => value.length().map(|length| length > 0),
        })
    }

    /// As Ruby and Puppet have it: only null and false are false.
    pub fn is_set(&self) -> Option<bool> {
        self.agreed(|value| {
            (!value.is_unknown()).then_some(!matches!(value, Value::Null | Value::Bool(false)))
        })
    }

    pub fn equals(&self, other: &Value) -> Option<bool> {
        self.agreed(|one| other.agreed(|other| one.equals_within(other, &mut Fuel::full(), 0)))
    }

    fn equals_within(&self, other: &Value, fuel: &mut Fuel, depth: usize) -> Option<bool> {
        if self.is_unknown() || other.is_unknown() || !fuel.burn(depth) {
            return None;
        }
        let mut all = |pairs: Vec<(Value, Value)>| {
            pairs
                .iter()
                .map(|(one, other)| one.equals_within(other, fuel, depth + 1))
                .find(|same| *same != Some(true))
                .unwrap_or(Some(true))
        };
        match (self, other) {
            (Value::Null, Value::Null) => Some(true),
            (Value::Bool(one), Value::Bool(other)) => Some(one == other),
            (Value::Number(one, ..), Value::Number(other, ..)) => Some(one == other),
            (Value::Text(one), Value::Text(empty)) if empty.is_empty() && one.has_hole() => {
                self.is_filled().map(|filled| !filled)
            }
            (Value::Text(_), Value::Text(_)) => Some(self.as_str()? == other.as_str()?),
            (Value::List(one), Value::List(other)) if one.len() == other.len() => {
                all(one.iter().cloned().zip(other.iter().cloned()).collect())
            }
            (Value::Map(one), Value::Map(map)) if one.len() == map.len() => all(one
                .entries()
                .into_iter()
                .map(|(key, value)| (value, other.get(key.as_str())))
                .collect()),
            _ => Some(false),
        }
    }

    pub fn compare(&self, other: &Value) -> Option<std::cmp::Ordering> {
        match (self, other) {
            (Value::Text(_), Value::Text(_)) => Some(self.as_str()?.cmp(other.as_str()?)),
            _ => self.as_number()?.partial_cmp(&other.as_number()?),
        }
    }

    /// An order for sorting. Text is sorted as text, also where it spells a number.
    pub fn order(&self, other: &Value) -> std::cmp::Ordering {
        let rank = |value: &Value| !matches!(value, Value::Number(..));
        match (self, other) {
            (Value::Number(one, ..), Value::Number(other, ..)) => one.total_cmp(other),
            _ => (rank(self), self.as_str()).cmp(&(rank(other), other.as_str())),
        }
    }

    /// Whether it is an item of a list, a key of a map or a part of a text.
    pub fn contains(&self, part: &Value) -> Option<bool> {
        self.agreed(|whole| match whole {
            Value::List(items) => {
                let answers: Vec<_> = items.iter().map(|item| item.equals(part)).collect();
                if answers.contains(&Some(true)) {
                    Some(true)
                } else {
                    (!answers.contains(&None)).then_some(false)
                }
            }
            Value::Map(map) => Some(!map.is_empty() && map.get(part.as_str()?).is_some()),
            Value::Text(text) => Some(text.as_str().contains(part.as_str()?))
                .filter(|found| *found || !text.has_hole()),
            Value::Null => Some(false),
            _ => None,
        })
    }
}
