//! Which nodes get a class, as far as `node` definitions say so by name.

use super::environment::Environment;
use crate::lang::puppet::{Definition, Kind};
use std::collections::BTreeSet;

/// `None` if a pattern, the default node or anything outside the manifests may give it to others.
pub fn of(environment: &Environment, definition: &Definition) -> Option<Vec<String>> {
    if !environment.project.settings.traces_nodes {
        return None;
    }
    if definition.kind == Kind::Node {
        return names(&definition.name);
    }
    let mut nodes = Vec::new();
    let mut seen = BTreeSet::from([definition.name.clone()]);
    let mut waiting = vec![definition.name.clone()];
    while let Some(class) = waiting.pop() {
        let is_class = |text: &str| text.trim_start_matches(':') == class;
        let files = environment.files_naming(&class);
        let mut has_user = false;
        for file in files {
            let parsed = environment.parsed(*file);
            let manifest = parsed.as_ref().as_ref().ok()?;
            if manifest.top.any_text(&is_class) {
                return None;
            }
            for user in manifest
                .definitions
                .iter()
                .filter(|user| user.code.body.any_text(&is_class))
            {
                has_user = true;
                if user.kind == Kind::Node {
                    nodes.extend(names(&user.name)?);
                } else if seen.insert(user.name.clone()) {
                    waiting.push(user.name.clone());
                }
            }
        }
        if !has_user {
            return None;
        }
    }
    Some(nodes)
}

fn names(written: &str) -> Option<Vec<String>> {
    let names = written
        .split(',')
        .map(|name| name.trim().trim_matches(['"', '\'']));
    names
        .map(|name| (name != "default" && !name.starts_with('/')).then(|| name.into()))
        .collect()
}
