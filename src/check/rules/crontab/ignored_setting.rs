use crate::check::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(last_job) = table.job_lines().next_back().map(|line| line.text.span) else {
        return;
    };
    for (line, assignment) in table
        .assignments()
        .filter(|(_, assignment)| assignment.export.is_none() && !assignment.name.has_hole())
    {
        let name = assignment.name.value;
        let value = assignment.unquoted();
        let is_hours = || {
            value.value.split_once('-').is_some_and(
                |(from, to)| matches!((from.parse::<u8>(), to.parse::<u8>()), (Ok(from), Ok(to)) if from <= to),
            )
        };
        let (affected, reason, help) = match name {
            "START_HOURS_RANGE" if table.anacron && is_hours() => (
                affected(table.dialect, |daemon| !daemon.modern_anacron),
                "its anacron does not know it",
                "limit the hours in the timer or cron line that starts anacron",
            ),
            "START_HOURS_RANGE" if table.anacron => (
                affected(table.dialect, |daemon| daemon.modern_anacron),
                "it is not a range of hours",
                "write an ascending range such as `3-22`",
            ),
            _ if table.anacron || name == "CRON_TZ" && line.text.span < last_job => continue,
            "RANDOM_DELAY"
                if value
                    .value
                    .parse::<u32>()
                    .is_ok_and(|minutes| minutes > 1440) =>
            {
                (
                    affected(table.dialect, |_| true),
                    "it is in minutes, and at most 1440",
                    "write a number of minutes",
                )
            }
            "RANDOM_DELAY" => (
                affected(table.dialect, |daemon| !daemon.honours_random_delay),
                "the jobs start without delay",
                "start the command with `cronlint run --jitter 5m --`",
            ),
            "SHELL" | "MAILTO" if line.text.span < last_job && assignment.padded => (
                affected(table.dialect, |daemon| !daemon.sets_variables),
                "it allows no blanks around `=`",
                "remove the blanks",
            ),
            "MAILTO" => continue,
            _ if line.text.span > last_job && !value.value.is_empty() => (
                affected(table.dialect, |daemon| !daemon.variables_cover_file),
                "a variable applies only to the lines below it, and there is no job there",
                "move it above the jobs",
            ),
            "SHELL" => continue,
            "LOGNAME" | "USER" => (
                affected(table.dialect, |daemon| {
                    daemon.fixed_variables.contains(&name) || !daemon.sets_variables
                }),
                "it always names the job's own user",
                "set it in the command",
            ),
            _ => (
                affected(table.dialect, |daemon| !daemon.sets_variables),
                "it reads only `SHELL=` and `MAILTO=`",
                "set it in front of the command, or in the daemon's environment",
            ),
        };
        if let Some(daemons) = affected {
            out.report(daemons.severity(Warning), line.text.span, || {
                say(format!(
                    "`{}` has no effect with {}: {reason}",
                    excerpt(name),
                    daemons.who.title
                ))
                .help(help)
            });
        }
    }
}

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let unit = &timer.unit;
    if job.is_rejected() || unit.is_partial() {
        return;
    }
    if let Some(entry) = unit.is_on("Timer", "Persistent")
        && job
            .triggers
            .iter()
            .all(|trigger| trigger.key != "OnCalendar")
    {
        out.report(Warning, entry.span(), || {
            say("`Persistent=` has no effect without `OnCalendar=`: runs missed while the machine is off are not made \
                 up")
            .help("use `OnCalendar=`, or remove this line")
        });
    }
    if let Some(entry) = unit.is_on("Timer", "FixedRandomDelay")
        && job.policy.jitter.value() == Some(0)
    {
        out.report(Warning, entry.span(), || {
            say("`FixedRandomDelay=` has no effect without a delay")
                .help("add `RandomizedDelaySec=`")
        });
    }
    let targets = unit.entries("Timer").filter(|entry| {
        entry.key.value == "Unit" && crate::read::native::unit_keys::bad_value(entry).is_none()
    });
    if !unit.is_templated() {
        for entry in targets.skip(1) {
            out.report(Warning, entry.span(), || {
                say(format!(
                    "only the first `Unit=` counts, even against a drop-in: the timer starts {}",
                    timer.target
                ))
                .help("change the first one, or write a second timer")
            });
        }
    }
    let Some(service) = &timer.service else {
        return;
    };
    let key = |name| {
        service
            .last("Service", name)
            .filter(|entry| !matches!(entry.value.value, "0" | "infinity" | ""))
    };
    let (entry, kind) = match timer.service_type() {
        Some(kind @ "oneshot") => (key("RuntimeMaxSec"), kind),
        Some(kind @ ("simple" | "exec")) if service.list("Service", "ExecStartPre").is_empty() => {
            (key("TimeoutStartSec").or(key("TimeoutSec")), kind)
        }
        _ => return,
    };
    if let Some(entry) = entry
        && job.policy.timeout.is_default()
    {
        // `TimeoutSec=` also limits stopping, which may be all that its author wanted.
        out.report(
            if entry.key.value == "TimeoutSec" {
                Note
            } else {
                Warning
            },
            entry.span(),
            || {
                say(format!(
                "`{}=` does not limit the run of a `Type={kind}` service, so a hang lasts for ever",
                entry.key.value
            ))
            .help(format!("write `{}={}`", job.slots.timeout_key, entry.value.value))
            .fix(Fix::replace(entry.key, job.slots.timeout_key))
            },
        );
    }
}
