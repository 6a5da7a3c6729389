//! Over the whole corpus of rules: an edit that means nothing to any scheduler changes no finding.

use crate::support::*;
use serde::Deserialize;
use std::collections::BTreeMap;

/// Words that would matter as code.
const COMMENT: &str = "# pretty tty TERM DISPLAY BASH extglob apt apk grep flock pipefail crond supercronic quitquitquit\n";
const BYSTANDERS: [(&str, &str); 3] = [
    ("elsewhere/extra.repo", "[extra]\nname=extra\n"),
    ("elsewhere/sources.list", "deb file:/srv stable main\n"),
    ("elsewhere/notes.txt", "nothing to see\n"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    args: String,
    modes: BTreeMap<String, u32>,
    files: BTreeMap<String, String>,
}

#[test]
fn comments_and_unrelated_files_change_no_finding() {
    let mut wrong = Vec::new();
    for entry in std::fs::read_dir(format!("{PROJECT}/tests/corpus/rules")).unwrap() {
        let file = entry.unwrap().path();
        let corpus: BTreeMap<String, Vec<Case>> =
            toml::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
        for case in corpus
            .values()
            .flatten()
            .filter(|case| !case.args.contains("--root"))
        {
            let tree = Tree::of(&case.files);
            for (path, mode) in &case.modes {
                tree.chmod(path, *mode);
            }
            let before = findings(&tree, &case.args);
            for (path, content) in BYSTANDERS {
                tree.write(path, content);
            }
            for (path, content) in case
                .files
                .iter()
                .filter(|(path, content)| takes_comment(path, content))
            {
                tree.write(path, format!("{content}{COMMENT}"));
            }
            for (path, mode) in &case.modes {
                tree.chmod(path, *mode);
            }
            if findings(&tree, &case.args) != before {
                wrong.push(format!("{}: {:?}", file.display(), case.files));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn takes_comment(path: &str, content: &str) -> bool {
    let is_code = content.starts_with("#!")
        || path.ends_with(".yaml")
        || path.ends_with(".yml")
        || path.ends_with("Dockerfile");
    is_code && content.ends_with('\n')
}

fn findings(tree: &Tree, args: &str) -> Vec<String> {
    let report = tree.json(args);
    let all = items(&report["findings"]).iter();
    all.map(|finding| {
        format!(
            "{} {} {}",
            finding["rule"], finding["severity"], finding["path"]
        )
    })
    .collect()
}
