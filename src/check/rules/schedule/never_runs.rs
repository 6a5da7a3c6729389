use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let now = out.context.settings.now;
    for (trigger, timing, pattern) in job.patterns() {
        if timing.schedule.quirks.is_empty() && !timing.ever_fires(now) {
            out.report(
                if is_meant(job, out.context) {
                    Note
                } else {
                    Warning
                },
                trigger.text.span,
                || match pattern.next(0) {
                    Some(_) => say("this schedule has no start left: all its dates are past")
                        .help("remove the job or give it a date to come"),
                    None if pattern.days.years.is_some()
                        && pattern.days.weekdays != ALL_WEEKDAYS =>
                    {
                        say("this schedule never fires: the date does not fall on that weekday")
                            .help("leave the weekday out")
                    }
                    None => say("this schedule never fires: no such date exists").help(
                        "check the day of month against the month; to pause a job, comment it out \
                         or suspend it",
                    ),
                },
            );
        }
    }
}

/// An impossible date is a known way to keep a job for manual starts, and a comment may say so.
fn is_meant(job: &Job, context: Context) -> bool {
    let place = context.tree.written(job.span).span;
    let line = context.slice(context.source(place.file).lines_around(place));
    let said = [
        line.split_once('#').map_or("", |(_, comment)| comment),
        job.notes.comment.unwrap_or_default().value,
    ]
    .concat()
    .to_lowercase();
    ["manual", "never", "impossible", "disable"]
        .iter()
        .any(|word| said.contains(word))
}

/// A job that needs another is skipped with it, unless its own condition says otherwise.
pub fn workflow(workflow: &crate::read::native::workflow::Workflow, out: &mut Reporter) {
    use crate::check::rules::workflow::condition::holds;
    let jobs = workflow
        .root
        .get("jobs")
        .map_or(&[][..], |jobs| jobs.pairs());
    let is_skipped = |job: crate::lang::yaml::Node| {
        holds(job) == Some(false) || (job.get("needs").is_some() && job.get("if").is_none())
    };
    if workflow.entries().is_empty() || !jobs.iter().all(|job| is_skipped(job.node)) {
        return;
    }
    // `if: false` switches a job off on purpose.
    let mut conditions = jobs.iter().filter_map(|job| job.node.get("if")?.text());
    if let Some(condition) = conditions.find(|condition| condition.value.contains('.')) {
        out.report(Warning, condition.span, || {
            say(
                "this is false when the schedule starts the workflow, so every job of such a run \
                 is skipped",
            )
            .help("add `|| github.event_name == 'schedule'`")
        });
    }
}
