//! YAML and JSON as values.

use super::{Numeric, Value};
use crate::lang::yaml::{self, Content, Node};
use crate::text::{Origin, Quoting, Span, Text, Traced};
use foldhash::HashMap;
use std::sync::Arc;

/// Whose reading of plain scalars applies. All of them follow YAML 1.1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    /// Helm, kustomize and kubectl.
    Go,
    /// Ansible and Hiera, where `y` is text and `1:30` is ninety.
    Python,
    /// Like `Python`, but a leading zero does not make a number octal.
    Salt,
}

/// The documents of a text, and the first syntax error with the place that somebody wrote.
pub type Documents = (Vec<Value>, Option<(Option<Span>, String)>);

pub fn documents(text: &Traced, flavor: Flavor) -> Documents {
    let arena = bumpalo::Bump::new();
    let documents = yaml::documents(Text::whole(0, text.as_str()), &arena);
    let error = documents.iter().find_map(|document| document.error.clone());
    let values = documents
        .iter()
        .filter_map(|document| Some(of_node(document.root?, text, flavor)));
    (
        values.filter(|value| !value.is_null()).collect(),
        error.map(|(span, message)| (text.span_of(span.range()), message)),
    )
}

/// The first document, as far as it can be read.
pub fn parse(text: &Traced, flavor: Flavor) -> Value {
    documents(text, flavor)
        .0
        .into_iter()
        .next()
        .unwrap_or_default()
}

/// `text` is what the node's spans lie in.
fn of_node(node: Node, text: &Traced, flavor: Flavor) -> Value {
    Converter {
        text,
        flavor,
        shared: HashMap::default(),
    }
    .value(node)
}

struct Converter<'t> {
    text: &'t Traced,
    flavor: Flavor,
    /// Lists and maps by their address, so that an alias costs nothing.
    shared: HashMap<usize, Value>,
}

impl Converter<'_> {
    fn value(&mut self, node: Node) -> Value {
        let address = match node.content {
            Content::Plain(text) => return self.plain(node, text),
            Content::Quoted(text) => return self.scalar(text, self.quoting(node)).into(),
            Content::List([]) => return Value::from_iter([]),
            Content::Map([]) => return Value::Map(super::Map::default()),
            Content::List(items) => items.as_ptr() as usize,
            Content::Map(pairs) => pairs.as_ptr() as usize,
        };
        if let Some(known) = self.shared.get(&address) {
            return known.clone();
        }
        let value = match node.content {
            Content::Map(pairs) => {
                // A key that is written out wins over a merged one, wherever it stands.
                let (merged, own): (Vec<&yaml::Pair>, Vec<_>) =
                    pairs.iter().partition(|pair| pair.merged_by.is_some());
                let entries = merged.into_iter().chain(own);
                Value::Map(
                    entries
                        .map(|pair| {
                            (
                                Arc::new(self.scalar(pair.key, Quoting::Bare)),
                                self.value(pair.node),
                            )
                        })
                        .collect(),
                )
            }
            _ => node.items().iter().map(|item| self.value(*item)).collect(),
        };
        self.shared.insert(address, value.clone());
        value
    }

    fn quoting(&self, node: Node) -> Quoting {
        match self.text.as_str().as_bytes().get(node.span.start as usize) {
            Some(b'"') => Quoting::Double,
            Some(b'\'') => Quoting::Single,
            _ => Quoting::Block,
        }
    }

    fn scalar(&self, text: Text, quoting: Quoting) -> Traced {
        let written = self.text.slice(text.span.range()).quoted_as(quoting);
        if text.verbatim {
            written
        } else {
            written.decoded_as(text.value)
        }
    }

    fn plain(&self, node: Node, text: Text) -> Value {
        if node.is_null() {
            return Value::Null;
        }
        if let Some(truth) = node
            .boolean()
            .filter(|_| text.value.len() > 1 || self.flavor == Flavor::Go)
        {
            return Value::Bool(truth);
        }
        let written = self.scalar(text, Quoting::Bare);
        let lone_hole = written
            .map()
            .origins(0..written.len())
            .find_map(|(range, origin)| match origin {
                Origin::Hole(hole) if range.len() == written.len() => Some(hole),
                _ => None,
            });
        match (lone_hole, number(text.value, self.flavor)) {
            (Some(hole), _) => Value::Unknown(hole),
            (_, Some(number)) => Value::literal_number(
                number,
                (self.flavor == Flavor::Go).then_some(Numeric::Float64),
                written,
            ),
            _ => written.into(),
        }
    }
}

fn number(text: &str, flavor: Flavor) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) || unsigned.len() > 15 {
        return None;
    }
    let (digits, sign) = (
        unsigned.replace('_', ""),
        if text.starts_with('-') { -1.0 } else { 1.0 },
    );
    let radix = |digits: &str, radix| {
        u64::from_str_radix(digits, radix)
            .ok()
            .map(|number| number as f64)
    };
    let has_leading_zero = digits.len() > 1 && digits.starts_with('0') && !digits.contains('.');
    let number = match digits.strip_prefix("0x") {
        Some(hexadecimal) => radix(hexadecimal, 16),
        None if has_leading_zero && flavor == Flavor::Python => radix(&digits, 8),
        None if has_leading_zero && flavor == Flavor::Go => {
            radix(&digits, 8).or_else(|| radix(&digits, 10))
        }
        None if digits.contains(':') && flavor != Flavor::Go && !has_leading_zero => digits
            .split(':')
            .try_fold(0.0, |sum, part| Some(sum * 60.0 + radix(part, 10)?)),
        None => digits.parse().ok().filter(|_| {
            digits
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
        }),
    };
    number.map(|number| sign * number)
}
