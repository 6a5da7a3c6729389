use crate::input::cron_line::bare_percents;
use crate::rules::prelude::*;
use crate::syntax::unit::specifiers;

pub fn job(job: &Job, out: &mut Reporter) {
    let (Some(written), Some(command)) = (job.written.filter(|_| job.format.is_cron_line()), job.commands.first())
    else {
        return;
    };
    let cut = command.text.value.len();
    if cut == written.value.len() || command.comment.is_some() || feeds_input(command, &written.value[cut + 1..]) {
        return;
    }
    // In a YAML string in double quotes, a backslash would start an escape.
    let can_escape =
        job.format == Format::Crontab || !out.run.slice(Span { start: 0, ..written.span.before() }).ends_with('"');
    out.report(Error, written.range(cut..cut + 1).span, || {
        let escapes = bare_percents(written.value).map(|at| Fix::replace(written.range(at..at + 1), r"\%"));
        say(format!(
            "cron ends the command at this `%`, even in quotes; the shell gets only `{}`",
            prose::tail(command.text.value, 80)
        ))
        .help(r"write `\%` for each `%`")
        .fix(Fix::all(escapes).filter(|_| can_escape))
    });
}

/// The text after `%` is meant as standard input.
fn feeds_input(command: &Command, input: &str) -> bool {
    let Some(call) = command.calls.last().filter(|_| command.unclosed.is_none() && input.len() > 1) else {
        return false;
    };
    let last = if command.text.value.ends_with(' ') { "" } else { call.words.last().map_or("", Word::raw) };
    let reads_input = matches!(
        call.name,
        "mail"
            | "mailx"
            | "mutt"
            | "sendmail"
            | "cat"
            | "tee"
            | "wall"
            | "write"
            | "mysql"
            | "psql"
            | "sqlite3"
            | "ftp"
            | "sftp"
            | "nc"
            | "at"
            | "bc"
    );
    let is_format = last.contains(['+', '=']) || last.ends_with(|c: char| c.is_ascii_digit()) && !reads_input;
    !is_format
        && (reads_input || (input.ends_with('%') && !input.ends_with(r"\%") && input.starts_with(char::is_alphabetic)))
}

pub fn timer(timer: &Timer, _: &Job, out: &mut Reporter) {
    let version = out.run.settings.systemd_version;
    let is_specifier = |letter: char| {
        "aAbBCEfgGhHiIjJlLmMnNopPsStTuUvVwWcrR".contains(letter)
            || (version >= 251 && "dqyY".contains(letter))
            || (version >= 256 && letter == 'D')
    };
    let parts = timer.service.iter().flat_map(|service| &service.parts);
    for (part, entry) in parts
        .flat_map(|part| part.lines.entries.iter().map(move |entry| (part, entry)))
        .filter(|(_, entry)| entry.section == "Service" && entry.key.value.starts_with("Exec"))
    {
        let value = entry.value;
        let in_date_format = |at: usize| {
            let before = &value.value[..at];
            before
                .rsplit_once("date ")
                .is_some_and(|(_, arguments)| arguments.contains('+') && !arguments.contains([')', ';', '|', '`', '>']))
        };
        let faulty: Vec<_> = specifiers(value.value)
            .take(200)
            .filter(|(at, letter)| !is_specifier(*letter) || in_date_format(*at))
            .collect();
        let Some(&(at, letter)) = faulty.iter().find(|(_, letter)| !is_specifier(*letter)).or(faulty.first()) else {
            continue;
        };
        out.report(Error, value.range(at..at + 2).span, || {
            let message = match is_specifier(letter) {
                true => format!("systemd replaces `%{letter}` with a value of its own before `date` sees it"),
                false if part.drop_in.is_some() || value.value.starts_with('-') => {
                    format!("`%{letter}` is not a systemd specifier, so this command is dropped")
                }
                false => format!("`%{letter}` is not a systemd specifier, so systemd refuses the service"),
            };
            say(message)
                .help("write `%%` for each literal `%`; quotes and backslashes do not protect it")
                .fix(Fix::all(faulty.iter().map(|(at, _)| Fix::replace(value.range(*at..at + 1), "%%"))))
        });
    }
}
