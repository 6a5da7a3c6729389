//! Puppet's data types, and whether a value is of one.

use crate::lang::builtins::{numbers, patterns};
use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::{Numeric, Type, all_hold, any_holds};
use crate::lang::{Map, Value};

const DEEPEST_ALIAS: usize = 16;

pub trait Aliases {
    fn alias(&mut self, name: &str) -> Option<Value>;
    fn evaluator(&mut self) -> &mut Machine;
}

/// `Enum['a', 'b']`
pub fn with_parameters(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(Value::named_type(
        &given.subject().as_type()?.name,
        given.rest().to_vec(),
    ))
}

/// The keyword `default`.
pub fn is_default(value: &Value) -> bool {
    value.as_type().is_some_and(|own| own.name == "default")
}

/// A regular expression, or text that is used as one.
pub fn pattern(value: &Value) -> Option<String> {
    match value {
        Value::Regex(pattern) => Some(patterns::by_line(pattern)),
        _ => value.as_str().map(patterns::by_line),
    }
}

/// The numbers of a range such as `Integer[0, 5]`. Any other value stays as it is.
pub fn enumerated(machine: &mut Machine, value: &Value) -> Option<Value> {
    let Some(own) = value.as_type() else {
        return Some(value.clone());
    };
    if own.name != "integer" || own.parameters.len() != 2 {
        return None;
    }
    let named = Map::default();
    numbers::up_to(
        machine,
        Arguments {
            all: &own.parameters,
            named: &named,
            name: "",
            span: None,
        },
    )
}

/// `None` where that cannot be told.
pub fn is_instance(value: &Value, kind: &Value, aliases: &mut dyn Aliases) -> Option<bool> {
    Check { aliases, depth: 0 }.fits(value, kind)
}

struct Check<'a> {
    aliases: &'a mut dyn Aliases,
    depth: usize,
}

impl Check<'_> {
    fn fits(&mut self, value: &Value, kind: &Value) -> Option<bool> {
        if value.is_unknown()
            || self.depth > DEEPEST_ALIAS
            || !self.aliases.evaluator().budget.step()
        {
            return None;
        }
        let Some(kind) = kind.as_type() else {
            return value.equals(kind);
        };
        self.depth += 1;
        let answer = self.is_of(value, kind);
        self.depth -= 1;
        answer
    }

    fn is_of(&mut self, value: &Value, Type { name, parameters }: &Type) -> Option<bool> {
        let size = || value.length().map(|length| length as f64);
        let is_numeric = |wanted| matches!(value, Value::Number(.., kind) if *kind == wanted);
        match (name.as_str(), &parameters[..]) {
            ("any" | "data", []) => Some(true),
            ("undef", []) => Some(value.is_null()),
            ("notundef", []) => Some(!value.is_null()),
            ("boolean", []) => Some(matches!(value, Value::Bool(_))),
            ("string", _) if !value.is_text() => Some(false),
            ("string", [minimum]) if minimum.as_number() == Some(1.0) => value.is_filled(),
            ("string", bounds) => is_within(size(), bounds),
            ("integer", _) if !is_numeric(Numeric::Integer) => Some(false),
            ("float", _) if !is_numeric(Numeric::Float) => Some(false),
            ("numeric", _) if !value.is_number() => Some(false),
            ("integer" | "float" | "numeric", bounds) => is_within(value.as_number(), bounds),
            ("array" | "tuple", _) if !value.is_list() => Some(false),
            ("hash" | "struct", _) if !value.is_map() => Some(false),
            ("array" | "hash", []) => Some(true),
            ("array", [item, bounds @ ..]) => all_hold([
                is_within(size(), bounds),
                self.all_fit(value.exact_items()?, item),
            ]),
            ("hash", [_, item, bounds @ ..]) => all_hold([
                is_within(size(), bounds),
                self.all_fit(&value.as_map()?.values(), item),
            ]),
            ("tuple", kinds) if kinds.iter().all(|kind| kind.as_type().is_some()) => {
                let items = value.exact_items()?;
                let fits = items
                    .iter()
                    .zip(kinds)
                    .map(|(item, kind)| self.part_fits(item, kind));
                all_hold(fits.chain([Some(kinds.is_empty() || items.len() == kinds.len())]))
            }
            ("struct", [Value::Map(fields)]) => self.has_fields(value.as_map()?, fields),
            ("optional", _) if value.is_null() => Some(true),
            ("optional" | "variant" | "enum", kinds) => {
                any_holds(kinds.iter().map(|kind| self.fits(value, kind)))
            }
            ("pattern", _) if !value.is_text() => Some(false),
            ("pattern", all) => any_holds(
                all.iter()
                    .map(|one| patterns::is_match(self.aliases.evaluator(), value, &pattern(one)?)),
            ),
            (_, []) => {
                let kind = self.aliases.alias(name)?;
                self.fits(value, &kind)
            }
            _ => None,
        }
    }

    fn all_fit(&mut self, values: &[Value], kind: &Value) -> Option<bool> {
        all_hold(values.iter().map(|value| self.part_fits(value, kind)))
    }

    /// A part that is not known is taken to fit. Code asks for the type of a list or a hash to tell shapes apart, and
    /// Puppet stops at a part that fits none of them.
    fn part_fits(&mut self, part: &Value, kind: &Value) -> Option<bool> {
        Some(self.fits(part, kind) != Some(false))
    }

    fn has_fields(&mut self, hash: &Map, fields: &Map) -> Option<bool> {
        // A key such as `Optional['name']` is not modelled.
        let are_all_named = fields.hidden_keys().is_none();
        let has_others = hash
            .keys()
            .iter()
            .any(|key| !key.has_hole() && fields.get(key.as_str()).is_none());
        if are_all_named && has_others {
            return Some(false);
        }
        let named = fields
            .entries()
            .into_iter()
            .filter(|(key, _)| !key.has_hole());
        all_hold(named.map(|(key, kind)| self.part_fits(&hash.look_up(key.as_str()), &kind)))
    }
}

/// A bound that is left out, or is `default`, is none.
fn is_within(number: Option<f64>, bounds: &[Value]) -> Option<bool> {
    let holds = |index: usize, test: fn(&f64, &f64) -> bool| match bounds.get(index) {
        Some(bound) if !is_default(bound) => Some(test(&number?, &bound.as_number()?)),
        _ => Some(true),
    };
    all_hold([holds(0, f64::ge), holds(1, f64::le)])
}
