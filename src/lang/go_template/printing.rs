//! Values as Go's `fmt` prints them.

use crate::lang::Value;
use crate::lang::builtins::printf::{self, Conversion};
use crate::lang::builtins::text as shared;
use crate::lang::eval::{Arguments, Function, Machine};
use crate::lang::value::{KeyOrder, Notation, Numeric, quoted};
use crate::text::Traced;

/// From here on, `%v` prints a float with an exponent.
const SMALLEST_WITH_EXPONENT: f64 = 1e6;

const NOTATION: Notation = Notation {
    between_items: " ",
    map_brackets: ["map[", "]"],
    after_key: ":",
    key_order: KeyOrder::Sorted,
    scalar,
};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "toString" => Function::of(1, shared::to_text),
        "toStrings" => Function::of(1, to_strings),
        "print" => Function::variadic(print),
        "println" => Function::variadic(println),
        "printf" => Function::variadic(printf),
        "cat" => Function::variadic(|machine, given| spaced(machine, given, text)),
        "quote" => Function::variadic(|machine, given| {
            each_quoted(machine, given, |one| quoted(&text(one)))
        }),
        "squote" => Function::variadic(|machine, given| {
            each_quoted(machine, given, |one| text(one).between("'", "'"))
        }),
        "join" => Function::of(2, join).subject_last(),
        "kindOf" => Function::of(1, |_, given| Some(GoType::of(given.subject())?.kind.into())),
        "typeOf" => Function::of(1, |_, given| {
            Some(GoType::of(given.subject())?.name?.into())
        }),
        "kindIs" => Function::of(2, |_, given| {
            Some((GoType::of(given.at(1))?.kind == given.str(0)?).into())
        }),
        "typeIs" => Function::of(2, |_, given| {
            Some((GoType::of(given.at(1))?.name? == given.str(0)?).into())
        }),
        _ => return None,
    })
}

fn scalar(value: &Value) -> Traced {
    match value {
        Value::Null | Value::Missing => Traced::glue("<nil>"),
        Value::Number(number, _, Numeric::Float64) if number.abs() >= SMALLEST_WITH_EXPONENT => {
            let short = format!("{number:e}");
            let (digits, exponent) = short.split_once('e').unwrap_or_default();
            Value::computed(&format!("{digits}e+{exponent:0>2}"), [value]).text()
        }
        _ => value.text(),
    }
}

/// `%v`
pub fn text(value: &Value) -> Traced {
    if value.is_list() || value.is_map() {
        NOTATION.spell(value)
    } else {
        scalar(value)
    }
}

/// Helm takes Go's `<no value>` out of what it has rendered.
pub fn printed(value: &Value) -> Traced {
    if value.is_null() {
        Traced::default()
    } else {
        text(value)
    }
}

fn to_strings(_: &mut Machine, given: Arguments) -> Option<Value> {
    let members = given
        .members(0)?
        .into_iter()
        .filter(|member| !member.value.is_null());
    Some(
        members
            .map(|member| member.with_value(member.value.map_each(|one| text(one).into())))
            .collect(),
    )
}

/// A blank parts two values of which neither is text. What is not known is taken as text.
fn print(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let is_text = |value: &Value| value.is_text() || value.is_unknown();
    let mut parts = Vec::new();
    for (index, value) in given.all.iter().enumerate() {
        if index > 0 && !is_text(value) && !is_text(&given.all[index - 1]) {
            parts.push(Traced::glue(" "));
        }
        parts.push(text(value));
    }
    shared::joined(machine, &parts, &Traced::default())
}

fn println(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let line = shared::joined(
        machine,
        &Vec::from_iter(given.all.iter().map(text)),
        &Traced::glue(" "),
    )?;
    Some(line.text().between("", "\n").into())
}

fn spaced(machine: &mut Machine, given: Arguments, text_of: fn(&Value) -> Traced) -> Option<Value> {
    let parts = Vec::from_iter(
        given
            .all
            .iter()
            .filter(|value| !value.is_null())
            .map(text_of),
    );
    shared::joined(machine, &parts, &Traced::glue(" "))
}

/// Null stays null, which prints as nothing too, and shows that the value is left to whoever installs the chart.
fn each_quoted(
    machine: &mut Machine,
    given: Arguments,
    text_of: fn(&Value) -> Traced,
) -> Option<Value> {
    if given.all.iter().all(Value::is_null) {
        return Some(Value::Null);
    }
    spaced(machine, given, text_of)
}

fn join(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let subject = given.known(0)?;
    if subject.is_list() {
        given.list(0)?;
    }
    let parts = Vec::from_iter(
        subject
            .as_list()
            .iter()
            .filter(|item| !item.is_null())
            .map(|item| item.text_of(text)),
    );
    shared::joined(machine, &parts, given.at(1).scalar()?)
}

fn printf(machine: &mut Machine, given: Arguments) -> Option<Value> {
    printf::formatted(machine, given.subject().scalar()?, given.rest(), convert)
}

/// Go prints a complaint where a verb does not fit the type, and carries on.
fn convert(machine: &Machine, conversion: &Conversion, value: &Value) -> Option<Traced> {
    let own = GoType::of(value)?;
    match (conversion.verb, own.kind) {
        ('v', _) | ('t', "bool") => Some(text(value)),
        ('q', "string") => Some(quoted(&text(value))),
        ('s', "string") | ('d' | 'x' | 'o', "int") | ('f', "float64") => {
            printf::convert(machine, conversion, value)
        }
        // A value that the project leaves unset is supplied by whoever installs the chart.
        (_, "invalid") => None,
        (verb @ ('s' | 'd'), "string" | "float64" | "bool")
            if conversion.width == 0 && value.hole().is_none() =>
        {
            Some(text(value).between(&format!("%!{verb}({}=", own.kind), ")"))
        }
        (verb @ 'd', "float64" | "string") if value.hole().is_none() => {
            let inner = Conversion {
                verb: 's',
                pads_with_zeros: false,
                ..*conversion
            };
            let padded = inner.apply(machine, value, |_, _, value| Some(text(value)));
            let filler = Traced::glue(if conversion.pads_with_zeros { "0" } else { " " });
            Some(
                padded
                    .replace(" ", &filler)
                    .between(&format!("%!{verb}({}=", own.kind), ")"),
            )
        }
        _ => None,
    }
}

struct GoType {
    kind: &'static str,
    /// `None` where it depends on which function made the value.
    name: Option<&'static str>,
}

impl GoType {
    fn of(value: &Value) -> Option<GoType> {
        let (kind, name) = match value {
            Value::Null | Value::Missing => ("invalid", Some("<nil>")),
            Value::Bool(_) => ("bool", Some("bool")),
            Value::Number(.., Numeric::Integer) => ("int", None),
            Value::Number(..) => ("float64", Some("float64")),
            Value::Text(_) => ("string", Some("string")),
            Value::List(_) => ("slice", Some("[]interface {}")),
            Value::Map(_) => ("map", Some("map[string]interface {}")),
            _ => return None,
        };
        Some(GoType { kind, name })
    }
}
