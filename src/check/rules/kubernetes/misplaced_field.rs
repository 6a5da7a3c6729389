use crate::check::rules::prelude::*;
use crate::lang::yaml::{Node, Pair};

const CRONJOB_FIELDS: [&str; 8] = [
    "schedule",
    "timeZone",
    "startingDeadlineSeconds",
    "concurrencyPolicy",
    "suspend",
    "jobTemplate",
    "successfulJobsHistoryLimit",
    "failedJobsHistoryLimit",
];
const JOB_FIELDS: [&str; 16] = [
    "activeDeadlineSeconds",
    "backoffLimit",
    "ttlSecondsAfterFinished",
    "parallelism",
    "completions",
    "completionMode",
    "template",
    "suspend",
    "selector",
    "manualSelector",
    "podFailurePolicy",
    "successPolicy",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
    "podReplacementPolicy",
    "managedBy",
];
const POD_FIELDS: [&str; 42] = [
    "restartPolicy",
    "containers",
    "activeDeadlineSeconds",
    "serviceAccountName",
    "volumes",
    "affinity",
    "automountServiceAccountToken",
    "dnsConfig",
    "dnsPolicy",
    "enableServiceLinks",
    "ephemeralContainers",
    "hostAliases",
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "hostUsers",
    "hostname",
    "hostnameOverride",
    "imagePullSecrets",
    "initContainers",
    "nodeName",
    "nodeSelector",
    "os",
    "overhead",
    "preemptionPolicy",
    "priority",
    "priorityClassName",
    "readinessGates",
    "resourceClaims",
    "resources",
    "runtimeClassName",
    "schedulerName",
    "schedulingGates",
    "securityContext",
    "serviceAccount",
    "setHostnameAsFQDN",
    "shareProcessNamespace",
    "subdomain",
    "terminationGracePeriodSeconds",
    "tolerations",
    "topologySpreadConstraints",
    "workloadRef",
];
const CONTAINER_FIELDS: [&str; 24] = [
    "name",
    "image",
    "args",
    "command",
    "env",
    "envFrom",
    "imagePullPolicy",
    "lifecycle",
    "livenessProbe",
    "ports",
    "readinessProbe",
    "resizePolicy",
    "resources",
    "restartPolicyRules",
    "securityContext",
    "startupProbe",
    "stdin",
    "stdinOnce",
    "terminationMessagePath",
    "terminationMessagePolicy",
    "tty",
    "volumeDevices",
    "volumeMounts",
    "workingDir",
];
const CONTAINER: &str = "containers[]";
const VARIABLE: &str = "env[]";
const LEVELS: [(&str, &[&str]); 6] = [
    ("spec", &CRONJOB_FIELDS),
    (JOB, &JOB_FIELDS),
    (POD, &POD_FIELDS),
    ("spec.jobTemplate", &["metadata", "spec"]),
    ("spec.jobTemplate.spec.template", &["metadata", "spec"]),
    ("", &[]),
];

/// Each stray pair, with the path and the spelling that it should have.
fn strays<'a>(
    manifest: &Manifest<'a>,
) -> Vec<(
    &'a Pair<'a>,
    Option<&'static str>,
    &'static str,
    &'static str,
)> {
    let levels = LEVELS
        .iter()
        .filter_map(|(path, fields)| Some((Some(*path), *fields, manifest.root.at(path)?)));
    // A container may have a restart policy of its own, but not in place of the Pod's.
    let pod_restarts = manifest
        .root
        .at(POD)
        .is_some_and(|pod| pod.get("restartPolicy").is_some());
    let variables = manifest
        .containers()
        .iter()
        .take(20)
        .filter_map(|container| container.get("env"))
        .flat_map(Node::items)
        .take(500);
    let containers = manifest
        .containers()
        .iter()
        .map(|container| (Some(CONTAINER), &CONTAINER_FIELDS[..], *container));
    let containers = containers.chain(variables.map(|variable| {
        (
            Some(VARIABLE),
            &["name", "value", "valueFrom"][..],
            *variable,
        )
    }));
    let pairs = levels
        .chain(containers)
        .flat_map(|(path, fields, map): (_, &[&str], Node<'a>)| {
            map.pairs()
                .iter()
                .take(200)
                .filter(move |pair| {
                    let is_harmless = pod_restarts
                        && path == Some(CONTAINER)
                        && pair.key.value == "restartPolicy";
                    !(fields.contains(&pair.key.value) || pair.key.has_hole() || is_harmless)
                })
                .map(move |pair| (path, fields, pair))
        });
    let found = pairs.filter_map(|(path, fields, pair)| {
        let elsewhere = LEVELS[..3]
            .iter()
            .chain(&[(CONTAINER, &CONTAINER_FIELDS[2..])])
            .find_map(|(home, fields)| {
                Some((
                    *home,
                    *fields
                        .iter()
                        .find(|field| field.eq_ignore_ascii_case(pair.key.value))?,
                ))
            });
        let slip = path.zip(prose::nearest(pair.key.value, fields.iter().copied()));
        let (home, meant) = slip.or(elsewhere)?;
        Some((pair, path, home, meant))
    });
    found.collect()
}

pub fn is_misplaced(manifest: &Manifest, key: &str) -> bool {
    strays(manifest).iter().any(|(.., meant)| *meant == key)
}

pub fn manifest(manifest: &Manifest, _: &Job, out: &mut Reporter) {
    let context = out.context;
    if manifest.error.is_some() {
        return;
    }
    for (pair, path, home, meant) in strays(manifest) {
        out.refuse(pair.key.span, || {
            let detail = say(format!(
                "there is no field `{}` here: the API server rejects the CronJob, or drops the field if validation is \
                 off",
                excerpt(pair.key.value)
            ));
            let is_free =
                manifest.root.at(home).is_some_and(|map| map.pair(meant).is_none()) && pair.merged_by.is_none();
            if path == Some(home) { detail.help(format!("write `{meant}`")).fix(Fix::replace(pair.key, meant).filter(|_| is_free)) } else { detail.help(format!("`{meant}` belongs under `{home}`")).fix(moved(
                    context,
                    pair,
                    meant,
                    manifest.slot(context, home).filter(|_| is_free),
                )) }
        });
    }
    if let Some(suspend) = manifest
        .literal(JOB, "suspend")
        .filter(|node| node.boolean() == Some(true))
    {
        out.report(Warning, suspend.span, || {
            say("this suspends each Job, not the CronJob: suspended Jobs are created on schedule and pile up")
                .help("move `suspend` beside `schedule`")
        });
    }
}

/// Only a pair that has its line to itself can be moved.
fn moved(context: Context, pair: &Pair, key: &str, slot: Option<Slot>) -> Option<Fix> {
    let source = context.source(pair.key.span.file);
    let span = pair.key.span.to(pair.node.span);
    let line = source.lines_around(span);
    let is_alone = pair.node.text().is_some()
        && source.slice(line).trim() == source.slice(span)
        && !source.slice(line).contains('\n')
        && (line.end as usize) < source.text.len();
    let slot = slot.filter(|slot| is_alone && !line.holds(slot.at))?;
    Fix::all([
        Some(Fix::edit(
            Span {
                end: line.end + 1,
                ..line
            },
            "",
        )),
        Some(slot.insert(&format!("{key}: {}", source.slice(pair.node.span)))),
    ])
}

pub fn workflow(workflow: &crate::read::native::workflow::Workflow, out: &mut Reporter) {
    for pair in workflow
        .entries()
        .iter()
        .flat_map(|entry| entry.pairs())
        .filter(|pair| !matches!(pair.key.value, "cron" | "timezone"))
    {
        let meant = prose::nearest(pair.key.value, ["cron", "timezone"]);
        out.report(Error, pair.key.span, || {
            say(format!(
                "a schedule has no key `{}`, so GitHub rejects the workflow",
                excerpt(pair.key.value)
            ))
            .help(
                meant.map_or("it takes only `cron` and `timezone`".into(), |meant| {
                    format!("write `{meant}`")
                }),
            )
            .fix(meant.and_then(|meant| Fix::replace(pair.key, meant)))
        });
    }
}
