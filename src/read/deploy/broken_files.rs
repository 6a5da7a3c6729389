//! Values, variables and playbooks that do not parse, where a job depends on them.

use super::{Deployed, Drafts, Output, ProjectFiles};
use crate::lang::template;
use crate::model::{FileId, Form, ProblemKind};

/// A broken file that no job has to do with is another linter's business.
pub fn report(project: ProjectFiles, deployed: &Deployed) -> Vec<Output> {
    let broken = project.survey.broken().clone();
    let mut outputs = Vec::new();
    for (file, error) in broken {
        let text = project.text(file);
        // A template is YAML only once it is rendered, and a vault only once it is opened.
        let is_not_yet_yaml =
            text.starts_with("$ANSIBLE_VAULT") || fails_at_markup(project, file, error.span);
        if is_not_yet_yaml || is_reported(deployed, file) {
            continue;
        }
        let user = deployed
            .outputs()
            .find(|output| !output.inputs.is_empty() && output.asked.binary_search(&file).is_ok());
        let line = error.span.map_or("", |span| {
            project
                .tree
                .source(file)
                .slice(project.tree.source(file).lines_around(span))
        });
        if user.is_none()
            && !line.contains("*/")
            && !crate::lang::code_holds(text, &["cron:", " * * "])
        {
            continue;
        }
        let mut drafts = Drafts::new(project, Form::Value, project.tree.path(file));
        drafts.files.note(file);
        drafts
            .files
            .note_all(user.map_or(&[], |output| &output.asked));
        drafts.unparsed(file, &error);
        outputs.push(drafts.finish());
    }
    outputs
}

fn fails_at_markup(project: ProjectFiles, file: FileId, fault: Option<crate::model::Span>) -> bool {
    let source = project.tree.source(file);
    let is_tag = |line: &str| {
        ["{%", "{{", "<%"]
            .iter()
            .any(|tag| line.trim_start().starts_with(tag))
    };
    source.text.lines().any(is_tag)
        || fault.is_some_and(|span| template::has_markup(source.slice(source.lines_around(span))))
}

fn is_reported(deployed: &Deployed, file: FileId) -> bool {
    let mut problems = deployed.outputs().flat_map(|output| &output.problems);
    problems.any(|(problem, _)| {
        problem.span.file == file && matches!(problem.kind, ProblemKind::Unreadable(_))
    })
}
