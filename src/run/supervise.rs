//! Starts the job in a process group of its own, passes signals on, and enforces the timeout.

use super::Plan;
use super::journal::Outcome;
use super::signals::{Signals, exit_code};
use rustix::process::{
    Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group, waitpgid,
};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// As `timeout(1)` has it.
const TIMED_OUT: u8 = 124;
/// How often a group that was told to end is looked at.
const POLL: Duration = Duration::from_millis(20);

pub fn run(plan: &Plan, note_job: impl FnOnce(u32)) -> io::Result<(Outcome, u8)> {
    let received = Signals::catch()?;
    let mut job = match Command::new(&plan.command[0])
        .args(&plan.command[1..])
        .process_group(0)
        .spawn()
    {
        // A shell, and so cron, runs a file without `#!` as a script.
        Err(cause) if cause.raw_os_error() == Some(rustix::io::Errno::NOEXEC.raw_os_error()) => {
            Command::new("/bin/sh")
                .args(["-c", "exec \"$@\"", "sh"])
                .args(&plan.command)
                .process_group(0)
                .spawn()?
        }
        started => started?,
    };
    note_job(job.id());
    let deadline = plan
        .timeout
        .and_then(|timeout| Instant::now().checked_add(timeout));
    loop {
        if let Some(status) = job.try_wait()? {
            let outcome = match status.code() {
                Some(0) => Outcome::Success,
                Some(_) => Outcome::Failure,
                None => Outcome::Signal,
            };
            return Ok((outcome, exit_code(status)));
        }
        match deadline.map_or(Duration::MAX, |deadline| {
            deadline.saturating_duration_since(Instant::now())
        }) {
            Duration::ZERO => {
                return stop(job, plan.kill_after, &received)
                    .map(|()| (Outcome::Timeout, TIMED_OUT));
            }
            left => pass_on(&received, &job, left),
        }
    }
}

/// A group that has already ended needs no signal, so a failure means nothing.
fn signal(job: &Child, signal: Signal) {
    let _ = kill_process_group(Pid::from_child(job), signal);
}

fn pass_on(received: &Signals, job: &Child, patience: Duration) {
    if let Some(number) = received.wait(patience) {
        signal(job, number);
    }
}

fn stop(mut job: Child, grace: Duration, received: &Signals) -> io::Result<()> {
    // Without this, orphans that nobody reaps would count as running until the grace is over.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    signal(&job, Signal::TERM);
    signal(&job, Signal::CONT);
    let group = Pid::from_child(&job);
    let told = Instant::now();
    while told.elapsed() < grace {
        if job.try_wait()?.is_some() {
            while matches!(waitpgid(group, WaitOptions::NOHANG), Ok(Some(_))) {}
            if test_kill_process_group(group).is_err() {
                return Ok(());
            }
        }
        pass_on(received, &job, POLL);
    }
    signal(&job, Signal::KILL);
    job.wait().map(drop)
}
