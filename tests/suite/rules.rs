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
pub struct Case {
    pub args: String,
    pub modes: BTreeMap<String, u32>,
    pub files: BTreeMap<String, String>,
}

impl Case {
    pub fn findings(&self, rule: &str) -> Vec<Value> {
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

/// Fails if a hit draws nothing or a near miss draws something, and returns what is said of the hits.
fn said_of_corpus(id: &str) -> String {
    let file = std::fs::read_to_string(format!("{PROJECT}/tests/corpus/rules/{id}.toml")).unwrap();
    let corpus: Corpus = toml::from_str(&file).unwrap();
    let mut said = String::new();
    let mut wrong = Vec::new();
    for case in &corpus.hit {
        let findings = case.findings(id);
        if findings.is_empty() {
            wrong.push(format!("{id} misses {case:?}"));
        }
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
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    said
}

macro_rules! a_test_for_each {
    ($($rule:ident)+) => {
        const TESTED: &[&str] = &[$(stringify!($rule)),+];
        $(#[test]
        fn $rule() {
            let id = stringify!($rule).replace('_', "-");
            insta::with_settings!({ snapshot_path => "snapshots/rules", prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(id.clone(), said_of_corpus(&id));
            });
        })+
    };
}

a_test_for_each! {
    ansible_name_collision appended_on_each_start background_work_killed backup_file_runs bashism
    behind_service broken_script carriage_return coarse_accuracy comment_mismatch daemon_not_running
    day_rule_dialect day_rule_or deadline_too_short delay_exceeds_period discarded_output
    download_to_shell drop_in_surprise dst_window duplicate_job empty_input empty_window
    file_permissions files_pile_up fires_once held_volume ignored_file_name ignored_setting
    ineffective_time_zone invalid_assignment invalid_declaration invalid_line invalid_manifest
    invalid_schedule invalid_time_zone invalid_unit invisible_character line_too_long lock_collision
    mangled_command masked_failure misdirected_output misnamed_program misplaced_field
    misread_assignment misread_declaration misread_schedule misread_yaml missing_alert
    missing_catch_up missing_deadline missing_directory missing_final_newline missing_jitter
    missing_lock missing_mailer missing_object missing_program missing_pull_secret missing_service
    missing_shebang missing_time_zone missing_timeout missing_user mounted_crontab needs_desktop
    needs_terminal never_runs no_first_trigger no_shell not_on_path reboot_in_container
    refused_account relative_path runtime_exceeds_period same_second_start sandbox_blocks_output
    secret_in_command shell_syntax sidecar_never_exits skips_months step_too_large stray_user
    suspended timer_not_enabled timer_not_installed timer_skips_runs timer_stalls
    timer_starts_service unescaped_percent uneven_step unit_stays_active unknown_key unknown_user
    unlisted_schedule unquoted_metacharacter unreadable_input unsafe_lock unset_variable
    unused_suppression unused_value vanishing_argument wildcard_day wildcard_minute wrapper_misuse
    writable_program zone_rules_changed zone_without_data
    closed_window missing_owner missing_reason too_frequent
}

#[test]
fn every_rule_has_its_test() {
    for rule in rules() {
        let name = text(&rule["id"]).replace('-', "_");
        assert!(TESTED.contains(&name.as_str()), "{name}");
    }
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
            let unit_files = if is_unit { &unit_files[..] } else { &[] };
            let files = unit_files.iter().copied().chain([(file, text(content))]);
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
