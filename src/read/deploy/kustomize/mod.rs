//! kustomize: each overlay is built from its resources, components and patches, and is a target.

mod build;
mod patch;
mod replacements;
mod select;
mod transform;

use super::cache::PerFile;
use super::{Declared, Drafts, Output, ProjectFiles, Task};
use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::model::{Applied, FileId, Form};
use crate::read::mentions::Mentions;
use crate::text::path;
use build::Builder;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const SOURCES: [&str; 3] = ["resources", "bases", "components"];

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let files = project
        .files()
        .filter(|(_, name)| NAMES.contains(&path::name(name)));
    let all = BTreeMap::from_iter(
        files.map(|(file, name)| (path::parent(name), project.document(file, Flavor::Go))),
    );
    let uses = |directory: &str, body: &Value| {
        Vec::from_iter(
            SOURCES
                .iter()
                .flat_map(|key| body.get(key).items().to_vec())
                .filter_map(|entry| Some(path::join(directory, entry.as_str()?))),
        )
    };
    let edges = BTreeMap::from_iter(
        all.iter()
            .map(|(directory, body)| (*directory, uses(directory, body))),
    );
    let used = BTreeSet::from_iter(edges.values().flatten().map(String::as_str));
    let speaks = |file: FileId| {
        Some(project.mentions(file)).is_some_and(|it| {
            it.cron || it.fields || (it.schedule && project.text(file).contains("schedule"))
        })
    };
    let mut relevant = BTreeSet::from_iter(
        edges
            .iter()
            .filter(|(directory, entries)| {
                entries
                    .iter()
                    .filter_map(|entry| project.tree.find(entry))
                    .chain(project.tree.within(directory))
                    .any(speaks)
            })
            .map(|(directory, _)| *directory),
    );
    while let new = Vec::from_iter(
        edges
            .iter()
            .filter(|(directory, entries)| {
                !relevant.contains(*directory)
                    && entries
                        .iter()
                        .any(|entry| relevant.contains(entry.as_str()))
            })
            .map(|(directory, _)| *directory),
    ) && !new.is_empty()
    {
        relevant.extend(new);
    }
    let cache = Arc::new(PerFile::default());
    let targets = relevant.into_iter().filter_map(|directory| {
        // What others build on is a target only if it is asked for, and may lack what they add.
        let is_base = used.contains(directory) || all[directory].string_at("kind") == "Component";
        let cache = cache.clone();
        let is_wanted = !used.contains(directory)
            || project.tree.listing.named.contains_key(directory)
            || is_in_a_cycle(&edges, directory);
        is_wanted.then(|| {
            Task::new(format!("kustomize {directory}"), move || {
                vec![deploy(project, &cache, directory, is_base)]
            })
        })
    });
    targets.collect()
}

/// The parts between the separators that stand in no brackets.
fn split_outside(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from(matches!(c, '[' | '(')) - i32::from(matches!(c, ']' | ')'));
        c == separator && depth == 0
    })
}

/// Nothing would build such a directory if it did not count as an overlay itself.
fn is_in_a_cycle(edges: &BTreeMap<&str, Vec<String>>, start: &str) -> bool {
    let mut waiting = vec![start];
    let mut seen = BTreeSet::new();
    while let Some(directory) = waiting.pop() {
        waiting.extend(
            edges
                .get(directory)
                .into_iter()
                .flatten()
                .map(String::as_str)
                .filter(|next| seen.insert(*next)),
        );
    }
    seen.contains(start)
}

fn deploy(
    project: ProjectFiles,
    cache: &PerFile<build::Documents>,
    directory: &str,
    is_base: bool,
) -> Output {
    let mut builder = Builder::new(Drafts::new(project, Form::Kustomize, directory), cache);
    let objects = builder.build(directory);
    let mut drafts = builder.drafts;
    // An object that was patched only in part is none that kustomize would build.
    if builder.budget.spent().is_some() {
        return drafts.finish();
    }
    drafts.is_partial |= is_base;
    drafts.target.is_complete &= !is_base;
    for object in &objects {
        let mentions = project.mentions(object.file);
        let text = (object.is_changed || mentions.service_job() || mentions.fields)
            .then(|| value::to_yaml(&object.value));
        if let Some(text) = text.filter(|text| {
            Some(Mentions::in_bytes(text.as_str().as_bytes()))
                .is_some_and(|it| it.service_job() || it.fields)
        }) {
            let local = object
                .value
                .at("metadata.annotations")
                .get("config.kubernetes.io/local-config");
            let declared = Declared::default()
                .provided(Some(!object.is_deleted), "a patch deletes it")
                .provided(
                    Some(local.is_null() || local.text().as_str() == "false"),
                    "it is marked as local configuration",
                );
            // As long as only its names changed, the written text says more: its comments, repeated keys and slips.
            let text = match &object.written {
                Some(written) if !object.is_changed => object.renamed(written).unwrap_or(text),
                _ => text,
            };
            drafts.manifest(
                &declared,
                object.file,
                project.tree.path(object.file),
                text.between("", "\n"),
            );
        }
    }
    drafts.target.objects = objects
        .into_iter()
        .filter(|object| !object.is_deleted)
        .map(|object| Applied::Built(object.value))
        .collect();
    drafts.finish()
}
