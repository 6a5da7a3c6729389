use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;
use crate::read::native::workflow::Workflow;

/// Aliases can repeat a list of steps without end.
const MOST_STEPS: usize = 1_000;

/// A condition or a script with one of these already tells a manual run from a scheduled one.
const GUARDS: [&str; 8] = [
    "event_name",
    "EVENT_NAME",
    "event.schedule",
    " -z ",
    " -n ",
    "if [",
    ":-",
    "case ",
];

pub fn workflow(workflow: &Workflow, out: &mut Reporter) {
    let Some(inputs) = workflow.root.at("on.workflow_dispatch.inputs") else {
        return;
    };
    let is_unconditional =
        |node: &Node| super::condition::holds(*node) == Some(true) && node.get("needs").is_none();
    let jobs = workflow
        .root
        .get("jobs")
        .map_or(&[][..], Node::pairs)
        .iter()
        .map(|pair| pair.node)
        .filter(is_unconditional);
    for step in jobs
        .filter_map(|job| job.get("steps"))
        .flat_map(Node::items)
        .take(MOST_STEPS)
        .filter(|step| is_unconditional(step))
    {
        let Some(script) = step
            .get("run")
            .and_then(Node::text)
            .filter(|script| !crate::lang::code_holds(script.value, &GUARDS))
        else {
            continue;
        };
        for expression in script
            .value
            .split("${{")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once("}}")?.0.trim()))
        {
            let name = expression
                .trim_start_matches("github.event.")
                .strip_prefix("inputs.")
                .unwrap_or_default();
            let Some(default) = inputs
                .get(name)
                .and_then(|input| input.get("default")?.text())
                .filter(|default| !matches!(default.value, "" | "false"))
            else {
                continue;
            };
            out.report(Warning, script.part(expression).span, || {
                say(format!(
                    "a scheduled run has no inputs, so this is empty rather than `{}`",
                    excerpt(default.value)
                ))
                .help(format!(
                    "write `{expression} || '{}'`",
                    excerpt(default.value).replace('\'', "''")
                ))
                .related(default.span, "the default of manual runs")
            });
        }
    }
}
