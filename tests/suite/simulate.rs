//! Real files and described jobs on the virtual clock.

use crate::support::*;

/// The events from just after ten o'clock to half past, as `MINUTE EVENT`.
fn events(tree: &Tree, flags: &str) -> String {
    let report = tree.json(&format!(
        "simulate --from 2026-10-01T10:00:01Z --until 2026-10-01T10:30:00Z {flags}"
    ));
    let lines = items(&report["events"])
        .iter()
        .map(|it| format!("{} {}", &text(&it["time"])[14..16], text(&it["event"])));
    lines.collect::<Vec<_>>().join(", ")
}

const OUTAGE: &str = "--down 2026-10-01T10:05:00Z/2026-10-01T10:25:00Z";

#[test]
fn cron_piles_up_while_flock_and_busybox_skip_and_a_timeout_kills() {
    let line = |prefix: &str| Tree::of([("crontab", format!("*/10 * * * * {prefix} /bin/job\n"))]);
    assert_eq!(
        events(&line(""), "--runtime 15m"),
        "10 start, 20 start, 25 finish, 30 start"
    );
    assert_eq!(
        events(&line("flock -n /run/job"), "--runtime 15m"),
        "10 start, 20 skip, 25 finish, 30 start"
    );
    assert_eq!(
        events(&line(""), "--runtime 15m --dialect busybox"),
        "10 start, 20 skip, 25 finish, 30 start"
    );
    assert_eq!(
        events(&line("timeout 4m"), "--runtime job=15m"),
        "10 start, 14 kill, 20 start, 24 kill, 30 start"
    );
}

#[test]
fn a_finish_comes_before_a_start_at_the_same_instant() {
    let tree = Tree::of([("crontab", "*/10 * * * * flock -n /run/job /bin/job\n")]);
    assert_eq!(
        events(&tree, "--runtime 10m"),
        "10 start, 20 finish, 20 start, 30 finish, 30 start"
    );
}

#[test]
fn cron_forgets_an_outage_and_reboot_jobs_run_after_it() {
    let tree = Tree::of([
        ("a.crontab", "*/10 * * * * /bin/job\n"),
        ("b.crontab", "@reboot /bin/job\n"),
    ]);
    assert_eq!(
        events(&tree, &format!("a.crontab {OUTAGE}")),
        "10 miss, 20 miss, 30 start"
    );
    assert_eq!(
        events(&tree, &format!("b.crontab {OUTAGE}")),
        "25 start, 25 finish"
    );
    assert_eq!(events(&tree, "b.crontab --boot"), "00 start, 00 finish");
}

#[test]
fn a_persistent_timer_catches_up_once() {
    let tree = Tree::of([(
        "job.timer",
        TIMER.replace("daily", "*:0/10\nPersistent=true"),
    )]);
    let played = events(&tree, OUTAGE);
    assert!(
        played.matches("25 start").count() == 1 && played.ends_with("30 start"),
        "{played}"
    );
}

#[test]
fn forbid_postpones_within_the_deadline() {
    let job = |deadline: u32| {
        let spec = format!(
            "schedule: '*/10 * * * *'\nconcurrencyPolicy: Forbid\nstartingDeadlineSeconds: {deadline}"
        );
        events(&Tree::of([("job.yaml", cronjob(&spec))]), "--runtime 15m")
    };
    assert!(
        job(600).contains("20 postpone, 25 finish, 25 start"),
        "{}",
        job(600)
    );
    assert!(!job(60).contains("25 start"), "{}", job(60));
}

#[test]
fn described_jobs_follow_their_policies() {
    let jobs =
        "[[jobs]]\nname = 'a'\ncron = '*/10 * * * *'\nduration = '15m'\nconcurrency = 'Replace'\n";
    let tree = Tree::of([
        ("jobs.toml", jobs),
        (
            "jobs.json",
            r#"[{"name": "a", "cron": "*/10 * * * *", "missed": "all"}]"#,
        ),
    ]);
    assert_eq!(
        events(&tree, "--jobs jobs.toml"),
        "10 start, 20 kill, 20 start, 30 kill, 30 start"
    );
    assert_eq!(
        events(&tree, &format!("--jobs jobs.json {OUTAGE}"))
            .matches("25 start")
            .count(),
        2
    );
    assert_eq!(
        tree.run("simulate --jobs jobs.toml --runtime b=1m").status,
        2
    );
}

#[test]
fn a_start_exactly_on_from_is_played() {
    let report = Tree::of([("crontab", "0 10 * * * /bin/job\n")])
        .json(&format!("simulate --from {NOW} --until 2026-10-02"));
    assert_eq!(column(&report["events"], "time")[0], NOW);
}
