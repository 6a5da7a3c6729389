//! `github.event.schedule` is the schedule's exact text, so a comparison with any other text is never true.

use crate::check::rules::prelude::*;
use crate::read::native::workflow::Workflow;

pub fn workflow(workflow: &Workflow, out: &mut Reporter) {
    let listed = Vec::from_iter(
        workflow
            .entries()
            .iter()
            .filter_map(|entry| entry.str_at("cron")),
    );
    let text = out.context.text(workflow.root.span.file);
    for line in text
        .value
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
    {
        for rest in line.split("event.schedule").skip(1) {
            let compared = rest
                .trim_start()
                .strip_prefix("==")
                .or(rest.trim_start().strip_prefix("!="))
                .and_then(|rest| rest.trim_start().strip_prefix('\'')?.split('\'').next());
            if let Some(schedule) =
                compared.filter(|schedule| !schedule.is_empty() && !listed.contains(schedule))
            {
                out.report(Warning, text.part(schedule).span, || {
                    say("no `cron` of this workflow has this very text, so the comparison never matches").help(format!(
                        "write one of {}",
                        prose::and_list(listed.iter().take(8).map(|cron| format!("`{}`", excerpt(cron))))
                    ))
                });
            }
        }
    }
}
