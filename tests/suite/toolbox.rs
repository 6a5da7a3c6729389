//! `explain`, `next`, `count` and `convert`.

use crate::support::*;
use serde_json::json;

#[test]
fn an_explanation_reads_as_a_whole() {
    insta::assert_snapshot!(
        ask(
            "explain --dialect debian --tz Europe/Berlin --compare",
            "30 2 */2 * 0"
        )
        .out
    );
}

#[test]
fn a_bad_expression_exits_2_with_its_span_and_a_hint() {
    let answer = ask("next --dialect kubernetes", "0 4 * * 7");
    assert!(
        answer.status == 2 && answer.err.contains("EXPR:1:9") && answer.err.contains('0'),
        "{answer:?}"
    );
}

#[test]
fn a_schedule_that_never_fires_is_answered() {
    let answer = ask("next --format json", "0 0 30 2 *");
    assert_eq!((answer.status, &answer.json()["runs"]), (0, &json!([])));
    assert!(text(&answer.json()["ends"]).contains("never fires"));
}

#[test]
fn the_gap_and_fold_policies_can_be_overridden() {
    let count = |flags: &str| {
        ask(
            &format!("count --tz Europe/Berlin --format json {flags}"),
            "30 2 * * *",
        )
        .json()["total"]
            .take()
    };
    assert_eq!(
        ["", "--gap skip", "--fold both"].map(count),
        [365, 364, 366].map(|total| json!(total))
    );
}

#[test]
fn the_printed_count_is_what_the_linter_checks() {
    let comment = ask("count --format json", "0 0 13 * *").json()["comment"].take();
    let table = |schedule| {
        Tree::of([(
            "crontab",
            format!("{}\n{schedule} /bin/audit\n", text(&comment)),
        )])
    };
    assert!(table("0 0 13 * *").findings("").is_empty());
    assert_eq!(
        table("0 0 13,27 * *").findings("")[0]["rule"],
        "comment-mismatch"
    );
}

#[test]
fn conversion_renumbers_splits_and_admits_what_it_cannot_say() {
    let convert =
        |flags: &str, expression| ask(&format!("convert --format json {flags}"), expression).json();
    assert_eq!(
        convert("--dialect quartz --to debian", "0 0 9 ? * 2-6")["expressions"],
        json!(["0 9 * * 1-5"])
    );
    assert_eq!(
        items(&convert("--to systemd", "0 0 13 * 5")["expressions"]).len(),
        2
    );
    let last_day = convert("--to kubernetes", "*-*~01 04:00");
    assert!(
        last_day["exact"] == false && last_day["caveats"].to_string().contains("date"),
        "{last_day}"
    );
}

#[test]
fn quartz_and_its_kin_know_their_special_days() {
    for (dialect, expression, first) in [
        ("quartz", "0 0 9 LW * ?", "2026-10-30T09:00:00Z"),
        ("quartz", "30 0 9 ? * 6#3 2027", "2027-01-15T09:00:30Z"),
        ("eventbridge", "cron(0 9 3W * ? *)", "2026-10-02T09:00:00Z"),
        ("eventbridge", "0 9 ? * 2L *", "2026-10-26T09:00:00Z"),
    ] {
        let answer = ask(
            &format!("next --format json --dialect {dialect}"),
            expression,
        )
        .json();
        assert_eq!(answer["runs"][0]["utc"], first, "{expression}");
        assert_eq!(
            answer["assumptions"].to_string().contains("not observed"),
            dialect != "quartz"
        );
    }
}

#[test]
fn only_a_persistent_timer_starts_on_return() {
    let missed = |flags: &str| {
        ask(
            &format!("next --format json --last-trigger 2026-09-28 {flags}"),
            "daily",
        )
        .json()["missed"]
            .take()
    };
    assert_eq!(
        (&missed("")["count"], &missed("")["starts_on_return"]),
        (&json!(3), &json!([]))
    );
    assert_eq!(items(&missed("--persistent")["starts_on_return"]).len(), 1);
}

#[test]
fn a_pasted_line_is_explained_with_the_traps_of_its_command() {
    let report = ask(
        "explain --tz UTC --format json",
        "* 4 * * * root /opt/a $(date +%F)",
    )
    .json();
    assert_eq!(report["expression"], "* 4 * * *");
    assert_eq!(
        column(&report["traps"], "rule"),
        ["wildcard-minute", "unescaped-percent"]
    );
    assert_eq!(
        ask("explain --format json", "@daily /opt/a").json()["expression"],
        "@daily"
    );
    for six_fields in ["0 0 12 * * MON", "0 0 0 * * *"] {
        assert_eq!(ask("explain", six_fields).status, 2);
    }
}

#[test]
fn times_and_dialects_are_spelt_alike_everywhere() {
    let next = ask(
        "next --tz UTC --from sunday --until monday --format json",
        "0 2 * * *",
    )
    .json();
    assert_eq!(column(&next["runs"], "utc"), ["2026-10-04T02:00:00Z"]);
    assert_eq!(
        ask(
            "count --tz UTC --from sunday --until tuesday --format json",
            "0 2 * * *"
        )
        .json()["total"],
        2
    );
    let tree = Tree::of([("crontab", "0 2 * * * /opt/a\n")]);
    let events =
        tree.json("simulate --from sunday --until tuesday --down monday/03:00")["events"].take();
    assert_eq!(column(&events, "event"), ["start", "finish", "miss"]);
    assert_eq!(
        ask("convert --to cron --format json", "Mon 04:00").json()["expressions"][0],
        "0 4 * * 1"
    );
}

#[test]
fn help_groups_the_commands_by_task() {
    let help = |words: &[&str]| answer(program(PROJECT.as_ref()).args(words), "").out;
    assert!(help(&["--help"]).contains("Operate:\n  list ") && help(&["help"]).contains("Set-up:"));
    assert!(help(&["help", "try"]).starts_with("Run one job once"));
}
