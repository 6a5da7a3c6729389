use crate::check::rules::prelude::*;

/// A restarted container keeps its files, so what its entrypoint appends piles up.
pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::AppendedOnEachStart = problem.kind else {
        return;
    };
    out.report(Warning, problem.span, || {
        say("each start of the container adds this job again, so after a restart it runs twice, and then three times")
            .help("write a file of its own with `>`, such as one in `/etc/cron.d`")
    });
}
