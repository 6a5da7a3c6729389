//! Running a branch that may not be taken, undoing it, and merging what any number of branches did.

use super::exits::Exits;
use super::machine::{Change, Journal};
use super::{Host, Machine, Reach};
use crate::lang::value::{Epoch, Member, Presence};
use crate::lang::{Map, Value, template};
use crate::text::{Hole, Traced};
use compact_str::CompactString;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use std::sync::Arc;

/// An entry of a map, by the map's address and the key.
type Address = (usize, CompactString);

struct Cell {
    map: Map,
    key: Arc<Traced>,
    /// `None` if the branch removed it.
    after: Option<Member>,
}

/// What a branch did, after it has been undone. The default is a branch that does nothing.
#[derive(Default)]
pub(super) struct Trial {
    pub value: Value,
    pub text: Traced,
    exits: Exits,
    cells: IndexMap<Address, Cell, FixedState>,
    /// The maps that it gave an unknown rest.
    opened: Vec<(Map, Arc<Hole>)>,
}

/// What a trial has put aside.
pub(super) struct Suspended {
    reach: Reach,
    out: Traced,
    exits: Exits,
}

impl Machine {
    pub(super) fn begin_trial(&mut self, reach: Reach) -> Suspended {
        self.journals.push(Journal {
            began: Epoch::begin(),
            changes: Vec::new(),
        });
        let suspended = Suspended {
            reach: self.reach,
            out: std::mem::take(&mut self.out),
            exits: std::mem::take(&mut self.exits),
        };
        self.reach = self.reach.max(reach);
        suspended
    }

    pub(super) fn end_trial(&mut self, suspended: Suspended, value: Value) -> Trial {
        self.reach = suspended.reach;
        let mut trial = Trial {
            value,
            text: std::mem::replace(&mut self.out, suspended.out),
            exits: std::mem::replace(&mut self.exits, suspended.exits),
            ..Trial::default()
        };
        let changes = self
            .journals
            .pop()
            .map(|journal| journal.changes)
            .unwrap_or_default();
        changes.iter().for_each(|change| trial.remember(change));
        changes.into_iter().rev().for_each(undo);
        trial
    }

    /// Applies what one of the branches did, where `condition` hides which.
    pub(super) fn merge(&mut self, mut branches: Vec<Trial>, condition: &Arc<Hole>) -> Value {
        self.merge_cells(&branches, condition);
        for (map, rest) in branches.iter().flat_map(|branch| &branch.opened) {
            self.open(map, Some(rest.clone()));
        }
        let texts = branches
            .iter_mut()
            .map(|branch| std::mem::take(&mut branch.text))
            .collect();
        template::push_branches(&mut self.out, texts, condition);

        self.exits.is_certain = branches.iter().all(|branch| branch.exits.is_certain);
        let mut values = Vec::new();
        for Trial { value, exits, .. } in branches {
            if !exits.is_certain {
                values.push(value);
            }
            if !exits.taken.is_empty() {
                self.exits.condition = Some(condition.clone());
                self.exits.taken.extend(exits.taken);
            }
        }
        Value::either(values)
    }

    fn merge_cells(&mut self, branches: &[Trial], condition: &Arc<Hole>) {
        let mut changed = IndexMap::<_, _, FixedState>::default();
        changed.extend(branches.iter().flat_map(|branch| &branch.cells));
        for (address, Cell { map, key, .. }) in changed {
            if !self.budget.steps(branches.len() / 2 + 1) {
                return;
            }
            let untouched = map.member(key.as_str());
            let after = |branch: &Trial| {
                branch
                    .cells
                    .get(address)
                    .map_or(untouched.clone(), |cell| cell.after.clone())
            };
            let present = Vec::from_iter(branches.iter().filter_map(after));
            if present.is_empty() {
                self.remove(map, key.clone());
                continue;
            }
            let mut presence = Presence::Sure;
            if present.len() < branches.len() {
                presence = Presence::Maybe(condition.clone());
            }
            presence = present
                .iter()
                .fold(presence, |all, member| all.and(&member.presence));
            let value = Value::either(present.into_iter().map(|member| member.value));
            self.store(map, key.clone(), Member { value, presence });
        }
    }
}

impl Trial {
    /// The paths that have jumped away, as a branch beside the code that they skip.
    pub fn already_left() -> Trial {
        Trial {
            exits: Exits {
                is_certain: true,
                ..Exits::default()
            },
            ..Trial::default()
        }
    }

    fn remember(&mut self, change: &Change) {
        match change {
            Change::Entry { map, key, .. } => {
                let cell = || Cell {
                    map: map.clone(),
                    key: key.clone(),
                    after: map.member(key.as_str()),
                };
                self.cells
                    .entry((map.address(), key.as_str().into()))
                    .or_insert_with(cell);
            }
            Change::Rest { map, .. } => self
                .opened
                .extend(map.rest().map(|rest| (map.clone(), rest))),
        }
    }

    /// Makes one round of a loop stand for any number of them.
    pub fn repeat(&mut self, count: &Arc<Hole>) {
        // Whole lines are kept once, since each of them is judged by itself.
        if !self.text.is_empty() && !self.text.as_str().contains('\n') {
            self.text = Traced::hole(count.supplied());
        }
        for Cell { map, key, after } in self.cells.values_mut() {
            let Some(after) = after else { continue };
            if key.has_hole() {
                after.presence = Presence::Repeated(count.clone());
            }
            if let Some(before) = map.get(key.as_str()) {
                after.value = after
                    .value
                    .map_each(|one| after_any_rounds(&before, one, count));
            }
        }
    }
}

/// What a round has added to a list is added any number of times, and a counter or a text may become anything.
fn after_any_rounds(before: &Value, after: &Value, count: &Arc<Hole>) -> Value {
    match after {
        Value::List(list) => {
            let kept = before
                .alternatives()
                .iter()
                .map(|one| one.items().len())
                .min()
                .unwrap_or(0);
            let repeated = Presence::Repeated(count.clone());
            let widened = |(index, member): (usize, Member)| {
                if index < kept {
                    member
                } else {
                    member.within(&repeated)
                }
            };
            list.members().enumerate().map(widened).collect()
        }
        Value::Number(..) | Value::Text(_)
            if !before
                .alternatives()
                .iter()
                .any(|one| one.is_same_as(after)) =>
        {
            Value::Unknown(count.supplied())
        }
        _ => after.clone(),
    }
}

fn undo(change: Change) {
    match change {
        Change::Entry {
            map,
            old: Some((index, key, member)),
            ..
        } => map.restore(index, key, member),
        Change::Entry {
            map,
            key,
            old: None,
        } => drop(map.remove(key.as_str())),
        Change::Rest { map, old } => map.set_rest(old),
    }
}

pub(super) fn trial(
    host: &mut dyn Host,
    reach: Reach,
    work: impl FnOnce(&mut dyn Host) -> Value,
) -> Trial {
    let suspended = host.machine().begin_trial(reach);
    let value = work(host);
    host.machine().end_trial(suspended, value)
}

/// Runs code that may or may not be reached, and gives the value that it has if it is.
pub(super) fn perhaps(
    host: &mut dyn Host,
    condition: &Arc<Hole>,
    work: impl FnOnce(&mut dyn Host) -> Value,
) -> Value {
    let taken = trial(host, Reach::Maybe, work);
    let value = taken.value.clone();
    host.machine()
        .merge(vec![taken, Trial::default()], condition);
    value
}

/// Runs `work` for each alternative of a value, as the branches of one condition.
pub(super) fn for_each_alternative(
    host: &mut dyn Host,
    value: &Value,
    mut work: impl FnMut(&mut dyn Host, &Value) -> Value,
) -> Value {
    let Value::Either(alternatives) = value else {
        return work(host, value);
    };
    let mut branches = Vec::new();
    for one in alternatives.iter() {
        branches.push(trial(host, Reach::Maybe, |host| work(host, one)));
    }
    host.machine().merge(branches, &value.why_unknown())
}
