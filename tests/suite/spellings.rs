//! Each rule is a whole idea: it knows other spellings of its fault, and passes what only looks like it.

use crate::rules::Case;
use crate::support::*;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spellings {
    frame: String,
    hits: Vec<String>,
    misses: Vec<String>,
}

fn table<T: serde::de::DeserializeOwned>(name: &str) -> BTreeMap<String, T> {
    let file = format!("{PROJECT}/tests/corpus/spellings/{name}.toml");
    toml::from_str(&std::fs::read_to_string(file).unwrap()).unwrap()
}

fn filled(frame: &Case, spelling: &str) -> Case {
    let (first, second) = spelling.split_once(" ‖ ").unwrap_or((spelling, ""));
    let fill = |text: &String| text.replace("§1", first).replace("§2", second);
    Case {
        args: frame.args.clone(),
        modes: frame.modes.clone(),
        files: frame
            .files
            .iter()
            .map(|(path, text)| (fill(path), fill(text)))
            .collect(),
    }
}

fn judge(group: &str) {
    let frames = table::<Case>("frames");
    let mut wrong = Vec::new();
    for (rule, spellings) in table::<Spellings>(group) {
        let speaks = |spelling: &&String| {
            let case = filled(&frames[&spellings.frame], spelling);
            !case.findings(&rule).is_empty()
        };
        let missed = spellings.hits.iter().filter(|hit| !speaks(hit));
        wrong.extend(missed.map(|hit| format!("{rule} misses {hit:?}")));
        let flagged = spellings.misses.iter().filter(speaks);
        wrong.extend(flagged.map(|miss| format!("{rule} flags {miss:?}")));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

macro_rules! groups {
    ($($group:ident)*) => {$(
        #[test]
        fn $group() {
            judge(stringify!($group));
        }
    )*};
}

groups!(commands schedules crontabs units manifests deployed hosts surroundings);
