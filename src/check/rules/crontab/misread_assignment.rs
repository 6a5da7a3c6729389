use crate::check::rules::prelude::*;
use crate::lang::shell;
use crate::read::native::cron_line::Assignment;
use crate::read::native::cron_line::has_broken_quotes;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let under_bash = table.assignments().any(|(_, assignment)| {
        assignment.name.value == "SHELL" && assignment.value.value.contains("bash")
    });
    // A second shell expands what cron left alone.
    let evaluates = |command: &str| command.contains("sh -c") || command.contains("eval ");
    let expands_later = table.assignments().next().is_some()
        && table
            .lines
            .iter()
            .any(|line| matches!(line.shape, Shape::Job(columns) if evaluates(columns.rest.value)));
    for (_, assignment) in table.assignments() {
        if assignment.export.is_none()
            && !has_broken_quotes(assignment.value.value)
            && !assignment.value.has_hole()
            && assignment.name.value != "SHELL"
            && !assignment.name.value.ends_with("TZ")
            && let Some((severity, detail)) =
                misreading(table, assignment, under_bash, expands_later)
        {
            out.report(severity, assignment.value.span, || detail);
        }
    }
}

fn misreading(
    table: &Crontab,
    assignment: Assignment,
    under_bash: bool,
    expands_later: bool,
) -> Option<(Severity, Detail)> {
    let name = assignment.name.value;
    let value = assignment.unquoted().value;
    let is_quoted = value.len() < assignment.value.value.len();
    let is_mail = name == "MAILTO";
    if !table.anacron && table.dialect.daemons().all(|daemon| !daemon.sets_variables) {
        let detail = say(format!(
            "{} keeps quotes and stops at the first blank, so mail goes to the wrong address",
            table.dialect.title
        ));
        return (is_mail && !value.is_empty() && (is_quoted || value.contains(", "))).then(|| {
            (
                Warning,
                detail.help("write one address, or a list with commas alone, without quotes"),
            )
        });
    }
    let expands = value.contains('`')
        || value.split('$').skip(1).any(|rest| {
            rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '{' | '('))
        });
    let is_whole_placeholder = value.starts_with("${")
        && value.find('}') == Some(value.len() - 1)
        && table.place == Place::Elsewhere;
    let detail = if table.anacron && (is_quoted && !value.is_empty() || assignment.padded) {
        say("anacron keeps blanks and quotes as part of the value")
            .help(format!("write `{name}={}`", excerpt(value)))
    } else if !is_quoted && value.contains(" #") {
        say(format!("the comment becomes part of the value of `{name}`"))
            .help("put the comment on a line of its own")
    } else if is_mail && !is_whole_placeholder && value.contains([' ', ';', '$']) {
        let list = value
            .split([' ', ';', ','])
            .filter(|address| !address.is_empty())
            .collect::<Vec<_>>()
            .join(",");
        let is_plain = !value.contains(['$', '<', '=', '/']);
        let fix = if is_plain {
            Fix::replace(assignment.unquoted(), &list).map(|fix| fix.safe_if(true))
        } else {
            None
        };
        say("cron refuses this address as unsafe and sends no mail")
            .help(if value.contains('=') {
                "write one variable per line"
            } else {
                "write plain addresses, separated by commas alone"
            })
            .fix(fix)
    } else if expands
        && !is_whole_placeholder
        && (name == "PATH" || !expands_later)
        && !name.contains("PASS")
    {
        let lost = if name == "PATH" && value.contains("PATH") {
            ", and the usual directories are lost"
        } else {
            ""
        };
        say(format!(
            "cron expands nothing in a value: `{name}` is literally `{}`{lost}",
            excerpt(value)
        ))
        .help("write the value out in full")
    } else if (value.starts_with("~/") || value.contains(":~/")) && !(name == "PATH" && under_bash)
    {
        say(format!(
            "cron does not expand `~`: `{name}` is literally `{}`",
            excerpt(value)
        ))
        .help("write the home directory out")
    } else if !is_quoted
        && (value.ends_with(';')
            || value.split(' ').nth(1).is_some_and(|second| {
                shell::is_assignment(second) && second.starts_with(char::is_uppercase)
            }) && !shell::is_assignment(value))
    {
        say(format!(
            "the rest of the line is all one value: `{name}` is `{}`",
            excerpt(value)
        ))
        .help("write one variable per line, with nothing after it")
    } else {
        if !is_quoted || !value.ends_with(' ') {
            return None;
        }
        let daemons = affected(table.dialect, |daemon| !daemon.keeps_quoted_blanks)?;
        return Some((
            daemons.severity(Warning),
            say(format!(
                "{} drops the blanks at the end of this value",
                daemons.who.title
            ))
            .help("add the blank where the variable is used"),
        ));
    };
    Some((Warning, detail))
}
