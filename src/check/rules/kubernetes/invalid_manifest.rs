use super::misplaced_field::is_misplaced;
use crate::check::rules::prelude::*;
use crate::check::rules::schedule::invalid_schedule::unquoted_schedule;

use super::api::{self, Refusal};

/// The controller adds 11 characters to make the name of a Job, which may have 63.
const LONGEST_NAME: usize = 52;
/// Each with its lowest value.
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
    if let Some((span, error)) = &manifest.error {
        // An unquoted schedule is `invalid-schedule`'s.
        if manifest.is_exact() && unquoted_schedule(manifest).is_none() {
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
    let version = context.settings.kubernetes_version;
    let mut refusals = Vec::new();
    refusals.extend(api_version(manifest, version));
    refusals.extend(kind(manifest));
    refusals.extend(name(manifest, job, context));
    refusals.extend(zone(manifest, version));
    refusals.extend(schedule(manifest, job, context));
    refusals.extend(policies(manifest));
    refusals.extend(counts(manifest));
    refusals.extend(restart_policy(manifest, job, context));
    refusals.extend(api::refusals(manifest, job, context));

    // The checks above know more about their fields than the schema does.
    let mut told = foldhash::HashSet::default();
    refusals.retain(|refusal| told.insert(refusal.span));
    for Refusal {
        span,
        problem,
        help,
        fix,
    } in refusals
    {
        // The server looks at this part only when the controller makes a Job from it.
        let is_late = manifest
            .root
            .at("spec.jobTemplate.metadata")
            .is_some_and(|metadata| metadata.span.holds(span));
        let victim = if is_late {
            "the CronJob or each of its Jobs"
        } else {
            "the CronJob"
        };
        out.refuse(span, || {
            say(format!("{problem}, so the API server rejects {victim}"))
                .help(help)
                .fix(fix)
        });
    }
}

fn text<'a>(manifest: &Manifest<'a>, path: &str, key: &str) -> Option<Text<'a>> {
    manifest.literal(path, key)?.text()
}

fn api_version(manifest: &Manifest, version: u32) -> Option<Refusal> {
    let api = text(manifest, "", "apiVersion")?;
    let served = if version >= 21 {
        "batch/v1"
    } else {
        "batch/v1beta1"
    };
    let is_served = api.value == served || (api.value == "batch/v1beta1" && version < 25);
    if is_served || manifest.is_conditional(api.span) {
        return None;
    }
    let problem = format!(
        "Kubernetes 1.{version} does not serve CronJobs as `{}`",
        excerpt(api.value)
    );
    Some(
        Refusal::at(api.span, problem, format!("write `apiVersion: {served}`"))
            .with_fix(Fix::replace(api, served)),
    )
}

fn kind(manifest: &Manifest) -> Option<Refusal> {
    let kind = text(manifest, "", "kind").filter(|kind| kind.value != "CronJob")?;
    let problem = format!(
        "there is no kind `{}` with these fields",
        excerpt(kind.value)
    );
    Some(
        Refusal::at(kind.span, problem, "write `kind: CronJob`")
            .with_fix(Fix::replace(kind, "CronJob")),
    )
}

fn name(manifest: &Manifest, job: &Job, context: Context) -> Option<Refusal> {
    if manifest.partial {
        return None;
    }
    if let Some(metadata) = manifest.root.pair("metadata")
        && ["name", "generateName"].iter().all(|key| {
            manifest.lacks(context, "metadata", key) && metadata.node.pair(key).is_none()
        })
        && !is_misplaced(manifest, "name")
    {
        return Some(Refusal::at(
            metadata.key.span,
            "the CronJob has no name",
            "add `name` under `metadata`",
        ));
    }
    let name = text(manifest, "metadata", "name")?;
    if name.value.len() > LONGEST_NAME + assumed_length(job, name.value) {
        let problem = format!(
            "the name has {} characters and the limit is {LONGEST_NAME}",
            name.value.len()
        );
        return Some(Refusal::at(name.span, problem, "shorten it"));
    }
    if api::formats::is_subdomain(name.value) {
        return None;
    }
    let help = format!(
        "write `{}`",
        name.value.to_lowercase().replace(['_', ' '], "-")
    );
    Some(Refusal::at(
        name.span,
        "a name may hold only lower-case letters, digits, `-` and `.`",
        help,
    ))
}

fn zone(manifest: &Manifest, version: u32) -> Option<Refusal> {
    let zone = text(manifest, "spec", "timeZone")?;
    (version < 24).then(|| {
        Refusal::at(
            zone.span,
            format!("Kubernetes 1.{version} has no `timeZone`"),
            "write the schedule in the controller's zone",
        )
    })
}

fn schedule(manifest: &Manifest, job: &Job, context: Context) -> Option<Refusal> {
    if manifest.lacks(context, "spec", "schedule") && !is_misplaced(manifest, "schedule") {
        return Some(Refusal::at(
            job.span,
            "there is no `schedule`",
            "add one under `spec`",
        ));
    }
    let schedule = manifest
        .literal("spec", "schedule")
        .filter(|node| node.text().is_none())?;
    Some(Refusal::at(
        schedule.span,
        "the schedule must be one string",
        "write one CronJob per schedule",
    ))
}

fn policies(manifest: &Manifest) -> impl Iterator<Item = Refusal> {
    const POLICIES: [(&str, &str, &[&str]); 2] = [
        ("spec", "concurrencyPolicy", &["Allow", "Forbid", "Replace"]),
        (POD, "restartPolicy", &["Never", "OnFailure"]),
    ];
    POLICIES.into_iter().filter_map(|(path, key, allowed)| {
        let value = text(manifest, path, key)?;
        if allowed.contains(&value.value) || value.value.is_empty() {
            return None;
        }
        let meant = prose::nearest(value.value, allowed.iter().copied());
        let problem = format!("`{}` is not a `{key}` for a CronJob", excerpt(value.value));
        let help = format!(
            "write `{}`",
            meant.map_or(allowed.join("` or `"), str::to_owned)
        );
        Some(
            Refusal::at(value.span, problem, help)
                .with_fix(meant.and_then(|meant| Fix::replace(value, meant))),
        )
    })
}

fn counts(manifest: &Manifest) -> impl Iterator<Item = Refusal> {
    COUNTS.into_iter().filter_map(|(path, key, least)| {
        let node = manifest.literal(path, key)?;
        if node.integer().is_some_and(|count| count >= least) {
            return None;
        }
        let problem = format!("`{key}` must be a plain whole number of at least {least}");
        let seconds = node
            .text()
            .and_then(|text| crate::schedule::syntax::timespan::seconds(text.value));
        Some(match seconds.filter(|count| *count >= least) {
            Some(count) => Refusal::at(node.span, problem, format!("write `{key}: {count}`"))
                .with_fix(Some(Fix::edit(node.span, count.to_string()))),
            None => Refusal::at(
                node.span,
                problem,
                "write digits alone, without quotes or a unit",
            ),
        })
    })
}

fn restart_policy(manifest: &Manifest, job: &Job, context: Context) -> Option<Refusal> {
    if !manifest.lacks(context, POD, "restartPolicy") || is_misplaced(manifest, "restartPolicy") {
        return None;
    }
    let pod = manifest
        .root
        .at("spec.jobTemplate.spec.template")
        .and_then(|template| template.pair("spec"));
    let refusal = Refusal::at(
        pod.map_or(job.span, |pair| pair.key.span),
        "the Pod has no `restartPolicy`, and a Job does not allow the default",
        "add `restartPolicy: Never` beside `containers`",
    );
    Some(
        refusal.with_fix(
            manifest
                .slot(context, POD)
                .map(|slot| slot.insert("restartPolicy: Never")),
        ),
    )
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
