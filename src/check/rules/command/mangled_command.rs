//! A daemon changes the command before the shell sees it. A command that is cut at a `%` is `unescaped-percent`'s,
//! and BusyBox does not cut a line that begins with `@`.

use crate::check::rules::prelude::*;
use crate::lang::shell;
use crate::schedule::daemon::Daemon;

pub fn job(job: &Job, out: &mut Reporter) {
    let (Some(written), Some(command)) = (job.work.written, job.work.commands.first()) else {
        return;
    };
    if memchr::memchr2(b'\\', b'#', written.value.as_bytes()).is_none()
        || !(job.scheduler.has_cron_lines || job.scheduler.counts_days)
    {
        return;
    }
    let words = || command.calls.iter().flat_map(|call| &call.words);
    let in_words = |needle: &str| {
        words()
            .filter(|word| word.raw().contains(needle))
            .find_map(|word| Some(word.text.find(needle)?.span))
    };
    let quoted_escape = || {
        let is_quoted_escape = |word: &&Word| {
            let is_quoted_format = [r#""+\%"#, r"'+\%", r#"+"\%"#, r"+'\%"]
                .iter()
                .any(|start| word.raw().contains(start));
            is_quoted_format
                || (!word.raw().contains("$(") && shell::unquoted(word.raw()).contains(r"\%"))
        };
        let mut quoted =
            words().filter(|word| word.raw().contains(['"', '\'']) || word.raw().contains(r"\\"));
        quoted
            .find(is_quoted_escape)?
            .text
            .find(r"\%")
            .map(|escape| escape.span)
    };
    let mut check =
        |suffers: fn(&Daemon) -> bool, find: &dyn Fn() -> Option<Span>, what: &str, help: &str| {
            if let Some(daemons) = affected(job.dialect, suffers)
                && let Some(place) = find()
            {
                out.report(daemons.severity(Warning), place, || {
                    say(format!("{} {what}", daemons.who.title)).help(help)
                });
            }
        };
    if job.scheduler.counts_days {
        let is_removed =
            |(at, _): &(usize, &str)| !written.value[at + 1..].starts_with(['\n', '%']);
        check(
            |daemon| !daemon.modern_anacron,
            &|| {
                written
                    .value
                    .match_indices('\\')
                    .find(is_removed)
                    .map(|(at, _)| written.range(at..at + 1).span)
            },
            "has an anacron that removes this backslash",
            "move the command into a script",
        );
        return check(
            |daemon| daemon.modern_anacron,
            &quoted_escape,
            "has an anacron that gives `%` no meaning, so this quoted backslash reaches the program",
            "write `%` alone",
        );
    }
    check(
        |daemon| daemon.halves_backslashes,
        &|| if job.is_cut() { None } else { in_words(r"\\") },
        r"turns `\\` into one backslash before the shell sees it",
        "move the command into a script, or double each backslash",
    );
    check(
        |daemon| daemon.hash_cuts_line,
        &|| {
            let is_macro = job
                .triggers
                .iter()
                .any(|trigger| trigger.text.value.starts_with('@'));
            if is_macro { None } else { in_words("#") }
        },
        "cuts the line at this `#`, even in quotes",
        "move the command into a script",
    );
    check(
        |daemon| !daemon.percent_ends_command,
        &quoted_escape,
        "gives `%` no meaning, so this quoted backslash reaches the program",
        "write `%` alone",
    );
}
