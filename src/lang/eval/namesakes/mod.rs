//! Functions that mean something else in one language than under the same name in the shared library.

mod jinja;
mod puppet;
mod ruby;
mod sprig;
mod terraform;

pub use terraform::set_of;

use super::library::Arguments;
use super::{Invocation, Language, Machine, collections};
use crate::lang::Value;

/// `None` from it is a result that is not known. The shared function is then not tried, since it would be wrong.
type Function = fn(&mut Machine, &Invocation, Arguments) -> Option<Value>;

const NOT_MODELLED: Function = |_, _, _| None;

pub fn function(language: Language, call: &Invocation, given: Arguments) -> Option<Function> {
    match language {
        Language::GoTemplate => sprig::function(call, given),
        Language::Jinja => jinja::function(call, given),
        Language::Puppet => puppet::function(call, given),
        Language::Ruby => ruby::function(call, given),
        Language::Hcl => terraform::function(call),
    }
}

/// The items or characters from one position up to another. A negative position counts from the end.
fn between(subject: &Value, from: f64, to: f64) -> Option<Value> {
    let Value::List(items) = subject else {
        return subject
            .scalar()
            .filter(|text| !text.has_hole())
            .map(|text| text.characters(from, to).into());
    };
    Some(collections::between(items, from, to))
}

/// `subject[from, count]`. A negative count names the last position instead.
fn counted(subject: &Value, from: f64, count: f64) -> Option<Value> {
    let length = subject.length()? as f64;
    let from = if from < 0.0 { from + length } else { from };
    between(
        subject,
        from,
        if count < 0.0 {
            length + count + 1.0
        } else {
            from + count
        },
    )
}

/// Ruby's and Puppet's `split`, which leave out the empty parts at the end.
fn split_at_matches(machine: &mut Machine, subject: &Value, pattern: &str) -> Option<Value> {
    let (text, regex) = (
        subject.scalar().filter(|text| !text.has_hole())?,
        machine.regex(pattern)?,
    );
    let parts = regex
        .split(text.as_str())
        .take_while(|_| machine.budget.step());
    let mut parts = Vec::from_iter(parts.map(|part| text.slice(part.range())));
    while parts.pop_if(|part| part.is_empty()).is_some() {}
    Some(parts.into_iter().map(Value::from).collect())
}

/// The first match with its groups, or null.
fn first_match(machine: &mut Machine, _: &Invocation, given: Arguments) -> Option<Value> {
    let (text, regex) = (
        given.str(0).and(given.at(0).scalar())?,
        machine.regex(given.str(1)?)?,
    );
    let group = |span: Option<regex_automata::Span>| {
        span.map_or(Value::Null, |span| text.slice(span.range()).into())
    };
    Some(
        regex
            .captures_iter(text.as_str())
            .next()
            .map_or(Value::Null, |found| found.iter().map(group).collect()),
    )
}

fn every_nth(items: impl Iterator<Item = Value>, step: f64) -> Option<Value> {
    (step >= 1.0).then(|| items.step_by(step as usize).collect())
}
