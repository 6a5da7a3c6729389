//! Asks the machine's own programs for their records. Each only reads.

use crate::text::error::{Error, Result};
use std::io::{self, BufReader};
use std::process::{ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

/// Hands a program's output to `read`. Its messages go to the terminal, and a failure or a hang is an error.
pub fn output_of(
    program: &str,
    arguments: &[&str],
    read: impl FnOnce(BufReader<ChildStdout>) -> io::Result<()> + Send,
) -> Result<()> {
    let failure = |why: String| Error::new("read", format!("`{program}` gave no answer: {why}"));
    let mut command = Command::new(program);
    // In a group of its own, it can be ended together with whatever holds its output open.
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let started = command
        .args(arguments)
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn();
    let mut child = started.map_err(|cause| failure(cause.to_string()))?;
    let output = child.stdout.take().map(BufReader::new);
    let deadline = Instant::now() + PATIENCE;
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| output.map_or(Ok(()), read));
        let status = loop {
            match child.try_wait()? {
                Some(status) if reader.is_finished() => break status,
                _ if Instant::now() < deadline => std::thread::sleep(PAUSE),
                _ => {
                    _ = rustix::process::kill_process_group(
                        rustix::process::Pid::from_child(&child),
                        rustix::process::Signal::KILL,
                    );
                    child.wait()?;
                    return Err(failure(format!(
                        "it did not end within {} seconds",
                        PATIENCE.as_secs()
                    )));
                }
            }
        };
        if !status.success() {
            return Err(failure(format!("it ended with {status}")));
        }
        let result = reader
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        result.map_err(|cause| failure(cause.to_string()))
    })
}
