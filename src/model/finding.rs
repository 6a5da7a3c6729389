//! What a rule says.

use super::{Span, Text};
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["note", "warning", "error"][self as usize]
    }

    pub fn lower(self) -> Severity {
        if self == Severity::Error {
            Severity::Warning
        } else {
            Severity::Note
        }
    }
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// In a file that somebody wrote, as are the spans of the detail.
    pub span: Span,
    pub detail: Detail,
    /// The template expression that uses the value at `span`.
    pub via: Option<Span>,
    /// The spans of the jobs that it is about; for a finding about a whole file, that file.
    pub subjects: Vec<Span>,
    /// The targets that it shows in, for jobs that a tool deploys.
    pub targets: Vec<std::sync::Arc<str>>,
    /// What must hold for it to be true. A finding that needs anything is a note.
    pub assumes: Vec<super::Assumption>,
}

/// What identifies a crowd of jobs whatever its members, and how many start together.
#[derive(Debug, Clone, Copy)]
pub struct CrowdSize {
    pub identity: u64,
    pub starts: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Detail {
    pub message: String,
    pub help: Option<String>,
    pub related: Vec<(Span, String)>,
    pub fix: Option<Fix>,
    pub crowd: Option<CrowdSize>,
}

pub fn say(message: impl Into<String>) -> Detail {
    Detail {
        message: message.into(),
        ..Detail::default()
    }
}

impl Detail {
    pub fn help(self, help: impl Into<String>) -> Detail {
        Detail {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Detail {
        self.related.push((span, message.into()));
        self
    }

    pub fn fix_if(self, applies: bool, fix: Option<Fix>) -> Detail {
        if applies { self.fix(fix) } else { self }
    }

    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Detail {
        Detail {
            fix: fix.into(),
            ..self
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replacement(&self) -> (std::ops::Range<usize>, &str) {
        (self.span.range(), &self.text)
    }
}

/// Edits to one file that are applied together or not at all.
#[derive(Debug, Clone, Default)]
pub struct Fix {
    /// A rule makes them in the text that the scheduler reads, and the reporter moves them to the written file.
    pub edits: Vec<Edit>,
    /// Where the rule made them, for each target that the finding shows in.
    pub intended: Vec<Edit>,
    /// It adds a lock, a limit or the like, and the user has not asked for its rule.
    pub is_unasked_advice: bool,
    /// It is meant to change no job's fate, starts or commands, which is checked before it is applied.
    pub safe: bool,
}

impl Fix {
    pub fn edit(span: Span, text: impl Into<String>) -> Fix {
        Fix {
            edits: vec![Edit {
                span,
                text: text.into(),
            }],
            ..Fix::default()
        }
    }

    /// `None` where the value is not spelled out in the file.
    pub fn replace(old: Text, text: impl Into<String>) -> Option<Fix> {
        (old.verbatim && !old.has_hole()).then(|| Fix::edit(old.span, text))
    }

    /// `None` if there are no parts or one is missing.
    pub fn all(parts: impl IntoIterator<Item = Option<Fix>>) -> Option<Fix> {
        let parts: Vec<Fix> = parts.into_iter().collect::<Option<_>>()?;
        let mut edits: Vec<Edit> = parts.into_iter().flat_map(|part| part.edits).collect();
        edits.sort_by_key(|edit| edit.span);
        (edits.first()?.span.file == edits.last()?.span.file).then_some(Fix {
            edits,
            ..Fix::default()
        })
    }

    pub fn safe_if(self, safe: bool) -> Fix {
        Fix { safe, ..self }
    }
}
