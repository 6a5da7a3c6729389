//! What a release offered or stored still works.

use crate::support::*;
use serde_json::Value;

fn has_key(value: &Value, path: &[&str]) -> bool {
    match (value, path.split_first()) {
        (_, None) => true,
        (Value::Array(items), _) => items.iter().any(|item| has_key(item, path)),
        (_, Some((key, rest))) => value.get(key).is_some_and(|inner| has_key(inner, rest)),
    }
}

#[test]
fn the_flags_rules_keys_and_stored_files_of_c608b64_work() {
    let release: Value =
        serde_json::from_str(include_str!("../corpus/stored/release-c608b64.json")).unwrap();
    let tree = Tree::of(pairs(&release["files"]));
    let call = |arguments: Vec<&str>| answer(program(tree.root()).args(arguments), "");
    for (command, flags) in release["flags"].as_object().unwrap() {
        let help = call(vec![command, "--help"]).out;
        assert!(
            items(flags).iter().all(|flag| help.contains(text(flag))),
            "{command}"
        );
    }
    for rule in items(&release["rules"]).iter() {
        assert_eq!(call(vec!["rule", text(rule)]).status, 0, "{rule}");
    }
    for recorded in items(&release["calls"]) {
        let answer = call(items(&recorded["args"]).iter().map(text).collect());
        assert_eq!(recorded["status"], answer.status, "{}", recorded["args"]);
        let lost = items(&recorded["keys"]).iter().find(|key| {
            !has_key(
                &answer.json(),
                &Vec::from_iter(text(key).split('.').skip(1)),
            )
        });
        assert_eq!(lost, None, "{}", recorded["args"]);
    }
}
