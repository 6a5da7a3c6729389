//! What a review had to suppose, and which programs it goes by.

use crate::model::{Context, Job};
use crate::text::prose;

pub fn of(context: Context, jobs: &[Job]) -> Vec<String> {
    use crate::model::Form::{CronJob, Timer};
    let settings = context.settings;
    let has = |form| jobs.iter().any(|job| job.scheduler.form == form);
    let mut lines = vec![format!(
        "The present is {}, and the zone data is release {}.",
        settings.zone().moment(settings.now),
        settings.zones.version
    )];
    let daemons = std::collections::BTreeMap::from_iter(
        jobs.iter()
            .filter(|job| job.dialect.daemon.is_some())
            .map(|job| (job.dialect.name, job.dialect)),
    );
    for dialect in daemons.values() {
        lines.push(format!(
            "Crontabs marked `{}` are read by {}, whose behaviour was {}.",
            dialect.name,
            dialect.candidate_titles(),
            dialect.evidence()
        ));
    }
    let supposed = std::collections::BTreeSet::from_iter(jobs.iter().filter_map(|job| job.assumes));
    for assumption in supposed {
        let count = jobs
            .iter()
            .filter(|job| job.assumes == Some(assumption))
            .count();
        lines.push(format!(
            "For {}, {}.",
            prose::counted(count, "job"),
            assumption.sentence()
        ));
    }
    if has(Timer) {
        lines.push(format!(
            "Timers are read by systemd {}.",
            settings.systemd_version
        ));
    }
    let controller = settings
        .controller_zone
        .as_ref()
        .map_or("UTC", |zone| &zone.name);
    if has(CronJob) {
        lines.push({
            format!(
                "CronJobs are read by Kubernetes 1.{}, whose controller runs in {controller}.",
                settings.kubernetes_version
            )
        });
    }
    let zoneless = jobs
        .iter()
        .filter(|job| job.zone_name().is_none() && job.timings().next().is_some())
        .count();
    if zoneless > 0 {
        lines.push({
            format!(
                "The hosts' zone is not known for {}, so UTC stands in; `--tz` supplies it.",
                prose::counted(zoneless, "job")
            )
        });
    }
    lines
}
