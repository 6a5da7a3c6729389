//! Code actions. Each is tried on the project before the editor is offered it.

use super::answers::diagnostic;
use super::positions::{range, uri_of};
use super::protocol::{CodeAction, TextEdit, WorkspaceEdit};
use crate::check::analysis::findings_of;
use crate::check::edit::fixes::Verified;
use crate::check::edit::{self, ignore};
use crate::model::{Edit, FileId, Finding, Settings, Span};
use crate::read::Project;
use crate::text::{FileTree, prose};

/// The document that the editor asks about.
pub struct Asked<'a> {
    pub file: FileId,
    pub uri: &'a str,
    /// Each with where it shows in the document.
    pub findings: Vec<(Finding, Span)>,
}

pub fn actions(project: &mut Project, settings: &Settings, asked: &Asked) -> Vec<CodeAction> {
    if asked.findings.is_empty() {
        return Vec::new();
    }
    let mut fixable = present_findings(project, settings, asked);
    let verified = Verified::among(project, settings, &fixable);
    verified.keep_in(&mut fixable);
    let comments = ignore_comments(project, settings, asked);

    let mut actions = Vec::new();
    for ((finding, span), comment) in asked.findings.iter().zip(comments) {
        let action = |title: String, edits: &[Edit], is_preferred: bool| CodeAction {
            title,
            kind: "quickfix",
            is_preferred,
            diagnostics: vec![diagnostic(&project.tree, finding, *span)],
            edit: workspace_edit(&project.tree, asked, edits),
        };
        if let Some(fix) = fixable
            .iter()
            .find(|other| is_same(other, finding))
            .and_then(|it| it.detail.fix.as_ref())
        {
            let help = finding.detail.help.as_deref().unwrap_or(finding.rule);
            actions.push(action(
                prose::capitalized(&prose::excerpt(help)),
                &fix.edits,
                fix.safe,
            ));
        }
        if let Some(edits) = comment {
            actions.push(action(
                format!("Ignore {} here", finding.rule),
                &edits,
                false,
            ));
        }
    }
    actions
}

fn is_same(one: &Finding, other: &Finding) -> bool {
    (one.rule, one.span, &one.detail.message) == (other.rule, other.span, &other.detail.message)
}

/// Each trial deploys the jobs anew, and a keystroke is judged among only some of them. So earlier findings name the
/// wrong jobs.
fn present_findings(project: &Project, settings: &Settings, asked: &Asked) -> Vec<Finding> {
    let mut findings = findings_of(project, settings);
    findings.retain(|finding| {
        asked
            .findings
            .iter()
            .any(|(shown, _)| is_same(shown, finding))
    });
    findings
}

/// For each finding, the nearest comment that silences it and changes nothing else.
fn ignore_comments(
    project: &mut Project,
    settings: &Settings,
    asked: &Asked,
) -> Vec<Option<Vec<Edit>>> {
    let present = present_findings(project, settings, asked);
    let mut proposals = Vec::new();
    let mut owners = Vec::new();
    for (owner, (shown, span)) in asked.findings.iter().enumerate() {
        if let Some(finding) = present.iter().find(|finding| is_same(finding, shown)) {
            proposals.extend(ignore::proposals(&project.tree, finding, *span));
            owners.resize(proposals.len(), owner);
        }
    }
    let mut comments = vec![None; asked.findings.len()];
    for position in edit::verify_each(project, settings, &proposals) {
        comments[owners[position]].get_or_insert_with(|| proposals[position].edits.clone());
    }
    comments
}

fn workspace_edit(tree: &FileTree, asked: &Asked, edits: &[Edit]) -> WorkspaceEdit {
    let changes = Vec::from_iter(edits.iter().map(|edit| TextEdit {
        range: range(tree, edit.span),
        new_text: edit.text.to_string(),
    }));
    let file = edits.first().map_or(asked.file, |edit| edit.span.file);
    let uri = if file == asked.file {
        asked.uri.into()
    } else {
        uri_of(tree.path(file))
    };
    WorkspaceEdit {
        changes: [(uri, changes)].into(),
    }
}
