//! What the linter's schedule and time rules say about an expression, and the others about a command after it.

use super::Expression;
use crate::check::Depth;
use crate::check::Reporter;
use crate::check::analysis::findings_of;
use crate::check::rules;
use crate::model::{Finding, Job, Settings, Severity, When, scheduler};
use crate::read::Project;
use crate::read::native::{Body, Document, Reader};
use crate::schedule::dialect;
use serde::Serialize;
use std::sync::Arc;

#[derive(Serialize)]
pub struct Trap {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
}

pub fn of(expression: &Expression, settings: &Settings) -> Vec<Trap> {
    let timing = &expression.timing;
    let arena = bumpalo::Bump::new();
    let project = Project::in_memory(
        &[("cron.d/expression", expression.text.as_bytes())],
        settings,
    );
    let (context, Some(input)) = (project.context(settings), project.inputs.all.first()) else {
        return Vec::new();
    };
    let text = context.text(input.file);
    let scheduler = timing.schedule.dialect;
    let mut trigger = Reader::new(context, &arena).trigger(
        text,
        scheduler,
        Some(&timing.clock.host),
        timing.clock.cron_tz.as_ref(),
    );
    if !matches!(trigger.when, When::Rejected(..)) {
        trigger.when = When::Valid(Arc::clone(timing));
    }
    let rows = [
        (&dialect::SYSTEMD, &scheduler::SYSTEMD),
        (&dialect::KUBERNETES, &scheduler::KUBERNETES),
        (&dialect::GITHUB_ACTIONS, &scheduler::GITHUB),
    ];
    let row = rows
        .iter()
        .find(|(known, _)| *known == scheduler)
        .map_or(&scheduler::CRON, |(_, row)| *row);
    trigger.key = if scheduler.grammar.is_none() {
        "OnCalendar"
    } else {
        ""
    };
    let job = Job {
        triggers: vec![trigger],
        ..Job::new(input, row, scheduler, text.span)
    };
    let mut out = Reporter::new(context, rules::ALL, Depth::Full);
    rules::check_document(
        &mut Document {
            input,
            jobs: vec![job],
            body: Body::Plain,
        },
        &|_| true,
        true,
        &mut out,
    );
    let findings = out.finish().0.into_iter().filter(is_about_schedule);
    findings
        .chain(of_command(expression, settings))
        .map(|finding| Trap {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.detail.message,
            help: finding.detail.help,
        })
        .collect()
}

fn is_about_schedule(finding: &Finding) -> bool {
    rules::named(finding.rule).is_some_and(|rule| matches!(rule.group, "schedule" | "time"))
}

/// The errors and warnings of the rest of a pasted line.
fn of_command(expression: &Expression, settings: &Settings) -> Vec<Finding> {
    let Some(line) = &expression.line else {
        return Vec::new();
    };
    let table = format!("{line}\n");
    let project = Project::in_memory(&[("line", table.as_bytes())], settings);
    let mut findings = findings_of(&project, settings);
    findings.retain(|finding| finding.severity > Severity::Note && !is_about_schedule(finding));
    findings
}
