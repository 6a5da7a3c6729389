//! Jobs that the present values switch off. A branch that does not run is tried; if it would write a job, its condition
//! is a switch, and a second run takes the other side of each switch.

use super::branches::trial;
use super::{Expr, Host, Node, Reach, Scoping, eval};
use crate::lang::Value;
use crate::text::{Reason, Span, Traced};
use foldhash::HashSet;

pub(super) const ONCE_SET: Reason = Reason::Other("whoever switches the job on sets it");

/// A condition by its place, and the outcome that it does not have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Switch {
    place: Option<Span>,
    outcome: bool,
}

impl Switch {
    pub fn new(place: Option<Span>, outcome: bool) -> Switch {
        Switch { place, outcome }
    }
}

#[derive(Default)]
pub(super) struct Switches {
    found: HashSet<Switch>,
    /// How often one was met, which shows a branch that there is one inside it.
    sightings: usize,
    pub are_flipped: bool,
}

impl Switches {
    pub fn is_flipped(&self, switch: Switch) -> bool {
        self.are_flipped && self.found.contains(&switch)
    }
}

/// Tries the branch that is skipped, and then runs the one that is taken.
pub(super) fn explore(
    host: &mut dyn Host,
    switch: Switch,
    skipped: impl FnOnce(&mut dyn Host) -> Value,
    taken: impl FnOnce(&mut dyn Host) -> Value,
) -> Value {
    if host.machine().switches.are_flipped {
        return taken(host);
    }
    let earlier = host.machine().switches.sightings;
    let tried = trial(host, Reach::Skipped, skipped);
    let leads_to_job =
        host.machine().switches.sightings > earlier || host.declares_job(tried.text.as_str());
    let start = host.machine().out.len();
    let value = taken(host);
    if !leads_to_job || switch.place.is_none() {
        return value;
    }
    // With a job on either side, the condition chooses how it is written rather than whether.
    let written = host.machine().out.as_str()[start..].to_owned();
    if !host.declares_job(&written) {
        let switches = &mut host.machine().switches;
        switches.found.insert(switch);
        switches.sightings += 1;
    }
    value
}

/// The text that `work` writes with every switch flipped that an earlier run has found. `None` if there is none.
pub fn with_switches_flipped<H: Host>(
    host: &mut H,
    work: impl FnOnce(&mut H) -> Traced,
) -> Option<Traced> {
    let machine = host.machine();
    if machine.switches.found.is_empty() {
        return None;
    }
    machine.switches.are_flipped = true;
    let suspended = machine.begin_trial(Reach::Skipped);
    let text = work(host);
    let machine = host.machine();
    machine.end_trial(suspended, Value::Null);
    machine.switches = Switches::default();
    Some(text)
}

/// Changes the values that a test asks for, so that other code which asks for them agrees with the branch.
pub(super) fn flip(host: &mut dyn Host, test: &Expr, outcome: bool) {
    match &test.node {
        Node::Not(inner) => flip(host, inner, !outcome),
        Node::And(operands) if outcome => operands
            .iter()
            .for_each(|operand| flip(host, operand, outcome)),
        Node::Or(operands) if !outcome => operands
            .iter()
            .for_each(|operand| flip(host, operand, outcome)),
        Node::And(operands) | Node::Or(operands) => flip(host, &operands[0], outcome),
        Node::Variable(name) if matches!(host.machine().get(name), Some(Value::Bool(_))) => {
            host.machine()
                .assign(name, outcome.into(), Scoping::Existing);
        }
        Node::Index(parts) => {
            let Value::Map(map) = eval(host, &parts[0]) else {
                return;
            };
            let key = eval(host, &parts[1]).text();
            let flipped = match map.look_up(key.as_str()) {
                Value::Bool(_) => Value::Bool(outcome),
                // It may have a use of its own, which `true` would not fit.
                empty if outcome && empty.is_filled() == Some(false) => {
                    Value::unknown(key.as_str(), ONCE_SET, test.span)
                }
                _ => return,
            };
            host.machine().store(&map, key.into(), flipped);
        }
        _ => {}
    }
}
