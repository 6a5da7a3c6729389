use crate::check::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let has_cron_tz = table
        .assignments()
        .any(|(_, assignment)| assignment.name.value == "CRON_TZ");
    let mut zones = table
        .assignments()
        .filter(|(_, assignment)| assignment.name.value == "CRON_TZ");
    // A zone that is taken back before any job affects nothing.
    let is_used = zones
        .next_back()
        .is_some_and(|(_, last)| !last.unquoted().value.is_empty())
        || table.lines.windows(2).any(|pair| {
            matches!(
                (pair[0].shape, pair[1].shape),
                (Shape::Job(_), Shape::Assignment(_))
            )
        });
    for (line, assignment) in table.assignments() {
        let zone = assignment.unquoted().value;
        if zone.is_empty()
            || zone.contains(' ')
            || table.zone.as_ref().is_some_and(|host| {
                host.name.trim_start_matches("Etc/") == zone.trim_start_matches("Etc/")
            })
        {
            continue;
        }
        let help = "write the times in the host's zone, or use a systemd timer, which takes a zone";
        match (
            assignment.name.value,
            affected(table.dialect, |daemon| !daemon.honours_cron_tz),
        ) {
            ("CRON_TZ", Some(daemons)) if is_used => {
                out.report(daemons.severity(Warning), line.text.span, || {
                    say(format!(
                    "{} does not know `CRON_TZ`: the jobs below run by the host's clock, not by {}",
                    daemons.who.title,
                    excerpt(zone)
                ))
                .help(help)
                })
            }
            ("TZ", _) if !has_cron_tz => out.report(Note, line.text.span, || {
                say("`TZ` does not change when the jobs start; they run by the host's clock")
                    .help(help)
            }),
            _ => {}
        }
    }
}

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    if let Some((name, _)) = job.zone.explicit()
        && out.context.settings.kubernetes_version == 24
    {
        out.report(Warning, name.span, || {
            say("Kubernetes 1.24 silently drops `timeZone`, so the controller's zone applies")
                .help("write the schedule in the controller's zone, or upgrade")
        });
    }
    if let Some(zone) = container_zone(manifest)
        && job.zone.is_default()
        && !job.is_rejected()
        && job
            .patterns()
            .any(|(.., pattern)| pattern.hours != ALL_HOURS)
    {
        out.report(Note, zone.span, || {
            say("the container's `TZ` does not change when the Job starts; the schedule follows the controller's zone")
                .help(format!("add `timeZone: {}` beside `schedule`", excerpt(zone.value)))
        });
    }
}

pub fn container_zone<'a>(manifest: &Manifest<'a>) -> Option<Text<'a>> {
    let mut variables = manifest
        .containers()
        .iter()
        .filter_map(|container| container.get("env"))
        .flat_map(|env| env.items());
    variables
        .find(|variable| variable.str_at("name") == Some("TZ"))?
        .get("value")?
        .text()
        .filter(|zone| !zone.value.ends_with("UTC"))
}
