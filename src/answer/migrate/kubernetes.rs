//! A job as a CronJob, with a Secret for what its crontab kept to itself.

use super::plan::{COMMAND_VARIABLE, Plan};
use super::{Migrated, NewFile};
use crate::schedule::dialect;
use serde_json::json;

pub fn write(plan: &Plan, image: &str, now: i64, migrated: &mut Migrated) {
    if plan.job.patterns().next().is_none() {
        migrated.caveats.push(
            "it is left out, because a cluster has no boot: use a Job or an init container".into(),
        );
        return;
    }
    let container = container(plan, image, &mut migrated.caveats);
    what_is_lost(plan, &mut migrated.caveats);
    for (index, schedule) in plan
        .expressions(&dialect::KUBERNETES, now, &mut migrated.caveats)
        .iter()
        .enumerate()
    {
        let name = if index == 0 {
            plan.name.clone()
        } else {
            format!("{}-part{}", plan.name, index + 1)
        };
        let lines = cronjob(plan, &name, schedule, &container);
        migrated
            .files
            .push(NewFile::of(plan, format!("{name}.yaml"), &lines));
    }
    if !plan.secrets().is_empty() && !migrated.files.is_empty() {
        let file = format!("{}.secret.yaml", plan.name);
        migrated.caveats.push(format!(
            "its secrets are in `{file}`: apply that file, and keep it out of version control"
        ));
        migrated.files.push(NewFile::secret(file, &secret(plan)));
    }
}

/// Kubernetes makes `$` of `$$`, and fills in `$(NAME)` for the container's own variables.
fn literal(plan: &Plan, text: &str) -> serde_json::Value {
    let names = plan
        .variables
        .keys()
        .chain(plan.secret_variables.keys())
        .chain(&["TZ"]);
    json!(names.fold(text.replace("$$", "$$$$"), |text, name| {
        text.replace(&format!("$({name})"), &format!("$$({name})"))
    }))
}

/// The zone that `date` showed under cron. `CRON_TZ` moves the starts, but not that clock.
fn zone_of_commands<'p>(plan: &'p Plan) -> Option<&'p str> {
    let clock = &plan.job.timings().next()?.clock;
    let is_needed =
        clock.host_known && clock.host.name != "UTC" && !plan.variables.contains_key("TZ");
    is_needed.then_some(&clock.host.name)
}

fn container(plan: &Plan, image: &str, caveats: &mut Vec<String>) -> Vec<String> {
    let script = if plan.is_secret {
        json!(format!("eval \"${COMMAND_VARIABLE}\""))
    } else {
        literal(plan, &plan.script())
    };
    let mut lines = vec![
        format!("image: {}", json!(image)),
        format!("command: [{}, \"-c\", {script}]", json!(plan.shell)),
    ];
    if let Some(home) = plan.variables.get("HOME") {
        lines.push(format!("workingDir: {}", json!(home)));
    }
    let mut variables = plan.variables.clone();
    if let Some(zone) = zone_of_commands(plan) {
        variables.insert("TZ", zone);
        caveats.push(format!(
            "`TZ` gives its commands the host's clock, if the image has the zone data for {zone}"
        ));
    }
    if !variables.is_empty() {
        lines.push("env:".into());
        lines.extend(variables.iter().map(|(name, value)| {
            format!(
                "  - {{name: {}, value: {}}}",
                json!(name),
                literal(plan, value)
            )
        }));
    }
    if !plan.secrets().is_empty() {
        lines.push(format!(
            "envFrom: [{{secretRef: {{name: {}}}}}]",
            json!(plan.name)
        ));
    }
    match plan.job.work.user.map(|user| user.value) {
        Some("root") => lines.push("securityContext: {runAsUser: 0}".into()),
        Some(user) => caveats.push(format!(
            "it runs as the image's user: set `runAsUser` to the number of `{user}`"
        )),
        None => {}
    }
    lines
}

fn what_is_lost(plan: &Plan, caveats: &mut Vec<String>) {
    let job = plan.job;
    caveats.push("it starts in the image's working directory, without the host's files".into());
    if job.zone_name().is_none() {
        caveats.push("the host's zone is not known, so UTC is written; `--tz` supplies it".into());
    } else if job.timings().any(|timing| !timing.clock.host_known) {
        caveats.push(
            "the host's zone is not known, so its commands see the time in UTC; `--tz` supplies it"
                .into(),
        );
    }
    if let Some(file) = job.policy.lock.and_then(|lock| lock.file) {
        caveats.push(format!(
            "`Forbid` keeps only its own runs apart: whatever else takes the lock `{}` no longer excludes it",
            file.value
        ));
    }
    if job.calls().any(|call| call.operator() == "&") {
        caveats.push("what it starts in the background ends with the Pod".into());
    }
    if job.work.variable("RANDOM_DELAY").is_some() && job.policy.jitter.explicit().is_some() {
        caveats.push("`RANDOM_DELAY` does not carry over: it starts on the minute".into());
    }
}

fn cronjob(plan: &Plan, name: &str, schedule: &str, container: &[String]) -> Vec<String> {
    let zone = plan
        .job
        .zone_name()
        .filter(|zone| *zone != "UTC")
        .unwrap_or("Etc/UTC");
    let mut lines = vec![
        format!(
            "apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: {}\nspec:",
            json!(name)
        ),
        format!("  schedule: {}", json!(schedule)),
        format!("  timeZone: {zone}"),
        format!(
            "  concurrencyPolicy: {}",
            if plan.is_exclusive { "Forbid" } else { "Allow" }
        ),
        // Cron neither makes up for a start nor tries again.
        "  startingDeadlineSeconds: 60\n  jobTemplate:\n    spec:\n      backoffLimit: 0".into(),
    ];
    lines.extend(
        plan.timeout
            .map(|seconds| format!("      activeDeadlineSeconds: {seconds}")),
    );
    lines.push("      template:\n        spec:\n          restartPolicy: Never".into());
    lines.push("          containers:\n            - name: main".into());
    lines.extend(container.iter().map(|line| format!("              {line}")));
    lines
}

fn secret(plan: &Plan) -> Vec<String> {
    let mut lines = vec![format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {}\nstringData:",
        json!(plan.name)
    )];
    lines.extend(
        plan.secrets()
            .iter()
            .map(|(name, value)| format!("  {}: {}", json!(name), json!(value))),
    );
    lines
}
