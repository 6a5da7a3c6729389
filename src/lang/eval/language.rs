//! What a language must say about itself. Whatever is not in its tables gives a hole.

use super::{Block, Callee, Host, Machine};
use crate::lang::value::Member;
use crate::lang::{Map, Value};
use crate::text::{Reason, Span, Traced};

pub struct Language {
    pub truth: fn(&Value) -> Option<bool>,
    pub equals: fn(&Value, &Value) -> Option<bool>,
    /// `subject[key]` or `subject.key`, at this place.
    pub index: fn(&Value, &Value, Option<Span>) -> Value,
    /// A value inside a string.
    pub text: fn(&Value) -> Traced,
    /// A value that a tag of a template prints.
    pub printed: fn(&Value) -> Traced,
    pub function: fn(&Callee) -> Option<Function>,
    pub block_function: fn(&Callee) -> Option<BlockFunction>,
    /// Calls whose result stands under a key that an argument names. They show which values are secret.
    pub lookups: &'static [&'static str],
    /// Calls whose result is one of their arguments.
    pub fallbacks: &'static [&'static str],
}

impl Language {
    pub fn is(&'static self, other: &'static Language) -> bool {
        std::ptr::eq(self, other)
    }
}

/// No argument is an `Either`. `None` is a result that is not known.
pub type Builtin = fn(&mut Machine, Arguments) -> Option<Value>;

/// The subject is no `Either`. `None` is a result that is not known.
pub type BlockFunction = fn(&mut dyn Host, &Block) -> Option<Value>;

/// A `Builtin` with the arguments that it is right for. With any others, the result is a hole.
#[derive(Debug, Clone, Copy)]
pub struct Function {
    pub(super) run: Builtin,
    pub(super) most_arguments: usize,
    pub(super) names: Names,
    pub(super) subject: Subject,
    pub(super) effect: Effect,
    /// An argument that is `Missing` makes the result so.
    pub(super) passes_on_missing: bool,
}

/// Which arguments may be given by name.
#[derive(Debug, Clone, Copy)]
pub(super) enum Names {
    /// Those after the subject, in their order.
    Parameters(&'static [&'static str]),
    Any,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Subject {
    First,
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Effect {
    None,
    ChangesMap,
    /// It only picks or gathers its arguments, and so takes alternatives as they are.
    Selects,
}

impl Function {
    /// It takes at most so many arguments, with the subject.
    pub const fn of(most_arguments: usize, run: Builtin) -> Function {
        Function {
            run,
            most_arguments,
            names: Names::Parameters(&[]),
            subject: Subject::First,
            effect: Effect::None,
            passes_on_missing: false,
        }
    }

    pub const fn variadic(run: Builtin) -> Function {
        Function::of(usize::MAX, run)
    }

    /// It takes a subject and these parameters, by position or by name.
    pub const fn with(parameters: &'static [&'static str], run: Builtin) -> Function {
        Function {
            names: Names::Parameters(parameters),
            ..Function::of(parameters.len() + 1, run)
        }
    }

    /// It reads `Arguments::named` itself.
    pub const fn with_any_names(self) -> Function {
        Function {
            names: Names::Any,
            ..self
        }
    }

    /// The last argument is moved to the front.
    pub const fn subject_last(self) -> Function {
        Function {
            subject: Subject::Last,
            ..self
        }
    }

    pub const fn changing_map(self) -> Function {
        Function {
            effect: Effect::ChangesMap,
            ..self
        }
    }

    pub const fn passing_on_missing(self) -> Function {
        Function {
            passes_on_missing: true,
            ..self
        }
    }

    pub const fn selecting(self) -> Function {
        Function {
            effect: Effect::Selects,
            ..self
        }
    }
}

/// Each getter gives `None` for an argument that is absent, not known or of another type.
#[derive(Clone, Copy)]
pub struct Arguments<'v> {
    pub all: &'v [Value],
    pub named: &'v Map,
    pub name: &'v str,
    pub span: Option<Span>,
}

impl<'v> Arguments<'v> {
    /// `Missing` if it is not given.
    pub fn at(self, index: usize) -> &'v Value {
        self.all.get(index).unwrap_or(&Value::Missing)
    }

    pub fn subject(self) -> &'v Value {
        self.at(0)
    }

    /// Those after the subject.
    pub fn rest(self) -> &'v [Value] {
        self.all.get(1..).unwrap_or_default()
    }

    pub fn has(self, index: usize) -> bool {
        !self.at(index).is_null()
    }

    pub fn known(self, index: usize) -> Option<&'v Value> {
        Some(self.at(index)).filter(|value| !value.is_unknown())
    }

    pub fn str(self, index: usize) -> Option<&'v str> {
        self.at(index).as_str()
    }

    pub fn known_text(self, index: usize) -> Option<&'v Traced> {
        self.at(index).known_text()
    }

    pub fn number(self, index: usize) -> Option<f64> {
        self.at(index).as_number()
    }

    pub fn number_or(self, index: usize, default: f64) -> Option<f64> {
        if self.has(index) {
            self.number(index)
        } else {
            Some(default)
        }
    }

    /// A list that has exactly these items.
    pub fn list(self, index: usize) -> Option<&'v [Value]> {
        self.at(index).exact_items()
    }

    /// A list of which some items may be in doubt.
    pub fn members(self, index: usize) -> Option<Vec<Member>> {
        self.at(index).is_list().then(|| self.at(index).spread())
    }

    pub fn map(self, index: usize) -> Option<&'v Map> {
        self.at(index).as_map()
    }

    /// The same call with other values.
    pub fn replaced<'o>(self, all: &'o [Value]) -> Arguments<'o>
    where
        'v: 'o,
    {
        Arguments { all, ..self }
    }

    pub fn unknown(self, reason: Reason) -> Value {
        Value::unknown(self.name, reason, self.span)
    }
}
