//! Every rule against its hits and near misses in `tests/corpus/rules`, and against its own documentation.

use crate::support::*;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::Write;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Corpus {
    hit: Vec<Case>,
    miss: Vec<Case>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    args: String,
    modes: BTreeMap<String, u32>,
    files: BTreeMap<String, String>,
}

impl Case {
    fn findings(&self, rule: &str) -> Vec<Value> {
        let tree = Tree::of(&self.files);
        for (path, mode) in self.modes.iter() {
            tree.chmod(path, *mode);
        }
        let report = tree.json(&self.args);
        let findings = items(&report["findings"]);
        assert!(
            !items(&report["jobs"]).is_empty() || !findings.is_empty(),
            "nothing was checked in {self:?}"
        );
        findings
            .iter()
            .filter(|finding| finding["rule"] == rule)
            .cloned()
            .collect()
    }
}

fn rules() -> Vec<Value> {
    items(
        &answer(
            program(PROJECT.as_ref()).args(["rule", "--format", "json"]),
            "",
        )
        .json()["rules"],
    )
    .to_vec()
}

#[test]
fn hits_are_reported_and_near_misses_are_not() {
    let mut said = String::new();
    let mut wrong = Vec::new();
    for rule in rules() {
        let id = text(&rule["id"]);
        let file =
            std::fs::read_to_string(format!("{PROJECT}/tests/corpus/rules/{id}.toml")).unwrap();
        let corpus: Corpus = toml::from_str(&file).unwrap();
        for case in &corpus.hit {
            let findings = case.findings(id);
            wrong.extend(findings.is_empty().then(|| format!("{id} misses {case:?}")));
            for it in findings {
                let [severity, path, message] =
                    ["severity", "path", "message"].map(|key| text(&it[key]));
                writeln!(
                    said,
                    "{severity}[{id}] {path}:{}:{}: {message}",
                    it["line"], it["column"]
                )
                .unwrap();
                writeln!(said, "    {}", text(&it["help"])).unwrap();
            }
        }
        let alarms = corpus
            .miss
            .iter()
            .filter(|case| !case.findings(id).is_empty());
        wrong.extend(alarms.map(|case| format!("{id} reports {case:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    insta::assert_snapshot!(said);
}

/// The examples of host rules describe a host in words, so the corpus alone covers those.
#[test]
fn documented_examples_behave_as_documented() {
    let mut wrong = Vec::new();
    for rule in rules().iter().filter(|rule| rule["group"] != "host") {
        let id = text(&rule["id"]);
        let file = text(&rule["file"]);
        let case = |file: &str, content: &Value| {
            let unit_files = [("job.timer", TIMER), ("job.service", SERVICE)];
            let is_unit = file.contains(".timer") || file.ends_with(".service");
            let files = unit_files
                .into_iter()
                .filter(|_| is_unit)
                .chain([(file, text(content))]);
            let files = files.chain(
                rule["beside"]
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(path, content)| (path.as_str(), text(content))),
            );
            let args = if rule["strict"] == true {
                "--profile strict"
            } else {
                ""
            }
            .into();
            Case {
                args,
                files: files
                    .map(|(path, text)| (path.into(), text.into()))
                    .collect(),
                ..Case::default()
            }
        };
        wrong.extend(
            case(file, &rule["bad"])
                .findings(id)
                .is_empty()
                .then(|| format!("{id} misses its example")),
        );
        let good = case(rule["renamed"].as_str().unwrap_or(file), &rule["good"]);
        let faults = Tree::of(&good.files).faults("");
        let is_clean = good.findings(id).is_empty() && faults.is_empty();
        wrong.extend((!is_clean).then(|| format!("the repair for {id} is reported: {faults:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
