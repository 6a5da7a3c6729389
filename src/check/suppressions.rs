//! What each `ignore` comment covers, and whether it was needed.

use super::rule::Rule;
use crate::model::{Context, FileId, Job, Span};
use crate::read::native::comments;
use foldhash::{HashMap, HashSet};

/// One rule or group that a comment names.
#[derive(Debug, Clone, Copy)]
pub struct Ignore<'a> {
    pub name: &'a str,
    /// Where the name was written, however many files the comment is deployed into.
    pub written: Span,
    at: Span,
    scope: Span,
}

#[derive(Default)]
pub struct Suppressions<'a> {
    by_file: HashMap<FileId, Vec<Ignore<'a>>>,
    /// What covers whole jobs, by the span of each trigger.
    by_trigger: HashMap<Span, Vec<Ignore<'a>>>,
    /// The comments of what was judged.
    pub judged: Vec<Ignore<'a>>,
    pub used: HashSet<Span>,
    /// Comments that cannot be followed, and why.
    pub broken: Vec<(Span, String)>,
}

impl<'a> Suppressions<'a> {
    fn of_file(&mut self, context: Context<'a>, file: FileId) -> &[Ignore<'a>] {
        if !context.source(file).has_comments {
            return &[];
        }
        self.by_file.entry(file).or_insert_with(|| {
            let names = comments::of_file(context, file)
                .into_iter()
                .flat_map(|comment| {
                    comment
                        .ignores
                        .into_iter()
                        .map(move |name| (name, comment.scope))
                });
            names
                .map(|(name, scope)| Ignore {
                    name: name.value,
                    written: context.tree.written(name.span).span,
                    at: name.span,
                    scope,
                })
                .collect()
        })
    }

    /// Notes that a file's comments have had their chance to be used.
    pub fn judge(&mut self, context: Context<'a>, file: FileId) {
        if context.source(file).has_comments {
            let all = self.of_file(context, file).to_vec();
            self.judged.extend(all);
            self.broken.extend(
                comments::of_file(context, file)
                    .into_iter()
                    .filter_map(|comment| Some((comment.span, comment.error?))),
            );
        }
    }

    /// The comments above or within the call sites of a deployment.
    pub fn of_calls(&mut self, context: Context<'a>, calls: &[Span]) -> Vec<Ignore<'a>> {
        let mut of_call = |call: &Span| {
            Vec::from_iter(
                self.of_file(context, call.file)
                    .iter()
                    .filter(|it| it.scope.holds(*call) || call.holds(it.at))
                    .copied(),
            )
        };
        calls.iter().flat_map(&mut of_call).collect()
    }

    /// A comment within a job's text, or beside a value that its schedule is made of, covers the whole job.
    pub fn of_job(
        &mut self,
        context: Context<'a>,
        job: &Job,
        of_calls: &[Ignore<'a>],
    ) -> Vec<Ignore<'a>> {
        let mut covering = of_calls.to_vec();
        for file in job.other_files.iter().chain([&job.extent.file]) {
            covering.extend(
                self.of_file(context, *file)
                    .iter()
                    .filter(|it| job.declares(it.at) || it.scope.end == u32::MAX),
            );
        }
        if job.deployment().is_some() {
            let values = Vec::from_iter(
                job.triggers
                    .iter()
                    .flat_map(|trigger| context.tree.all_written(trigger.text.span))
                    .map(|place| place.span),
            );
            covering.extend(self.of_calls(context, &values));
        }
        if !covering.is_empty() {
            self.by_trigger.extend(
                job.triggers
                    .iter()
                    .map(|trigger| (trigger.text.span, covering.clone())),
            );
        }
        covering
    }

    /// `spans` are the places of one finding, and `in_force` what covers the job in hand.
    pub fn covers(
        &mut self,
        context: Context<'a>,
        rule: &Rule,
        spans: &[Span],
        in_force: &[Ignore<'a>],
    ) -> bool {
        let is_plain = |span: &Span| !context.source(span.file).has_comments;
        if in_force.is_empty() && self.by_trigger.is_empty() && spans.iter().all(is_plain) {
            return false;
        }
        let mut candidates = in_force.to_vec();
        for span in spans {
            candidates.extend(
                self.of_file(context, span.file)
                    .iter()
                    .filter(|it| it.scope.holds(*span)),
            );
            candidates.extend(self.by_trigger.get(span).into_iter().flatten());
        }
        candidates.retain(|ignore| [rule.id, rule.group].contains(&ignore.name));
        self.used
            .extend(candidates.iter().map(|ignore| ignore.written));
        !candidates.is_empty()
    }

    pub fn absorb(&mut self, other: Suppressions<'a>) {
        self.by_trigger.extend(other.by_trigger);
        self.judged.extend(other.judged);
        self.used.extend(other.used);
        self.broken.extend(other.broken);
    }
}
