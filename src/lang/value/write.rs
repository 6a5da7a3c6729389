//! Values as text that keeps their origins. YAML and JSON hold the same data as the real tools', not the same layout.

use super::walk::{Fuel, too_large};
use super::{Map, Member, Value};
use crate::text::budget::LONGEST_TEXT;
use crate::text::{Branch, Traced};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyOrder {
    AsWritten,
    Sorted,
}

/// How a language writes lists and maps on one line.
pub struct Notation {
    pub between_items: &'static str,
    pub map_brackets: [&'static str; 2],
    pub after_key: &'static str,
    pub key_order: KeyOrder,
    /// For a key, and for whatever is neither a list nor a map.
    pub scalar: fn(&Value) -> Traced,
}

pub const JSON: Notation = Notation {
    between_items: ",",
    map_brackets: ["{", "}"],
    after_key: ":",
    key_order: KeyOrder::Sorted,
    scalar: |value| match value {
        Value::Null | Value::Missing => Traced::glue("null"),
        Value::Text(text) => quoted(text),
        _ => value.text(),
    },
};

pub fn quoted(text: &Traced) -> Traced {
    let mut escaped = text.clone();
    for (plain, escape) in [
        ("\\", r"\\"),
        ("\"", "\\\""),
        ("\n", r"\n"),
        ("\r", r"\r"),
        ("\t", r"\t"),
    ] {
        if text.as_str().contains(plain) {
            escaped = escaped.replace(plain, &Traced::glue(escape));
        }
    }
    escaped.between("\"", "\"")
}

fn plain_or_quoted(text: &Traced) -> Traced {
    let words = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let plain = text.as_str();
    let is_plain = plain.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && plain
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./".contains(c))
        && !words.iter().any(|word| word.eq_ignore_ascii_case(plain));
    // A template may put its own quotes around a schedule, so that one is written as the real library does.
    let is_phrase = plain.starts_with(|c: char| c.is_ascii_digit())
        && plain.contains(" *")
        && !plain.ends_with(' ')
        && plain
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " */,-?".contains(c));
    if is_plain || is_phrase {
        text.clone()
    } else {
        quoted(text)
    }
}

pub fn to_json(value: &Value) -> Traced {
    JSON.spell(value)
}

/// In block style, without a final line break.
pub fn to_yaml(value: &Value) -> Traced {
    let mut writer = Writer::new(&JSON);
    writer.block(value, 0);
    writer.out
}

impl Notation {
    pub fn spell(&self, value: &Value) -> Traced {
        let mut writer = Writer::new(self);
        writer.inline(value, 0);
        writer.out
    }
}

struct Writer<'n> {
    notation: &'n Notation,
    out: Traced,
    fuel: Fuel,
}

impl Writer<'_> {
    fn new(notation: &Notation) -> Writer<'_> {
        Writer {
            notation,
            out: Traced::default(),
            fuel: Fuel::full(),
        }
    }

    fn may_go_on(&mut self, depth: usize) -> bool {
        self.fuel.burn(depth) && self.out.len() <= LONGEST_TEXT
    }

    fn inline(&mut self, value: &Value, depth: usize) {
        match value {
            _ if !self.may_go_on(depth) => self.out.push(&too_large().text()),
            Value::List(list) => {
                self.out.push_glue("[");
                for (index, member) in list.members().enumerate() {
                    self.inline_member(index, None, &member, depth);
                }
                self.out.push_glue("]");
            }
            Value::Map(map) => self.inline_map(map, depth),
            Value::Either(all) if all.iter().any(|one| one.is_list() || one.is_map()) => {
                self.out.push(&Traced::hole(value.why_unknown()));
            }
            _ => self.out.push(&value.text_of(self.notation.scalar)),
        }
    }

    fn inline_map(&mut self, map: &Map, depth: usize) {
        let [opener, closer] = self.notation.map_brackets;
        let members = match self.notation.key_order {
            KeyOrder::AsWritten => map.all_members(),
            KeyOrder::Sorted => map.sorted().all_members(),
        };
        self.out.push_glue(opener);
        for (index, (key, member)) in members.into_iter().enumerate() {
            self.inline_member(index, Some(Value::Text(key)), &member, depth);
        }
        self.out.push_glue(closer);
    }

    fn inline_member(&mut self, index: usize, key: Option<Value>, member: &Member, depth: usize) {
        if index > 0 {
            self.out.push_glue(self.notation.between_items);
        }
        if let Some(doubt) = member.presence.doubt() {
            return self.out.push(&Traced::hole(doubt.clone()));
        }
        if let Some(key) = key {
            self.out.push(&(self.notation.scalar)(&key));
            self.out.push_glue(self.notation.after_key);
        }
        self.inline(&member.value, depth + 1);
    }

    fn block(&mut self, value: &Value, depth: usize) {
        if let Value::Text(text) = value {
            return self.out.push(&plain_or_quoted(text));
        }
        if !is_block(value) || !self.may_go_on(depth) {
            return self.inline(value, depth);
        }
        let members: Vec<_> = match value {
            Value::Map(map) => map
                .members()
                .into_iter()
                .map(|(key, member)| (Some(key), member))
                .collect(),
            _ => value
                .spread()
                .into_iter()
                .map(|member| (None, member))
                .collect(),
        };
        for (index, (key, member)) in members.iter().enumerate() {
            if index > 0 {
                self.new_line(depth);
            }
            if member.presence.is_sure() {
                self.block_member(key.as_deref(), &member.value, depth);
                continue;
            }
            let before = std::mem::take(&mut self.out);
            self.block_member(key.as_deref(), &member.value, depth);
            let conditional = std::mem::replace(&mut self.out, before);
            self.out.push_all(&conditional, None, Branch::First);
        }
        // A hole with a line to itself stands for any further lines.
        if let Some(rest) = value.as_map().and_then(Map::rest) {
            self.new_line(depth);
            self.out.push(&Traced::hole(rest));
        }
    }

    fn block_member(&mut self, key: Option<&Traced>, value: &Value, depth: usize) {
        match key {
            None => self.out.push_glue("- "),
            Some(key) if is_block(value) => {
                self.out.push(&plain_or_quoted(key).between("", ":"));
                self.new_line(depth + 1);
            }
            Some(key) => self.out.push(&plain_or_quoted(key).between("", ": ")),
        }
        self.block(value, depth + 1);
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push_glue(&format!("\n{}", "  ".repeat(depth)));
    }
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::List(items) => !items.is_empty(),
        Value::Map(map) => !map.is_empty(),
        _ => false,
    }
}
