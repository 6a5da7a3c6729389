use crate::check::rules::prelude::*;
use crate::lang::Value;
use crate::read::native::siblings;

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    if !job.is_active() || manifest.partial {
        return;
    }
    let Some(labels) = manifest
        .root
        .at("spec.jobTemplate.spec.template.metadata.labels")
    else {
        return;
    };
    // A Pod that is never ready, or that listens, is no dead end.
    if manifest.containers().iter().any(|container| {
        container.get("ports").is_some() || container.get("readinessProbe").is_some()
    }) {
        return;
    }
    let selects_it = |service: &Value| {
        let selector = service.at("spec.selector").entries();
        let matches = |key: &str, value: &Value| {
            value.as_str().is_some_and(|value| {
                labels
                    .get(key)
                    .and_then(|own| own.text())
                    .is_some_and(|own| own.value == value)
            })
        };
        // A port that is named leads only to Pods that have it.
        let is_numbered = service
            .at("spec.ports")
            .items()
            .iter()
            .any(|port| matches!(port.get("targetPort"), Value::Null | Value::Number(..)));
        is_numbered
            && !selector.is_empty()
            && service.string_at("spec.clusterIP") != "None"
            && selector
                .iter()
                .all(|(key, value)| matches(key.as_str(), value))
    };
    if let Some(service) = siblings::objects(out.context, job.input, manifest, &["Service"])
        .into_iter()
        .find(selects_it)
    {
        let selector = service.at("spec.selector");
        let label = selector
            .entries()
            .first()
            .and_then(|(key, _)| labels.pair(key.as_str()))
            .map_or(labels.span, |pair| pair.key.span);
        out.report(Warning, label, || {
            let detail = say(format!(
                "the Service `{}` selects these labels, so a share of its requests goes to the job's Pod and fails",
                excerpt(service.at("metadata.name").text().as_str())
            ));
            selector
                .span()
                .into_iter()
                .fold(detail.help("give the job's Pods another value for one of them"), |detail, span| {
                    detail.related(span, "the selector")
                })
        });
    }
}
