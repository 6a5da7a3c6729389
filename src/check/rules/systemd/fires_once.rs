use crate::check::rules::prelude::*;

pub fn timer(_: &Timer, job: &Job, out: &mut Reporter) {
    let only_once = !job.triggers.is_empty()
        && job
            .triggers
            .iter()
            .all(|trigger| matches!(trigger.key, "OnBootSec" | "OnStartupSec" | "OnActiveSec"));
    if !only_once || !job.is_active() {
        return;
    }
    let Some(description) = job.notes.comment else {
        return;
    };
    let said = description.value.to_lowercase();
    let repeats = said.split_whitespace().any(|word| {
        matches!(
            word,
            "every"
                | "hourly"
                | "daily"
                | "nightly"
                | "weekly"
                | "monthly"
                | "periodic"
                | "periodically"
                | "regularly"
        )
    });
    // A type that makes all kinds of timers describes them all alike.
    let is_stock_text = job
        .deployment()
        .filter(|deployment| deployment.calls.len() > 1)
        .is_some_and(|deployment| {
            out.context
                .tree
                .written(description.span.before())
                .span
                .file
                != deployment.calls[0].file
        });
    if repeats && !is_stock_text && !said.contains("boot") && !said.contains("start") {
        out.report(Warning, job.span, || {
            say(format!(
                "`{}=` fires once, but the description says that the job repeats",
                job.triggers[0].key
            ))
            .help("add `OnUnitActiveSec=` with the interval")
            .related(description.span, "the description")
        });
    }
}
