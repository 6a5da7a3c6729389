//! A job as JSON gives it, the same in every command.

use super::Outcome;
use crate::model::{Form, Job, Span};
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize, Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    pub path: &'a str,
    pub line: usize,
}

impl std::fmt::Display for Line<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

#[derive(Serialize)]
pub struct JobEntry<'a> {
    #[serde(flatten)]
    pub place: Line<'a>,
    pub name: &'a str,
    pub dialect: &'static str,
    pub schedule: Cow<'a, str>,
    pub zone: Option<&'a str>,
    pub user: Option<Cow<'a, str>>,
    pub command: Option<Cow<'a, str>>,
    pub form: Form,
    pub targets: Vec<&'a str>,
    pub state: &'static str,
    pub reason: Option<&'a str>,
    pub declared: Line<'a>,
    pub written: Vec<Line<'a>>,
    pub assumes: Vec<&'static str>,
    pub host: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub owner: Option<String>,
}

impl<'a> JobEntry<'a> {
    /// As kubectl writes it, where it has a namespace.
    pub fn name_in_namespace(&self) -> String {
        match self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.into(),
        }
    }

    pub fn of(outcome: &Outcome<'a>, job: &'a Job<'a>) -> JobEntry<'a> {
        let line = |span: Span| {
            let at = outcome.positions.locate(span.before());
            Line {
                path: at.path,
                line: at.line,
            }
        };
        let mut written = Vec::new();
        for place in job
            .triggers
            .iter()
            .flat_map(|trigger| outcome.context.tree.all_written(trigger.text.span))
        {
            let place = line(place.span);
            if !written.contains(&place) {
                written.push(place);
            }
        }
        JobEntry {
            place: line(job.place(outcome.context.tree)),
            name: job.label(),
            dialect: job.dialect.name,
            schedule: outcome.context.masked_schedule(job),
            zone: job.zone_name(),
            user: job.work.user.map(|user| outcome.context.masked(user)),
            command: job
                .work
                .written
                .map(|command| outcome.context.masked(command)),
            form: job.form(),
            targets: job.targets().collect(),
            state: job.fate.name(),
            assumes: Vec::from_iter(job.assumes.map(crate::model::Assumption::words)),
            reason: job.fate.reason(),
            declared: line(outcome.context.tree.outer(job.declared())),
            written,
            host: outcome
                .context
                .host_of(job.input.file)
                .and_then(|host| host.name()),
            namespace: job.notes.namespace,
            owner: outcome.context.owner_of(job),
        }
    }
}
