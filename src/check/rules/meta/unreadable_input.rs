use crate::check::rules::prelude::*;
use crate::lang::shell;

pub fn unreadable(span: Span, why: &str, out: &mut Reporter) {
    out.report(Error, span, || {
        say(why).help("repair the file, or leave it out with `--exclude`")
    });
}

pub fn problem(problem: &Problem, out: &mut Reporter) {
    out.pass_on(problem, ProblemKind::Unreadable);
}

pub fn any_job(job: &Job, out: &mut Reporter) {
    let mut errors = job
        .work
        .commands
        .iter()
        .filter_map(|command| command.syntax.error);
    if let Some((text, _)) = errors.find(|(_, slip)| *slip == shell::Slip::PastLimits) {
        out.report(Error, text.span, || {
            say(format!(
                "this command was not checked: it is longer than {} KiB or nests deeper than {} levels",
                shell::LONGEST / 1024,
                shell::DEEPEST
            ))
            .help("move it into a script")
        });
    }
}
