//! A job as a timer and its service.

use super::{Migrated, Plan};
use crate::schedule::{Kind, dialect};

/// One word of a unit's line, with nothing in it that systemd would act on.
fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('"', "\\\""))
}

fn escaped(text: &str) -> String {
    let hidden = |c: char| if c.is_ascii_control() { format!("\\x{:02x}", c as u8) } else { c.into() };
    text.replace('\\', r"\\").replace('%', "%%").chars().map(hidden).collect()
}

pub fn write(plan: &Plan, now: i64, migrated: &mut Migrated) {
    let (job, name) = (plan.job, &plan.name);
    let mut service = vec![format!("[Unit]\nDescription={name}\n\n[Service]\nType=oneshot")];
    match job.work.user {
        Some(user) => service.push(format!("User={}", escaped(user.value))),
        None => migrated.caveats.push(
            "the crontab does not name its user: add `User=`, or install the units with `systemctl --user`".into(),
        ),
    }
    service.push(format!(
        "WorkingDirectory={}",
        plan.variables.get("HOME").map_or("~".into(), |home| home.replace('%', "%%"))
    ));
    service.extend(
        plan.variables.iter().map(|(name, value)| format!("Environment={}", quoted(&format!("{name}={value}")))),
    );
    service.push(format!("ExecStart={} -c {}", escaped(plan.shell), quoted(&plan.command).replace('$', "$$")));
    service.extend(
        plan.input
            .iter()
            .flat_map(|input| input.lines())
            .map(|line| format!("StandardInputText={}", if line.is_empty() { r"\x20".into() } else { escaped(line) })),
    );
    service.extend(plan.timeout.map(|seconds| format!("TimeoutStartSec={seconds}")));
    if job.calls().any(|call| call.operator() == "&") {
        service.push("KillMode=process".into());
    }

    let mut timer = vec![format!("[Unit]\nDescription=Start {name}\n\n[Timer]")];
    if job.timings().any(|timing| matches!(timing.schedule.kind, Kind::Boot(_))) {
        timer.push("OnBootSec=0".into());
    } else {
        let zone = job.zone.explicit().map_or(String::new(), |(zone, _)| format!(" {}", escaped(zone.value)));
        timer.extend(
            plan.expressions(&dialect::SYSTEMD, now, &mut migrated.caveats)
                .iter()
                .map(|line| format!("OnCalendar={line}{zone}")),
        );
    }
    if timer.len() == 1 {
        return;
    }
    timer.push("AccuracySec=1s".into());
    timer.extend(
        job.work
            .variable("RANDOM_DELAY")
            .and(job.policy.jitter.explicit())
            .map(|(width, _)| format!("RandomizedDelaySec={width}\nFixedRandomDelay=true")),
    );
    timer.push("\n[Install]\nWantedBy=timers.target".into());
    if !plan.is_exclusive && job.period().is_some_and(|period| period <= 3_600) {
        migrated.caveats.push("cron lets runs overlap, and a timer waits for the last one to end".into());
    }
    migrated.files = vec![
        (format!("{name}.timer"), timer.join("\n") + "\n"),
        (format!("{name}.service"), service.join("\n") + "\n"),
    ];
}
