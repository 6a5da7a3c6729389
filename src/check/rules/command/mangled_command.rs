use crate::check::rules::prelude::*;
use crate::lang::shell;

pub fn job(job: &Job, out: &mut Reporter) {
    let (Some(written), Some(command)) = (job.work.written, job.work.commands.first()) else { return };
    if memchr::memchr2(b'\\', b'#', written.value.as_bytes()).is_none()
        || !(job.scheduler.has_cron_lines || job.scheduler.counts_days)
    {
        return;
    }
    let words = || command.calls.iter().flat_map(|call| &call.words);
    let in_words =
        |needle: &str| words().filter(|word| word.raw().contains(needle)).find_map(|word| word.text.find(needle));
    let quoted_escape =
        words().filter(|word| word.raw().contains(['"', '\'']) || word.raw().contains(r"\\")).find(|word| {
            let is_quoted_format =
                [r#""+\%"#, r"'+\%", r#"+"\%"#, r"+'\%"].iter().any(|start| word.raw().contains(start));
            is_quoted_format || (!word.raw().contains("$(") && shell::unquoted(word.raw()).contains(r"\%"))
        });
    let is_macro = job.triggers.iter().any(|trigger| trigger.text.value.starts_with('@'));
    let faults = if job.scheduler.counts_days {
        let backslash = written
            .value
            .match_indices('\\')
            .find(|(at, _)| !written.value[at + 1..].starts_with(['\n', '%']))
            .map(|(at, _)| written.range(at..at + 1));
        vec![
            (
                backslash,
                affected(job.dialect, |daemon| !daemon.modern_anacron),
                "has an anacron that removes this backslash",
                "move the command into a script",
            ),
            (
                quoted_escape.and_then(|word| word.text.find(r"\%")),
                affected(job.dialect, |daemon| daemon.modern_anacron),
                "has an anacron that gives `%` no meaning, so this quoted backslash reaches the program",
                "write `%` alone",
            ),
        ]
    } else {
        vec![
            (
                in_words(r"\\").filter(|_| !job.is_cut()),
                affected(job.dialect, |daemon| daemon.halves_backslashes),
                r"turns `\\` into one backslash before the shell sees it",
                "move the command into a script, or double each backslash",
            ),
            (
                in_words("#").filter(|_| !is_macro),
                affected(job.dialect, |daemon| daemon.hash_cuts_line),
                "cuts the line at this `#`, even in quotes",
                "move the command into a script",
            ),
            (
                quoted_escape.and_then(|word| word.text.find(r"\%")),
                affected(job.dialect, |daemon| !daemon.percent_ends_command),
                "gives `%` no meaning, so this quoted backslash reaches the program",
                "write `%` alone",
            ),
        ]
    };
    for (place, daemons, what, help) in faults {
        if let (Some(place), Some(daemons)) = (place, daemons) {
            out.report(daemons.severity(Warning), place.span, || {
                say(format!("{} {what}", daemons.who.title)).help(help)
            });
        }
    }
}
