//! Puppet's functions and those of its standard library. Those that need a project are the deploy tool's.

use super::types;
use crate::lang::Value;
use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::builtins::{encoding, lists, logic, maps, numbers, printf, text};
use crate::lang::eval::{Arguments, Builtin, Function, Machine};
use crate::lang::value::{Flavor, JSON, KeyOrder, Member, Notation, all_hold};
use crate::text::Traced;

const UNSORTED_JSON: Notation = Notation {
    key_order: KeyOrder::AsWritten,
    ..JSON
};

pub fn function(name: &str) -> Option<Function> {
    let name = name.strip_prefix("stdlib::").unwrap_or(name);
    of_logic(name)
        .or_else(|| of_text(name))
        .or_else(|| of_numbers(name))
        .or_else(|| of_collections(name))
}

fn of_logic(name: &str) -> Option<Function> {
    Some(match name {
        "pick" => Function::variadic(|_, given| {
            Some(logic::first_where(given.all, &Value::Null, logic::is_given))
        })
        .selecting(),
        "pick_default" => Function::variadic(pick_default).selecting(),
        "empty" => Function::of(1, is_empty),
        "str2bool" | "any2bool" => Function::of(1, to_boolean),
        "bool2str" => Function::of(3, from_boolean),
        "ensure" => Function::of(2, ensure),
        "unwrap" => Function::of(1, logic::same),
        "assert_type" => Function::of(2, |_, given| Some(given.at(1).clone())).selecting(),
        "defined" | "generate" => Function::variadic(logic::from_elsewhere),
        "fqdn_rand" | "seeded_rand" | "shuffle" | "fqdn_rotate" => {
            Function::variadic(logic::random)
        }
        _ => return None,
    })
}

fn of_text(name: &str) -> Option<Function> {
    Some(match name {
        "String" => Function::of(2, string),
        "upcase" => Function::of(1, |machine, given| of_each(machine, given, text::upper)),
        "downcase" => Function::of(1, |machine, given| of_each(machine, given, text::lower)),
        "capitalize" => Function::of(1, |machine, given| {
            of_each(machine, given, text::capitalize)
        }),
        "strip" => Function::of(1, |machine, given| of_each(machine, given, text::trim)),
        "lstrip" => Function::of(1, |machine, given| {
            of_each(machine, given, text::trim_start)
        }),
        "rstrip" => Function::of(1, |machine, given| of_each(machine, given, text::trim_end)),
        "chomp" => Function::of(1, |machine, given| of_each(machine, given, text::chomp)),
        "regsubst" => Function::of(4, |machine, given| of_each(machine, given, regsubst)),
        "suffix" => Function::of(2, |machine, given| {
            of_each(machine, given, text::concatenate)
        }),
        "prefix" => Function::of(2, |machine, given| of_each(machine, given, prefixed)),
        "start_with" => Function::of(2, text::starts_with),
        "end_with" => Function::of(2, text::ends_with),
        "match" => Function::of(2, |machine, given| {
            patterns::first_match(machine, given.subject(), &types::pattern(given.at(1))?)
        }),
        "split" => Function::of(2, split),
        "join" => Function::of(2, text::join_flat),
        "sprintf" => Function::variadic(printf::sprintf),
        "basename" => Function::of(2, text::basename),
        "dirname" => Function::of(1, text::dirname),
        "shell_escape" => Function::of(1, text::shell_escaped),
        "shell_join" => Function::of(1, |machine, given| {
            words(machine, given, text::shell_escaped)
        }),
        "shellquote" => Function::variadic(|machine, given| words(machine, given, shell_quoted)),
        "to_json" => Function::of(1, |_, given| {
            Some(UNSORTED_JSON.spell(given.subject()).into())
        }),
        "to_yaml" => Function::of(1, encoding::to_yaml),
        "parseyaml" | "parsejson" => {
            Function::of(1, |_, given| encoding::parsed(given, Flavor::Python))
        }
        _ => return None,
    })
}

fn of_numbers(name: &str) -> Option<Function> {
    Some(match name {
        "Integer" => Function::of(2, integer),
        "Numeric" => Function::of(1, numeric),
        "Float" => Function::of(1, numbers::to_float),
        "abs" => Function::of(1, numbers::absolute),
        "floor" => Function::of(1, numbers::floor),
        "ceiling" => Function::of(1, numbers::ceiling),
        "round" => Function::of(1, numbers::round),
        "max" => Function::variadic(numbers::largest),
        "min" => Function::variadic(numbers::smallest),
        "range" => Function::of(3, range),
        _ => return None,
    })
}

fn of_collections(name: &str) -> Option<Function> {
    Some(match name {
        "length" | "size" => Function::of(1, logic::length),
        "count" => Function::of(2, count),
        "member" => Function::of(2, member),
        "index" => Function::of(2, lists::position),
        "Array" => Function::of(2, array),
        "any2array" => Function::of(1, any_to_array),
        "Hash" => Function::of(1, hash),
        "flatten" => Function::variadic(lists::flatten),
        "concat" => Function::variadic(lists::concatenate),
        "union" => Function::variadic(lists::union),
        "intersection" => Function::of(2, lists::intersection),
        "difference" => Function::of(2, lists::difference),
        "unique" => Function::of(1, lists::unique),
        "sort" => Function::of(1, lists::sort),
        "reverse" => Function::of(1, lists::reverse),
        "slice" => Function::of(2, lists::chunks),
        "step" => Function::of(2, step),
        "zip" => Function::of(2, lists::zip),
        "keys" => Function::of(1, maps::keys),
        "values" => Function::of(1, maps::values),
        "has_key" => Function::of(2, maps::has_key),
        "dig" => Function::variadic(maps::dig),
        "get" => Function::of(3, get),
        "merge" => Function::variadic(maps::merge),
        "deep_merge" => Function::variadic(maps::deep_merge),
        "delete" => Function::of(2, |machine, given| {
            by_subject(machine, given, lists::difference, maps::without)
        }),
        "delete_undef_values" => Function::of(1, |machine, given| {
            by_subject(machine, given, lists::without_nulls, maps::without_nulls)
        }),
        _ => return None,
    })
}

fn by_subject(
    machine: &mut Machine,
    given: Arguments,
    of_list: Builtin,
    of_map: Builtin,
) -> Option<Value> {
    if given.subject().is_map() {
        of_map(machine, given)
    } else {
        of_list(machine, given)
    }
}

/// For a function on text that also takes a list of them.
fn of_each(machine: &mut Machine, given: Arguments, function: Builtin) -> Option<Value> {
    match given.subject() {
        Value::Map(_) | Value::Unknown(_) => None,
        Value::List(list) => {
            let changed = |member: Member| {
                let value = function(
                    machine,
                    given.replaced(&[std::slice::from_ref(&member.value), given.rest()].concat()),
                )?;
                machine
                    .budget
                    .text(value.scalar()?.len())
                    .then(|| member.with_value(value))
            };
            list.members().map(changed).collect()
        }
        _ => function(machine, given),
    }
}

fn pick_default(_: &mut Machine, given: Arguments) -> Option<Value> {
    let (default, candidates) = given.all.split_last()?;
    Some(logic::first_where(candidates, default, logic::is_given))
}

fn is_empty(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_number() {
        Some(false.into())
    } else {
        logic::is_empty(machine, given)
    }
}

fn to_boolean(_: &mut Machine, given: Arguments) -> Option<Value> {
    if let Value::Bool(_) = given.subject() {
        return Some(given.subject().clone());
    }
    match given.str(0)?.to_lowercase().as_str() {
        "1" | "t" | "y" | "true" | "yes" => Some(true.into()),
        "" | "0" | "f" | "n" | "false" | "no" | "undef" | "undefined" => Some(false.into()),
        _ => None,
    }
}

fn from_boolean(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.all.len() == 1 {
        text::to_text(machine, given)
    } else {
        logic::choose(machine, given)
    }
}

/// The value of `ensure` for a resource of the type that the second argument names.
fn ensure(_: &mut Machine, given: Arguments) -> Option<Value> {
    let is_present = match given.subject() {
        Value::Bool(truth) => *truth,
        word => word.as_str()? == "present",
    };
    let kind = if given.has(1) {
        Some(given.str(1)?)
    } else {
        None
    };
    Some(match (kind, is_present) {
        (None, _) if given.subject().is_text() => given.subject().clone(),
        (Some("service"), true) => "running".into(),
        (Some("service"), false) => "stopped".into(),
        (_, false) => "absent".into(),
        (None, true) => "present".into(),
        (Some("package"), true) => "installed".into(),
        (Some(_), true) => given.at(1).clone(),
    })
}

/// Inside a list or a hash it quotes text, unlike a string's `${...}`.
fn string(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_list() || given.subject().is_map() {
        return None;
    }
    if !given.has(1) {
        return text::to_text(machine, given);
    }
    printf::formatted(
        machine,
        given.at(1).scalar()?,
        &given.all[..1],
        printf::convert,
    )
}

fn prefixed(machine: &mut Machine, given: Arguments) -> Option<Value> {
    text::concatenate(
        machine,
        given.replaced(&[given.at(1).clone(), given.at(0).clone()]),
    )
}

fn regsubst(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let flags = if given.has(3) { given.str(3)? } else { "" };
    if flags.contains(['E', 'M']) {
        return None;
    }
    let caseless = if flags.contains('I') { "(?i)" } else { "" };
    let pattern = format!("{caseless}{}", types::pattern(given.at(1))?);
    let which = if flags.contains('G') {
        Occurrences::All
    } else {
        Occurrences::First
    };
    patterns::replace(
        machine,
        given.subject(),
        &pattern,
        &patterns::with_dollar_groups(given.str(2)?)?,
        which,
    )
}

fn split(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.str(1) == Some("") {
        return text::characters(machine, given);
    }
    patterns::split_and_trim(machine, given.subject(), &types::pattern(given.at(1))?)
}

/// Each item of the arguments as a word of a command.
fn words(machine: &mut Machine, given: Arguments, word: Builtin) -> Option<Value> {
    let mut all = Vec::new();
    for member in given.all.iter().flat_map(Value::flat_members) {
        let is_plain = member.presence.is_sure() && !matches!(member.value, Value::Either(_));
        let text = if is_plain {
            word(machine, given.replaced(&[member.value]))?.text()
        } else {
            Traced::hole(member.value.why_unknown())
        };
        all.push(text);
    }
    text::joined(machine, &all, &Traced::glue(" "))
}

/// Double quotes if nothing in it is special there, and else single ones.
fn shell_quoted(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let word = machine.text(given.subject());
    let is_safe = |c: char| {
        c.is_ascii_alphanumeric() || "@%_+=:,./-".contains(c) || (word.has_hole() && !c.is_ascii())
    };
    let quote = match word.as_str() {
        text if !text.is_empty() && text.chars().all(is_safe) => "",
        text if !text.contains(['!', '"', '`', '$', '\\']) => "\"",
        text if !text.contains('\'') => "'",
        _ => return None,
    };
    Some(word.between(quote, quote).into())
}

/// Text with a leading zero is read in another base.
fn is_decimal(given: Arguments) -> Option<bool> {
    let digits = given.str(0)?;
    Some(given.subject().is_number() || digits.len() == 1 || !digits.starts_with('0'))
}

fn integer(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.has(1) {
        given.number(0)?;
        return numbers::parse_in_base(machine, given);
    }
    is_decimal(given)?.then(|| Some(numbers::integer(given.subject(), given.number(0)?)))?
}

fn numeric(_: &mut Machine, given: Arguments) -> Option<Value> {
    is_decimal(given)?.then(|| {
        Some(Value::literal_number(
            given.number(0)?,
            None,
            given.subject().text(),
        ))
    })?
}

fn range(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if !is_decimal(given)? || given.number_or(2, 1.0)? < 0.0 {
        return None;
    }
    numbers::up_to(machine, given)
}

fn count(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.has(1) {
        return lists::count(machine, given);
    }
    lists::without_nulls(machine, given)?
        .length()
        .map(Value::count)
}

/// With a list, whether it has all of those.
fn member(_: &mut Machine, given: Arguments) -> Option<Value> {
    let wanted = if given.known(1)?.is_list() {
        given.list(1)?
    } else {
        given.rest()
    };
    all_hold(wanted.iter().map(|item| given.subject().contains(item))).map(Value::Bool)
}

/// Only with `true` is anything else than a list wrapped in one.
fn array(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.known(0)? {
        Value::List(_) => logic::same(machine, given),
        other if given.at(1).is_set()? => Some(Value::from_iter([other.clone()])),
        Value::Map(_) => maps::pairs(machine, given),
        range @ Value::Type(_) => types::enumerated(machine, range),
        _ => None,
    }
}

fn any_to_array(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::Map(map) if map.doubt().is_none() => Some(
            map.entries()
                .into_iter()
                .flat_map(|(key, value)| [Value::Text(key), value])
                .collect(),
        ),
        empty if empty.as_str() == Some("") => Some(Value::empty_list()),
        // The versions of the library differ.
        Value::Null => None,
        _ => lists::wrap(machine, given),
    }
}

fn hash(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::Map(_) => logic::same(machine, given),
        list if list.items().iter().all(Value::is_list) => maps::from_pairs(machine, given),
        _ => Some(maps::from_alternating(given.list(0)?).into()),
    }
}

fn step(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let all = types::enumerated(machine, given.subject())?;
    lists::stepped(machine, given.replaced(&[all, given.at(1).clone()]))
}

/// Takes a path with dots, and a default for null.
fn get(_: &mut Machine, given: Arguments) -> Option<Value> {
    let path = given.str(1).filter(|path| !path.contains(['"', '\'']))?;
    let found = path.split('.').fold(given.subject().clone(), |value, key| {
        value.index(&key.into())
    });
    Some(logic::first_where(
        &[found],
        &given.at(2).clone().missing_as_null(),
        lists::is_not_null,
    ))
}
