//! The signals that reach cronlint while it waits for a job.

use rustix::process::Signal;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

pub struct Signals(Receiver<i32>);

impl Signals {
    /// From here on none of them ends cronlint.
    pub fn catch() -> io::Result<Signals> {
        let mut signals = signal_hook::iterator::Signals::new([
            SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
        ])?;
        let (sender, received) = mpsc::channel();
        std::thread::spawn(move || signals.forever().try_for_each(|signal| sender.send(signal)));
        Ok(Signals(received))
    }

    /// One to pass on. The end of a child also ends the wait.
    pub fn wait(&self, patience: Duration) -> Option<Signal> {
        let number = self
            .0
            .recv_timeout(patience)
            .ok()
            .filter(|number| *number != SIGCHLD)?;
        Signal::from_named_raw(number)
    }
}

/// As a shell gives it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8
}
