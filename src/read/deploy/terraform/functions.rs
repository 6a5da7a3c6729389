//! Terraform's functions that no other language has, or that differ from their namesakes in the shared library.

use super::evaluation::Evaluation;
use crate::lang::eval::{ELSEWHERE, Invocation, Machine, product};
use crate::lang::{Map, Value, hcl};
use crate::text::{Traced, path};

/// `None` from it is a result that is not known.
type Function = fn(&mut Machine, &[Value]) -> Option<Value>;

impl Evaluation<'_, '_> {
    pub fn function(&mut self, call: &Invocation) -> Option<Value> {
        if matches!(call.name, "file" | "fileexists" | "fileset" | "templatefile") {
            let mut read = |given: &[Value]| self.read(call.name, given).unwrap_or_else(|| call.unknown(ELSEWHERE));
            return Some(Value::lift(&call.arguments, &mut read));
        }
        let function: Function = match call.name {
            "flatten" => |_, given| Some(flattened(given.first()?).into_iter().collect()),
            "lookup" => lookup,
            "merge" => merge,
            "regex" => |machine, given| Some(matches(machine, given, 1)?.pop().unwrap_or_default()),
            "regexall" => |machine, given| Some(matches(machine, given, usize::MAX)?.into_iter().collect()),
            "setproduct" => |machine, sets| {
                product(machine, &sets.iter().map(list).collect::<Option<Vec<_>>>()?).map(Value::from_iter)
            },
            "toset" => |_, given| Some(set_of(list(given.first()?)?)),
            hcl::OBJECT => |machine, given| object(machine, given, Value::either),
            hcl::GROUPS => |machine, given| object(machine, given, Value::from_iter),
            _ => return None,
        };
        Some(Value::lift(&call.arguments, &mut |given| {
            let result = function(&mut self.machine, given);
            let fits =
                |result: &Value| self.machine.budget.list(result.as_map().map_or(result.items().len(), Map::len));
            result.filter(fits).unwrap_or_else(|| Value::unknown_from(given))
        }))
    }

    /// The functions that read files. A relative path begins at the root module.
    fn read(&mut self, function: &str, given: &[Value]) -> Option<Value> {
        let tree = self.modules.scene.tree;
        let place = path::join(&self.stack.first()?.directory, given.first()?.as_str()?);
        if function == "fileset" {
            return self.fileset(&place, given.get(1)?.as_str()?);
        }
        let content = tree.find(&place).map(|file| self.drafts.files.traced(file));
        match function {
            "fileexists" => Some(Value::Bool(content.is_some())),
            "file" => content.map(Value::from),
            _ => {
                let variables = given.get(1).and_then(Value::as_map).cloned().unwrap_or_default();
                Some(self.evaluated(&hcl::template(&content?).ok()?, &variables))
            }
        }
    }

    fn fileset(&mut self, directory: &str, pattern: &str) -> Option<Value> {
        let tree = self.modules.scene.tree;
        let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher();
        let files = tree.below(directory);
        self.machine.budget.steps(200 + files.len()).then_some(())?;
        let names = files.into_iter().filter_map(|file| path::below(directory, tree.path(file)));
        Some(names.filter(|name| glob.is_match(name)).map(Value::from).collect())
    }
}

fn list(value: &Value) -> Option<&[Value]> {
    matches!(value, Value::List(_)).then(|| value.items())
}

/// Where a list is one of several, the items of all count, so that no job is lost.
fn flattened(lists: &Value) -> Vec<Value> {
    let is_list = |value: &Value| list(value).is_some();
    let opened = |item: Value| {
        if item.alternatives().iter().any(is_list) { Value::from_iter(item.alternatives().to_vec()) } else { item }
    };
    lists.flattened().into_iter().map(opened).collect::<Value>().flattened()
}

/// The default stands in for a key that is missing, but not for a null.
fn lookup(_: &mut Machine, given: &[Value]) -> Option<Value> {
    let (collection, key) = (given.first().filter(|collection| !collection.is_unknown())?, given.get(1)?);
    let (found, default) = (collection.index(key), given.get(2).cloned().unwrap_or_default());
    Some(match collection.as_map().map(|_| collection.contains(key)) {
        Some(Some(true)) => found,
        Some(None) => Value::either([found, default]),
        _ => found.given().unwrap_or(default),
    })
}

/// What is known is still the best evidence beside a map that is not. But with nothing known, it is not an empty map.
fn merge(_: &mut Machine, maps: &[Value]) -> Option<Value> {
    let merged = Map::from_iter(maps.iter().flat_map(Value::entries));
    (!merged.is_empty() || !maps.iter().any(Value::is_unknown)).then_some(Value::Map(merged))
}

/// Terraform refuses a key that comes twice without `...`, so such values belong to different alternatives.
fn object(machine: &mut Machine, given: &[Value], combined: fn(Vec<Value>) -> Value) -> Option<Value> {
    let mut groups = indexmap::IndexMap::<String, (Traced, Vec<Value>), foldhash::fast::FixedState>::default();
    for pair in list(given.first()?)? {
        let [key, value] = pair.items() else { continue };
        let key = Some(key.text()).filter(|key| machine.budget.text(key.len()))?;
        groups.entry(key.as_str().into()).or_insert((key, Vec::new())).1.push(value.clone());
    }
    Some(Value::Map(groups.into_values().map(|(key, values)| (key.into(), combined(values))).collect()))
}

/// Each match is its text, the list of its groups, or the map of its named groups.
fn matches(machine: &mut Machine, given: &[Value], most: usize) -> Option<Vec<Value>> {
    let [pattern, Value::Text(text)] = given else { return None };
    let regex = machine.regex(pattern.as_str().filter(|_| !text.has_hole())?)?;
    let mut all = Vec::new();
    for found in regex.captures_iter(text.as_str()).take(most) {
        machine.budget.steps(found.group_len()).then_some(())?;
        let group = |index| found.get_group(index).map_or(Value::Null, |span| text.slice(span.range()).into());
        let names = found.group_info().pattern_names(found.pattern()?).enumerate();
        let named = Map::of(names.filter_map(|(index, name)| Some((name?, group(index)))));
        all.push(match found.group_len() {
            1 => group(0),
            count if named.is_empty() => (1..count).map(group).collect(),
            _ => Value::Map(named),
        });
    }
    Some(all)
}

pub fn set_of(items: &[Value]) -> Value {
    let mut items = items.to_vec();
    items.sort_by(Value::order);
    items.dedup_by(|one, other| one.as_str().is_some() && one.as_str() == other.as_str());
    items.into_iter().collect()
}
