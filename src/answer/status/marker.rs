//! A marker file that a dead run has left behind. Each later run starts, finds it, and does nothing.

use super::{Evidence, Fact};
use crate::answer::runs::Runs;
use crate::model::{Command, Job, LockKind, Word};
use crate::read::native::idioms;
use crate::schedule::civil::DAY;
use crate::text::prose;

/// For a job of which no run is alive.
pub(super) fn stale(job: &Job, all: &Runs) -> Option<Fact> {
    let host = all.context.host_of(job.span.file)?;
    let file = job.work.all_commands().find_map(marker)?;
    let made = host.stat(&file).ok()??.modified;
    let age = all.records.now - made;
    // Without a process table, only its age shows that nobody holds it.
    let periods = if all.records.state.processes.is_empty() {
        2
    } else {
        1
    };
    if age <= periods * job.period().unwrap_or(DAY) {
        return None;
    }
    let text = format!(
        "the marker {file} is left from a run that is gone, and each start gives way to it"
    );
    let evidence = Evidence::new(
        text,
        "",
        format!("the file, made {}", all.records.zone.moment(made)),
    );
    Some(
        Fact::new(Some(made), [evidence])
            .mended_by(format!("rm -d {}", prose::shell_quoted(&file))),
    )
}

/// A file that the command tests, makes and removes again. One that it never removes says that the work is done.
fn marker(command: &Command) -> Option<String> {
    let tested =
        idioms::home_made_lock(command.calls.iter()).filter(|lock| lock.kind == LockKind::Marker);
    let is_guard = |call: &&crate::model::Call| {
        call.name == "mkdir"
            && (command.is_condition(call) || !call.operator().trim_matches([';', '\n']).is_empty())
    };
    let made = || match command.calls.iter().find(is_guard)?.arguments() {
        [directory] => Some(directory.text),
        _ => None,
    };
    let written = tested.and_then(|lock| lock.file).or_else(made)?;
    let bare = written.value.trim_matches('"');
    let mut removals = command
        .calls
        .iter()
        .filter(|call| matches!(call.name, "rm" | "rmdir" | "trap"));
    if !removals.any(|call| {
        call.arguments()
            .iter()
            .any(|word| word.raw().contains(bare))
    }) {
        return None;
    }
    let word = match bare.strip_prefix('$') {
        Some(name) => value_of(command, name.trim_matches(['{', '}']))?,
        None => written,
    };
    let path = Word {
        text: word,
        exact: false,
    }
    .literal()?
    .into_owned();
    path.starts_with('/').then_some(path)
}

fn value_of<'a>(command: &Command<'a>, name: &str) -> Option<crate::model::Text<'a>> {
    let words = command.calls.iter().flat_map(|call| &call.words);
    let mut assignments = words.filter_map(Word::assignment);
    assignments.find_map(|(own, value)| (own == name).then_some(value))
}
