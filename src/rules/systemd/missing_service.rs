use crate::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    if timer.service.is_some()
        || !timer.target.ends_with(".service")
        || timer.target.contains(['%', HOLE])
        || timer.unit.is_partial()
    {
        return;
    }
    let span = timer.unit.last("Timer", "Unit").map_or(job.span, |entry| entry.value.span);
    let help =
        timer.near_miss.as_ref().map_or("add the service, or name an existing one with `Unit=`".into(), |near| {
            format!("if {near} is meant, write `Unit={near}`")
        });
    if out.run.host_of(job.span.file).is_some() {
        // A packaged timer that nobody enabled harms nobody.
        let severity = if timer.enabled == Some(false) && !timer.local { Note } else { Error };
        out.report(severity, span, || {
            say(format!("{} does not exist, so the timer cannot start", timer.target)).help(help)
        });
    } else if timer.near_miss.is_some() {
        out.report(Note, span, || {
            say(format!("the timer starts {}, which is not among these files", timer.target)).help(help)
        });
    }
}
