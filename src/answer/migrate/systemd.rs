//! A job as a timer and its service.

use super::plan::{COMMAND_VARIABLE, Plan};
use super::{Migrated, NewFile};
use crate::schedule::civil::HOUR;
use crate::schedule::{Kind, dialect};

const SECRETS_DIRECTORY: &str = "/etc/default";

/// One word of a unit's line, with nothing in it that systemd would act on.
fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('"', "\\\""))
}

fn escaped(text: &str) -> String {
    let hidden = |c: char| {
        if c.is_ascii_control() {
            format!("\\x{:02x}", c as u8)
        } else {
            c.into()
        }
    };
    text.replace('\\', r"\\")
        .replace('%', "%%")
        .chars()
        .map(hidden)
        .collect()
}

pub fn write(plan: &Plan, now: i64, migrated: &mut Migrated) {
    let name = &plan.name;
    let service = service(plan, &mut migrated.caveats);
    let triggers = triggers(plan, now, &mut migrated.caveats);
    if triggers.is_empty() {
        return;
    }
    if !plan.is_exclusive && plan.job.period().is_some_and(|period| period <= HOUR) {
        migrated
            .caveats
            .push("cron lets runs overlap, and a timer waits for the last one to end".into());
    }
    migrated.files.push(NewFile::of(
        plan,
        format!("{name}.timer"),
        &timer(plan, triggers),
    ));
    migrated
        .files
        .push(NewFile::of(plan, format!("{name}.service"), &service));
    if !plan.secrets().is_empty() {
        let caveat = format!(
            "its secrets are in `{name}.env`: install that in `{SECRETS_DIRECTORY}` with mode 0600"
        );
        migrated.caveats.push(caveat);
        migrated.files.push(NewFile::secret(
            format!("{name}.env"),
            &environment_file(plan),
        ));
    }
}

fn service(plan: &Plan, caveats: &mut Vec<String>) -> Vec<String> {
    let mut lines = vec![format!(
        "[Unit]\nDescription={}\n\n[Service]\nType=oneshot",
        plan.name
    )];
    match plan.job.work.user {
        Some(user) => lines.push(format!("User={}", escaped(user.value))),
        None => caveats.push(
            "the crontab does not name its user: add `User=`, or install the units with `systemctl --user`".into(),
        ),
    }
    let home = plan
        .variables
        .get("HOME")
        .map_or("~".into(), |home| home.replace('%', "%%"));
    lines.push(format!("WorkingDirectory={home}"));
    for (name, value) in &plan.variables {
        lines.push(format!(
            "Environment={}",
            quoted(&format!("{name}={value}"))
        ));
    }
    // Every user can read a unit's own settings with `systemctl show`, whatever the mode of its file.
    if !plan.secrets().is_empty() {
        lines.push(format!(
            "EnvironmentFile={SECRETS_DIRECTORY}/{}.env",
            plan.name
        ));
    }
    let shell = escaped(plan.shell);
    if plan.is_secret {
        lines.push(format!(
            "ExecStart={shell} -c 'eval \"$${COMMAND_VARIABLE}\"'"
        ));
    } else {
        lines.push(format!(
            "ExecStart={shell} -c {}",
            quoted(&plan.command).replace('$', "$$")
        ));
        for line in plan.input.iter().flat_map(|input| input.lines()) {
            lines.push(format!(
                "StandardInputText={}",
                if line.is_empty() {
                    r"\x20".into()
                } else {
                    escaped(line)
                }
            ));
        }
    }
    lines.extend(
        plan.timeout
            .map(|seconds| format!("TimeoutStartSec={seconds}")),
    );
    // Cron leaves a job's children alone when the job ends.
    if plan.job.calls().any(|call| call.operator() == "&") {
        lines.push("KillMode=process".into());
    }
    lines
}

fn triggers(plan: &Plan, now: i64, caveats: &mut Vec<String>) -> Vec<String> {
    if plan
        .job
        .timings()
        .any(|timing| matches!(timing.schedule.kind, Kind::Boot(_)))
    {
        return vec!["OnBootSec=0".into()];
    }
    let zone = plan.job.zone.explicit().map_or(String::new(), |(zone, _)| {
        format!(" {}", escaped(zone.value))
    });
    plan.expressions(&dialect::SYSTEMD, now, caveats)
        .iter()
        .map(|line| format!("OnCalendar={line}{zone}"))
        .collect()
}

fn timer(plan: &Plan, triggers: Vec<String>) -> Vec<String> {
    let mut lines = vec![format!(
        "[Unit]\nDescription=Start {}\n\n[Timer]",
        plan.name
    )];
    lines.extend(triggers);
    lines.push("AccuracySec=1s".into());
    if plan.job.work.variable("RANDOM_DELAY").is_some()
        && let Some((width, _)) = plan.job.policy.jitter.explicit()
    {
        lines.push(format!("RandomizedDelaySec={width}\nFixedRandomDelay=true"));
    }
    lines.push("\n[Install]\nWantedBy=timers.target".into());
    lines
}

/// Within double quotes, systemd takes a backslash as the shell does.
fn environment_file(plan: &Plan) -> Vec<String> {
    let escaped = |value: &str| {
        ['\\', '"', '$', '`']
            .iter()
            .fold(value.to_owned(), |text, special| {
                text.replace(*special, &format!("\\{special}"))
            })
    };
    plan.secrets()
        .iter()
        .map(|(name, value)| format!("{name}=\"{}\"", escaped(value)))
        .collect()
}
