//! What every language evaluates to. A value knows where it came from, and may be known only in part.

mod access;
mod alternatives;
mod compare;
mod list;
mod map;
mod merge;
mod read;
mod walk;
mod write;

pub use alternatives::one_of;
pub use compare::{all_hold, any_holds};
pub use list::{List, Member, Presence};
pub use map::{Epoch, Map};
pub use merge::MergeDepth;
pub use read::{Documents, Flavor, documents, parse};
pub use write::{JSON, KeyOrder, Notation, quoted, to_json, to_yaml};

use crate::text::{Hole, Reason, Span, Traced};
use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Null,
    /// What Jinja and Terraform get for a key that is not there. Only their defaults tell it from null.
    Missing,
    Bool(bool),
    /// With its usual spelling.
    Number(f64, Arc<Traced>, Numeric),
    Text(Arc<Traced>),
    Regex(Arc<str>),
    Type(Arc<Type>),
    List(Arc<List>),
    Map(Map),
    Unknown(Arc<Hole>),
    /// One of these, depending on a condition that is not known.
    Either(Arc<Vec<Value>>),
}

/// A data type of Puppet, or a class of Ruby.
#[derive(Debug)]
pub struct Type {
    /// In lower case.
    pub name: String,
    pub parameters: Vec<Value>,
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
        match self {
            Numeric::Float => format!("{number:?}"),
            // Adding zero makes 0 of -0.
            Numeric::Integer | Numeric::Float64 => (number + 0.0).to_string(),
        }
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

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Bool(truth)
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Value {
        Value::Map(map)
    }
}

impl Value {
    pub fn unknown(name: &str, reason: Reason, span: Option<Span>) -> Value {
        Value::Unknown(Hole::new(name, reason, span))
    }

    pub fn not_modelled() -> Value {
        Value::unknown("", Reason::NotModelled, None)
    }

    /// The result of something that cannot be worked out from `inputs`.
    pub fn unknown_from<'v>(inputs: impl IntoIterator<Item = &'v Value>) -> Value {
        inputs
            .into_iter()
            .find_map(Value::hole)
            .map_or_else(Value::not_modelled, Value::Unknown)
    }

    /// The answer to a question, or a hole if it depends on one in `inputs`.
    pub fn answer<'v>(answer: Option<bool>, inputs: impl IntoIterator<Item = &'v Value>) -> Value {
        answer.map_or_else(|| Value::unknown_from(inputs), Value::Bool)
    }

    /// A number that was worked out from `inputs`.
    pub fn number<'v>(
        number: f64,
        kind: Numeric,
        inputs: impl IntoIterator<Item = &'v Value>,
    ) -> Value {
        let spelling = Value::traced_from(&kind.spelling(number), inputs);
        Value::Number(number, Arc::new(spelling), kind)
    }

    pub fn count(count: usize) -> Value {
        Value::number(count as f64, Numeric::Integer, [])
    }

    /// A number as it is written in a file. Without `kind`, a point or an exponent makes it a float.
    pub fn literal_number(number: f64, kind: Option<Numeric>, written: Traced) -> Value {
        let is_float = written.as_str().contains(['.', 'e']) && !written.as_str().contains('x');
        let kind = kind.unwrap_or(if is_float {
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

    pub fn named_type(name: &str, parameters: Vec<Value>) -> Value {
        let name = name.trim_start_matches(':').to_lowercase();
        Value::Type(Arc::new(Type { name, parameters }))
    }

    pub fn pair(first: Value, second: Value) -> Value {
        Value::from_iter([first, second])
    }

    pub fn empty_list() -> Value {
        Value::List(Arc::default())
    }

    /// Why it is not known in full. The values in a list or a map are not looked at.
    pub fn hole(&self) -> Option<Arc<Hole>> {
        match self {
            Value::Unknown(hole) => Some(hole.consequence()),
            Value::Text(text) => Some(text.first_hole()?.consequence()),
            Value::Either(_) => Some(Hole::new("", Reason::Condition, self.span())),
            Value::List(list) => list.doubt(),
            Value::Map(map) => map.doubt(),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Value::Unknown(_) | Value::Either(_))
    }

    /// Whether it is a hole that a template's default fills.
    pub fn is_unset(&self) -> bool {
        matches!(self, Value::Unknown(hole) if hole.reason.is_unset())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null | Value::Missing)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Value::Text(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Number(..))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self, Value::Map(_))
    }

    pub fn given(self) -> Option<Value> {
        (!self.is_null()).then_some(self)
    }

    pub fn scalar(&self) -> Option<&Traced> {
        match self {
            Value::Number(_, text, _) | Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar that is known in full.
    pub fn known_text(&self) -> Option<&Traced> {
        self.scalar().filter(|text| !text.has_hole())
    }

    pub fn as_str(&self) -> Option<&str> {
        self.known_text().map(Traced::as_str)
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number, ..) = self {
            return Some(*number);
        }
        let number: f64 = self.as_str()?.trim().parse().ok()?;
        number.is_finite().then_some(number)
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_type(&self) -> Option<&Type> {
        match self {
            Value::Type(own) => Some(own),
            _ => None,
        }
    }

    /// As a deploy tool puts it into a file. Lists and maps are given as JSON.
    pub fn text(&self) -> Traced {
        match self {
            Value::Null | Value::Missing => Traced::default(),
            Value::Bool(truth) => Traced::glue(&truth.to_string()),
            Value::Number(_, text, _) | Value::Text(text) => Traced::clone(text),
            Value::List(_) | Value::Map(_) => to_json(self),
            Value::Regex(_) | Value::Type(_) => Value::not_modelled().text(),
            Value::Unknown(hole) => Traced::hole(hole.clone()),
            Value::Either(_) => self.text_of(Value::text),
        }
    }

    /// Where it, or its first part, was written.
    pub fn span(&self) -> Option<Span> {
        let mut value = self;
        loop {
            value = match value {
                Value::List(items) => items.first()?,
                Value::Either(alternatives) => alternatives.first()?,
                Value::Map(map) => return map.first_key()?.span(),
                Value::Unknown(hole) => return hole.span,
                _ => return value.scalar()?.span(),
            };
        }
    }
}
