//! Values as YAML and JSON that keep their origins.

use super::{Fuel, Value};
use crate::text::Traced;
use crate::text::budget::LONGEST_TEXT;

fn quoted(text: &Traced) -> Traced {
    let escapes = [
        ("\\", r"\\"),
        ("\"", "\\\""),
        ("\n", r"\n"),
        ("\r", r"\r"),
        ("\t", r"\t"),
    ];
    let needed = escapes
        .iter()
        .filter(|(plain, _)| text.as_str().contains(plain));
    needed
        .fold(text.clone(), |text, (plain, escaped)| {
            text.replace(plain, &Traced::glue(escaped))
        })
        .between("\"", "\"")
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
    let mut out = Traced::default();
    json(value, &mut out, &mut Fuel::full(), 0);
    out
}

fn json(value: &Value, out: &mut Traced, fuel: &mut Fuel, depth: usize) {
    match value {
        _ if !fuel.burn(depth) || out.len() > LONGEST_TEXT => {
            out.push(&Value::unknown("", "the value is too large", None).text())
        }
        Value::Null => out.push_glue("null"),
        Value::Text(text) => out.push(&quoted(text)),
        Value::List(items) => {
            out.push_glue("[");
            for (index, item) in items.iter().enumerate() {
                out.push_glue(if index > 0 { "," } else { "" });
                json(item, out, fuel, depth + 1);
            }
            out.push_glue("]");
        }
        Value::Map(map) => {
            out.push_glue("{");
            for (index, (key, value)) in map.sorted_entries().iter().enumerate() {
                out.push(&quoted(key).between(if index > 0 { "," } else { "" }, ":"));
                json(value, out, fuel, depth + 1);
            }
            out.push_glue("}");
        }
        _ => out.push(&value.text()),
    }
}

/// In block style, without a final line break.
pub fn to_yaml(value: &Value) -> Traced {
    let mut out = Traced::default();
    yaml(value, &mut out, &mut Fuel::full(), 0);
    out
}

fn yaml(value: &Value, out: &mut Traced, fuel: &mut Fuel, depth: usize) {
    let new_line = |depth: usize| format!("\n{}", "  ".repeat(depth));
    let is_block = |value: &Value| {
        matches!(value, Value::List(_) | Value::Map(_)) && value.length() != Some(0)
    };
    match value {
        Value::Text(text) => out.push(&plain_or_quoted(text)),
        _ if !is_block(value) || !fuel.burn(depth) || out.len() > LONGEST_TEXT => {
            json(value, out, fuel, depth)
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                out.push_glue(&if index > 0 {
                    new_line(depth) + "- "
                } else {
                    "- ".into()
                });
                yaml(item, out, fuel, depth + 1);
            }
        }
        _ => {
            for (index, (key, value)) in value.entries().iter().enumerate() {
                out.push_glue(&if index > 0 {
                    new_line(depth)
                } else {
                    String::new()
                });
                out.push(&plain_or_quoted(key));
                out.push_glue(&if is_block(value) {
                    format!(":{}", new_line(depth + 1))
                } else {
                    ": ".into()
                });
                yaml(value, out, fuel, depth + 1);
            }
        }
    }
}
