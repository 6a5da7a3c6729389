//! Variables by precedence, and the Jinja in them.

use super::plays::{self, Estate};
use super::tasks::Run;
use crate::lang::eval::{self, ELSEWHERE, FACT, Invocation, Machine, UNDEFINED, World};
use crate::lang::{Map, Value, jinja, template};
use crate::model::{FileId, Span};
use crate::read::deploy::Scene;
use crate::text::{FileTree, Traced};
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// What `omit` stands for: the parameter is left out.
pub const OMIT: &str = "__omit_place_holder__";

#[derive(Clone)]
pub enum Layer {
    File(FileId),
    Inline(Value),
}

type NamesAndValues<'s> = (HashSet<&'s str>, OnceLock<Value>);

/// Most files are only asked whether they set a name, which needs no parsing.
pub struct VariableFiles<'s> {
    scene: Scene<'s>,
    files: Vec<OnceLock<Box<NamesAndValues<'s>>>>,
}

impl<'s> VariableFiles<'s> {
    pub fn new(scene: Scene<'s>) -> VariableFiles<'s> {
        VariableFiles {
            scene,
            files: scene.tree.listed().map(|_| OnceLock::new()).collect(),
        }
    }

    fn get(&self, file: FileId, name: &str) -> Option<Value> {
        let Some(slot) = self.files.get(file as usize) else {
            return plays::parse(self.scene, file).as_map()?.get(name);
        };
        let keys = || {
            self.scene
                .text(file)
                .lines()
                .filter_map(|line| {
                    Some(
                        line.split_once(':')?
                            .0
                            .trim()
                            .trim_matches(['"', '\'', '{']),
                    )
                })
                .collect()
        };
        let (names, parsed) = &**slot.get_or_init(|| Box::new((keys(), OnceLock::new())));
        names.contains(name).then(|| {
            parsed
                .get_or_init(|| plays::parse(self.scene, file))
                .as_map()?
                .get(name)
        })?
    }
}

/// The value as it is written in the strongest layer that has it.
fn written(estate: &Estate, layers: &[Layer], name: &str) -> Option<Value> {
    layers.iter().rev().find_map(|layer| match layer {
        Layer::File(file) => estate.variable_files.get(*file, name),
        Layer::Inline(variables) => variables.as_map()?.get(name),
    })
}

/// The variables that a run's jobs depended on.
#[derive(Default)]
pub struct Lookups(pub BTreeMap<String, Option<Value>>);

impl Lookups {
    /// Whether a run with these layers would give the same jobs.
    pub fn agree_with(&self, estate: &Estate, layers: &[Layer]) -> bool {
        self.0
            .iter()
            .all(|(name, old)| match (old, written(estate, layers, name)) {
                (Some(old), Some(new)) => {
                    old.span() == new.span()
                        && (old.span().is_some() || old.equals(&new) == Some(true))
                }
                (old, new) => old.is_none() && new.is_none(),
            })
    }
}

impl Run<'_, '_> {
    /// The value with the Jinja in each of its texts worked out.
    pub fn resolved(&mut self, value: &Value) -> Value {
        if !self.machine.budget.enter() {
            return Value::unknown_from([]);
        }
        let resolved = match value {
            Value::Text(text) if text.as_str().starts_with("$ANSIBLE_VAULT") => {
                Value::unknown("vault", "it is a secret", text.span())
            }
            Value::Text(text) if text.as_str().contains("{{") || text.as_str().contains("{%") => {
                match jinja::value(text) {
                    Ok(parsed) => match eval::eval(self, &parsed) {
                        Value::Text(result) => {
                            with_final_newline_of(text, Traced::clone(&result)).into()
                        }
                        other => other,
                    },
                    Err(_) => template::mask(text).into(),
                }
            }
            Value::List(items) => items.iter().map(|item| self.resolved(item)).collect(),
            Value::Map(map) => Value::Map(
                map.entries()
                    .into_iter()
                    .map(|(key, value)| (key, self.resolved(&value)))
                    .collect(),
            ),
            _ => value.clone(),
        };
        self.machine.budget.leave();
        resolved
    }

    /// Whether all of a task's `when` holds.
    pub fn holds(&mut self, conditions: &Value) -> Option<bool> {
        let mut holds = Some(true);
        for condition in conditions.as_list() {
            let value = match condition.scalar() {
                Some(text) if !text.as_str().contains("{{") => {
                    self.resolved(&text.trim().between("{{ ", " }}").into())
                }
                _ => self.resolved(condition),
            };
            holds = match value
                .is_filled()
                .filter(|_| value.hole().is_none() || value.is_unknown())
            {
                Some(false) => return Some(false),
                truth => holds.and(truth),
            };
        }
        holds
    }

    pub fn render(&mut self, file: FileId, holds_jobs: bool) -> Traced {
        let source = self.drafts.files.traced(file);
        let overrides = source
            .as_str()
            .split_inclusive('\n')
            .next()
            .filter(|line| line.starts_with("#jinja2:"))
            .unwrap_or_default();
        match jinja::template(
            &source.slice(overrides.len()..source.len()),
            !overrides
                .to_lowercase()
                .replace(' ', "")
                .contains("trim_blocks:false"),
        ) {
            Ok(parsed) => {
                let render = |run: &mut Self| {
                    eval::in_frame(run, Map::default(), false, |run| eval::eval(run, &parsed))
                };
                with_final_newline_of(&source, eval::captured(self, render).0)
            }
            Err(error) => {
                if holds_jobs {
                    self.drafts.unparsed(file, &error);
                }
                template::mask(&source)
            }
        }
    }
}

impl World for Run<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.scene.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        let inherited = written(self.estate, &self.layers[..self.inherited], name);
        self.consulted.push((name.into(), inherited.clone()));
        let is_circular = self.resolving.iter().any(|outer| outer == name);
        let Some(value) = written(self.estate, &self.layers[self.inherited..], name)
            .filter(|_| !is_circular)
            .or(inherited.filter(|_| !is_circular))
        else {
            return match name {
                "omit" => OMIT.into(),
                "ansible_managed" => "Ansible managed".into(),
                "role_path" => self.directory.as_str().into(),
                "groups" | "group_names" | "hostvars" => Value::unknown(name, FACT, span),
                _ if name.starts_with("ansible_") || name.starts_with("inventory_") => {
                    Value::unknown(name, FACT, span)
                }
                _ => Value::unknown(name, UNDEFINED, span),
            };
        };
        value
            .span()
            .into_iter()
            .for_each(|span| self.drafts.files.note(span.file));
        self.resolving.push(name.into());
        let resolved = self.resolved(&value);
        self.resolving.pop();
        resolved
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        let file = |run: &Self, index: usize| {
            run.source(&call.argument(index), "templates")
                .or(run.source(&call.argument(index), "files"))
        };
        let found = match (
            call.name,
            call.argument(0).as_str().map(super::tasks::short_name),
        ) {
            ("include" | "import", _) => file(self, 0)
                .and_then(|file| jinja::template(&self.drafts.files.traced(file), true).ok())
                .map(|parsed| jinja::load(self, call, &parsed)),
            ("lookup", Some("file")) => {
                file(self, 1).map(|file| self.drafts.files.traced(file).trim().into())
            }
            ("lookup", Some("template")) => file(self, 1).map(|file| {
                eval::in_frame(self, Map::default(), true, |run| {
                    run.render(file, false).into()
                })
            }),
            ("lookup", Some("vars")) => call
                .argument(1)
                .as_str()
                .map(|name| self.variable(name, call.span)),
            ("query" | "q", Some(kind))
            | ("lookup", Some(kind @ ("dict" | "subelements" | "nested"))) => self
                .listed(kind, &call.arguments.iter().skip(1).cloned().collect())
                .map(Value::from_iter),
            ("subelements", _) => self
                .listed(call.name, &call.arguments.iter().cloned().collect())
                .map(Value::from_iter),
            ("lookup" | "query" | "q", _) => None,
            _ => return None,
        };
        Some(found.unwrap_or_else(|| call.unknown(ELSEWHERE)))
    }
}

/// Ansible puts back a final newline that a tag has swallowed.
fn with_final_newline_of(source: &Traced, result: Traced) -> Traced {
    let is_lost = source.as_str().ends_with('\n') && !result.as_str().ends_with('\n');
    if is_lost {
        result.between("", "\n")
    } else {
        result
    }
}
