//! Which bytes of a file are secret. Deployed text is secret wherever the text that it came from is.

mod in_yaml;
pub mod spelled;

use super::{Context, FileId, Job, Span, Text};
use crate::text::secrets::{self, Redaction};
use crate::text::{Origin, path};
use foldhash::HashMap;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

type Ranges = Vec<Range<usize>>;

/// Many values may be written on one such line, which is then scanned once for all of them.
const LONG_STATEMENT: usize = 1_000;

/// What is worked out at most once for a project, and only if some of its text is to be shown.
#[derive(Default)]
pub struct Secrets {
    in_yaml: Mutex<HashMap<FileId, Arc<Ranges>>>,
    in_long_statements: Mutex<HashMap<Span, Ranges>>,
    /// Values under any name that a deployed file uses as a password.
    used_as_secrets: OnceLock<HashMap<FileId, Ranges>>,
}

/// A command or a line that has no place in the project, such as one from a log.
pub fn masked(text: &str) -> Cow<'_, str> {
    secrets::masked(text, &spelled::find(text))
}

impl<'a> Context<'a> {
    /// The text as a report may show it.
    pub fn masked<'t>(&self, text: Text<'t>) -> Cow<'t, str> {
        if text.verbatim {
            return secrets::masked(text.value, &self.secrets_in(text.span));
        }
        let without_known = self.redaction([text.span]).in_code(text.value);
        masked(&without_known).into_owned().into()
    }

    /// A valid schedule is no secret, even under a key that holds some, since its starts are shown anyway.
    pub fn masked_schedule<'j>(&self, job: &Job<'j>) -> Cow<'j, str> {
        if job.timings().count() == job.triggers.len() {
            return job.schedule();
        }
        self.redaction_of([job])
            .in_code(&job.schedule())
            .into_owned()
            .into()
    }

    pub fn masked_slice(&self, span: Span) -> Cow<'a, str> {
        secrets::masked(self.slice(span), &self.secrets_in(span))
    }

    /// Like `masked_slice`, with every offset kept.
    pub fn blanked_slice(&self, span: Span) -> Cow<'a, str> {
        secrets::blanked(self.slice(span), &self.secrets_in(span))
    }

    /// For text that is made from these places.
    pub fn redaction(&self, spans: impl IntoIterator<Item = Span>) -> Redaction {
        let mut redaction = Redaction::default();
        for span in spans {
            let lines = self.source(span.file).lines_around(span);
            for range in self.secrets_in(lines) {
                redaction.add(self.slice(lines), range);
            }
        }
        redaction
    }

    /// For text that is made from what these jobs run, as whom and when.
    pub fn redaction_of<'j>(&self, jobs: impl IntoIterator<Item = &'j Job<'j>>) -> Redaction {
        let texts = jobs.into_iter().flat_map(|job| {
            let schedules = job.triggers.iter().map(|trigger| trigger.text);
            schedules.chain(job.work.user).chain(job.work.written)
        });
        self.redaction(texts.map(|text| text.span))
    }

    /// Ascending and apart, and counted from the start of the span.
    pub fn secrets_in(&self, span: Span) -> Ranges {
        let mut found = self.evident_in(span);
        if self.source(span.file).map.is_some() {
            found.extend(self.inherited_in(span));
        } else if let Some(used) = self.used_as_secrets().get(&span.file) {
            found.extend(used.iter().cloned());
        }
        let within =
            |offset: usize| offset.clamp(span.range().start, span.range().end) - span.range().start;
        secrets::joined(
            found
                .into_iter()
                .map(|range| within(range.start)..within(range.end))
                .collect(),
        )
    }

    /// Those that the file's own text shows, or that were marked when it was evaluated.
    fn evident_in(&self, span: Span) -> Ranges {
        let source = self.source(span.file);
        let mut found = self.tree.marked_secrets(span);
        found.extend(self.spelled_in(source.statement_around(span)));
        if matches!(
            path::suffix(self.tree.path(span.file)),
            "yaml" | "yml" | "json" | "sls"
        ) {
            let all = self.in_yaml(span.file);
            let first = all.partition_point(|range| range.end <= span.range().start);
            found.extend(
                all[first..]
                    .iter()
                    .take_while(|range| range.start < span.range().end)
                    .cloned(),
            );
        }
        // A hole's label is no secret, and hiding it would hide that the value is not known.
        let is_hole = |range: &Range<usize>| {
            let mut origins = source.map.iter().flat_map(|map| map.origins(range.clone()));
            origins
                .next()
                .is_some_and(|(own, origin)| matches!(origin, Origin::Hole(_)) && own == *range)
        };
        found.retain(|range| {
            !is_hole(range) && range.start < span.range().end && span.range().start < range.end
        });
        found
    }

    fn spelled_in(&self, whole_statements: Span) -> Ranges {
        let scan = || {
            let mut found = Vec::new();
            let mut offset = whole_statements.range().start;
            for statement in statements(self.slice(whole_statements)) {
                let own = spelled::find(statement).into_iter();
                found.extend(own.map(|range| offset + range.start..offset + range.end));
                offset += statement.len();
            }
            found
        };
        if whole_statements.range().len() < LONG_STATEMENT {
            return scan();
        }
        let cache = || {
            self.secrets
                .in_long_statements
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(known) = cache().get(&whole_statements) {
            return known.clone();
        }
        let found = scan();
        cache().insert(whole_statements, found.clone());
        found
    }

    fn in_yaml(&self, file: FileId) -> Arc<Ranges> {
        let cache = || {
            self.secrets
                .in_yaml
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(known) = cache().get(&file) {
            return known.clone();
        }
        let found = Arc::new(in_yaml::find(&self.source(file).text));
        cache().insert(file, found.clone());
        found
    }

    /// The parts of deployed text that were written as secrets, or worked out from some.
    fn inherited_in(&self, span: Span) -> Ranges {
        let source = self.source(span.file);
        let mut found = Vec::new();
        // A loop writes the same piece many times.
        let mut by_piece = HashMap::default();
        for (range, origin) in source.map.iter().flat_map(|map| map.origins(span.range())) {
            let before = found.len();
            match origin {
                Origin::Written(written, _) => {
                    let moved = |at: usize| {
                        range.start + at.clamp(written.range().start, written.range().end)
                            - written.range().start
                    };
                    let evident = by_piece
                        .entry(written)
                        .or_insert_with(|| self.evident_in(written))
                        .iter();
                    found.extend(evident.map(|secret| moved(secret.start)..moved(secret.end)));
                }
                Origin::Computed(inputs)
                    if inputs
                        .iter()
                        .any(|input| !self.evident_in(*input).is_empty()) =>
                {
                    found.push(range.clone());
                }
                _ => {}
            }
            // A value called `tlsSecret` that becomes a `secretName` only names a Secret.
            if found.len() > before
                && is_a_name(source.slice(source.lines_around(Span::new(span.file, range))))
            {
                found.truncate(before);
            }
        }
        found
    }

    fn used_as_secrets(&self) -> &HashMap<FileId, Ranges> {
        self.secrets.used_as_secrets.get_or_init(|| {
            let mut by_file = HashMap::<_, Ranges>::default();
            for input in &self.inputs.all {
                let source = self.source(input.file);
                let Some(map) = &source.map else { continue };
                for range in self.evident_in(Span::new(input.file, 0..source.text.len())) {
                    for span in map.written_spans(range) {
                        by_file.entry(span.file).or_default().push(span.range());
                    }
                }
            }
            by_file
                .into_iter()
                .map(|(file, ranges)| (file, secrets::joined(ranges)))
                .collect()
        })
    }
}

/// Lines, of which those that a backslash joins are one.
fn statements(text: &str) -> impl Iterator<Item = &str> {
    let mut is_continued = false;
    text.split_inclusive(move |c: char| {
        let ends = c == '\n' && !is_continued;
        is_continued = c == '\\' || (is_continued && c == '\r');
        ends
    })
}

fn is_a_name(line: &str) -> bool {
    let key = line
        .trim_start_matches([' ', '-'])
        .split_once(": ")
        .map(|(key, _)| key);
    matches!(key, Some("name" | "secretName"))
}
