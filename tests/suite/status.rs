//! `status`, on hosts and clusters whose faults were staged and recorded.

use crate::support::*;
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;

const LOG: &str = "Dec 30 04:17:01 web CRON[7]: (root) CMD (/bin/report)\n";
const MORNING: &str = "2026-12-30T05:00:00Z";

fn status(tree: &Tree, now: &str, line: &str) -> Answer {
    let mut command = program(tree.root());
    answer(
        command
            .args(["status", "--now", now])
            .args(line.split_whitespace()),
        "",
    )
}

/// A label gives one health, or several that are all fair.
fn allows(label: &Value, job: &Value) -> bool {
    let fair = label["health"].as_array();
    fair.map_or(label["health"] == job["health"], |all| {
        all.contains(&job["health"])
    })
}

fn status_with_kubectl(script: &str) -> Answer {
    let tree = Tree::of([("kubectl", format!("#!/bin/sh\n{script}\n"))]);
    std::fs::set_permissions(tree.path("kubectl"), PermissionsExt::from_mode(0o755)).unwrap();
    answer(
        program(tree.root())
            .env("PATH", tree.root())
            .args(["status", "--cluster"]),
        "",
    )
}

#[test]
fn each_recorded_cronjob_has_its_health() {
    for case in cases("live/clusters") {
        let tree = Tree::of([("dump.json", case["dump"].to_string())]);
        let report = status(&tree, text(&case["now"]), "dump.json --format json").json();
        for label in items(&case["jobs"]) {
            let is_it = |job: &&Value| {
                job["name"] == label["name"] && job["namespace"] == label["namespace"]
            };
            let job = items(&report["jobs"]).iter().find(is_it).unwrap();
            assert!(allows(label, job), "{label}\n{job}");
        }
    }
}

/// Owners need root, so they are left out, and with them the users' own crontabs.
#[test]
fn each_recorded_job_of_a_host_has_its_health() {
    let mut differing = Vec::new();
    for case in cases("live/hosts") {
        let records =
            Tree::of(["journal", "state", "processes"].map(|name| (name, text(&case[name]))));
        let programs = items(&case["programs"])
            .iter()
            .map(|path| (text(path), "#!/bin/sh\n"));
        for (path, content) in
            programs.chain(pairs(&case["files"]).map(|(path, content)| (path.as_str(), content)))
        {
            let path = format!("host/{path}");
            records.write(&path, content);
            records.chmod(
                &path,
                if content.starts_with("#!") {
                    0o755
                } else {
                    0o644
                },
            );
        }
        for (path, target) in pairs(&case["links"]) {
            records.link(&format!("host/{path}"), target);
        }
        let report = status(
            &records,
            text(&case["now"]),
            "--root host --tz UTC --log journal --state state --state processes --format json",
        )
        .json();
        let is_spooled = |label: &&Value| text(&label["file"]).starts_with("var/spool");
        for label in items(&case["jobs"])
            .iter()
            .filter(|label| !is_spooled(label))
        {
            let is_it = |job: &&Value| {
                text(&job["path"]).ends_with(text(&label["file"]))
                    && (label["line"].is_null() || label["line"] == job["line"])
            };
            let job = items(&report["jobs"]).iter().find(is_it).unwrap();
            if !allows(label, job) {
                differing.push(format!(
                    "{} {}: {}",
                    case["id"], label["file"], job["health"]
                ));
            }
        }
    }
    assert_eq!(differing, [""; 0]);
}

#[test]
fn a_start_without_a_result_is_not_healthy() {
    let tree = Tree::of([
        ("cron.d/job", "17 4 * * * root /bin/report\n"),
        ("syslog", LOG),
    ]);
    let report = status(&tree, MORNING, "cron.d --log syslog --format json").json();
    assert_eq!(column(&report["jobs"], "health"), ["unknown"]);
    let metrics = status(&tree, MORNING, "cron.d --log syslog --format prometheus");
    assert!(metrics.out.contains("health=\"unknown\"} 1"), "{metrics:?}");
}

#[test]
fn recorded_words_stay_text_and_keep_no_secret() {
    let said =
        "Dec 30 04:17:02 web report[8]: \x1b]0;title\x07 https://me:hunter2xyz@db/ status=1\n";
    let tree = Tree::of([
        ("cron.d/job", "17 4 * * * root /bin/report\n"),
        ("syslog", &format!("{LOG}{said}")),
    ]);
    let case = status(&tree, MORNING, "cron.d --log syslog -v");
    assert_eq!(case.status, 1, "{case:?}");
    assert!(
        !case.out.contains('\x1b') && !case.out.contains("hunter2xyz"),
        "{case:?}"
    );
}

#[test]
fn a_kubectl_that_fails_or_is_cut_short_gives_no_verdict() {
    for script in ["exit 1", "printf '{\"items\": ['"] {
        let answer = status_with_kubectl(script);
        assert_eq!((answer.status, answer.out.as_str()), (2, ""));
        assert!(
            answer.err.contains("`kubectl` gave no answer"),
            "{answer:?}"
        );
    }
}

/// The table that the README quotes.
pub fn sample() -> String {
    let case = &cases("live/clusters")[0];
    let tree = Tree::of([("dump.json", case["dump"].to_string())]);
    let mut command = program(tree.root());
    command
        .env("COLUMNS", "120")
        .args(["status", "--now", text(&case["now"]), "dump.json"]);
    answer(&mut command, "").out
}
