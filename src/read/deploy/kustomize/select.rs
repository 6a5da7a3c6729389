//! The selectors that choose the objects of a patch or a replacement.

use super::build::Object;
use crate::lang::Value;
use crate::text::budget::Budget;
use foldhash::HashMap;
use regex_automata::meta::Regex;

/// Building a regular expression takes about as long as this many steps.
const PATTERN_COST: usize = 200;
const LARGEST_PATTERN: usize = 100_000;

/// kustomize reads each field of a target as a regular expression for the whole value.
enum Pattern {
    Any,
    Exactly(String),
    Matching(Regex),
}

impl Pattern {
    fn of(written: &Value, budget: &mut Budget) -> Pattern {
        let Some(text) = written.as_str().filter(|text| !text.is_empty()) else {
            return Pattern::Any;
        };
        if !text.contains(['*', '|', '[', '(', '+', '?', '^', '\\']) || !budget.steps(PATTERN_COST)
        {
            return Pattern::Exactly(text.into());
        }
        let limits = Regex::config().nfa_size_limit(Some(LARGEST_PATTERN));
        match Regex::builder()
            .configure(limits)
            .build(&format!("^(?:{text})$"))
        {
            Ok(regex) => Pattern::Matching(regex),
            Err(_) => Pattern::Exactly(text.into()),
        }
    }

    fn matches(&self, value: &str) -> bool {
        match self {
            Pattern::Any => true,
            Pattern::Exactly(text) => text == value,
            Pattern::Matching(regex) => regex.is_match(value),
        }
    }
}

pub struct Selector {
    kind: Pattern,
    name: Pattern,
    group: Pattern,
    version: Pattern,
    namespace: Pattern,
    labels: String,
    annotations: String,
}

impl Selector {
    pub fn of(written: &Value, budget: &mut Budget) -> Selector {
        let mut pattern = |key: &str| Pattern::of(&written.get(key), budget);
        Selector {
            kind: pattern("kind"),
            name: pattern("name"),
            group: pattern("group"),
            version: pattern("version"),
            namespace: pattern("namespace"),
            labels: written.string_at("labelSelector"),
            annotations: written.string_at("annotationSelector"),
        }
    }

    pub fn selects(&self, object: &Object) -> bool {
        if object.is_deleted || !self.kind.matches(&object.value.string_at("kind")) {
            return false;
        }
        let api = object.value.string_at("apiVersion");
        let (group, version) = api.split_once('/').unwrap_or(("", &api));
        let namespace = object.value.string_at("metadata.namespace");
        object.names.iter().any(|name| self.name.matches(name))
            && self.group.matches(group)
            && self.version.matches(version)
            && (namespace.is_empty() || self.namespace.matches(&namespace))
            && meets_all(&self.labels, &object.value.at("metadata.labels"))
            && meets_all(&self.annotations, &object.value.at("metadata.annotations"))
    }
}

/// The positions of objects by each name that they have had. With it, a patch for each object takes linear time.
pub struct NameIndex(HashMap<String, Vec<usize>>);

impl NameIndex {
    pub fn of(objects: &[Object]) -> NameIndex {
        let mut index = NameIndex(HashMap::default());
        for (position, object) in objects.iter().enumerate() {
            for name in &object.names {
                index.add(name, position);
            }
        }
        index
    }

    pub fn add(&mut self, name: &str, position: usize) {
        let positions = self.0.entry(name.into()).or_default();
        if positions.last() != Some(&position) {
            positions.push(position);
        }
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The positions of the selected objects, in their order.
    pub fn select(
        &self,
        selector: &Selector,
        objects: &[Object],
        budget: &mut Budget,
    ) -> Vec<usize> {
        let mut positions = match &selector.name {
            Pattern::Exactly(name) => self.named(name).to_vec(),
            _ => (0..objects.len()).collect(),
        };
        if !budget.steps(1 + positions.len()) {
            return Vec::new();
        }
        positions.sort_unstable();
        positions.dedup();
        positions.retain(|position| selector.selects(&objects[*position]));
        positions
    }
}

fn meets_all(selector: &str, labels: &Value) -> bool {
    super::split_outside(selector, ',').all(|term| meets(term.trim(), labels))
}

fn meets(term: &str, labels: &Value) -> bool {
    let is = |key: &str, value: &str| {
        labels.get(key.trim()).text().as_str() == value.trim_start_matches('=').trim()
    };
    let is_among = |key: &str, set: &str| {
        set.trim_matches(['(', ')', ' '])
            .split(',')
            .any(|value| is(key, value))
    };
    if let Some((key, value)) = term.split_once("!=") {
        return !is(key, value);
    }
    if let Some((key, value)) = term.split_once('=') {
        return is(key, value);
    }
    if let Some((key, set)) = term.split_once(" notin ") {
        return !is_among(key, set);
    }
    if let Some((key, set)) = term.split_once(" in ") {
        return is_among(key, set);
    }
    match term.strip_prefix('!') {
        Some(key) => labels.get(key).is_null(),
        None => term.is_empty() || !labels.get(term).is_null(),
    }
}
