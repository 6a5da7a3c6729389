//! From a call in the tree to its result: a macro, the host's own function, or one from the language's tables.

use super::branches::for_each_alternative;
use super::language::{Effect, Names, Subject};
use super::{
    Arguments, Call, Callee, Flow, Function, Host, Lambda, Machine, Node, Reach, apply, eval,
    iteration, run,
};
use crate::lang::{Map, Value};
use crate::text::{Reason, Span};
use std::borrow::Cow;

/// A call with its arguments worked out.
pub struct Invocation<'e> {
    pub callee: &'e Callee,
    /// A method's receiver comes first.
    pub arguments: Vec<Value>,
    pub named: Map,
    pub block: Option<&'e Lambda>,
    pub span: Option<Span>,
}

impl Invocation<'_> {
    pub fn name(&self) -> &str {
        self.callee.name()
    }

    /// The name of a function that is called without a receiver.
    pub fn function(&self) -> Option<&str> {
        match self.callee {
            Callee::Function(name) => Some(name),
            _ => None,
        }
    }

    pub fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or_default()
    }

    /// An argument that may be given by name or by position.
    pub fn option(&self, name: &str, index: usize) -> Option<Value> {
        self.named
            .get(name)
            .or_else(|| self.arguments.get(index).cloned())
    }

    pub fn unknown(&self, reason: Reason) -> Value {
        Value::unknown(self.name(), reason, self.span)
    }

    /// A hole that names the argument which is not known, or else the function.
    pub(super) fn unknown_from(&self, arguments: &[Value]) -> Value {
        match arguments.iter().find_map(Value::hole) {
            Some(hole) => Value::Unknown(hole),
            None => self.unknown(Reason::NotModelled),
        }
    }
}

pub(super) fn invoke(host: &mut dyn Host, call: &Call, span: Option<Span>) -> Value {
    if host.passes_over(call) {
        return Value::Null;
    }
    let given = Vec::from_iter(call.arguments.iter().map(|argument| eval(host, argument)));
    let named = run::map(host, &call.named);
    let with_arguments = |host: &mut dyn Host, arguments: Vec<Value>, named: &Value| {
        let named = match named {
            Value::Map(named) => named.clone(),
            unknown => Map::default().with_rest(unknown.hole()),
        };
        dispatch(
            host,
            &Invocation {
                callee: &call.callee,
                arguments,
                named,
                block: call.block.as_ref(),
                span,
            },
        )
    };
    let spreads = call
        .arguments
        .iter()
        .any(|argument| matches!(argument.node, Node::Spread(_)));
    if !spreads && named.is_map() {
        return with_arguments(host, given, &named);
    }
    let lists = if spreads {
        Value::lift(&given, &mut |given| spread_arguments(call, given))
    } else {
        given.into_iter().collect()
    };
    for_each_alternative(host, &lists, |host, list| {
        let Value::List(arguments) = list else {
            return list.clone();
        };
        for_each_alternative(host, &named, |host, named| {
            with_arguments(host, arguments.to_vec(), named)
        })
    })
}

/// An argument that may be missing is a hole, which keeps the result unknown wherever it matters.
fn spread_arguments(call: &Call, given: &[Value]) -> Value {
    let mut arguments = Vec::new();
    for (argument, value) in call.arguments.iter().zip(given) {
        if !matches!(argument.node, Node::Spread(_)) {
            arguments.push(value.clone());
            continue;
        }
        arguments.extend(
            value
                .spread()
                .into_iter()
                .map(|member| match member.presence.doubt() {
                    None => member.value,
                    Some(_) if member.value.is_map() => perhaps_a_map(&member),
                    Some(doubt) => Value::Unknown(doubt.clone()),
                }),
        );
    }
    arguments.into_iter().collect()
}

/// Maps are spread into `merge`, to which one that may be missing is one whose entries may all be.
fn perhaps_a_map(member: &crate::lang::value::Member) -> Value {
    let doubtful = |map: &Map| map.filtered(|_, entry| Some(entry.within(&member.presence)));
    member
        .value
        .as_map()
        .map(doubtful)
        .unwrap_or_default()
        .into()
}

fn dispatch(host: &mut dyn Host, call: &Invocation) -> Value {
    call_macro(host, call)
        .or_else(|| host.call(call))
        .unwrap_or_else(|| call_in_language(host, call))
}

fn call_macro(host: &mut dyn Host, call: &Invocation) -> Option<Value> {
    let arguments = match call.callee {
        Callee::Function(_) => &call.arguments[..],
        // The receiver is the template or the module that defines it, which the language has no such method for.
        Callee::Method(_) if (host.machine().language.function)(call.callee).is_none() => {
            call.arguments.get(1..)?
        }
        _ => return None,
    };
    let lambda = host.machine().macros.get(call.name())?.clone();
    let mark = host.machine().exits.mark();
    let value = apply(host, &lambda, arguments, &call.named);
    Some(host.machine().exits.catch(Flow::Return, mark, value))
}

/// What the language itself makes of a call.
fn call_in_language(host: &mut dyn Host, call: &Invocation) -> Value {
    if let Some(lambda) = call.block {
        return iteration::call(host, call, lambda);
    }
    let machine = host.machine();
    let function = match call.callee {
        Callee::Syntax(function) => Some(*function),
        named => (machine.language.function)(named),
    };
    let Some((function, arguments)) =
        function.and_then(|function| Some((function, arranged(function, call)?)))
    else {
        return call.unknown_from(&call.arguments);
    };
    let mut run = |machine: &mut Machine, arguments: &[Value]| {
        if function.passes_on_missing && arguments.iter().any(|one| matches!(one, Value::Missing)) {
            return Value::Missing;
        }
        let given = Arguments {
            all: arguments,
            named: &call.named,
            name: call.name(),
            span: call.span,
        };
        let result = (function.run)(machine, given).filter(|result| fits(machine, result));
        result.unwrap_or_else(|| call.unknown_from(arguments))
    };
    match function.effect {
        Effect::Selects => run(machine, &arguments),
        Effect::ChangesMap => change_each(machine, &arguments, &mut run),
        Effect::None => {
            let arguments = with_variants(&arguments);
            if Value::has_too_many_combinations(&arguments) {
                return run(machine, &without_alternatives(&arguments));
            }
            Value::lift(&arguments, &mut |arguments| run(machine, arguments))
        }
    }
}

/// In the order in which the function takes them. `None` if it is not right for these.
fn arranged<'c>(function: Function, call: &'c Invocation) -> Option<Cow<'c, [Value]>> {
    if call.arguments.len() > function.most_arguments {
        return None;
    }
    let mut arguments = Cow::Borrowed(&call.arguments[..]);
    if function.subject == Subject::Last && !arguments.is_empty() {
        arguments.to_mut().rotate_right(1);
    }
    let Names::Parameters(parameters) = function.names else {
        return Some(arguments);
    };
    if call.named.doubt().is_some() {
        return None;
    }
    for (name, value) in call.named.entries() {
        let index = 1 + parameters.iter().position(|own| *own == name.as_str())?;
        let arguments = arguments.to_mut();
        arguments.resize(arguments.len().max(index + 1), Value::Missing);
        arguments[index] = value;
    }
    Some(arguments)
}

fn fits(machine: &mut Machine, result: &Value) -> bool {
    match result {
        Value::Text(text) => machine.budget.copy(text),
        Value::List(items) => machine.budget.list(items.len()),
        Value::Map(map) => machine.budget.list(map.len()),
        _ => true,
    }
}

/// A line with a choice in it is each of its variants, so that functions are applied to them and not to the hole.
fn with_variants(arguments: &[Value]) -> Cow<'_, [Value]> {
    let mut arguments = Cow::Borrowed(arguments);
    for index in 0..arguments.len() {
        if let Value::Text(text) = &arguments[index]
            && text.has_hole()
            && !text.as_str().contains('\n')
            && let Some(variants) = text.variants(0..text.len())
        {
            arguments.to_mut()[index] = Value::either(variants.into_iter().map(Value::from));
        }
    }
    arguments
}

fn without_alternatives(arguments: &[Value]) -> Vec<Value> {
    arguments.iter().map(Value::in_one_piece).collect()
}

/// Only one of the alternatives is changed, so each change is uncertain.
fn change_each(
    machine: &mut Machine,
    arguments: &[Value],
    run: &mut dyn FnMut(&mut Machine, &[Value]) -> Value,
) -> Value {
    let Some(undecided) = arguments
        .iter()
        .find(|value| matches!(value, Value::Either(_)))
    else {
        return run(machine, arguments);
    };
    let mut branches = Vec::new();
    let mut in_trial = |machine: &mut Machine, chosen: &[Value]| {
        let suspended = machine.begin_trial(Reach::Maybe);
        let value = run(machine, chosen);
        branches.push(machine.end_trial(suspended, value));
        Value::Null
    };
    if Value::has_too_many_combinations(arguments) {
        let others = without_alternatives(&arguments[1..]);
        for subject in arguments[0].alternatives() {
            in_trial(machine, &[std::slice::from_ref(subject), &others].concat());
        }
    } else {
        Value::lift(arguments, &mut |chosen| in_trial(machine, chosen));
    }
    machine.merge(branches, &undecided.why_unknown())
}
