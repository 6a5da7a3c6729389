//! The functions of Go's templates and of Sprig. Those that need a chart are Helm's.

use super::{NOT_SUPPLIED, collections, numbers, printing, semver};
use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::builtins::{encoding, lists, logic, loops, text};
use crate::lang::eval::{self, Arguments, Block, Callee, Function, Host, Language, Machine};
use crate::lang::value::{Flavor, any_holds};
use crate::lang::{Map, Value};
use crate::text::{Reason, Span};

pub static LANGUAGE: Language = Language {
    truth: Value::is_filled,
    equals: Value::equals,
    index: field,
    text: printing::text,
    printed: printing::printed,
    function,
    block_function: |_| None,
    lookups: &["index", "get", "dig", "pluck"],
    fallbacks: &["default", "coalesce", "required"],
};

fn function(callee: &Callee) -> Option<Function> {
    let Callee::Function(name) = callee else {
        return None;
    };
    of_logic(name)
        .or_else(|| of_text(name))
        .or_else(|| printing::function(name))
        .or_else(|| collections::function(name))
        .or_else(|| numbers::function(name))
        .or_else(|| of_the_outside(name))
}

fn of_logic(name: &str) -> Option<Function> {
    Some(match name {
        "eq" | "deepEqual" => Function::variadic(equals_any),
        "ne" => Function::of(2, logic::unequal),
        "lt" => Function::of(2, logic::less),
        "le" => Function::of(2, logic::at_most),
        "gt" => Function::of(2, logic::greater),
        "ge" => Function::of(2, logic::at_least),
        "empty" => Function::of(1, logic::is_empty),
        "default" => Function::of(2, default).subject_last().selecting(),
        "coalesce" => Function::variadic(coalesce).selecting(),
        "ternary" => Function::of(3, logic::choose).subject_last().selecting(),
        "semverCompare" => Function::of(2, semver::compare),
        _ => return None,
    })
}

fn of_text(name: &str) -> Option<Function> {
    Some(match name {
        "upper" => Function::of(1, text::upper),
        "lower" => Function::of(1, text::lower),
        "title" => Function::of(1, text::title),
        "kebabcase" => Function::of(1, |_, given| words_joined(given, '-')),
        "snakecase" => Function::of(1, |_, given| words_joined(given, '_')),
        "nospace" => Function::of(1, without_blanks),
        "trim" => Function::of(1, text::trim),
        "trimAll" => Function::of(2, text::trim).subject_last(),
        "trimPrefix" => Function::of(2, text::without_prefix).subject_last(),
        "trimSuffix" => Function::of(2, text::without_suffix).subject_last(),
        "trunc" => Function::of(2, truncate).subject_last(),
        "substr" => Function::of(3, substring).subject_last(),
        "hasPrefix" => Function::of(2, text::starts_with).subject_last(),
        "hasSuffix" => Function::of(2, text::ends_with).subject_last(),
        "contains" => Function::of(2, logic::contains).subject_last(),
        "replace" => Function::of(3, text::replace).subject_last(),
        "repeat" => Function::of(2, text::repeat).subject_last(),
        "indent" => Function::of(2, |machine, given| indent(machine, given, "")).subject_last(),
        "nindent" => Function::of(2, |machine, given| indent(machine, given, "\n")).subject_last(),
        "splitList" => Function::of(2, text::split).subject_last(),
        "split" => Function::of(2, split_to_map).subject_last(),
        "base" => Function::of(1, text::basename),
        "dir" => Function::of(1, text::dirname),
        "regexMatch" => Function::of(2, regex_match).subject_last(),
        "regexFind" => Function::of(2, regex_find).subject_last(),
        "regexSplit" => Function::of(3, regex_split),
        "regexReplaceAll" => Function::of(3, |machine, given| {
            regex_replace(machine, given, given.str(2)?)
        }),
        "regexReplaceAllLiteral" => Function::of(3, |machine, given| {
            regex_replace(machine, given, &given.str(2)?.replace('$', "$$"))
        }),
        "toYaml" | "toYamlPretty" => Function::of(1, encoding::to_yaml),
        "toJson" | "toPrettyJson" | "toRawJson" => Function::of(1, encoding::to_json),
        "fromYaml" | "fromJson" => Function::of(1, map_from_yaml),
        "fromYamlArray" | "fromJsonArray" => {
            Function::of(1, |_, given| encoding::parsed(given, Flavor::Go))
        }
        "b64enc" => Function::of(1, encoding::to_base64),
        "b64dec" => Function::of(1, encoding::from_base64),
        _ => return None,
    })
}

fn of_the_outside(name: &str) -> Option<Function> {
    if matches!(
        name,
        "lookup" | "now" | "env" | "expandenv" | "getHostByName"
    ) {
        return Some(Function::variadic(logic::from_elsewhere));
    }
    let is_random =
        name.starts_with("rand") || name.starts_with("gen") || matches!(name, "uuidv4" | "shuffle");
    is_random.then_some(Function::variadic(logic::random))
}

/// Helm stops at a field of something that is not there, so whoever installs the chart supplies that.
fn field(subject: &Value, key: &Value, span: Option<Span>) -> Value {
    subject.map_each(|one| match one {
        Value::Null => Value::unknown(key.text().as_str(), Reason::Unset, span),
        _ => one.index(key),
    })
}

pub fn or_empty_map(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        given
            .subject()
            .clone()
            .given()
            .unwrap_or_else(|| Map::default().into()),
    )
}

/// Takes what a tag prints as the whole value of a YAML key, and a name for it.
pub fn whole_scalar(_: &mut Machine, given: Arguments) -> Option<Value> {
    let name = given.str(1)?;
    Some(given.subject().map_each(|one| match one {
        Value::Null => Value::unknown(name, NOT_SUPPLIED, given.span),
        _ => one.clone(),
    }))
}

pub fn range(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let block = match block.subject {
        Value::Number(count, ..) if host.machine().budget.list(count as usize) => {
            block.over((0..count as usize).map(Value::count).collect())
        }
        _ => block.by_key(),
    };
    eval::visit(host, &block, loops::key_and_value)?;
    Some(Value::Null)
}

fn equals_any(_: &mut Machine, given: Arguments) -> Option<Value> {
    any_holds(
        given
            .rest()
            .iter()
            .map(|other| given.subject().equals(other)),
    )
    .map(Value::Bool)
}

fn is_filled_and_set(value: &Value) -> Option<bool> {
    if value.is_unset() {
        Some(false)
    } else {
        value.is_filled()
    }
}

fn default(_: &mut Machine, given: Arguments) -> Option<Value> {
    let (fallback, value) = given.all.split_last()?;
    Some(logic::first_where(value, fallback, is_filled_and_set))
}

fn coalesce(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(logic::first_where(
        given.all,
        &Value::Null,
        Value::is_filled,
    ))
}

/// Only for words of letters, since Sprig has rules of its own for digits and runs of capitals.
fn words_joined(given: Arguments, separator: char) -> Option<Value> {
    let text = given.subject().scalar()?;
    let has_capitals = text.as_str().contains(char::is_uppercase);
    let is_odd = |pair: &[u8]| pair[1].is_ascii_digit() || pair.iter().all(u8::is_ascii_uppercase);
    if has_capitals && text.as_str().as_bytes().windows(2).any(is_odd) {
        return None;
    }
    let joined = |piece: &str| {
        let mut joined = String::new();
        for (previous, c) in std::iter::once(' ').chain(piece.chars()).zip(piece.chars()) {
            if c.is_uppercase() && previous.is_lowercase() {
                joined.push(separator);
            }
            joined.push(if matches!(c, ' ' | '_' | '-') {
                separator
            } else {
                c.to_ascii_lowercase()
            });
        }
        joined
    };
    Some(text.map_known(joined).into())
}

fn without_blanks(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        given
            .subject()
            .scalar()?
            .map_known(|text| text.replace(char::is_whitespace, ""))
            .into(),
    )
}

/// Charts cut nearly every name to 63 characters as a precaution, so a name with a hole is taken to fit.
fn truncate(_: &mut Machine, given: Arguments) -> Option<Value> {
    const USUAL_NAME: f64 = 40.0;
    let length = given.number(1)?;
    if given.subject().hole().is_some() {
        return (length >= USUAL_NAME).then(|| given.subject().text().into());
    }
    lists::between(
        given.subject(),
        if length < 0.0 {
            length..f64::MAX
        } else {
            0.0..length
        },
    )
}

fn substring(_: &mut Machine, given: Arguments) -> Option<Value> {
    let end = given.number(2)?;
    lists::between(
        given.subject(),
        given.number(1)?.max(0.0)..if end < 0.0 { f64::MAX } else { end },
    )
}

fn indent(machine: &mut Machine, given: Arguments, before: &str) -> Option<Value> {
    let width = given.number(1)?;
    let indented = text::indented(machine, &printing::printed(given.subject()), width)?;
    Some(
        indented
            .between(&format!("{before}{}", " ".repeat(width as usize)), "")
            .into(),
    )
}

/// The keys are `_0`, `_1` and so on.
fn split_to_map(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let map = Map::default();
    for (index, part) in text::split(machine, given)?.items().iter().enumerate() {
        map.set(&format!("_{index}"), part.clone());
    }
    Some(map.into())
}

fn regex_match(machine: &mut Machine, given: Arguments) -> Option<Value> {
    patterns::is_match(machine, given.subject(), given.str(1)?).map(Value::Bool)
}

fn regex_find(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let found = patterns::first_match(machine, given.subject(), given.str(1)?)?;
    Some(found.item(0).text().into())
}

fn regex_split(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.number(2)? >= 0.0 {
        return None;
    }
    let parts = patterns::split(machine, given.at(1), given.str(0)?)?;
    Some(parts.into_iter().map(Value::from).collect())
}

fn regex_replace(machine: &mut Machine, given: Arguments, new: &str) -> Option<Value> {
    patterns::replace(machine, given.at(1), given.str(0)?, new, Occurrences::All)
}

/// Helm makes an empty map of an empty text.
fn map_from_yaml(_: &mut Machine, given: Arguments) -> Option<Value> {
    match encoding::parsed(given, Flavor::Go)? {
        Value::Null => Some(Map::default().into()),
        parsed => (parsed.is_map() || parsed.is_unknown()).then_some(parsed),
    }
}
