//! Where a comment that ignores a finding can stand.

use super::bindings::enclosing_lines;
use super::{Effect, Proposal, Resolved};
use crate::lang::value::{self, Flavor};
use crate::model::{Edit, Finding, Source, Span};
use crate::text::{FileTree, Traced, path};

/// Nearest first. Above the finding's own line, a comment may fall inside a string or a here-document.
pub fn proposals(tree: &FileTree, finding: &Finding, shown_at: Span) -> Vec<Proposal> {
    let source = tree.source(shown_at.file);
    if path::suffix(&source.path) == "json" {
        return Vec::new();
    }
    let comment_above = |line: Span| {
        let indent = source
            .slice(line)
            .split(|c: char| !c.is_whitespace())
            .next()
            .unwrap_or_default();
        let text = format!(
            "{indent}# cronlint: ignore[{}]{}",
            finding.rule,
            source.newline()
        );
        Edit {
            span: line.before(),
            text,
        }
    };
    let statement = source.statement_around(shown_at.before()).before();
    let comments = enclosing_lines(source, statement)
        .into_iter()
        .map(comment_above);
    let proposal = |edit: Edit| Proposal {
        edits: vec![edit],
        intended: Vec::new(),
        subjects: finding.subjects.clone(),
        resolves: Some(Resolved {
            rule: finding.rule,
            span: finding.span,
        }),
        effect: Effect::Comment,
    };
    comments
        .filter(|edit| keeps_yaml_values(source, edit))
        .map(proposal)
        .collect()
}

fn keeps_yaml_values(source: &Source, comment: &Edit) -> bool {
    if !matches!(path::suffix(&source.path), "yaml" | "yml") {
        return true;
    }
    let values = |text: &str| {
        let documents = value::documents(&Traced::glue(text), Flavor::Go).0;
        value::to_json(&documents.into_iter().collect())
            .as_str()
            .to_owned()
    };
    let whole = Span::new(comment.span.file, 0..source.text.len());
    source
        .slice_edited(whole, [comment.replacement()])
        .is_some_and(|edited| values(&edited) == values(&source.text))
}
