use crate::check::rules::prelude::*;
use crate::lang::Value;
use crate::read::native::siblings;

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    let claims = Vec::from_iter(
        manifest
            .pod_list("volumes")
            .iter()
            .filter_map(|volume| volume.at("persistentVolumeClaim.claimName")?.text()),
    );
    if claims.is_empty()
        || !job.is_active()
        || !["affinity", "nodeName", "nodeSelector"]
            .iter()
            .all(|key| manifest.lacks(out.context, POD, key))
    {
        return;
    }
    let objects = siblings::objects(
        out.context,
        job.input,
        manifest,
        &["PersistentVolumeClaim", "Deployment", "StatefulSet"],
    );
    let is_claimed = |object: &&Value| {
        claims
            .iter()
            .any(|claim| object.string_at("metadata.name") == claim.value)
    };
    if objects.iter().filter(is_claimed).any(is_local) {
        return;
    }
    for claim in claims {
        let is_for_one_node = |object: &Value| {
            let modes = object.at("spec.accessModes");
            object.string_at("metadata.name") == claim.value
                && !modes.items().is_empty()
                && modes.items().iter().all(|mode| {
                    mode.as_str()
                        .is_some_and(|mode| mode.starts_with("ReadWriteOnce"))
                })
        };
        let holds_it = |object: &&Value| {
            object
                .at("spec.template.spec.volumes")
                .items()
                .iter()
                .any(|volume| volume.string_at("persistentVolumeClaim.claimName") == claim.value)
        };
        let has_pods = |object: &&Value| object.at("spec.replicas").as_number() != Some(0.0);
        if let Some(holder) = objects.iter().filter(has_pods).find(holds_it)
            && objects.iter().any(is_for_one_node)
        {
            let name = holder.at("metadata.name");
            out.report(Warning, claim.span, || {
                let detail = say(format!(
                    "only one node can mount this volume and `{}` holds it, so a run that lands \
                     on another node never starts",
                    excerpt(name.text().as_str())
                ));
                name.span().into_iter().fold(
                    detail.help("give the job a `podAffinity` to that workload's Pods"),
                    |detail, span| detail.related(span, "holds the volume"),
                )
            });
        }
    }
}

/// A local volume takes each of its Pods to its own node, with all their other volumes. So may one that is bound by name.
fn is_local(claim: &Value) -> bool {
    let class = claim.string_at("spec.storageClassName");
    class.contains("local") || class.contains("host") || !claim.at("spec.volumeName").is_null()
}
