//! How Jinja prints and compares, with its operators, tests, global functions and loops.

use super::{filters, methods};
use crate::lang::builtins::{logic, loops, maps, numbers, overloaded, patterns, text};
use crate::lang::eval::{self, Arguments, Block, Callee, Function, Host, Language, Machine, Round};
use crate::lang::value::{KeyOrder, Notation, Numeric};
use crate::lang::{Map, Value};
use crate::text::{Origin, Reason, Span, Traced};

pub static ANSIBLE: Language = Language {
    // Ansible prints nothing for `None`.
    printed: |value| {
        if matches!(value, Value::Null) {
            Traced::default()
        } else {
            to_str(value)
        }
    },
    function: |callee| match callee {
        Callee::Filter(name) => filters::of_ansible(name).or_else(|| filters::built_in(name)),
        _ => function(callee),
    },
    ..JINJA
};

pub static SALT: Language = Language {
    function: |callee| match callee {
        Callee::Filter(name) => filters::of_salt(name).or_else(|| filters::built_in(name)),
        _ => function(callee),
    },
    ..JINJA
};

const JINJA: Language = Language {
    truth: Value::is_filled,
    equals,
    index,
    text: to_str,
    printed: to_str,
    function,
    block_function: |_| None,
    lookups: &["get", "lookup", "salt.pillar.get", "salt.config.get"],
    fallbacks: &["default", "d", "mandatory"],
};

const REPR: Notation = Notation {
    between_items: ", ",
    map_brackets: ["{", "}"],
    after_key: ": ",
    key_order: KeyOrder::AsWritten,
    scalar: repr,
};

fn index(subject: &Value, key: &Value, _: Option<Span>) -> Value {
    subject.subscript(key)
}

/// Python's `str`. Both tools stop at something undefined, so whoever runs them supplies it.
fn to_str(value: &Value) -> Traced {
    match value {
        Value::Null => Traced::glue("None"),
        Value::Missing => Value::unknown("", Reason::Unset, None).text(),
        Value::Bool(truth) => Traced::glue(if *truth { "True" } else { "False" }),
        Value::List(_) | Value::Map(_) => REPR.spell(value),
        _ => value.text(),
    }
}

fn repr(value: &Value) -> Traced {
    let Value::Text(text) = value else {
        return to_str(value);
    };
    let escaped = text
        .replace("\\", &Traced::glue(r"\\"))
        .replace("\n", &Traced::glue(r"\n"));
    match (text.as_str().contains('\''), text.as_str().contains('"')) {
        (true, false) => escaped.between("\"", "\""),
        _ => escaped.replace("'", &Traced::glue(r"\'")).between("'", "'"),
    }
}

/// To Python, `True` is 1.
fn equals(one: &Value, other: &Value) -> Option<bool> {
    match (one, other) {
        (Value::Bool(truth), Value::Number(number, ..))
        | (Value::Number(number, ..), Value::Bool(truth)) => Some(f64::from(*truth) == *number),
        _ => one.equals(other),
    }
}

fn function(callee: &Callee) -> Option<Function> {
    match callee {
        Callee::Operator(mark) => operator(mark),
        Callee::Test(name) => test(name),
        Callee::Method(name) => methods::function(name),
        Callee::Function(name) if name == "range" => Some(Function::of(3, numbers::range)),
        Callee::Function(name) if name == "dict" || name == "namespace" => {
            Some(Function::of(1, dict).with_any_names())
        }
        _ => None,
    }
}

fn operator(mark: &str) -> Option<Function> {
    Some(match mark {
        "==" => Function::of(2, logic::equal),
        "!=" => Function::of(2, logic::unequal),
        "<" => Function::of(2, logic::less),
        "<=" => Function::of(2, logic::at_most),
        ">" => Function::of(2, logic::greater),
        ">=" => Function::of(2, logic::at_least),
        "in" => Function::of(2, logic::contains).subject_last(),
        "+" => Function::of(2, overloaded::add),
        "-" => Function::of(2, numbers::subtract),
        "*" => Function::of(2, multiply),
        "/" => Function::of(2, |_, given| numbers::quotient(given, Numeric::Float)),
        "//" => Function::of(2, numbers::divide_down),
        "%" => Function::of(2, overloaded::percent),
        "**" => Function::of(2, numbers::power),
        _ => return None,
    })
}

fn test(name: &str) -> Option<Function> {
    Some(match name {
        "defined" => Function::of(1, |_, given| {
            is(given, |value| !matches!(value, Value::Missing))
        }),
        "undefined" => Function::of(1, |_, given| {
            is(given, |value| matches!(value, Value::Missing))
        }),
        "none" => Function::of(1, |_, given| {
            is(given, |value| matches!(value, Value::Null))
        }),
        "true" => Function::of(1, |_, given| {
            is(given, |value| matches!(value, Value::Bool(true)))
        }),
        "false" => Function::of(1, |_, given| {
            is(given, |value| matches!(value, Value::Bool(false)))
        }),
        "boolean" => Function::of(1, |_, given| {
            is(given, |value| matches!(value, Value::Bool(_)))
        }),
        "mapping" => Function::of(1, |_, given| is(given, Value::is_map)),
        "string" => Function::of(1, |_, given| has_type(given, Value::is_text)),
        "number" => Function::of(1, |_, given| {
            has_type(given, |value| {
                matches!(value, Value::Number(..) | Value::Bool(_))
            })
        }),
        "integer" => Function::of(1, |_, given| {
            has_type(given, |value| {
                matches!(value, Value::Number(.., Numeric::Integer))
            })
        }),
        "float" => Function::of(1, |_, given| {
            has_type(given, |value| {
                matches!(value, Value::Number(.., Numeric::Float))
            })
        }),
        "sequence" | "iterable" => Function::of(1, |_, given| {
            has_type(given, |value| {
                value.is_list() || value.is_map() || value.is_text()
            })
        }),
        "truthy" => Function::of(1, |_, given| given.subject().is_filled().map(Value::Bool)),
        "falsy" => Function::of(1, logic::is_empty),
        "even" => Function::of(1, numbers::is_even),
        "odd" => Function::of(1, numbers::is_odd),
        "divisibleby" => Function::of(2, |_, given| {
            Some((given.number(0)? % given.number(1)? == 0.0).into())
        }),
        "contains" => Function::of(2, logic::contains),
        "search" | "regex" => {
            Function::of(2, |machine, given| finds(machine, given, given.str(1)?))
        }
        "match" => Function::of(2, |machine, given| {
            finds(machine, given, &format!("^(?:{})", given.str(1)?))
        }),
        "sameas" => Function::of(2, is_same_constant),
        "equalto" | "eq" => return operator("=="),
        "ne" => return operator("!="),
        "gt" | "greaterthan" => return operator(">"),
        "ge" => return operator(">="),
        "lt" | "lessthan" => return operator("<"),
        "le" => return operator("<="),
        "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" => return operator(name),
        _ => return None,
    })
}

fn is(given: Arguments, test: fn(&Value) -> bool) -> Option<Value> {
    Some(test(given.known(0)?).into())
}

/// A number that a variable's template has worked out is text before Ansible 2.19, and a number since.
fn has_type(given: Arguments, test: fn(&Value) -> bool) -> Option<Value> {
    if let Value::Number(_, text, _) = given.subject()
        && !text
            .map()
            .origins(0..text.len())
            .all(|(_, origin)| matches!(origin, Origin::Written(..)))
    {
        return None;
    }
    is(given, test)
}

fn is_same_constant(_: &mut Machine, given: Arguments) -> Option<Value> {
    let is_constant = matches!(given.at(1), Value::Null | Value::Bool(_));
    is_constant.then(|| given.known(0)?.equals(given.at(1)).map(Value::Bool))?
}

fn finds(machine: &mut Machine, given: Arguments, pattern: &str) -> Option<Value> {
    patterns::is_match(machine, given.subject(), pattern).map(Value::Bool)
}

fn multiply(machine: &mut Machine, given: Arguments) -> Option<Value> {
    match given.all {
        [Value::Text(_), _] => text::repeat(machine, given),
        [count, text @ Value::Text(_)] => {
            text::repeat(machine, given.replaced(&[text.clone(), count.clone()]))
        }
        _ => numbers::multiply(machine, given),
    }
}

fn dict(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let start = if given.subject().is_list() {
        maps::from_pairs(machine, given)?
    } else {
        given.subject().clone()
    };
    maps::merge_with_named(machine, given.replaced(&[start]))
}

/// A loop over a map gives its keys.
fn item(round: &Round, parameters: usize) -> Vec<Value> {
    loops::taken_apart(
        round.key.clone().unwrap_or_else(|| round.value()),
        parameters,
    )
}

/// With `loop` as the last argument.
fn item_and_loop(round: &Round, parameters: usize) -> Vec<Value> {
    let mut arguments = item(round, parameters - 1);
    let position = Map::default().with_rest(Value::not_modelled().hole());
    if let Ok(index) = round.index {
        position.set("index0", Value::count(index));
        position.set("index", Value::count(index + 1));
        position.set("first", (index == 0).into());
        if let Some(count) = round.count {
            position.set("last", (index + 1 == count).into());
            position.set("revindex", Value::count(count - index));
            position.set("length", Value::count(count));
        }
    }
    arguments.push(position.into());
    arguments
}

pub fn each(host: &mut dyn Host, block: &Block) -> Option<Value> {
    eval::visit(host, block, item).map(|_| Value::Null)
}

pub fn each_with_loop(host: &mut dyn Host, block: &Block) -> Option<Value> {
    eval::visit(host, block, item_and_loop).map(|_| Value::Null)
}

pub fn map(host: &mut dyn Host, block: &Block) -> Option<Value> {
    Some(eval::visit(host, block, item)?.results())
}

pub fn select(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let keys = block
        .subject
        .as_map()
        .map(|map| block.over(maps::listed(map, |key, _| key)));
    Some(eval::visit(host, keys.as_ref().unwrap_or(block), item)?.selected(host.machine()))
}
