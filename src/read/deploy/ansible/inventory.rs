//! Hosts, their groups, and the variables that an inventory gives them.

use super::variables::Layer;
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::text::{Traced, path};
use std::collections::{BTreeMap, BTreeSet};

/// One directory with host lists, `group_vars` or `host_vars`.
#[derive(Default)]
struct Source {
    /// The groups that directly hold each host or group.
    parents: BTreeMap<String, Vec<String>>,
    hosts: BTreeSet<String>,
    variables: BTreeMap<String, Vec<Layer>>,
}

#[derive(Default)]
pub struct Inventory {
    /// Each host's name, groups and variables.
    hosts: Vec<(String, Vec<String>, Vec<Layer>)>,
    sources: Vec<Source>,
}

impl Inventory {
    pub fn of(project: ProjectFiles, project_root: &str) -> Inventory {
        let mut sources = BTreeMap::<&str, Source>::new();
        for file in project.tree.below(project_root) {
            let name = project.tree.path(file);
            // A test scenario has hosts of its own.
            if name[project_root.len()..].contains("/molecule/") {
                continue;
            }
            let variables = name
                .split_once("/group_vars/")
                .or_else(|| name.split_once("/host_vars/"));
            let is_list = matches!(path::stem(name), "hosts" | "inventory")
                || path::ancestors(&name[project_root.len()..])
                    .any(|directory| matches!(path::name(directory), "inventory" | "inventories"));
            if let Some((directory, rest)) = variables {
                let owner = rest
                    .split('/')
                    .next()
                    .unwrap_or(rest)
                    .trim_end_matches(".yml")
                    .trim_end_matches(".yaml");
                sources
                    .entry(directory)
                    .or_default()
                    .variables
                    .entry(owner.into())
                    .or_default()
                    .push(Layer::File(file));
            } else if is_list && !name.contains("/roles/") {
                sources
                    .entry(path::parent(name))
                    .or_default()
                    .read(project, file);
            }
        }
        let mut inventory = Inventory {
            sources: sources.into_values().collect(),
            hosts: Vec::new(),
        };
        for source in &inventory.sources {
            for host in &source.hosts {
                let groups = source.groups_of(host);
                inventory.hosts.push((
                    host.clone(),
                    groups.clone(),
                    inventory.layers(Some(source), &groups),
                ));
            }
        }
        inventory
    }

    /// `owners` are groups and perhaps a host, weakest first. Variables beside the playbooks apply to every inventory.
    fn layers(&self, own: Option<&Source>, owners: &[String]) -> Vec<Layer> {
        let shared = self.sources.iter().filter(|source| source.hosts.is_empty());
        let sources = Vec::from_iter(own.into_iter().chain(shared));
        let is_host = |owner: &String| own.is_some_and(|source| source.hosts.contains(owner));
        let mut layers = Vec::new();
        for owner in owners {
            for layer in sources
                .iter()
                .filter_map(|source| source.variables.get(owner))
                .flatten()
            {
                layers.push((
                    (is_host(owner), matches!(layer, Layer::File(_))),
                    layer.clone(),
                ));
            }
        }
        // What the inventory file says about any group is weaker than all of `group_vars`.
        layers.sort_by_key(|(strength, _)| *strength);
        layers.into_iter().map(|(_, layer)| layer).collect()
    }

    /// The hosts that a play's pattern names. Without any, one nameless host stands for the groups in the pattern.
    pub fn hosts(&self, pattern: &str) -> Vec<(&str, Vec<Layer>)> {
        let terms = Vec::from_iter(
            pattern
                .split([':', ','])
                .map(str::trim)
                .filter(|term| !term.is_empty()),
        );
        let has = |groups: &[String], term: &str| {
            groups
                .iter()
                .any(|group| group == term || (term.contains('*') && path::matches(term, group)))
        };
        let is_named = |groups: &[String]| {
            terms
                .iter()
                .fold(false, |is_named, term| match term.split_at_checked(1) {
                    Some(("!", term)) => is_named && !has(groups, term),
                    Some(("&", term)) => is_named && has(groups, term),
                    _ => is_named || has(groups, term),
                })
        };
        let mut hosts = Vec::from_iter(
            self.hosts
                .iter()
                .filter(|(_, groups, _)| is_named(groups))
                .map(|(name, _, layers)| (name.as_str(), layers.clone())),
        );
        let groups = Vec::from_iter(
            ["all"]
                .iter()
                .chain(terms.first())
                .map(|group| group.to_string()),
        );
        if hosts.is_empty() {
            hosts.push({
                (
                    "",
                    self.layers(
                        self.sources.iter().find(|source| !source.hosts.is_empty()),
                        &groups,
                    ),
                )
            });
        }
        hosts
    }
}

impl Source {
    /// From `all` down to the host itself.
    fn groups_of(&self, host: &str) -> Vec<String> {
        let mut groups = vec![host.to_owned()];
        let mut next = 0;
        while let Some(member) = groups.get(next) {
            let new = Vec::from_iter(
                self.parents
                    .get(member)
                    .into_iter()
                    .flatten()
                    .filter(|group| !groups.contains(group) && *group != "all")
                    .cloned(),
            );
            groups.extend(BTreeSet::from_iter(new).into_iter().rev());
            next += 1;
        }
        // The group further from `all` wins, and names break ties.
        groups[1..]
            .sort_by_cached_key(|group| std::cmp::Reverse((self.depth(group), group.clone())));
        groups.push("all".into());
        groups.reverse();
        groups
    }

    /// The length of the longest way up to `all`.
    fn depth(&self, group: &str) -> usize {
        /// It ends the count for groups that hold each other.
        const DEEPEST: usize = 32;
        let mut level = BTreeSet::from([group]);
        for depth in 0..DEEPEST {
            let parents = level
                .iter()
                .filter_map(|member| self.parents.get(*member))
                .flatten();
            level = parents
                .map(String::as_str)
                .filter(|parent| *parent != "all")
                .collect();
            if level.is_empty() {
                return depth;
            }
        }
        DEEPEST
    }

    fn read(&mut self, project: ProjectFiles, file: FileId) {
        if super::is_yaml(project.tree.path(file)) {
            return self.read_groups(&super::plays::parse(project, file));
        }
        let text = project.traced(file);
        let mut section = ("all", "");
        for line in text
            .as_str()
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        {
            let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match (
                line.strip_prefix('[')
                    .and_then(|line| line.strip_suffix(']')),
                section,
            ) {
                (Some(header), _) => section = header.split_once(':').unwrap_or((header, "")),
                (None, (group, "vars")) => self.add_variables(group, assignments(&text, [line])),
                (None, (group, kind)) => {
                    for member in in_range(first) {
                        self.add_member(group, &member, kind.is_empty());
                        self.add_variables(&member, assignments(&text, rest.split_whitespace()));
                    }
                }
            }
        }
    }

    fn read_groups(&mut self, root: &Value) {
        let mut waiting = root.entries();
        for _ in 0..100_000 {
            let Some((group, body)) = waiting.pop() else {
                return;
            };
            self.add_variables(group.as_str(), body.get("vars"));
            for (host, variables) in body.get("hosts").entries() {
                for host in in_range(host.as_str()) {
                    self.add_member(group.as_str(), &host, true);
                    self.add_variables(&host, variables.clone());
                }
            }
            for (child, _) in body.get("children").entries().iter() {
                self.add_member(group.as_str(), child.as_str(), false);
            }
            waiting.extend(body.get("children").entries());
        }
    }

    fn add_member(&mut self, group: &str, member: &str, is_host: bool) {
        self.parents
            .entry(member.into())
            .or_default()
            .push(group.into());
        if is_host {
            self.hosts.insert(member.into());
        }
    }

    /// They are weaker than those in `group_vars` and `host_vars`.
    fn add_variables(&mut self, owner: &str, variables: Value) {
        if variables.is_filled() == Some(true) {
            self.variables
                .entry(owner.into())
                .or_default()
                .insert(0, Layer::Inline(variables));
        }
    }
}

fn assignments<'t>(text: &Traced, words: impl IntoIterator<Item = &'t str>) -> Value {
    let value = |written: &str| {
        let written = text.part(written.trim());
        Some(value::parse(&written, Flavor::Python))
            .filter(|value| !value.is_null() && value.length() != Some(0))
            .unwrap_or(written.into())
    };
    Value::Map(Map::of(
        words
            .into_iter()
            .filter_map(|word| word.split_once('='))
            .map(|(name, written)| (name.trim(), value(written))),
    ))
}

/// The hosts that `web[01:20]` or `db-[a:c]` stands for. Any other name stands for itself.
fn in_range(pattern: &str) -> Vec<String> {
    /// A longer range is taken as one host.
    const LONGEST: u32 = 1_000;
    let expanded = || {
        let (head, rest) = pattern.split_once('[')?;
        let (range, tail) = rest.split_once(']')?;
        let (first, last) = range.split_once(':')?;
        let (last, step) = last.split_once(':').unwrap_or((last, "1"));
        let step = step.parse().ok().filter(|step| *step > 0)?;
        let width = first.len();
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(first), Ok(last)) if last.saturating_sub(first) < LONGEST => Some(Vec::from_iter(
                (first..=last)
                    .step_by(step)
                    .map(|number| format!("{head}{number:0width$}{tail}")),
            )),
            (Err(_), Err(_)) => {
                let letter =
                    |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
                Some(
                    (letter(first)?..=letter(last)?)
                        .step_by(step)
                        .map(|letter| format!("{head}{letter}{tail}"))
                        .collect(),
                )
            }
            _ => None,
        }
    };
    expanded().unwrap_or_else(|| vec![pattern.into()])
}
