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
            .option(&["n", "nonblock"])
            .and(flock.option(&["s", "shared"]))
    }) {
        out.report(Note, shared.word.span(), || {
            say("a shared lock does not keep a second copy of this job from starting")
                .help("remove `-s`, unless another job takes the lock exclusively")
        });
    }
    for (script, command) in scripts::shell_scripts(job) {
        marker_in_script(job, script, command, out);
    }
    let Some(lock) = job.policy.lock else { return };
    let help = "use `flock -n FILE COMMAND`, and leave the file in place";
    match (lock.kind, lock.deleted) {
        (LockKind::Marker, _) => out.report(Warning, lock.span, || {
            say("two runs can both pass this test, and a run that is killed leaves the file behind and blocks every \
                 later one")
            .help(help)
        }),
        (LockKind::ProcessList, _) => out.report(Note, lock.span, || {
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

/// A file that the script never removes records that the work is done, and is no lock.
fn marker_in_script(job: &Job, script: &CalledScript, command: &Command, out: &mut Reporter) {
    let lock = crate::read::native::idioms::home_made_lock(command.calls.iter());
    let Some(Lock {
        kind: LockKind::Marker,
        file: Some(file),
        span,
        ..
    }) = lock
    else {
        return;
    };
    let calls = || command.all_calls();
    let removes_it =
        |call: &Call| matches!(call.name, "rm" | "unlink") && call.has_argument(&[file.value]);
    // A trap removes the file after most ends, and a look at the process or the file's age finds a stale one.
    let recovers = calls().any(|call| {
        matches!(
            call.name,
            "trap" | "kill" | "ps" | "pgrep" | "find" | "stat" | "flock"
        )
    });
    if recovers || !calls().any(removes_it) {
        return;
    }
    out.report(Warning, span, || {
        let detail = say("a run that is killed leaves this file behind and blocks every later one");
        scripts::with_chain(
            detail.help("write `exec 9>FILE; flock -n 9 || exit 0`, and leave the file in place"),
            job,
            script,
        )
    });
}
