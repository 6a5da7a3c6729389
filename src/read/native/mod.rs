//! What a scheduler reads. Each reader lowers its files to jobs, and keeps what rules about the file need.

mod anacrontab;
mod called_scripts;
pub mod command;
pub mod comments;
pub mod cron_line;
pub mod crontab;
mod crontab_columns;
mod crontab_fate;
pub mod custom_resource;
mod date_guard;
pub mod declarations;
pub mod handover;
pub mod idioms;
pub mod manifest;
mod reader;
mod script;
mod service_schedule;
pub mod siblings;
pub mod table_kind;
pub mod timer;
pub mod unit_keys;
pub mod units;
pub mod whereabouts;
pub mod workflow;
mod yaml_file;

pub use reader::Reader;

use crate::model::{Context, Fate, FileKind, Input, Job, SkipReason, Span};
use std::sync::Arc;

/// The jobs of one file, or of one timer with its service.
pub struct Document<'a> {
    pub input: &'a Input,
    pub jobs: Vec<Job<'a>>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    /// Its jobs come before it, in batches.
    Crontab(Arc<crontab::Crontab<'a>>),
    /// Some jobs of a crontab, with how many it has in all and what becomes of the file.
    Batch(usize, Fate),
    Timer(Box<timer::Timer<'a>>),
    Manifest(manifest::Manifest<'a>),
    Workflow(workflow::Workflow<'a>),
    Resource(custom_resource::Resource<'a>),
    Script,
    /// Jobs with nothing else to judge.
    Plain,
    Unreadable(Span, String),
    Skipped(SkipReason),
}

impl<'a> Document<'a> {
    pub fn without_jobs(input: &'a Input, body: Body<'a>) -> Document<'a> {
        Document {
            input,
            jobs: Vec::new(),
            body,
        }
    }

    pub fn jobs_in_file(&self) -> usize {
        match &self.body {
            Body::Batch(all, _) => *all,
            Body::Crontab(table) => table.job_lines().count(),
            _ => self.jobs.len(),
        }
    }
}

/// One of several equal parts of a long crontab.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

impl Share {
    const WHOLE: Share = Share { index: 0, count: 1 };

    fn of<T>(self, all: &[T]) -> &[T] {
        &all[all.len() * self.index / self.count..all.len() * (self.index + 1) / self.count]
    }
}

/// What readers must know about each other's files.
pub struct Neighbours<'a> {
    units: units::Index<'a>,
    /// By target, the crontabs that may start run-parts.
    callers: foldhash::HashMap<&'a str, Vec<&'a Input>>,
}

impl<'a> Neighbours<'a> {
    pub fn of(context: Context<'a>) -> Neighbours<'a> {
        let inputs = &context.inputs.all;
        let has_scripts = inputs
            .iter()
            .any(|input| matches!(input.kind, FileKind::Script(_)));
        let is_caller = |input: &&Input| {
            matches!(input.kind, FileKind::Crontab(_) | FileKind::Anacrontab)
                && context.source(input.file).text.contains("run-parts")
        };
        let mut callers = foldhash::HashMap::<_, Vec<_>>::default();
        for input in inputs
            .iter()
            .filter(|input| has_scripts && is_caller(input))
        {
            callers.entry(&*input.target).or_default().push(input);
        }
        Neighbours {
            units: units::Index::new(context),
            callers,
        }
    }
}

/// Hands over one document at a time, so that a large fleet is never in memory at once.
pub fn read<'a>(
    reader: &Reader<'a>,
    neighbours: &Neighbours<'a>,
    input: &'a Input,
    each: &mut dyn FnMut(Document<'a>),
) {
    match &input.kind {
        FileKind::Crontab(place) => {
            crontab::Prepared::new(reader, input, *place).read(reader, Share::WHOLE, each)
        }
        FileKind::Anacrontab => anacrontab::read(reader, input, each),
        FileKind::Yaml => yaml_file::read(reader, input, each),
        FileKind::Schedule(declared) => each(service_schedule::read(reader, input, declared)),
        FileKind::Unit(place) => timer::read(reader, &neighbours.units, input, place, each),
        FileKind::Script(directory) => each(script::read(reader, neighbours, input, directory)),
        FileKind::Unreadable(why) => each(Document::without_jobs(
            input,
            Body::Unreadable(Span::new(input.file, 0..0), why.clone()),
        )),
    }
}
