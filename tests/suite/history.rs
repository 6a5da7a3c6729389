//! Expected starts beside recorded ones.

use crate::support::*;
use serde_json::{Value, json};

fn history(files: &[(&str, &str)], log: impl AsRef<[u8]>) -> (Tree, Value) {
    let tree = Tree::of(files.iter().copied());
    tree.write("runs.log", log);
    let report = tree.json("history --tz UTC --log runs.log");
    (tree, report)
}

const SYSLOG: &str = "\
Sep 25 00:00:02 db1 sshd[1]: ready
Sep 25 03:17:01 db1 CRON[10]: (root) CMD (/opt/save $(date +%F))
Sep 25 03:17:09 db1 CRON[9]: (CRON) error (grandchild #10 failed with exit status 1)
Sep 27 03:17:01 db1 CRON[11]: (root) CMD (/opt/save $(date +%F))
Sep 27 03:17:02 db1 CRON[12]: (root) CMD (/opt/save $(date +%F))
Sep 28 01:00:00 db1 CRON[13]: (web) CMD (/srv/stranger)
Sep 28 09:00:00 db1 kernel: [    0.000000] Linux version 6.1.0
no line of a log
Sep 29 03:17:01 db1 CRON[14]: (root) CMD (/opt/save $(date +%F))
";

#[test]
fn syslog_shows_failed_missed_doubled_and_down_days() {
    let (tree, report) = history(
        &[("cron.d/a", "17 3 * * * root /opt/save $(date +\\%F)\n")],
        SYSLOG,
    );
    let days = |key: &str| {
        Vec::from_iter(
            items(&report["jobs"][0][key])
                .iter()
                .map(|at| text(at)[8..10].to_owned()),
        )
    };
    assert_eq!(
        ["failed", "missed", "doubled", "down"].map(days),
        [["25"], ["26"], ["27"], ["28"]]
    );
    assert_eq!(
        (
            &report["lines"]["not_understood"],
            &report["unmatched"][0]["command"]
        ),
        (&json!(1), &json!("/srv/stranger"))
    );
    let answer = tree.run("history --tz UTC --log runs.log");
    assert_eq!(answer.status, 1);
    insta::assert_snapshot!(answer.out);
}

#[test]
fn a_gzipped_log_reads_like_a_plain_one_and_one_that_is_not_understood_is_an_error() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut packed, SYSLOG.as_bytes()).unwrap();
    let files = [("cron.d/a", "17 3 * * * root /opt/save $(date +\\%F)\n")];
    let (tree, report) = history(&files, packed.finish().unwrap());
    assert_eq!(report, history(&files, SYSLOG).1);
    assert_eq!(tree.run("history --log cron.d/a").status, 2);
}

#[test]
fn the_journal_shows_a_timers_runs_within_its_jitter() {
    let line = |seconds: i64, message: &str| {
        format!(
            "{}\n",
            json!({ "__REALTIME_TIMESTAMP": format!("{}000000", 1_790_553_600 + seconds), "UNIT": "job.service", "MESSAGE": message })
        )
    };
    let log = [
        line(-9, "Reloading."),
        line(1_500, "Starting Report..."),
        line(1_600, "Finished Report."),
        line(86_900, "Starting Report..."),
        line(86_910, "job.service: Failed with result 'exit-code'."),
    ];
    let (_, report) = history(
        &[
            (
                "job.timer",
                &TIMER.replace("daily", "daily\nRandomizedDelaySec=1h"),
            ),
            ("job.service", SERVICE),
        ],
        log.concat(),
    );
    let job = &report["jobs"][0];
    assert_eq!(
        (&job["started"], &job["missed"], &job["failed"]),
        (&json!(2), &json!([]), &json!(["2026-09-29T00:08:20Z"]))
    );
}

#[test]
fn a_cronjobs_status_shows_the_runs_since_its_last_success() {
    let status = |success: &str| {
        format!(
            "{}status:\n  lastScheduleTime: '2026-10-01T05:17:00Z'\n  lastSuccessfulTime: '{success}T05:19:00Z'\n",
            cronjob("schedule: 17 5 * * *")
        )
    };
    assert_eq!(
        Tree::of([("live.yaml", status("2026-10-01"))])
            .run("history")
            .status,
        0
    );
    assert_eq!(
        items(
            &Tree::of([("live.yaml", status("2026-09-28"))]).json("history")["jobs"][0]["failed"]
        )
        .len(),
        3
    );
}
