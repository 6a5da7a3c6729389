//! The filters of Jinja itself, of Ansible and of Salt.

use super::methods;
use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::builtins::{encoding, lists, logic, maps, numbers, printf, text};
use crate::lang::eval::{Arguments, Function, Machine};
use crate::lang::value::{Flavor, JSON, KeyOrder, Member, MergeDepth, Notation, Numeric};
use crate::lang::{Map, Value};
use crate::text::Traced;
use std::cmp::Ordering;

const PYTHON_JSON: Notation = Notation {
    between_items: ", ",
    after_key: ": ",
    ..JSON
};
const UNSORTED_JSON: Notation = Notation {
    key_order: KeyOrder::AsWritten,
    ..PYTHON_JSON
};

pub fn built_in(name: &str) -> Option<Function> {
    Some(match name {
        "default" | "d" => Function::with(&["default_value", "boolean"], default).selecting(),
        "safe" => Function::of(1, logic::same),
        "string" => Function::of(1, text::to_text),
        "upper" => Function::of(1, text::upper),
        "lower" => Function::of(1, text::lower),
        "capitalize" => Function::of(1, text::capitalize),
        "title" => Function::of(1, title),
        "trim" => Function::with(&["chars"], text::trim),
        "replace" => Function::with(&["old", "new"], text::replace),
        "format" => Function::variadic(printf::sprintf),
        "indent" => Function::with(&["width", "first"], indent),
        "join" => Function::with(&["d"], join),
        "tojson" => Function::of(1, |_, given| {
            Some(PYTHON_JSON.spell(given.subject()).into())
        }),
        "int" => Function::with(&["default", "base"], integer),
        "float" => Function::of(1, numbers::to_float),
        "abs" => Function::of(1, numbers::absolute),
        "round" => Function::with(&["precision", "method"], round),
        "max" => Function::of(1, numbers::largest),
        "min" => Function::of(1, numbers::smallest),
        "sum" => Function::of(1, numbers::sum),
        "random" => Function::variadic(logic::random).with_any_names(),
        "length" | "count" => Function::of(1, logic::length),
        "list" => Function::of(1, items),
        "first" => Function::of(1, |machine, given| at_an_end(machine, given, lists::first)),
        "last" => Function::of(1, |machine, given| at_an_end(machine, given, lists::last)),
        "reverse" => Function::of(1, reverse),
        "batch" => Function::of(2, lists::chunks),
        "sort" => Function::with(&["reverse", "case_sensitive", "attribute"], sort),
        "unique" => Function::of(1, unique),
        "items" => Function::of(1, maps::pairs),
        "dictsort" => Function::of(1, sorted_pairs),
        _ => return None,
    })
}

pub fn of_ansible(name: &str) -> Option<Function> {
    Some(match name {
        "mandatory" => Function::with(&["msg"], logic::same),
        "bool" => Function::of(1, boolean),
        "ternary" => Function::with(&["true_val", "false_val", "none_val"], ternary).selecting(),
        "quote" => Function::of(1, shell_quoted),
        "comment" => Function::of(1, comment),
        "split" => Function::with(&["sep", "maxsplit"], methods::split),
        "basename" => Function::of(1, text::basename),
        "dirname" => Function::of(1, text::dirname),
        "regex_replace" => Function::with(&["pattern", "replacement"], regex_replace),
        "regex_search" => Function::of(2, regex_search),
        "to_json" | "to_nice_json" => Function::of(1, |_, given| {
            Some(UNSORTED_JSON.spell(given.subject()).into())
        }),
        "to_yaml" | "to_nice_yaml" => Function::with(&["indent", "width"], encoding::to_yaml),
        "from_yaml" | "from_json" => Function::of(1, |_, given| parsed(given, Flavor::Python)),
        "b64encode" => Function::of(1, encoding::to_base64),
        "b64decode" => Function::of(1, encoding::from_base64),
        "shuffle" => Function::variadic(logic::random).with_any_names(),
        "flatten" => Function::with(&["levels"], flatten),
        "union" => Function::of(2, lists::union),
        "intersect" => Function::of(2, lists::intersection),
        "difference" => Function::of(2, difference),
        "product" => Function::variadic(lists::product),
        "zip" => Function::of(2, lists::zip),
        "combine" => Function::variadic(combine).with_any_names(),
        "extract" => Function::of(2, |_, given| Some(given.at(1).subscript(given.subject()))),
        "dict2items" => Function::with(&["key_name", "value_name"], dict_to_items),
        "items2dict" => Function::with(&["key_name", "value_name"], items_to_dict),
        _ => return None,
    })
}

pub fn of_salt(name: &str) -> Option<Function> {
    Some(match name {
        "json" | "yaml" | "yaml_encode" => Function::of(2, |_, given| {
            Some(PYTHON_JSON.spell(given.subject()).into())
        }),
        "yaml_dquote" => Function::of(1, |machine, given| {
            Some(JSON.spell(&machine.text(given.subject()).into()).into())
        }),
        "load_yaml" | "load_json" => Function::of(1, |_, given| parsed(given, Flavor::Salt)),
        "quote" => Function::of(1, shell_quoted),
        "regex_replace" => Function::of(3, regex_replace),
        "union" => Function::of(2, lists::union),
        "intersect" => Function::of(2, lists::intersection),
        "difference" => Function::of(2, difference),
        _ => return None,
    })
}

/// It replaces what is undefined, and with `boolean` whatever is false, such as `None`.
fn default(_: &mut Machine, given: Arguments) -> Option<Value> {
    let fallback = given.at(1).or_if_missing(&"".into());
    let fallback = if given.at(1).is_unset() {
        given.at(1)
    } else {
        &fallback
    };
    if !given.at(2).is_filled()? {
        return Some(given.subject().or_if_missing(fallback));
    }
    let is_kept = |value: &Value| {
        if value.is_unset() {
            Some(false)
        } else {
            value.is_filled()
        }
    };
    Some(logic::first_where(&given.all[..1], fallback, is_kept))
}

fn title(_: &mut Machine, given: Arguments) -> Option<Value> {
    let parts_words = |c: char| c.is_whitespace() || "-({[<".contains(c);
    text::changed(given, |old| {
        text::with_capital_words(&old.to_lowercase(), parts_words)
    })
}

/// Empty lines stay empty.
fn indent(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let width = given.number_or(1, 4.0)?;
    let subject = machine.text(given.subject());
    let indented = text::indented(machine, &subject, width)?;
    let margin = " ".repeat(width as usize);
    let indented = indented.replace(&format!("\n{margin}\n"), &Traced::glue("\n\n"));
    let ending = if subject.as_str().ends_with('\n') {
        margin.len()
    } else {
        0
    };
    let lead = if given.at(2).is_filled()? {
        &margin
    } else {
        ""
    };
    Some(
        indented
            .slice(0..indented.len() - ending)
            .between(lead, "")
            .into(),
    )
}

/// What a loop over it would give.
fn items(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.subject() {
        Value::List(_) => logic::same(machine, given),
        Value::Map(_) => maps::keys(machine, given),
        Value::Text(_) => text::characters(machine, given),
        _ => None,
    }
}

pub fn join(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let items = items(machine, given)?;
    text::join(machine, given.replaced(&[items, given.at(1).clone()]))
}

/// An empty list has an undefined end.
fn at_an_end(
    machine: &mut Machine,
    given: Arguments,
    end: crate::lang::eval::Builtin,
) -> Option<Value> {
    let items = items(machine, given)?;
    if items.items().is_empty() {
        return Some(Value::Missing);
    }
    end(machine, given.replaced(&[items]))
}

fn reverse(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_text() {
        text::reverse(machine, given)
    } else {
        lists::reverse(machine, given)
    }
}

/// Whatever is no number gives the default.
fn integer(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.has(2) {
        return numbers::parse_in_base(
            machine,
            given.replaced(&[given.subject().clone(), given.at(2).clone()]),
        );
    }
    let number = match given.subject() {
        Value::Missing => return None,
        Value::Bool(truth) => f64::from(*truth),
        subject
            if subject.hole().is_some()
                || subject.as_str().is_some_and(|text| text.contains('_')) =>
        {
            return None;
        }
        subject => subject.as_number().or_else(|| given.number_or(1, 0.0))?,
    };
    Some(numbers::integer(given.subject(), number))
}

/// Python rounds a half to the even side, and only an integer that is rounded the common way stays one.
fn round(_: &mut Machine, given: Arguments) -> Option<Value> {
    let digits = given.number_or(1, 0.0)?;
    let method = if given.has(2) {
        given.str(2)?
    } else {
        "common"
    };
    let rounded = match method {
        "common"
            if digits >= 0.0 && matches!(given.subject(), Value::Number(.., Numeric::Integer)) =>
        {
            return Some(given.subject().clone());
        }
        "common" if digits == 0.0 => f64::round_ties_even,
        "common" if digits > 0.0 => {
            let decimal = format!(
                "{:.*}",
                (digits as usize).min(f64::DIGITS as usize),
                given.number(0)?
            );
            return numbers::result(decimal.parse().ok()?, Numeric::Float, given);
        }
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        _ => return None,
    };
    let scale = 10f64.powf(digits);
    numbers::result(
        rounded(given.number(0)? * scale) / scale,
        Numeric::Float,
        given,
    )
}

fn caseless(value: &Value) -> Value {
    match value {
        Value::Text(text) => text.map_known(str::to_lowercase).into(),
        _ => value.clone(),
    }
}

fn sort(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let path = if given.has(3) {
        Some(given.str(3).filter(|path| !path.contains(','))?)
    } else {
        None
    };
    let heeds_case = given.at(2).is_filled()?;
    let mut keyed = Vec::new();
    for member in items(machine, given)?.spread() {
        let key = path.map_or_else(|| member.value.clone(), |path| member.value.at(path));
        if !machine.budget.text(key.scalar().map_or(0, Traced::len)) {
            return None;
        }
        keyed.push((if heeds_case { key } else { caseless(&key) }, member));
    }
    let descending: fn(&Value, &Value) -> Ordering = |one, other| other.order(one);
    Some(lists::sorted_by_key(
        keyed,
        if given.at(1).is_filled()? {
            descending
        } else {
            Value::order
        },
    ))
}

fn sorted_pairs(_: &mut Machine, given: Arguments) -> Option<Value> {
    let pairs = maps::listed(given.map(0)?, Value::pair).spread();
    let keyed = pairs
        .into_iter()
        .map(|pair| (caseless(&pair.value.item(0)), pair));
    Some(lists::sorted_by_key(keyed.collect(), Value::order))
}

/// Whether case counts depends on the version, so items that differ only in that leave the result unknown.
fn unique(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let exact = lists::unique(machine, given)?;
    let lowered = exact
        .items()
        .iter()
        .map(|item| Member::from(caseless(item)))
        .collect();
    (lists::distinct(machine, lowered)?.items().len() == exact.items().len()).then_some(exact)
}

fn boolean(_: &mut Machine, given: Arguments) -> Option<Value> {
    match given.known(0)? {
        Value::Missing => None,
        Value::Null => Some(Value::Null),
        Value::List(_) | Value::Map(_) => Some(false.into()),
        Value::Bool(truth) => Some((*truth).into()),
        scalar => Some(
            ["yes", "on", "1", "1.0", "true"]
                .contains(&&*scalar.as_str()?.to_lowercase())
                .into(),
        ),
    }
}

fn ternary(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if !given.has(3) {
        return logic::choose(machine, given);
    }
    match given.subject() {
        Value::Null => Some(given.at(3).clone()),
        unknown if unknown.is_unknown() => Some(Value::either(given.rest().iter().cloned())),
        _ => logic::choose(machine, given),
    }
}

/// Python's `shlex.quote`. A text with a hole is one word either way, and is left as it is.
fn shell_quoted(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let word = if given.has(0) {
        machine.text(given.subject())
    } else {
        Traced::default()
    };
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_@%+=:,./-".contains(c);
    let known = word.map_known(|_| String::new());
    let is_plain = word
        .as_str()
        .chars()
        .filter(|c| !is_safe(*c))
        .eq(known.as_str().chars().filter(|c| !is_safe(*c)));
    if is_plain && !word.is_empty() {
        return Some(word.into());
    }
    Some(
        word.replace("'", &Traced::glue(r#"'"'"'"#))
            .between("'", "'")
            .into(),
    )
}

fn comment(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let lines = machine
        .text(given.subject())
        .replace("\n", &Traced::glue("\n# "));
    Some(lines.between("#\n# ", "\n#").into())
}

fn regex_replace(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let new = if given.has(2) {
        patterns::with_dollar_groups(given.str(2)?)?
    } else {
        String::new()
    };
    let pattern = given.str(1)?;
    // Python replaces an empty match right after another one too, as `.*` has at the end.
    let found = patterns::matches(
        machine,
        given.subject().scalar()?,
        pattern,
        Occurrences::All,
    )?;
    let may_match_nothing = machine.regex(pattern)?.is_match("") && !pattern.starts_with('^');
    if may_match_nothing
        && found
            .iter()
            .any(|found| found.get_match().is_some_and(|own| !own.is_empty()))
        && !new.is_empty()
    {
        return None;
    }
    patterns::replace(machine, given.subject(), pattern, &new, Occurrences::All)
}

fn regex_search(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(patterns::first_match(machine, given.subject(), given.str(1)?)?.item(0))
}

/// What is no text has been parsed already.
fn parsed(given: Arguments, flavor: Flavor) -> Option<Value> {
    if given.subject().is_text() {
        encoding::parsed(given, flavor)
    } else {
        given.known(0).cloned()
    }
}

fn flatten(_: &mut Machine, given: Arguments) -> Option<Value> {
    let members = given.members(0)?;
    let flat = match given.number_or(1, f64::MAX)? {
        f64::MAX => given.subject().flat_members(),
        1.0 => members
            .iter()
            .flat_map(|outer| {
                outer
                    .value
                    .spread()
                    .into_iter()
                    .map(|inner| inner.within(&outer.presence))
            })
            .collect(),
        _ => return None,
    };
    Some(lists::compacted(flat, lists::is_not_null))
}

fn difference(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let remaining = lists::difference(machine, given)?;
    lists::distinct(machine, remaining.spread())
}

fn combine(_: &mut Machine, given: Arguments) -> Option<Value> {
    if given
        .named
        .keys()
        .iter()
        .any(|name| name.as_str() != "recursive")
    {
        return None;
    }
    let is_recursive = given.named.look_up("recursive").is_filled()?;
    let mut all = Vec::new();
    for argument in given.all {
        all.extend_from_slice(if argument.is_list() {
            argument.exact_items()?
        } else {
            std::slice::from_ref(argument)
        });
    }
    maps::merged(
        &all,
        if is_recursive {
            MergeDepth::Deep
        } else {
            MergeDepth::TopLevel
        },
    )
}

/// What `dict2items` and `items2dict` call the two parts of an entry.
fn entry_names(given: Arguments<'_>) -> Option<[&str; 2]> {
    let name = |index: usize, usual: &'static str| {
        if given.has(index) {
            given.str(index)
        } else {
            Some(usual)
        }
    };
    Some([name(1, "key")?, name(2, "value")?])
}

fn dict_to_items(_: &mut Machine, given: Arguments) -> Option<Value> {
    let [key_name, value_name] = entry_names(given)?;
    Some(maps::listed(given.map(0)?, |key, value| {
        Map::of([(key_name, key), (value_name, value)]).into()
    }))
}

fn items_to_dict(_: &mut Machine, given: Arguments) -> Option<Value> {
    let [key_name, value_name] = entry_names(given)?;
    Some(
        maps::from_members(given.members(0)?, |item| {
            (item.get(key_name), item.get(value_name))
        })
        .into(),
    )
}
