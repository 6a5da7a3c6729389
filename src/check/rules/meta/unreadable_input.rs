use crate::check::rules::prelude::*;
use crate::lang::shell;

pub fn unreadable(span: Span, why: &str, out: &mut Reporter) {
    out.report(Error, span, || {
        say(why).help("repair the file, or leave it out with `--exclude`")
    });
}

/// A file that was not read in full never counts as clean.
pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::Unreadable(cause) = &problem.kind else {
        return;
    };
    let why = match cause {
        Unreadable::Syntax(message) => format!("it does not parse: {message}"),
        Unreadable::OverBudget(limit) => format!("evaluating this {limit}"),
        Unreadable::TooManyFiles(most) => format!(
            "one target may deploy {} files and entries",
            prose::number(*most)
        ),
        Unreadable::IncludesItself => "this kustomization includes itself".into(),
    };
    unreadable(
        problem.span,
        &format!("the jobs here were not checked in full: {why}"),
        out,
    );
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
