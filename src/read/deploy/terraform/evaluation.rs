//! Variables, locals and functions. Each is worked out only when a schedule depends on it.

use super::{Modules, is_code};
use crate::lang::cursor::Parsed;
use crate::lang::eval::{self, ELSEWHERE, Expr, Invocation, Language, Machine, Node, World};
use crate::lang::hcl::{self, Block};
use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::{FileId, Span};
use crate::read::deploy::{Declared, Drafts, Output};
use crate::text::path;
use std::collections::BTreeSet;
use std::sync::Arc;

/// One use of a module.
pub struct Instance {
    pub directory: String,
    pub files: Vec<FileId>,
    /// The arguments of its call, with `each` and `count` as they are there. They are worked out in the caller.
    pub arguments: Vec<(String, Expr)>,
    pub iteration: Map,
    known: Map,
}

pub struct Evaluation<'m, 's> {
    pub modules: &'m Modules<'s>,
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    /// From the root to the module in hand.
    pub stack: Vec<Instance>,
    /// Where the schedules of the jobs so far were written.
    pub used: BTreeSet<Span>,
    pub visited: BTreeSet<FileId>,
}

impl<'m, 's> Evaluation<'m, 's> {
    pub fn run(modules: &'m Modules<'s>, drafts: Drafts<'s>, root: &str, variable_files: &[FileId]) -> Output {
        let (stack, used, visited) = Default::default();
        let mut evaluation = Evaluation { modules, drafts, machine: Machine::new(Language::Hcl), stack, used, visited };
        let arguments = variable_files.iter().rev().flat_map(|file| evaluation.given_by(*file)).collect();
        evaluation.module(root, arguments, Map::default(), &Declared::default());
        evaluation.loose_literals();
        if let Some(file) = evaluation.visited.first() {
            evaluation.drafts.report_spent(&evaluation.machine.budget, Span::new(*file, 0..0));
        }
        evaluation.drafts.finish()
    }

    fn given_by(&mut self, file: FileId) -> Vec<(String, Expr)> {
        self.drafts.files.note(file);
        match &*self.modules.parsed(file) {
            Ok(body) => body.attributes.iter().map(|(name, _, value)| (name.clone(), value.clone())).collect(),
            Err(_) => self
                .modules
                .scene
                .document(file, Flavor::Go)
                .entries()
                .into_iter()
                .map(|(name, value)| (name.as_str().into(), Expr::constant(value)))
                .collect(),
        }
    }

    pub fn module(&mut self, directory: &str, arguments: Vec<(String, Expr)>, iteration: Map, declared: &Declared) {
        let tree = self.modules.scene.tree;
        if self.stack.iter().any(|outer| outer.directory == directory) || !self.machine.budget.steps(20) {
            return;
        }
        let files = Vec::from_iter(tree.within(directory).into_iter().filter(|file| is_code(tree.path(*file))));
        self.stack.push(Instance {
            directory: directory.into(),
            files: files.clone(),
            arguments,
            iteration,
            known: Map::default(),
        });
        for file in files {
            self.visited.insert(file);
            self.blocks_of(file, declared);
        }
        self.stack.pop();
    }

    pub fn evaluated(&mut self, expr: &Expr, variables: &Map) -> Value {
        eval::in_frame(self, variables.copy(), true, |evaluation| eval::eval(evaluation, expr))
    }

    /// The parsed files of the module in hand that hold a word.
    fn files_with(&self, word: &str) -> Vec<(FileId, Arc<Parsed<Block>>)> {
        let (finder, files) =
            (memchr::memmem::Finder::new(word), self.stack.last().map_or(&[][..], |instance| &instance.files));
        let holding = files.iter().filter(|file| finder.find(self.modules.scene.text(**file).as_bytes()).is_some());
        holding.map(|file| (*file, self.modules.parsed(*file))).collect()
    }

    fn local(&mut self, name: &str) -> Option<Value> {
        self.files_with(name).iter().find_map(|(file, parsed)| {
            let value = parsed
                .as_ref()
                .as_ref()
                .ok()?
                .blocks
                .iter()
                .filter(|block| block.kind == "locals")
                .find_map(|block| block.get(name))?;
            self.drafts.files.note(*file);
            Some(self.evaluated(value, &Map::default()))
        })
    }

    fn input(&mut self, name: &str) -> Option<Value> {
        let instance = self.stack.pop()?;
        let given = instance
            .arguments
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| self.evaluated(value, &instance.iteration));
        self.stack.push(instance);
        let files = self.files_with(&format!("\"{name}\""));
        let mut blocks =
            files.iter().filter_map(|(_, parsed)| parsed.as_ref().as_ref().ok()).flat_map(|body| &body.blocks);
        let Some(declaration) = blocks.find(|block| block.kind == "variable" && block.label(0) == name) else {
            return given;
        };
        self.drafts.files.note(declaration.span.file);
        let value = given.or_else(|| Some(self.evaluated(declaration.get("default")?, &Map::default())))?;
        Some(declaration.get("type").map_or(value.clone(), |kind| self.completed(&value, kind)))
    }

    /// With the defaults that `optional(TYPE, DEFAULT)` gives to attributes.
    fn completed(&mut self, value: &Value, kind: &Expr) -> Value {
        let Node::Call(call) = &kind.node else { return value.clone() };
        let Some(inner) = call.arguments.first().filter(|_| self.machine.budget.step()) else { return value.clone() };
        match (call.name.as_str(), value, &inner.node) {
            ("optional", Value::Null, _) => call
                .arguments
                .get(1)
                .map(|default| self.evaluated(default, &Map::default()))
                .and_then(Value::given)
                .map(|default| self.completed(&default, inner))
                .unwrap_or_default(),
            ("optional", ..) => self.completed(value, inner),
            ("object", Value::Map(map), Node::Map(attributes)) => {
                let map = map.copy();
                for (key, kind) in attributes {
                    let key = self.evaluated(key, &Map::default()).text();
                    map.set(key.as_str(), self.completed(&value.get(key.as_str()), kind));
                }
                Value::Map(map)
            }
            ("map", Value::Map(map), _) => {
                Value::Map(map.entries().into_iter().map(|(key, value)| (key, self.completed(&value, inner))).collect())
            }
            (_, Value::List(items), _) => items.iter().map(|item| self.completed(item, inner)).collect(),
            _ => value.clone(),
        }
    }

    pub fn file(&self, name: &Value) -> Option<FileId> {
        let file = self.modules.scene.tree.find(&path::join(&self.stack.first()?.directory, name.as_str()?))?;
        self.drafts.files.note(file);
        Some(file)
    }
}

impl World for Evaluation<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        let Some(known) = self.stack.last().map(|instance| instance.known.clone()) else {
            return Value::unknown(name, ELSEWHERE, span);
        };
        if let Some(value) = known.get(name) {
            return value;
        }
        known.set(name, Value::unknown(name, "it depends on itself", span));
        let value = match name.split_once('.') {
            Some(("local", own)) => self.local(own).unwrap_or_else(|| Value::unknown(own, eval::UNDEFINED, span)),
            Some(("var", own)) => self.input(own).unwrap_or_else(|| Value::unknown(own, eval::UNDEFINED, span)),
            Some((_, place)) => {
                self.stack[if place == "module" { self.stack.len() - 1 } else { 0 }].directory.as_str().into()
            }
            None => Value::unknown(name, "it is known only when Terraform runs", span),
        };
        known.set(name, value.clone());
        value
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        let content =
            |evaluation: &Self| evaluation.file(&call.argument(0)).map(|file| evaluation.drafts.files.traced(file));
        let found = match call.name {
            "file" => content(self).map(Value::from),
            "fileexists" => call.argument(0).as_str().map(|_| Value::Bool(content(self).is_some())),
            "templatefile" => content(self)
                .and_then(|text| hcl::template(&text).ok())
                .map(|template| self.evaluated(&template, &call.argument(1).as_map().cloned().unwrap_or_default())),
            _ => return None,
        };
        Some(found.unwrap_or_else(|| call.unknown(ELSEWHERE)))
    }
}
