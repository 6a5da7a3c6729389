//! `github.event.schedule` is the schedule's exact text, so a comparison with any other text is never true.

use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;
use crate::read::native::workflow::Workflow;

const VARIABLE: &str = "github.event.schedule";
const SCHEDULES_SHOWN: usize = 8;

pub fn workflow(workflow: &Workflow, out: &mut Reporter) {
    let entries = workflow.entries();
    let listed = Vec::from_iter(entries.iter().filter_map(|entry| entry.str_at("cron")));
    for value in scalars(workflow.root) {
        let sides = value.value.match_indices(VARIABLE).filter_map(|(at, _)| {
            compared_after(&value.value[at + VARIABLE.len()..])
                .or_else(|| compared_before(&value.value[..at]))
        });
        for schedule in sides.filter(|schedule| !schedule.is_empty() && !listed.contains(schedule))
        {
            out.report(Warning, value.part(schedule).span, || {
                let shown = listed.iter().take(SCHEDULES_SHOWN);
                let shown = prose::and_list(shown.map(|cron| format!("`{}`", excerpt(cron))));
                say("no `cron` of this workflow has this very text, so the comparison never matches")
                    .help(format!("write one of {shown}"))
            });
        }
    }
}

/// Each once, however many aliases lead to it.
fn scalars(root: Node) -> Vec<Text> {
    let mut seen = foldhash::HashSet::default();
    let mut waiting = vec![root];
    let mut found = Vec::new();
    while let Some(node) = waiting.pop() {
        found.extend(node.text());
        let items = node.items();
        let pairs = node.pairs();
        if seen.insert((items.as_ptr(), pairs.as_ptr())) {
            waiting.extend(
                items
                    .iter()
                    .copied()
                    .chain(pairs.iter().map(|pair| pair.node)),
            );
        }
    }
    found
}

fn compared_after(rest: &str) -> Option<&str> {
    let operand = rest
        .trim_start()
        .strip_prefix(['=', '!'])?
        .strip_prefix('=')?;
    operand.trim_start().strip_prefix('\'')?.split('\'').next()
}

fn compared_before(start: &str) -> Option<&str> {
    let operand = start
        .trim_end()
        .strip_suffix('=')?
        .strip_suffix(['=', '!'])?;
    operand.trim_end().strip_suffix('\'')?.rsplit('\'').next()
}
