//! What is known of a rule apart from its code.

use crate::model::Severity;
use serde::{Deserialize, Serialize};

pub struct Rule {
    pub id: &'static str,
    pub group: &'static str,
    pub traits: Traits,
    pub(super) toml: &'static str,
}

/// The switches in `rules/ID.toml`, which the build turns into constants.
#[derive(Debug, Clone, Copy)]
pub struct Traits {
    /// It is advice that fits most jobs. It points at the declaration, and spares jobs that do not run.
    pub routine: bool,
    /// The strict profile makes its notes warnings.
    pub raised: bool,
    /// Whether it speaks depends on flags, the host or other files, so a comment that ignores it is never unused.
    pub situational: bool,
    /// It can find that a job cannot start, so it runs for every command and cannot be kept from deciding that.
    pub decides_fate: bool,
    /// What it says is true whoever reads the schedule.
    pub any_dialect: bool,
    /// A fix that makes it speak has broken the file.
    pub syntax: bool,
    /// The check of the review that it belongs to.
    pub heading: &'static str,
}

/// The content of `rules/ID.toml`.
#[derive(Debug, Deserialize, Serialize)]
pub struct Documentation {
    /// The highest severity that it reports in the default profile.
    pub severity: Severity,
    #[serde(default)]
    pub strict: bool,
    pub summary: String,
    pub why: String,
    /// The manuals and source files that its claims rest on.
    #[serde(default)]
    pub sources: Vec<String>,
    pub fix: Option<String>,
    /// The examples' file name.
    pub file: String,
    /// The accepted example's file name, where renaming is the repair.
    pub renamed: Option<String>,
    pub bad: String,
    pub good: String,
    /// Other files that both examples need.
    #[serde(default)]
    pub beside: std::collections::BTreeMap<String, String>,
}

impl Rule {
    pub fn documentation(&self) -> Documentation {
        toml::from_str(self.toml).expect("a test parses every embedded rule file")
    }
}
