//! The jobs that resources make, and the module calls that lead to them.

use super::evaluation::Evaluation;
use super::iterations::Iteration;
use super::speaks;
use crate::lang::eval::{Expr, Node};
use crate::lang::hcl::Block;
use crate::lang::{Map, Value};
use crate::model::{Declaration, FileId, Span, scheduler};
use crate::read::deploy::{Declared, as_alternative};
use crate::read::native::declarations::{self, Found};
use crate::schedule::Dialect;
use crate::text::path;

impl Evaluation<'_, '_> {
    pub fn blocks_of(&mut self, file: FileId, outer: &Declared) {
        let modules = self.modules;
        let project = self.modules.project;
        let directory = path::parent(project.tree.path(file));
        if !speaks(project, file)
            && !super::sources(project.text(file), directory)
                .any(|module| modules.relevant.contains(module.as_str()))
        {
            return;
        }
        let parsed = modules.parsed(file);
        let body = match &*parsed {
            Ok(body) => body,
            Err(error) => {
                let resources =
                    declarations::all(project.settings).filter_map(|row| row.terraform.as_deref());
                if resources
                    .chain(["cron(", "rate(", " * *"])
                    .any(|mark| project.text(file).contains(mark))
                {
                    self.drafts.unparsed(file, error);
                }
                return;
            }
        };
        for block in &body.blocks {
            let rows = Vec::from_iter(declarations::all(project.settings).filter(|row| {
                block.kind == "resource" && row.terraform.as_deref() == Some(block.label(0))
            }));
            let module = self
                .source_of(block)
                .filter(|module| modules.relevant.contains(module.as_str()));
            if rows.is_empty() && module.is_none() {
                continue;
            }
            for iteration in self.iterations(block, "each", &Map::default()) {
                self.drafts.files.note(file);
                let own = iteration.address(block);
                let name = Some(
                    outer
                        .name
                        .as_ref()
                        .map_or(own.clone(), |outer| format!("{outer}.{own}")),
                );
                let declared = Declared {
                    name,
                    ..outer.then(block.span).with_these_values(iteration.exists)
                };
                let before = self.drafts.len();
                for row in &rows {
                    self.resource(block, row, &iteration.variables, &declared);
                }
                if self.drafts.len() > before && !declared.fate.is_absent() {
                    self.notice_missing_permission(block);
                }
                if let Some(module) = &module {
                    self.visit(self.instance(module, block, &iteration), &declared);
                }
            }
        }
    }

    fn resource(&mut self, block: &Block, row: &Declaration, variables: &Map, declared: &Declared) {
        let paths = row.paths();
        let wanted = Vec::from_iter(
            paths
                .flat_map(|path| path.split('.'))
                .chain(["name", "metadata"]),
        );
        let (resource, has_stand_in) = self.body(block, &wanted, variables);
        let found = declarations::find(row, &resource);
        for text in found
            .iter()
            .flat_map(|found| found.schedule.alternatives())
            .map(Value::text)
        {
            self.drafts.used.extend(
                text.map()
                    .origins(0..text.len())
                    .filter_map(|(part, _)| text.span_of(part)),
            );
        }
        let own = [
            resource.get("name"),
            resource.get("metadata").index(&Value::count(0)).get("name"),
        ];
        let name = own
            .iter()
            .find_map(Value::as_str)
            .map(Into::into)
            .or(declared.name.clone());
        let Ok(dialect) = Dialect::named(&row.dialect) else {
            return;
        };
        let declared = Declared {
            name,
            ..declared.clone().with_these_values(Some(!has_stand_in))
        };
        for found in found {
            let schedules = found.schedule.alternatives();
            for (index, schedule) in schedules.iter().enumerate() {
                let mut declared = as_alternative(&declared, index, schedules.len());
                // Where one block makes several jobs, the entry that gives a job its schedule is what declares it.
                let is_own_entry = |entry: &Span| {
                    declared.calls[0].holds(*entry)
                        || (block.get("for_each").is_some() && !block.span.holds(*entry))
                };
                declared
                    .calls
                    .splice(0..0, schedule.span().filter(is_own_entry));
                let found = Found {
                    schedule: schedule.clone(),
                    ..found.clone()
                };
                self.drafts
                    .schedule(&declared, &scheduler::SERVICE, dialect, &found);
            }
        }
    }

    /// The wanted attributes and blocks, and whether a `dynamic` block that does not exist is among them.
    fn body(&mut self, block: &Block, wanted: &[&str], variables: &Map) -> (Value, bool) {
        let map = Map::default();
        let mut has_stand_in = false;
        for (name, _, value) in block
            .attributes
            .iter()
            .filter(|(name, ..)| wanted.contains(&name.as_str()))
        {
            map.set(name, self.evaluated(value, variables));
        }
        for inner in &block.blocks {
            let name = if inner.kind == "dynamic" {
                inner.label(0)
            } else {
                &inner.kind
            };
            if !wanted.contains(&name) {
                continue;
            }
            let iterator = inner.get("iterator").and_then(|it: &Expr| {
                if let Node::Variable(name) = &it.node {
                    Some(name.as_str())
                } else {
                    None
                }
            });
            let content = inner
                .blocks
                .iter()
                .find(|content| content.kind == "content" && inner.kind == "dynamic")
                .unwrap_or(inner);
            let mut items = map.get(name).unwrap_or_default().items().to_vec();
            for Iteration {
                variables, exists, ..
            } in self.iterations(inner, iterator.unwrap_or(name), variables)
            {
                has_stand_in |= exists == Some(false);
                items.push(self.body(content, wanted, &variables).0);
                map.set(name, items.iter().cloned().collect());
            }
        }
        (Value::Map(map), has_stand_in)
    }
}
