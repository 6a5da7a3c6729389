//! The items of `loop` and `with_*`, and of the lookups that have the same names.

use super::tasks::Run;
use crate::lang::eval::{UNDEFINED, product};
use crate::lang::{Map, Value};
use crate::text::budget::LONGEST_LIST;
use crate::text::path;

impl Run<'_, '_> {
    /// Each item, and whether it is one. A loop that is empty or unknown has a hole for an item.
    pub fn items(&mut self, task: &Value) -> Vec<(Option<Value>, Option<bool>)> {
        let Some((key, source)) = task
            .entries()
            .into_iter()
            .find(|(key, _)| key.as_str() == "loop" || key.as_str().starts_with("with_"))
        else {
            return vec![(None, Some(true))];
        };
        let (source, kind) = (
            self.resolved(&source),
            key.as_str().strip_prefix("with_").unwrap_or("list"),
        );
        let unknown = || {
            Value::unknown(
                "item",
                source.hole().map_or(UNDEFINED, |hole| hole.reason),
                source.span(),
            )
        };
        let items = self
            .listed(kind, &source)
            .unwrap_or_else(|| vec![unknown()]);
        self.machine.budget.list(items.len());
        match items.is_empty() {
            true => vec![(
                Some(Value::unknown("item", "its list is empty", source.span())),
                Some(false),
            )],
            false => items
                .into_iter()
                .map(|item| (Some(item.clone()), (!item.is_unknown()).then_some(true)))
                .collect(),
        }
    }

    /// `None` if the kind or the terms are not known.
    pub fn listed(&mut self, kind: &str, terms: &Value) -> Option<Vec<Value>> {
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
        let is_known = matches!(terms, Value::List(_) | Value::Map(_))
            && self
                .machine
                .budget
                .steps(terms.as_list().iter().map(|term| term.items().len()).sum());
        let all = is_known.then(|| terms.as_list())?;
        let lists = || {
            all.iter()
                .map(|term| (!term.is_unknown()).then(|| term.as_list()))
                .collect::<Option<Vec<_>>>()
        };
        let items = all.iter().flat_map(Value::as_list).cloned();
        Some(match kind {
            "list" if matches!(terms, Value::List(_)) => all.to_vec(),
            "items" => items.collect(),
            "flattened" => terms.flattened(),
            "indexed_items" => items
                .enumerate()
                .map(|(index, item)| pair(Value::count(index), item))
                .collect(),
            "dict" => all
                .iter()
                .map(|map| map.as_map().map(key_value_items))
                .collect::<Option<Vec<_>>>()?
                .concat(),
            "nested" | "cartesian" => product(&mut self.machine, &lists()?)?,
            "together" => {
                let lists = lists()?;
                let length = lists.iter().map(|list| list.len()).max()?;
                let row = |index: usize| {
                    lists
                        .iter()
                        .map(|list| list.get(index).cloned().unwrap_or_default())
                        .collect()
                };
                self.machine
                    .budget
                    .list(length * lists.len())
                    .then(|| (0..length).map(row).collect())?
            }
            "subelements" => {
                let (owners, key) = (
                    all.first().filter(|owners| !owners.is_unknown())?,
                    all.get(1)?.as_str()?,
                );
                let mut pairs = Vec::new();
                for owner in owners
                    .as_map()
                    .map_or_else(|| owners.items().to_vec(), Map::values)
                {
                    pairs.extend(
                        owner
                            .at(key)
                            .as_list()
                            .iter()
                            .map(|element| pair(owner.clone(), element.clone())),
                    );
                    (pairs.len() <= LONGEST_LIST).then_some(())?;
                }
                pairs
            }
            _ => return None,
        })
    }

    fn matching(&self, pattern: &Value) -> Vec<Value> {
        let (tree, pattern) = (self.estate.scene.tree, pattern.as_str().unwrap_or_default());
        let wholes =
            ["files", ""].map(|part| path::join(&path::join(&self.directory, part), pattern));
        let files = wholes.iter().flat_map(|whole| {
            tree.within(path::parent(whole))
                .into_iter()
                .filter(|file| path::matches(whole, tree.path(*file)))
        });
        files.map(|file| tree.path(file).into()).collect()
    }
}

fn pair(first: Value, second: Value) -> Value {
    Value::from_iter([first, second])
}

fn key_value_items(map: &Map) -> Vec<Value> {
    let item = |(key, value)| Value::Map(Map::of([("key", Value::Text(key)), ("value", value)]));
    map.entries().into_iter().map(item).collect()
}
