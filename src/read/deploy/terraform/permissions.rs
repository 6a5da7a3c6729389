//! A scheduled rule whose function is declared beside it, with nothing that lets EventBridge call it.

use super::evaluation::Evaluation;
use super::{blocks, is_code};
use crate::lang::hcl::Block;
use crate::model::{Misreading, ProblemKind};

const PERMISSION: &str = "aws_lambda_permission";

impl Evaluation<'_, '_> {
    /// `rule` is a resource of the module in hand that has just made a job.
    pub fn notice_missing_permission(&mut self, rule: &Block) {
        if rule.label(0) != "aws_cloudwatch_event_rule" || rule.get("role_arn").is_some() {
            return;
        }
        let project = self.modules.project;
        let written = |block: &Block, key: &str| {
            block
                .get(key)?
                .span
                .map(|span| (project.tree.source(span.file).slice(span), span))
        };
        let own_name = format!("aws_cloudwatch_event_rule.{}.", rule.label(1));
        let files = self.files_with("aws_cloudwatch_event_target");
        let targets = blocks(&files, "resource").filter(|block| {
            block.label(0) == "aws_cloudwatch_event_target"
                && block.get("role_arn").is_none()
                && written(block, "rule").is_some_and(|(text, _)| text.contains(&own_name))
        });
        let mut functions = targets.filter_map(|target| written(target, "arn"));
        let Some((_, span)) = functions
            .find(|(text, _)| text.contains("aws_lambda_function.") && !text.contains("data."))
        else {
            return;
        };
        // Another module of the project, or a remote one that is called here, may grant it.
        let is_granted = project
            .files()
            .any(|(file, name)| is_code(name) && project.text(file).contains(PERMISSION));
        if !is_granted
            && blocks(&self.files_with("module"), "module")
                .next()
                .is_none()
        {
            self.drafts.files.note(span.file);
            self.drafts.problem(
                span,
                ProblemKind::Misread(Misreading::NoPermission {
                    resource: PERMISSION,
                }),
            );
        }
    }
}
