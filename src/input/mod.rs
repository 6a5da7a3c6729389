//! One reader per format. Each lowers its files to jobs, and keeps what format-specific rules need.

mod anacrontab;
pub mod ansible;
mod command;
pub mod comments;
pub mod cron_line;
pub mod crontab;
mod idioms;
pub mod manifest;
mod reader;
mod script;
pub mod table_kind;
pub mod timer;
pub mod unit_keys;
pub mod units;
mod workflow;
mod yaml_file;

pub use reader::Reader;

use crate::model::{FileId, FileKind, Job};

/// The jobs of one file, or of one timer with its service.
pub struct Document<'a> {
    pub file: FileId,
    pub jobs: Vec<Job<'a>>,
    pub body: Body<'a>,
}

impl Document<'_> {
    pub fn jobs_in_file(&self) -> usize {
        match &self.body {
            Body::Batch(all) => *all,
            Body::Crontab(table) if !table.anacron => table.job_lines().count(),
            _ => self.jobs.len(),
        }
    }
}

pub enum Body<'a> {
    Crontab(crontab::Crontab<'a>),
    Timer(Box<timer::Timer<'a>>),
    Manifest(manifest::Manifest<'a>),
    Ansible(Vec<ansible::Entry<'a>>),
    Script,
    /// Some jobs of a long crontab, which has this many in all. The table itself follows with the last of them.
    Batch(usize),
    /// Jobs with nothing else to judge.
    Plain,
    Unreadable(crate::model::Span, String),
    Skipped(&'static str),
}

/// Hands over one document at a time, so that a large fleet is never in memory at once.
pub fn read<'a>(reader: &Reader<'a>, each: &mut dyn FnMut(Document<'a>)) {
    let mut callers = Vec::new();
    let mut note_callers = |document: Document<'a>| {
        callers.extend(document.jobs.iter().filter(|job| script::directory_run_by(job).is_some()).cloned());
        if !reader.run.input(document.file).companion {
            each(document);
        }
    };
    let files = || (0..).zip(reader.run.inputs);
    for (file, input) in files() {
        match &input.kind {
            FileKind::Yaml if input.companion => {}
            FileKind::Crontab(place) => crontab::read_file(reader, file, place, &mut note_callers),
            FileKind::Anacrontab => note_callers(anacrontab::read(reader, file)),
            FileKind::Yaml => yaml_file::read(reader, file, &mut note_callers),
            FileKind::Unreadable(why) => {
                note_callers(Document {
                    file,
                    jobs: Vec::new(),
                    body: Body::Unreadable(crate::model::Span::new(file, 0..0), why.clone()),
                });
            }
            FileKind::Script(_) | FileKind::Unit(_) => {}
        }
    }
    timer::read_all(reader, each);
    for (file, input) in files().filter(|(_, input)| !input.companion) {
        if let FileKind::Script(directory) = input.kind {
            each(script::read(reader, file, directory, &callers));
        }
    }
}
