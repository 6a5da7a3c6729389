//! A folder imports only from those before it.

use crate::support::*;

const ORDER: [&str; 12] = [
    "text",
    "schedule",
    "lang",
    "model",
    "read",
    "check",
    "answer",
    "report",
    "run",
    "server",
    "cli",
    "self_tests",
];

#[test]
fn no_import_goes_against_the_order() {
    let (source, mut wrong) = (format!("{PROJECT}/src"), Vec::new());
    let rank = |layer: &str| ORDER.iter().position(|known| *known == layer);
    for entry in walkdir::WalkDir::new(&source)
        .min_depth(2)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension() == Some("rs".as_ref()))
    {
        let path = entry
            .path()
            .strip_prefix(&source)
            .unwrap()
            .to_str()
            .unwrap();
        let own = rank(path.split('/').next().unwrap())
            .unwrap_or_else(|| panic!("{path} is in no layer"));
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod ").next().unwrap();
        for rest in code.split("crate::").skip(1) {
            let layer = rest
                .split(|c: char| !c.is_ascii_lowercase() && c != '_')
                .next()
                .unwrap();
            wrong.extend(
                rank(layer)
                    .is_none_or(|other| other > own)
                    .then(|| format!("{path} imports `{layer}`")),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
