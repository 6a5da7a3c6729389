//! A character that cannot be seen stands where cron or the shell reads syntax. Inside quotes or a comment's text it
//! is data.

use crate::check::rules::prelude::*;
use crate::lang::shell;
use crate::read::native::cron_line::is_invisible;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let jobs = out.jobs_in_file;
    for line in table
        .lines
        .iter()
        .filter(|line| !line.text.value.is_ascii())
    {
        let indent = line.text.value.len() - line.text.value.trim_start_matches([' ', '\t']).len();
        let leading = line.text.value[indent..]
            .chars()
            .next()
            .filter(|c| is_invisible(*c))
            .map(|c| line.text.range(indent..indent + c.len_utf8()));
        let Some(found) = leading.or(if let Some(Fault::Invisible(found)) = line.fault {
            Some(found)
        } else {
            None
        }) else {
            continue;
        };
        let others = jobs - usize::from(matches!(line.shape, Shape::Job(_)));
        let loses_only_a_comment = matches!(line.shape, Shape::Comment | Shape::Blank)
            && table
                .dialect
                .daemons()
                .all(|daemon| !daemon.bad_line_drops_file);
        let severity = match affected(table.dialect, |daemon| daemon.bad_line_drops_file) {
            Some(daemons) if matches!(line.shape, Shape::Comment | Shape::Blank) => {
                daemons.severity(Error)
            }
            _ if loses_only_a_comment => Warning,
            _ => Error,
        };
        out.report(severity, found.span, || {
            describe(found, &reach(table.dialect, others), loses_only_a_comment)
        });
    }
}

pub fn job(job: &Job, out: &mut Reporter) {
    let words = job
        .work
        .commands
        .iter()
        .filter(|command| !command.text.value.is_ascii())
        .flat_map(|command| &command.calls)
        .flat_map(|call| &call.words);
    for word in words
        .filter(|word| !word.exact && shell::exposed(word.raw(), false).contains(is_invisible))
        .take(1)
    {
        let Some(found) = word
            .raw()
            .matches(is_invisible)
            .next()
            .map(|found| word.text.part(found))
        else {
            continue;
        };
        out.report(Error, found.span, || {
            describe(
                found,
                "it does not separate words, so the command is not the one it looks like",
                false,
            )
        });
    }
}

fn describe(found: Text, consequence: &str, safe: bool) -> Detail {
    let (name, plain) = match found.value.chars().next().unwrap_or_default() {
        '\u{feff}' => ("a byte-order mark".into(), ""),
        '\u{a0}' => ("a no-break space".into(), " "),
        c => (
            format!("the invisible character U+{:04X}", u32::from(c)),
            if c.is_whitespace() { " " } else { "" },
        ),
    };
    say(format!("there is {name} here: {consequence}"))
        .help(if plain.is_empty() {
            "remove it"
        } else {
            "write a plain space"
        })
        .fix(Fix::replace(found, plain).map(|fix| fix.safe_if(safe)))
}
