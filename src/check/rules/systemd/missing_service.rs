use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    if timer.service.is_some()
        || !timer.target.ends_with(".service")
        || timer.target.contains('%')
        || timer.unit.is_partial()
        || timer
            .unit
            .last("Timer", "Unit")
            .is_some_and(|entry| entry.value.has_hole())
    {
        return;
    }
    let span = timer
        .unit
        .last("Timer", "Unit")
        .map_or(job.span, |entry| entry.value.span);
    let help = timer.near_miss.as_ref().map_or(
        "add the service, or name an existing one with `Unit=`".into(),
        |near| format!("if {near} is meant, write `Unit={near}`"),
    );
    if out.context.host_of(job.span.file).is_some() {
        // A packaged timer that nobody enabled harms nobody.
        let detail = || {
            say(format!(
                "{} does not exist, so the timer cannot start",
                timer.target
            ))
            .help(help)
        };
        if timer.enabled == Some(false) && !timer.local {
            out.report(Note, span, detail)
        } else {
            out.refuse(span, detail)
        }
    } else if timer.near_miss.is_some() {
        out.report(Note, span, || {
            say(format!(
                "the timer starts {}, which is not among these files",
                timer.target
            ))
            .help(help)
        });
    }
}
