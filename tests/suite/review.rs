//! The review report. Its whole text is pinned by the samples in `outputs/`.

use crate::support::*;

#[test]
fn a_review_reports_and_the_runbook_format_judges() {
    let tree = Tree::of([("crontab", FRIDAY_13TH)]);
    let review = tree.run("review");
    let runbook = tree.run("--format runbook");
    assert_eq!(
        (review.status, runbook.status, review.out),
        (0, 1, runbook.out)
    );
}

#[test]
fn a_shared_fault_shows_under_each_job() {
    let tree = Tree::of([(
        "crontab",
        "0 4 * * * /bin/a\n0 4 * * * /bin/b\n0 4 * * * /bin/c\njunk\n",
    )]);
    for job in items(&tree.json("review")["jobs"]) {
        assert_eq!(
            column(&job["checks"][0]["findings"], "rule"),
            ["invalid-line"]
        );
        assert_eq!(
            column(&job["checks"][6]["findings"], "rule"),
            ["same-second-start"]
        );
    }
}

#[test]
fn a_journal_supplies_run_times() {
    let journal = include_str!("../corpus/stored/journal-1.jsonl");
    let tree = Tree::of([
        (
            "crontab",
            "*/5 * * * * cronlint run --name sync -- /bin/a\n",
        ),
        ("runs.jsonl", journal),
    ]);
    assert_eq!(
        tree.faults("--journal runs.jsonl"),
        ["runtime-exceeds-period"]
    );
    assert!(
        tree.run("review --journal runs.jsonl")
            .out
            .contains("Run time: 7 minutes")
    );
}

#[test]
fn the_page_shows_markup_as_text() {
    let tree = Tree::of([(
        "<b>.cron",
        "0 0 13 * 5 /bin/echo '</pre><img src=x onerror=alert(1)>'\n",
    )]);
    let page = tree.run("review --format html").out;
    assert!(
        page.contains(r"\u003cimg src=x") && !page.contains("<img") && !page.contains("<b>.cron")
    );
}

#[test]
fn a_baseline_does_not_make_a_dead_job_well() {
    let tree = Tree::of([("cron.d/a", "61 5 * * * root /opt/a\n")]);
    tree.run("--write-baseline accepted.json");
    assert!(
        tree.run("review --baseline accepted.json")
            .out
            .contains("1 job cannot run")
    );
}

#[test]
fn a_repair_is_whole_or_left_to_a_person() {
    let tree = Tree::of([
        ("cron.d/mendable", "* 4 * * * root /opt/a $(date +%F)"),
        ("cron.d/doubtful", "10 4 * * * * root /opt/b"),
    ]);
    let review = tree.json("review --dialect cronie");
    let job = |name: &str| {
        items(&review["jobs"])
            .iter()
            .find(|job| text(&job["path"]).ends_with(name))
            .unwrap()
    };
    assert_eq!(
        column(&job("doubtful")["to_decide"], "rule"),
        ["invalid-schedule"]
    );
    assert!(job("mendable")["to_decide"].is_null());
    tree.write(
        "cron.d/mendable",
        text(&job("mendable")["changes"][0]["after"]),
    );
    assert_eq!(tree.faults("cron.d/mendable --dialect cronie"), [""; 0]);
    assert!(
        !tree
            .run("review cron.d/doubtful --dialect cronie")
            .out
            .contains("```diff")
    );
}

#[test]
fn each_job_of_an_ignored_file_has_the_cause() {
    let tree = Tree::of([
        (
            "site.yml",
            &*playbook(
                "",
                "- copy: {src: jobs, dest: /etc/cron.d/jobs, mode: '0666'}",
            ),
        ),
        (
            "files/jobs",
            "7 4 * * * root /opt/a\n9 4 * * * root /opt/b\n",
        ),
    ]);
    for job in items(&tree.json("review")["jobs"]) {
        assert_eq!(
            column(&job["checks"][0]["findings"], "rule"),
            ["file-permissions"]
        );
    }
    let review = tree.run("review").out;
    assert!(
        review.contains("2 jobs do not run at all") && review.contains("**Does not run:** 2 jobs"),
        "{review}"
    );
}

#[test]
fn the_next_clock_change_names_what_is_lost_moved_and_doubled() {
    let tree = Tree::of([
        (
            "cron.d/a",
            "30 2 * * * root /opt/fixed\n*/5 * * * * root /opt/often\n7 5 * * * root /opt/late\n"
                .into(),
        ),
        (
            "job.yaml",
            cronjob("schedule: 30 2 * * *\ntimeZone: Europe/Berlin"),
        ),
    ]);
    let fates = |now: &str| {
        let options = [
            "review",
            "--format",
            "json",
            "--dialect",
            "debian",
            "--tz",
            "Europe/Berlin",
            "--now",
            now,
        ];
        let change =
            answer(program(tree.root()).args(options), "").json()["clock_changes"][0].take();
        (
            text(&change["at"]).to_owned(),
            column(&change["jobs"], "fate"),
        )
    };
    assert_eq!(
        fates(NOW),
        ("2026-10-25T01:00:00Z".into(), vec!["doubled".into()])
    );
    assert_eq!(fates("2027-01-01").1, ["lost", "moved"]);
}

#[test]
fn a_job_is_named_by_what_sets_it_apart() {
    let tree = Tree::of([
        (
            "cron.d/mirror-docs",
            "1 1 * * * root rsync -a vault:docs/ /srv/docs\n",
        ),
        ("cron.d/broken", "2 2 * * * * root /opt/a\n"),
        (
            "cron.d/several",
            "3 3 * * * root php artisan queue:prune\n4 4 * * * root curl -fs https://ping.example/0a1b2c\n\
             # cronlint: name=nightly\n5 5 * * * root /opt/a run\n6 6 * * * root /opt/login Hunter2\n",
        ),
    ]);
    let mut names = column(&tree.json("list")["jobs"], "name");
    names.sort();
    assert_eq!(
        names,
        [
            "artisan queue:prune",
            "broken",
            "curl ping.example",
            "login",
            "mirror-docs",
            "nightly"
        ]
    );
    assert_eq!(tree.run("review --job rsync").status, 0);
    assert_eq!(tree.run("simulate --runtime artisan=5m").status, 0);
}

#[test]
fn a_hosts_unreadable_log_does_not_end_the_review() {
    let tree = Tree::of([
        ("etc/cron.d/a", "7 4 * * * root true\n"),
        ("var/log/syslog", "no log\n"),
    ]);
    let review = tree.run("review --root .");
    assert_eq!(review.status, 0);
    assert!(
        review.out.contains("The records were left out"),
        "{review:?}"
    );
}
