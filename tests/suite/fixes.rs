//! `--fix`, `--unsafe-fixes` and `--diff` on disk.

use crate::support::*;
use std::os::unix::fs::MetadataExt;

#[test]
fn a_fix_keeps_every_other_byte_and_the_mode() {
    let tree = Tree::of([("crontab", b"# caf\xe9\r\n17 4 * * *\t/bin/report")]);
    tree.chmod("crontab", 0o640);
    assert_eq!(tree.run("--fix --unsafe-fixes").status, 0);
    let fixed = std::fs::read(tree.path("crontab")).unwrap();
    assert_eq!(fixed, b"# caf\xe9\r\n17 4 * * *\t/bin/report\n");
    assert_eq!(
        tree.path("crontab").metadata().unwrap().mode() & 0o777,
        0o640
    );
    assert_eq!(std::fs::read_dir(tree.root()).unwrap().count(), 1);
}

#[test]
fn a_diff_writes_nothing() {
    let tree = Tree::of([("crontab", FRIDAY_13TH)]);
    assert_eq!(tree.run("--diff").status, 0);
    let answer = tree.run("--diff --unsafe-fixes");
    assert!(
        answer
            .out
            .contains("+0 0 13 * * [ \"$(date +\\%u)\" = 5 ] && /usr/local/bin/audit\n"),
        "{answer:?}"
    );
    assert_eq!(
        (answer.status, tree.read("crontab").as_str()),
        (1, FRIDAY_13TH)
    );
}

#[test]
fn unsafe_fixes_leave_a_manifest_without_findings() {
    let tree = Tree::of([(
        "job.yaml",
        cronjob("schedule: \"CRON_TZ=Asia/Tokyo */5 4 * * 7\"\nbackoffLimit: 2"),
    )]);
    assert_eq!(
        tree.run(
            "--fix --unsafe-fixes --profile strict --ignore fleet,missing-alert --fail-on note"
        )
        .status,
        0
    );
    insta::assert_snapshot!(tree.read("job.yaml"));
}

#[test]
fn a_live_spool_file_is_never_rewritten() {
    let spool = "var/spool/cron/crontabs/root";
    let line = "17 4 * * * true";
    let tree = Tree::of([(spool, line)]);
    let answer = tree.run("--root . --dialect debian --fix --unsafe-fixes");
    assert!(answer.err.contains("+17 4 * * * true\n"), "{answer:?}");
    assert_eq!((answer.status, tree.read(spool).as_str()), (1, line));
}

#[test]
fn a_link_stays_a_link() {
    let tree = Tree::of([("real.txt", "17 4 * * * /bin/report")]);
    tree.link("crontab", "real.txt");
    assert_eq!(tree.run("--fix --unsafe-fixes crontab").status, 0);
    assert!(tree.path("crontab").is_symlink() && tree.read("real.txt").ends_with('\n'));
}

#[test]
fn a_failed_write_loses_nothing_and_leaves_nothing() {
    let line = "17 4 * * * /bin/report";
    let mut shell = std::process::Command::new("sh");
    let tree = Tree::of([("crontab", line)]);
    shell.current_dir(tree.root()).args([
        "-c",
        "trap '' XFSZ; ulimit -f 0; exec \"$0\" --fix --unsafe-fixes",
    ]);
    let answer = answer(shell.arg(env!("CARGO_BIN_EXE_cronlint")), "");
    assert!(
        answer.status == 2 && answer.err.contains("cannot write crontab"),
        "{answer:?}"
    );
    assert_eq!(
        (
            tree.read("crontab").as_str(),
            std::fs::read_dir(tree.root()).unwrap().count()
        ),
        (line, 1)
    );
}

#[test]
fn a_safe_fix_does_not_wake_a_file_that_cron_ignores() {
    let line = "17 4 * * * /bin/report";
    let tree = Tree::of([("crontab", line)]);
    assert_eq!(
        (tree.run("--fix").status, tree.read("crontab").as_str()),
        (1, line)
    );
}
