//! The instances that `count`, `for_each` and `dynamic` make of a block.

use super::evaluation::Evaluation;
use crate::lang::hcl::Block;
use crate::lang::value::Member;
use crate::lang::{Map, Value};
use crate::text::Reason;

pub struct Iteration {
    /// Its place among the others. Two alternatives may have the same key.
    pub number: usize,
    /// `None` if it is the only one, or stands in for others.
    pub key: Option<Value>,
    /// With its `each` or `count`.
    pub variables: Map,
    pub exists: Option<bool>,
}

impl Iteration {
    pub fn address(&self, block: &Block) -> String {
        let key = self
            .key
            .as_ref()
            .map(|key| format!("[{}]", key.text().as_str()))
            .unwrap_or_default();
        block.labels.last().cloned().unwrap_or_default() + &key
    }
}

impl Evaluation<'_, '_> {
    /// `name` is the variable that holds an item. Where there is none, or their number is not known, one instance with
    /// holes stands in.
    pub fn iterations(&mut self, block: &Block, name: &str, outer: &Map) -> Vec<Iteration> {
        let Some(subject) = block.get("for_each").or(block.get("count")) else {
            return vec![Iteration {
                number: 0,
                key: None,
                variables: outer.copy(),
                exists: Some(true),
            }];
        };
        let subject = self.evaluated(subject, outer);
        let is_count = block.get("for_each").is_none();
        let variables = |key: Value, value: Value| {
            let variables = outer.copy();
            if is_count {
                variables.set("count", Value::Map(Map::of([("index", key)])));
            } else {
                variables.set(name, Value::Map(Map::of([("key", key), ("value", value)])));
            }
            variables
        };
        let pairs = if is_count {
            self.counted(&subject)
        } else {
            items(&subject, name == "each")
        };
        if pairs.is_empty() {
            let reason = subject
                .hole()
                .map_or(Reason::Other("its list is empty"), |hole| hole.reason);
            let hole = Value::unknown(name, reason, Some(block.span.before()));
            let variables = variables(
                if is_count {
                    Value::count(0)
                } else {
                    hole.clone()
                },
                hole,
            );
            return vec![Iteration {
                number: 0,
                key: None,
                variables,
                exists: (!subject.is_unknown()).then_some(false),
            }];
        }
        let has_keys = !is_count || pairs.len() > 1;
        let mut all = Vec::new();
        for (key, Member { value, presence }) in pairs {
            let is_sure =
                !subject.is_unknown() && presence.is_sure() && value.alternatives().len() == 1;
            let exists = is_sure.then_some(true);
            // Each alternative is an instance, so that the fields of one are not mixed with those of another.
            for one in value
                .alternatives()
                .iter()
                .take_while(|_| self.machine.budget.steps(4))
            {
                let variables = variables(key.clone(), one.clone());
                all.push(Iteration {
                    number: all.len(),
                    key: has_keys.then(|| key.clone()),
                    variables,
                    exists,
                });
            }
        }
        all
    }

    fn counted(&mut self, count: &Value) -> Vec<(Value, Member)> {
        let most = count
            .alternatives()
            .iter()
            .filter_map(Value::as_number)
            .fold(0.0, f64::max) as usize;
        let count = if self.machine.budget.list(most) {
            most
        } else {
            0
        };
        (0..count)
            .map(|index| (Value::count(index), Member::default()))
            .collect()
    }
}

/// Each with its key. In a set, that is the item itself.
fn items(subject: &Value, is_set: bool) -> Vec<(Value, Member)> {
    let mut pairs = Vec::new();
    for one in subject.alternatives() {
        match one {
            Value::Map(map) => {
                pairs.extend(
                    map.sorted()
                        .all_members()
                        .into_iter()
                        .map(|(key, member)| (Value::Text(key), member)),
                );
            }
            Value::List(list) => {
                let key = |index: usize, member: &Member| {
                    if is_set {
                        member.value.clone()
                    } else {
                        Value::count(index)
                    }
                };
                pairs.extend(
                    list.members()
                        .enumerate()
                        .map(|(index, member)| (key(index, &member), member)),
                );
            }
            _ => {}
        }
    }
    pairs
}
