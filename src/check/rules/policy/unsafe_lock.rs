use super::missing_lock::FREQUENT;
use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let mut wrappers = job
        .calls()
        .flat_map(Call::wrapped_by)
        .filter(|wrapper| wrapper.name() == "flock");
    // Among several jobs a shared lock may be a reader's, so only its use as the job's own guard is told.
    if let Some(shared) = wrappers.find_map(|flock| {
        flock
            .option(&["s", "shared"])
            .filter(|_| flock.option(&["n", "nonblock"]).is_some())
    }) {
        out.report(Note, shared.word.span(), || {
            say("a shared lock does not keep a second copy of this job from starting")
                .help("remove `-s`, unless another job takes the lock exclusively")
        });
    }
    let Some(lock) = job.policy.lock else { return };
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
        _ if job.policy.overlap.value() == Some(Overlap::Queue)
            && job.policy.timeout.is_default()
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
