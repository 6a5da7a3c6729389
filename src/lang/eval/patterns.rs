//! Regular expressions, each built once for the whole run.

use super::Machine;
use regex_automata::meta::Regex;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// Building a pattern takes about as long as this many steps.
const COST: usize = 200;
const MOST_KEPT: usize = 1_000;
const LARGEST_AUTOMATON: usize = 100_000;

/// These classes are ASCII in Go and Ruby, and far cheaper so.
const CLASSES: [(&str, &str); 5] = [
    (r"\w", "[[:word:]]"),
    (r"\W", "[[:^word:]]"),
    (r"\d", "[[:digit:]]"),
    (r"\s", "[[:space:]]"),
    (r"\Z", r"\z"),
];

static BUILT: Mutex<BTreeMap<String, Option<Arc<Regex>>>> = Mutex::new(BTreeMap::new());

impl Machine {
    /// Each evaluation pays for a pattern once, whoever built it, so that its budget does not depend on the others.
    pub fn regex(&mut self, pattern: &str) -> Option<Arc<Regex>> {
        let is_new = !self.patterns.contains(pattern) && self.patterns.insert(pattern.into());
        if !self.budget.steps(if is_new { COST } else { 1 }) {
            return None;
        }
        let built = || BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = built().get(pattern) {
            return known.clone();
        }
        let regex = build(pattern).map(Arc::new);
        let mut built = built();
        if built.len() < MOST_KEPT {
            built.insert(pattern.into(), regex.clone());
        }
        regex
    }
}

fn build(pattern: &str) -> Option<Regex> {
    let with_ascii_classes = |part: &str| {
        CLASSES
            .iter()
            .fold(part.to_owned(), |part, (old, new)| part.replace(old, new))
    };
    let parts = Vec::from_iter(pattern.split(r"\\").map(with_ascii_classes));
    let limits = Regex::config().nfa_size_limit(Some(LARGEST_AUTOMATON));
    Regex::builder()
        .configure(limits)
        .build(&parts.join(r"\\"))
        .ok()
}
