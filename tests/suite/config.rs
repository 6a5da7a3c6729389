//! `cronlint.toml` and baselines.

use crate::support::*;

#[test]
fn an_unknown_key_is_an_error_with_a_span_and_a_suggestion() {
    let answer = Tree::of([("cronlint.toml", "\ntimzone = 'UTC'\n")]).run("");
    assert!(
        answer.err.contains("cronlint.toml:2:1") && answer.err.contains("`timezone`?"),
        "{answer:?}"
    );
    assert_eq!(answer.status, 2);
}

#[test]
fn flags_win_over_later_hosts_and_those_over_the_top() {
    let config = "timezone = 'Asia/Tokyo'\n[[hosts]]\npaths = ['edge/**']\ntimezone = 'Europe/Berlin'\n\
                  [[hosts]]\npaths = ['edge/us/**']\ntimezone = 'America/Denver'\n";
    let files = ["crontab", "edge/crontab", "edge/us/crontab"].map(|path| (path, FRIDAY_13TH));
    let tree = Tree::of(files.into_iter().chain([("cronlint.toml", config)]));
    let zones = |flags| {
        column(
            &tree.json(&format!("crontab edge/crontab edge/us {flags}"))["jobs"],
            "zone",
        )
    };
    assert_eq!(zones(""), ["Asia/Tokyo", "Europe/Berlin", "America/Denver"]);
    assert_eq!(zones("--tz UTC"), ["UTC"; 3]);
    assert_eq!(zones("--no-config"), ["null"; 3]);
}

#[test]
fn a_rule_takes_its_configured_level() {
    let config = "[rules]\nschedule = 'off'\nmissing-lock = 'error'\n";
    let tree = Tree::of([
        ("crontab", "*/5 * 13 * 5 /bin/report\n"),
        ("cronlint.toml", config),
    ]);
    assert_eq!(tree.faults(""), ["missing-lock"]);
    assert_eq!(tree.faults("--select day-rule-or"), ["day-rule-or"]);
}

#[test]
fn a_baseline_survives_moved_lines_and_hides_nothing_new() {
    let tree = Tree::of([("crontab", FRIDAY_13TH)]);
    assert_eq!(tree.run("--write-baseline base.json").status, 0);
    tree.write("crontab", format!("# moved\n\n{FRIDAY_13TH}"));
    assert_eq!(tree.run("--baseline base.json").status, 0);
    tree.write("crontab", format!("0 0 1 * 1 /bin/new\n{FRIDAY_13TH}"));
    assert_eq!(
        column(&tree.json("--baseline base.json")["findings"], "line"),
        ["1"]
    );
}

#[test]
fn a_baseline_of_format_version_1_opens() {
    let stored = include_str!("../corpus/stored/baseline-1.json");
    let tree = Tree::of([("crontab", FRIDAY_13TH), ("base.json", stored)]);
    assert_eq!(tree.run("--baseline base.json").status, 0);
    tree.write(
        "base.json",
        stored.replace("\"version\": 1", "\"version\": 2"),
    );
    assert_eq!(tree.run("--baseline base.json").status, 2);
}

#[test]
fn a_wrong_policy_is_an_error_at_its_place() {
    let wrong = [
        "require = [\"onwer\"]",
        "min-interval = \"often\"",
        "closed = [{ when = \"* 25 * * *\" }]",
        "closed = [{ when = \"* 9 * * *\", zone = \"Europe/Berln\" }]",
    ];
    for line in wrong {
        let said = Tree::of([("cronlint.toml", format!("[[policy]]\n{line}\n"))]).run("");
        assert_eq!(said.status, 2, "{line}");
        assert!(said.err.contains("cronlint.toml:2:"), "{said:?}");
    }
}

#[test]
fn an_owner_comes_from_a_comment_or_codeowners_and_can_be_filtered() {
    let tree = Tree::of([
        (".git/HEAD", ""),
        ("CODEOWNERS", "/cron.d/ @platform\n"),
        (
            "cron.d/a",
            "7 4 * * * root /opt/a\n# cronlint: owner=billing\n9 4 * * * root /opt/b\n",
        ),
    ]);
    assert_eq!(
        column(&tree.json("list")["jobs"], "owner"),
        ["@platform", "billing"]
    );
    assert_eq!(
        column(&tree.json("review --filter billing")["jobs"], "name"),
        ["b"]
    );
}
