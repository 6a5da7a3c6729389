use crate::check::rules::prelude::*;

pub fn problem(problem: &Problem, out: &mut Reporter) {
    out.pass_on(problem, ProblemKind::UnusedValue);
}
