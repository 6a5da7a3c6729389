//! Finding files, and the exit status.

use crate::support::*;

#[test]
fn the_exit_status_follows_fail_on() {
    let tree = Tree::of([("crontab", FRIDAY_13TH)]);
    let statuses = [
        "",
        "--fail-on error",
        "--fail-on never",
        "--ignore schedule",
        "absent",
        "--select nonsense",
    ];
    assert_eq!(
        statuses.map(|flags| tree.run(flags).status),
        [1, 0, 0, 0, 2, 2]
    );
}

#[test]
fn finding_no_job_does_not_read_as_a_pass() {
    let tree = Tree::of([("README.md", "# Notes\n")]);
    assert!(tree.run("").out.contains("nothing was checked"));
    assert_eq!(tree.run("--require-jobs").status, 2);
}

#[test]
fn one_time_gets_a_verdict_per_scheduler_and_none_in_utc() {
    let timer = TIMER.replace("daily", "02:30");
    let manifest = cronjob("schedule: 30 2 * * *\ntimeZone: Europe/Berlin");
    let tree = Tree::of([
        ("crontab", "30 2 * * * /bin/report\n"),
        ("job.timer", &timer),
        ("job.yaml", &manifest),
    ]);
    let said = column(
        &tree.json("--dialect debian --tz Europe/Berlin --select dst-window")["findings"],
        "message",
    );
    assert!(
        said[0].contains("2027-03-28") && said[0].contains("03:00"),
        "{said:?}"
    );
    assert!(
        said[1].contains("2027-03-28 is lost") && !said[1].contains("twice"),
        "{said:?}"
    );
    assert!(
        said[2].contains("2027-03-28 is lost") && said[2].contains("2026-10-25 starts twice"),
        "{said:?}"
    );
    assert!(
        tree.findings("--tz UTC --select dst-window crontab job.timer")
            .is_empty()
    );
}

#[test]
fn one_bad_line_does_not_hide_the_rest() {
    let tree = Tree::of([("crontab", format!("61 * * * * /bin/a\n{FRIDAY_13TH}"))]);
    assert_eq!(
        tree.faults("--dialect cronie"),
        ["invalid-schedule", "day-rule-or"]
    );
}

#[test]
fn either_half_of_a_timer_finds_the_other() {
    let tree = Tree::of([
        ("job.timer", TIMER),
        ("job.service", &format!("{SERVICE}RemainAfterExit=yes\n")),
    ]);
    for half in ["job.timer", "job.service"] {
        assert_eq!(tree.faults(half), ["unit-stays-active"], "{half}");
    }
}

#[test]
fn standard_input_is_judged_under_its_name() {
    let tree = Tree::of([("unused", "")]);
    let answer = tree.pipe(
        "- --stdin-filename etc/cron.d/report --format short",
        "17 4 * * * /bin/report --all\n",
    );
    assert!(
        answer
            .out
            .starts_with("etc/cron.d/report:1:12: error[missing-user]"),
        "{answer:?}"
    );
}

#[test]
fn ignored_and_excluded_files_stay_out_even_when_named() {
    let files =
        ["build/crontab", "vendor/crontab", ".config/crontab"].map(|path| (path, FRIDAY_13TH));
    let tree = Tree::of(files.into_iter().chain([
        (".gitignore", "build/\n"),
        ("cronlint.toml", "exclude = ['vendor']"),
    ]));
    assert_eq!(column(&tree.json("")["jobs"], "path"), [".config/crontab"]);
    assert!(tree.findings("build/crontab vendor/crontab").is_empty());
}

#[test]
fn a_gitignore_covers_its_own_directory_and_no_other() {
    let tree = Tree::of((0..100).map(|host| (format!("host{host}/old/crontab"), FRIDAY_13TH)));
    tree.write(".gitignore", "old/\n");
    tree.write("host7/.gitignore", "!old/\n");
    for threads in [1, 3] {
        assert_eq!(
            column(&tree.json(&format!("--threads {threads}"))["jobs"], "path"),
            ["host7/old/crontab"]
        );
    }
}

#[test]
fn a_manifest_is_read_whatever_the_spelling_of_its_keys() {
    let plain = cronjob("schedule: 61 4 * * *");
    let respelt = |end: &str| {
        plain
            .replace("apiVersion:", &format!("apiVersion{end}"))
            .replace("kind:", &format!("kind{end}"))
    };
    let quoted = respelt("' :")
        .replace("apiVersion", "'apiVersion")
        .replace("kind", "'kind");
    for text in [respelt("  :"), quoted] {
        assert_eq!(
            Tree::of([("job.yaml", &text)]).faults(""),
            ["invalid-schedule"],
            "{text}"
        );
    }
}

#[test]
fn a_long_run_of_comments_does_not_end_a_manifest() {
    let text = cronjob("schedule: 7 4 * * *").replacen(
        "spec:\n",
        &format!("spec:\n{}", "  # why\n".repeat(2_000)),
        1,
    );
    assert_eq!(
        column(&Tree::of([("job.yaml", text)]).json("")["jobs"], "schedule"),
        ["7 4 * * *"]
    );
}

#[test]
fn code_that_declares_jobs_is_listed_as_skipped() {
    let tree = Tree::of([(
        "job.jsonnet",
        "{ kind: 'CronJob', spec: { schedule: '17 4 * * *' } }\n",
    )]);
    assert_eq!(column(&tree.json("")["skipped"], "path"), ["job.jsonnet"]);
}

#[test]
fn a_lone_line_with_seconds_is_not_passed_over() {
    assert_eq!(
        Tree::of([("crontab", "0 0 4 * * ? /bin/report\n")]).faults(""),
        ["invalid-schedule"]
    );
}

#[test]
fn notes_are_summed_up_after_three() {
    let lines: String = (0..5)
        .map(|job| format!("{job} 4 * * * ./job{job}\n"))
        .collect();
    let tree = Tree::of([("crontab", lines)]);
    assert!(tree.run("").out.contains("2 more notes of relative-path"));
    assert_eq!(tree.run("-v").out.matches("note[relative-path]").count(), 5);
}

#[test]
fn colour_appears_only_when_asked_for_off_a_terminal() {
    let tree = Tree::of([("crontab", "0 0 13 * 5 /bin/echo \x1b]0;title\x07\n")]);
    assert!(!tree.run("").out.contains('\x1b'));
    let colored = tree.run("--color always").out;
    assert!(colored.contains("\x1b[") && !colored.contains("\x1b]"));
}
