//! Files that appear whole or not at all. A daemon never reads one half written, and a failure loses nothing.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

/// The mode of a new file that holds nothing secret, before the umask.
pub const ORDINARY: u32 = 0o666;
pub const PRIVATE: u32 = 0o600;

/// The content of a file that has no name yet. Dropping it leaves nothing behind.
pub struct Staged {
    file: File,
    target: PathBuf,
    /// The file that it is to replace.
    old: Option<Metadata>,
    /// While it has a temporary name, no signal may end the process.
    temporary: Option<(PathBuf, Uninterrupted)>,
}

impl Staged {
    /// `mode` is that of a new file. One that exists keeps its mode and owner, and a link to it stays a link.
    pub fn replacing(path: &Path, mode: u32) -> io::Result<Staged> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = target.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mode = if old.is_some() { PRIVATE } else { mode };
        if let Ok(file) = unnamed::create(&target, mode) {
            return Ok(Staged {
                file,
                target,
                old,
                temporary: None,
            });
        }
        let guard = Uninterrupted::begin();
        let name = temporary_name(&target);
        let file = File::options()
            .write(true)
            .create_new(true)
            .mode(mode)
            .open(&name)?;
        Ok(Staged {
            file,
            target,
            old,
            temporary: Some((name, guard)),
        })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn publish(mut self) -> io::Result<()> {
        if let Some(old) = &self.old {
            let new = self.file.metadata()?;
            if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
                fchown(&self.file, Some(old.uid()), Some(old.gid()))?;
            }
            self.file.set_permissions(old.permissions())?;
        }
        self.file.sync_all()?;
        let name = temporary_name(&self.target);
        if self.temporary.is_none() {
            let guard = Uninterrupted::begin();
            unnamed::link(&self.file, &name)?;
            self.temporary = Some((name.clone(), guard));
        }
        std::fs::rename(name, &self.target)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some((name, _)) = &self.temporary {
            // After the rename there is nothing left to remove.
            let _ = std::fs::remove_file(name);
        }
    }
}

pub fn write(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut staged = Staged::replacing(path, mode)?;
    staged.file().write_all(bytes)?;
    staged.publish()
}

/// Each cron daemon, run-parts and systemd pass over a name that starts with a dot and ends in `~`.
fn temporary_name(target: &Path) -> PathBuf {
    target.with_file_name(format!(".cronlint-{}~", std::process::id()))
}

/// Linux can write a file that has no name, which not even `SIGKILL` leaves behind.
#[cfg(target_os = "linux")]
mod unnamed {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub fn create(target: &Path, mode: u32) -> io::Result<File> {
        let directory = target.parent().unwrap_or(target);
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(
            directory,
            flags,
            Mode::from_raw_mode(mode),
        )?);
        // Without `/proc` it could never be given a name.
        handle(&file).metadata()?;
        Ok(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(
            CWD,
            handle(file),
            CWD,
            name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::path::Path;

    pub fn create(_: &Path, _: u32) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

/// While one exists, a signal that would end the process waits.
pub struct Uninterrupted {
    is_outermost: bool,
}

struct Signals {
    may_end: Arc<AtomicBool>,
    waiting: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        may_end: Arc::new(AtomicBool::new(true)),
        waiting: Arc::default(),
    };
    // Registering fails only for signals that cannot be caught.
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register_conditional_default(signal, signals.may_end.clone());
        let _ = signal_hook::flag::register_usize(signal, signals.waiting.clone(), signal as usize);
    }
    // With a handler, a write past the size limit fails like any other.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
    signals
});

impl Uninterrupted {
    pub fn begin() -> Uninterrupted {
        Uninterrupted {
            is_outermost: SIGNALS.may_end.swap(false, Ordering::SeqCst),
        }
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        if !self.is_outermost {
            return;
        }
        SIGNALS.may_end.store(true, Ordering::SeqCst);
        let signal = SIGNALS.waiting.swap(0, Ordering::SeqCst);
        if signal != 0 {
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
