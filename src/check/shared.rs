//! A fault that many hosts of a fleet share is one finding, at the first of them.

use crate::model::{Context, Finding};
use crate::text::prose;
use foldhash::HashMap;

pub fn merge_across_hosts(context: Context, findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged = Vec::<Finding>::new();
    let mut positions = HashMap::default();
    let mut repeats = HashMap::<_, usize>::default();
    for mut finding in findings {
        let file = finding.span.file;
        let name = context.host_of(file).and_then(|host| host.name());
        // A crowd is about all hosts already.
        let (Some(name), None) = (name, finding.detail.crowd) else {
            merged.push(finding);
            continue;
        };
        let source = context.source(file);
        let line = source.slice(source.lines_around(finding.span.before()));
        // Each host may have a minute of its own.
        let line = line.replace(|c: char| c.is_ascii_digit(), "");
        let fault = (
            finding.rule,
            finding.severity as u8,
            line,
            finding.detail.message.clone(),
        );
        // The same line twice in one file is two faults.
        let repeat = repeats.entry((file, fault.clone())).or_default();
        *repeat += 1;
        let position = *positions
            .entry((context.tree.path(file), fault, *repeat))
            .or_insert(merged.len());
        match merged.get_mut(position) {
            Some(first) => {
                first.subjects.append(&mut finding.subjects);
                first.targets.push(name.into());
            }
            None => {
                finding.targets = vec![name.into()];
                merged.push(finding);
            }
        }
    }
    for position in positions.into_values() {
        let finding = &mut merged[position];
        if finding.targets.len() > 1 {
            finding.detail.message += &format!(" (on {})", prose::briefly(&finding.targets));
        }
    }
    merged
}
