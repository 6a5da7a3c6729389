//! Small inputs on which cronlint must agree with an outside program, and CronJobs that a real API server has judged.

use crate::support::*;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Probes {
    probe: Vec<Probe>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Probe {
    id: String,
    files: BTreeMap<String, String>,
    /// A line of `cron.d`, the tasks of a role, or the lines of a timer's `[Service]`.
    cron: Option<String>,
    tasks: Option<String>,
    service: Option<String>,
    /// `quiet` for no error or warning, `loud` for one, and `said` for any finding.
    want: String,
    rule: Option<String>,
    no_rule: Option<String>,
    /// A file that must be listed or named as skipped.
    accounted: Option<String>,
    /// What `list` says of the first job.
    job: BTreeMap<String, String>,
}

impl Probe {
    fn tree(&self) -> Tree {
        let tree = Tree::of(&self.files);
        if let Some(line) = &self.cron {
            tree.write("cron.d/a", format!("{line}\n"));
        }
        if let Some(tasks) = &self.tasks {
            tree.write("roles/a/tasks/main.yml", tasks);
        }
        if let Some(lines) = &self.service {
            tree.write("job.timer", TIMER);
            tree.write("job.service", format!("[Service]\nType=oneshot\n{lines}\n"));
        }
        tree
    }

    fn holds(&self) -> bool {
        const ARGUMENTS: &str = "--dialect debian --tz UTC";
        let tree = self.tree();
        let report = tree.json(ARGUMENTS);
        let rules = column(&report["findings"], "rule");
        let has = |rule: &String| rules.iter().any(|own| own == rule);
        let is_wanted = match self.want.as_str() {
            "quiet" => tree.faults(ARGUMENTS).is_empty(),
            "loud" => !tree.faults(ARGUMENTS).is_empty(),
            "said" => !rules.is_empty(),
            _ => true,
        };
        let is_listed = self
            .job
            .iter()
            .filter(|(key, _)| *key != "next")
            .all(|(key, value)| report["jobs"][0][key] == **value);
        let named = [
            column(&report["jobs"], "path"),
            column(&report["skipped"], "path"),
        ]
        .concat();
        let is_accounted = self
            .accounted
            .as_ref()
            .is_none_or(|file| named.iter().any(|path| path.ends_with(file)));
        is_accounted
            && is_wanted
            && is_listed
            && self.rule.as_ref().is_none_or(has)
            && !self.no_rule.as_ref().is_some_and(has)
    }
}

/// Those about a host need a whole system, and `host.rs` has their like.
#[test]
fn probes_get_their_verdict() {
    let mut wrong = Vec::new();
    for name in ["programs", "verdicts", "forms"] {
        let text = std::fs::read_to_string(format!(
            "{PROJECT}/tests/corpus/recorded/probes-{name}.toml"
        ))
        .unwrap();
        let probes = toml::from_str::<Probes>(&text).unwrap().probe.into_iter();
        wrong.extend(
            probes
                .filter(|probe| !probe.id.starts_with("host-") && !probe.holds())
                .map(|probe| probe.id),
        );
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn what_the_api_server_refuses_is_an_error_and_valid_manifests_are_none() {
    for case in cases("api-server") {
        let report = Tree::of([("job.yaml", text(&case["text"]))]).json("");
        let has_error = items(&report["findings"])
            .iter()
            .any(|finding| finding["severity"] == "error");
        if case["accepted"] == false || text(&case["id"]).starts_with("valid-") {
            assert_eq!(has_error, case["accepted"] == false, "{}", case["id"]);
        }
    }
}

#[test]
fn a_finding_that_needs_an_assumption_is_a_note_that_names_it() {
    let finding =
        |content: &str| Tree::of([("digest.cron", content)]).json("")["findings"][0].clone();
    let supposed = finding("17 5 * * * /opt/digest\n");
    assert_eq!(supposed["severity"], "note");
    assert!(text(&supposed["assumes"][0]).contains("cron.d"));
    assert!(text(&supposed["help"]).contains("kind=system"));
    let settled = finding("# cronlint: kind=system\n17 5 * * * /opt/digest\n");
    assert_eq!(settled["severity"], "error");
    assert!(items(&settled["assumes"]).is_empty());
}
