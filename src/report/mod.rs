//! One file per output format. Lines and columns exist only here.

pub mod changes;
pub mod diff;
pub mod drift;
pub mod explain;
pub mod failure;
pub mod fleet;
pub mod github;
pub mod gitlab;
pub mod history;
pub mod html;
pub mod job_entry;
pub mod json;
pub mod junit;
pub mod list;
pub mod markdown;
pub mod markup;
pub mod position;
pub mod pretty;
pub mod prometheus;
pub mod review_json;
pub mod rule;
pub mod sarif;
pub mod short;
pub mod simulate;
mod snippet;
pub mod status;
pub mod terminal;
pub mod trial;

use crate::check::analysis::Analysis;
use crate::model::{Context, Finding, Fix, Severity, Skipped};
use crate::text::prose::counted;
use position::Positions;

/// What a lint run came to.
pub struct Outcome<'a> {
    pub context: Context<'a>,
    pub analysis: &'a Analysis<'a>,
    pub positions: Positions<'a>,
    /// What was detected or assumed, as sentences.
    pub remarks: Vec<String>,
}

impl<'a> Outcome<'a> {
    pub fn new(context: Context<'a>, analysis: &'a Analysis<'a>) -> Outcome<'a> {
        Outcome {
            context,
            analysis,
            positions: Positions::new(context.tree),
            remarks: Vec::new(),
        }
    }

    pub fn findings(&self) -> &'a [Finding] {
        &self.analysis.findings
    }

    /// An edit whose text holds a secret can neither be shown nor be masked.
    pub fn shown_fix<'f>(&self, finding: &'f Finding) -> Option<&'f Fix> {
        let fix = finding.detail.fix.as_ref()?;
        let redaction = self
            .context
            .redaction(fix.edits.iter().chain(&fix.intended).map(|edit| edit.span));
        fix.edits
            .iter()
            .all(|edit| redaction.in_code(&edit.text) == edit.text)
            .then_some(fix)
    }

    /// The files that may hold jobs which were not judged.
    pub fn skipped(&self) -> impl Iterator<Item = &'a Skipped> + use<'a> {
        self.analysis.skipped.iter()
    }

    /// A path as code hosts name it: from the top of its repository, however it was given.
    fn repository_path(&self, span: crate::model::Span) -> &'a str {
        let tree = self.context.tree;
        let file = self.context.tree.outer(span).file;
        let entry = tree.entry(file);
        let shown = tree.source(file).path.trim_start_matches("./");
        let encloses =
            crate::text::path::below(entry.project(), &tree.listing.working_directory).is_some();
        if entry.project > 0
            && (encloses
                || tree
                    .listing
                    .repositories
                    .iter()
                    .any(|top| top == entry.project()))
        {
            entry.in_project()
        } else {
            shown
        }
    }

    fn count(&self, severity: Severity) -> usize {
        let unworded = self
            .analysis
            .unworded
            .iter()
            .map(|(_, notes)| notes)
            .filter(|_| severity == Severity::Note);
        self.findings()
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
            + unworded.sum::<usize>()
    }

    /// `Checked 3 jobs in 2 files: 1 error, 2 notes.`
    pub fn summary(&self) -> String {
        let severities = [Severity::Error, Severity::Warning, Severity::Note];
        let counts = severities.map(|severity| (self.count(severity), severity.name()));
        let counts: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, name)| counted(*count, name))
            .collect();
        let skipped = match self.skipped().count() {
            0 => String::new(),
            count => format!(" Skipped {}.", counted(count, "file")),
        };
        if self.analysis.job_count == 0 && counts.is_empty() {
            let tree = self.context.tree;
            let names_a_file = tree
                .listing
                .named
                .keys()
                .any(|path| tree.below(path).is_empty());
            let hint = if names_a_file && skipped.is_empty() {
                " `--kind user` or `--kind system` reads a file as a crontab."
            } else {
                ""
            };
            return format!("No scheduled job was found, so nothing was checked.{skipped}{hint}");
        }
        let found = if counts.is_empty() {
            "no findings".into()
        } else {
            counts.join(", ")
        };
        let dead = match self.analysis.dead {
            0 => String::new(),
            1 => "1 job does not run at all. ".into(),
            count => format!("{} do not run at all. ", counted(count, "job")),
        };
        format!(
            "{dead}Checked {} in {}: {found}.{skipped}",
            counted(self.analysis.job_count, "job"),
            counted(self.analysis.judged.len(), "file")
        )
    }
}

/// The message and the help, for formats with a single text.
pub fn message_with_help(finding: &Finding) -> String {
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
    if safe {
        "a safe fix"
    } else {
        "it changes what runs or when"
    }
}
