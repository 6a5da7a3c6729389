//! `cronlint run`, with real processes. They wait on pipes, never on the clock.

use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

fn wrapped(tree: &Tree, flags: &str, script: &str) -> Command {
    let mut command = program(tree.root());
    command
        .arg("run")
        .args(flags.split_whitespace())
        .args(["--", "sh", "-c", script]);
    command
}

/// A job that has said its first line, and runs until its input closes.
fn started(tree: &Tree, flags: &str, script: &str) -> Child {
    let mut command = wrapped(tree, flags, script);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.as_mut().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    child
}

fn status(tree: &Tree, flags: &str, script: &str) -> i32 {
    answer(&mut wrapped(tree, flags, script), "").status
}

#[test]
fn the_status_is_the_jobs_or_says_why_it_did_not_start() {
    let tree = Tree::of([("plain", "")]);
    assert_eq!(status(&tree, "", "exit 3"), 3);
    for (path, expected) in [("./absent", 127), ("./plain", 126)] {
        assert_eq!(
            answer(program(tree.root()).args(["run", "--", path]), "").status,
            expected
        );
    }
}

#[test]
fn a_held_lock_or_pid_file_exits_75() {
    let tree = Tree::of([("unused", "")]);
    for flags in ["--lock job.lock", "--pidfile job.pid"] {
        let mut holder = started(&tree, flags, "echo; cat");
        assert_eq!(status(&tree, flags, "true"), 75, "{flags}");
        holder.wait().unwrap();
        assert_eq!(status(&tree, flags, "true"), 0, "{flags}");
    }
    assert!(tree.path("job.lock").exists());
}

#[test]
fn the_lock_passes_to_the_job() {
    let tree = Tree::of([("unused", "")]);
    let mut wrapper = started(&tree, "--lock job.lock", "echo; cat");
    let _keeps_the_job_alive = wrapper.stdin.take();
    wrapper.kill().and_then(|()| wrapper.wait()).unwrap();
    assert_eq!(status(&tree, "--lock job.lock", "true"), 75);
}

#[test]
fn a_dead_owners_pid_file_is_taken_over() {
    assert_eq!(
        status(
            &Tree::of([("job.pid", "2147483600\n")]),
            "--pidfile job.pid",
            "true"
        ),
        0
    );
}

#[test]
fn a_timeout_ends_the_whole_group_even_if_it_ignores_term() {
    // The output pipe closes only once the background child is gone too.
    let script = "trap '' TERM; (sleep 600; echo survived) & sleep 600";
    let answer = answer(
        &mut wrapped(
            &Tree::of([("unused", "")]),
            "--timeout 0.2 --kill-after 0.2",
            script,
        ),
        "",
    );
    assert_eq!((answer.status, answer.out.as_str()), (124, ""));
}

#[test]
fn signals_are_passed_on() {
    let tree = Tree::of([("unused", "")]);
    let mut wrapper = started(
        &tree,
        "",
        "trap 'exit 42' TERM; echo; while :; do sleep 0.05; done",
    );
    kill_process(Pid::from_child(&wrapper), Signal::TERM).unwrap();
    assert_eq!(wrapper.wait().unwrap().code(), Some(42));
}

#[test]
fn concurrent_runs_each_write_one_whole_line() {
    let tree = Tree::of([("unused", "")]);
    let runs: Vec<_> = (0..12)
        .map(|_| {
            wrapped(&tree, "--name job --journal runs", "exit 1")
                .spawn()
                .unwrap()
        })
        .collect();
    for mut run in runs {
        assert_eq!(run.wait().unwrap().code(), Some(1));
    }
    let lines = serde_json::Value::from_iter(
        tree.read("runs")
            .lines()
            .map(|line| line.parse::<serde_json::Value>().unwrap()),
    );
    assert_eq!(column(&lines, "exit_code"), ["1"; 12]);
}

#[test]
fn jitter_is_stable_per_name_and_a_dry_run_does_nothing() {
    let tree = Tree::of([("unused", "")]);
    let delay = |name: &str| {
        let flags = format!("--dry-run --format json --jitter 100d --name {name}");
        answer(&mut wrapped(&tree, &flags, "touch ran"), "").json()["delay"]
            .as_f64()
            .unwrap()
    };
    assert!(delay("a") == delay("a") && delay("a") != delay("b"));
    assert!(!tree.path("ran").exists());
}

#[test]
fn a_script_without_a_shebang_runs_and_a_foreign_pid_file_is_spared() {
    let tree = Tree::of([("job", "echo ran\n"), ("notes", "important\n")]);
    tree.chmod("job", 0o755);
    let run = |line: &str| answer(program(tree.root()).args(line.split(' ')), "");
    assert_eq!(run("run -- ./job").out, "ran\n");
    assert_eq!(
        (
            run("run --pidfile notes -- ./job").status,
            tree.read("notes").as_str()
        ),
        (2, "important\n")
    );
    assert_eq!(run("run --lock both --pidfile both -- ./job").status, 2);
}
