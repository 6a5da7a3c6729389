use super::missing_lock::FREQUENT;
use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(lock) = job.lock else { return };
    let help = "use `flock -n FILE COMMAND`, and leave the file in place";
    match (lock.mechanism, lock.deleted) {
        ("marker file", _) => out.report(Warning, lock.span, || {
            say("two runs can both pass this test, and a run that is killed leaves the file behind and blocks every \
                 later one")
            .help(help)
        }),
        ("process list", _) => out.report(Note, lock.span, || {
            say("a look at the process list is no lock: it can match this job's own shell or a reused PID, and two \
                 runs can both pass")
            .help(help)
        }),
        (_, Some(deleted)) => out.report(Warning, deleted, || {
            say("once the lock file is deleted, the next run locks a new file while another still holds the old one")
                .help("remove the `rm`; the lock ends with the process")
                .related(lock.span, "the lock")
        }),
        _ if job.overlap.value() == Some(Overlap::Queue)
            && job.timeout.is_default()
            && job.period_within_a_day().is_some_and(|period| period <= FREQUENT) =>
        {
            out.report(Note, lock.span, || {
                say("every start waits for this lock, so behind one slow run they queue without bound")
                    .help("add `-n` to skip, or `-w SECONDS` to wait for a while")
            });
        }
        _ => {}
    }
}
