//! Inside `if $hour { ... }`, the alternatives of `$hour` that would have failed the test are left out.

use super::library::equals;
use super::{Expr, Machine, Node};
use crate::lang::Value;

/// Sets the variables that `test` names to the alternatives with which it comes out as `truth`. Both branches of a
/// condition set the same variables, so that merging them gives back all alternatives.
pub fn assume(machine: &mut Machine, test: &Expr, truth: bool) {
    narrow(machine, test, Some(truth));
}

/// `truth` is `None` for a part that may come out either way.
fn narrow(machine: &mut Machine, test: &Expr, truth: Option<bool>) {
    match &test.node {
        Node::And(parts) => parts
            .iter()
            .for_each(|part| narrow(machine, part, truth.filter(|truth| *truth))),
        Node::Or(parts) => parts
            .iter()
            .for_each(|part| narrow(machine, part, truth.filter(|truth| !*truth))),
        Node::Variable(name) => keep(machine, name, truth, None),
        Node::Call(call) => match (call.name.as_str(), &call.arguments[..]) {
            ("not", [inner]) => narrow(machine, inner, truth.map(|truth| !truth)),
            (
                "==" | "!=",
                [
                    Expr {
                        node: Node::Variable(name),
                        ..
                    },
                    Expr {
                        node: Node::Constant(other),
                        ..
                    },
                ],
            ) => {
                keep(
                    machine,
                    name,
                    truth.map(|truth| truth == (call.name == "==")),
                    Some(other),
                );
            }
            _ => {}
        },
        _ => {}
    }
}

/// The test is for being equal to `other`, or without one for being true.
fn keep(machine: &mut Machine, name: &str, truth: Option<bool>, other: Option<&Value>) {
    let Some(value) = machine.get(name) else {
        return;
    };
    let answer = |one: &Value| {
        other.map_or_else(
            || machine.truth(one),
            |other| equals(machine.language, one, other),
        )
    };
    let may_hold = |one: &&Value| {
        truth
            .zip(answer(one))
            .is_none_or(|(truth, answer)| truth == answer)
    };
    let kept = Vec::from_iter(value.alternatives().iter().filter(may_hold).cloned());
    if kept.is_empty() {
        machine.assign(
            name,
            Value::unknown(
                name,
                "this branch runs only with another value",
                value.span(),
            ),
            false,
        );
    } else if matches!(value, Value::Either(_)) {
        machine.assign(name, Value::either(kept), false);
    }
}
