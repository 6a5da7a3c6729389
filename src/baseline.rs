//! Findings that a team has accepted. They are keyed on content, so moving a line changes nothing.

use crate::discover::filter::absolute;
use crate::error::{Error, Result};
use crate::model::{Finding, Run};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Relative to the baseline file, so the working directory does not matter.
    path: String,
    rule: String,
    fingerprint: String,
}

/// A digest of the rule and the words of the line. It holds no text, since a command may carry a secret.
pub fn fingerprint(run: Run, finding: &Finding) -> String {
    let source = run.source(finding.span.file);
    let line = source.slice(source.lines_around(finding.span.before()));
    format!("{:016x}", crate::digest::of_parts([finding.rule].into_iter().chain(line.split_ascii_whitespace())))
}

pub struct Baseline<'a> {
    pub file: &'a Path,
    /// The working directory.
    pub directory: &'a Path,
}

impl Baseline<'_> {
    fn key(&self, run: Run, finding: &Finding) -> Key {
        let input = run.input(finding.span.file);
        let (base, path) =
            (absolute(self.directory, &self.file.join("..")), absolute(self.directory, Path::new(&input.source.path)));
        let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = base.components().skip(shared).map(|_| std::path::Component::ParentDir);
        let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
        let path = input.live_path.clone().unwrap_or_else(|| relative.to_string_lossy().into_owned());
        Key { path, rule: finding.rule.into(), fingerprint: fingerprint(run, finding) }
    }

    pub fn write(&self, run: Run, findings: &[Finding]) -> Result<()> {
        let mut counts = BTreeMap::new();
        findings.iter().for_each(|finding| *counts.entry(self.key(run, finding)).or_default() += 1);
        let stored = Stored {
            version: VERSION,
            findings: counts.into_iter().map(|(key, count)| Entry { key, count }).collect(),
        };
        let mut bytes = Vec::new();
        crate::report::json::document(&mut bytes, &stored)?;
        crate::fix::replace_file(self.file, &bytes).map_err(|cause| Error::file("write", self.file, cause))
    }

    /// Removes the accepted findings, and says how many there were.
    pub fn apply(&self, run: Run, findings: &mut Vec<Finding>) -> Result<usize> {
        let text = crate::discover::read::text(self.file).map_err(|cause| Error::file("read", self.file, cause))?;
        let invalid = |cause: String| {
            Error::new(
                "baseline",
                format!("{} is not a baseline that this release reads: {cause}", self.file.display()),
            )
        };
        let document: serde_json::Value = serde_json::from_str(&text).map_err(|cause| invalid(cause.to_string()))?;
        if document["version"] != VERSION {
            return Err(invalid(format!("its format version is {}, not {VERSION}", document["version"])));
        }
        let stored: Stored = serde_json::from_value(document).map_err(|cause| invalid(cause.to_string()))?;
        let mut left: BTreeMap<_, _> = stored.findings.into_iter().map(|entry| (entry.key, entry.count)).collect();
        let before = findings.len();
        findings.retain(|finding| {
            left.get_mut(&self.key(run, finding)).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        });
        Ok(before - findings.len())
    }
}
