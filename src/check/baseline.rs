//! Findings that a team has accepted. They are keyed on content, so moving a line changes nothing.

use crate::model::{Context, Finding, Span};
use crate::text::error::{Error, Result};
use crate::text::{digest, disk, path, staged};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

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
    /// For a crowd, how many starts it may have.
    count: usize,
}

#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Relative to the baseline file, so the working directory does not matter.
    path: String,
    rule: String,
    fingerprint: String,
}

/// A digest of the rule and the words of the line. It holds no text, since a command may carry a secret.
pub fn fingerprint(context: Context, rule: &str, span: Span) -> String {
    let source = context.source(span.file);
    let line = source.slice(source.lines_around(span.before()));
    format!(
        "{:016x}",
        digest::of_parts([rule].into_iter().chain(line.split_ascii_whitespace()))
    )
}

pub struct Baseline<'a> {
    pub file: &'a Path,
    pub context: Context<'a>,
}

/// What applying a baseline came to.
pub struct Applied {
    pub accepted: usize,
    /// The path and the rule of each entry that no finding matches any more.
    pub stale: Vec<(String, String)>,
}

impl Baseline<'_> {
    fn directory(&self) -> String {
        path::parent(&path::join(
            &self.context.tree.listing.working_directory,
            &self.file.to_string_lossy(),
        ))
        .into()
    }

    fn key(&self, finding: &Finding, span: Span) -> Key {
        let entry = self.context.tree.entry(span.file);
        let path = if entry.is_on_host() {
            entry.path.clone()
        } else {
            path::relative(&self.directory(), &entry.path)
        };
        Key {
            path,
            rule: finding.rule.into(),
            fingerprint: fingerprint(self.context, finding.rule, span),
        }
    }

    /// A crowd is the same one whichever of its members comes first.
    fn crowd_fingerprint(finding: &Finding) -> Option<(String, usize)> {
        finding.detail.crowd.map(|crowd| {
            (
                format!("crowd-{:016x}", crowd.identity),
                crowd.starts as usize,
            )
        })
    }

    /// Whether this run would have found the entry's finding.
    fn is_covered(&self, key: &Key) -> bool {
        let tree = self.context.tree;
        let on_host = key.path.starts_with('/');
        let is_off = self.context.settings.levels.get(key.rule.as_str()) == Some(&None);
        !is_off && tree.selects(on_host, &path::join(&self.directory(), &key.path))
    }

    fn read(&self) -> Result<BTreeMap<Key, usize>> {
        let text = disk::text(self.file).map_err(|cause| Error::file("read", self.file, cause))?;
        let invalid = |cause: String| {
            Error::new(
                "baseline",
                format!(
                    "{} is not a baseline that this release reads: {cause}",
                    self.file.display()
                ),
            )
        };
        let document: serde_json::Value =
            serde_json::from_str(&text).map_err(|cause| invalid(cause.to_string()))?;
        if document["version"] != VERSION {
            return Err(invalid(format!(
                "its format version is {}, not {VERSION}",
                document["version"]
            )));
        }
        let stored: Stored =
            serde_json::from_value(document).map_err(|cause| invalid(cause.to_string()))?;
        Ok(stored
            .findings
            .into_iter()
            .map(|entry| (entry.key, entry.count))
            .collect())
    }

    /// Replaces the entries for what was checked, and keeps the others.
    pub fn write(&self, findings: &[Finding]) -> Result<()> {
        let has_content = self.file.metadata().is_ok_and(|file| file.len() > 0);
        let advice = || "it was left as it is; name another file, or remove it first".to_owned();
        let mut counts = if has_content {
            self.read().map_err(|error| error.with_help(advice()))?
        } else {
            BTreeMap::new()
        };
        counts.retain(|key, _| !self.is_covered(key));
        let mut new = BTreeMap::new();
        for finding in findings {
            let key = self.key(finding, finding.span);
            match Baseline::crowd_fingerprint(finding) {
                Some((fingerprint, starts)) => {
                    counts.retain(|old, _| old.fingerprint != fingerprint);
                    new.insert(Key { fingerprint, ..key }, starts);
                }
                None => *new.entry(key).or_default() += 1,
            }
        }
        counts.extend(new);
        let stored = Stored {
            version: VERSION,
            findings: counts
                .into_iter()
                .map(|(key, count)| Entry { key, count })
                .collect(),
        };
        let text = serde_json::to_string_pretty(&stored).map_err(std::io::Error::from)? + "\n";
        staged::write(self.file, text.as_bytes(), staged::ORDINARY)
            .map_err(|cause| Error::file("write", self.file, cause))
    }

    /// Removes the accepted findings.
    pub fn apply(&self, findings: &mut Vec<Finding>) -> Result<Applied> {
        let mut left = self.read()?;
        let before = findings.len();
        let mut take = |finding: &Finding, span: Span| {
            left.get_mut(&self.key(finding, span))
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_some()
        };
        findings.retain(|finding| !take(finding, finding.span));
        // A finding may have been accepted at its template and now point at its value, or the reverse.
        findings.retain(|finding| {
            let related = finding
                .detail
                .related
                .iter()
                .map(|(span, _)| *span)
                .filter(|_| !finding.targets.is_empty() || finding.detail.crowd.is_some());
            let of_job = finding
                .subjects
                .iter()
                .take(8)
                .filter(|_| !finding.targets.is_empty())
                .flat_map(|job| self.context.tree.all_written(*job))
                .map(|place| place.span);
            !finding
                .via
                .into_iter()
                .chain(related)
                .chain(of_job)
                .any(|span| take(finding, span))
        });
        findings.retain(|finding| {
            let Some((fingerprint, starts)) = Baseline::crowd_fingerprint(finding) else {
                return true;
            };
            left.iter_mut()
                .find(|(key, _)| key.fingerprint == fingerprint)
                .is_none_or(|(_, most)| starts > std::mem::take(most))
        });
        let stale = left
            .into_iter()
            .filter(|(key, count)| *count > 0 && self.is_covered(key));
        Ok(Applied {
            accepted: before - findings.len(),
            stale: stale.map(|(key, _)| (key.path, key.rule)).collect(),
        })
    }
}
