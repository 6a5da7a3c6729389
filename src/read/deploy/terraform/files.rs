//! The functions that read files.

use super::evaluation::Evaluation;
use crate::lang::eval::Invocation;
use crate::lang::{Value, hcl};
use crate::text::{Reason, path};

impl Evaluation<'_, '_> {
    pub fn file_function(&mut self, call: &Invocation) -> Option<Value> {
        let mut read = |given: &[Value]| {
            self.read(call.name(), given)
                .unwrap_or_else(|| call.unknown(Reason::Elsewhere))
        };
        matches!(
            call.name(),
            "file" | "fileexists" | "fileset" | "templatefile"
        )
        .then(|| Value::lift(&call.arguments, &mut read))
    }

    /// A relative path begins at the root module.
    fn read(&mut self, function: &str, given: &[Value]) -> Option<Value> {
        let tree = self.modules.project.tree;
        let place = path::join(&self.stack.first()?.directory, given.first()?.as_str()?);
        if function == "fileset" {
            return self.fileset(&place, given.get(1)?.as_str()?);
        }
        let content = tree.find(&place).map(|file| self.drafts.files.traced(file));
        match function {
            "fileexists" => Some(Value::Bool(content.is_some())),
            "file" => content.map(Value::from),
            _ => {
                let variables = given
                    .get(1)
                    .and_then(Value::as_map)
                    .cloned()
                    .unwrap_or_default();
                Some(self.evaluated(&hcl::template(&content?).ok()?, &variables))
            }
        }
    }

    fn fileset(&mut self, directory: &str, pattern: &str) -> Option<Value> {
        let tree = self.modules.project.tree;
        let glob = globset::GlobBuilder::new(pattern)
            .literal_separator(true)
            .build()
            .ok()?
            .compile_matcher();
        let files = tree.below(directory);
        if !self.machine.budget.steps(200 + files.len()) {
            return None;
        }
        let names = files
            .into_iter()
            .filter_map(|file| path::below(directory, tree.path(file)));
        Some(
            names
                .filter(|name| glob.is_match(name))
                .map(Value::from)
                .collect(),
        )
    }
}
