//! The methods of Python's strings, lists and dictionaries.

use crate::lang::Value;
use crate::lang::builtins::text::Side;
use crate::lang::builtins::{lists, maps, printf, text};
use crate::lang::eval::{Arguments, Function, Machine};
use crate::text::Traced;

/// Each of them gives the changed list here. Those that are not in the table leave it unknown.
pub const CHANGE_A_LIST: [&str; 6] = ["append", "extend", "insert", "remove", "sort", "reverse"];

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "upper" => Function::of(1, text::upper),
        "lower" => Function::of(1, text::lower),
        "capitalize" => Function::of(1, text::capitalize),
        "strip" => Function::of(2, text::trim),
        "lstrip" => Function::of(2, text::trim_start),
        "rstrip" => Function::of(2, text::trim_end),
        "removeprefix" => Function::of(2, text::without_prefix),
        "removesuffix" => Function::of(2, text::without_suffix),
        "startswith" => Function::of(2, text::starts_with),
        "endswith" => Function::of(2, text::ends_with),
        "replace" => Function::of(3, text::replace),
        "split" => Function::with(&["sep", "maxsplit"], split),
        "splitlines" => Function::of(1, text::lines),
        "zfill" => Function::of(2, zero_filled),
        "join" => Function::of(2, super::filters::join).subject_last(),
        "format" => Function::variadic(format).with_any_names(),
        "append" => Function::of(2, lists::append),
        "extend" => Function::of(2, lists::concatenate),
        "reverse" => Function::of(1, lists::reverse),
        "sort" => Function::of(1, lists::sort),
        "index" => Function::of(2, lists::position),
        "count" => Function::of(2, lists::count),
        "keys" | "iterkeys" => Function::of(1, maps::keys),
        "values" | "itervalues" => Function::of(1, maps::values),
        "items" | "iteritems" => Function::of(1, maps::pairs),
        "get" => Function::of(3, maps::get_or),
        "copy" => Function::of(1, maps::shallow_copy),
        "pop" => Function::of(3, maps::take).changing_map(),
        "update" => Function::of(2, update).with_any_names().changing_map(),
        "setdefault" => Function::of(3, set_default).changing_map(),
        "__setitem__" => Function::of(3, |machine, given| {
            maps::set(machine, given).map(|_| Value::Null)
        })
        .changing_map(),
        "clear" | "popitem" => Function::of(1, maps::forget).changing_map(),
        _ => return None,
    })
}

pub fn split(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let cuts = given.number_or(2, -1.0)?;
    match (given.has(1), cuts < 0.0) {
        (false, true) => text::words(machine, given),
        (false, false) => None,
        (true, true) => text::split(machine, given),
        (true, false) => text::split_into(machine, given, (cuts as usize).saturating_add(1)),
    }
}

fn zero_filled(_: &mut Machine, given: Arguments) -> Option<Value> {
    // The zeros would go after the sign.
    if given.str(0)?.starts_with(['-', '+']) {
        return None;
    }
    text::padded(given, Side::Start, '0')
}

/// `subject[from:to:step]`
pub fn slice(_: &mut Machine, given: Arguments) -> Option<Value> {
    let part = lists::between(
        given.subject(),
        given.number_or(1, 0.0)?..given.number_or(2, f64::MAX)?,
    )?;
    let step = given.number_or(3, 1.0)?;
    if step == 1.0 {
        return Some(part);
    }
    let items = part.exact_items()?.iter().cloned();
    if step > 0.0 {
        return lists::every_nth(items, step);
    }
    if given.has(1) || given.has(2) {
        return None;
    }
    lists::every_nth(items.rev(), -step)
}

/// `{}`, `{0}` and `{name}`, each perhaps with a width such as `:02d`.
fn format(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let template = given.subject().scalar()?;
    let mut result = Traced::default();
    let mut rest = template.as_str();
    let mut unnamed = given.rest().iter();
    while let Some(at) = rest.find(['{', '}']) {
        let is_doubled = rest.as_bytes().get(at + 1) == rest.as_bytes().get(at);
        result.push(&template.part(&rest[..at + usize::from(is_doubled)]));
        if is_doubled {
            rest = &rest[at + 2..];
            continue;
        }
        let (field, after) = rest[at + 1..].split_once('}')?;
        let (name, layout) = field.split_once(':').unwrap_or((field, ""));
        let value = match name.parse::<usize>() {
            _ if name.is_empty() => unnamed.next()?.clone(),
            Ok(index) => given.rest().get(index)?.clone(),
            Err(_) => given.named.get(name)?,
        };
        result.push(&laid_out(machine, value, layout)?);
        if !machine.budget.may_grow(result.len()) {
            return None;
        }
        rest = after;
    }
    result.push(&template.part(rest));
    Some(result.into())
}

fn laid_out(machine: &mut Machine, value: Value, layout: &str) -> Option<Traced> {
    let conversion = match layout {
        "" | "s" | "d" => "%s".to_owned(),
        _ if layout.starts_with('0') && !value.is_text() => {
            format!("%{}d", layout.trim_end_matches('d'))
        }
        _ => return None,
    };
    Some(
        printf::formatted(
            machine,
            &Traced::glue(&conversion),
            &[value],
            printf::convert,
        )?
        .text(),
    )
}

fn update(machine: &mut Machine, given: Arguments) -> Option<Value> {
    maps::update(machine, given)?;
    Some(Value::Null)
}

fn set_default(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let value = maps::get_or(machine, given)?;
    maps::store(machine, given.map(0)?, given.at(1), value.clone());
    Some(value)
}
