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
