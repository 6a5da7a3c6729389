use crate::check::rules::prelude::*;
use crate::read::native::cron_line;

/// A file with more junk than this is not a crontab, and one finding says so.
const MOST: usize = 20;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let dialect = table.dialect;
    let jobs = out.jobs_in_file;
    let mut junk = 0;
    let joins = table.anacron || dialect.daemons().all(|daemon| daemon.joins_continuations);
    for (index, line) in table.lines.iter().enumerate() {
        let span = line.text.span;
        match (line.fault, line.shape) {
            (Some(Fault::Anacron(culprit, message)), _) => out.report(Error, culprit.span, || {
                say(message).help(
                    "write period in days, delay in minutes, identifier and command, as in `1 5 backup \
                     /usr/local/bin/backup`",
                )
            }),
            (Some(Fault::NoCommand), _) => out.report(Error, span, || {
                let cost =
                    if table.kind == TableKind::System { reach(dialect, jobs - 1) } else { "nothing runs".into() };
                say(format!("this line has no command: {cost}")).help(if table.kind == TableKind::System {
                    "write five time fields, a user and a command"
                } else {
                    "write five time fields and a command"
                })
            }),
            (Some(Fault::Option(option)), _) => {
                let Some(daemons) = affected(dialect, |daemon| !daemon.options.contains(&option.value[1..])) else {
                    continue;
                };
                out.report(daemons.severity(Error), option.span, || {
                    say(format!("{} has no `{}` option, so the job never starts", daemons.who.title, option.value))
                        .help("remove the option; `chronic COMMAND` mails only on failure")
                });
            }
            (Some(Fault::Continuation), _) => out.report(Error, span, || {
                say(format!("a backslash does not continue a crontab line: {}", reach(dialect, jobs)))
                    .help("join the lines, or move the command into a script")
            }),
            (None, Shape::Junk) if !table.anacron => {
                junk += 1;
                if junk <= MOST {
                    let more = if junk == MOST { "; further such lines are not listed" } else { "" };
                    out.report(Error, span, || {
                        say(format!("this is neither a job, a variable nor a comment: {}{more}", reach(dialect, jobs)))
                            .help("a comment begins with `#`")
                    });
                }
            }
            (None, Shape::Job(columns)) if columns.dash => {
                let Some(daemons) =
                    affected(dialect, |daemon| !daemon.silent_dash || table.owner.is_some_and(|owner| owner != "root"))
                else {
                    continue;
                };
                out.report(daemons.severity(Error), span, || {
                    say(format!("a leading `-` is not allowed here: {}", reach(daemons.who, jobs - 1)))
                        .help("remove the `-`")
                });
            }
            (None, Shape::Job(_))
                if !joins
                    && line.text.value.ends_with(" \\")
                    && table.lines.get(index + 1).is_none_or(|next| next.fault.is_none()) =>
            {
                out.report(Warning, line.text.from(line.text.value.len() - 1).span, || {
                    say("a backslash does not continue a crontab line; it becomes part of the command")
                        .help("remove it, or join the lines")
                });
            }
            (None, Shape::Job(_)) if joins && !table.anacron => {
                let is_job = |next: &Text| match cron_line::shape(*next, false) {
                    Shape::Job(columns) => crate::read::discover::is_job_line(&columns),
                    _ => false,
                };
                if let Some(next) = line.text.value.lines().skip(1).map(|next| line.text.part(next)).find(is_job) {
                    out.report(Error, next.span, || {
                        say(format!("{} joins this job to the command above, so it never runs", dialect.title))
                            .help("remove the backslash at the end of the line above")
                    });
                }
            }
            (None, Shape::Comment)
                if joins
                    && !table.anacron
                    && line
                        .text
                        .value
                        .lines()
                        .skip(1)
                        .any(|next| !next.trim().is_empty() && !next.trim_start().starts_with('#')) =>
            {
                out.report(Error, span, || {
                    say(format!(
                        "{} joins the next line to a comment that ends in a backslash, so that line is lost",
                        dialect.title
                    ))
                    .help("remove the backslash")
                });
            }
            _ => {}
        }
    }
}
