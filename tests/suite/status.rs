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

#[test]
fn a_kubectl_that_hangs_is_given_up() {
    let tree = Tree::of([("kubectl", "#!/bin/sh\nexec /bin/sleep 600\n")]);
    tree.chmod("kubectl", 0o755);
    let mut command = program(tree.root());
    command
        .env("PATH", tree.root())
        .args(["status", "--cluster", "--patience", "200ms"]);
    let said = answer(&mut command, "");
    assert_eq!((said.status, said.out.as_str()), (2, ""));
    assert!(said.err.contains("`kubectl` gave no answer"), "{said:?}");
}

#[test]
fn a_marker_that_outlived_its_run_stops_the_job() {
    let tree = Tree::of([
        ("etc/cron.d/job", "17 4 * * * root /opt/sync\n"),
        (
            "opt/sync",
            "#!/bin/sh\n[ -e /run/busy ] && exit 0\ntouch /run/busy\n/bin/work\nrm /run/busy\n",
        ),
        ("var/log/syslog", &LOG.replace("/bin/report", "/opt/sync")),
    ]);
    tree.chmod("opt/sync", 0o755);
    let health =
        || status(&tree, MORNING, "--root . --format json").json()["jobs"][0]["health"].take();
    assert_eq!(health(), "unknown");
    let marker = std::fs::File::create(tree.path("run/busy")).unwrap();
    marker
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_790_000_000))
        .unwrap();
    assert_eq!(health(), "not-starting");
}

/// A line of `journalctl -o json`, so many minutes after 04:00 on the day of `MORNING`.
fn journalled(minute: u32, program: &str, message: &str) -> String {
    let micros = (1_798_603_200 + u64::from(minute) * 60) * 1_000_000;
    let line = serde_json::json!({
        "__REALTIME_TIMESTAMP": micros.to_string(), "SYSLOG_IDENTIFIER": program, "UNIT": "a.service", "MESSAGE": message,
    });
    format!("{line}\n")
}

#[test]
fn a_timers_cause_says_how_the_run_ended_and_what_it_wrote() {
    let journal = [
        journalled(17, "systemd", "Starting a.service..."),
        journalled(17, "report", "loading the index"),
        journalled(18, "systemd", "a.service: Failed with result 'oom-kill'."),
        journalled(18, "systemd", "Failed to start a.service."),
    ];
    let tree = Tree::of([
        ("a.timer", &*TIMER.replace("daily", "04:17")),
        ("a.service", SERVICE),
        ("journal", &journal.concat()),
    ]);
    let table = status(&tree, MORNING, "a.timer --log journal").out;
    assert!(
        table.contains("killed for its memory, and wrote: loading the index"),
        "{table}"
    );
}

#[test]
fn history_tells_a_start_that_a_lock_turned_away_from_a_failed_one() {
    let command = "flock -n /run/a.lock /bin/report";
    let start = |time: &str, pid: u8| {
        format!("Dec 30 {time} web CRON[{pid}]: (root) CMD ([1{pid}] {command})\n")
    };
    let failure =
        "Dec 30 04:10:02 web CRON[8]: (CRON) error (grandchild #18 failed with exit status 1)\n";
    let end = format!("Dec 30 04:10:02 web CRON[8]: (root) END ([18] {command})\n");
    let tree = Tree::of([
        ("cron.d/job", format!("*/10 * * * * root {command}\n")),
        (
            "syslog",
            start("04:00:01", 7) + &start("04:10:01", 8) + failure + &end,
        ),
    ]);
    let said = answer(
        program(tree.root()).args(["history", "cron.d", "--log", "syslog", "--now", MORNING]),
        "",
    );
    assert_eq!(said.status, 1);
    assert!(
        said.out.contains("1 blocked") && !said.out.contains("1 failed"),
        "{said:?}"
    );
}

#[test]
fn the_review_says_what_the_records_show() {
    let log = "Dec 28 04:17:01 web CRON[6]: (root) CMD (/bin/report)\n\
               Dec 30 04:17:01 web CRON[7]: (root) CMD ([8] /bin/report)\n\
               Dec 30 04:17:02 web CRON[7]: (CRON) error (grandchild #8 failed with exit status 3)\n\
               Dec 30 04:17:02 web CRON[7]: (root) END ([8] /bin/report)\n";
    let tree = Tree::of([
        ("cron.d/job", "17 4 * * * root /bin/report\n"),
        ("syslog", log),
    ]);
    let review = answer(
        program(tree.root()).args(["review", "cron.d", "--log", "syslog", "--now", MORNING]),
        "",
    )
    .out;
    for said in [
        "**In trouble:** `report` is `failing",
        "Recorded: 2 starts of 3 due",
        "Missed: once, last on Tue 2026-12-29 04:17",
    ] {
        assert!(review.contains(said), "{said}\n{review}");
    }
}

#[test]
fn history_fails_a_cronjob_that_has_never_succeeded() {
    let manifest = cronjob("schedule: 0 * * * *").replace(
        "metadata:\n",
        "metadata:\n  generation: 1\n  creationTimestamp: 2026-10-01T06:30:00Z\n",
    );
    let tree = Tree::of([(
        "job.yaml",
        manifest + "status: {lastScheduleTime: 2026-10-01T10:00:00Z}\n",
    )]);
    assert_eq!(
        items(&tree.json("history job.yaml")["jobs"][0]["failed"]).len(),
        3
    );
}

#[test]
fn namespaces_tell_namesakes_apart_in_each_table() {
    let job = |namespace: &str, hour: u8| {
        cronjob(&format!("schedule: 7 {hour} * * *")).replace(
            "metadata:\n",
            &format!("metadata:\n  namespace: {namespace}\n"),
        )
    };
    let both = |hour: u8| format!("{}---\n{}", job("shop", hour), job("billing", hour));
    let tree = Tree::of([("old/jobs.yaml", both(4)), ("new/jobs.yaml", both(5))]);
    for command in [
        "list new",
        "fleet new",
        "review new",
        "status new",
        "diff old new",
    ] {
        let said = tree.run(command).out;
        assert!(
            said.contains("shop/report") && said.contains("billing/report"),
            "{said}"
        );
    }
}

#[test]
fn a_wedge_shows_in_a_dump_of_cronjobs_alone() {
    let mut case = cases("live/clusters").swap_remove(0);
    let objects = case["dump"]["items"].as_array_mut().unwrap();
    objects.retain(|object| object["kind"] == "CronJob");
    let tree = Tree::of([("dump.json", case["dump"].to_string())]);
    let report = status(
        &tree,
        text(&case["now"]),
        "dump.json --job shop/report-export --format json",
    );
    assert_eq!(column(&report.json()["jobs"], "health"), ["stuck"]);
}
