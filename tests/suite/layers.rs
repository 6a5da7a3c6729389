//! Each part of the code imports only from those before it.

use crate::support::*;

#[test]
fn no_import_goes_against_the_order_of_the_layers() {
    let order = [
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
    assert_eq!(against_the_order("", &order), [""; 0]);
}

#[test]
fn no_import_goes_against_the_order_in_read() {
    let order = [
        "mentions",
        "census",
        "host",
        "native",
        "discover",
        "deploy",
        "log",
        "state",
        "records",
        "snapshot",
        "remembered",
        "project",
    ];
    assert_eq!(against_the_order("read", &order), [""; 0]);
}

#[test]
fn no_import_goes_against_the_order_in_check() {
    let order = [
        "rule",
        "spelling",
        "placement",
        "suppressions",
        "shared",
        "reporter",
        "crowd",
        "rules",
        "work",
        "analysis",
        "baseline",
        "edit",
    ];
    assert_eq!(against_the_order("check", &order), [""; 0]);
}

/// `folder` lies in `src`, and `order` has each of its modules.
fn against_the_order(folder: &str, order: &[&str]) -> Vec<String> {
    let rank = |module: &str| order.iter().position(|known| *known == module);
    let mut wrong = Vec::new();
    for (path, code) in sources_below(folder) {
        let module = path.split(['/', '.']).next().unwrap();
        if matches!(module, "mod" | "lib" | "main") {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("{path} has no place in the order"));
        let depth = path.matches('/').count() + usize::from(!path.ends_with("mod.rs"));
        let absolute = format!("crate::{folder}::").replace("::::", "::");
        for prefix in [absolute, "super::".repeat(depth)] {
            let later = imported(&code, &prefix)
                .filter(|other| rank(other).is_some_and(|other| other > own));
            wrong.extend(later.map(|other| format!("{path} imports `{other}`")));
        }
    }
    wrong
}

/// The names that follow `prefix`, by themselves or in braces.
fn imported<'c>(code: &'c str, prefix: &str) -> impl Iterator<Item = &'c str> {
    let rests = Vec::from_iter(code.split(prefix).skip(1));
    rests.into_iter().flat_map(|rest| {
        let names = rest.strip_prefix('{').map_or(vec![rest], |list| {
            list.split('}').next().unwrap().split(',').collect()
        });
        names.into_iter().filter_map(|name| {
            name.trim_start()
                .split(|c: char| !c.is_ascii_lowercase() && c != '_')
                .next()
        })
    })
}

/// Each with its path in the folder, and without its tests.
fn sources_below(folder: &str) -> Vec<(String, String)> {
    let root = std::path::Path::new(PROJECT).join("src").join(folder);
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let read = |file: std::path::PathBuf| {
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod ").next().unwrap().to_owned();
        (
            file.strip_prefix(&root)
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned(),
            code,
        )
    };
    files
        .filter(|file| file.extension() == Some("rs".as_ref()))
        .map(read)
        .collect()
}
