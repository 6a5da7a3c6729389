//! Applies fixes in memory until none is left.

mod write;

pub use write::{protection, replace_file, save};

use super::analysis::{Arenas, Depth, Keep, analyze};
use super::rules::Rule;
use crate::model::{Edit, FileId, Finding, Job, Settings, Source, Span};
use crate::read::Project;
use crate::text::{FileTree, Quoting};
use std::collections::{BTreeMap, BTreeSet};

/// One fix can uncover the next, as a repaired schedule does for advice about its job.
const MOST_ROUNDS: usize = 10;

/// A file whose source has been changed in memory.
pub struct Change {
    pub file: FileId,
    pub before: Source,
    pub fixes: usize,
}

/// The same edit in the file that somebody wrote, if it lies within one literal there.
pub fn in_written_files(tree: &FileTree, edit: &Edit) -> Option<Edit> {
    let Some(map) = &tree.source(edit.span.file).map else { return Some(edit.clone()) };
    let (span, quoting) = map.editable(edit.span.range())?;
    let source = tree.source(span.file);
    let indent = source.slice(Span { end: span.start, ..source.lines_around(span) });
    let text = match edit.text.split_once('\n') {
        // A new key in front of another one takes the indentation that the other has where it was written.
        Some((line, rest)) if span.range().is_empty() && !rest.is_empty() && rest.trim().is_empty() => {
            Some(format!("{}{}{indent}", line.trim_end(), source.newline()))
                .filter(|_| indent.trim().is_empty() && matches!(quoting, Quoting::None | Quoting::Bare))?
        }
        _ => quoting.escape(&edit.text)?,
    };
    Some(Edit { span, text })
}

/// A file's bytes after edits that do not overlap. `None` if other bytes would change too.
pub fn edited<'e>(source: &Source, edits: impl IntoIterator<Item = &'e Edit>) -> Option<Vec<u8>> {
    let mut edits: Vec<_> = edits.into_iter().map(|edit| (edit.span.range(), edit.text.as_str())).collect();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    source.edited(&edits)
}

/// Per file, the edits of the fixes that touch no earlier one, and how many fixes those are.
pub fn compatible<'f>(
    tree: &FileTree,
    findings: impl IntoIterator<Item = &'f Finding>,
    with_unsafe: bool,
) -> BTreeMap<FileId, (BTreeMap<u32, &'f Edit>, usize)> {
    let mut chosen = BTreeMap::<_, (BTreeMap<u32, &Edit>, usize)>::new();
    let mut worst_first: Vec<_> = findings.into_iter().collect();
    worst_first.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for fix in
        worst_first.into_iter().filter_map(|finding| finding.detail.fix.as_ref()).filter(|fix| fix.safe || with_unsafe)
    {
        let Some(file) = fix.edits.first().map(|edit| edit.span.file) else { continue };
        let (edits, count) = chosen.entry(file).or_default();
        let clashes = |edit: &Edit| {
            let touches =
                edits.range(..=edit.span.end).next_back().is_some_and(|(_, other)| other.span.end >= edit.span.start);
            touches || (!edit.text.is_empty() && tree.source(file).has_stand_ins(edit.span))
        };
        if !fix.edits.iter().any(clashes) {
            edits.extend(fix.edits.iter().map(|edit| (edit.span.start, edit)));
            *count += 1;
        }
    }
    chosen
}

/// What a round of fixes is measured against.
struct Verdict {
    findings: Vec<Finding>,
    /// Per file: the fate, starts, user and command of each of its jobs.
    behaviour: BTreeMap<FileId, Vec<String>>,
}

impl Verdict {
    fn of(project: &Project, settings: &Settings) -> Verdict {
        let mut arenas = Arenas::default();
        let analysis = analyze(project, settings, &mut arenas, Depth::Full, Keep::Outline);
        let mut behaviour = BTreeMap::<_, Vec<_>>::new();
        analysis.jobs.iter().for_each(|job| behaviour.entry(job.input.written).or_default().push(behaviour_of(job)));
        Verdict { findings: analysis.findings, behaviour }
    }

    fn is_broken(&self, file: FileId) -> bool {
        self.findings.iter().any(|finding| {
            finding.span.file == file && Rule::named(finding.rule).is_some_and(|rule| rule.traits.syntax)
        })
    }
}

fn behaviour_of(job: &Job) -> String {
    let starts =
        Vec::from_iter(job.working_timings().map(|timing| (&timing.schedule.kind, &timing.zone.name, timing.policy)));
    let variables =
        Vec::from_iter(job.work.environment().filter(|it| it.name != "MAILTO").map(|it| (it.name, it.value.value)));
    let [user, command] = [job.work.user, job.work.written].map(|text| text.map(|text| text.value));
    format!("{:?}", (job.fate.name(), starts, user, command, variables))
}

/// Without `with_unsafe`, a round that changes what any job does is taken back.
pub fn apply(project: &mut Project, settings: &Settings, with_unsafe: bool) -> Vec<Change> {
    let (mut changes, mut frozen, mut before) =
        (BTreeMap::<FileId, Change>::new(), BTreeSet::new(), Verdict::of(project, settings));
    for _ in 0..MOST_ROUNDS {
        let (mut edits, mut counts) = (Vec::new(), Vec::new());
        for (file, (chosen, fixes)) in compatible(&project.tree, &before.findings, with_unsafe) {
            let source = project.tree.source(file);
            if let Some(bytes) = edited(source, chosen.into_values())
                .filter(|new| Some(new) != source.edited(&[]).as_ref() && !frozen.contains(&file))
            {
                edits.push((file, bytes));
                counts.push((file, fixes));
            }
        }
        if edits.is_empty() {
            break;
        }
        let former = project.edit(edits, settings);
        let after = Verdict::of(project, settings);
        let differs = |file: &FileId| !with_unsafe && before.behaviour.get(file) != after.behaviour.get(file);
        let is_edited = |file: &FileId| counts.binary_search_by_key(file, |(file, _)| *file).is_ok();
        let differs_elsewhere =
            before.behaviour.keys().chain(after.behaviour.keys()).any(|file| differs(file) && !is_edited(file));
        let mut undone = Vec::new();
        for (&(file, fixes), source) in counts.iter().zip(former) {
            // Mending a file that could not be parsed may well bring more faults to light.
            if differs_elsewhere || differs(&file) || (after.is_broken(file) && !before.is_broken(file)) {
                undone.extend(source.edited(&[]).map(|bytes| (file, bytes)));
                frozen.insert(file);
            } else {
                changes.entry(file).or_insert(Change { file, before: source, fixes: 0 }).fixes += fixes;
            }
        }
        before = if undone.is_empty() {
            after
        } else {
            project.edit(undone, settings);
            Verdict::of(project, settings)
        };
    }
    changes.into_values().collect()
}
