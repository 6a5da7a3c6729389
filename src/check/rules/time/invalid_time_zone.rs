//! A zone's name is unknown, or is valid and means something else than it seems to.

use crate::check::rules::prelude::*;
use crate::schedule::zone::nearest_name;

pub fn any_job(job: &Job, out: &mut Reporter) {
    if let (Some((name, _)), Some(refusal)) = (job.zone.explicit(), job.scheduler.refusal) {
        match unknown_name(name, refusal, out) {
            Some(detail) => out.refuse(name.span, || detail),
            None => traps(name, out),
        }
    }
    let calendars = job
        .patterns()
        .filter(|(trigger, ..)| trigger.key == "OnCalendar");
    for suffix in calendars
        .filter_map(|(trigger, ..)| Some(trigger.text.part(trigger.text.value.rsplit_once(' ')?.1)))
    {
        traps(suffix, out);
    }
}

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(daemons) = affected(table.dialect, |daemon| daemon.honours_cron_tz) else {
        return;
    };
    for (_, assignment) in table
        .assignments()
        .filter(|(_, assignment)| assignment.name.value == "CRON_TZ")
    {
        let name = assignment.unquoted();
        if let Some(offset) = name
            .value
            .strip_prefix("UTC")
            .or(name.value.strip_prefix("GMT"))
            .filter(|offset| offset.starts_with(['+', '-']))
        {
            out.report(daemons.severity(Warning), name.span, || {
                inverted(name.value, offset)
            });
        } else if !name.value.is_empty() && name.value.split_whitespace().count() < 6 {
            match unknown_name(
                name,
                &format!("{} silently uses UTC", daemons.who.title),
                out,
            ) {
                Some(detail) => out.report(daemons.severity(Error), name.span, || detail),
                None => traps(name, out),
            }
        }
    }
}

fn unknown_name(name: Text, consequence: &str, out: &Reporter) -> Option<Detail> {
    if name.is_placeholder() || out.context.settings.zones.get(name.value).is_some() {
        return None;
    }
    let detail = say(format!(
        "`{}` is not a time zone name, so {consequence}",
        excerpt(name.value)
    ));
    Some(
        match nearest_name(name.value.split(" #").next().unwrap_or_default()) {
            Some(nearest) => detail
                .help(format!("write `{nearest}`"))
                .fix(Fix::replace(name, nearest)),
            None => detail
                .help("use a name from the zone database, such as `Europe/Berlin` or `Etc/UTC`"),
        },
    )
}

fn traps(name: Text, out: &mut Reporter) {
    if let Some(offset) = name.value.strip_prefix("Etc/GMT").filter(|offset| {
        offset.len() > 1 && !offset.ends_with("+0") && !offset.ends_with("-0") && !name.has_hole()
    }) {
        out.report(Warning, name.span, || inverted(name.value, offset));
    } else if matches!(name.value, "EST" | "MST") {
        out.report(Warning, name.span, || {
            say(format!(
                "`{}` has no summer time, so for most of the year the job runs an hour late by local clocks",
                name.value
            ))
            .help(format!("write `{}`", nearest_name(name.value).unwrap_or_default()))
        });
    }
}

fn inverted(name: &str, offset: &str) -> Detail {
    let (side, hours) = offset
        .strip_prefix('+')
        .map_or(("ahead of", offset.trim_start_matches('-')), |hours| {
            ("behind", hours)
        });
    say(format!(
        "`{}` is {} hours {side} UTC: the sign is the reverse of the usual one",
        excerpt(name),
        excerpt(hours)
    ))
    .help("name a place instead, such as `Europe/Berlin`")
}
