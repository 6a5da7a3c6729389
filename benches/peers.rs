//! Whole-process wall time beside the programs that only parse the same files. Run it with `cargo bench`.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const CRONLINT: &str = env!("CARGO_BIN_EXE_cronlint");

fn write(root: &Path, path: &str, text: &str) {
    std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    std::fs::write(root.join(path), text).unwrap();
}

/// Five shapes of schedule and four of command, each job with its own numbers.
fn table(jobs: std::ops::Range<u64>, user: &str) -> String {
    let mut text = String::new();
    for job in jobs {
        let draw = job.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
        let (minute, hour, date) = (draw % 60, 4 + draw / 60 % 20, 1 + draw / 1_200 % 28);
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

/// `None` if the program is not installed.
fn seconds(root: &Path, line: &str) -> Option<f64> {
    let mut words = line.split(' ').map(|word| if word == "cronlint" { CRONLINT } else { word });
    let (mut command, start) = (Command::new(words.next()?), Instant::now());
    let status = command.args(words).current_dir(root).stdout(Stdio::null()).stderr(Stdio::null()).status().ok()?;
    assert!(matches!(status.code(), Some(0 | 1)), "`{line}` failed");
    Some(start.elapsed().as_secs_f64())
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// The runs alternate, so that a busy machine slows both sides alike.
fn compare(root: &Path, work: &str, rounds: usize, ours: &str, peer: Option<(&str, &str)>) {
    let round = |_| (seconds(root, ours).unwrap(), peer.and_then(|(_, line)| seconds(root, line)));
    let times: Vec<_> = (0..rounds).map(round).collect();
    let ratio = median(times.iter().filter_map(|(ours, theirs)| Some(ours / (*theirs)?)));
    let beside = match (peer, ratio) {
        (Some((name, _)), Some(ratio)) => format!("{ratio:.2} times {name}"),
        (Some((name, _)), None) => format!("{name} is not installed"),
        (None, _) => String::new(),
    };
    println!("{work:44} {:9.1} ms  {beside}", median(times.iter().map(|(ours, _)| *ours)).unwrap() * 1e3);
}

fn main() {
    let directory = tempfile::tempdir().unwrap();
    let (root, mut verify) = (directory.path(), "systemd-analyze verify --man=no --recursive-errors=no".to_owned());
    write(root, "small", &table(0..10, ""));
    write(root, "large", &table(0..9_000, ""));
    write(root, "hourly", &String::from_iter((0..1_000).map(|job| format!("{} * * * * /bin/job{job}\n", job % 60))));
    for job in 0..200 {
        let timer = format!("[Timer]\nOnCalendar={}:{}\n[Install]\nWantedBy=timers.target\n", 4 + job % 20, job % 60);
        write(root, &format!("units/{job}.timer"), &timer);
        write(root, &format!("units/{job}.service"), &format!("[Service]\nType=oneshot\nExecStart=/bin/true {job}\n"));
        write!(verify, " units/{job}.timer units/{job}.service").unwrap();
    }
    for host in 0..10_000 {
        write(
            root,
            &format!("fleet/{}/{host}/etc/cron.d/jobs", host / 1_000),
            &table(host * 100..host * 100 + 100, "root "),
        );
    }
    let lint = |path: &str| format!("cronlint --no-config --dialect debian --tz Europe/Berlin {path}");
    compare(root, "10 jobs", 101, &lint("small"), Some(("`crontab -n`", "crontab -n small")));
    compare(root, "9,000 jobs", 31, &lint("large"), Some(("`crontab -n`", "crontab -n large")));
    compare(root, "200 timers", 31, &lint("units"), Some(("`systemd-analyze verify`", &verify)));
    compare(root, "1,000,000 jobs in 10,000 files", 5, &lint("fleet"), Some(("100,000 jobs", &lint("fleet/0"))));
    let year = "cronlint simulate hourly --no-config --summary --from 2026-01-01 --until 2027-01-01 --runtime 7m";
    compare(root, "A simulated year of 1,000 hourly jobs", 3, year, None);
    if seconds(root, &format!("/usr/bin/time -o peak -f %M {}", lint("fleet"))).is_some() {
        let kibibytes: f64 =
            std::fs::read_to_string(root.join("peak")).unwrap().lines().last().unwrap().parse().unwrap();
        println!("{:44} {:9.0} MiB", "Peak memory for 1,000,000 jobs", kibibytes / 1024.0);
    }
}
