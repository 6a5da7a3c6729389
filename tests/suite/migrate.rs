//! Crontabs as timers and CronJobs.

use crate::support::*;

const TABLE: &str = "MAILTO=ops\nSTAGE=\"live 100%\"\n30 4 1,15 * 5 root flock -n /run/a timeout 5m /bin/a \"$STAGE\" $(date +\\%F)\n*/20 * * * * web /bin/cat >> /tmp/b%one%two\n";

#[test]
fn the_new_files_start_as_often_pass_the_linter_and_overwrite_nothing() {
    for (name, flags) in [
        ("systemd", "--to systemd"),
        ("kubernetes", "--to kubernetes --image example/app"),
    ] {
        let tree = Tree::of([("cron.d/jobs", TABLE)]);
        let line = format!("migrate cron.d/jobs --tz UTC --out-dir new {flags}");
        assert!(tree.run(&line).out.contains("`MAILTO` does not carry over"));
        let starts = |path: &str| {
            column(
                &tree.json(&format!(
                    "list {path} --tz UTC --from 2027-01-01 --until 2028-01-01"
                ))["jobs"],
                "starts",
            )
        };
        assert_eq!(starts("new"), starts("cron.d"));
        assert_eq!(tree.faults("new --tz UTC --ignore day-rule-or"), [""; 0]);
        assert_eq!(tree.run(&line).status, 2);
        let files = std::collections::BTreeSet::from_iter(
            std::fs::read_dir(tree.path("new"))
                .unwrap()
                .map(|entry| entry.unwrap().path()),
        );
        insta::assert_snapshot!(
            name,
            String::from_iter(
                files
                    .iter()
                    .map(|file| std::fs::read_to_string(file).unwrap() + "\n")
            )
        );
    }
}

fn mode(tree: &Tree, path: &str) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&tree.path(path).metadata().unwrap()) & 0o777
}

#[test]
fn secrets_go_to_a_file_that_only_its_owner_can_read() {
    let table = "DB_PASSWORD=first1\nSTAGE=live\n17 4 * * * root /bin/dump --token second2\n";
    let runs = [
        ("--to systemd", "dump.service", "dump.env"),
        ("--to kubernetes --image a", "dump.yaml", "dump.secret.yaml"),
    ];
    for (flags, public, private) in runs {
        let tree = Tree::of([("cron.d/jobs", table)]);
        let answer = tree.run(&format!(
            "migrate cron.d/jobs --tz UTC --out-dir new {flags}"
        ));
        let shown = answer.out + &tree.read(&format!("new/{public}"));
        let kept = tree.read(&format!("new/{private}"));
        assert!(
            ["first1", "second2"]
                .iter()
                .all(|secret| kept.contains(secret) && !shown.contains(secret)),
            "{shown}"
        );
        assert!(shown.contains("live"));
        assert_eq!(mode(&tree, &format!("new/{private}")), 0o600);
        assert_eq!(tree.faults("new --tz UTC"), [""; 0]);
    }
}

#[test]
fn nothing_of_a_private_crontab_becomes_readable() {
    let tree = Tree::of([("crontab", "LOGIN=first1\n17 4 * * * /bin/dump\n")]);
    tree.chmod("crontab", 0o600);
    tree.run("migrate crontab --to systemd --out-dir new");
    assert!(!tree.read("new/dump.service").contains("first1"));
    assert_eq!(mode(&tree, "new/dump.service"), 0o600);
}

#[test]
fn a_pod_gets_the_clock_of_the_host_and_word_of_its_lost_lock() {
    let tree = Tree::of([(
        "cron.d/jobs",
        "0 0 1 * * root flock -n /run/db.lock /bin/close\n",
    )]);
    let answer =
        tree.run("migrate cron.d/jobs --to kubernetes --image a --out-dir new --tz Europe/Berlin");
    assert!(
        answer
            .out
            .contains("whatever else takes the lock `/run/db.lock`"),
        "{answer:?}"
    );
    assert!(
        tree.read("new/close.yaml")
            .contains(r#"{name: "TZ", value: "Europe/Berlin"}"#)
    );
}

#[test]
fn a_conversion_that_loses_its_zone_is_not_exact() {
    let exact = |zone: &str, schedule: &str| {
        ask(
            &format!("convert --to eventbridge --format json --tz {zone}"),
            schedule,
        )
        .json()["exact"]
            == true
    };
    assert!(!exact("America/New_York", "0 9 * * 1-5"));
    assert!(exact("UTC", "0 9 * * 1-5") && exact("America/New_York", "*/5 * * * *"));
}
