//! Variables and locals. Each is worked out only when a schedule depends on it.

use super::Modules;
use super::instances::Instance;
use crate::lang::cursor::Parsed;
use crate::lang::eval::{self, Expr, Host, Invocation, Machine, Node};
use crate::lang::hcl::{self, Block};
use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::{FileId, Span};
use crate::read::deploy::{Declared, Drafts, Output};
use crate::text::{FileTree, Reason};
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
        let mut evaluation = Evaluation {
            modules,
            drafts,
            machine: Machine::new(&hcl::LANGUAGE),
            stack: Default::default(),
            visited: Default::default(),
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
            Ok(body) if super::is_terragrunt(self.modules.project.tree.path(file)) => {
                self.drafts.consume(file);
                terragrunt_inputs(body)
            }
            Ok(body) => body
                .attributes
                .iter()
                .map(|(name, _, value)| (name.clone(), value.clone()))
                .collect(),
            Err(error) if !self.modules.project.tree.path(file).ends_with(".json") => {
                self.drafts.unparsed(file, error);
                Vec::new()
            }
            Err(_) => self
                .modules
                .project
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
        let value = eval::in_call(self, variables.copy(), |evaluation| {
            eval::eval(evaluation, expr)
        });
        // Terraform stops where an expression fails, so such an alternative is none that is deployed.
        let mut working = value
            .alternatives()
            .iter()
            .filter(|one| !has_failed(one))
            .cloned()
            .peekable();
        if working.peek().is_some() {
            return Value::either(working);
        }
        Value::unknown("", Reason::Other("it fails with these values"), expr.span)
    }

    /// The parsed files of the module in hand that hold a word.
    pub fn files_with(&self, word: &str) -> Vec<Arc<Parsed<Block>>> {
        let finder = memchr::memmem::Finder::new(word);
        let files = self
            .stack
            .last()
            .map_or(&[][..], |instance| &instance.files);
        let holding = files.iter().filter(|file| {
            finder
                .find(self.modules.project.text(**file).as_bytes())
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
            eval::mark_hidden(self.drafts.project.tree, &value);
        }
        Some(
            declaration
                .get("type")
                .map_or(value.clone(), |kind| self.completed(&value, kind)),
        )
    }

    /// Converted to a variable's type, with the defaults that `optional(TYPE, DEFAULT)` gives to attributes.
    fn completed(&mut self, value: &Value, kind: &Expr) -> Value {
        if !self.machine.budget.step() {
            return value.clone();
        }
        value.map_each(|one| match (&kind.node, one) {
            (Node::Variable(name), Value::Text(_)) if name == "number" => hcl::as_number(one),
            (Node::Variable(name), Value::Text(text)) if name == "bool" => {
                Value::answer(text.as_str().parse().ok(), [one])
            }
            (Node::Variable(name), Value::Number(..) | Value::Bool(_)) if name == "string" => {
                one.text().into()
            }
            (Node::Call(call), _) => self
                .completed_as(one, call.callee.name(), &call.arguments)
                .unwrap_or_else(|| one.clone()),
            _ => one.clone(),
        })
    }

    /// `None` where the value stays as it is.
    fn completed_as(
        &mut self,
        value: &Value,
        constructor: &str,
        arguments: &[Expr],
    ) -> Option<Value> {
        let inner = arguments.first()?;
        Some(match (constructor, value) {
            ("optional", Value::Null) => {
                let default = self.evaluated(arguments.get(1)?, &Map::default()).given()?;
                self.completed(&default, inner)
            }
            ("optional", _) => self.completed(value, inner),
            ("object", Value::Map(map)) => self.completed_object(map, inner)?.into(),
            ("map", Value::Map(map)) => map.with_values(|item| self.completed(item, inner)).into(),
            ("list" | "set", Value::List(list)) => {
                let list = list
                    .members()
                    .map(|member| member.with_value(self.completed(&member.value, inner)))
                    .collect();
                let is_set_of_scalars = constructor == "set" && inner.as_variable().is_some();
                if is_set_of_scalars {
                    hcl::set_of(&mut self.machine, &list)?
                } else {
                    list
                }
            }
            _ => return None,
        })
    }

    fn completed_object(&mut self, given: &Map, attributes: &Expr) -> Option<Map> {
        let Node::Map(attributes) = &attributes.node else {
            return None;
        };
        let object = given.copy();
        for attribute in attributes {
            let name = attribute.name()?;
            object.set(
                name,
                self.completed(&given.look_up(name).missing_as_null(), attribute.value()),
            );
        }
        Some(object)
    }
}

impl Host for Evaluation<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.project.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        let Some(known) = self.stack.last().map(|instance| instance.known.clone()) else {
            return Value::unknown(name, Reason::Elsewhere, span);
        };
        if let Some(value) = known.get(name) {
            return value;
        }
        known.set(
            name,
            Value::unknown(name, Reason::Other("it depends on itself"), span),
        );
        let value = match name.split_once('.') {
            Some(("local", own)) => self
                .local(own)
                .unwrap_or_else(|| Value::unknown(own, Reason::Unset, span)),
            Some(("var", own)) => self
                .input(own)
                .unwrap_or_else(|| Value::unknown(own, Reason::Unset, span)),
            Some(("module", own)) => self
                .output(own)
                .unwrap_or_else(|| Value::unknown(own, Reason::Elsewhere, span)),
            Some((_, place)) => self.stack[if place == "module" {
                self.stack.len() - 1
            } else {
                0
            }]
            .directory
            .as_str()
            .into(),
            None => Value::unknown(
                name,
                Reason::Other("it is known only when Terraform runs"),
                span,
            ),
        };
        known.set(name, value.clone());
        value
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        if call.function() == Some("sensitive") {
            eval::mark_hidden(self.drafts.project.tree, &call.argument(0));
        }
        self.file_function(call)
    }
}

fn terragrunt_inputs(file: &Block) -> Vec<(String, Expr)> {
    let Some(Expr {
        node: Node::Map(inputs),
        ..
    }) = file.get("inputs")
    else {
        return Vec::new();
    };
    inputs
        .iter()
        .filter_map(|input| Some((input.name()?.into(), input.value().clone())))
        .collect()
}

fn has_failed(value: &Value) -> bool {
    match value {
        Value::Missing => true,
        Value::Unknown(hole) => hole.reason == Reason::MaybeUnset,
        Value::Text(text) => text
            .map()
            .holes_in(0..text.len())
            .any(|hole| hole.reason == Reason::MaybeUnset),
        _ => false,
    }
}
