//! Crontabs, timers and logs, as hosts have them.

use crate::timing::{compare, peak_memory};
use crate::write;
use std::fmt::Write;
use std::path::Path;

/// Five shapes of schedule and four of command, each job with its own numbers.
pub fn table(jobs: std::ops::Range<u64>, user: &str) -> String {
    let mut text = String::new();
    for job in jobs {
        let draw = job.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
        let minute = draw % 60;
        let hour = 4 + draw / 60 % 20;
        let date = 1 + draw / 1_200 % 28;
        let schedule = match job % 5 {
            0 => format!("{minute} {hour} * * *"),
            1 => format!("{}-59/15 * * * *", minute % 15),
            2 => format!("{minute} * * * *"),
            3 => format!("{minute} {hour} * * 1-5"),
            _ => format!("{minute} {hour} {date} * *"),
        };
        let command = match job % 4 {
            0 => format!("/opt/bin/sync{job} >> /var/log/sync{job}.log 2>&1"),
            1 => format!("flock -n /run/lock/{job} timeout 10m /opt/bin/drain --queue {job}"),
            2 => format!("cd /srv/site{job} && ./refresh | logger -t site{job}"),
            _ => format!("pg_dump -f /backup/db{job}-$(date +\\%F).sql db{job}"),
        };
        writeln!(text, "{schedule} {user}{command}").unwrap();
    }
    text
}

fn lint(path: &str) -> String {
    format!("cronlint --no-config --dialect debian --tz Europe/Berlin {path}")
}

pub fn crontabs(root: &Path) {
    write(root, "small", &table(0..10, ""));
    write(root, "large", &table(0..9_000, ""));
    compare(
        root,
        "10 jobs",
        101,
        &lint("small"),
        Some(("`crontab -n`", "crontab -n small")),
    );
    compare(
        root,
        "9,000 jobs",
        31,
        &lint("large"),
        Some(("`crontab -n`", "crontab -n large")),
    );
}

pub fn timers(root: &Path) {
    let mut verify = "systemd-analyze verify --man=no --recursive-errors=no".to_owned();
    for job in 0..200 {
        let timer = format!(
            "[Timer]\nOnCalendar={}:{}\n[Install]\nWantedBy=timers.target\n",
            4 + job % 20,
            job % 60
        );
        write(root, &format!("units/{job}.timer"), &timer);
        write(
            root,
            &format!("units/{job}.service"),
            &format!("[Service]\nType=oneshot\nExecStart=/bin/true {job}\n"),
        );
        write!(verify, " units/{job}.timer units/{job}.service").unwrap();
    }
    compare(
        root,
        "200 timers",
        31,
        &lint("units"),
        Some(("`systemd-analyze verify`", &verify)),
    );
}

pub fn fleet(root: &Path) {
    for host in 0..10_000 {
        let jobs = table(host * 100..host * 100 + 100, "root ");
        write(
            root,
            &format!("fleet/{}/{host}/etc/cron.d/jobs", host / 1_000),
            &jobs,
        );
    }
    compare(
        root,
        "1,000,000 jobs in 10,000 files",
        5,
        &lint("fleet"),
        Some(("100,000 jobs", &lint("fleet/0"))),
    );
    peak_memory(root, "Peak memory for 1,000,000 jobs", &lint("fleet"));
}

pub fn simulation(root: &Path) {
    write(
        root,
        "hourly",
        &String::from_iter((0..1_000).map(|job| format!("{} * * * * /bin/job{job}\n", job % 60))),
    );
    let year = "cronlint simulate hourly --no-config --summary --from 2026-01-01 --until 2027-01-01 --runtime 7m";
    compare(root, "A simulated year of 1,000 hourly jobs", 3, year, None);
}

/// Four weeks of a busy host: each minute has one start of a job and 240 lines of other programs.
pub fn history(root: &Path) {
    let mut log = String::new();
    for minute in 0..28 * 1_440 {
        let stamp = format!(
            "Sep {:2} {:02}:{:02}",
            1 + minute / 1_440,
            minute / 60 % 24,
            minute % 60
        );
        writeln!(
            log,
            "{stamp}:00 web1 CRON[{minute}]: (root) CMD (/opt/bin/drain)"
        )
        .unwrap();
        for line in 0..240 {
            let message =
                "connect from mail.example.org[192.0.2.17], TLSv1.3 with a 256-bit cipher";
            writeln!(
                log,
                "{stamp}:{:02} web1 postfix/smtpd[{line}]: {message}",
                line / 4
            )
            .unwrap();
        }
    }
    write(root, "syslog", &log);
    write(root, "cron.d/drain", "* * * * * root /opt/bin/drain\n");
    let ours =
        "cronlint history cron.d --no-config --tz UTC --now 2026-10-01T00:00:00Z --log syslog";
    let work = format!("History from {:.1} GB of syslog", log.len() as f64 / 1e9);
    compare(
        root,
        &work,
        3,
        ours,
        Some(("`grep -c`", "grep -c CRON syslog")),
    );
    peak_memory(root, "Peak memory for it", ours);
}
