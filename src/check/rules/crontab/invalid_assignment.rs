use crate::check::rules::prelude::*;
use crate::read::native::cron_line::{Assignment, has_broken_quotes};

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let dialect = table.dialect;
    let jobs = out.jobs_in_file;
    let parses = affected(dialect, |daemon| daemon.sets_variables);
    for (line, assignment) in table.assignments() {
        let name = assignment.name.value;
        let value = assignment.value.value;
        let span = line.text.span;
        let cost = |who| {
            if table.anacron {
                "anacron skips this line".into()
            } else {
                reach(who, jobs)
            }
        };
        if let Some(export) = assignment.export {
            let fix = export.verbatim.then(|| {
                Fix::edit(
                    Span {
                        end: assignment.name.span.start,
                        ..export.span
                    },
                    "",
                )
            });
            out.report(Error, export.span, || {
                say(format!(
                    "a crontab is not a shell script and has no `{}`: {}",
                    export.value,
                    cost(dialect)
                ))
                .help(format!("write `{}=...` alone", excerpt(name)))
                .fix(fix)
            });
        } else if table.anacron || assignment.value.has_hole() {
            continue;
        } else if name.is_empty() {
            out.report(Error, span, || {
                say("this variable has no name, so the line sets nothing").help("remove the line")
            });
        } else if let Some(daemons) = affected(dialect, |daemon| !daemon.accepts_empty_value)
            && value.is_empty()
        {
            let fix = Fix::replace(assignment.value, "\"\"");
            out.report(daemons.severity(Error), span, || {
                say(format!(
                    "an empty value needs quotes: {}",
                    cost(daemons.who)
                ))
                .help(format!("write `{}=\"\"`", excerpt(name)))
                .fix(fix)
            });
        } else if let Some(daemons) = parses
            && has_broken_quotes(value)
        {
            out.report(Error, assignment.value.span, || {
                say(format!(
                    "a quoted value must end at its closing quote: {}",
                    cost(daemons.who)
                ))
                .help("close the quote, and put any comment on a line of its own")
            });
        } else if let Some(problem) = unusable(table, assignment, out) {
            out.report(Error, assignment.value.span, || {
                say(format!("{problem}, so the jobs below cannot start")).help(if name == "SHELL" {
                    "write the full path alone, as in `SHELL=/bin/bash`"
                } else {
                    "name a directory that exists"
                })
            });
        }
    }
}

fn unusable(table: &Crontab, assignment: Assignment, out: &Reporter) -> Option<String> {
    let value = assignment.unquoted();
    let host = out.context.host_of(assignment.value.span.file);
    let is_lenient = table.dialect.daemons().all(|daemon| !daemon.sets_variables);
    match assignment.name.value {
        _ if value.is_placeholder() && host.is_none() => None,
        "SHELL" if is_lenient && value.value.len() < assignment.value.value.len() => Some(format!(
            "{} keeps the quotes as part of the shell's name",
            table.dialect.title
        )),
        "SHELL"
            if table
                .dialect
                .daemons()
                .all(|daemon| daemon.finds_shell_on_path)
                && !value.value.contains(' ') =>
        {
            None
        }
        "SHELL"
            if !is_lenient
                && (!value.value.starts_with('/') || value.value.contains([' ', '\t'])) =>
        {
            Some(format!(
                "cron takes all of `{}` as the shell's path",
                excerpt(value.value)
            ))
        }
        "SHELL" if host?.is_complete() => {
            // BusyBox takes the first word.
            let shell = value
                .value
                .split_whitespace()
                .next()
                .filter(|shell| shell.starts_with('/'))?;
            host?
                .lacks(shell)
                .then(|| format!("`{}` does not exist", excerpt(shell)))
        }
        "HOME"
            if table.dialect.daemons().all(|daemon| daemon.needs_home)
                && host?.lacks(value.value) =>
        {
            Some(format!(
                "{} changes to `{}`, which does not exist",
                table.dialect.title,
                excerpt(value.value)
            ))
        }
        _ => None,
    }
}
