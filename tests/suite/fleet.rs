//! `cronlint fleet`

use crate::support::*;

fn crowd(jobs: usize, schedule: &str) -> String {
    (0..jobs)
        .map(|job| format!("{schedule} /bin/job{job}\n"))
        .collect()
}

#[test]
fn two_hundred_jobs_flatten_to_forty_and_then_stay() {
    let tree = Tree::of([("crontab", crowd(200, "*/5 * * * *"))]);
    let before = tree.json("fleet");
    assert_eq!(tree.json("fleet --spread --write")["moved"], 160);
    let after = tree.json("fleet");
    assert_eq!(
        (&before["peak"]["starts"], &after["peak"]["starts"]),
        (&200.into(), &40.into())
    );
    assert_eq!(before["starts_per_day"], after["starts_per_day"]);
    assert_eq!(tree.run("fleet --spread").out, "");
}

#[test]
fn a_pinned_job_stays_and_a_proposal_writes_nothing() {
    let table = format!(
        "{}# cronlint: pin\n0 4 * * * /bin/pinned\n",
        crowd(3, "0 4 * * *")
    );
    let tree = Tree::of([("crontab", &table)]);
    assert!(
        tree.run("fleet --spread")
            .out
            .contains("\n 0 4 * * * /bin/pinned\n")
    );
    assert_eq!(tree.read("crontab"), table);
}

#[test]
fn a_timer_with_several_triggers_stays() {
    let timer = TIMER.replace("OnCalendar=daily", "OnBootSec=1m\nOnCalendar=*-*-* 04:00");
    let answer = Tree::of([("a.timer", &timer), ("b.timer", &timer)]).run("fleet --spread");
    assert_eq!((answer.status, answer.out.as_str()), (0, ""));
}

#[test]
fn hosts_multiply_a_start_and_jitter_thins_it() {
    let tree = Tree::of([
        ("a.crontab", "0 4 * * * /bin/a\n"),
        (
            "b.crontab",
            "0 4 * * * cronlint run --jitter 100 -- /bin/a\n",
        ),
    ]);
    assert_eq!(
        tree.json("fleet a.crontab --hosts 500")["peak"]["starts"],
        500
    );
    assert_eq!(
        tree.json("fleet b.crontab --hosts 500")["peak"]["starts"],
        5
    );
    assert!(
        tree.run("fleet a.crontab --hosts 500 --spread")
            .err
            .contains("--jitter")
    );
}

#[test]
fn a_yearly_job_joins_the_peak_and_run_times_give_concurrency() {
    let tree = Tree::of([(
        "crontab",
        "# cronlint: runtime=150m\n0 * * * * /bin/a\n0 0 1 8 * /bin/b\n",
    )]);
    let report = tree.json("fleet --tz UTC");
    assert_eq!(
        report["peak"],
        serde_json::json!({ "starts": 2, "at": "2027-08-01T00:00:00Z" })
    );
    assert_eq!(report["peak_concurrency"]["running"], 3);
}

#[test]
fn a_new_job_is_placed_in_the_one_free_minute() {
    let busy = String::from_iter(
        (0..60)
            .filter(|minute| *minute != 43)
            .map(|minute| format!("{minute} * * * * /bin/job{minute}\n")),
    );
    let report = Tree::of([("crontab", busy)]).json("fleet --place @hourly");
    assert_eq!(
        (
            column(&report["placements"], "schedule")[0].as_str(),
            &report["placements"][0]["others"]
        ),
        ("43 * * * *", &0.into())
    );
}
