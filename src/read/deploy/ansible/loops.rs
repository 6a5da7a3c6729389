//! The items of `loop` and `with_*`, and of the lookups that have the same names.

use super::tasks::PlayRun;
use crate::lang::builtins::{lists, maps};
use crate::lang::value::Member;
use crate::lang::{Map, Value};
use crate::text::{Reason, path};

/// One run of a task.
pub struct Iteration {
    /// `None` without a loop.
    pub item: Option<Value>,
    pub exists: Option<bool>,
}

impl PlayRun<'_, '_> {
    /// A loop that is empty or unknown has a hole for an item.
    pub fn iterations(&mut self, task: &Value) -> Vec<Iteration> {
        let is_loop = |key: &str| key == "loop" || key.starts_with("with_");
        let Some((key, source)) = task
            .entries()
            .into_iter()
            .find(|(key, _)| is_loop(key.as_str()))
        else {
            return vec![Iteration {
                item: None,
                exists: Some(true),
            }];
        };
        let source = self.resolved(&source);
        let kind = key.as_str().strip_prefix("with_").unwrap_or("list");
        let stand_in = |reason| Value::unknown("item", reason, source.span());
        let reason = source.hole().map_or(Reason::Unset, |hole| hole.reason);
        let items =
            source.map_each(|one| self.listed(kind, one).unwrap_or_else(|| stand_in(reason)));
        let members = items.spread();
        if members.is_empty() || !self.machine.budget.list(members.len()) {
            return vec![Iteration {
                item: Some(stand_in(Reason::Other("its list is empty"))),
                exists: Some(false),
            }];
        }
        let iteration = |Member { value, presence }| Iteration {
            exists: (presence.is_sure() && !value.is_unknown()).then_some(true),
            item: Some(value),
        };
        members.into_iter().map(iteration).collect()
    }

    /// `None` if the kind or the terms are not known.
    pub fn listed(&mut self, kind: &str, terms: &Value) -> Option<Value> {
        if kind == "fileglob" {
            return Some(
                terms
                    .as_list()
                    .iter()
                    .flat_map(|pattern| self.matching(pattern))
                    .collect(),
            );
        }
        // To old versions, a lone word is the name of a variable.
        if !terms.is_list() && !terms.is_map() {
            return None;
        }
        if !self
            .machine
            .budget
            .steps(terms.as_list().iter().map(|term| term.items().len()).sum())
        {
            return None;
        }
        match kind {
            "list" if terms.is_list() => Some(terms.clone()),
            "items" => Some(one_level_flatter(terms)),
            "flattened" => Some(terms.flat_members().into_iter().collect()),
            "indexed_items" => indexed(&one_level_flatter(terms)),
            "dict" => key_value_items(terms),
            "nested" | "cartesian" => {
                let all = Vec::from_iter(terms.as_list().iter().map(Value::spread));
                Some(
                    lists::product_of(&mut self.machine, &all)?
                        .into_iter()
                        .collect(),
                )
            }
            "together" => self.side_by_side(terms.as_list()),
            "subelements" => self.subelements(terms.as_list()),
            _ => None,
        }
    }

    /// A shorter list is filled up with null.
    fn side_by_side(&mut self, all: &[Value]) -> Option<Value> {
        if all.iter().any(|list| list.hole().is_some()) {
            return None;
        }
        let length = all.iter().map(|list| list.as_list().len()).max()?;
        let row = |index: usize| -> Value {
            all.iter()
                .map(|list| list.as_list().get(index).cloned().unwrap_or_default())
                .collect()
        };
        self.machine
            .budget
            .list(length * all.len())
            .then(|| (0..length).map(row).collect())
    }

    fn subelements(&mut self, terms: &[Value]) -> Option<Value> {
        let [owners, key, ..] = terms else {
            return None;
        };
        let owners = match owners {
            Value::Map(map) => maps::listed(map, |_, owner| owner),
            _ => owners.is_list().then(|| owners.clone())?,
        };
        let mut pairs = Vec::new();
        for owner in owners.spread() {
            for element in owner.value.at(key.as_str()?).spread() {
                let pair = Value::pair(owner.value.clone(), element.value.clone());
                pairs.push(element.with_value(pair).within(&owner.presence));
            }
            if pairs.len() > crate::text::budget::LONGEST_LIST {
                break;
            }
        }
        self.machine
            .budget
            .list(pairs.len())
            .then(|| pairs.into_iter().collect())
    }

    fn matching(&self, pattern: &Value) -> Vec<Value> {
        let tree = self.ansible.project.tree;
        let mut found = Vec::new();
        for directory in ["files", ""] {
            let whole = path::join(
                &path::join(&self.directory, directory),
                pattern.as_str().unwrap_or_default(),
            );
            let names = tree
                .within(path::parent(&whole))
                .into_iter()
                .map(|file| tree.path(file));
            found.extend(
                names
                    .filter(|name| path::matches(&whole, name))
                    .map(Value::from),
            );
        }
        found
    }
}

fn one_level_flatter(terms: &Value) -> Value {
    let spread = |term: Member| {
        term.value
            .spread()
            .into_iter()
            .map(move |item| item.within(&term.presence))
    };
    terms.spread().into_iter().flat_map(spread).collect()
}

fn indexed(list: &Value) -> Option<Value> {
    let items = list.exact_items()?.iter().cloned().enumerate();
    Some(
        items
            .map(|(index, item)| Value::pair(Value::count(index), item))
            .collect(),
    )
}

fn key_value_items(terms: &Value) -> Option<Value> {
    let mut items = Vec::new();
    for map in terms.as_list() {
        items.extend(
            maps::listed(map.as_map()?, |key, value| {
                Map::of([("key", key), ("value", value)]).into()
            })
            .spread(),
        );
    }
    Some(items.into_iter().collect())
}
