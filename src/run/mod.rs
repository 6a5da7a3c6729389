//! All that starts a job: `cronlint run` under a lock, a timeout and stable jitter, and `cronlint try` as cron would.

pub mod journal;
pub mod like_cron;
mod lock;
pub mod signals;
mod supervise;

use crate::text::error::{Error, Result};
use journal::{Journal, Outcome};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// `EX_TEMPFAIL`
const LOCK_HELD: u8 = 75;

pub struct Plan {
    pub name: String,
    pub command: Vec<OsString>,
    pub lock: Option<PathBuf>,
    pub pidfile: Option<PathBuf>,
    pub stale_after: Option<Duration>,
    pub timeout: Option<Duration>,
    pub kill_after: Duration,
    pub jitter: Duration,
    pub journal: Option<PathBuf>,
}

impl Plan {
    /// The same for every run of this name on this host, so that the job keeps its period.
    pub fn delay(&self) -> Duration {
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let width = u64::try_from(self.jitter.as_millis()).unwrap_or(u64::MAX);
        Duration::from_millis(
            crate::text::digest::of_parts([host.as_str(), &self.name])
                .checked_rem(width)
                .unwrap_or(0),
        )
    }

    /// The exit status. `say` tells the operator what the job itself cannot.
    pub fn execute(&self, say: &dyn Fn(String)) -> Result<u8> {
        // A journal that cannot be kept is worth a complaint, but not a lost run.
        let journal = self.journal.as_ref().and_then(|path| {
            Journal::open(path)
                .map_err(|cause| say(Error::file("open", path, cause).to_string()))
                .ok()
        });
        std::thread::sleep(self.delay());
        let started = jiff::Timestamp::now();
        let clock = Instant::now();
        let (outcome, exit_code) = self.guarded(say)?;
        let entry = journal::Entry::new(&self.name, started, clock.elapsed(), outcome, exit_code);
        if let Some(Err(cause)) = journal.map(|journal| journal.append(&entry)) {
            say(format!("cannot write the journal: {cause}"));
        }
        Ok(exit_code)
    }

    fn guarded(&self, say: &dyn Fn(String)) -> Result<(Outcome, u8)> {
        let lock = self
            .lock
            .as_ref()
            .map(|path| lock::take(path).map_err(|cause| Error::file("lock", path, cause)))
            .transpose()?;
        if matches!(lock, Some(None)) {
            return Ok((Outcome::Locked, LOCK_HELD));
        }
        let identity = |path: &Option<PathBuf>| {
            path.as_ref()?
                .metadata()
                .ok()
                .map(|file| (file.dev(), file.ino()))
        };
        if identity(&self.lock).is_some() && identity(&self.lock) == identity(&self.pidfile) {
            return Err(Error::usage("`--lock` and `--pidfile` name the same file"));
        }
        let claim = |path: &PathBuf| {
            lock::PidFile::claim(path, self.stale_after, say)
                .map_err(|cause| Error::file("lock", path, cause))
        };
        let pidfile = match self.pidfile.as_ref().map(claim).transpose()? {
            Some(None) => return Ok((Outcome::Locked, LOCK_HELD)),
            claimed => claimed.flatten(),
        };
        let mut pidfile = pidfile;
        let note_job = |job| pidfile.iter_mut().for_each(|pidfile| pidfile.hand_to(job));
        Ok(match supervise::run(self, note_job) {
            Ok(ended @ (Outcome::Timeout, _)) => {
                say(format!(
                    "`{}` ran into its timeout and was stopped",
                    self.name
                ));
                ended
            }
            Ok(ended) => ended,
            Err(cause) => {
                say(format!(
                    "cannot start {}: {cause}",
                    self.command[0].display()
                ));
                (
                    Outcome::NotStarted,
                    if cause.kind() == ErrorKind::NotFound {
                        127
                    } else {
                        126
                    },
                )
            }
        })
    }
}
