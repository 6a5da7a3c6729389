//! Whether each value of an object has the type and the form that its field takes.

use super::formats::{self, Format};
use super::schema::{self, Shape};
use super::{Knowledge, Object, Refusal};
use crate::check::rules::prelude::*;
use crate::lang::yaml::{Content, Node};

pub(super) fn check(object: Object, known: &Knowledge, found: &mut Vec<Refusal>) {
    for pair in object.node.pairs() {
        let name = pair.key.value;
        let is_dropped = known.is_certain
            && !object
                .node
                .pair(name)
                .is_some_and(|last| std::ptr::eq(last, pair));
        if let Some(shape) = schema::field(object.kind, name)
            && !is_dropped
        {
            let field = Field {
                name,
                format: formats::of_value(object, name),
                known,
            };
            field.check(shape, pair.node, found);
        }
        if let Some(format) = formats::of_keys(name) {
            let keys = pair.node.pairs().iter().map(|inner| inner.key);
            found.extend(keys.filter_map(|key| format.refusal_of_text(key, known)));
        }
    }
}

struct Field<'f> {
    name: &'f str,
    format: Option<Format>,
    known: &'f Knowledge<'f>,
}

impl Field<'_> {
    fn check(&self, shape: Shape, node: Node, found: &mut Vec<Refusal>) {
        if node.is_null() || node.is_placeholder() || self.is_markup(node) {
            return;
        }
        match (shape, node.content) {
            (Shape::Any, _) | (Shape::Object(_), Content::Map(_)) => {}
            (Shape::List(item), Content::List(items)) => {
                for node in items {
                    self.check(Shape::spelled(item), *node, found);
                }
            }
            (Shape::Map(value), Content::Map(pairs)) => {
                for pair in pairs {
                    self.check(Shape::spelled(value), pair.node, found);
                }
            }
            _ => found.extend(
                self.wrong_type(shape, node)
                    .or_else(|| self.wrong_value(shape, node)),
            ),
        }
    }

    /// To YAML, the `{{ name }}` of a template that was not rendered is a mapping.
    fn is_markup(&self, node: Node) -> bool {
        self.known.context.slice(node.span).contains("{{")
            && !matches!(node.content, Content::List(_))
            && node.pairs().is_empty()
    }

    fn wrong_type(&self, shape: Shape, node: Node) -> Option<Refusal> {
        let name = self.name;
        let is_text = node.text().is_some() && !node.is_number() && node.boolean().is_none();
        let (problem, help) = match shape {
            Shape::Text | Shape::OneOf(_) | Shape::Port if is_text => return None,
            Shape::Port if node.integer().is_some() => return None,
            Shape::Integer(most) if node.integer().is_some_and(|number| number <= most) => {
                return None;
            }
            Shape::Boolean if node.boolean().is_some() => return None,
            Shape::Quantity if node.text().is_some() => return None,
            Shape::Text | Shape::OneOf(_) if node.text().is_some() => (
                "this must be a string, and YAML reads it as a number or a boolean".into(),
                "put it in quotes".into(),
            ),
            Shape::Text | Shape::OneOf(_) | Shape::Quantity | Shape::Port | Shape::Any => (
                format!("`{name}` takes a single value here"),
                "write one value; if it holds `: `, put it in quotes".into(),
            ),
            Shape::Integer(_) => (
                format!("`{name}` must be a plain whole number"),
                "write digits alone, without quotes or a unit".into(),
            ),
            Shape::Boolean => (
                format!("`{name}` must be a boolean"),
                "write `true` or `false`, without quotes".into(),
            ),
            Shape::List(_) if matches!(name, "command" | "args") => (
                format!("`{name}` must be a list"),
                "write one item per argument, as in `[sh, -c, '...']`".into(),
            ),
            Shape::List(_) => (
                format!("`{name}` must be a list"),
                "begin each item with `- `".into(),
            ),
            Shape::Map(_) => (
                format!("`{name}` must be a mapping"),
                "write `KEY: VALUE` lines, without `- `".into(),
            ),
            Shape::Object(kind) => (
                format!("`{name}` takes a mapping here"),
                format!("write its fields, such as `{}:`", first_field(kind)),
            ),
        };
        Some(Refusal {
            span: node.span,
            problem,
            help,
            fix: None,
        })
    }

    fn wrong_value(&self, shape: Shape, node: Node) -> Option<Refusal> {
        let text = node.text()?;
        match shape {
            // An empty word stands for the default. Tolerations have more operators from 1.35.
            Shape::OneOf(_) if matches!(text.value, "" | "Lt" | "Gt") => None,
            Shape::OneOf(words) => not_among(text, self.name, words),
            Shape::Quantity => Format::Quantity.refusal_of_text(text, self.known),
            Shape::Port if node.integer().is_some() => {
                formats::PORT.refusal(node, self.name, self.known)
            }
            Shape::Port => Format::PortName.refusal_of_text(text, self.known),
            _ => self.format?.refusal(node, self.name, self.known),
        }
    }
}

fn first_field(kind: &str) -> &'static str {
    let required = super::relations::required(kind).first().copied();
    let name = schema::names(kind).find(|name| *name == "name");
    required
        .or(name)
        .or(schema::names(kind).next())
        .unwrap_or_default()
}

fn not_among(text: Text, field: &str, words: &'static str) -> Option<Refusal> {
    if words.split('|').any(|word| word == text.value) {
        return None;
    }
    let meant = prose::nearest(text.value, words.split('|'));
    let help = format!(
        "write `{}`",
        meant.map_or(words.replace('|', "` or `"), str::to_owned)
    );
    let refusal = Refusal::at(
        text.span,
        format!("`{}` is no `{field}`", excerpt(text.value)),
        help,
    );
    Some(refusal.with_fix(meant.and_then(|meant| Fix::replace(text, meant))))
}
