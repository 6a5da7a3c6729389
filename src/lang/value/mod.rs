//! What every language evaluates to. A value knows where it came from, and may be known only in part.

mod compare;
mod map;
mod read;
mod write;

pub use map::Map;
pub use read::{Documents, Flavor, documents, parse};
pub use write::{to_json, to_yaml};

use crate::text::{Hole, Span, Traced};
use std::sync::Arc;

/// More alternatives than this are one hole.
const MOST_ALTERNATIVES: usize = 8;
/// Aliases and self-references can make a value endless, so no walk through one goes further than this.
const MOST_NODES: usize = 200_000;
const DEEPEST: usize = 60;

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// With its usual spelling.
    Number(f64, Arc<Traced>, Numeric),
    Text(Arc<Traced>),
    List(Arc<Vec<Value>>),
    Map(Map),
    Unknown(Arc<Hole>),
    /// One of these, depending on a condition that is not known.
    Either(Arc<Vec<Value>>),
}

/// The type of a number, which shows when it is divided or printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Numeric {
    Integer,
    /// Python's, Ruby's and Puppet's, which prints `15.0`.
    Float,
    /// Go's, which prints `15`. Every number of a values file is one.
    Float64,
}

impl Numeric {
    fn spelling(self, number: f64) -> String {
        if self == Numeric::Float {
            format!("{number:?}")
        } else {
            number.to_string()
        }
    }
}

/// Bounds one walk through a value.
struct Fuel(usize);

impl Fuel {
    fn full() -> Fuel {
        Fuel(MOST_NODES)
    }

    fn burn(&mut self, depth: usize) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 > 0 && depth < DEEPEST
    }
}

impl From<Traced> for Value {
    fn from(text: Traced) -> Value {
        Value::Text(Arc::new(text))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Traced::glue(text).into()
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        Value::List(Arc::new(items.into_iter().collect()))
    }
}

impl Value {
    pub fn unknown(name: &str, reason: &'static str, span: Option<Span>) -> Value {
        Value::Unknown(Hole::new(name, reason, span))
    }

    /// A number that was worked out from `inputs`.
    pub fn number<'v>(
        number: f64,
        kind: Numeric,
        inputs: impl IntoIterator<Item = &'v Value>,
    ) -> Value {
        Value::Number(
            number,
            Arc::new(Value::traced_from(&kind.spelling(number), inputs)),
            kind,
        )
    }

    pub fn count(count: usize) -> Value {
        Value::number(count as f64, Numeric::Integer, [])
    }

    /// A number as it is written in a file. Without `kind`, a point makes it a float.
    pub fn literal_number(number: f64, kind: Option<Numeric>, written: Traced) -> Value {
        let kind = kind.unwrap_or(if written.as_str().contains('.') {
            Numeric::Float
        } else {
            Numeric::Integer
        });
        let usual = kind.spelling(number);
        let spelling = if usual == written.as_str() {
            written
        } else {
            Traced::computed(&usual, [&written])
        };
        Value::Number(number, Arc::new(spelling), kind)
    }

    /// Text that was worked out from `inputs`.
    pub fn computed<'v>(text: &str, inputs: impl IntoIterator<Item = &'v Value>) -> Value {
        Value::traced_from(text, inputs).into()
    }

    fn traced_from<'v>(text: &str, inputs: impl IntoIterator<Item = &'v Value>) -> Traced {
        Traced::computed(text, inputs.into_iter().filter_map(Value::scalar))
    }

    pub fn either(alternatives: impl IntoIterator<Item = Value>) -> Value {
        let mut distinct = Vec::<Value>::new();
        for value in alternatives
            .into_iter()
            .flat_map(|value| value.alternatives().to_vec())
        {
            if !distinct.iter().any(|known| known.is_same_as(&value)) {
                distinct.push(value);
            }
            if distinct.len() > MOST_ALTERNATIVES {
                return Value::unknown("", "it has too many alternatives", distinct[0].span());
            }
        }
        if distinct.len() > 1 {
            Value::Either(Arc::new(distinct))
        } else {
            distinct.pop().unwrap_or_default()
        }
    }

    fn is_same_as(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Unknown(_), Value::Unknown(_)) => true,
            (Value::Map(one), Value::Map(other)) => one.is(other),
            (Value::List(one), Value::List(other)) => {
                Arc::ptr_eq(one, other) || one.len() + other.len() == 0
            }
            (Value::Text(one), Value::Text(other)) => {
                one.as_str() == other.as_str() && one.span() == other.span()
            }
            _ => self.equals(other) == Some(true),
        }
    }

    pub fn alternatives(&self) -> &[Value] {
        if let Value::Either(alternatives) = self {
            alternatives
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn map_each(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Either(alternatives) => Value::either(alternatives.iter().map(change)),
            only => change(only),
        }
    }

    /// Applies a function to each combination of the arguments' alternatives.
    pub fn lift(arguments: &[Value], apply: &mut dyn FnMut(&[Value]) -> Value) -> Value {
        let combinations = arguments.iter().fold(1, |count: usize, value| {
            count.saturating_mul(value.alternatives().len())
        });
        match arguments
            .iter()
            .position(|value| matches!(value, Value::Either(_)))
        {
            None => apply(arguments),
            Some(_) if combinations > 2 * MOST_ALTERNATIVES => {
                Value::unknown("", "it has too many alternatives", None)
            }
            Some(index) => arguments[index].map_each(|one| {
                let mut chosen = arguments.to_vec();
                chosen[index] = one.clone();
                Value::lift(&chosen, apply)
            }),
        }
    }

    /// The answer to a question, or a hole if it depends on one in `inputs`.
    pub fn answer<'v>(answer: Option<bool>, inputs: impl IntoIterator<Item = &'v Value>) -> Value {
        answer.map_or_else(|| Value::unknown_from(inputs), Value::Bool)
    }

    /// The result of something that cannot be worked out from `inputs`.
    pub fn unknown_from<'v>(inputs: impl IntoIterator<Item = &'v Value>) -> Value {
        let hole = inputs.into_iter().find_map(Value::hole);
        Value::Unknown(
            hole.unwrap_or_else(|| {
                Hole::new("", "cronlint does not evaluate this construct", None)
            }),
        )
    }

    pub fn hole(&self) -> Option<Arc<Hole>> {
        match self {
            Value::Unknown(hole) => Some(hole.clone()),
            Value::Text(text) => text.first_hole(),
            Value::Either(_) => Some(Hole::new(
                "",
                "it depends on a condition that the files do not settle",
                self.span(),
            )),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Value::Unknown(_) | Value::Either(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn given(self) -> Option<Value> {
        Some(self).filter(|value| !value.is_null())
    }

    pub fn scalar(&self) -> Option<&Traced> {
        match self {
            Value::Number(_, text, _) | Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The text of a scalar that is known in full.
    pub fn as_str(&self) -> Option<&str> {
        self.scalar()
            .filter(|text| !text.has_hole())
            .map(Traced::as_str)
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Value::Number(number, ..) => Some(*number),
            _ => self
                .as_str()?
                .trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite()),
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(map) = self {
            Some(map)
        } else {
            None
        }
    }

    pub fn items(&self) -> &[Value] {
        if let Value::List(items) = self {
            items
        } else {
            &[]
        }
    }

    /// A list's items, nothing for null, and otherwise the value alone.
    pub fn as_list(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> Vec<(Arc<Traced>, Value)> {
        self.as_map().map(Map::entries).unwrap_or_default()
    }

    /// Null if there is no such key. A part of something unknown is unknown.
    pub fn get(&self, key: &str) -> Value {
        self.map_each(|value| match value {
            Value::Map(map) => map.get(key).unwrap_or_default(),
            Value::Unknown(hole) => {
                Value::unknown(&format!("{}.{key}", hole.name), hole.reason, hole.span)
            }
            _ => Value::Null,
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

    /// `self[key]`. With an unknown key it is any of the values.
    pub fn index(&self, key: &Value) -> Value {
        Value::lift(
            &[self.clone(), key.clone()],
            &mut |pair| match (&pair[0], pair[1].as_str()) {
                (Value::List(items), Some(_)) => {
                    let at = pair[1].as_number().map(|at| {
                        if at < 0.0 {
                            at + items.len() as f64
                        } else {
                            at
                        }
                    });
                    at.filter(|at| *at >= 0.0)
                        .and_then(|at| items.get(at as usize).cloned())
                        .unwrap_or_default()
                }
                (Value::Text(text), _) if matches!(pair[1], Value::Number(..)) => {
                    match pair[1].as_number() {
                        Some(at) if !text.has_hole() => text
                            .characters(at, if at == -1.0 { f64::MAX } else { at + 1.0 })
                            .into(),
                        _ => Value::unknown_from(pair),
                    }
                }
                (whole, Some(key)) => whole.get(key),
                (Value::Map(map), None) if pair[1].hole().is_some() && !map.is_empty() => {
                    Value::either(map.values())
                }
                (whole, None) if matches!(pair[1], Value::Bool(_)) => {
                    whole.get(pair[1].text().as_str())
                }
                _ if pair[1].is_null() => Value::Null,
                _ => Value::unknown_from(pair),
            },
        )
    }

    pub fn length(&self) -> Option<usize> {
        match self {
            Value::Null => Some(0),
            Value::List(items) => Some(items.len()),
            Value::Map(map) => Some(map.len()),
            _ => self.as_str().map(|text| text.chars().count()),
        }
    }

    /// As a template prints it. Lists and maps are given as JSON.
    pub fn text(&self) -> Traced {
        match self {
            Value::Null => Traced::default(),
            Value::Bool(truth) => Traced::glue(&truth.to_string()),
            Value::Number(_, text, _) | Value::Text(text) => Traced::clone(text),
            Value::List(_) | Value::Map(_) => to_json(self),
            Value::Either(all)
                if all
                    .iter()
                    .all(|one| one.as_str().is_some() && one.as_str() == all[0].as_str()) =>
            {
                all[0].text()
            }
            Value::Unknown(_) | Value::Either(_) => {
                self.hole().map(Traced::hole).unwrap_or_default()
            }
        }
    }

    /// Where it, or its first part, was written.
    pub fn span(&self) -> Option<Span> {
        let mut value = self;
        while let Value::List(items) | Value::Either(items) = value {
            value = items.first()?;
        }
        match value {
            Value::Map(map) => map.keys().first()?.span(),
            Value::Unknown(hole) => hole.span,
            _ => value.scalar()?.span(),
        }
    }

    /// A copy that shares no map with it.
    pub fn deep_copy(&self) -> Value {
        self.with_holes_for(&|_| None)
    }

    /// A deep copy in which some texts are replaced.
    pub fn with_holes_for(&self, hole: &dyn Fn(&Traced) -> Option<Value>) -> Value {
        self.copy_within(hole, &mut Fuel::full(), 0)
    }

    fn copy_within(
        &self,
        hole: &dyn Fn(&Traced) -> Option<Value>,
        fuel: &mut Fuel,
        depth: usize,
    ) -> Value {
        match self {
            Value::List(_) | Value::Map(_) if !fuel.burn(depth) => {
                Value::unknown("", "the value is too large", None)
            }
            Value::List(items) => items
                .iter()
                .map(|item| item.copy_within(hole, fuel, depth + 1))
                .collect(),
            Value::Map(map) => {
                fuel.0 = fuel.0.saturating_sub(map.len());
                let entries = map.entries().into_iter();
                Value::Map(
                    entries
                        .map(|(key, value)| (key, value.copy_within(hole, fuel, depth + 1)))
                        .collect(),
                )
            }
            Value::Text(text) => hole(text).unwrap_or_else(|| self.clone()),
            _ => self.clone(),
        }
    }

    /// A new value in which `other` wins, with the maps in both merged all the way down.
    pub fn merged_with(&self, other: &Value) -> Value {
        self.merge_within(other, &mut Fuel::full(), 0)
    }

    fn merge_within(&self, other: &Value, fuel: &mut Fuel, depth: usize) -> Value {
        let (Value::Map(map), Value::Map(over), true) = (self, other, fuel.burn(depth)) else {
            return other.clone();
        };
        let merged = map.copy();
        for (key, value) in over.entries() {
            let value =
                map.get(key.as_str())
                    .unwrap_or_default()
                    .merge_within(&value, fuel, depth + 1);
            merged.insert(key, value);
        }
        Value::Map(merged)
    }

    /// How many values it holds, as far as a walk goes.
    pub fn weight(&self) -> usize {
        let (mut waiting, mut count) = (vec![self.clone()], 0);
        while let Some(value) = waiting.pop().filter(|_| count + waiting.len() < MOST_NODES) {
            count += 1;
            waiting.extend(
                value
                    .items()
                    .iter()
                    .cloned()
                    .chain(value.as_map().map(Map::values).unwrap_or_default()),
            );
        }
        count + waiting.len()
    }

    /// Visits each text and number in it, as far as a walk goes.
    pub fn for_each_scalar(&self, visit: &mut dyn FnMut(&Traced)) {
        let mut waiting = vec![self.clone()];
        let mut fuel = Fuel::full();
        while let Some(value) = waiting.pop()
            && fuel.burn(0)
        {
            match value {
                Value::Number(_, text, _) | Value::Text(text) => visit(&text),
                Value::List(items) | Value::Either(items) => waiting.extend(items.iter().cloned()),
                Value::Map(map) => waiting.extend(map.values()),
                Value::Null | Value::Bool(_) | Value::Unknown(_) => {}
            }
        }
    }

    /// The items of nested lists.
    pub fn flattened(&self) -> Vec<Value> {
        let (mut flat, mut waiting, mut fuel) = (Vec::new(), vec![self], Fuel::full());
        while let Some(value) = waiting.pop().filter(|_| fuel.burn(0)) {
            match value {
                Value::List(items) => waiting.extend(items.iter().rev()),
                _ => flat.push(value.clone()),
            }
        }
        flat
    }
}
