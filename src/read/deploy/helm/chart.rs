//! A chart with its subcharts, and the values that each of them gets.

use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::text::{Requests, path};

/// No chart has more subcharts than this, all levels taken together.
const MOST_CHARTS: usize = 200;

pub struct Chart {
    pub directory: String,
    /// Its alias, if its parent gives it one.
    pub name: String,
    pub metadata: Value,
    pub templates: Vec<FileId>,
    pub defaults: Option<FileId>,
    pub subcharts: Vec<Chart>,
    /// The dependencies that are not in the project.
    pub remote: Vec<Value>,
    /// Its entry among its parent's dependencies.
    dependency: Value,
    own_files: Vec<FileId>,
}

impl Chart {
    pub fn load(files: &Requests, directory: &str) -> Option<Chart> {
        Chart::below(files, directory, Value::Null, &mut Vec::new(), &mut 0)
            .filter(|chart| chart.metadata.string_at("type") != "library")
    }

    fn below(
        files: &Requests,
        directory: &str,
        dependency: Value,
        outer: &mut Vec<String>,
        count: &mut usize,
    ) -> Option<Chart> {
        let tree = files.tree;
        let read = |name: &str| {
            Some(value::parse(
                &files.read(&format!("{directory}/{name}"))?,
                Flavor::Go,
            ))
        };
        *count += 1;
        if *count > MOST_CHARTS || outer.iter().any(|known| known == directory) {
            return None;
        }
        let metadata = read("Chart.yaml")?;
        let name = dependency
            .get("alias")
            .as_str()
            .map_or(metadata.string_at("name"), Into::into);
        let declared = metadata
            .get("dependencies")
            .given()
            .or_else(|| Some(read("requirements.yaml")?.get("dependencies")))
            .unwrap_or_default();
        let own_files = ["Chart.yaml", "requirements.yaml"]
            .iter()
            .filter_map(|name| tree.find(&format!("{directory}/{name}")))
            .collect();
        let templates = tree.below(&format!("{directory}/templates"));
        let defaults = tree.find(&format!("{directory}/values.yaml"));
        let mut chart = Chart {
            directory: directory.into(),
            name,
            metadata,
            templates,
            defaults,
            subcharts: Vec::new(),
            remote: Vec::new(),
            dependency,
            own_files,
        };
        outer.push(directory.into());
        let inside = format!("{directory}/charts");
        let mut vendored = Vec::from_iter(
            tree.below(&inside)
                .into_iter()
                .filter_map(|file| tree.path(file).strip_suffix("/Chart.yaml"))
                .filter(|sub| path::parent(sub) == inside),
        );
        for entry in declared.items() {
            let linked = entry
                .string_at("repository")
                .strip_prefix("file://")
                .map(|relative| path::join(directory, relative));
            let places = linked
                .into_iter()
                .chain([format!("{inside}/{}", entry.string_at("name"))]);
            match { places }
                .find_map(|place| Chart::below(files, &place, entry.clone(), outer, count))
            {
                Some(subchart) => chart.subcharts.push(subchart),
                None => chart.remote.push(entry.clone()),
            }
        }
        vendored.retain(|place| {
            chart
                .subcharts
                .iter()
                .all(|subchart| subchart.directory != *place)
        });
        chart.subcharts.extend(
            vendored
                .into_iter()
                .filter_map(|place| Chart::below(files, place, Value::Null, outer, count)),
        );
        outer.pop();
        Some(chart)
    }

    pub fn all(&self) -> Vec<&Chart> {
        self.subcharts
            .iter()
            .flat_map(Chart::all)
            .chain([self])
            .collect()
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + '_ {
        self.templates
            .iter()
            .chain(&self.defaults)
            .chain(&self.own_files)
            .copied()
    }

    pub fn may_hold_jobs(&self, project: ProjectFiles) -> bool {
        let speaks = |file: FileId| {
            Some(project.mentions(file)).is_some_and(|it| {
                it.cron
                    || (it.schedule && it.fields)
                    || (it.schedule && project.text(file).contains("schedule:"))
            })
        };
        !project.settings.values.is_empty()
            || self
                .all()
                .iter()
                .flat_map(|chart| chart.files())
                .chain(project.tree.within(&self.directory))
                .any(speaks)
    }

    /// Its defaults under what it is given, with those of its subcharts under their names.
    pub fn values(&self, project: ProjectFiles, given: &Value) -> Map {
        let defaults = self
            .defaults
            .map(|file| project.document(file, Flavor::Go))
            .unwrap_or_default();
        let values = overlaid(&defaults.deep_copy(), &given.deep_copy(), 0)
            .as_map()
            .cloned()
            .unwrap_or_default();
        for subchart in &self.subcharts {
            let own = Value::Map(values.child(&subchart.name));
            let globals = Value::Map(Map::of([("global", Value::Map(values.child("global")))]));
            values.set(
                &subchart.name,
                Value::Map(subchart.values(project, &own.merged_with(&globals))),
            );
        }
        values
    }

    /// By the condition or the tags of its entry, given its parent's values.
    pub fn is_enabled(&self, parent: &Value) -> bool {
        is_enabled(&self.dependency, parent)
    }
}

pub fn is_enabled(dependency: &Value, parent: &Value) -> bool {
    let truth = |value: Value| {
        if let Value::Bool(truth) = value {
            Some(truth)
        } else {
            None
        }
    };
    let by_condition = dependency
        .string_at("condition")
        .split(',')
        .find_map(|path| truth(parent.at(path.trim())));
    let by_tags = dependency
        .get("tags")
        .items()
        .iter()
        .filter_map(|tag| truth(parent.get("tags").index(tag)))
        .max();
    by_condition.or(by_tags).unwrap_or(true)
}

/// A null removes a default.
fn overlaid(defaults: &Value, given: &Value, depth: usize) -> Value {
    let (Value::Map(map), Value::Map(over), ..30) = (defaults, given, depth) else {
        return given.clone().given().unwrap_or(defaults.clone());
    };
    for (key, value) in over.entries() {
        match map.get(key.as_str()) {
            Some(_) if value.is_null() => drop(map.remove(key.as_str())),
            old => map.insert(key, overlaid(&old.unwrap_or_default(), &value, depth + 1)),
        }
    }
    defaults.clone()
}
