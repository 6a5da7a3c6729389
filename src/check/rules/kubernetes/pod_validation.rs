//! What the API server refuses in a Job's Pod, for `invalid-manifest`.

use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;

/// The place, the problem and the help.
pub type Refusal = (Span, String, String);

fn list<'a>(node: Node<'a>, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    node.get(key)
        .map_or(&[][..], Node::items)
        .iter()
        .copied()
        .take(200)
}

fn literal<'a>(node: Node<'a>, key: &str) -> Option<Text<'a>> {
    node.get(key)?.text().filter(|text| !text.is_placeholder())
}

/// YAML makes a number or a boolean of it.
fn is_not_text(node: Node) -> bool {
    node.plain().is_some_and(|text| {
        node.boolean().is_some()
            || (text.parse::<f64>().is_ok() && text.ends_with(|c: char| c.is_ascii_digit()))
    })
}

fn is_quantity(text: &str) -> bool {
    let number = [
        "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", "n", "u", "m", "k", "M", "G", "T", "P", "E",
    ]
    .iter()
    .find_map(|unit| text.strip_suffix(unit));
    number.unwrap_or(text).parse::<f64>().is_ok()
}

pub fn refusals(manifest: &Manifest, job: &Job, context: Context) -> Vec<Refusal> {
    let mut found = Vec::new();
    let mut names = Vec::new();
    let Some(pod) = manifest.root.at(POD) else {
        return found;
    };
    let is_whole = manifest.is_whole(context, pod, false);
    // Whoever switches a job on also gives the values that its containers may depend on.
    if is_whole
        && job.fate != Fate::SwitchedOff
        && manifest.containers().is_empty()
        && !super::misplaced_field::is_misplaced(manifest, "containers")
        && pod
            .get("containers")
            .is_none_or(|node| !node.is_placeholder())
    {
        found.push((
            pod.span.before(),
            "the Pod has no list of containers".into(),
            "add `containers` with one item, which begins with `- name:`".into(),
        ));
    }
    for container in manifest
        .all_containers()
        .take(50)
        .filter(|container| !container.pairs().is_empty())
    {
        let name = literal(container, "name").filter(|name| !manifest.is_conditional(name.span));
        found.extend(name.filter(|name| names.contains(&name.value)).map(|name| {
            (
                name.span,
                "two containers have this name".into(),
                "rename one".into(),
            )
        }));
        names.extend(name.map(|name| name.value));
        found.extend(
            name.filter(|name| {
                name.value.len() > 63
                    || name.value.contains(|c: char| {
                        !c.is_ascii_lowercase() && !c.is_ascii_digit() && c != '-'
                    })
            })
            .map(|name| {
                (
                    name.span,
                    "a container's name may hold only 63 lower-case letters, digits and `-`".into(),
                    "rename it".into(),
                )
            }),
        );
        let lacking = ["name", "image"]
            .into_iter()
            .find(|key| is_whole && container.get(key).is_none());
        found.extend(lacking.map(|key| {
            (
                container.pairs()[0].key.span,
                format!("the container has no `{key}`"),
                format!("add `{key}:`"),
            )
        }));
        found.extend(of_container(container));
        found.extend(unknown_volumes(manifest, container, context));
    }
    let policy = manifest
        .root
        .at(JOB)
        .and_then(|job| job.pair("podFailurePolicy"));
    if let Some(policy) = policy
        && literal(pod, "restartPolicy").is_some_and(|restart| restart.value == "OnFailure")
    {
        found.push((
            policy.key.span,
            "`podFailurePolicy` needs `restartPolicy: Never`".into(),
            "write `restartPolicy: Never`".into(),
        ));
    }
    found
}

fn of_container(container: Node) -> Vec<Refusal> {
    let mut found = Vec::new();
    let texts = list(container, "command")
        .chain(list(container, "args"))
        .chain(list(container, "env").filter_map(|variable| variable.get("value")));
    found.extend(texts.filter(|node| is_not_text(*node)).map(|node| {
        (
            node.span,
            "this must be a string, and YAML reads it as a number or a boolean".into(),
            "put it in quotes".into(),
        )
    }));
    let single = ["command", "args"].into_iter().find_map(|key| {
        Some((
            key,
            literal(container, key).filter(|_| !container.get(key).is_some_and(Node::is_null))?,
        ))
    });
    found.extend(single.map(|(key, text)| {
        (
            text.span,
            format!("`{key}` must be a list"),
            "write one item per argument, as in `[sh, -c, '...']`".into(),
        )
    }));
    let policy = literal(container, "imagePullPolicy").filter(|policy| {
        !matches!(
            policy.value,
            "" | "Always" | "Never" | "IfNotPresent" | "null"
        )
    });
    found.extend(policy.map(|policy| {
        (
            policy.span,
            format!("`{}` is no `imagePullPolicy`", excerpt(policy.value)),
            "write `Always`, `IfNotPresent` or `Never`".into(),
        )
    }));
    let amounts = ["resources.requests", "resources.limits"]
        .into_iter()
        .filter_map(|path| container.at(path))
        .flat_map(Node::pairs);
    let wrong = amounts
        .filter(|pair| !pair.node.is_null())
        .filter_map(|pair| pair.node.text())
        .filter(|amount| {
            !amount.is_placeholder() && !amount.value.is_empty() && !is_quantity(amount.value)
        });
    found.extend(wrong.map(|amount| {
        (
            amount.span,
            format!("`{}` is no quantity", excerpt(amount.value)),
            "write a number with a suffix such as `Mi`, `Gi` or `m`".into(),
        )
    }));
    found
}

fn unknown_volumes(manifest: &Manifest, container: Node, context: Context) -> Vec<Refusal> {
    let volumes = manifest.pod_list("volumes");
    let names = Vec::from_iter(
        volumes
            .iter()
            .take(200)
            .map(|volume| literal(*volume, "name").map(|name| name.value)),
    );
    let is_known = manifest.root.at(POD).is_some_and(|pod| {
        manifest.is_whole(context, pod, false)
            && pod.get("volumes").is_none_or(|node| !node.is_placeholder())
    }) && !names.contains(&None);
    let mounted = list(container, "volumeMounts")
        .filter_map(|mount| literal(mount, "name"))
        .filter(|name| is_known && !manifest.is_conditional(name.span));
    let refusal = |name: Text| {
        let help = prose::nearest(name.value, names.iter().flatten().copied())
            .map_or("add it under `volumes`".into(), |meant| {
                format!("write `{meant}`")
            });
        (
            name.span,
            format!("the Pod has no volume `{}`", excerpt(name.value)),
            help,
        )
    };
    mounted
        .filter(|name| {
            !names.contains(&Some(name.value))
                && !super::misplaced_field::is_misplaced(manifest, "volumes")
        })
        .map(refusal)
        .collect()
}
