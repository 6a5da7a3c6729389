//! The two ways to keep a second copy from starting.

use rustix::process::{Pid, test_kill_process};
use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// `None` if another holds it. The job inherits the lock, so it lasts as long as the job even if the wrapper dies.
/// The file is never deleted: a second file under the same name would be a second lock.
pub fn take(path: &Path) -> io::Result<Option<File>> {
    let flags = rustix::fs::OFlags::RDONLY
        | rustix::fs::OFlags::CREATE
        | rustix::fs::OFlags::NONBLOCK
        | rustix::fs::OFlags::NOCTTY;
    let file = File::from(rustix::fs::open(
        path,
        flags,
        rustix::fs::Mode::from_raw_mode(0o666),
    )?);
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// A file that names the running process. It is removed on drop, unless another has taken it over.
pub struct PidFile {
    path: PathBuf,
    owner: u32,
}

/// The file with its owner, locked for as long as it takes to read and rewrite it.
fn open(path: &Path) -> io::Result<(File, Option<u32>)> {
    loop {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        file.lock()?;
        // Its last owner may have removed it while this process waited.
        if file.metadata()?.nlink() > 0 {
            let mut bytes = Vec::new();
            (&file).take(64).read_to_end(&mut bytes)?;
            let owner = String::from_utf8_lossy(&bytes)
                .split_whitespace()
                .next()
                .and_then(|pid| pid.parse().ok());
            if owner.is_none() && !bytes.trim_ascii().is_empty() || bytes.len() == 64 {
                return Err(io::Error::other(
                    "it holds something else than a process number",
                ));
            }
            return Ok((file, owner));
        }
    }
}

fn write(file: &File, owner: u32) -> io::Result<()> {
    file.set_len(0)?;
    file.write_all_at(format!("{owner}\n").as_bytes(), 0)
}

fn is_alive(pid: u32) -> bool {
    i32::try_from(pid)
        .ok()
        .and_then(Pid::from_raw)
        .is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

impl PidFile {
    /// `None` if it names a living process and is younger than `stale_after`.
    pub fn claim(
        path: &Path,
        stale_after: Option<Duration>,
        say: &dyn Fn(String),
    ) -> io::Result<Option<PidFile>> {
        let (file, previous) = open(path)?;
        let age = file.metadata()?.modified()?.elapsed().unwrap_or_default();
        let owner = std::process::id();
        match previous.filter(|pid| *pid != owner) {
            Some(pid) if is_alive(pid) && stale_after.is_none_or(|limit| age < limit) => {
                return Ok(None);
            }
            Some(pid) => say(format!(
                "taking over the stale {} of process {pid}",
                path.display()
            )),
            None => {}
        }
        write(&file, owner)?;
        Ok(Some(PidFile {
            path: path.into(),
            owner,
        }))
    }

    /// Names the job rather than the wrapper, which may be killed before it.
    pub fn hand_to(&mut self, job: u32) {
        if open(&self.path)
            .is_ok_and(|(file, owner)| owner == Some(self.owner) && write(&file, job).is_ok())
        {
            self.owner = job;
        }
    }
}

impl Drop for PidFile {
    fn drop(&mut self) {
        if let Ok((_locked, owner)) = open(&self.path)
            && owner.is_none_or(|owner| owner == self.owner)
        {
            // A file that stays behind names a dead process, which the next run detects.
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
