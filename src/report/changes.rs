//! What `diff` found: for a terminal, for a pull request and as JSON.

use super::job_entry::JobEntry;
use super::json::{FindingEntry, VERSION};
use super::markup::{code, sentence};
use super::terminal::{BOLD, DIM, clean};
use super::{Outcome, short};
use crate::answer::diff::{Change, starts_per_year};
use crate::model::{Finding, Job, Severity};
use crate::text::prose::{self, counted, number};
use serde_json::{Value, json};
use std::io::{self, Write};

pub struct Comparison<'c, 'a> {
    pub old: &'c Outcome<'a>,
    pub new: &'c Outcome<'a>,
    pub changes: &'c [Change<'a>],
    pub findings: &'c [&'a Finding],
}

impl<'a> Comparison<'_, 'a> {
    pub fn entry(&self, change: &Change<'a>) -> JobEntry<'a> {
        JobEntry::of(
            if change.after.is_some() {
                self.new
            } else {
                self.old
            },
            change.job(),
        )
    }

    /// Sentences in which backticks mark code.
    pub fn story(&self, change: &Change<'a>) -> Vec<String> {
        let entry = self.entry(change);
        let now = self.new.context.settings.now;
        let [before, after] =
            [change.before, change.after].map(|job| job.map_or(0, |job| starts_per_year(job, now)));
        let mut lines = Vec::from_iter(change.differences.iter().map(|it| match it.what {
            "schedule" => format!("{} becomes {}", it.before, it.after),
            "command" | "environment" => {
                format!("{}: `{}` becomes `{}`", it.what, it.before, it.after)
            }
            _ => format!("{}: {} becomes {}", it.what, it.before, it.after),
        }));
        if lines.is_empty() {
            lines.push(format!(
                "{}; {} a year",
                change.job().in_words(),
                counted(before.max(after), "run")
            ));
            lines.extend(
                entry
                    .command
                    .as_ref()
                    .map(|command| format!("`{}`", prose::excerpt(command))),
            );
        } else if before != after {
            lines[0] += &format!(
                "; {} a year {} {}",
                counted(before, "run"),
                if before == 1 { "becomes" } else { "become" },
                number(after)
            );
        }
        if let Some(reason) = entry.reason
            && change.after.is_some()
        {
            lines.push(format!("it does not run: {reason}"));
        }
        lines.extend(change.job().deployment().map(|_| {
            format!(
                "in {}",
                prose::shortened(&prose::and_list(&entry.targets), 300)
            )
        }));
        lines
    }

    fn summary(&self) -> String {
        let count = |kind: &str| {
            self.changes
                .iter()
                .filter(|change| change.kind() == kind)
                .count()
        };
        let jobs = Vec::from_iter(
            ["added", "changed", "removed"]
                .into_iter()
                .filter(|kind| count(kind) > 0)
                .map(|kind| format!("{} {kind}", counted(count(kind), "job"))),
        );
        let faults = self
            .findings
            .iter()
            .filter(|finding| finding.severity > Severity::Note)
            .count();
        let jobs = if jobs.is_empty() {
            format!(
                "No change to {}",
                counted(self.new.analysis.job_count, "job")
            )
        } else {
            jobs.join(", ")
        };
        format!(
            "{jobs}. {}.",
            if faults == 0 {
                "No new error or warning".into()
            } else {
                format!("New errors and warnings: {faults}")
            }
        )
    }

    pub fn pretty(&self, out: &mut dyn Write, with_notes: bool) -> io::Result<()> {
        for change in self.changes {
            let entry = self.entry(change);
            writeln!(
                out,
                "{} {BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}",
                prose::capitalized(change.kind()),
                clean(&entry.name_in_namespace()),
                clean(&entry.declared.to_string())
            )?;
            super::terminal::lines(out, "  ", self.story(change))?;
            writeln!(out)?;
        }
        self.findings
            .iter()
            .filter(|finding| with_notes || finding.severity > Severity::Note)
            .try_for_each(|finding| short::finding(out, self.new, finding))?;
        writeln!(out, "{}", self.summary())
    }

    pub fn markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "## Scheduled jobs\n\n{}\n", self.summary())?;
        within_room(out, self.changes, |out, change| {
            self.change_in_markdown(out, change)
        })?;
        let is_fault = |finding: &&Finding| finding.severity > Severity::Note;
        let faults = Vec::from_iter(self.findings.iter().copied().filter(is_fault));
        if !faults.is_empty() {
            writeln!(out, "\n### New findings\n")?;
        }
        within_room(out, &faults, |out, finding| {
            super::markdown::findings(out, self.new, &[finding])
        })
    }

    fn change_in_markdown(&self, out: &mut dyn Write, change: &Change<'a>) -> io::Result<()> {
        let entry = self.entry(change);
        writeln!(
            out,
            "- **{}** {} at {}",
            prose::capitalized(change.kind()),
            code(&entry.name_in_namespace()),
            code(&entry.declared.to_string())
        )?;
        self.story(change)
            .iter()
            .try_for_each(|line| writeln!(out, "  - {}", sentence(line)))
    }

    pub fn change_as_json(&self, change: &Change<'a>) -> Value {
        let side = |outcome: &Outcome<'a>, job: Option<&'a Job<'a>>| {
            job.map(|job| {
                let mut entry = json!(JobEntry::of(outcome, job));
                entry["starts_per_year"] =
                    starts_per_year(job, outcome.context.settings.now).into();
                entry["description"] = job.in_words().into();
                entry
            })
        };
        json!({
            "kind": change.kind(),
            "before": side(self.old, change.before),
            "after": side(self.new, change.after),
            "differences": change.differences,
        })
    }

    pub fn json(&self) -> Value {
        let change = |change| self.change_as_json(change);
        let findings = Vec::from_iter(
            self.findings
                .iter()
                .map(|finding| FindingEntry::of(self.new, finding)),
        );
        json!({
            "version": VERSION,
            "changes": Vec::from_iter(self.changes.iter().map(change)),
            "findings": findings,
            "skipped": self.new.analysis.skipped,
        })
    }
}

/// Writes the items that fit, and counts the rest.
fn within_room<T>(
    out: &mut dyn Write,
    items: &[T],
    write: impl Fn(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    /// Two lists of this many bytes fit the 1 MiB of GitHub's step summary.
    const ROOM: usize = 500_000;
    let mut used = 0;
    for (index, item) in items.iter().enumerate() {
        let mut text = Vec::new();
        write(&mut text, item)?;
        used += text.len();
        if used > ROOM {
            return writeln!(
                out,
                "- And {} more, which `--format json` lists.",
                number(items.len() - index)
            );
        }
        out.write_all(&text)?;
    }
    Ok(())
}
