//! A carriage return stands where the daemon does not drop it. One that ends a comment is harmless, and so is one
//! after a variable for daemons that trim values.

use crate::check::rules::prelude::*;
use crate::lang::shell;
use crate::read::native::crontab::Line;

pub fn script(job: &Job, out: &mut Reporter) {
    let text = &out.context.source(job.span.file).text;
    if text.starts_with("#!")
        && text
            .split('\n')
            .next()
            .is_some_and(|line| line.ends_with('\r'))
    {
        out.report(Error, job.span, || {
            say(
                "a carriage return becomes part of the interpreter's name, so the script cannot \
                 start",
            )
            .help("save the file with Unix line ends")
        });
    }
}

/// A `%` in front of the comment makes it the command's input.
fn ends_in_comment(line: &Line) -> bool {
    let Shape::Job(columns) = &line.shape else {
        return false;
    };
    !columns.rest.value.contains('%') && shell::parse(columns.rest).syntax.comment.is_some()
}

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let file = table.input.file;
    let jobs = out.jobs_in_file;
    let text = &out.context.source(file).text;
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return;
    }
    let harms = |line: &&Line| match line.shape {
        _ if line.text.value.contains('\r') => true,
        Shape::Job(_) => line.carriage_return && !ends_in_comment(line),
        Shape::Blank => {
            line.carriage_return
                && table
                    .dialect
                    .daemons()
                    .any(|daemon| daemon.bad_line_drops_file)
        }
        Shape::Assignment(_) => {
            line.carriage_return && table.dialect.daemons().any(|daemon| !daemon.sets_variables)
        }
        _ => false,
    };
    let Some(first) = table.lines.iter().find(harms) else {
        return;
    };
    out.report(Error, first.text.span, || {
        let blank = table
            .lines
            .iter()
            .filter(harms)
            .any(|line| matches!(line.shape, Shape::Blank));
        let cost = match affected(table.dialect, |daemon| daemon.bad_line_drops_file) {
            Some(daemons) if blank => reach(daemons.who, jobs.saturating_sub(1)),
            _ if first.text.value.contains('\r') => "cron does not take it as a line end".into(),
            _ => "it becomes part of the line's last word, so the program, file or argument is \
                  not the one written"
                .into(),
        };
        let ends = text.match_indices('\r').map(|(at, _)| Edit {
            span: Span::new(file, at..at + 1),
            text: if text[at + 1..].trim_start_matches('\r').starts_with('\n') {
                ""
            } else {
                "\n"
            }
            .into(),
        });
        let count = prose::counted(text.matches('\r').count(), "line");
        say(format!("a carriage return ends {count}: {cost}"))
            .help("save the file with Unix line ends")
            .fix(Fix {
                edits: ends.collect(),
                ..Fix::default()
            })
    });
}
