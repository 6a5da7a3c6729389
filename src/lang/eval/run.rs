//! Walks the tree.

use super::branches::{Trial, trial};
use super::conditions::{self, Junction};
use super::machine::{Frame, Lookup};
use super::{
    Entry, Expr, Flow, Host, Lambda, Language, Machine, Node, Reach, Scoping, calls, secrets, spent,
};
use crate::lang::value::{Member, MergeDepth};
use crate::lang::{Map, Value};
use crate::text::{Hole, Span, Traced};
use std::borrow::Cow;
use std::sync::Arc;

pub fn eval(host: &mut dyn Host, expr: &Expr) -> Value {
    // Only calls can recurse, and the parsers bound how deep a tree is.
    if !host.machine().budget.step() {
        return spent(expr.span);
    }
    let value = value_of(host, expr);
    secrets::notice(host, expr, &value);
    value
}

fn value_of(host: &mut dyn Host, expr: &Expr) -> Value {
    match &expr.node {
        Node::Constant(value) => value.clone(),
        Node::Variable(name) => variable(host, name, expr.span),
        Node::Concat(parts) => concat(host, parts),
        Node::List(items) => list(host, items),
        Node::Spread(inner) => eval(host, inner),
        Node::Map(entries) => map(host, entries),
        Node::Index(parts) => {
            let subject = eval(host, &parts[0]);
            let key = eval(host, &parts[1]);
            (host.machine().language.index)(&subject, &key, expr.span)
        }
        Node::Call(call) => calls::invoke(host, call, expr.span),
        Node::Not(_) => conditions::value_of(conditions::decide(host, expr)),
        Node::And(operands) => conditions::join(host, operands, Junction::And),
        Node::Or(operands) => conditions::join(host, operands, Junction::Or),
        Node::If(parts) => conditions::choose(host, parts),
        Node::Case(case) => conditions::choose_case(host, case),
        Node::Assign {
            names,
            value,
            scoping,
        } => assign(host, names, value, *scoping),
        Node::Sequence(steps) => sequence(host, steps),
        Node::Scope(inner) => in_block(host, Map::default(), |host| eval(host, inner)),
        Node::Write(inner) => write(host, inner, expr.span),
        Node::Capture(inner) => captured(host, |host| eval(host, inner)).0.into(),
        Node::Define(name, lambda) => {
            host.machine().macros.insert(name.clone(), lambda.clone());
            Value::Null
        }
        Node::Jump(flow, value) => {
            let value = eval(host, value);
            host.machine().exits.jump(*flow, value);
            Value::Null
        }
    }
}

fn variable(host: &mut dyn Host, name: &str, span: Option<Span>) -> Value {
    match host.machine().candidates(name) {
        Lookup::Sure(value) => value,
        Lookup::Perhaps(values) if values.is_empty() => host.variable(name, span),
        Lookup::Perhaps(values) => {
            Value::either(values.into_iter().chain([host.variable(name, span)]))
        }
    }
}

fn assign(host: &mut dyn Host, names: &[String], value: &Expr, scoping: Scoping) -> Value {
    let value = eval(host, value);
    if let [name] = names {
        host.machine().assign(name, value.clone(), scoping);
        return value;
    }
    for (index, name) in names.iter().enumerate() {
        host.machine().assign(name, value.item(index), scoping);
    }
    value
}

fn write(host: &mut dyn Host, inner: &Expr, span: Option<Span>) -> Value {
    let value = eval(host, inner);
    let machine = host.machine();
    match &value {
        Value::Text(text) => machine.write(text, span),
        Value::Null if machine.switches.are_flipped && matches!(inner.node, Node::Index(_)) => {
            machine.write(
                &Value::unknown("value", super::switches::ONCE_SET, span).text(),
                span,
            )
        }
        other => machine.write(&other.text_of(machine.language.printed), span),
    }
    Value::Null
}

fn sequence(host: &mut dyn Host, steps: &[Expr]) -> Value {
    let mark = host.machine().exits.mark();
    let mut last = Value::Null;
    for (index, step) in steps.iter().enumerate() {
        let exits = &host.machine().exits;
        if exits.is_certain {
            break;
        }
        if let Some(condition) = exits.doubt_since(mark) {
            return unless_left(host, &steps[index..], &condition);
        }
        last = eval(host, step);
    }
    last
}

/// The steps after a jump that only some paths have made.
fn unless_left(host: &mut dyn Host, steps: &[Expr], condition: &Arc<Hole>) -> Value {
    if !host.machine().budget.enter() {
        return spent(None);
    }
    let rest = trial(host, Reach::Maybe, |host| sequence(host, steps));
    let machine = host.machine();
    machine.budget.leave();
    machine.merge(vec![rest, Trial::already_left()], condition)
}

/// Runs `work` with further variables.
pub fn in_block<H: Host + ?Sized>(
    host: &mut H,
    variables: Map,
    work: impl FnOnce(&mut H) -> Value,
) -> Value {
    host.machine().frames.push(Frame {
        variables,
        is_closed: false,
    });
    let value = work(host);
    host.machine().frames.pop();
    value
}

/// Runs `work` with only these variables. Nothing jumps out of it.
pub fn in_call<H: Host + ?Sized>(
    host: &mut H,
    variables: Map,
    work: impl FnOnce(&mut H) -> Value,
) -> Value {
    let machine = host.machine();
    if !machine.budget.enter() {
        return spent(None);
    }
    machine.frames.push(Frame {
        variables,
        is_closed: true,
    });
    let outer = std::mem::take(&mut machine.exits);
    let mark = machine.exits.mark();
    let value = work(host);
    let machine = host.machine();
    machine.frames.pop();
    machine.budget.leave();
    std::mem::replace(&mut machine.exits, outer).catch(Flow::Return, mark, value)
}

/// Runs `work` on a new machine with the same budget, so that no uncertain branch around it undoes what it does.
pub fn isolated<H: Host, T>(
    host: &mut H,
    language: &'static Language,
    work: impl FnOnce(&mut H) -> T,
) -> T {
    let hand_over = |from: &mut Machine, to: &mut Machine| {
        to.budget = std::mem::take(&mut from.budget);
        to.patterns = std::mem::take(&mut from.patterns);
    };
    let mut outer = std::mem::replace(host.machine(), Machine::new(language));
    hand_over(&mut outer, host.machine());
    let result = work(host);
    hand_over(host.machine(), &mut outer);
    *host.machine() = outer;
    result
}

/// What `work` writes, and its result.
pub fn captured<H: Host + ?Sized, T>(host: &mut H, work: impl FnOnce(&mut H) -> T) -> (Traced, T) {
    let outer = std::mem::take(&mut host.machine().out);
    let result = work(host);
    (std::mem::replace(&mut host.machine().out, outer), result)
}

/// Calls a block or a macro, which sees the variables of its caller.
pub fn apply(host: &mut dyn Host, lambda: &Lambda, arguments: &[Value], named: &Map) -> Value {
    if !host.machine().budget.enter() {
        return spent(lambda.body.span);
    }
    let mark = host.machine().exits.mark();
    let variables = Map::default();
    let value = in_block(host, variables.clone(), |host| {
        for (index, (name, default)) in lambda.parameters.iter().enumerate() {
            let given = arguments
                .get(index)
                .cloned()
                .unwrap_or_else(|| named.look_up(name));
            let value = match default {
                Some(default)
                    if given
                        .alternatives()
                        .iter()
                        .any(|one| matches!(one, Value::Missing)) =>
                {
                    given.or_if_missing(&eval(host, default))
                }
                _ => given,
            };
            variables.set(name, value);
        }
        eval(host, &lambda.body)
    });
    let machine = host.machine();
    machine.budget.leave();
    machine.exits.catch(Flow::Continue, mark, value)
}

fn concat(host: &mut dyn Host, parts: &[Expr]) -> Value {
    let values = Vec::from_iter(parts.iter().map(|part| eval(host, part)));
    let machine = host.machine();
    // With too many alternatives, the known parts are still worth having.
    if Value::has_too_many_combinations(&values) {
        return joined(machine, &values);
    }
    match Value::lift(&values, &mut |values| joined(machine, values)) {
        Value::Unknown(_) => joined(machine, &values),
        text => text,
    }
}

fn joined(machine: &mut Machine, values: &[Value]) -> Value {
    let texts = Vec::from_iter(values.iter().map(|value| match value {
        Value::Text(text) => Cow::Borrowed(&**text),
        other => Cow::Owned(machine.text(other)),
    }));
    let length = texts.iter().map(|text| text.len()).sum();
    if !machine.budget.may_grow(length) || !texts.iter().all(|text| machine.budget.copy(text)) {
        return spent(None);
    }
    Traced::join(texts.iter().map(Cow::as_ref), &Traced::default()).into()
}

fn list(host: &mut dyn Host, items: &[Expr]) -> Value {
    let mut members = Vec::<Member>::with_capacity(items.len());
    for item in items {
        let value = eval(host, item);
        match item.node {
            Node::Spread(_)
                if !host
                    .machine()
                    .budget
                    .list(members.len() + value.items().len()) =>
            {
                return spent(item.span);
            }
            Node::Spread(_) => members.extend(value.spread()),
            _ => members.push(value.into()),
        }
    }
    members.into_iter().collect()
}

/// A map that is spread into it and has alternatives gives it alternatives too.
pub(super) fn map(host: &mut dyn Host, entries: &[Entry]) -> Value {
    let mut whole = Value::Map(Map::default());
    for entry in entries {
        match entry {
            Entry::Pair(key, value) => {
                let key = match eval(host, key) {
                    Value::Text(key) => key,
                    other => Arc::new(other.text()),
                };
                let value = eval(host, value);
                for map in whole.alternatives().iter().filter_map(Value::as_map) {
                    map.insert(key.clone(), value.clone());
                }
            }
            Entry::Spread(other) => {
                let other = eval(host, other).map_each(|one| {
                    if one.is_null() {
                        Map::default().into()
                    } else {
                        one.clone()
                    }
                });
                whole = whole.merged(&other, MergeDepth::TopLevel);
            }
        }
    }
    whole
}
