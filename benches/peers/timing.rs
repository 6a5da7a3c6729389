//! Running whole processes against the clock, and printing one row for each comparison.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn command(root: &Path, line: &str) -> Command {
    let mut words = line.split(' ').map(|word| {
        if word == "cronlint" {
            env!("CARGO_BIN_EXE_cronlint")
        } else {
            word
        }
    });
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(root).stderr(Stdio::null());
    command
}

/// `None` if the program is not installed.
pub fn seconds(root: &Path, line: &str) -> Option<f64> {
    // A pipe, because `grep` stops early when it writes to /dev/null.
    let mut command = command(root, line);
    let start = Instant::now();
    let status = command.output().ok()?.status;
    assert!(matches!(status.code(), Some(0 | 1)), "`{line}` failed");
    Some(start.elapsed().as_secs_f64())
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

pub fn print_row(work: &str, seconds: f64, beside: &str) {
    println!("{work:48} {:9.1} ms  {beside}", seconds * 1e3);
}

/// The runs alternate, so that a busy machine slows both sides alike.
pub fn compare(root: &Path, work: &str, rounds: usize, ours: &str, peer: Option<(&str, &str)>) {
    let round = |_| {
        (
            seconds(root, ours).unwrap(),
            peer.and_then(|(_, line)| seconds(root, line)),
        )
    };
    let times: Vec<_> = (0..rounds).map(round).collect();
    let ratio = median(
        times
            .iter()
            .filter_map(|(ours, theirs)| Some(ours / (*theirs)?)),
    );
    let beside = match (peer, ratio) {
        (Some((name, _)), Some(ratio)) => format!("{ratio:.2} times {name}"),
        (Some((name, _)), None) => format!("{name} is not installed"),
        (None, _) => String::new(),
    };
    print_row(
        work,
        median(times.iter().map(|(ours, _)| *ours)).unwrap(),
        &beside,
    );
}

/// Prints nothing without GNU `time`.
pub fn peak_memory(root: &Path, work: &str, line: &str) {
    let record = tempfile::NamedTempFile::new().unwrap();
    if seconds(
        root,
        &format!("/usr/bin/time -o {} -f %M {line}", record.path().display()),
    )
    .is_some()
    {
        let kibibytes: f64 = std::fs::read_to_string(&record)
            .unwrap()
            .lines()
            .last()
            .unwrap()
            .parse()
            .unwrap();
        println!("{work:48} {:9.0} MiB", kibibytes / 1024.0);
    }
}
