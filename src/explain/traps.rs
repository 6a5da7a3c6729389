//! What the linter's schedule and time rules say about a bare expression.

use super::Expression;
use crate::input::{Body, Document, Reader};
use crate::model::{FileKind, Format, Input, Job, Place, Run, Settings, Severity, Text, When};
use crate::rules::{self, Reporter, Rule};
use crate::schedule::dialect;
use serde::Serialize;
use std::rc::Rc;

#[derive(Serialize)]
pub struct Trap {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
}

pub fn of(expression: &Expression, settings: &Settings) -> Vec<Trap> {
    let (timing, arena) = (&expression.timing, bumpalo::Bump::new());
    let inputs = [Input::in_memory(
        "expression".into(),
        FileKind::Crontab(Place::Elsewhere),
        expression.text.clone().into_bytes(),
    )];
    let run = Run { inputs: &inputs, settings, host: None };
    let (text, scheduler) = (Text::whole(0, &inputs[0].source.text), timing.schedule.dialect);
    let mut trigger =
        Reader::new(run, &arena).trigger(text, scheduler, Some(&timing.clock.host), timing.clock.cron_tz.as_ref());
    if !matches!(trigger.when, When::Rejected(..)) {
        trigger.when = When::Valid(Rc::clone(timing));
    }
    let formats = [
        (&dialect::SYSTEMD, Format::Timer),
        (&dialect::KUBERNETES, Format::CronJob),
        (&dialect::GITHUB_ACTIONS, Format::Workflow),
    ];
    let format = formats.iter().find(|(known, _)| *known == scheduler).map_or(Format::Crontab, |(_, format)| *format);
    trigger.key = if format == Format::Timer { "OnCalendar" } else { "" };
    let job = Job { triggers: vec![trigger], ..Job::new(format, scheduler, text.span) };
    let mut out = Reporter::new(run, false);
    rules::check_document(&Document { file: 0, jobs: vec![job], body: Body::Plain }, &mut out);
    let findings = out
        .finish()
        .0
        .into_iter()
        .filter(|finding| Rule::named(finding.rule).is_some_and(|rule| matches!(rule.group, "schedule" | "time")));
    findings
        .map(|finding| Trap {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.detail.message,
            help: finding.detail.help,
        })
        .collect()
}
