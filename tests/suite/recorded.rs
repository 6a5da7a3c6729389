//! Whole files and incidents from `tests/corpus/recorded`. Schedules are replayed in the library's own tests.

use crate::support::*;
use serde_json::Value;

/// The stand-in hosts have no programs and no enabled timers.
const ON_A_BARE_HOST: &str = "--ignore missing-program,missing-directory,timer-not-enabled";

/// Each case where the verdict differs from the recorded outcome. The snapshots hold the known ones.
fn disagreements(family: &str, lint: impl Fn(&Value) -> Option<Vec<String>>) -> String {
    let cases = cases(&format!("files/{family}"));
    let comparable = cases
        .iter()
        .filter(|case| case["link"].is_null() && case["outcome_by_version"].is_null());
    let differing = comparable.filter_map(|case| {
        let mut faults = lint(case)?;
        faults.dedup();
        let id = text(&case["id"]);
        let outcome = text(&case["outcome"]);
        (faults.is_empty() != (outcome == "ok"))
            .then(|| format!("{id}: {outcome}, but {faults:?}\n"))
    });
    differing.collect()
}

#[test]
fn crontabs_get_the_verdict_of_their_daemon() {
    let passwd = "root:x:0:0::/home/root:/bin/sh\nalice:x:1500:1500::/home/alice:/bin/sh\n\
                  nohome:x:1501:1501::/nonexistent:/bin/sh\n";
    insta::assert_snapshot!(disagreements("cron", |case| {
        let [dialect, kind, name] = ["dialect", "kind", "name"].map(|key| text(&case[key]));
        // Giving a file to another user needs root.
        if case["owner"] == "alice" || (kind == "user" && name == "alice" && dialect != "busybox") {
            return None;
        }
        let place = match (kind, dialect) {
            ("user", "cronie") => format!("var/spool/cron/{name}"),
            ("user", _) => format!("var/spool/cron/crontabs/{name}"),
            ("system", _) => "etc/crontab".into(),
            ("anacrontab", _) => "etc/anacrontab".into(),
            _ => format!("etc/{kind}/{name}"),
        };
        let content = text(&case["text"]);
        let bytes = if case["encoding"].is_null() {
            content.into()
        } else {
            Vec::from_iter(content.chars().map(|c| c as u8))
        };
        let tree = Tree::of([(place.as_str(), bytes), ("etc/passwd", passwd.into())]);
        tree.chmod(&place, octal(text(&case["mode"])));
        Some(tree.faults(&format!(
            "--root . --dialect {dialect} --tz UTC {ON_A_BARE_HOST}"
        )))
    }));
}

#[test]
fn units_get_the_verdict_of_systemd() {
    let place = |name: &str| {
        if ["etc/", "run/", "usr/"]
            .iter()
            .any(|top| name.starts_with(top))
        {
            name.to_owned()
        } else {
            format!("etc/systemd/system/{name}")
        }
    };
    insta::assert_snapshot!(disagreements("systemd", |case| {
        let (tree, unit) = (
            Tree::of(pairs(&case["files"]).map(|(name, text)| (place(name), text))),
            text(&case["unit"]),
        );
        pairs(&case["symlinks"]).for_each(|(name, target)| tree.link(&place(name), target));
        if let Some((template, _)) = unit.split_once('@').filter(|_| !unit.contains("@.")) {
            tree.link(
                &place(&format!("timers.target.wants/{unit}")),
                &format!("../{template}@.timer"),
            );
        }
        Some(tree.faults(&format!("--root . --tz UTC {ON_A_BARE_HOST}")))
    }));
}

#[test]
fn manifests_get_the_verdict_of_the_api_server() {
    insta::assert_snapshot!(disagreements("kubernetes", |case| {
        let content = text(&case["text"]);
        let name = if content
            .trim_start_matches(['\u{feff}', ' ', '\n'])
            .starts_with('{')
        {
            "job.json"
        } else {
            "job.yaml"
        };
        Some(Tree::of([(name, content)]).faults(name))
    }));
}

#[test]
fn incidents_are_caught_and_their_repairs_pass() {
    let verdict = |case: &Value| {
        let daemon =
            Some(text(&case["scheduler"])).filter(|name| matches!(*name, "cronie" | "busybox"));
        let zone = case["zone"].as_str().unwrap_or("UTC");
        let root = if case["modes"].is_null() {
            ""
        } else {
            "--root ."
        };
        let flags = format!(
            "--dialect {} --tz {zone} {root} {ON_A_BARE_HOST}",
            daemon.unwrap_or("debian")
        );
        let [broken, fixed] =
            [("broken", "modes"), ("fixed", "fixed_modes")].map(|(side, modes)| {
                let tree = Tree::of(pairs(&case[side]));
                pairs(&case[modes]).for_each(|(path, mode)| tree.chmod(path, octal(mode)));
                tree.json(&flags)["findings"].take()
            });
        assert!(
            column(&fixed, "severity")
                .iter()
                .all(|severity| severity == "note"),
            "{}: {fixed}",
            case["id"]
        );
        let mut new = column(&broken, "rule");
        for rule in column(&fixed, "rule") {
            new.iter()
                .position(|other| *other == rule)
                .map(|at| new.remove(at));
        }
        format!(
            "{}: {}\n",
            text(&case["id"]),
            if new.is_empty() {
                "NOT CAUGHT".into()
            } else {
                new.join(", ")
            }
        )
    };
    insta::assert_snapshot!(cases("incidents").iter().map(verdict).collect::<String>());
}
