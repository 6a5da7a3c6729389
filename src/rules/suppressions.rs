//! What each `ignore` comment covers, and whether it was needed.

use super::Rule;
use crate::input::comments;
use crate::model::{FileId, Job, Run, Span, Text};
use foldhash::HashMap;

pub struct Suppression<'a> {
    pub name: Text<'a>,
    pub used: bool,
    /// Its file was judged, rather than read as a companion.
    pub judged: bool,
}

#[derive(Default)]
pub struct Suppressions<'a> {
    pub all: Vec<Suppression<'a>>,
    /// Comments that cannot be followed, and why.
    pub broken: Vec<(Span, String)>,
    scopes: HashMap<FileId, Vec<(Span, usize)>>,
    written_in: HashMap<FileId, std::ops::Range<usize>>,
}

fn whole(file: FileId) -> Span {
    Span { file, start: 0, end: u32::MAX }
}

impl<'a> Suppressions<'a> {
    pub fn scan(run: Run<'a>) -> Suppressions<'a> {
        let mut found = Suppressions::default();
        for (file, input) in (0..).zip(run.inputs) {
            let (text, first) = (Text::whole(file, &input.source.text), found.all.len());
            for comment in comments::scan(text, &run.settings.zones) {
                found.broken.extend(comment.error.filter(|_| !input.companion).map(|error| (comment.span, error)));
                let below = text.value[comment.span.end as usize..]
                    .lines()
                    .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
                let line = input.source.lines_around(comment.span);
                let scope = if comment.whole_file {
                    whole(file)
                } else {
                    below.map_or(line, |below| line.to(text.part(below).span))
                };
                for name in comment.ignores {
                    found.scopes.entry(file).or_default().push((scope, found.all.len()));
                    found.all.push(Suppression { name, used: false, judged: !input.companion });
                }
            }
            if found.all.len() > first {
                found.written_in.insert(file, first..found.all.len());
            }
        }
        found
    }

    /// A comment within a job's declaration covers the whole job.
    pub fn extend_to(&mut self, job: &Job) {
        if self.all.is_empty() {
            return;
        }
        let files = job.other_files.iter().chain([&job.extent.file]);
        for index in files.filter_map(|file| self.written_in.get(file).cloned()).flatten() {
            if job.declares(self.all[index].name.span) {
                self.all[index].judged = true;
                let triggers = job.triggers.iter().map(|trigger| trigger.text.span);
                for scope in job.other_files.iter().map(|file| whole(*file)).chain(triggers).chain([job.extent]) {
                    self.scopes.entry(scope.file).or_default().push((scope, index));
                }
            }
        }
    }

    pub fn covers(&mut self, rule: &Rule, span: Span) -> bool {
        let mut covered = false;
        for (scope, index) in self.scopes.get(&span.file).into_iter().flatten() {
            let suppression = &mut self.all[*index];
            if scope.holds(span) && [rule.id, rule.group].contains(&suppression.name.value) {
                (suppression.used, covered) = (true, true);
            }
        }
        covered
    }
}
