//! Regular expressions, each built once for the whole run.

use super::Machine;
use regex_automata::meta::Regex;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// Building a pattern takes about as long as this many steps.
const COST: usize = 200;
const MOST_KEPT: usize = 1_000;

static BUILT: Mutex<BTreeMap<String, Option<Arc<Regex>>>> = Mutex::new(BTreeMap::new());

impl Machine {
    /// Each evaluation pays for a pattern once, whoever built it, so that its budget does not depend on the others.
    pub fn regex(&mut self, pattern: &str) -> Option<Arc<Regex>> {
        let is_new = !self.patterns.contains(pattern) && self.patterns.insert(pattern.into());
        self.budget
            .steps(if is_new { COST } else { 1 })
            .then_some(())?;
        let built = || BUILT.lock().unwrap_or_else(|poison| poison.into_inner());
        if let Some(known) = built().get(pattern) {
            return known.clone();
        }
        // These classes are ASCII in Go and Ruby, and far cheaper so.
        let classes = [
            (r"\w", "[[:word:]]"),
            (r"\W", "[[:^word:]]"),
            (r"\d", "[[:digit:]]"),
            (r"\s", "[[:space:]]"),
            (r"\Z", "$"),
        ];
        let plain = pattern.split(r"\\").map(|part| {
            classes
                .iter()
                .fold(part.to_owned(), |part, (old, new)| part.replace(old, new))
        });
        let limits = Regex::config().nfa_size_limit(Some(100_000));
        let regex = Regex::builder()
            .configure(limits)
            .build(&Vec::from_iter(plain).join(r"\\"))
            .ok()
            .map(Arc::new);
        let mut built = built();
        if built.len() < MOST_KEPT {
            built.insert(pattern.into(), regex.clone());
        }
        regex
    }
}
