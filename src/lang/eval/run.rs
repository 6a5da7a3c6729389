//! Walks the tree. Where a condition is not known, both branches run and their effects are merged.

use super::{
    Call, Expr, Flow, Frame, Invocation, Lambda, Node, Reach, World, library, narrowing, secrets,
    spent,
};
use crate::lang::{Map, Value, template};
use crate::text::{Hole, Span, Traced};
use indexmap::IndexMap;
use std::borrow::Cow;
use std::sync::Arc;

pub fn eval(world: &mut dyn World, expr: &Expr) -> Value {
    // Only calls can recurse, and the parsers bound how deep a tree is.
    if !world.machine().budget.step() {
        return spent(expr.span);
    }
    let value = value_of(world, expr);
    secrets::notice(world, expr, &value);
    value
}

fn value_of(world: &mut dyn World, expr: &Expr) -> Value {
    match &expr.node {
        Node::Constant(value) => value.clone(),
        Node::Variable(name) => world
            .machine()
            .get(name)
            .unwrap_or_else(|| world.variable(name, expr.span)),
        Node::Concat(parts) => concat(world, parts),
        Node::List(items) => items.iter().map(|item| eval(world, item)).collect(),
        Node::Map(pairs) => Value::Map(map(world, pairs)),
        Node::Index(parts) => eval(world, &parts[0]).index(&eval(world, &parts[1])),
        Node::Call(call) if world.passes_over(call) => Value::Null,
        Node::Call(call) => invoke(world, call, expr.span),
        Node::And(parts) => junction(world, parts, false),
        Node::Or(parts) => junction(world, parts, true),
        Node::If(parts) => choose(world, parts),
        Node::Assign {
            names,
            value,
            is_new,
        } => {
            let value = eval(world, value);
            for (index, name) in names.iter().enumerate() {
                let own = if names.len() == 1 {
                    value.clone()
                } else {
                    value.index(&Value::count(index))
                };
                world.machine().assign(name, own, *is_new);
            }
            value
        }
        Node::Sequence(steps) => {
            let mut last = Value::Null;
            for step in steps {
                if world.machine().jump.is_none() {
                    last = eval(world, step);
                }
            }
            last
        }
        Node::Scope(inner) => in_frame(world, Map::default(), false, |world| eval(world, inner)),
        Node::Write(inner) => {
            let (value, machine) = (eval(world, inner), world.machine());
            match &value {
                Value::Text(text) => machine.write(text, expr.span),
                other => machine.write(&machine.text(other), expr.span),
            }
            Value::Null
        }
        Node::Capture(inner) => captured(world, |world| eval(world, inner)).0.into(),
        Node::Define(name, lambda) => {
            world.machine().macros.insert(name.clone(), lambda.clone());
            Value::Null
        }
        Node::Jump(flow, value) => {
            world.machine().jump = Some((*flow, eval(world, value)));
            Value::Null
        }
    }
}

/// Runs `work` with these variables. From a closed frame no others can be seen, and nothing jumps out of it.
pub fn in_frame<W: World + ?Sized>(
    world: &mut W,
    variables: Map,
    is_closed: bool,
    work: impl FnOnce(&mut W) -> Value,
) -> Value {
    if is_closed && !world.machine().budget.enter() {
        return spent(None);
    }
    world.machine().frames.push(Frame {
        variables,
        is_closed,
    });
    let (value, machine) = (work(world), world.machine());
    machine.frames.pop();
    if !is_closed {
        return value;
    }
    machine.budget.leave();
    machine.jump.take().map_or(value, |(_, returned)| returned)
}

/// Runs `work` on a new machine with the same budget, so that no uncertain branch around it undoes what it does.
pub fn isolated<W: World, T>(
    world: &mut W,
    language: super::Language,
    work: impl FnOnce(&mut W) -> T,
) -> T {
    let hand_over = |from: &mut super::Machine, to: &mut super::Machine| {
        (to.budget, to.patterns) = (
            std::mem::take(&mut from.budget),
            std::mem::take(&mut from.patterns),
        );
    };
    let mut outer = std::mem::replace(world.machine(), super::Machine::new(language));
    hand_over(&mut outer, world.machine());
    let result = work(world);
    hand_over(world.machine(), &mut outer);
    *world.machine() = outer;
    result
}

/// What `work` writes, and its result.
pub fn captured<W: World + ?Sized, T>(
    world: &mut W,
    work: impl FnOnce(&mut W) -> T,
) -> (Traced, T) {
    let outer = std::mem::take(&mut world.machine().out);
    let result = work(world);
    (std::mem::replace(&mut world.machine().out, outer), result)
}

/// Calls a block or a macro, which sees the variables of its caller.
pub fn apply(world: &mut dyn World, lambda: &Lambda, arguments: &[Value], named: &Map) -> Value {
    if !world.machine().budget.enter() {
        return spent(lambda.body.span);
    }
    let value = in_frame(world, Map::default(), false, |world| {
        for (index, (name, default)) in lambda.parameters.iter().enumerate() {
            let given = named.get(name).or_else(|| arguments.get(index).cloned());
            let value = given
                .or_else(|| Some(eval(world, default.as_ref()?)))
                .unwrap_or_default();
            world.machine().assign(name, value, true);
        }
        eval(world, &lambda.body)
    });
    world.machine().budget.leave();
    value
}

fn concat(world: &mut dyn World, parts: &[Expr]) -> Value {
    let (values, machine) = (
        Vec::from_iter(parts.iter().map(|part| eval(world, part))),
        world.machine(),
    );
    let mut join = |values: &[Value]| {
        let texts = Vec::from_iter(values.iter().map(|value| match value {
            Value::Text(text) => Cow::Borrowed(&**text),
            other => Cow::Owned(machine.text(other)),
        }));
        let length = texts.iter().map(|text| text.len()).sum();
        if machine.budget.may_grow(length) && texts.iter().all(|text| machine.budget.copy(text)) {
            Traced::join(texts.iter().map(Cow::as_ref), &Traced::default()).into()
        } else {
            spent(None)
        }
    };
    // With too many alternatives, the known parts are still worth having.
    Some(Value::lift(&values, &mut join))
        .filter(|joined| !matches!(joined, Value::Unknown(_)))
        .unwrap_or_else(|| join(&values))
}

fn map(world: &mut dyn World, pairs: &[(Expr, Expr)]) -> Map {
    let map = Map::with_capacity(pairs.len());
    for (key, value) in pairs {
        match (eval(world, key), eval(world, value)) {
            (key, spread)
                if key.as_str() == Some("*")
                    && spread.scalar().is_none()
                    && !matches!(spread, Value::List(_)) =>
            {
                spread
                    .alternatives()
                    .iter()
                    .rev()
                    .for_each(|one| map.extend(one));
                spread
                    .hole()
                    .filter(|_| matches!(spread, Value::Unknown(_)))
                    .into_iter()
                    .for_each(|hole| map.set("*", Value::Unknown(hole)));
            }
            (Value::Text(key), value) => map.insert(key, value),
            (key, value) => map.insert(Arc::new(key.text()), value),
        }
    }
    map
}

fn invoke(world: &mut dyn World, call: &Call, span: Option<Span>) -> Value {
    let mut arguments = Vec::from_iter(call.arguments.iter().map(|argument| eval(world, argument)));
    match arguments.pop_if(|_| call.spreads_last) {
        Some(last) => {
            last.map_each(|rest| dispatch(world, call, [&arguments, rest.as_list()].concat(), span))
        }
        None => dispatch(world, call, arguments, span),
    }
}

fn dispatch(
    world: &mut dyn World,
    call: &Call,
    arguments: Vec<Value>,
    span: Option<Span>,
) -> Value {
    let named = map(world, &call.named);
    let call = Invocation {
        name: &call.name,
        arguments,
        named,
        block: call.block.as_ref(),
        is_method: call.is_method,
        span,
    };
    if let Some(lambda) = world.machine().macros.get(call.name).cloned() {
        let value = apply(
            world,
            &lambda,
            &call.arguments[usize::from(call.is_method)..],
            &call.named,
        );
        return world
            .machine()
            .jump
            .take()
            .map_or(value, |(_, returned)| returned);
    }
    world
        .call(&call)
        .unwrap_or_else(|| library::call(world, &call))
}

/// `or` if `decisive` is true, and else `and`.
fn junction(world: &mut dyn World, [left, right]: &[Expr; 2], decisive: bool) -> Value {
    let left = eval(world, left);
    match world.machine().truth(&left) {
        Some(truth) if truth == decisive => left,
        Some(_) => eval(world, right),
        None => {
            let (right, machine) = (eval(world, right), world.machine());
            let settles = machine.truth(&right) == Some(decisive)
                && (!decisive || matches!(right, Value::Bool(_)));
            left.map_each(|one| {
                if settles || machine.truth(one) == Some(!decisive) {
                    right.clone()
                } else {
                    one.clone()
                }
            })
        }
    }
}

/// What a branch did, after it has been undone.
pub(super) struct Trial {
    pub value: Value,
    pub text: Traced,
    jump: Option<(Flow, Value)>,
    /// By the address of a map and a name in it.
    assigned: IndexMap<(usize, String), (Map, Value), foldhash::fast::FixedState>,
}

pub(super) fn trial(
    world: &mut dyn World,
    reach: Reach,
    work: impl FnOnce(&mut dyn World) -> Value,
) -> Trial {
    let machine = world.machine();
    let outer = machine.reach;
    machine.reach = outer.max(reach);
    machine.journals.push(Vec::new());
    let ((text, value), machine) = (captured(world, |world| work(world)), world.machine());
    let mut assigned = IndexMap::default();
    for (map, name, old) in machine.journals.pop().unwrap_or_default().into_iter().rev() {
        assigned
            .entry((map.address(), name.clone()))
            .or_insert_with(|| (map.clone(), map.get(&name).unwrap_or_default()));
        match old {
            Some(old) => map.set(&name, old),
            None => drop(map.remove(&name)),
        }
    }
    machine.reach = outer;
    Trial {
        value,
        text,
        jump: machine.jump.take(),
        assigned,
    }
}

/// Applies what either of two branches did. A variable that only one of them knows has the value that it gives.
pub(super) fn merge(
    world: &mut dyn World,
    first: Trial,
    other: Option<Trial>,
    condition: &Value,
) -> Value {
    let (machine, nothing) = (
        world.machine(),
        Trial {
            value: Value::Null,
            text: Traced::default(),
            jump: None,
            assigned: IndexMap::default(),
        },
    );
    let other = other.unwrap_or(nothing);
    let mut merged = Vec::new();
    let only_in_other = other
        .assigned
        .iter()
        .filter(|(key, _)| !first.assigned.contains_key(*key));
    for (key @ (_, name), (map, _)) in first
        .assigned
        .iter()
        .chain(only_in_other)
        .filter(|_| machine.budget.step())
    {
        let after = |branch: &Trial| {
            branch
                .assigned
                .get(key)
                .map(|(_, value)| value.clone())
                .or_else(|| map.get(name))
        };
        merged.push((
            map,
            name,
            Value::either(after(&first).into_iter().chain(after(&other))),
        ));
    }
    merged
        .into_iter()
        .for_each(|(map, name, value)| machine.store(map, name, value));
    let hole = condition
        .hole()
        .unwrap_or_else(|| Hole::new("", super::UNDEFINED, None));
    template::push_branches(&mut machine.out, &first.text, &other.text, hole);
    let result = |branch: &Trial| {
        branch
            .jump
            .as_ref()
            .map_or(&branch.value, |(_, returned)| returned)
            .clone()
    };
    let value = Value::either([result(&first), result(&other)]);
    machine.jump = first
        .jump
        .zip(other.jump)
        .map(|((flow, _), _)| (flow, value.clone()));
    value
}

fn choose(world: &mut dyn World, [test, then, otherwise]: &[Expr; 3]) -> Value {
    let condition = eval(world, test);
    let assuming = |world: &mut dyn World, reach: Reach, truth: bool| {
        trial(world, reach, |world| {
            narrowing::assume(world.machine(), test, truth);
            eval(world, if truth { then } else { otherwise })
        })
    };
    let Some(truth) = world.machine().truth(&condition) else {
        let (first, other) = (
            assuming(world, Reach::Maybe, true),
            assuming(world, Reach::Instead, false),
        );
        return merge(world, first, Some(other), &condition);
    };
    let (taken, skipped) = if truth {
        (then, otherwise)
    } else {
        (otherwise, then)
    };
    if world.explores(skipped) {
        if !world.machine().takes_explored {
            assuming(world, Reach::Skipped, !truth);
        } else if !world.explores(taken) {
            return eval(world, skipped);
        }
    }
    eval(world, taken)
}
