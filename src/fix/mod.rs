//! Applies fixes in memory until none is left.

mod write;

pub use write::{is_protected, replace_file, save};

use crate::analysis::{Depth, analyze};
use crate::model::{Edit, FileId, Finding, Host, Input, Run, Settings, Source};
use std::collections::{BTreeMap, BTreeSet};

/// One fix can uncover the next, as a repaired schedule does for advice about its job.
const MOST_ROUNDS: usize = 10;
/// More of these after a round mean that a fix broke the file.
const SYNTAX_RULES: [&str; 3] = ["unreadable-input", "invalid-manifest", "invalid-unit"];

/// A file whose source has been changed in memory.
pub struct Change {
    pub file: FileId,
    pub before: Source,
    pub fixes: usize,
}

/// The source after the edits, which must not overlap. `None` if other bytes would change too.
pub fn edited(input: &Input, edits: &[&Edit]) -> Option<Source> {
    let mut edits: Vec<_> = edits.iter().map(|edit| (edit.span.range(), edit.text.as_str())).collect();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    Some(Source::of_kind(&input.kind, input.source.path.clone(), input.source.edited(&edits)?))
}

/// Per file, the edits of the fixes that touch no earlier one, and how many fixes those are.
fn compatible<'f>(
    inputs: &[Input],
    findings: &'f [Finding],
    with_unsafe: bool,
) -> BTreeMap<FileId, (BTreeMap<u32, &'f Edit>, usize)> {
    let mut chosen = BTreeMap::<_, (BTreeMap<u32, &Edit>, usize)>::new();
    let mut worst_first: Vec<_> = findings.iter().collect();
    worst_first.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for fix in
        worst_first.into_iter().filter_map(|finding| finding.detail.fix.as_ref()).filter(|fix| fix.safe || with_unsafe)
    {
        let Some(file) = fix.edits.first().map(|edit| edit.span.file) else { continue };
        let (edits, count) = chosen.entry(file).or_default();
        let clashes = |edit: &Edit| {
            let touches =
                edits.range(..=edit.span.end).next_back().is_some_and(|(_, other)| other.span.end >= edit.span.start);
            touches || (!edit.text.is_empty() && inputs[file as usize].source.has_stand_ins(edit.span))
        };
        if !fix.edits.iter().any(clashes) {
            edits.extend(fix.edits.iter().map(|edit| (edit.span.start, edit)));
            *count += 1;
        }
    }
    chosen
}

pub fn apply(inputs: &mut [Input], settings: &Settings, host: Option<&dyn Host>, with_unsafe: bool) -> Vec<Change> {
    let judge = |inputs: &[Input]| {
        analyze(Run { inputs, settings, host }, &bumpalo::Bump::new(), Depth::Full, &mut drop).findings
    };
    let broken = |findings: &[Finding]| {
        let mut counts = BTreeMap::<_, usize>::new();
        findings
            .iter()
            .filter(|finding| SYNTAX_RULES.contains(&finding.rule))
            .for_each(|finding| *counts.entry(finding.span.file).or_default() += 1);
        counts
    };
    let (mut changes, mut frozen, mut findings) = (BTreeMap::<FileId, Change>::new(), BTreeSet::new(), judge(inputs));
    for _ in 0..MOST_ROUNDS {
        let mut round = Vec::new();
        for (file, (edits, fixes)) in compatible(inputs, &findings, with_unsafe) {
            let input = &mut inputs[file as usize];
            if let Some(source) = edited(input, &Vec::from_iter(edits.into_values()))
                .filter(|new| new.text != input.source.text && !frozen.contains(&file))
            {
                round.push(Change { file, before: std::mem::replace(&mut input.source, source), fixes });
            }
        }
        if round.is_empty() {
            break;
        }
        let before = broken(&findings);
        findings = judge(inputs);
        let after = broken(&findings);
        for change in round {
            // Mending a file that could not be parsed may well bring more faults to light.
            if after.contains_key(&change.file) && !before.contains_key(&change.file) {
                inputs[change.file as usize].source = change.before;
                findings.retain(|finding| finding.span.file != change.file);
                frozen.insert(change.file);
            } else {
                let fixes = change.fixes;
                changes.entry(change.file).and_modify(|first| first.fixes += fixes).or_insert(change);
            }
        }
    }
    changes.into_values().collect()
}
