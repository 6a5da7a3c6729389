//! Variables and locals. Each is worked out only when a schedule depends on it.

use super::Modules;
use super::instances::Instance;
use crate::lang::cursor::Parsed;
use crate::lang::eval::{
    self, ELSEWHERE, Expr, Invocation, Language, Machine, Node, World, set_of,
};
use crate::lang::hcl::Block;
use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::{FileId, Span};
use crate::read::deploy::{Declared, Drafts, Output};
use crate::text::FileTree;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Evaluation<'m, 's> {
    pub modules: &'m Modules<'s>,
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    /// From the root to the module in hand.
    pub stack: Vec<Instance>,
    pub visited: BTreeSet<FileId>,
}

impl<'m, 's> Evaluation<'m, 's> {
    pub fn run(
        modules: &'m Modules<'s>,
        drafts: Drafts<'s>,
        root: &str,
        variable_files: &[FileId],
    ) -> Output {
        let (stack, visited) = Default::default();
        let mut evaluation = Evaluation {
            modules,
            drafts,
            machine: Machine::new(Language::Hcl),
            stack,
            visited,
        };
        let arguments = variable_files
            .iter()
            .rev()
            .flat_map(|file| evaluation.given_by(*file))
            .collect();
        evaluation.visit(
            Instance::root(modules, root, arguments),
            &Declared::default(),
        );
        evaluation.loose_literals();
        if let Some(file) = evaluation.visited.first() {
            evaluation
                .drafts
                .report_spent(&evaluation.machine.budget, Span::new(*file, 0..0));
        }
        evaluation.drafts.finish()
    }

    fn given_by(&mut self, file: FileId) -> Vec<(String, Expr)> {
        self.drafts.files.note(file);
        match &*self.modules.parsed(file) {
            Ok(body) => body
                .attributes
                .iter()
                .map(|(name, _, value)| (name.clone(), value.clone()))
                .collect(),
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

    pub fn visit(&mut self, instance: Instance, declared: &Declared) {
        let files = instance.files.clone();
        self.within(instance, |evaluation| {
            for file in files {
                evaluation.visited.insert(file);
                evaluation.blocks_of(file, declared);
            }
        });
    }

    pub fn evaluated(&mut self, expr: &Expr, variables: &Map) -> Value {
        eval::in_frame(self, variables.copy(), true, |evaluation| {
            eval::eval(evaluation, expr)
        })
    }

    /// The parsed files of the module in hand that hold a word.
    pub fn files_with(&self, word: &str) -> Vec<Arc<Parsed<Block>>> {
        let (finder, files) = (
            memchr::memmem::Finder::new(word),
            self.stack
                .last()
                .map_or(&[][..], |instance| &instance.files),
        );
        let holding = files.iter().filter(|file| {
            finder
                .find(self.modules.scene.text(**file).as_bytes())
                .is_some()
        });
        holding.map(|file| self.modules.parsed(*file)).collect()
    }

    fn local(&mut self, name: &str) -> Option<Value> {
        let files = self.files_with(name);
        let (block, value) =
            super::blocks(&files, "locals").find_map(|block| Some((block, block.get(name)?)))?;
        self.drafts.files.note(block.span.file);
        Some(self.evaluated(value, &Map::default()))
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
        let Some(declaration) =
            super::blocks(&files, "variable").find(|block| block.label(0) == name)
        else {
            return given;
        };
        self.drafts.files.note(declaration.span.file);
        let refuses_null = matches!(
            declaration.get("nullable"),
            Some(Expr {
                node: Node::Constant(Value::Bool(false)),
                ..
            })
        );
        let given = given.filter(|value| !(refuses_null && value.is_null()));
        let value =
            given.or_else(|| Some(self.evaluated(declaration.get("default")?, &Map::default())))?;
        if matches!(
            declaration.get("sensitive"),
            Some(Expr {
                node: Node::Constant(Value::Bool(true)),
                ..
            })
        ) {
            eval::mark_hidden(self.drafts.scene.tree, &value);
        }
        Some(
            declaration
                .get("type")
                .map_or(value.clone(), |kind| self.completed(&value, kind)),
        )
    }

    /// With the defaults that `optional(TYPE, DEFAULT)` gives to attributes.
    fn completed(&mut self, value: &Value, kind: &Expr) -> Value {
        let Node::Call(call) = &kind.node else {
            return value.clone();
        };
        let Some(inner) = call
            .arguments
            .first()
            .filter(|_| self.machine.budget.step())
        else {
            return value.clone();
        };
        match (call.name.as_str(), value, &inner.node) {
            (_, Value::Either(_), _) => value.map_each(|one| self.completed(one, kind)),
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
            ("map", Value::Map(map), _) => Value::Map(
                map.entries()
                    .into_iter()
                    .map(|(key, value)| (key, self.completed(&value, inner)))
                    .collect(),
            ),
            ("set", Value::List(items), Node::Variable(_)) => set_of(items),
            (_, Value::List(items), _) => items
                .iter()
                .map(|item| self.completed(item, inner))
                .collect(),
            _ => value.clone(),
        }
    }
}

impl World for Evaluation<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.scene.tree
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
            Some(("local", own)) => self
                .local(own)
                .unwrap_or_else(|| Value::unknown(own, eval::UNDEFINED, span)),
            Some(("var", own)) => self
                .input(own)
                .unwrap_or_else(|| Value::unknown(own, eval::UNDEFINED, span)),
            Some(("module", own)) => self
                .output(own)
                .unwrap_or_else(|| Value::unknown(own, ELSEWHERE, span)),
            Some((_, place)) => self.stack[if place == "module" {
                self.stack.len() - 1
            } else {
                0
            }]
            .directory
            .as_str()
            .into(),
            None => Value::unknown(name, "it is known only when Terraform runs", span),
        };
        known.set(name, value.clone());
        value
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        self.file_function(call)
    }
}
