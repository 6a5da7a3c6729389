//! The Kubernetes objects that are applied together with a manifest, and the scripts that it mounts from them.

use super::manifest::Manifest;
use super::whereabouts::Located;
use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::lang::yaml::Node;
use crate::model::{Applied, Context, Input, Span};
use crate::text::path;

/// More than this beside a manifest is not searched for each of its jobs.
const MOST_BYTES: usize = 256 << 10;
const MOST_OBJECTS: usize = 500;

/// The objects of these kinds in its target, or else in its directory, that may share its namespace.
pub fn objects(context: Context, input: &Input, manifest: &Manifest, kinds: &[&str]) -> Vec<Value> {
    let namespace = manifest.root.str_at("metadata.namespace");
    let is_wanted = |object: &Value| {
        let own = object.at("metadata.namespace");
        (kinds.is_empty() || kinds.contains(&object.string_at("kind").as_str()))
            && own
                .as_str()
                .zip(namespace)
                .is_none_or(|(own, other)| own == other)
    };
    if let Some(deployment) = &input.deployment {
        let all = &deployment.target.objects;
        let may_be_wanted =
            |object: &&Applied| kinds.is_empty() || kinds.iter().any(|kind| object.may_be(kind));
        let candidates = all
            .iter()
            .take_while(|_| all.len() <= MOST_OBJECTS)
            .filter(may_be_wanted);
        return candidates
            .map(|object| object.value().clone())
            .filter(is_wanted)
            .collect();
    }
    let tree = context.tree;
    let mut left = MOST_BYTES;
    let files = tree
        .within(path::parent(tree.path(input.written)))
        .into_iter()
        .filter(|file| matches!(path::suffix(tree.path(*file)), "yaml" | "yml"));
    let sources = files
        .map(|file| (file, tree.source(file)))
        .take_while(|(_, source)| {
            left.checked_sub(source.text.len() + 1_000)
                .map(|rest| left = rest)
                .is_some()
        });
    let marked = sources.filter(|(_, source)| {
        kinds
            .iter()
            .any(|kind| source.text.contains(&format!("kind: {kind}")))
            && !source.text.contains("{{")
    });
    marked
        .flat_map(|(file, source)| {
            value::documents(
                &source.traced(Span::new(file, 0..source.text.len())),
                Flavor::Go,
            )
            .0
        })
        .filter(is_wanted)
        .collect()
}

/// The entries of ConfigMaps that the Pod mounts, by their path in its containers.
pub fn mounted_files(
    context: Context,
    input: &Input,
    manifest: &Manifest,
) -> Vec<(String, Located)> {
    let volumes = Vec::from_iter(
        manifest
            .pod_list("volumes")
            .iter()
            .filter_map(|volume| Some((volume.str_at("name")?, volume.get("configMap")?))),
    );
    let maps = if volumes.is_empty() {
        Vec::new()
    } else {
        objects(context, input, manifest, &["ConfigMap"])
    };
    let mounts = manifest
        .containers()
        .iter()
        .filter_map(|container| container.get("volumeMounts"))
        .flat_map(Node::items);
    let mut files = Vec::new();
    if !maps.is_empty() {
        for mount in mounts {
            let Some((_, source)) = volumes.iter().find(|(name, source)| {
                Some(*name) == mount.str_at("name") && source.get("items").is_none()
            }) else {
                continue;
            };
            let map = maps
                .iter()
                .find(|map| map.at("metadata.name").as_str() == source.str_at("name"))
                .cloned()
                .unwrap_or_default();
            let directory = mount.str_at("mountPath").unwrap_or_default();
            let single = mount.str_at("subPath");
            let octal = |digits: &str| {
                digits
                    .strip_prefix('0')
                    .map_or(digits.parse().ok(), |digits| {
                        u32::from_str_radix(digits.trim_start_matches('o'), 8).ok()
                    })
            };
            let mode = source
                .str_at("defaultMode")
                .map_or(manifest.is_whole(*source).then_some(0o644), octal);
            for (key, content) in map
                .get("data")
                .entries()
                .into_iter()
                .filter(|(key, _)| single.is_none_or(|name| name == key.as_str()))
            {
                let place = if single.is_some() {
                    directory.into()
                } else {
                    path::join(directory, key.as_str())
                };
                let file = content
                    .scalar()
                    .filter(|_| manifest.document.value.contains(path::name(&place)))
                    .map(|text| context.tree.derive(input.written, text.clone()));
                files.push((
                    place,
                    Located {
                        file,
                        is_template: false,
                        mode,
                        keeps_mode: false,
                    },
                ));
            }
        }
    }
    files
}
