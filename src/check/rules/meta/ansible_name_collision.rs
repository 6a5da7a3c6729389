use crate::check::rules::prelude::*;

/// The module writes `#Ansible: NAME` above each job, and replaces whatever follows that comment.
pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::NameCollision { name, earlier } = &problem.kind else {
        return;
    };
    out.report(Warning, problem.span, || {
        say(format!(
            "Ansible finds its line by the name `{}`, so this job overwrites an earlier one",
            excerpt(name)
        ))
        .help("give each job a name of its own")
        .related(*earlier, "overwritten")
    });
}
