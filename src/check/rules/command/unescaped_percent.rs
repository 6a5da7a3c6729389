use crate::check::rules::prelude::*;
use crate::lang::unit::specifiers;
use crate::read::native::cron_line::bare_percents;

/// Each one is judged by all the text before it.
const MOST_SPECIFIERS: usize = 200;

/// Each try parses the command again. This bounds only how the fix is made.
const MOST_CUTS_TRIED: usize = 50;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.scheduler.has_cron_lines {
        return;
    }
    let (Some(written), Some(command)) = (job.work.written, job.work.commands.first()) else {
        return;
    };
    let cut = command.text.value.len();
    if cut == written.value.len()
        || command.syntax.comment.is_some()
        || feeds_input(command, &written.value[cut + 1..])
    {
        return;
    }
    out.report(Error, written.range(cut..cut + 1).span, || {
        // A `%` that follows a whole command which reads its input begins that input, and so stays.
        let begins_input = |at: &usize| {
            let before = crate::read::native::command::parse(
                written.range(0..*at),
                crate::schedule::daemon::Shell::Unknown,
                &Wrappers::default(),
            );
            feeds_input(&before, &written.value[at + 1..])
        };
        let input = bare_percents(written.value)
            .take(MOST_CUTS_TRIED)
            .find(begins_input);
        let meant = bare_percents(written.value).take_while(|at| Some(*at) != input);
        let escapes = meant.map(|at| Fix::replace(written.range(at..at + 1), r"\%"));
        say(format!(
            "cron ends the command at this `%`, even in quotes; the shell gets only `{}`",
            prose::tail(command.text.value, 80)
        ))
        .help(if input.is_some() {
            r"write `\%` for each `%` before the one that begins the input"
        } else {
            r"write `\%` for each `%`"
        })
        .fix(Fix::all(escapes))
    });
}

/// The text after `%` is meant as standard input.
fn feeds_input(command: &Command, input: &str) -> bool {
    if command.syntax.error.is_some() || input.len() <= 1 {
        return false;
    }
    let Some(call) = command.calls.last() else {
        return false;
    };
    let last = if command.text.value.ends_with(' ') {
        ""
    } else {
        call.words.last().map_or("", Word::raw)
    };
    let reads_input = call.is(Trait::ReadsInput);
    let is_format =
        last.contains(['+', '=']) || last.ends_with(|c: char| c.is_ascii_digit()) && !reads_input;
    !is_format
        && (reads_input
            || (input.ends_with('%')
                && !input.ends_with(r"\%")
                && input.starts_with(char::is_alphabetic)))
}

pub fn timer(timer: &Timer, _: &Job, out: &mut Reporter) {
    let version = out.context.systemd_version(timer.unit.parts[0].file);
    let is_specifier = |letter: char| {
        "aAbBCEfgGhHiIjJlLmMnNopPsStTuUvVwWcrR".contains(letter)
            || (version >= 251 && "dqyY".contains(letter))
            || (version >= 256 && letter == 'D')
    };
    let parts = timer.service.iter().flat_map(|service| &service.parts);
    for (part, entry) in parts
        .flat_map(|part| part.lines.entries.iter().map(move |entry| (part, entry)))
        .filter(|(_, entry)| {
            entry.section == "Service"
                && (entry.key.value.starts_with("Exec") || entry.key.value == "Environment")
        })
    {
        let value = entry.value;
        let in_date_format = |at: usize| {
            let before = &value.value[..at];
            before.rsplit_once("date ").is_some_and(|(_, arguments)| {
                arguments.contains('+') && !arguments.contains([')', ';', '|', '`', '>'])
            })
        };
        let faulty: Vec<_> = specifiers(value.value)
            .take(MOST_SPECIFIERS)
            .filter(|(at, letter)| !is_specifier(*letter) || in_date_format(*at))
            .collect();
        let Some(&(at, letter)) = faulty
            .iter()
            .find(|(_, letter)| !is_specifier(*letter))
            .or(faulty.first())
        else {
            continue;
        };
        let is_dropped = part.drop_in.is_some()
            || value.value.starts_with('-')
            || entry.key.value == "Environment";
        let span = value.range(at..at + 2).span;
        let detail = || {
            let message = match is_specifier(letter) {
                true => format!(
                    "systemd replaces `%{letter}` with a value of its own before `date` sees it"
                ),
                false if is_dropped => {
                    format!("`%{letter}` is not a systemd specifier, so systemd drops this setting")
                }
                false => format!(
                    "`%{letter}` is not a systemd specifier, so systemd refuses the service"
                ),
            };
            say(message)
                .help("write `%%` for each literal `%`; quotes and backslashes do not protect it")
                .fix(Fix::all(
                    faulty
                        .iter()
                        .map(|(at, _)| Fix::replace(value.range(*at..at + 1), "%%")),
                ))
        };
        if is_dropped || is_specifier(letter) {
            out.report(Error, span, detail)
        } else {
            out.refuse(span, detail)
        }
    }
}
