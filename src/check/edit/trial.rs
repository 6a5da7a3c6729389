//! Tries plans in memory, evaluates the project again, and compares the result with what they promised.

use super::Effect;
use super::plan::Plan;
use super::state::{InputKey, JobState, State};
use crate::model::{Edit, Fate, FileId, Settings, Span};
use crate::read::Project;
use crate::text::FileTree;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

type Batch<'b, 'p> = Vec<&'b Plan<'p>>;

/// The groups of a batch that held when tried together. The project is left as it was.
pub fn sift<'b, 'p>(
    project: &mut Project,
    settings: &Settings,
    before: &State,
    batch: Batch<'b, 'p>,
) -> Vec<Batch<'b, 'p>> {
    let mut held = Vec::new();
    let mut waiting = vec![batch];
    while let Some(mut batch) = waiting.pop() {
        if batch.is_empty() {
            continue;
        }
        match attempt(project, settings, before, &batch) {
            Verdict::Holds => held.push(batch),
            _ if batch.len() == 1 => {}
            Verdict::Fails { culprits } if culprits.is_empty() => {
                waiting.push(batch.split_off(batch.len() / 2));
                waiting.push(batch);
            }
            Verdict::Fails { culprits } => {
                batch.retain(|plan| !culprits.contains(&plan.position));
                waiting.push(batch);
            }
        }
    }
    held
}

enum Verdict {
    Holds,
    /// With the positions of the plans that are known to be at fault.
    Fails {
        culprits: HashSet<usize>,
    },
}

/// Per file, in their order.
pub fn by_file<'e>(edits: impl IntoIterator<Item = &'e Edit>) -> BTreeMap<FileId, Vec<&'e Edit>> {
    let mut by_file = BTreeMap::<_, Vec<&Edit>>::new();
    for edit in edits {
        by_file.entry(edit.span.file).or_default().push(edit);
    }
    for edits in by_file.values_mut() {
        edits.sort_by_key(|edit| edit.span);
    }
    by_file
}

/// `None` if bytes besides the edited ones would change.
pub fn new_contents(
    tree: &FileTree,
    edits: &BTreeMap<FileId, Vec<&Edit>>,
) -> Option<Vec<(FileId, Vec<u8>)>> {
    let content = |file: FileId, edits: &[&Edit]| {
        tree.source(file)
            .edited(&Vec::from_iter(edits.iter().map(|edit| edit.replacement())))
    };
    edits
        .iter()
        .map(|(file, edits)| Some((*file, content(*file, edits)?)))
        .collect()
}

fn attempt(project: &mut Project, settings: &Settings, before: &State, batch: &[&Plan]) -> Verdict {
    let edits = by_file(batch.iter().flat_map(|plan| &plan.proposal.edits));
    let Some(contents) = new_contents(&project.tree, &edits) else {
        return Verdict::Fails {
            culprits: HashSet::default(),
        };
    };
    let watched = batch
        .iter()
        .filter(|plan| !plan.expected_lines.is_empty())
        .flat_map(|plan| plan.inputs.clone());
    let former = project.edit(contents, settings);
    let after = State::of(project, settings, &watched.collect());
    let restored = edits
        .keys()
        .zip(former)
        .filter_map(|(file, source)| Some((*file, source.edited(&[])?)));
    project.edit(restored.collect(), settings);
    Comparison {
        before,
        after: &after,
        batch,
        shifts: Shifts::of(&edits),
    }
    .verdict()
}

/// Per file, the end of each edit and how far the text after it has moved.
struct Shifts(HashMap<FileId, Vec<(Span, i64)>>);

impl Shifts {
    fn of(edits: &BTreeMap<FileId, Vec<&Edit>>) -> Shifts {
        let of_file = |edits: &[&Edit]| {
            let mut shift = 0;
            Vec::from_iter(edits.iter().map(|edit| {
                shift += edit.text.len() as i64 - edit.span.range().len() as i64;
                (edit.span, shift)
            }))
        };
        Shifts(
            edits
                .iter()
                .map(|(file, edits)| (*file, of_file(edits)))
                .collect(),
        )
    }

    /// Where a place lies afterwards: before and after whatever was inserted right there.
    fn moved(&self, place: Span) -> [Span; 2] {
        let shifts = self.0.get(&place.file).map_or(&[][..], Vec::as_slice);
        let passed = shifts.partition_point(|(edit, _)| edit.end <= place.start);
        let not_at_it =
            shifts.partition_point(|(edit, _)| edit.end <= place.start && edit.start < place.start);
        [not_at_it, passed].map(|count| {
            let shift = count.checked_sub(1).map_or(0, |last| shifts[last].1);
            Span {
                start: (i64::from(place.start) + shift) as u32,
                ..place
            }
            .before()
        })
    }
}

struct Comparison<'c> {
    before: &'c State,
    after: &'c State,
    batch: &'c [&'c Plan<'c>],
    shifts: Shifts,
}

impl Comparison<'_> {
    fn verdict(&self) -> Verdict {
        let damaged_inputs = self.damaged_inputs();
        let damaged_files = self.files_with_new_faults();
        if damaged_inputs.is_empty()
            && damaged_files.is_empty()
            && self.after.skipped <= self.before.skipped
        {
            let failed = self.batch.iter().filter(|plan| !self.has_its_effect(plan));
            let culprits = HashSet::from_iter(failed.map(|plan| plan.position));
            return if culprits.is_empty() {
                Verdict::Holds
            } else {
                Verdict::Fails { culprits }
            };
        }
        let mut culprits = HashSet::default();
        for input in damaged_inputs {
            culprits.extend(
                self.sole_plan(|plan| plan.inputs.contains(&input))
                    .filter(|plan| self.is_alone(plan)),
            );
        }
        for file in damaged_files {
            culprits.extend(self.sole_plan(|plan| plan.proposal.edits[0].span.file == file));
        }
        Verdict::Fails { culprits }
    }

    fn sole_plan(&self, test: impl Fn(&Plan) -> bool) -> Option<usize> {
        let mut matching = self.batch.iter().filter(|plan| test(plan));
        let first = matching.next()?;
        matching.next().is_none().then_some(first.position)
    }

    /// Whether no other plan edits its file, and so could have broken it.
    fn is_alone(&self, position: &usize) -> bool {
        let own = self
            .batch
            .iter()
            .find(|plan| plan.position == *position)
            .map(|plan| plan.proposal.edits[0].span.file);
        self.sole_plan(|plan| Some(plan.proposal.edits[0].span.file) == own)
            .is_some()
    }

    fn has_its_effect(&self, plan: &Plan) -> bool {
        let is_still_found = plan.proposal.resolves.is_some_and(|finding| {
            self.shifts
                .moved(finding.span)
                .iter()
                .any(|place| self.after.findings.contains(&(finding.rule, *place)))
        });
        let is_deployed = |line: &String| {
            plan.inputs
                .iter()
                .any(|input| self.after.has_line(*input, line))
        };
        !is_still_found && plan.expected_lines.iter().all(is_deployed)
    }

    fn files_with_new_faults(&self) -> HashSet<FileId> {
        let more =
            self.after.faults.iter().filter(|(key, count)| {
                **count > self.before.faults.get(*key).map_or(0, |old| *old)
            });
        more.map(|((_, file), _)| *file).collect()
    }

    /// Those in which a job changed, vanished or appeared although no plan said so.
    fn damaged_inputs(&self) -> HashSet<InputKey> {
        let mut effects = HashMap::default();
        let mut mended = HashSet::<InputKey>::default();
        let mut may_gain_jobs = HashSet::<InputKey>::default();
        for plan in self.batch {
            effects.extend(plan.jobs.iter().map(|job| (*job, plan.proposal.effect)));
            if plan.proposal.effect != Effect::NewBehaviour {
                continue;
            }
            mended.extend(&plan.inputs);
            // What did not parse may turn out to be a job, or several.
            if plan.is_for_whole_file
                || plan
                    .jobs
                    .iter()
                    .any(|job| matches!(self.before.jobs[*job].fate, Fate::Rejected(_)))
            {
                may_gain_jobs.extend(&plan.inputs);
            }
        }
        let mut successors = Successors::of(&self.after.jobs);
        let mut damaged = HashSet::default();
        // The strictest claims choose first.
        for wanted in [
            None,
            Some(Effect::Comment),
            Some(Effect::SameBehaviour),
            Some(Effect::NewBehaviour),
        ] {
            let jobs = self
                .before
                .jobs
                .iter()
                .enumerate()
                .filter(|(job, _)| effects.get(job).copied() == wanted);
            for (_, old) in jobs {
                // One bad line takes a whole file with it, so mending that line wakes the others.
                let may_wake = matches!(old.fate, Fate::Rejected(_)) && mended.contains(&old.input);
                let is_kept = successors
                    .take(old, wanted)
                    .is_some_and(|new| may_wake || has_same_fate(old, new, wanted));
                if !is_kept {
                    damaged.insert(old.input);
                }
            }
        }
        damaged.extend(
            successors
                .left()
                .map(|job| job.input)
                .filter(|input| !may_gain_jobs.contains(input)),
        );
        damaged
    }
}

fn has_same_fate(old: &JobState, new: &JobState, effect: Option<Effect>) -> bool {
    let is_switched_on = effect == Some(Effect::NewBehaviour)
        && !matches!(
            new.fate,
            Fate::Rejected(_) | Fate::Absent(_) | Fate::SwitchedOff
        );
    // Putting `suspend` where it is read switches a job off, as its author meant.
    is_switched_on || old.fate.name() == new.fate.name()
}

/// The jobs after an edit, each of which continues at most one job from before.
struct Successors<'s> {
    jobs: Vec<Option<&'s JobState>>,
    /// By an input and a digest, the first position last.
    candidates: HashMap<(InputKey, Option<u64>), Vec<usize>>,
}

impl<'s> Successors<'s> {
    fn of(jobs: &'s [JobState]) -> Successors<'s> {
        let mut candidates = HashMap::<_, Vec<_>>::default();
        for (position, job) in jobs.iter().enumerate().rev() {
            for digest in [Some(job.everything), Some(job.behaviour), None] {
                candidates
                    .entry((job.input, digest))
                    .or_default()
                    .push(position);
            }
        }
        Successors {
            jobs: jobs.iter().map(Some).collect(),
            candidates,
        }
    }

    fn take(&mut self, old: &JobState, effect: Option<Effect>) -> Option<&'s JobState> {
        let digest = match effect {
            None | Some(Effect::Comment) => Some(old.everything),
            Some(Effect::SameBehaviour) => Some(old.behaviour),
            Some(Effect::NewBehaviour) => None,
        };
        let positions = self.candidates.get_mut(&(old.input, digest))?;
        std::iter::from_fn(|| positions.pop()).find_map(|position| self.jobs[position].take())
    }

    fn left(&self) -> impl Iterator<Item = &'s JobState> {
        self.jobs.iter().flatten().copied()
    }
}
