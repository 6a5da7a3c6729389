//! Uses of local modules, and their outputs.

use super::evaluation::Evaluation;
use super::iterations::Iteration;
use super::{Modules, is_code};
use crate::lang::eval::Expr;
use crate::lang::hcl::Block;
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::text::path;

/// One use of a module.
pub struct Instance {
    pub directory: String,
    pub files: Vec<FileId>,
    /// The arguments of its call, with `each` and `count` as they are there. They are worked out in the caller.
    pub arguments: Vec<(String, Expr)>,
    pub iteration: Map,
    /// What has been worked out in it so far.
    pub known: Map,
}

impl Instance {
    pub fn root(modules: &Modules, directory: &str, arguments: Vec<(String, Expr)>) -> Instance {
        let tree = modules.project.tree;
        let files = Vec::from_iter(
            tree.within(directory)
                .into_iter()
                .filter(|file| is_code(tree.path(*file))),
        );
        Instance {
            directory: directory.into(),
            files,
            arguments,
            iteration: Map::default(),
            known: Map::default(),
        }
    }
}

impl Evaluation<'_, '_> {
    /// The directory that a `module` block names, if that is a local one.
    pub fn source_of(&mut self, call: &Block) -> Option<String> {
        if call.kind != "module" {
            return None;
        }
        let source = self.evaluated(call.get("source")?, &Map::default());
        Some(path::join(
            &self.stack.last()?.directory,
            source.as_str().filter(|source| source.starts_with('.'))?,
        ))
    }

    /// The caller keeps what is known of the instance, so that its outputs and its resources share the work.
    pub fn instance(&self, directory: &str, call: &Block, iteration: &Iteration) -> Instance {
        let arguments = call
            .attributes
            .iter()
            .map(|(name, _, value)| (name.clone(), value.clone()))
            .collect();
        let known = self.stack.last().map(|caller| {
            caller
                .known
                .child(&format!("{} {}", call.label(0), iteration.number))
        });
        Instance {
            iteration: iteration.variables.clone(),
            known: known.unwrap_or_default(),
            ..Instance::root(self.modules, directory, arguments)
        }
    }

    /// `None` for a module that calls itself.
    pub fn within<T>(
        &mut self,
        instance: Instance,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let is_circular = self
            .stack
            .iter()
            .any(|outer| outer.directory == instance.directory);
        if is_circular || !self.machine.budget.steps(20) {
            return None;
        }
        self.stack.push(instance);
        let result = work(self);
        self.stack.pop();
        Some(result)
    }

    /// `module.NAME` or `module.NAME.OUTPUT`, without the first word.
    pub fn output(&mut self, reference: &str) -> Option<Value> {
        let (name, wanted) = reference
            .split_once('.')
            .map_or((reference, None), |(name, rest)| (name, Some(rest)));
        let files = self.files_with(&format!("\"{name}\""));
        let call = super::blocks(&files, "module").find(|block| block.label(0) == name)?;
        self.drafts.files.note(call.span.file);
        let directory = self.source_of(call)?;
        let is_list = call.get("count").is_some();
        let is_map = call.get("for_each").is_some();
        let mut instances = Vec::new();
        for iteration in self.iterations(call, "each", &Map::default()) {
            if iteration.exists != Some(false) {
                let instance = self.instance(&directory, call, &iteration);
                let only = if is_map { None } else { wanted };
                let outputs = self.within(instance, |inner| inner.outputs(only))??;
                instances.push((iteration.key, outputs));
            }
        }
        let whole = if is_map {
            let map = Map::default();
            for (key, outputs) in instances {
                let key = key?.text();
                map.insert(
                    key.clone().into(),
                    Value::either(map.get(key.as_str()).into_iter().chain([outputs])),
                );
            }
            Value::Map(map)
        } else if is_list {
            instances.into_iter().map(|(_, outputs)| outputs).collect()
        } else {
            instances.pop()?.1
        };
        Some(wanted.map(|key| whole.get(key)).unwrap_or(whole))
    }

    /// One output of the module in hand, or all. `None` if it has none, as when its files are not in the project.
    fn outputs(&mut self, wanted: Option<&str>) -> Option<Value> {
        let files = self.files_with("output");
        let outputs = Map::default();
        for block in super::blocks(&files, "output")
            .filter(|block| wanted.is_none_or(|name| name == block.label(0)))
        {
            self.drafts.files.note(block.span.file);
            outputs.set(
                block.label(0),
                self.evaluated(block.get("value")?, &Map::default()),
            );
        }
        (!outputs.is_empty()).then_some(Value::Map(outputs))
    }
}
