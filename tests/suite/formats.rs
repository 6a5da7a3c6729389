//! The machine formats, and what each must escape.

use crate::support::*;

fn awkward() -> Tree {
    Tree::of([("a,b: <é>.crontab", "17 4 * * * /bin/echo \"é<&>]]>\" 50%\n")])
}

#[test]
fn each_format_escapes_in_its_own_way() {
    insta::assert_snapshot!(
        "sarif",
        format!(
            "{:#}",
            awkward().run("--format sarif").json()["runs"][0]["results"]
        )
    );
    for format in ["short", "json", "github", "gitlab", "junit"] {
        let answer = awkward().run(&format!("--format {format}"));
        assert_eq!(answer.status, 1);
        insta::assert_snapshot!(format, answer.out);
    }
}

#[test]
fn a_clean_run_still_gives_whole_documents() {
    let tree = Tree::of([("crontab", "17 4 * * * /bin/report\n")]);
    assert_eq!(
        tree.run("--format sarif").json()["runs"][0]["results"],
        serde_json::json!([])
    );
    assert_eq!(tree.run("--format gitlab").json(), serde_json::json!([]));
    assert!(tree.run("--format junit").out.contains("failures=\"0\""));
}

#[test]
fn a_report_goes_to_the_named_file() {
    let tree = awkward();
    assert_eq!(tree.run("-o report.txt").out, "");
    assert!(tree.read("report.txt").contains("error[unescaped-percent]"));
    assert_eq!(tree.run("-o absent/report.txt").status, 2);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let tree = awkward();
    let done = program(tree.root()).stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), done.stderr.len()), (Some(1), 0));
}

#[test]
fn a_table_fits_the_screen_and_keeps_its_first_column() {
    let line = format!("7 4 * * * root /opt/{} --all\n", "long-".repeat(20));
    let tree = Tree::of([("some/deep/folder/of/the/project/cron.d/jobs", line)]);
    for columns in [80, 120, 200] {
        let mut command = program(tree.root());
        command.env("COLUMNS", columns.to_string()).args([
            "list",
            "--tz",
            "Europe/Berlin",
            "--now",
            NOW,
        ]);
        let table = answer(&mut command, "").out;
        assert!(
            table.lines().all(|line| line.chars().count() <= columns),
            "{table}"
        );
        assert!(
            table.contains("Fri 2026-10-02 04:07 CEST") && table.contains("jobs:1"),
            "{table}"
        );
    }
}
