//! A job as a CronJob.

use super::{Migrated, Plan};
use crate::schedule::dialect;
use crate::text::prose::shell_quoted;
use serde_json::json;

/// Kubernetes makes `$` of `$$`, and fills in `$(NAME)` for the container's own variables.
fn literal(plan: &Plan, text: &str) -> serde_json::Value {
    json!(
        plan.variables
            .keys()
            .fold(text.replace("$$", "$$$$"), |text, name| text.replace(&format!("$({name})"), &format!("$$({name})")))
    )
}

pub fn write(plan: &Plan, image: &str, now: i64, migrated: &mut Migrated) {
    let job = plan.job;
    if job.patterns().next().is_none() {
        return migrated
            .caveats
            .push("it is left out, because a cluster has no boot: use a Job or an init container".into());
    }
    let command = plan
        .input
        .as_ref()
        .map_or(plan.command.clone(), |input| format!("printf %s {} | ({}\n)", shell_quoted(input), plan.command));
    let mut container = vec![
        format!("image: {}", json!(image)),
        format!("command: [{}, \"-c\", {}]", json!(plan.shell), literal(plan, &command)),
    ];
    container.extend(plan.variables.get("HOME").map(|home| format!("workingDir: {}", json!(home))));
    container.extend((!plan.variables.is_empty()).then(|| "env:".into()));
    container.extend(
        plan.variables
            .iter()
            .map(|(name, value)| format!("  - {{name: {}, value: {}}}", json!(name), literal(plan, value))),
    );
    match job.work.user.map(|user| user.value) {
        Some("root") => container.push("securityContext: {runAsUser: 0}".into()),
        Some(user) => {
            migrated.caveats.push(format!("it runs as the image's user: set `runAsUser` to the number of `{user}`"))
        }
        None => {}
    }
    migrated.caveats.push("it starts in the image's working directory, without the host's files".into());
    migrated.caveats.extend(
        job.zone_name().is_none().then(|| "the host's zone is not known, so UTC is written; `--tz` supplies it".into()),
    );

    for (index, schedule) in plan.expressions(&dialect::KUBERNETES, now, &mut migrated.caveats).iter().enumerate() {
        let name = if index == 0 { plan.name.clone() } else { format!("{}-part{}", plan.name, index + 1) };
        let mut lines = vec![format!(
            "apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: {}\nspec:\n  schedule: {}",
            json!(name),
            json!(schedule)
        )];
        lines.push(format!("  timeZone: {}", job.zone_name().filter(|zone| *zone != "UTC").unwrap_or("Etc/UTC")));
        lines.push(format!("  concurrencyPolicy: {}", if plan.is_exclusive { "Forbid" } else { "Allow" }));
        // Cron neither makes up for a start nor tries again.
        lines.push("  startingDeadlineSeconds: 60\n  jobTemplate:\n    spec:\n      backoffLimit: 0".into());
        lines.extend(plan.timeout.map(|seconds| format!("      activeDeadlineSeconds: {seconds}")));
        lines.push("      template:\n        spec:\n          restartPolicy: Never\n          containers:\n            - name: main".into());
        lines.extend(container.iter().map(|line| format!("              {line}")));
        migrated.files.push((format!("{name}.yaml"), lines.join("\n") + "\n"));
    }
}
