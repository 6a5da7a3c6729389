//! `if`, `case`, `and` and `or`.

use super::branches::{Trial, perhaps, trial};
use super::switches::{self, Switch};
use super::{Case, Expr, Host, IMPLICIT, Node, Reach, eval, in_block, narrowing};
use crate::lang::{Map, Value};
use crate::text::Hole;
use std::sync::Arc;

/// True, false, or why it is not known.
pub(super) type Verdict = Result<bool, Arc<Hole>>;

/// The truth of `unknown and false` is known, although its value is not.
pub(super) fn decide(host: &mut dyn Host, test: &Expr) -> Verdict {
    match &test.node {
        Node::Not(inner) => decide(host, inner).map(|truth| !truth),
        Node::And(operands) => decide_junction(host, operands, Junction::And),
        Node::Or(operands) => decide_junction(host, operands, Junction::Or),
        _ => {
            let value = eval(host, test);
            host.machine()
                .truth(&value)
                .ok_or_else(|| value.why_unknown())
        }
    }
}

pub(super) fn value_of(verdict: Verdict) -> Value {
    verdict.map_or_else(|hole| Value::Unknown(hole.supplied()), Value::Bool)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Junction {
    And,
    Or,
}

impl Junction {
    fn is_decided_by(self, truth: bool) -> bool {
        truth == (self == Junction::Or)
    }
}

fn decide_junction(host: &mut dyn Host, [left, right]: &[Expr; 2], junction: Junction) -> Verdict {
    let hole = match decide(host, left) {
        Ok(truth) if junction.is_decided_by(truth) => return Ok(truth),
        Ok(_) => return decide(host, right),
        Err(hole) => hole,
    };
    match perhaps(host, &hole, |host| value_of(decide(host, right))) {
        Value::Bool(truth) if junction.is_decided_by(truth) => Ok(truth),
        _ => Err(hole),
    }
}

/// The value of the operand that decides.
pub(super) fn join(host: &mut dyn Host, [left, right]: &[Expr; 2], junction: Junction) -> Value {
    let left = eval(host, left);
    match host.machine().truth(&left) {
        Some(truth) if junction.is_decided_by(truth) => return left,
        Some(_) => return eval(host, right),
        None => {}
    }
    let right = perhaps(host, &left.why_unknown(), |host| eval(host, right));
    let machine = host.machine();
    left.map_each(|one| match (machine.truth(one), one) {
        (Some(truth), _) if junction.is_decided_by(truth) => one.clone(),
        (Some(_), _) => right.clone(),
        // A hole covers whatever the other operand is.
        (None, Value::Unknown(hole)) => Value::Unknown(hole.supplied()),
        (None, _) => Value::either([one.clone(), right.clone()]),
    })
}

pub(super) fn choose(host: &mut dyn Host, [test, then, otherwise]: &[Expr; 3]) -> Value {
    let branch = |truth: bool| if truth { then } else { otherwise };
    let assuming = |host: &mut dyn Host, truth: bool| {
        narrowing::assume(host.machine(), test, truth);
        eval(host, branch(truth))
    };
    let truth = match decide(host, test) {
        Ok(truth) => truth,
        Err(hole) => {
            let first = trial(host, Reach::Maybe, |host| assuming(host, true));
            let other = trial(host, Reach::Instead, |host| assuming(host, false));
            return host.machine().merge(vec![first, other], &hole);
        }
    };
    let switch = Switch::new(test.span, !truth);
    if host.machine().switches.is_flipped(switch) {
        switches::flip(host, test, !truth);
        return eval(host, branch(!truth));
    }
    if !host.explores(branch(!truth)) {
        return eval(host, branch(truth));
    }
    switches::explore(
        host,
        switch,
        |host| assuming(host, !truth),
        |host| eval(host, branch(truth)),
    )
}

pub(super) fn choose_case(host: &mut dyn Host, case: &Case) -> Value {
    let subject = eval(host, &case.subject);
    // The alternatives that no earlier branch is sure to take.
    let mut left_over = subject.alternatives().to_vec();
    let mut possible = Vec::<&Expr>::new();
    let mut trials = Vec::<Trial>::new();
    let mut doubt = subject.hole();
    for (tests, body) in &case.branches {
        let mut may_match = false;
        left_over.retain(|one| {
            let verdict = matches_any(host, one, tests);
            may_match |= verdict != Ok(false);
            doubt = doubt.take().or(verdict.clone().err());
            verdict != Ok(true)
        });
        if may_match && left_over.is_empty() && possible.is_empty() {
            explore_others(host, case, &[body]);
            return eval(host, body);
        }
        if may_match {
            // It runs at once, since a pattern that matched has set the variables of its groups.
            trials.push(trial(host, reach_after(&trials), |host| eval(host, body)));
            possible.push(body);
        }
    }
    if !left_over.is_empty() {
        possible.push(&case.otherwise);
    }
    explore_others(host, case, &possible);
    if trials.is_empty() {
        return eval(host, &case.otherwise);
    }
    if !left_over.is_empty() {
        trials.push(trial(host, Reach::Instead, |host| {
            eval(host, &case.otherwise)
        }));
    }
    host.machine()
        .merge(trials, &doubt.unwrap_or_else(|| subject.why_unknown()))
}

fn reach_after(earlier: &[Trial]) -> Reach {
    if earlier.is_empty() {
        Reach::Maybe
    } else {
        Reach::Instead
    }
}

fn matches_any(host: &mut dyn Host, subject: &Value, tests: &[Expr]) -> Verdict {
    let mut verdict = Ok(false);
    let variables = Map::of([(IMPLICIT, subject.clone())]);
    in_block(host, variables.clone(), |host| {
        for test in tests {
            match decide(host, test) {
                Ok(true) => {
                    verdict = Ok(true);
                    break;
                }
                Ok(false) => {}
                unknown => verdict = unknown,
            }
        }
        Value::Null
    });
    // What a test has assigned, such as the groups of a pattern, is there for the branch.
    variables.remove(IMPLICIT);
    for (name, value) in variables.entries() {
        host.machine()
            .assign(name.as_str(), value, super::Scoping::New);
    }
    verdict
}

fn explore_others(host: &mut dyn Host, case: &Case, possible: &[&Expr]) {
    let bodies = case
        .branches
        .iter()
        .map(|(_, body)| body)
        .chain([&case.otherwise]);
    for body in bodies.filter(|body| !possible.iter().any(|own| std::ptr::eq(*own, *body))) {
        if host.explores(body) {
            trial(host, Reach::Skipped, |host| eval(host, body));
        }
    }
}
