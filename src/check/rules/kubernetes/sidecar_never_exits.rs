//! A Job completes only when all its containers have ended, and a proxy does not end by itself. A Pod that shows a
//! way to stop it is left alone.

use crate::check::rules::prelude::*;

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    let stops_it = crate::lang::code_holds(
        out.context.slice(job.extent),
        &[
            "quitquitquit",
            "scuttle",
            "linkerd-await",
            "nativeSidecar",
            "native-sidecar",
            "shareProcessNamespace",
        ],
    );
    if job.is_rejected() || stops_it {
        return;
    }
    let metadata = manifest.root.at("spec.jobTemplate.spec.template.metadata");
    let setting = |key| {
        ["annotations", "labels"]
            .iter()
            .find_map(|map| metadata?.get(map)?.get(key)?.text())
    };
    let istio = setting("sidecar.istio.io/inject");
    let injected = istio
        .filter(|value| value.value == "true")
        .or(setting("linkerd.io/inject").filter(|value| value.value == "enabled"))
        .map(|value| value.span);
    let by_namespace =
        (istio.is_none() && namespace_injects(manifest, job, out.context)).then_some(job.span);
    let is_proxy = |image: &Text| {
        [
            "cloud-sql-proxy",
            "cloudsql-proxy",
            "gce-proxy",
            "envoy",
            "proxyv2",
            "fluent-bit",
            "pgbouncer",
        ]
        .iter()
        .any(|name| image.value.contains(name))
    };
    let several = match manifest.containers() {
        [_] => &[],
        all => all,
    };
    let listed = several
        .iter()
        .filter_map(|container| container.get("image")?.text())
        .find(is_proxy);
    let listed = listed.map(|image| image.span);
    let idle = several.iter().find_map(endless_command);
    if let Some(span) = injected.or(by_namespace).or(listed).or(idle) {
        out.report(Note, span, || {
            say("a sidecar that keeps running keeps the Job from ever completing").help(
                "make it a native sidecar (an init container with `restartPolicy: Always`), or switch its injection \
                 off for this Pod",
            )
        });
    }
}

fn endless_command(container: &crate::lang::yaml::Node) -> Option<Span> {
    let command = container.get("command")?;
    let words = command
        .items()
        .iter()
        .filter_map(|word| Some(word.text()?.value));
    let words = Vec::from_iter(words);
    matches!(words[..], ["sleep", "infinity"] | ["tail", "-f" | "-F", ..]).then_some(command.span)
}

fn namespace_injects(manifest: &Manifest, job: &Job, context: Context) -> bool {
    let Some(name) = manifest.root.str_at("metadata.namespace") else {
        return false;
    };
    crate::read::native::siblings::objects(context, job.input, manifest, &["Namespace"])
        .iter()
        .any(|object| {
            object.string_at("kind") == "Namespace"
                && object.string_at("metadata.name") == name
                && object.string_at("metadata.labels.istio-injection") == "enabled"
        })
}
