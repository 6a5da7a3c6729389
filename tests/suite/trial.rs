//! `try`. Each job here is a harmless line in a scratch tree, run as the user who runs the tests.

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

fn tried(table: &str) -> Value {
    Tree::of([("crontab", table)]).json("try crontab --kind user --dialect debian --yes")
}

fn remarks(report: &Value) -> String {
    report["remarks"].to_string()
}

/// The host on which one run was recorded, with the user's crontab moved to `cron.d`, since a spool file needs its owner.
fn recorded_host(recording: &Value, run: &Value) -> Tree {
    let tree = Tree::of([("etc/os-release", "ID=debian\n")]);
    let passwd = Vec::from_iter(items(&recording["passwd"]).iter().map(text));
    tree.write("etc/passwd", passwd.join("\n") + "\n");
    for (path, content) in pairs(&recording["stock"]) {
        tree.write(path, content);
    }
    for (path, content) in pairs(&recording["set"]) {
        let files = text(&run["system_files"]);
        if files.starts_with("both") || path.ends_with(files) {
            tree.write(path, content);
        }
    }
    let user = text(&run["user"]);
    let table = match text(&run["crontab"]) {
        "cron.d" => text(&recording["crontabs"][format!("etc/cron.d/probe-{user}")]).to_owned(),
        _ => text(&recording["crontabs"][format!("var/spool/cron/crontabs/{user}")])
            .replace("* /usr", &format!("* {user} /usr")),
    };
    tree.write("etc/cron.d/probe", table);
    tree
}

#[test]
fn the_plan_is_what_a_real_cron_gave_its_jobs() {
    let path = format!("{PROJECT}/tests/corpus/recorded/live/cron-environment.json");
    let recording: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    for run in items(&recording["runs"]) {
        let tree = recorded_host(&recording, run);
        let command = text(&run["argv"][2]);
        let table = tree.read("etc/cron.d/probe");
        let line = 1 + table
            .lines()
            .position(|line| line.contains(command))
            .unwrap();
        let report = tree.json(&format!(
            "try --root . --dry-run --job ./etc/cron.d/probe:{line}"
        ));
        let recorded = items(&run["environment"])
            .iter()
            .map(|pair| text(pair).split_once('=').unwrap());
        let planned = pairs(&report["environment"]).map(|(name, value)| (name.as_str(), value));
        assert_eq!(
            BTreeMap::from_iter(planned),
            BTreeMap::from_iter(recorded),
            "{run}"
        );
        let plan = &report["plan"];
        assert_eq!(
            [&plan["shell"], &plan["command"], &plan["directory"]],
            [&run["argv"][0], &run["argv"][2], &run["cwd"]]
        );
        assert_eq!(
            plan["input"].as_str().unwrap_or_default(),
            run["stdin_text"]
        );
    }
}

#[test]
fn a_job_gets_its_input_and_neither_a_terminal_nor_the_callers_variables() {
    let tree = Tree::of([(
        "crontab",
        "HOME=/\n0 4 * * * cat; pwd; echo \"[$MINE]\"; umask; tty%one%two\n",
    )]);
    let mut command = program(tree.root());
    command.env("MINE", "set").args([
        "try", "crontab", "--kind", "user", "--yes", "--format", "json",
    ]);
    let report = answer(&mut command, "").json();
    assert_eq!(report["output"], "one\ntwo\n/\n[]\n0022\nnot a tty\n");
    assert_eq!(report["exit_code"], 1);
}

#[test]
fn nothing_runs_without_consent() {
    let tree = Tree::of([("crontab", "")]);
    let proof = tree.path("ran");
    tree.write(
        "crontab",
        format!("HOME=/\n0 4 * * * touch {}\n", proof.display()),
    );
    assert_eq!(tree.run("try crontab --kind user").status, 2);
    assert_eq!(
        tree.run("try crontab --kind user --yes --dry-run").status,
        0
    );
    assert!(!proof.exists());
    assert_eq!(tree.run("try crontab --kind user --yes").status, 0);
    assert!(proof.exists());
}

#[test]
fn a_command_with_an_unknown_part_or_of_another_system_is_not_run() {
    let task = "- cron: {name: a, user: root, hour: 4, minute: 7, job: 'rm -r {{ ansible_hostname }}/old'}";
    let project = Tree::of([("site.yml", playbook("", task))]);
    let host = Tree::of([
        ("etc/passwd", "root:x:0:0::/:/bin/sh\n"),
        ("etc/cron.d/a", "7 4 * * * root /bin/true\n"),
    ]);
    for refused in [project.run("try --yes"), host.run("try --root . --yes")] {
        assert_eq!(refused.status, 2, "{refused:?}");
        assert!(refused.err.contains("was not run"), "{refused:?}");
    }
}

#[test]
fn a_failure_names_the_path_that_would_have_found_the_program() {
    let tree = Tree::of([
        ("crontab", "HOME=/\n0 4 * * * own-tool\n"),
        ("bin/own-tool", "#!/bin/sh\n"),
    ]);
    tree.chmod("bin/own-tool", 0o755);
    let mut command = program(tree.root());
    command
        .env("PATH", tree.root().join("bin"))
        .args(["try", "crontab", "--kind", "user", "--yes"]);
    let said = answer(&mut command, "");
    assert_eq!(said.status, 1);
    assert!(
        said.out.contains("status 127") && said.out.contains("Your PATH finds `own-tool`"),
        "{said:?}"
    );
}

#[test]
fn secrets_stay_masked_and_a_process_left_behind_is_named() {
    let report = tried(
        "HOME=/\nAPI_TOKEN=hunter2xyz\n0 4 * * * echo $API_TOKEN; sleep 2 >/dev/null 2>&1 &\n",
    );
    assert!(!report.to_string().contains("hunter2xyz"), "{report}");
    assert!(remarks(&report).contains("left running"), "{report}");
}

#[test]
fn a_signal_reaches_the_job() {
    let tree = Tree::of([("crontab", "")]);
    let pipe = tree.path("ready");
    rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, 0o600.into()).unwrap();
    let line = format!(
        "trap 'echo stopped; exit 7' TERM; echo > {}; while :; do sleep 0.05; done",
        pipe.display()
    );
    tree.write("crontab", format!("HOME=/\n0 4 * * * {line}\n"));
    let mut command = program(tree.root());
    command.args([
        "try", "crontab", "--kind", "user", "--yes", "--format", "json",
    ]);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(std::fs::File::open(pipe).unwrap())
        .read_line(&mut String::new())
        .unwrap();
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["exit_code"], 7);
    assert!(text(&report["output"]).contains("stopped"));
}
