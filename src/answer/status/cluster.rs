//! A CronJob, followed to its Jobs, their Pods and the events of all three.

use super::{Evidence, Fact, LastRun, Observed};
use crate::model::Job;
use crate::read::state::cluster::{Cluster, Object};
use crate::schedule::civil;
use crate::text::prose::shell_quoted;

const EVENTS_SHOWN: usize = 2;

pub(super) fn observe(job: &Job, cronjob: &Object, cluster: &Cluster) -> Observed {
    let mut runs = Vec::from_iter(cluster.owned_by(cronjob));
    runs.sort_by_key(|run| created(run));
    let last_start = cronjob.status.last_schedule_time.0;
    let length = |run: &&Object| Some(run.status.completion_time.0? - created(run)?);
    let is_suspended = cronjob.settings().suspend;
    Observed {
        switched_off: is_suspended.then(|| {
            fact(
                None,
                Evidence::new("it is suspended", "suspend: true", source(cronjob)),
            )
        }),
        running: runs
            .iter()
            .find(|run| !run.has_ended())
            .map(|run| unfinished(run, cronjob, cluster))
            .or_else(|| unseen_run(cronjob, &runs)),
        obstacle: refused_job(cronjob, cluster),
        waiting: Some(waiting(cronjob)),
        last_run: last_run(job, cronjob, &runs, cluster),
        last_start,
        last_success: cronjob.status.last_successful_time.0,
        usual_length: runs.iter().filter_map(length).max(),
        look_at: format!(
            "kubectl -n {} describe cronjob {}",
            shell_quoted(&cronjob.metadata.namespace),
            shell_quoted(&cronjob.metadata.name)
        ),
        to_record: "wait for its first run to end",
    }
}

fn fact(since: Option<i64>, evidence: Evidence) -> Fact {
    Fact::new(since, [evidence])
}

fn created(object: &Object) -> Option<i64> {
    object.metadata.creation_timestamp.0
}

fn source(object: &Object) -> String {
    format!(
        "{} {}/{}",
        object.kind, object.metadata.namespace, object.metadata.name
    )
}

fn warnings(object: &Object, cluster: &Cluster) -> Vec<Evidence> {
    let events = cluster
        .events_of(object)
        .iter()
        .rev()
        .filter(|event| event.level == "Warning");
    events
        .take(EVENTS_SHOWN)
        .map(|event| {
            let text = match event.reason.as_str() {
                "FailedCreate" if object.kind == "Job" => "the cluster refuses its Pod".into(),
                "FailedCreate" => "the cluster refuses its Job".into(),
                reason => format!("an event says {reason}"),
            };
            Evidence::new(text, &event.message, source(object))
        })
        .collect()
}

/// Why a Job's newest Pod waits or has failed, and what the events say.
pub fn causes(run: &Object, cluster: &Cluster) -> Vec<Evidence> {
    let Some(pod) = cluster.owned_by(run).iter().max_by_key(|pod| created(pod)) else {
        return warnings(run, cluster);
    };
    let mut evidence = Vec::new();
    let mut add = |text: String, reason: &str, message: &str| {
        evidence.push(Evidence::new(
            text,
            format!("{reason} {message}").trim(),
            source(pod),
        ))
    };
    if let Some(unplaced) = pod.condition("PodScheduled", "False") {
        add(
            "no node takes its Pod".into(),
            &unplaced.reason,
            &unplaced.message,
        );
    }
    let containers = &pod.status.container_statuses;
    let has_finished_one = containers
        .iter()
        .any(|container| container.state.terminated.is_some());
    for container in pod.status.init_container_statuses.iter().chain(containers) {
        let name = &container.name;
        let ended = container
            .state
            .terminated
            .as_ref()
            .or(container.last_state.terminated.as_ref());
        match (ended, &container.state.waiting) {
            (Some(end), _) if end.exit_code != 0 => add(
                format!("the container {name} ended with {}", end.exit_code),
                &end.reason,
                &end.message,
            ),
            (_, Some(wait)) if wait.reason != "PodInitializing" => add(
                format!("the container {name} cannot start"),
                &wait.reason,
                &wait.message,
            ),
            (None, None) if has_finished_one => add(
                format!(
                    "the container {name} goes on after the other has ended, so the Job never completes"
                ),
                "",
                "",
            ),
            _ => {}
        }
    }
    evidence.extend(warnings(pod, cluster));
    evidence
}

fn unfinished(run: &Object, cronjob: &Object, cluster: &Cluster) -> Fact {
    let policy = cronjob.settings().concurrency_policy;
    let mut evidence = causes(run, cluster);
    evidence.push(Evidence::new(
        format!("the Job {} has not ended", run.metadata.name),
        format!("concurrencyPolicy: {policy}"),
        source(cronjob),
    ));
    Fact::new(created(run), evidence)
}

/// A dump without Jobs still shows that one is active.
fn unseen_run(cronjob: &Object, runs: &[&Object]) -> Option<Fact> {
    let active = cronjob.status.active.as_array()?.first()?["name"].as_str()?;
    let text = "its Job has not ended, and is not in the dump";
    let evidence = Evidence::new(text, format!("active: {active}"), source(cronjob));
    runs.is_empty()
        .then(|| fact(cronjob.status.last_schedule_time.0, evidence))
}

fn refused_job(cronjob: &Object, cluster: &Cluster) -> Option<Fact> {
    let is_current = |event: &&Object| {
        event.reason == "FailedCreate"
            && event.last_timestamp.0 > cronjob.status.last_schedule_time.0
    };
    let event = cluster.events_of(cronjob).iter().rfind(is_current)?;
    Some(fact(
        created(event),
        Evidence::new(
            "the API server refuses each Job",
            &event.message,
            source(cronjob),
        ),
    ))
}

/// A missed deadline and a stopped controller write no event. They show only as a time that stands still.
fn waiting(cronjob: &Object) -> Fact {
    let (field, since) = match cronjob.status.last_schedule_time.0 {
        Some(last) => ("lastScheduleTime", Some(last)),
        None => ("creationTimestamp", created(cronjob)),
    };
    let quote = format!("{field}: {}", since.map(civil::utc).unwrap_or_default());
    let mut fact = fact(
        since,
        Evidence::new(
            "starts were due since, and the controller made none",
            quote,
            source(cronjob),
        ),
    );
    if let Some(deadline) = cronjob.settings().starting_deadline_seconds {
        fact.evidence.push(Evidence::new(
            "a start that is later than this is dropped",
            format!("startingDeadlineSeconds: {deadline}"),
            source(cronjob),
        ));
    }
    fact
}

fn last_run(job: &Job, cronjob: &Object, runs: &[&Object], cluster: &Cluster) -> LastRun {
    let last_start = cronjob.status.last_schedule_time.0;
    let last_success = cronjob.status.last_successful_time.0;
    let own = |text: &str, quote: String| Evidence::new(text, quote, source(cronjob));
    let success = format!(
        "lastSuccessfulTime: {}",
        last_success.map_or("none".into(), civil::utc)
    );
    if let Some(run) = runs.iter().rfind(|run| run.has_ended())
        && created(run) > last_success
        && let Some(failure) = run.condition("Failed", "True")
    {
        let mut evidence = causes(run, cluster);
        evidence.push(Evidence::new(
            format!("the Job {} failed", run.metadata.name),
            format!("{} {}", failure.reason, failure.message),
            source(run),
        ));
        return LastRun::Failed(Fact::new(last_success, evidence));
    }
    let is_active = cronjob
        .status
        .active
        .as_array()
        .is_some_and(|jobs| !jobs.is_empty());
    let unrewarded = last_start
        .zip(last_success.or(created(cronjob)))
        .map(|(start, since)| start - since);
    if cronjob.settings().concurrency_policy == "Replace"
        && unrewarded
            .zip(job.period())
            .is_some_and(|(time, period)| time > 2 * period)
    {
        return LastRun::Failed(fact(
            last_success,
            own(
                "each run is replaced by the next before it ends",
                "concurrencyPolicy: Replace".into(),
            ),
        ));
    }
    // Without a history of failed Jobs, only the two times tell.
    if !is_active && last_start > last_success {
        return LastRun::Failed(fact(
            last_success,
            own(
                "the latest run ended without success, and its Job is gone",
                success,
            ),
        ));
    }
    match last_success {
        Some(_) => LastRun::Succeeded(fact(
            None,
            own("the latest run that ended succeeded", success),
        )),
        None => LastRun::Unrecorded(fact(None, own("no run has ended yet", success))),
    }
}
