//! Calls the programs of a host or a cluster, and waits for none of them without end.

use crate::text::error::{Error, Result};
use std::io::{self, BufReader};
use std::process::{ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(10);

/// Hands a program's output to `read`. Its messages go to the terminal, and a failure or a hang is an error.
pub fn output_of(
    program: &str,
    arguments: &[impl AsRef<std::ffi::OsStr>],
    patience: Duration,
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
    let output = child
        .stdout
        .take()
        .map(|output| BufReader::with_capacity(1 << 18, output));
    let deadline = Instant::now() + patience;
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
                        "it did not end within {}",
                        crate::text::prose::duration(patience.as_secs() as i64)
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

pub fn text_of(
    program: &str,
    arguments: &[impl AsRef<std::ffi::OsStr>],
    patience: Duration,
) -> Result<String> {
    let mut bytes = Vec::new();
    output_of(program, arguments, patience, |mut output| {
        io::copy(&mut output, &mut bytes).map(drop)
    })?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
