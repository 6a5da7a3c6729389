//! Resources and module calls, with `count`, `for_each` and `dynamic`.

use super::evaluation::Evaluation;
use super::speaks;
use crate::lang::eval::{Expr, Node};
use crate::lang::hcl::Block;
use crate::lang::{Map, Value};
use crate::model::{Declaration, FileId, Span, scheduler};
use crate::read::deploy::Declared;
use crate::read::native::declarations;
use crate::schedule::Dialect;
use crate::text::path;

/// One instance of a block: its key, its `each` or `count`, and whether it exists.
type Iteration = (Option<Value>, Map, Option<bool>);

impl Evaluation<'_, '_> {
    pub fn blocks_of(&mut self, file: FileId, outer: &Declared) {
        let (modules, scene) = (self.modules, self.modules.scene);
        let directory = path::parent(scene.tree.path(file));
        if !speaks(scene, file)
            && !super::sources(scene.text(file), directory).any(|module| modules.relevant.contains(module.as_str()))
        {
            return;
        }
        let parsed = modules.parsed(file);
        let body = match &*parsed {
            Ok(body) => body,
            Err(error) => {
                return ["cron(", "rate(", " * *"]
                    .iter()
                    .filter(|mark| scene.text(file).contains(*mark))
                    .take(1)
                    .for_each(|_| self.drafts.unparsed(file, error));
            }
        };
        for block in &body.blocks {
            let rows = Vec::from_iter(
                declarations::all(scene.settings)
                    .filter(|row| block.kind == "resource" && row.terraform.as_deref() == Some(block.label(0))),
            );
            let source = block
                .get("source")
                .filter(|_| block.kind == "module")
                .map(|source| self.evaluated(source, &Map::default()).text());
            let module = source
                .map(|source| path::join(directory, source.as_str()))
                .filter(|module| modules.relevant.contains(module.as_str()));
            for (key, variables, exists) in if rows.is_empty() && module.is_none() {
                Vec::new()
            } else {
                self.iterations(block, "each", &Map::default())
            } {
                self.drafts.files.note(file);
                let own = format!(
                    "{}{}",
                    block.labels.last().map_or("", String::as_str),
                    key.map_or(String::new(), |key| format!("[{}]", key.text().as_str()))
                );
                let name =
                    Some(outer.name.iter().map(String::as_str).chain([own.as_str()]).collect::<Vec<_>>().join("."));
                let declared = Declared { name, ..outer.then(block.span).with_these_values(exists) };
                rows.iter().for_each(|row| self.resource(block, row, &variables, &declared));
                if let Some(module) = &module {
                    self.module(
                        module,
                        block.attributes.iter().map(|(name, _, value)| (name.clone(), value.clone())).collect(),
                        variables,
                        &declared,
                    );
                }
            }
        }
    }

    /// Where there is none, or their number is not known, one instance with holes stands in.
    fn iterations(&mut self, block: &Block, name: &str, outer: &Map) -> Vec<Iteration> {
        let with = |name: &str, entries: Map| {
            Map::from_iter(outer.entries().into_iter().chain(Map::of([(name, Value::Map(entries))]).entries()))
        };
        let (subject, is_count) = match (block.get("for_each"), block.get("count")) {
            (Some(subject), _) => (self.evaluated(subject, outer), false),
            (_, Some(count)) => (self.evaluated(count, outer), true),
            _ => return vec![(None, outer.copy(), Some(true))],
        };
        let is_sure = (!subject.is_unknown()).then_some(true);
        let mut pairs = Vec::new();
        for one in subject.alternatives() {
            let count = one.as_number().filter(|_| is_count).unwrap_or(0.0) as usize;
            pairs.extend(
                (0..if self.machine.budget.list(count) { count } else { 0 })
                    .map(|index| (Value::count(index), Value::Null)),
            );
            pairs.extend(
                one.as_map()
                    .map(Map::sorted_entries)
                    .unwrap_or_default()
                    .into_iter()
                    .map(|(key, value)| (Value::Text(key), value)),
            );
            pairs.extend(
                one.items().iter().enumerate().map(|(index, item)| {
                    (if name == "each" { item.clone() } else { Value::count(index) }, item.clone())
                }),
            );
        }
        let variables = |key: Value, value: Value| {
            if is_count {
                with("count", Map::of([("index", key)]))
            } else {
                with(name, Map::of([("key", key), ("value", value)]))
            }
        };
        if pairs.is_empty() {
            let hole = Value::unknown(
                name,
                subject.hole().map_or("its list is empty", |hole| hole.reason),
                Some(block.span.before()),
            );
            return vec![(
                None,
                variables(if is_count { Value::count(0) } else { hole.clone() }, hole),
                is_sure.map(|_| false),
            )];
        }
        let is_single = is_count && pairs.len() == 1;
        pairs
            .into_iter()
            .take_while(|_| self.machine.budget.steps(4))
            .map(|(key, value)| ((!is_single).then(|| key.clone()), variables(key, value), is_sure))
            .collect()
    }

    fn resource(&mut self, block: &Block, row: &Declaration, variables: &Map, declared: &Declared) {
        let paths = [Some(&row.schedule), row.zone.as_ref(), row.command.as_ref(), row.off_unless.as_ref()]
            .into_iter()
            .flatten()
            .chain(&row.off_if)
            .chain(&row.off_if_false);
        let wanted = Vec::from_iter(paths.flat_map(|path| path.split('.')).chain(["name", "metadata"]));
        let (resource, has_stand_in) = self.body(block, &wanted, variables);
        let found = declarations::find(row, &resource);
        for text in found.iter().flat_map(|found| found.schedule.alternatives()).map(Value::text) {
            self.used.extend(text.map().origins(0..text.len()).filter_map(|(part, _)| text.span_of(part)));
        }
        let own = [resource.get("name"), resource.get("metadata").index(&Value::count(0)).get("name")];
        let name = own.iter().find_map(Value::as_str).map(Into::into).or(declared.name.clone());
        let Ok(dialect) = Dialect::named(&row.dialect) else { return };
        for found in &found {
            let mut declared =
                Declared { name: name.clone(), ..declared.clone().with_these_values(Some(!has_stand_in)) };
            // Where one block makes several jobs, the entry that gives a job its schedule is what declares it.
            let is_own_entry = |entry: &Span| {
                declared.calls[0].holds(*entry) || (block.get("for_each").is_some() && !block.span.holds(*entry))
            };
            let entry = found.schedule.span().filter(is_own_entry).filter(|_| found.schedule.alternatives().len() == 1);
            declared.calls.splice(0..0, entry);
            self.drafts.schedule(&declared, &scheduler::SERVICE, dialect, found);
        }
    }

    /// The wanted attributes and blocks, and whether a `dynamic` block that does not exist is among them.
    fn body(&mut self, block: &Block, wanted: &[&str], variables: &Map) -> (Value, bool) {
        let (map, mut has_stand_in) = (Map::default(), false);
        for (name, _, value) in block.attributes.iter().filter(|(name, ..)| wanted.contains(&name.as_str())) {
            map.set(name, self.evaluated(value, variables));
        }
        for inner in &block.blocks {
            let name = if inner.kind == "dynamic" { inner.label(0) } else { &inner.kind };
            let iterator = inner
                .get("iterator")
                .and_then(|it: &Expr| if let Node::Variable(name) = &it.node { Some(name.as_str()) } else { None });
            let content = inner
                .blocks
                .iter()
                .find(|content| content.kind == "content" && inner.kind == "dynamic")
                .unwrap_or(inner);
            let mut items = map.get(name).unwrap_or_default().items().to_vec();
            for (_, variables, exists) in if wanted.contains(&name) {
                self.iterations(inner, iterator.unwrap_or(name), variables)
            } else {
                Vec::new()
            } {
                has_stand_in |= exists == Some(false);
                items.push(self.body(content, wanted, &variables).0);
                map.set(name, items.iter().cloned().collect());
            }
        }
        (Value::Map(map), has_stand_in)
    }
}
