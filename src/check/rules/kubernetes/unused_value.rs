use crate::check::rules::prelude::*;

/// Helm takes any key in a values file, unless the chart has a schema that forbids it.
pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::UnusedValue {
        key,
        schedule_in_template,
    } = &problem.kind
    else {
        return;
    };
    out.report(Warning, problem.span, || {
        let detail = say(format!(
            "no template of the chart reads `{}`, so this value changes nothing",
            excerpt(key)
        ))
        .help("use the key that the templates read, or pass this one on in the CronJob's template");
        match schedule_in_template {
            Some(span) => detail.related(*span, "a template's schedule"),
            None => detail,
        }
    });
}
