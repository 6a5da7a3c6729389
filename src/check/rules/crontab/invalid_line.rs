use crate::check::rules::prelude::*;
use crate::read::native::cron_line;
use crate::read::native::crontab::Line;

/// A file with more junk than this is not a crontab, and one finding says so.
const MOST: usize = 20;

type Found = (Severity, Span, Detail);

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let jobs = out.jobs_in_file;
    let joins = table
        .dialect
        .daemons()
        .all(|daemon| daemon.joins_continuations);
    let mut junk = 0;
    for (index, line) in table.lines.iter().enumerate() {
        let found = match (line.fault, line.shape) {
            (Some(fault), _) => faulty_columns(table, line, fault, jobs),
            (None, Shape::Job(columns)) if columns.dash => leading_dash(table, line, jobs),
            // anacron joins lines, and its junk is a fault of its own.
            _ if table.anacron => None,
            (None, Shape::Junk) => {
                junk += 1;
                junk_line(table, line, junk, jobs)
            }
            (None, Shape::Job(_)) if joins => swallowed_job(table, line),
            (None, Shape::Job(_)) => final_backslash(line, table.lines.get(index + 1)),
            (None, Shape::Comment) if joins => swallowing_comment(table, line),
            _ => None,
        };
        if let Some((severity, span, detail)) = found {
            out.report(severity, span, || detail);
        }
    }
}

/// The faults that no other rule is about.
fn faulty_columns(table: &Crontab, line: &Line, fault: Fault, jobs: usize) -> Option<Found> {
    let span = line.text.span;
    Some(match fault {
        Fault::Anacron(culprit, message) => (
            Error,
            culprit.span,
            say(message).help(
                "write period in days, delay in minutes, identifier and command, as in `1 5 \
                 backup /usr/local/bin/backup`",
            ),
        ),
        Fault::NoCommand if table.kind == TableKind::System => (
            Error,
            span,
            say(format!(
                "this line has no command: {}",
                reach(table.dialect, jobs - 1)
            ))
            .help("write five time fields, a user and a command"),
        ),
        Fault::NoCommand => (
            Error,
            span,
            say("this line has no command: nothing runs")
                .help("write five time fields and a command"),
        ),
        Fault::Option(option) => {
            let daemons = affected(table.dialect, |daemon| {
                !daemon.options.contains(&option.value[1..])
            })?;
            let detail = say(format!(
                "{} has no `{}` option, so the job never starts",
                daemons.who.title, option.value
            ));
            (
                daemons.severity(Error),
                option.span,
                detail.help("remove the option; `chronic COMMAND` mails only on failure"),
            )
        }
        Fault::Continuation => (
            Error,
            span,
            say(format!(
                "a backslash does not continue a crontab line: {}",
                reach(table.dialect, jobs)
            ))
            .help("join the lines, or move the command into a script"),
        ),
        _ => return None,
    })
}

fn junk_line(table: &Crontab, line: &Line, count: usize, jobs: usize) -> Option<Found> {
    if count > MOST {
        return None;
    }
    let more = if count == MOST {
        "; further such lines are not listed"
    } else {
        ""
    };
    let detail = say(format!(
        "this is neither a job, a variable nor a comment: {}{more}",
        reach(table.dialect, jobs)
    ));
    Some((
        Error,
        line.text.span,
        detail.help("a comment begins with `#`"),
    ))
}

/// cronie lets root keep a job out of the log in this way.
fn leading_dash(table: &Crontab, line: &Line, jobs: usize) -> Option<Found> {
    let is_ordinary = table.owner.is_some_and(|owner| owner != "root");
    let daemons = affected(table.dialect, |daemon| !daemon.silent_dash || is_ordinary)?;
    let detail = say(format!(
        "a leading `-` is not allowed here: {}",
        reach(daemons.who, jobs - 1)
    ));
    Some((
        daemons.severity(Error),
        line.text.span,
        detail.help("remove the `-`"),
    ))
}

/// If the next line is at fault for going on from this one, that finding is enough.
fn final_backslash(line: &Line, next: Option<&Line>) -> Option<Found> {
    if !line.text.value.ends_with(" \\") || next.is_some_and(|next| next.fault.is_some()) {
        return None;
    }
    let detail =
        say("a backslash does not continue a crontab line; it becomes part of the command");
    Some((
        Warning,
        line.text.from(line.text.value.len() - 1).span,
        detail.help("remove it, or join the lines"),
    ))
}

fn swallowed_job(table: &Crontab, line: &Line) -> Option<Found> {
    let is_job = |next: &Text| match cron_line::shape(*next, false) {
        Shape::Job(columns) => crate::read::discover::is_job_line(&columns),
        _ => false,
    };
    let next = line
        .text
        .value
        .lines()
        .skip(1)
        .map(|next| line.text.part(next))
        .find(is_job)?;
    let detail = say(format!(
        "{} joins this job to the command above, so it never runs",
        table.dialect.title
    ));
    Some((
        Error,
        next.span,
        detail.help("remove the backslash at the end of the line above"),
    ))
}

fn swallowing_comment(table: &Crontab, line: &Line) -> Option<Found> {
    let mut joined = line.text.value.lines().skip(1).map(str::trim);
    joined.find(|next| !next.is_empty() && !next.starts_with('#'))?;
    let detail = say(format!(
        "{} joins the next line to a comment that ends in a backslash, so that line is lost",
        table.dialect.title
    ));
    Some((Error, line.text.span, detail.help("remove the backslash")))
}
