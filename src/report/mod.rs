//! One file per output format. Lines and columns exist only here.

pub mod diff;
pub mod explain;
pub mod failure;
pub mod fleet;
pub mod github;
pub mod gitlab;
pub mod html;
pub mod json;
pub mod junit;
pub mod list;
pub mod markdown;
pub mod position;
pub mod pretty;
pub mod review_json;
pub mod rule;
pub mod sarif;
pub mod short;
pub mod simulate;
mod snippet;
pub mod terminal;

use crate::analysis::Analysis;
use crate::model::{Finding, Run, Severity, Skipped};
use crate::prose::counted;
use position::Positions;

/// What a lint run came to.
pub struct Outcome<'a> {
    pub run: Run<'a>,
    pub analysis: &'a Analysis,
    pub positions: Positions<'a>,
    /// What was detected or assumed, as sentences.
    pub remarks: Vec<String>,
}

impl<'a> Outcome<'a> {
    pub fn new(run: Run<'a>, analysis: &'a Analysis) -> Outcome<'a> {
        Outcome { run, analysis, positions: Positions::new(run.inputs), remarks: Vec::new() }
    }

    pub fn findings(&self) -> &'a [Finding] {
        &self.analysis.findings
    }

    /// The files that may hold jobs which were not judged.
    pub fn skipped(&self) -> impl Iterator<Item = &'a Skipped> + use<'a> {
        self.analysis.skipped.iter().filter(|skipped| skipped.reason != crate::discover::NO_JOBS)
    }

    fn count(&self, severity: Severity) -> usize {
        let unworded = self.analysis.unworded.iter().map(|(_, notes)| notes).filter(|_| severity == Severity::Note);
        self.findings().iter().filter(|finding| finding.severity == severity).count() + unworded.sum::<usize>()
    }

    /// `Checked 3 jobs in 2 files: 1 error, 2 notes.`
    pub fn summary(&self) -> String {
        let severities = [Severity::Error, Severity::Warning, Severity::Note];
        let counts = severities.map(|severity| (self.count(severity), severity.name()));
        let counts: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| counted(*count, name)).collect();
        let skipped = match self.skipped().count() {
            0 => String::new(),
            count => format!(" Skipped {}.", counted(count, "file")),
        };
        if self.analysis.jobs == 0 && counts.is_empty() {
            return format!("No scheduled job was found, so nothing was checked.{skipped}");
        }
        let found = if counts.is_empty() { "no findings".into() } else { counts.join(", ") };
        format!(
            "Checked {} in {}: {found}.{skipped}",
            counted(self.analysis.jobs, "job"),
            counted(self.analysis.judged.len(), "file")
        )
    }
}

/// The message and the help, for formats with a single text.
fn message_with_help(finding: &Finding) -> String {
    let message = terminal::clean(&finding.detail.message);
    match &finding.detail.help {
        Some(help) => format!("{message}\nhelp: {}", terminal::clean(help)),
        None => message.into_owned(),
    }
}

/// The parts of a message, each with whether backticks mark it as code. An odd backtick marks nothing.
fn code_and_prose(text: &str) -> impl Iterator<Item = (bool, &str)> {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    [false, true]
        .into_iter()
        .cycle()
        .zip(text.split(move |c| c == '`' && is_paired))
        .filter(|(_, part)| !part.is_empty())
}

fn safety(safe: bool) -> &'static str {
    if safe { "a safe fix" } else { "it changes what runs or when" }
}

/// A path as code hosts name it.
fn repository_path(path: &str) -> &str {
    path.trim_start_matches("./")
}
