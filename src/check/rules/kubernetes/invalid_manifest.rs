use super::misplaced_field::is_misplaced;
use crate::check::rules::prelude::*;
use crate::check::rules::schedule::invalid_schedule::unquoted_schedule;
use crate::lang::yaml::Node;

const LONGEST_NAME: usize = 52;
const COUNTS: [(&str, &str, i64); 9] = [
    ("spec", "startingDeadlineSeconds", 0),
    ("spec", "successfulJobsHistoryLimit", 0),
    ("spec", "failedJobsHistoryLimit", 0),
    (JOB, "activeDeadlineSeconds", 0),
    (JOB, "backoffLimit", 0),
    (JOB, "ttlSecondsAfterFinished", 0),
    (JOB, "parallelism", 0),
    (JOB, "completions", 0),
    (POD, "activeDeadlineSeconds", 1),
];

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    if let Some((span, error)) = manifest.error.as_ref()
        && manifest.is_exact()
    {
        if unquoted_schedule(manifest).is_none() {
            out.report(Error, *span, || {
                say(format!(
                    "the YAML is broken, so kubectl refuses the file: {error}"
                ))
                .help("check the indentation and the quotes; tabs cannot indent YAML")
            });
        }
        return;
    }
    let context = out.context;
    let mut reject = |span: Span, problem: String, help: String, fix: Option<Fix>| {
        out.refuse(span, || {
            say(format!("{problem}, so the API server rejects the CronJob"))
                .help(help)
                .fix(fix)
        })
    };
    let text = |path, key| manifest.literal(path, key).and_then(Node::text);
    let version = context.settings.kubernetes_version;
    if let Some(api) = text("", "apiVersion").filter(|api| !manifest.is_conditional(api.span)) {
        let served = if version >= 21 {
            "batch/v1"
        } else {
            "batch/v1beta1"
        };
        if api.value != served && !(api.value == "batch/v1beta1" && version < 25) {
            reject(
                api.span,
                format!(
                    "Kubernetes 1.{version} does not serve CronJobs as `{}`",
                    excerpt(api.value)
                ),
                format!("write `apiVersion: {served}`"),
                Fix::replace(api, served),
            );
        }
    }
    if let Some(kind) = text("", "kind").filter(|kind| kind.value != "CronJob") {
        reject(
            kind.span,
            format!(
                "there is no kind `{}` with these fields",
                excerpt(kind.value)
            ),
            "write `kind: CronJob`".into(),
            Fix::replace(kind, "CronJob"),
        );
    }
    if let Some(name) = text("metadata", "name")
        && !manifest.partial
    {
        let is_label = |label: &str| {
            !label.is_empty()
                && !label.starts_with('-')
                && !label.ends_with('-')
                && label
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
        };
        if name.value.len() > LONGEST_NAME + assumed_length(job, name.value) {
            reject(
                name.span,
                format!(
                    "the name has {} characters and the limit is {LONGEST_NAME}",
                    name.value.len()
                ),
                "shorten it".into(),
                None,
            );
        } else if !name.value.split('.').all(is_label) {
            reject(
                name.span,
                "a name may hold only lower-case letters, digits, `-` and `.`".into(),
                format!(
                    "write `{}`",
                    name.value.to_lowercase().replace(['_', ' '], "-")
                ),
                None,
            );
        }
    }
    if let Some(zone) = text("spec", "timeZone")
        && version < 24
    {
        reject(
            zone.span,
            format!("Kubernetes 1.{version} has no `timeZone`"),
            "write the schedule in the controller's zone".into(),
            None,
        );
    }
    if let Some(schedule) = manifest
        .literal("spec", "schedule")
        .filter(|node| node.text().is_none())
    {
        reject(
            schedule.span,
            "the schedule must be one string".into(),
            "write one CronJob per schedule".into(),
            None,
        );
    }
    for (path, key, allowed) in [
        (
            "spec",
            "concurrencyPolicy",
            &["Allow", "Forbid", "Replace"][..],
        ),
        (POD, "restartPolicy", &["Never", "OnFailure"]),
    ] {
        if let Some(value) = text(path, key)
            .filter(|value| !allowed.contains(&value.value) && !value.value.is_empty())
        {
            let meant = prose::nearest(value.value, allowed.iter().copied());
            reject(
                value.span,
                format!("`{}` is not a `{key}` for a CronJob", excerpt(value.value)),
                format!(
                    "write `{}`",
                    meant.map_or(allowed.join("` or `"), str::to_owned)
                ),
                meant.and_then(|meant| Fix::replace(value, meant)),
            );
        }
    }
    for (path, key, least) in COUNTS {
        if let Some(node) = manifest
            .literal(path, key)
            .filter(|node| node.integer().is_none_or(|count| count < least))
        {
            let seconds = node
                .text()
                .and_then(|text| crate::schedule::syntax::timespan::seconds(text.value))
                .filter(|count| *count >= least);
            reject(
                node.span,
                format!("`{key}` must be a plain whole number of at least {least}"),
                seconds.map_or(
                    "write digits alone, without quotes or a unit".into(),
                    |count| format!("write `{key}: {count}`"),
                ),
                seconds.map(|count| Fix::edit(node.span, count.to_string())),
            );
        }
    }
    if let Some(node) = manifest
        .literal("spec", "suspend")
        .filter(|node| node.boolean().is_none())
    {
        reject(
            node.span,
            "`suspend` must be a boolean".into(),
            "write `true` or `false`, without quotes".into(),
            None,
        );
    }
    if manifest.lacks(context, POD, "restartPolicy") && !is_misplaced(manifest, "restartPolicy") {
        let span = manifest
            .root
            .at("spec.jobTemplate.spec.template")
            .and_then(|template| template.pair("spec"))
            .map_or(job.span, |pair| pair.key.span);
        reject(
            span,
            "the Pod has no `restartPolicy`, and a Job does not allow the default".into(),
            "add `restartPolicy: Never` beside `containers`".into(),
            manifest
                .slot(context, POD)
                .map(|slot| slot.insert("restartPolicy: Never")),
        );
    }
    for (span, problem, help) in super::pod_validation::refusals(manifest, job, context) {
        reject(span, problem, help, None);
    }
    if manifest.lacks(context, "spec", "schedule") && !is_misplaced(manifest, "schedule") {
        reject(
            job.span,
            "there is no `schedule`".into(),
            "add one under `spec`".into(),
            None,
        );
    }
}

/// How much shorter a name is in a release with the shortest of names.
fn assumed_length(job: &Job, name: &str) -> usize {
    let release = job
        .deployment()
        .and_then(|deployment| deployment.target.assumed_release.as_ref());
    release
        .filter(|release| name.contains(release.as_str()))
        .map_or(0, |release| release.len().saturating_sub(1))
}
