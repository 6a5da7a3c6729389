//! Terraform's operators and functions. An expression that fails gives `Missing`, which `try` and `can` look for.

use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::builtins::printf::{self, Conversion};
use crate::lang::builtins::{encoding, lists, logic, maps, numbers, text};
use crate::lang::eval::{self, Arguments, Callee, Function, Language, Machine};
use crate::lang::value::{self, Flavor, List, Member, Numeric, all_hold, any_holds};
use crate::lang::{Map, Value};
use crate::text::{Reason, Span, Traced};

pub static LANGUAGE: Language = Language {
    truth,
    equals: Value::equals,
    index,
    text: to_string,
    printed: to_string,
    function,
    block_function: |_| None,
    lookups: &["lookup"],
    fallbacks: &["try", "coalesce"],
};

fn function(callee: &Callee) -> Option<Function> {
    let function = match callee {
        Callee::Operator(mark) => operator(mark),
        Callee::Function(name) if name == "try" => {
            return Some(Function::variadic(attempt).selecting());
        }
        Callee::Function(name) if name == "can" => {
            return Some(Function::of(1, |_, given| {
                succeeds(given.subject()).map(Value::Bool)
            }));
        }
        Callee::Function(name) => of_logic(name)
            .or_else(|| of_text(name))
            .or_else(|| of_numbers(name))
            .or_else(|| of_collections(name)),
        _ => None,
    };
    function.map(Function::passing_on_missing)
}

fn operator(mark: &str) -> Option<Function> {
    Some(match mark {
        "==" => Function::of(2, logic::equal),
        "!=" => Function::of(2, logic::unequal),
        "<" => Function::of(2, |_, given| {
            Some((given.number(0)? < given.number(1)?).into())
        }),
        "<=" => Function::of(2, |_, given| {
            Some((given.number(0)? <= given.number(1)?).into())
        }),
        ">" => Function::of(2, |_, given| {
            Some((given.number(0)? > given.number(1)?).into())
        }),
        ">=" => Function::of(2, |_, given| {
            Some((given.number(0)? >= given.number(1)?).into())
        }),
        "+" => Function::of(2, numbers::add),
        "-" => Function::of(2, numbers::subtract),
        "*" => Function::of(2, numbers::multiply),
        "/" => Function::of(2, |_, given| numbers::quotient(given, Numeric::Float64)),
        "%" => Function::of(2, numbers::remainder),
        _ => return None,
    })
}

fn of_logic(name: &str) -> Option<Function> {
    Some(match name {
        "coalesce" => Function::variadic(|_, given| first(given, logic::is_given)).selecting(),
        "coalescelist" => Function::variadic(|_, given| first(given, Value::is_filled)).selecting(),
        "sensitive" | "nonsensitive" | "tomap" => Function::of(1, logic::same),
        "tolist" => Function::of(1, lists::wrap),
        "tobool" => Function::of(1, |_, given| truth(given.subject()).map(Value::Bool)),
        "alltrue" => Function::of(1, |_, given| {
            all_hold(given.list(0)?.iter().map(truth)).map(Value::Bool)
        }),
        "anytrue" => Function::of(1, |_, given| {
            any_holds(given.list(0)?.iter().map(truth)).map(Value::Bool)
        }),
        "timestamp" | "plantimestamp" => Function::of(0, logic::from_elsewhere),
        "uuid" => Function::of(0, logic::random),
        _ => return None,
    })
}

fn of_text(name: &str) -> Option<Function> {
    Some(match name {
        "tostring" => Function::of(1, as_string),
        "upper" => Function::of(1, text::upper),
        "lower" => Function::of(1, text::lower),
        "title" => Function::of(1, text::title),
        "strrev" => Function::of(1, text::reverse),
        "trim" => Function::of(2, text::trim),
        "trimspace" => Function::of(1, text::trim),
        "trimprefix" => Function::of(2, text::without_prefix),
        "trimsuffix" => Function::of(2, text::without_suffix),
        "chomp" => Function::of(1, |machine, given| {
            text::cut(machine, given, |all| all.trim_end_matches(['\r', '\n']))
        }),
        "substr" => Function::of(3, substring),
        "startswith" => Function::of(2, text::starts_with),
        "endswith" => Function::of(2, text::ends_with),
        "strcontains" => Function::of(2, logic::contains),
        "replace" => Function::of(3, replace),
        "split" => Function::of(2, text::split).subject_last(),
        "join" => Function::variadic(join),
        "indent" => Function::of(2, indent),
        "format" => Function::variadic(format),
        "basename" => Function::of(1, text::basename),
        "dirname" => Function::of(1, text::dirname),
        "regex" => Function::of(2, regex),
        "regexall" => Function::of(2, |machine, given| {
            Some(
                matches(machine, given, Occurrences::All)?
                    .into_iter()
                    .collect(),
            )
        }),
        "jsonencode" => Function::of(1, encoding::to_json),
        "yamlencode" => Function::of(1, encoding::to_yaml),
        "jsondecode" | "yamldecode" => {
            Function::of(1, |_, given| encoding::parsed(given, Flavor::Terraform))
        }
        "base64encode" => Function::of(1, encoding::to_base64),
        "base64decode" => Function::of(1, encoding::from_base64),
        _ => return None,
    })
}

fn of_numbers(name: &str) -> Option<Function> {
    Some(match name {
        "tonumber" => Function::of(1, |_, given| Some(as_number(given.known(0)?))),
        "parseint" => Function::of(2, numbers::parse_in_base),
        "abs" => Function::of(1, numbers::absolute),
        "floor" => Function::of(1, numbers::floor),
        "ceil" => Function::of(1, numbers::ceiling),
        "pow" => Function::of(2, numbers::power),
        "max" => Function::variadic(numbers::largest),
        "min" => Function::variadic(numbers::smallest),
        "sum" => Function::of(1, numbers::sum),
        "range" => Function::of(3, range),
        _ => return None,
    })
}

fn of_collections(name: &str) -> Option<Function> {
    Some(match name {
        "length" => Function::of(1, length),
        "element" => Function::of(2, element),
        "one" => Function::of(1, lists::first),
        "slice" => Function::of(3, |_, given| {
            lists::between(given.subject(), given.number(1)?..given.number(2)?)
        }),
        "index" => Function::of(2, lists::position),
        "contains" => Function::of(2, logic::contains),
        "concat" => Function::variadic(lists::concatenate),
        "flatten" => Function::of(1, lists::flatten),
        "compact" => Function::of(1, |_, given| {
            Some(lists::compacted(given.members(0)?, logic::is_given))
        }),
        "distinct" => Function::of(1, lists::unique),
        "reverse" => Function::of(1, lists::reverse),
        "sort" => Function::of(1, sort),
        "chunklist" => Function::of(2, lists::chunks),
        "toset" => Function::of(1, |machine, given| set_of(machine, given.subject())),
        "setunion" => Function::variadic(|machine, given| as_set(machine, given, lists::union)),
        "setsubtract" => Function::of(2, |machine, given| {
            as_set(machine, given, lists::difference)
        }),
        "setintersection" => Function::of(2, |machine, given| {
            as_set(machine, given, lists::intersection)
        }),
        "setproduct" => Function::variadic(lists::product),
        "keys" => Function::of(1, |_, given| {
            Some(maps::listed(&given.map(0)?.sorted(), |key, _| key))
        }),
        "values" => Function::of(1, |_, given| {
            Some(maps::listed(&given.map(0)?.sorted(), |_, value| value))
        }),
        "lookup" => Function::of(3, lookup),
        "merge" => Function::variadic(maps::merge),
        "zipmap" => Function::of(2, zipmap),
        _ => return None,
    })
}

/// Text is converted, and nothing else is a condition.
fn truth(value: &Value) -> Option<bool> {
    let of_one = |one: &Value| match one {
        Value::Bool(truth) => Some(*truth),
        _ => one.as_str()?.parse().ok(),
    };
    // Where a key is missing, Terraform stops.
    let mut answers = value
        .alternatives()
        .iter()
        .filter(|one| succeeds(one) != Some(false))
        .map(of_one);
    let first = answers.next()??;
    answers.all(|answer| answer == Some(first)).then_some(first)
}

fn index(subject: &Value, key: &Value, _: Option<Span>) -> Value {
    if key.as_number().is_some_and(|position| position < 0.0) {
        return Value::Missing;
    }
    subject.subscript(key)
}

/// Terraform refuses null in a string, so whoever runs it supplies a value.
fn to_string(value: &Value) -> Traced {
    if value.is_null() {
        Value::unknown("null", Reason::Unset, None).text()
    } else {
        value.text()
    }
}

pub fn as_string(_: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::Number(..) | Value::Bool(_) => Some(given.subject().text().into()),
        other => Some(other.clone()),
    }
}

pub fn as_number(value: &Value) -> Value {
    match (value.known_text(), value.as_number()) {
        (Some(text), Some(number)) => {
            Value::literal_number(number, Some(Numeric::Float64), text.clone())
        }
        (Some(_), None) => Value::Missing,
        _ if value.is_text() => Value::unknown_from([value]),
        _ => value.clone(),
    }
}

fn succeeds(value: &Value) -> Option<bool> {
    match value {
        Value::Missing => Some(false),
        Value::Unknown(hole) if hole.reason == Reason::MaybeUnset => Some(false),
        Value::Unknown(_) => None,
        // What has failed inside a string has left such a hole.
        Value::Text(text)
            if text
                .map()
                .holes_in(0..text.len())
                .any(|hole| hole.reason.is_unset()) =>
        {
            None
        }
        _ => Some(true),
    }
}

/// An empty text for a workspace that a table lacks goes with a `count` that leaves the resource out there. That
/// connection is lost here, so the text is no evidence.
fn attempt(_: &mut Machine, given: Arguments) -> Option<Value> {
    let result = first(given, succeeds)?;
    if !matches!(given.subject(), Value::Either(_)) {
        return Some(result);
    }
    let is_fallback = |one: &Value| {
        one.as_str() == Some("") && given.rest().iter().any(|own| own.is_same_as(one))
    };
    Some(result.map_each(|one| {
        if is_fallback(one) {
            given.unknown(Reason::MaybeUnset)
        } else {
            one.clone()
        }
    }))
}

fn first(given: Arguments, test: fn(&Value) -> Option<bool>) -> Option<Value> {
    Some(logic::first_where(given.all, &Value::Missing, test))
}

fn substring(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.number(2)? < -1.0 {
        return None;
    }
    lists::counted(machine, given)
}

/// A text between slashes is a regular expression.
fn replace(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given
        .str(1)?
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    {
        Some(pattern) => patterns::replace(
            machine,
            given.subject(),
            pattern,
            given.str(2)?,
            Occurrences::All,
        ),
        None => text::replace(machine, given),
    }
}

fn join(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let all = lists::concatenate(machine, given.replaced(given.rest()))?;
    text::join(machine, given.replaced(&[all, given.subject().clone()]))
}

fn indent(machine: &mut Machine, given: Arguments) -> Option<Value> {
    text::indented(machine, &to_string(given.at(1)), given.number(0)?).map(Value::from)
}

fn format(machine: &mut Machine, given: Arguments) -> Option<Value> {
    printf::formatted(machine, given.subject().scalar()?, given.rest(), convert)
}

fn convert(machine: &Machine, conversion: &Conversion, value: &Value) -> Option<Traced> {
    match conversion.verb {
        'v' | 't' => Some(to_string(value)),
        'q' => Some(value::quoted(&to_string(value))),
        'd' => printf::convert(machine, conversion, &as_number(value)),
        _ => printf::convert(machine, conversion, value),
    }
}

fn regex(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        matches(machine, given, Occurrences::First)?
            .pop()
            .unwrap_or(Value::Missing),
    )
}

/// Each match is its text, the list of its groups, or the map of its named groups.
fn matches(machine: &mut Machine, given: Arguments, which: Occurrences) -> Option<Vec<Value>> {
    let text = given.known_text(1)?;
    let mut all = Vec::new();
    for found in patterns::matches(machine, text, given.str(0)?, which)? {
        let group = |index| patterns::group(text, &found, index);
        let names = found
            .group_info()
            .pattern_names(found.pattern()?)
            .enumerate();
        let named = Map::of(names.filter_map(|(index, name)| Some((name?, group(index)))));
        all.push(match found.group_len() {
            1 => group(0),
            count if named.is_empty() => (1..count).map(group).collect(),
            _ => named.into(),
        });
    }
    Some(all)
}

/// Without a step, it counts towards its end.
fn range(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let bounds = if given.has(1) {
        given.number(0)?..given.number(1)?
    } else {
        0.0..given.number(0)?
    };
    let step = given.number_or(2, if bounds.end < bounds.start { -1.0 } else { 1.0 })?;
    numbers::stepped(machine, bounds, step, given)
}

fn length(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.has(0) {
        logic::length(machine, given)
    } else {
        Some(Value::Missing)
    }
}

fn element(_: &mut Machine, given: Arguments) -> Option<Value> {
    let items = given.list(0)?;
    let position = (given.number(1)? as i64).checked_rem_euclid(items.len() as i64);
    Some(position.map_or(Value::Missing, |position| items[position as usize].clone()))
}

/// It makes text of its items.
fn sort(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let as_text = |member: Member| member.with_value(to_string(&member.value).into());
    let texts = given.members(0)?.into_iter().map(as_text).collect();
    lists::sort(machine, given.replaced(&[texts]))
}

/// A set of objects has an order of its own, but `for_each` and `dynamic` do not depend on it.
pub fn set_of(machine: &mut Machine, list: &Value) -> Option<Value> {
    if !list.is_list() {
        return None;
    }
    let mut members = lists::distinct(machine, list.spread())?.spread();
    members.sort_by(|one, other| one.value.order(&other.value));
    Some(List::from_iter(members).into_set().into())
}

fn as_set(machine: &mut Machine, given: Arguments, operation: eval::Builtin) -> Option<Value> {
    let list = operation(machine, given)?;
    set_of(machine, &list)
}

/// The default stands in for a key that is missing, but not for a null.
fn lookup(_: &mut Machine, given: Arguments) -> Option<Value> {
    given.map(0)?;
    Some(
        given
            .subject()
            .subscript(given.at(1))
            .or_if_missing(given.at(2)),
    )
}

fn zipmap(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let pairs = lists::zip(machine, given)?;
    maps::from_pairs(machine, given.replaced(&[pairs]))
}
