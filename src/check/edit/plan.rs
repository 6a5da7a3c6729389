//! What can be said about a proposal before it is tried: which jobs it is for, and what their text must become.

use super::ownership::Ownership;
use super::state::{InputKey, State};
use super::{Effect, Proposal};
use crate::model::{Context, Edit, FileId, Span};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;

pub struct Plan<'p> {
    pub proposal: &'p Proposal,
    /// Among all proposals.
    pub position: usize,
    /// The jobs that may change, by their position in the state.
    pub jobs: BTreeSet<usize>,
    pub inputs: BTreeSet<InputKey>,
    /// It edits a line that belongs to no job, such as a variable.
    pub is_for_whole_file: bool,
    /// Lines that the deployed text must have afterwards.
    pub expected_lines: Vec<String>,
    /// Other jobs that the edited text goes into. No other edit of theirs may hide what this one does to them.
    reached: BTreeSet<usize>,
    written_lines: Vec<Span>,
}

/// Finds the jobs whose spans touch a given one.
#[derive(Default)]
struct JobsBySpan {
    /// Per file and by their start, each with the furthest end so far.
    by_file: HashMap<FileId, Vec<(Span, u32, usize)>>,
}

impl JobsBySpan {
    fn of(spans: impl Iterator<Item = (Span, usize)>) -> JobsBySpan {
        let mut index = JobsBySpan::default();
        for (span, job) in BTreeSet::from_iter(spans) {
            let of_file = index.by_file.entry(span.file).or_default();
            let furthest = of_file
                .last()
                .map_or(0, |(_, furthest, _)| *furthest)
                .max(span.end);
            of_file.push((span, furthest, job));
        }
        index
    }

    fn touching(&self, wanted: Span) -> Vec<usize> {
        let all = self
            .by_file
            .get(&wanted.file)
            .map_or(&[][..], Vec::as_slice);
        let started = &all[..all.partition_point(|(span, ..)| span.start <= wanted.end)];
        let near = started
            .iter()
            .rev()
            .take_while(|(_, furthest, _)| *furthest >= wanted.start);
        near.filter(|(span, ..)| span.end >= wanted.start)
            .map(|(.., job)| *job)
            .collect()
    }
}

struct Planner<'c> {
    context: Context<'c>,
    state: &'c State,
    by_anchor: HashMap<Span, usize>,
    by_text: JobsBySpan,
    by_written_text: JobsBySpan,
    ownership: Ownership<'c>,
}

/// A proposal that would edit what others may use gets no plan.
pub fn all<'p>(context: Context, state: &State, proposals: &'p [Proposal]) -> Vec<Plan<'p>> {
    let numbered = || state.jobs.iter().enumerate();
    let texts = || {
        numbered().flat_map(|(position, job)| job.texts.iter().map(move |text| (*text, position)))
    };
    let written = texts().flat_map(|(text, position)| {
        let maps = context.source(text.file).map.iter();
        maps.flat_map(move |map| map.written_spans(text.range()))
            .map(move |span| (span, position))
    });
    let anchors = numbered()
        .flat_map(|(position, job)| job.anchors.iter().map(move |anchor| (*anchor, position)));
    let mut planner = Planner {
        context,
        state,
        by_anchor: anchors.collect(),
        by_text: JobsBySpan::of(texts()),
        by_written_text: JobsBySpan::of(written),
        ownership: Ownership::new(context),
    };
    proposals
        .iter()
        .enumerate()
        .filter_map(|(position, proposal)| planner.plan(position, proposal))
        .collect()
}

impl Planner<'_> {
    fn plan<'p>(&mut self, position: usize, proposal: &'p Proposal) -> Option<Plan<'p>> {
        let source = self.context.source(proposal.edits.first()?.span.file);
        let replaces_unknown_bytes =
            |edit: &Edit| !edit.text.is_empty() && source.has_stand_ins(edit.span);
        if proposal.edits.iter().any(replaces_unknown_bytes) {
            return None;
        }
        let mut plan = Plan {
            proposal,
            position,
            jobs: BTreeSet::new(),
            inputs: BTreeSet::new(),
            is_for_whole_file: false,
            expected_lines: expected_lines(self.context, &proposal.intended)?,
            reached: proposal
                .edits
                .iter()
                .flat_map(|edit| self.by_written_text.touching(edit.span))
                .collect(),
            written_lines: proposal
                .edits
                .iter()
                .map(|edit| source.lines_around(edit.span))
                .collect(),
        };
        self.find_jobs(&mut plan);
        let deployment = plan
            .jobs
            .iter()
            .find_map(|job| self.state.jobs[*job].deployment.as_deref());
        let of_input = |edit: &Edit| {
            self.context
                .inputs
                .of(edit.span.file)?
                .deployment
                .as_deref()
        };
        let deployment = deployment.or_else(|| proposal.intended.iter().find_map(of_input));
        let is_owned = proposal.effect == Effect::Comment
            || proposal
                .edits
                .iter()
                .all(|edit| self.ownership.is_exclusive(edit, deployment));
        is_owned.then_some(plan)
    }

    fn find_jobs(&self, plan: &mut Plan) {
        let jobs = &self.state.jobs;
        let named = Vec::from_iter(
            plan.proposal
                .subjects
                .iter()
                .filter_map(|subject| self.by_anchor.get(subject)),
        );
        plan.jobs.extend(named.iter().copied());
        // A finding about a file names no job, so the places of its edits say which ones are meant.
        for edit in &plan.proposal.intended {
            if !named.is_empty() && !self.is_outside_jobs(edit) {
                continue;
            }
            let around = self.by_text.touching(edit.span);
            match self.context.inputs.of(edit.span.file) {
                Some(input) if around.is_empty() => {
                    plan.is_for_whole_file = true;
                    plan.inputs.insert(InputKey::of(input));
                }
                _ if around.is_empty() => {
                    plan.jobs.extend(self.by_written_text.touching(edit.span))
                }
                _ => plan.jobs.extend(around),
            }
        }
        if plan.is_for_whole_file {
            plan.jobs
                .extend((0..jobs.len()).filter(|job| plan.inputs.contains(&jobs[*job].input)));
        }
        // With values that switch it off, it is still the same job.
        let declarations = HashSet::from_iter(plan.jobs.iter().map(|job| jobs[*job].declaration));
        let is_twin = |job: &&usize| {
            jobs[**job].fate.is_absent() && declarations.contains(&jobs[**job].declaration)
        };
        plan.jobs.extend(plan.reached.iter().filter(is_twin));
        plan.inputs
            .extend(plan.jobs.iter().map(|job| jobs[*job].input));
    }

    fn is_outside_jobs(&self, edit: &Edit) -> bool {
        self.context.inputs.of(edit.span.file).is_some()
            && self.by_text.touching(edit.span).is_empty()
    }
}

/// The lines that edits of deployed text are to give. An edit of a file that is read as it is needs no such check.
fn expected_lines(context: Context, intended: &[Edit]) -> Option<Vec<String>> {
    let mut edits = Vec::from_iter(
        intended
            .iter()
            .filter(|edit| context.source(edit.span.file).map.is_some()),
    );
    edits.sort_by_key(|edit| edit.span);
    edits.dedup();
    let lines_of = |edit: &Edit| context.source(edit.span.file).lines_around(edit.span);
    let mut expected = Vec::new();
    for together in edits.chunk_by(|one, next| lines_of(one).holds(lines_of(next))) {
        let span = together
            .iter()
            .fold(lines_of(together[0]), |span, edit| span.to(lines_of(edit)));
        let text = context
            .source(span.file)
            .slice_edited(span, together.iter().map(|edit| edit.replacement()))?;
        expected.extend(
            text.lines()
                .filter(|line| !line.trim().is_empty())
                .map(String::from),
        );
    }
    Some(expected)
}

/// Takes out the plans that can be tried at once, because each one's effect can be told from the others'.
pub fn take_independent<'w, 'p>(waiting: &mut Vec<&'w Plan<'p>>) -> Vec<&'w Plan<'p>> {
    // Edits of a file's own lines may share its jobs, if they make the same promise about them.
    let claim = |plan: &Plan| plan.is_for_whole_file.then_some(plan.proposal.effect);
    let mut claims = HashMap::<usize, Option<Effect>>::default();
    let mut lines = BTreeSet::<Span>::new();
    let is_free = |plan: &mut &Plan| {
        let jobs = || plan.jobs.iter().chain(&plan.reached);
        let shares_job = jobs()
            .filter_map(|job| claims.get(job))
            .any(|other| other.is_none() || *other != claim(plan));
        let shares_line = plan.written_lines.iter().any(|own| {
            let nearest = lines
                .range(
                    ..=Span {
                        start: own.end,
                        end: u32::MAX,
                        ..*own
                    },
                )
                .next_back();
            nearest.is_some_and(|other| other.file == own.file && other.end >= own.start)
        });
        if shares_job || shares_line {
            return false;
        }
        claims.extend(jobs().map(|job| (*job, claim(plan))));
        lines.extend(&plan.written_lines);
        true
    };
    waiting.extract_if(.., is_free).collect()
}
