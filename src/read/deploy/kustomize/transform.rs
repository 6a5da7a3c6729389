//! What a kustomization does to its objects: patches, names, replacements and built-in transformers.

use super::build::{Builder, Object};
use super::patch::{self, FailedOperation, NameChange};
use super::replacements;
use super::select::{NameIndex, Selector};
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::{Misreading, ProblemKind, Refusal};
use crate::text::{Traced, path};

impl Builder<'_, '_> {
    pub fn transform(&mut self, directory: &str, body: &Value, objects: &mut [Object]) {
        if !self.budget.steps(objects.len() / patch::VALUES_PER_STEP) {
            return;
        }
        let mut index = NameIndex::of(objects);
        for key in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
            for entry in body.get(key).items() {
                self.patch(directory, entry, objects, &mut index);
            }
        }
        rename(body, objects);
        let index = NameIndex::of(objects);
        for entry in body.get("replacements").items() {
            let listed = self
                .documents_at(directory, &entry.get("path"))
                .unwrap_or_else(|| vec![entry.clone()]);
            for replacement in listed.iter().flat_map(Value::as_list) {
                replacements::apply(replacement, objects, &index, &mut self.budget);
            }
        }
        for entry in body.get("transformers").items() {
            for fields in self
                .named_or_inline(directory, entry, entry)
                .iter()
                .filter_map(as_fields)
            {
                self.transform(directory, &fields, objects);
            }
        }
    }

    fn documents_at(&mut self, directory: &str, name: &Value) -> Option<Vec<Value>> {
        let file = self
            .drafts
            .project
            .tree
            .find(&path::join(directory, name.as_str()?))?;
        Some(
            self.read(file)
                .into_iter()
                .map(|object| object.value)
                .collect(),
        )
    }

    fn named_or_inline(&mut self, directory: &str, name: &Value, inline: &Value) -> Vec<Value> {
        let of_text = || Some(value::documents(inline.scalar()?, Flavor::Go).0);
        self.documents_at(directory, name)
            .or_else(of_text)
            .unwrap_or_default()
    }

    fn patch(
        &mut self,
        directory: &str,
        entry: &Value,
        objects: &mut [Object],
        index: &mut NameIndex,
    ) {
        let name = entry.get("path").given().unwrap_or(entry.clone());
        let inline = entry.get("patch").given().unwrap_or(entry.clone());
        let name_change = match entry.at("options.allowNameChange").is_filled() {
            Some(true) => NameChange::Allowed,
            _ => NameChange::Ignored,
        };
        for body in self.named_or_inline(directory, &name, &inline) {
            let own = Value::Map(Map::of([
                ("kind", body.get("kind")),
                ("name", body.at("metadata.name")),
            ]));
            let target = entry.get("target").given().unwrap_or(own);
            let selector = Selector::of(&target, &mut self.budget);
            let selected = index.select(&selector, objects, &mut self.budget);
            if selected.is_empty() && !objects.is_empty() && body.get("$patch").is_null() {
                self.report_unmatched(entry, &target);
            }
            for position in selected {
                let object = &mut objects[position];
                let known_names = object.names.len();
                if let Err(failed) = patch::apply(&body, name_change, object, &mut self.budget) {
                    self.report_failed(object, failed);
                }
                for name in &object.names[known_names..] {
                    index.add(name, position);
                }
            }
        }
    }

    fn report_failed(&mut self, object: &Object, FailedOperation(operation): FailedOperation) {
        if object.value.string_at("kind") != "CronJob" {
            return;
        }
        let refusal = Refusal::PatchPath {
            path: operation.string_at("path"),
        };
        if let Some(span) = operation.get("path").span() {
            self.drafts
                .problem(span, ProblemKind::Refused(refusal, None));
        }
    }

    fn report_unmatched(&mut self, entry: &Value, target: &Value) {
        // A component's patch may be meant for objects that only some overlays have.
        let sees_everything =
            self.drafts.target.is_complete && self.open.len() == 1 && self.budget.spent().is_none();
        if target.string_at("kind") != "CronJob" || !sees_everything {
            return;
        }
        let Some(span) = target.get("name").span() else {
            return;
        };
        let name = target.string_at("name");
        // Only a patch without a `target` must match.
        let kind = if entry.get("target").is_null() {
            ProblemKind::Refused(Refusal::PatchTarget { name }, None)
        } else {
            ProblemKind::Misread(Misreading::UnmatchedPatch { name })
        };
        self.drafts.problem(span, kind);
    }
}

/// The fields of a kustomization that do what a built-in transformer does.
fn as_fields(transformer: &Value) -> Option<Value> {
    let get = |key: &str| transformer.get(key);
    let one = |entry: Value| Value::from_iter([entry]);
    let is_every_name =
        |field: &Value| field.string_at("path") == "metadata/name" && field.get("kind").is_null();
    let fields = match transformer.string_at("kind").strip_suffix("Transformer")? {
        _ if transformer.string_at("apiVersion") != "builtin" => return None,
        "Patch" => Map::of([("patches", one(transformer.clone()))]),
        "PatchJson6902" => {
            let entry = Map::of([
                ("target", get("target")),
                ("path", get("path")),
                ("patch", get("jsonOp")),
            ]);
            Map::of([("patches", one(Value::Map(entry)))])
        }
        "PatchStrategicMerge" => Map::of([
            ("patchesStrategicMerge", get("paths")),
            ("patches", one(get("patches"))),
        ]),
        "Replacement" => Map::of([("replacements", get("replacements"))]),
        "Prefix" | "Suffix" | "PrefixSuffix"
            if get("fieldSpecs").items().iter().any(is_every_name) =>
        {
            Map::of([("namePrefix", get("prefix")), ("nameSuffix", get("suffix"))])
        }
        _ => return None,
    };
    Some(Value::Map(fields))
}

/// Namespace, prefix, suffix and labels.
fn rename(body: &Value, objects: &mut [Object]) {
    let prefix = body.get("namePrefix").text();
    let suffix = body.get("nameSuffix").text();
    for object in objects {
        let Some(metadata) = object.value.as_map().map(|map| map.child("metadata")) else {
            continue;
        };
        if let Some(namespace) = body.get("namespace").given() {
            metadata.set("namespace", namespace);
        }
        for labels in body
            .get("labels")
            .items()
            .iter()
            .map(|entry| entry.get("pairs"))
            .chain(body.get("commonLabels").given())
        {
            metadata.child("labels").extend(&labels);
        }
        if prefix.len() + suffix.len() > 0
            && !matches!(
                object.value.string_at("kind").as_str(),
                "Namespace" | "CustomResourceDefinition"
            )
        {
            let name = Traced::join(
                [&prefix, &suffix],
                &metadata.get("name").unwrap_or_default().text(),
            );
            object.names.push(name.as_str().into());
            metadata.set("name", name.into());
        }
    }
}
