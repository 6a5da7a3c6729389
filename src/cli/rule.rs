//! `cronlint rule`

use super::output::Output;
use crate::check::rules;
use crate::report::rule;
use crate::text::error::{Error, Result};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Rule {
    /// A rule id or a group [default: every rule]
    id: Option<String>,
    /// The form of the answer
    #[arg(long, default_value = "pretty")]
    format: Format,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Pretty,
    Json,
    Markdown,
}

impl Rule {
    pub fn execute(&self) -> Result<()> {
        let chosen = self
            .id
            .as_deref()
            .map_or_else(|| Ok(rules::ALL.iter().collect()), rules::matching)
            .map_err(Error::usage)?;
        let entry = |rule: &&crate::check::Rule| {
            let mut entry = serde_json::json!(rule.documentation());
            entry["id"] = rule.id.into();
            entry["group"] = rule.group.into();
            entry
        };
        match (self.format, &chosen[..]) {
            (Format::Json, _) => self
                .output
                .json(&serde_json::json!({ "rules": Vec::from_iter(chosen.iter().map(entry)) })),
            (Format::Markdown, _) => self.output.raw(|out| rule::reference(out, &chosen)),
            (Format::Pretty, [only]) => self.output.styled(|out| rule::page(out, only)),
            (Format::Pretty, _) => self.output.styled(|out| rule::index(out, &chosen)),
        }
    }
}
