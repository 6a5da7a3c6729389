//! What a kustomization does to its objects: patches, names, replacements and built-in transformers.

use super::build::{Builder, Object};
use super::{patch, replacements};
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::{ProblemKind, Severity, Span, say};
use crate::text::prose::excerpt;
use crate::text::{Traced, path};

impl Builder<'_, '_> {
    pub fn transform(&mut self, directory: &str, body: &Value, objects: &mut [Object]) {
        for key in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
            body.get(key).items().iter().for_each(|entry| self.patch(directory, entry, objects));
        }
        rename(body, objects);
        for entry in body.get("replacements").items() {
            let listed = self.documents_at(directory, &entry.get("path")).unwrap_or_else(|| vec![entry.clone()]);
            for replacement in
                listed.iter().flat_map(Value::as_list).filter(|_| self.budget.steps(objects.len())).collect::<Vec<_>>()
            {
                replacements::apply(replacement, objects);
            }
        }
        for entry in body.get("transformers").items() {
            for transformer in self.named_or_inline(directory, entry, entry) {
                if let Some(fields) = as_fields(&transformer).filter(|_| self.budget.steps(objects.len())) {
                    self.transform(directory, &fields, objects);
                }
            }
        }
    }

    fn documents_at(&mut self, directory: &str, name: &Value) -> Option<Vec<Value>> {
        let file = self.drafts.scene.tree.find(&path::join(directory, name.as_str()?))?;
        Some(self.read(file).into_iter().map(|object| object.value).collect())
    }

    fn named_or_inline(&mut self, directory: &str, name: &Value, inline: &Value) -> Vec<Value> {
        let of_text = || Some(value::documents(inline.scalar()?, Flavor::Go).0);
        self.documents_at(directory, name).or_else(of_text).unwrap_or_default()
    }

    fn patch(&mut self, directory: &str, entry: &Value, objects: &mut [Object]) {
        let (name, inline) =
            (entry.get("path").given().unwrap_or(entry.clone()), entry.get("patch").given().unwrap_or(entry.clone()));
        let patches = self.named_or_inline(directory, &name, &inline);
        for body in patches.iter().filter(|_| self.budget.steps(objects.len() / 8)).collect::<Vec<_>>() {
            let own = Value::Map(Map::of([("kind", body.get("kind")), ("name", body.at("metadata.name"))]));
            let selector = entry.get("target").given().unwrap_or(own);
            let mut count = 0;
            for object in objects.iter_mut().filter(|object| patch::selects(&selector, object)) {
                count += 1;
                if let Err(operation) =
                    patch::apply(body, entry.at("options.allowNameChange").is_filled() == Some(true), object)
                    && object.value.string_at("kind") == "CronJob"
                {
                    let message = format!(
                        "the CronJob has nothing at `{}`, so kustomize stops at this patch",
                        excerpt(&operation.string_at("path"))
                    );
                    self.fault(
                        ProblemKind::Refused,
                        operation.get("path").span(),
                        message,
                        "correct the path, or write `op: add`",
                    );
                }
            }
            if count == 0
                && selector.string_at("kind") == "CronJob"
                && self.drafts.target.is_complete
                && body.get("$patch").is_null()
                && self.open.len() == 1
                && !objects.is_empty()
            {
                let (kind, effect) = if entry.get("target").is_null() {
                    (ProblemKind::Refused, "kustomize stops")
                } else {
                    (ProblemKind::Misread, "the patch changes nothing")
                };
                let message =
                    format!("no CronJob here is named `{}`, so {effect}", excerpt(&selector.string_at("name")));
                self.fault(kind, selector.get("name").span(), message, "name the CronJob as its own file does");
            }
        }
    }

    fn fault(&mut self, kind: ProblemKind, span: Option<Span>, message: String, help: &str) {
        let severity = if kind == ProblemKind::Refused { Severity::Error } else { Severity::Warning };
        span.into_iter().for_each(|span| self.drafts.problem(kind, severity, span, say(&message).help(help)));
    }
}

/// The fields of a kustomization that do what a built-in transformer does.
fn as_fields(transformer: &Value) -> Option<Value> {
    let (get, one) = (|key: &str| transformer.get(key), |entry: Value| Value::from_iter([entry]));
    let is_every_name = |field: &Value| field.string_at("path") == "metadata/name" && field.get("kind").is_null();
    let fields = match transformer.string_at("kind").strip_suffix("Transformer")? {
        _ if transformer.string_at("apiVersion") != "builtin" => return None,
        "Patch" => Map::of([("patches", one(transformer.clone()))]),
        "PatchJson6902" => {
            let entry = Map::of([("target", get("target")), ("path", get("path")), ("patch", get("jsonOp"))]);
            Map::of([("patches", one(Value::Map(entry)))])
        }
        "PatchStrategicMerge" => Map::of([("patchesStrategicMerge", get("paths")), ("patches", one(get("patches")))]),
        "Replacement" => Map::of([("replacements", get("replacements"))]),
        "Prefix" | "Suffix" | "PrefixSuffix" if get("fieldSpecs").items().iter().any(is_every_name) => {
            Map::of([("namePrefix", get("prefix")), ("nameSuffix", get("suffix"))])
        }
        _ => return None,
    };
    Some(Value::Map(fields))
}

/// Namespace, prefix, suffix and labels.
fn rename(body: &Value, objects: &mut [Object]) {
    let (prefix, suffix) = (body.get("namePrefix").text(), body.get("nameSuffix").text());
    for object in objects {
        let Some(metadata) = object.value.as_map().map(|map| map.child("metadata")) else { continue };
        body.get("namespace").given().into_iter().for_each(|namespace| metadata.set("namespace", namespace));
        for labels in
            body.get("labels").items().iter().map(|entry| entry.get("pairs")).chain(body.get("commonLabels").given())
        {
            metadata.child("labels").extend(&labels);
        }
        if prefix.len() + suffix.len() > 0
            && !matches!(object.value.string_at("kind").as_str(), "Namespace" | "CustomResourceDefinition")
        {
            let name = Traced::join([&prefix, &suffix], &metadata.get("name").unwrap_or_default().text());
            object.names.push(name.as_str().into());
            metadata.set("name", name.into());
        }
        // References to a renamed object follow it, so it is still found under its first name.
        metadata.set("%names", object.names.iter().map(|name| name.as_str().into()).collect());
    }
}
