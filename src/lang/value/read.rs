//! YAML and JSON as values.

use super::{Map, Numeric, Value};
use crate::lang::yaml::{self, Content, Node};
use crate::text::{Branch, Quoting, Span, Text, Traced};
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
    /// Like `Go`, but a leading zero does not make a number octal.
    Terraform,
}

impl Flavor {
    fn is_python(self) -> bool {
        matches!(self, Flavor::Python | Flavor::Salt)
    }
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
    let first = documents(text, flavor).0.into_iter().next();
    first
        .or_else(|| text.first_hole().map(Value::Unknown))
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
            Content::Quoted(text) => return each_variant(self.scalar(text, self.quoting(node))),
            Content::List([]) => return Value::empty_list(),
            Content::Map([]) => return Map::default().into(),
            Content::List(items) => items.as_ptr() as usize,
            Content::Map(pairs) => pairs.as_ptr() as usize,
        };
        if let Some(known) = self.shared.get(&address) {
            return known.clone();
        }
        let value = match node.content {
            Content::Map(pairs) => Value::Map(self.map(pairs)),
            _ => node.items().iter().map(|item| self.value(*item)).collect(),
        };
        self.shared.insert(address, value.clone());
        value
    }

    fn map(&mut self, pairs: &[yaml::Pair]) -> Map {
        // A key that is written out wins over a merged one, wherever it stands.
        let merged = pairs.iter().filter(|pair| pair.merged_by.is_some());
        let own = pairs.iter().filter(|pair| pair.merged_by.is_none());
        let map = Map::default();
        for pair in merged.chain(own) {
            let mut value = self.value(pair.node);
            // Each branch of a template's condition may write the key.
            if let Some(earlier) = map.get(pair.key.value)
                && self.text.map().branch(pair.key.span.range()) != Branch::Always
            {
                value = Value::either([earlier, value]);
            }
            map.insert(Arc::new(self.scalar(pair.key, Quoting::Bare)), value);
        }
        map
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
        // To Python, `y` and `n` are text.
        if let Some(truth) = node.boolean()
            && (text.value.len() > 1 || !self.flavor.is_python())
        {
            return Value::Bool(truth);
        }
        let written = self.scalar(text, Quoting::Bare);
        if let Some(variants) = written.variants(0..written.len()) {
            // Bare alternatives are read like any scalar. None of them has alternatives of its own.
            return Value::either(variants.iter().map(|variant| parse(variant, self.flavor)));
        }
        if let Some(hole) = written.first_hole()
            && written.as_str() == hole.label()
        {
            return Value::Unknown(hole);
        }
        let kind = (!self.flavor.is_python()).then_some(Numeric::Float64);
        match number(text.value, self.flavor) {
            Some(number) => Value::literal_number(number, kind, written),
            None => written.into(),
        }
    }
}

fn each_variant(text: Traced) -> Value {
    match text.variants(0..text.len()) {
        Some(variants) => Value::either(variants.into_iter().map(Value::from)),
        None => text.into(),
    }
}

fn number(text: &str, flavor: Flavor) -> Option<f64> {
    /// Longer numbers do not fit a float.
    const MOST_DIGITS: usize = 15;
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) || unsigned.len() > MOST_DIGITS {
        return None;
    }
    let size = unsigned_number(&unsigned.replace('_', ""), flavor)?;
    Some(if text.starts_with('-') { -size } else { size })
}

fn unsigned_number(digits: &str, flavor: Flavor) -> Option<f64> {
    let in_base = |digits: &str, base| {
        u64::from_str_radix(digits, base)
            .ok()
            .map(|number| number as f64)
    };
    if let Some(hexadecimal) = digits.strip_prefix("0x") {
        return in_base(hexadecimal, 16);
    }
    let has_leading_zero = digits.len() > 1 && digits.starts_with('0') && !digits.contains('.');
    match flavor {
        Flavor::Python if has_leading_zero => in_base(digits, 8),
        Flavor::Go if has_leading_zero => in_base(digits, 8).or_else(|| in_base(digits, 10)),
        _ if flavor.is_python() && digits.contains(':') && !has_leading_zero => digits
            .split(':')
            .try_fold(0.0, |sum, part| Some(sum * 60.0 + in_base(part, 10)?)),
        _ if digits
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.') =>
        {
            digits.parse().ok()
        }
        _ => None,
    }
}
