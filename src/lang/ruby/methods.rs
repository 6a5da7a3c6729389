//! Ruby's methods without a block.

use super::operators::{self, pattern};
use crate::lang::Value;
use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::builtins::text::Side;
use crate::lang::builtins::{lists, logic, maps, numbers, printf, text};
use crate::lang::eval::{Arguments, Builtin, Function, Machine};
use crate::lang::value::{Numeric, any_holds};
use crate::text::Traced;

/// They change their receiver and return it. Those that are not in the table leave it unknown.
pub const RETURN_THE_CHANGED: [&str; 10] = [
    "push",
    "append",
    "concat",
    "unshift",
    "prepend",
    "insert",
    "clear",
    "replace",
    "delete_if",
    "keep_if",
];
/// They change their receiver and return something else.
pub const TAKE_FROM_A_LIST: [&str; 4] = ["pop", "shift", "delete", "delete_at"];

const MOST_TRANSLATED: usize = 100;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "format" | "sprintf" => Function::variadic(printf::sprintf),
        "rand" => Function::variadic(logic::random),
        "Array" => Function::of(1, lists::wrap),
        "String" => Function::of(1, text::to_text),
        "Integer" => Function::of(2, integer),
        "File.basename" => Function::of(2, text::basename),
        "File.dirname" => Function::of(1, text::dirname),
        "File.join" => Function::variadic(join_paths),
        "Shellwords.escape" => Function::of(1, text::shell_escaped),
        _ => return None,
    })
}

pub fn method(name: &str) -> Option<Function> {
    of_anything(name)
        .or_else(|| of_text(name))
        .or_else(|| of_numbers(name))
        .or_else(|| of_lists(name))
        .or_else(|| of_hashes(name))
}

fn of_anything(name: &str) -> Option<Function> {
    Some(match name {
        "nil?" => Function::of(1, |_, given| Some(given.known(0)?.is_null().into())),
        "is_a?" | "kind_of?" => Function::of(2, |_, given| {
            operators::is_a(given.subject(), given.at(1)).map(Value::Bool)
        }),
        "eql?" => Function::of(2, logic::equal),
        "freeze" | "to_sym" | "unwrap" => Function::of(1, logic::same),
        "dup" | "clone" => Function::of(1, maps::shallow_copy),
        "to_s" => Function::of(1, text::to_text),
        "length" | "size" => Function::of(1, |machine, given| {
            (!given.subject().is_number()).then(|| logic::length(machine, given))?
        }),
        "empty?" => Function::of(1, logic::is_empty),
        "include?" | "member?" => Function::of(2, logic::contains),
        "reverse" => Function::of(1, |machine, given| {
            lists::reverse(machine, given).or_else(|| text::reverse(machine, given))
        }),
        "slice" => Function::variadic(|machine, given| {
            by_receiver(machine, given, operators::counted, maps::only)
        }),
        _ => return None,
    })
}

fn of_text(name: &str) -> Option<Function> {
    Some(match name {
        "upcase" => Function::of(1, text::upper),
        "downcase" => Function::of(1, text::lower),
        "capitalize" => Function::of(1, text::capitalize),
        "strip" => Function::of(1, text::trim),
        "lstrip" => Function::of(1, text::trim_start),
        "rstrip" => Function::of(1, text::trim_end),
        "chomp" => Function::of(2, |machine, given| {
            if given.has(1) {
                text::without_suffix(machine, given)
            } else {
                text::chomp(machine, given)
            }
        }),
        "delete_prefix" => Function::of(2, text::without_prefix),
        "delete_suffix" => Function::of(2, text::without_suffix),
        "start_with?" => Function::variadic(text::starts_with),
        "end_with?" => Function::variadic(text::ends_with),
        "rjust" => Function::of(3, |_, given| padded(given, Side::Start)),
        "ljust" => Function::of(3, |_, given| padded(given, Side::End)),
        "chars" => Function::of(1, text::characters),
        "split" => Function::of(3, split),
        "sub" => Function::of(3, |machine, given| {
            substitute(machine, given, Occurrences::First)
        }),
        "gsub" => Function::of(3, |machine, given| {
            substitute(machine, given, Occurrences::All)
        }),
        "tr" => Function::of(3, translate),
        "match" => Function::of(2, first_match),
        "match?" => Function::of(2, |machine, given| {
            Some(first_match(machine, given)?.is_list().into())
        }),
        "shellescape" => Function::of(1, text::shell_escaped),
        _ => return None,
    })
}

fn of_numbers(name: &str) -> Option<Function> {
    Some(match name {
        "to_i" => Function::of(2, to_integer),
        "to_f" => Function::of(1, numbers::to_float),
        "abs" => Function::of(1, numbers::absolute),
        "floor" => Function::of(1, numbers::floor),
        "ceil" => Function::of(1, numbers::ceiling),
        "round" => Function::of(1, numbers::round),
        "modulo" => Function::of(2, numbers::modulo),
        "even?" => Function::of(1, numbers::is_even),
        "odd?" => Function::of(1, numbers::is_odd),
        "zero?" => Function::of(1, |_, given| Some((given.number(0)? == 0.0).into())),
        "times" => Function::of(1, numbers::range),
        "upto" => Function::of(2, numbers::up_to),
        "step" => Function::of(3, |machine, given| {
            lists::stepped(machine, given).or_else(|| numbers::up_to(machine, given))
        }),
        "max" => Function::of(1, numbers::largest),
        "min" => Function::of(1, numbers::smallest),
        "sum" => Function::of(1, numbers::sum),
        _ => return None,
    })
}

fn of_lists(name: &str) -> Option<Function> {
    Some(match name {
        "first" => Function::of(2, first),
        "last" => Function::of(2, last),
        "take" => Function::of(2, |_, given| {
            lists::between(given.subject(), 0.0..given.number(1)?)
        }),
        "drop" => Function::of(2, |_, given| {
            lists::between(given.subject(), given.number(1)?..f64::MAX)
        }),
        "count" => Function::of(2, |machine, given| {
            if given.all.len() == 1 {
                logic::length(machine, given)
            } else {
                lists::count(machine, given)
            }
        }),
        "index" => Function::of(2, lists::position),
        "any?" => Function::of(1, any),
        "join" => Function::of(2, text::join_flat),
        "flatten" => Function::of(1, lists::flatten),
        "uniq" => Function::of(1, lists::unique),
        "zip" => Function::of(2, lists::zip),
        "product" => Function::variadic(lists::product),
        "each_slice" => Function::of(2, lists::chunks),
        "each_with_index" => Function::of(1, with_index),
        "sample" | "shuffle" => Function::variadic(logic::random).with_any_names(),
        "push" | "append" => {
            Function::variadic(|machine, given| given.members(0).and(lists::append(machine, given)))
        }
        "unshift" | "prepend" => Function::variadic(|machine, given| {
            given.members(0).and(lists::prepend(machine, given))
        }),
        "concat" => Function::variadic(concatenate),
        "pop" => Function::of(1, lists::last),
        "shift" => Function::of(1, lists::first),
        "sort" => Function::of(1, |machine, given| {
            by_receiver(machine, given, lists::sort, maps::sorted_pairs)
        }),
        "compact" => Function::of(1, |machine, given| {
            by_receiver(machine, given, lists::without_nulls, maps::without_nulls)
        }),
        "to_a" => Function::of(1, |machine, given| {
            by_receiver(machine, given, lists::wrap, maps::pairs)
        }),
        _ => return None,
    })
}

fn of_hashes(name: &str) -> Option<Function> {
    Some(match name {
        "keys" => Function::of(1, maps::keys),
        "values" => Function::of(1, maps::values),
        "key?" | "has_key?" => Function::of(2, maps::has_key),
        "dig" => Function::variadic(maps::dig),
        "fetch" => Function::of(3, maps::get_or),
        "except" => Function::variadic(maps::without),
        "merge" => Function::variadic(maps::merge_with_named).with_any_names(),
        "to_h" | "to_hash" => Function::of(1, |machine, given| {
            by_receiver(machine, given, maps::from_pairs, maps::shallow_copy)
        }),
        "merge!" | "update" => Function::variadic(maps::update)
            .with_any_names()
            .changing_map(),
        "store" => Function::of(3, |machine, given| {
            maps::set(machine, given).map(|_| given.at(2).clone())
        })
        .changing_map(),
        "delete" => Function::of(2, maps::take).changing_map(),
        _ => return None,
    })
}

fn by_receiver(
    machine: &mut Machine,
    given: Arguments,
    of_others: Builtin,
    of_hash: Builtin,
) -> Option<Value> {
    if given.subject().is_map() {
        of_hash(machine, given)
    } else {
        of_others(machine, given)
    }
}

/// What is left of a receiver after one of `TAKE_FROM_A_LIST`. A hash has been changed in place, and a text not at all.
pub fn after_taking(_: &mut Machine, given: Arguments) -> Option<Value> {
    let Some(members) = given.members(0) else {
        return Some(given.subject().clone());
    };
    Some(lists::filtered(members, |_| None))
}

fn integer(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.has(1) {
        return numbers::parse_in_base(machine, given);
    }
    // A leading zero makes it octal.
    if given.subject().is_text() && given.str(0)?.len() > 1 && given.str(0)?.starts_with('0') {
        return None;
    }
    Some(numbers::integer(given.subject(), given.number(0)?))
}

/// The digits at the start of a text, or else zero.
fn to_integer(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        _ if given.has(1) => numbers::parse_in_base(machine, given),
        Value::Null => Some(Value::count(0)),
        Value::Number(number, ..) => Some(numbers::integer(given.subject(), *number)),
        other => {
            let text = other.as_str()?.trim_start().replace('_', "");
            let is_in_number =
                |(at, c): &(usize, char)| c.is_ascii_digit() || (*at == 0 && "+-".contains(*c));
            let digits =
                String::from_iter(text.char_indices().take_while(is_in_number).map(|(_, c)| c));
            numbers::result(digits.parse().unwrap_or(0.0), Numeric::Integer, given)
        }
    }
}

/// One slash stands between each two parts.
fn join_paths(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let mut parts = Vec::new();
    for (index, part) in given.all.iter().enumerate() {
        let text = machine.text(part);
        let mut kept = text.as_str();
        if index > 0 {
            kept = kept.strip_prefix('/').unwrap_or(kept);
        }
        if index + 1 < given.all.len() {
            kept = kept.strip_suffix('/').unwrap_or(kept);
        }
        if kept.is_empty() && index > 0 {
            return None;
        }
        parts.push(text.part(kept));
    }
    text::joined(machine, &parts, &Traced::glue("/"))
}

fn padded(given: Arguments, side: Side) -> Option<Value> {
    let filler = if given.has(2) {
        given.str(2)?.parse().ok()?
    } else {
        ' '
    };
    text::padded(given, side, filler)
}

fn split(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let at_blanks = !given.has(1) || given.str(1) == Some(" ");
    match given.number_or(2, 0.0)? {
        0.0 if at_blanks => text::words(machine, given),
        0.0 if given.str(1) == Some("") => text::characters(machine, given),
        0.0 => patterns::split_and_trim(machine, given.subject(), &pattern(given.at(1))?),
        most if most >= 1.0 && !at_blanks && !given.str(0)?.is_empty() => {
            text::split_into(machine, given, most as usize)
        }
        _ => None,
    }
}

fn substitute(machine: &mut Machine, given: Arguments, which: Occurrences) -> Option<Value> {
    let new = given.at(2).scalar()?;
    if matches!(which, Occurrences::All) && given.at(1).is_text() && !new.as_str().contains('\\') {
        return text::replace(machine, given);
    }
    let new = patterns::with_dollar_groups(given.str(2)?)?;
    patterns::replace(
        machine,
        given.subject(),
        &pattern(given.at(1))?,
        &new,
        which,
    )
}

/// Only for plain lists of characters, none of which is replaced twice.
fn translate(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let [old, new] = [given.str(1)?, given.str(2)?];
    let is_plain = |set: &str| {
        set.len() < MOST_TRANSLATED
            && !set.starts_with('^')
            && !set.trim_matches('-').contains(['-', '\\'])
    };
    if !is_plain(old) || !is_plain(new) || new.contains(|c| old.contains(c)) {
        return None;
    }
    let mut text = given.subject().text();
    for (old, new) in old
        .chars()
        .zip(new.chars().chain(std::iter::repeat(new.chars().last()?)))
    {
        text = text::with_all_replaced(
            machine,
            &text,
            &old.to_string(),
            &Traced::glue(&new.to_string()),
        )?;
    }
    Some(text.into())
}

/// Here text is a regular expression too.
fn first_match(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.all {
        [Value::Regex(regex), subject] | [subject, Value::Regex(regex)] => {
            patterns::first_match(machine, subject, &patterns::by_line(regex))
        }
        _ => patterns::first_match(machine, given.subject(), &patterns::by_line(given.str(1)?)),
    }
}

fn first(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.has(1) {
        lists::between(given.subject(), 0.0..given.number(1)?)
    } else {
        lists::first(machine, given)
    }
}

fn last(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if !given.has(1) {
        return lists::last(machine, given);
    }
    let count = given.number(1).filter(|count| *count > 0.0)?;
    lists::between(given.subject(), -count..f64::MAX)
}

fn any(_: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_map() {
        return given.subject().is_filled().map(Value::Bool);
    }
    any_holds(
        given
            .members(0)?
            .iter()
            .map(|member| member.is_there_and(member.value.is_set())),
    )
    .map(Value::Bool)
}

fn with_index(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        given
            .list(0)?
            .iter()
            .enumerate()
            .map(|(index, item)| Value::pair(item.clone(), Value::count(index)))
            .collect(),
    )
}

fn concatenate(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_text() {
        text::concatenate(machine, given)
    } else {
        lists::concatenate(machine, given)
    }
}
