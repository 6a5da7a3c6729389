//! Variables by precedence, and the Jinja in them.

use super::plays::{self, AnsibleProject};
use super::tasks::{PlayRun, short_name};
use crate::lang::eval::{self, Callee, Host, Invocation, Machine};
use crate::lang::jinja::BlockLines;
use crate::lang::value::all_hold;
use crate::lang::{Map, Value, jinja, template};
use crate::model::{FileId, Span};
use crate::read::deploy::ProjectFiles;
use crate::text::{FileTree, Reason, Traced};
use foldhash::{HashMap, HashSet};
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
    project: ProjectFiles<'s>,
    files: Vec<OnceLock<Box<NamesAndValues<'s>>>>,
}

impl<'s> VariableFiles<'s> {
    pub fn new(project: ProjectFiles<'s>) -> VariableFiles<'s> {
        VariableFiles {
            project,
            files: project.tree.listed().map(|_| OnceLock::new()).collect(),
        }
    }

    fn get(&self, file: FileId, name: &str) -> Option<Value> {
        let Some(slot) = self.files.get(file as usize) else {
            return plays::parse(self.project, file).as_map()?.get(name);
        };
        let keys = || {
            self.project
                .text(file)
                .lines()
                .filter_map(|line| {
                    Some(
                        line.split_once(':')?
                            .0
                            .trim()
                            .trim_matches(['"', '\'', '{', '\u{feff}']),
                    )
                })
                .collect()
        };
        let (names, parsed) = &**slot.get_or_init(|| Box::new((keys(), OnceLock::new())));
        names.contains(name).then(|| {
            parsed
                .get_or_init(|| plays::parse(self.project, file))
                .as_map()?
                .get(name)
        })?
    }
}

/// The value as it is written in the strongest layer that has it.
fn written(ansible: &AnsibleProject, layers: &[Layer], name: &str) -> Option<Value> {
    layers.iter().rev().find_map(|layer| match layer {
        Layer::File(file) => ansible.variable_files.get(*file, name),
        Layer::Inline(variables) => variables.as_map()?.get(name),
    })
}

/// The variables that a run's jobs depended on.
#[derive(Default)]
pub struct Lookups(pub BTreeMap<String, Option<Value>>);

/// A value by where it is written, or else by its text.
type Identity = Option<(Option<Span>, String)>;

fn identity(value: Option<&Value>) -> Identity {
    value.map(|value| match value.span() {
        Some(span) => (Some(span), String::new()),
        None => (None, value.text().as_str().into()),
    })
}

/// The runs so far, so that a host is run only if its jobs may differ. Few sets of names occur, however many hosts do.
#[derive(Default)]
pub struct Runs(BTreeMap<Vec<String>, HashMap<Vec<Identity>, usize>>);

impl Runs {
    pub fn add(&mut self, lookups: Lookups, number: usize) {
        let values = lookups
            .0
            .values()
            .map(|value| identity(value.as_ref()))
            .collect();
        self.0
            .entry(lookups.0.into_keys().collect())
            .or_default()
            .insert(values, number);
    }

    /// The number of the earlier run whose jobs these layers would give again.
    pub fn covering(&self, ansible: &AnsibleProject, layers: &[Layer]) -> Option<usize> {
        let value = |name: &String| identity(written(ansible, layers, name).as_ref());
        self.0
            .iter()
            .find_map(|(names, known)| known.get(&Vec::from_iter(names.iter().map(value))).copied())
    }
}

impl PlayRun<'_, '_> {
    /// The value with the Jinja in each of its texts worked out.
    pub fn resolved(&mut self, value: &Value) -> Value {
        if !self.machine.budget.enter() {
            return Value::not_modelled();
        }
        let resolved = match value {
            Value::Text(text) => self.resolved_text(text).unwrap_or_else(|| value.clone()),
            Value::List(list) => list
                .members()
                .map(|member| member.with_value(self.resolved(&member.value)))
                .collect(),
            Value::Map(map) => map.with_values(|value| self.resolved(value)).into(),
            _ => value.clone(),
        };
        self.machine.budget.leave();
        resolved
    }

    /// `None` for plain text.
    fn resolved_text(&mut self, text: &Traced) -> Option<Value> {
        if text.as_str().starts_with("$ANSIBLE_VAULT") {
            return Some(Value::unknown(
                "vault",
                Reason::Other("it is a secret"),
                text.span(),
            ));
        }
        if !text.as_str().contains("{{") && !text.as_str().contains("{%") {
            return None;
        }
        let Ok(parsed) = jinja::value(text) else {
            return Some(template::mask(text).into());
        };
        Some(eval::eval(self, &parsed).map_each(|result| match result {
            Value::Text(result) => each_variant(with_final_newline_of(text, Traced::clone(result))),
            // Ansible stops at it, so whoever runs the play supplies it.
            Value::Missing => Value::unknown(text.as_str(), Reason::Unset, text.span()),
            other => other.clone(),
        }))
    }

    /// A variable that is missing may stand in the part of a file that could not be read.
    fn note_broken_layers(&self) {
        let broken = self.ansible.project.survey.broken();
        for layer in &self.layers {
            if let Layer::File(file) = layer
                && broken.contains_key(file)
            {
                self.drafts.files.note(*file);
            }
        }
    }

    /// Whether all of a task's `when` holds.
    pub fn holds(&mut self, conditions: &Value) -> Option<bool> {
        all_hold(
            conditions
                .as_list()
                .iter()
                .map(|condition| self.is_true(condition)),
        )
    }

    fn is_true(&mut self, condition: &Value) -> Option<bool> {
        let value = match condition.scalar() {
            Some(text) if !text.as_str().contains("{{") => {
                eval::eval(self, &jinja::condition(&text.trim()).ok()?)
            }
            _ => self.resolved(condition),
        };
        // Text is evaluated once more, as an expression.
        if value.is_text() {
            None
        } else {
            value.is_filled()
        }
    }

    pub fn render(&mut self, file: FileId, holds_jobs: bool) -> Traced {
        let source = self.drafts.files.traced(file);
        let overrides = source
            .as_str()
            .split_inclusive('\n')
            .next()
            .filter(|line| line.starts_with("#jinja2:"))
            .unwrap_or_default();
        let keeps_lines = overrides
            .to_lowercase()
            .replace(' ', "")
            .contains("trim_blocks:false");
        let block_lines = if keeps_lines {
            BlockLines::Kept
        } else {
            BlockLines::Trimmed
        };
        match jinja::template(&source.slice(overrides.len()..source.len()), block_lines) {
            Ok(parsed) => {
                let render = |run: &mut Self| {
                    eval::in_block(run, Map::default(), |run| eval::eval(run, &parsed))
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

impl Host for PlayRun<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.project.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        let inherited = written(self.ansible, &self.layers[..self.inherited], name);
        self.consulted.push((name.into(), inherited.clone()));
        if self.resolving.iter().any(|outer| outer == name) {
            return Value::unknown(name, Reason::Unset, span);
        }
        let parameter = self.usage.parameters.get(name).given();
        let own = || written(self.ansible, &self.layers[self.inherited..], name);
        let Some(value) = parameter.or_else(own).or(inherited) else {
            self.note_broken_layers();
            return match name {
                "omit" => OMIT.into(),
                "ansible_managed" => "Ansible managed".into(),
                "role_path" => self.directory.as_str().into(),
                "groups" | "group_names" | "hostvars" => Value::unknown(name, Reason::Fact, span),
                _ if name.starts_with("ansible_") || name.starts_with("inventory_") => {
                    Value::unknown(name, Reason::Fact, span)
                }
                _ => Value::unknown(name, Reason::Unset, span),
            };
        };
        if let Some(span) = value.span() {
            self.drafts.files.note(span.file);
        }
        self.resolving.push(name.into());
        let resolved = self.resolved(&value);
        self.resolving.pop();
        resolved
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        let found = match (call.callee, call.name()) {
            (Callee::Directive(directive), _) => {
                self.template_or_file(&call.argument(0)).and_then(|file| {
                    let parsed =
                        jinja::template(&self.drafts.files.traced(file), BlockLines::Trimmed)
                            .ok()?;
                    Some(jinja::load(self, *directive, &parsed))
                })
            }
            (Callee::Function(_), "lookup") => self.lookup(call),
            (Callee::Function(_), "query" | "q") => self.query(call),
            (Callee::Filter(_), "subelements") => {
                self.listed("subelements", &call.arguments.iter().cloned().collect())
            }
            _ => return None,
        };
        Some(found.unwrap_or_else(|| call.unknown(Reason::Elsewhere)))
    }
}

impl PlayRun<'_, '_> {
    fn template_or_file(&self, name: &Value) -> Option<FileId> {
        self.source(name, "templates")
            .or_else(|| self.source(name, "files"))
    }

    fn lookup(&mut self, call: &Invocation) -> Option<Value> {
        let [plugin, term] = &call.arguments[..] else {
            return self.lookup_of_list(call);
        };
        match short_name(plugin.as_str()?) {
            "file" => Some(
                self.drafts
                    .files
                    .traced(self.template_or_file(term)?)
                    .trim()
                    .into(),
            ),
            "template" => {
                let file = self.template_or_file(term)?;
                let variables = call
                    .named
                    .get("template_vars")
                    .and_then(|given| given.as_map().cloned());
                Some(eval::in_block(self, variables.unwrap_or_default(), |run| {
                    run.render(file, false).into()
                }))
            }
            "vars" => {
                let value = self.variable(term.as_str()?, call.span);
                Some(
                    call.named
                        .get("default")
                        .map_or(value.clone(), |default| value.or_if_missing(&default)),
                )
            }
            _ => self.lookup_of_list(call),
        }
    }

    /// `lookup` joins what is text, and leaves other items as a list.
    fn lookup_of_list(&mut self, call: &Invocation) -> Option<Value> {
        let plugin = short_name(call.arguments.first()?.as_str()?);
        matches!(plugin, "dict" | "subelements" | "nested").then(|| self.query(call))?
    }

    fn query(&mut self, call: &Invocation) -> Option<Value> {
        let (plugin, terms) = call.arguments.split_first()?;
        self.listed(
            short_name(plugin.as_str()?),
            &terms.iter().cloned().collect(),
        )
    }
}

/// A line with a choice in it is one of its variants, as it would be with `if` inside one tag.
fn each_variant(text: Traced) -> Value {
    let is_one_line = !text.as_str().trim_end().contains('\n');
    match text.variants(0..text.len()) {
        Some(variants) if is_one_line => Value::either(variants.into_iter().map(Value::from)),
        _ => text.into(),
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
