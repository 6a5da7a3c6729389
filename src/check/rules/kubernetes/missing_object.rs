use crate::check::rules::prelude::*;
use crate::lang::Value;
use crate::lang::yaml::Node;
use crate::read::native::siblings;

/// Of a Pod's variables and volumes.
const REFERRERS_CHECKED: usize = 300;

/// A name that the Pod needs, with the key that it takes from it.
struct Reference<'a> {
    kind: &'static str,
    name: Text<'a>,
    key: Option<Text<'a>>,
}

fn references<'a>(manifest: &Manifest<'a>) -> Vec<Reference<'a>> {
    let lists = manifest
        .all_containers()
        .flat_map(|container| {
            ["env", "envFrom"]
                .into_iter()
                .filter_map(move |key| container.get(key))
        })
        .flat_map(Node::items);
    let owners = lists
        .copied()
        .chain(manifest.pod_list("volumes").iter().copied())
        .chain(manifest.root.at(POD))
        .take(REFERRERS_CHECKED);
    let places = [
        ("ConfigMap", "configMap", "name"),
        ("ConfigMap", "configMapRef", "name"),
        ("ConfigMap", "valueFrom.configMapKeyRef", "name"),
        ("Secret", "secret", "secretName"),
        ("Secret", "secretRef", "name"),
        ("Secret", "valueFrom.secretKeyRef", "name"),
        (
            "PersistentVolumeClaim",
            "persistentVolumeClaim",
            "claimName",
        ),
        ("ServiceAccount", "", "serviceAccountName"),
    ];
    let reference = |owner: Node<'a>, (kind, path, field): (&'static str, &str, &str)| {
        let source = owner
            .at(path)
            .filter(|source| source.get("optional").and_then(Node::boolean) != Some(true))?;
        let name = source
            .get(field)?
            .text()
            .filter(|name| !name.is_placeholder() && !manifest.is_conditional(name.span))?;
        Some(Reference {
            kind,
            name,
            key: source
                .get("key")
                .and_then(Node::text)
                .filter(|key| !key.is_placeholder()),
        })
    };
    owners
        .flat_map(|owner| {
            places
                .into_iter()
                .filter_map(move |place| reference(owner, place))
        })
        .collect()
}

/// The hosts without a dot in the addresses of the job's commands.
fn called_services<'a>(manifest: &Manifest<'a>) -> Vec<Text<'a>> {
    let words = manifest
        .containers()
        .iter()
        .flat_map(|container| {
            ["command", "args"]
                .into_iter()
                .filter_map(|key| container.get(key))
        })
        .flat_map(Node::items);
    let host = |text: Text<'a>| {
        let rest = text.value.split_once("://")?.1;
        let name = &rest[..rest
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .unwrap_or(rest.len())];
        (name.contains('-')
            && (rest.len() == name.len() || rest[name.len()..].starts_with([':', '/'])))
        .then(|| text.part(name))
    };
    words.filter_map(|word| host(word.text()?)).collect()
}

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    let mut wanted = references(manifest);
    let services = called_services(manifest);
    wanted.extend(services.into_iter().map(|name| Reference {
        kind: "Service",
        name,
        key: None,
    }));
    if wanted.is_empty() || manifest.partial || !job.is_active() {
        return;
    }
    let target = job.deployment().map(|deployment| &deployment.target);
    let kinds = if target.is_some() {
        Vec::new()
    } else {
        Vec::from_iter(wanted.iter().map(|reference| reference.kind))
    };
    let objects = siblings::objects(out.context, job.input, manifest, &kinds);
    let named = Vec::from_iter(objects.iter().map(|object| {
        (
            object.string_at("kind"),
            object.at("metadata.name").text().as_str().to_owned(),
            object,
        )
    }));
    for Reference { kind, name, key } in wanted {
        let of_kind = || named.iter().filter(|(own, ..)| own == kind);
        if let Some((.., object)) = of_kind().find(|(_, own, _)| own == name.value) {
            if kind == "ConfigMap"
                && manifest.is_certain
                && let Some(key) = key
            {
                missing_key(object, key, out);
            }
            continue;
        }
        // An operator or a generator may make it from an object of another kind.
        let may_be_derived = named.iter().any(|(own_kind, own, object)| {
            !object
                .string_at("apiVersion")
                .split('/')
                .next()
                .is_some_and(|group| {
                    matches!(group, "v1" | "apps" | "batch") || group.ends_with(".k8s.io")
                })
                && own_kind != kind
                && (name.value.starts_with(own) || object.text().as_str().contains(name.value))
        });
        let slip =
            prose::nearest(name.value, of_kind().map(|(_, own, _)| own.as_str())).filter(|meant| {
                strsim::damerau_levenshtein(meant, name.value) == 1
                    && !meant.ends_with(|c: char| c.is_ascii_digit())
            });
        // A chart names what it makes after its release, as it does the job.
        let release = |own: &str| own.split('-').next() == job.name.split('-').next();
        let is_own = job.form() == Form::Helm
            && target.is_some_and(|target| target.is_complete)
            && kind == "Service"
            && release(name.value);
        let meant = slip.or_else(|| {
            of_kind()
                .map(|(_, own, _)| own.as_str())
                .find(|own| is_own && release(own))
        });
        if let Some(meant) = meant
            && !may_be_derived
        {
            let result = if kind == "Service" {
                "the request fails"
            } else {
                "the Pod never starts"
            };
            out.report(Warning, name.span, || {
                say(format!(
                    "no {kind} `{}` is deployed with this job, so {result}",
                    excerpt(name.value)
                ))
                .help(format!(
                    "write `{}`, which is, or add the {kind}",
                    excerpt(meant)
                ))
            });
        }
    }
}

fn missing_key(map: &Value, key: Text, out: &mut Reporter) {
    let keys = Vec::from_iter(
        ["data", "binaryData"]
            .iter()
            .flat_map(|field| map.get(field).entries())
            .map(|(key, _)| key),
    );
    if let Some(meant) = prose::nearest(key.value, keys.iter().map(|own| own.as_str()))
        .filter(|meant| keys.iter().all(|own| own.as_str() != key.value) && !meant.is_empty())
    {
        out.report(Warning, key.span, || {
            say(format!(
                "the ConfigMap has no key `{}`, so the Pod never starts",
                excerpt(key.value)
            ))
            .help(format!("write `{}`", excerpt(meant)))
        });
    }
}
