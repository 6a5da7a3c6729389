use crate::check::rules::prelude::*;
use crate::lang::Value;
use crate::read::native::siblings;

/// Most images there are public, so a secret for them only raises a rate limit.
const PUBLIC: [&str; 6] = [
    "docker.io",
    "quay.io",
    "ghcr.io",
    "registry.k8s.io",
    "public.ecr.aws",
    "mcr.microsoft.com",
];

fn repository(image: &str) -> &str {
    let last = image.rfind('/').unwrap_or(0);
    &image[..image[last..]
        .find([':', '@'])
        .map_or(image.len(), |at| last + at)]
}

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    let is_private = |image: &Text| {
        image
            .value
            .split_once('/')
            .is_some_and(|(host, _)| host.contains('.') && !PUBLIC.contains(&host))
    };
    let Some(image) = manifest
        .containers()
        .iter()
        .filter_map(|container| container.get("image")?.text())
        .find(is_private)
    else {
        return;
    };
    // A service account may bring the secret.
    if !job.is_active()
        || !["imagePullSecrets", "serviceAccountName", "serviceAccount"]
            .iter()
            .all(|key| manifest.lacks(out.context, POD, key))
    {
        return;
    }
    let secret_of = |workload: &Value| {
        let pod = workload.at("spec.template.spec");
        let has_image =
            pod.get("containers").items().iter().any(|container| {
                repository(&container.string_at("image")) == repository(image.value)
            });
        if has_image {
            pod.get("imagePullSecrets").span()
        } else {
            None
        }
    };
    if let Some(secret) = siblings::objects(
        out.context,
        job.input,
        manifest,
        &["Deployment", "StatefulSet", "DaemonSet"],
    )
    .iter()
    .find_map(secret_of)
    {
        out.report(Warning, image.span, || {
            say(
                "another workload pulls this image with a secret that the job lacks, so it starts \
                 only on a node that has the image already",
            )
            .help("give the job's Pod the same `imagePullSecrets`")
            .related(secret, "the other workload's secret")
        });
    }
}
