//! Inside `if $hour { ... }`, the alternatives of `$hour` that would have failed the test are left out.

use super::{Call, Callee, Expr, Machine, Node, Scoping};
use crate::lang::Value;
use crate::text::Reason;

/// Sets the variables that `test` names to the alternatives with which it comes out as `truth`. Both branches of a
/// condition set the same variables, so that merging them gives back all alternatives.
pub fn assume(machine: &mut Machine, test: &Expr, truth: bool) {
    narrow(machine, test, Some(truth));
}

/// `truth` is `None` for a part that may come out either way.
fn narrow(machine: &mut Machine, test: &Expr, truth: Option<bool>) {
    match &test.node {
        Node::Not(inner) => narrow(machine, inner, truth.map(|truth| !truth)),
        Node::And(operands) | Node::Or(operands) => {
            // Only a true `and` and a false `or` say something about each operand.
            let telling = matches!(test.node, Node::And(_));
            for operand in operands.iter() {
                narrow(machine, operand, truth.filter(|truth| *truth == telling));
            }
        }
        Node::Variable(name) => keep(machine, name, truth, |machine, one| machine.truth(one)),
        Node::Call(call) => narrow_by_comparison(machine, call, truth),
        _ => {}
    }
}

fn narrow_by_comparison(machine: &mut Machine, call: &Call, truth: Option<bool>) {
    let is_equal = match call.callee {
        Callee::Operator("==") => truth,
        Callee::Operator("!=") => truth.map(|truth| !truth),
        _ => return,
    };
    if let [left, right] = &call.arguments[..]
        && let Some(name) = left.as_variable()
        && let Some(constant) = right.as_constant()
    {
        keep(machine, name, is_equal, |machine, one| {
            machine.equals(one, constant)
        });
    }
}

fn keep(
    machine: &mut Machine,
    name: &str,
    wanted: Option<bool>,
    test: impl Fn(&Machine, &Value) -> Option<bool>,
) {
    let Some(value) = machine.get(name) else {
        return;
    };
    let may_hold = |one: &&Value| {
        wanted
            .zip(test(machine, one))
            .is_none_or(|(wanted, answer)| wanted == answer)
    };
    let kept = Vec::from_iter(value.alternatives().iter().filter(may_hold).cloned());
    if kept.is_empty() {
        let reason = Reason::Other("this branch runs only with another value");
        machine.assign(
            name,
            Value::unknown(name, reason, value.span()),
            Scoping::Existing,
        );
    } else if matches!(value, Value::Either(_)) {
        machine.assign(name, Value::either(kept), Scoping::Existing);
    }
}
