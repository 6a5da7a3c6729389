//! Starts a job as a cron daemon does: as its user, in a session of its own, with its input on a pipe and its output in a file.
//!
//! Changing session and groups between `fork` and `exec` would take unsafe code, so cronlint starts itself to do that.

use super::signals::{Signals, exit_code};
use crate::answer::trial::{Ending, Launch};
use crate::text::prose;
use rustix::process::{self, Pid};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// The hidden command that calls `become_job`.
pub const HELPER: &str = "become-job";
/// The job's own variables, such as `LD_PRELOAD`, must not reach the helper while it is root. Arguments are public.
const HANDOVER: &str = "CRONLINT_LAUNCH";
const UMASK: u32 = 0o022;
/// Of a longer output, the end is kept.
const LONGEST_OUTPUT: u64 = 1 << 20;

fn helper(launch: &Launch) -> io::Result<Command> {
    let mut helper = Command::new(std::env::current_exe()?);
    helper
        .arg(HELPER)
        .env_clear()
        .env(HANDOVER, serde_json::to_string(launch)?);
    Ok(helper)
}

/// Returns only if the shell could not be started.
pub fn open_shell(launch: &Launch) -> io::Error {
    helper(launch).map_or_else(|cause| cause, |mut helper| helper.exec())
}

pub fn run(launch: &Launch) -> io::Result<Ending> {
    let signals = Signals::catch()?;
    // What the job leaves behind then becomes a child of cronlint, even if it has left the session.
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid()))?;
    let output = nameless_file()?;
    let started = Instant::now();
    let mut helper = helper(launch)?;
    let mut job = helper
        .stdin(Stdio::piped())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()?;
    if let Some(mut pipe) = job.stdin.take() {
        let input = launch.input.clone();
        // A job need not read its input.
        std::thread::spawn(move || pipe.write_all(input.as_bytes()));
    }
    let status = loop {
        if let Some(status) = job.try_wait()? {
            break status;
        }
        if let Some(signal) = signals.wait(Duration::from_secs(1)) {
            pass_on(&job, signal);
        }
    };
    let mut ending = Ending {
        exit_code: Some(exit_code(status)),
        seconds: started.elapsed().as_secs_f64(),
        ..Ending::default()
    };
    read_output(&output, &mut ending)?;
    ending.remarks.extend(left_behind());
    Ok(ending)
}

/// For a moment after its start, the helper has no group of its own yet.
fn pass_on(job: &Child, signal: process::Signal) {
    let pid = Pid::from_child(job);
    let _ =
        process::kill_process_group(pid, signal).or_else(|_| process::kill_process(pid, signal));
}

fn nameless_file() -> io::Result<File> {
    let name = format!(
        "cronlint-try-{}-{}",
        std::process::id(),
        jiff::Timestamp::now().as_nanosecond()
    );
    let place = std::env::temp_dir().join(name);
    let file = File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(&place)?;
    std::fs::remove_file(place)?;
    Ok(file)
}

/// What is left behind shares the file's position, so that stays where it is.
fn read_output(file: &File, ending: &mut Ending) -> io::Result<()> {
    let length = file.metadata()?.len();
    let start = length.saturating_sub(LONGEST_OUTPUT);
    let mut bytes = vec![0; (length - start) as usize];
    file.read_exact_at(&mut bytes, start)?;
    ending.output = String::from_utf8_lossy(&bytes).into();
    if start > 0 {
        ending.remarks.push(format!(
            "The first {} of the output are left out.",
            prose::counted(start, "byte")
        ));
    }
    Ok(())
}

fn left_behind() -> Option<String> {
    let own = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let (pid, rest) = stat.split_once(" (")?;
        let (name, rest) = rest.rsplit_once(") ")?;
        let [state, parent, ..] = Vec::from_iter(rest.split(' '))[..] else {
            return None;
        };
        (parent == own && state != "Z").then(|| format!("{name} (pid {pid})"))
    };
    let children = Vec::from_iter(std::fs::read_dir("/proc").ok()?.flatten().filter_map(child));
    (!children.is_empty()).then(|| format!("It left running: {}.", prose::briefly(children)))
}

/// Turns this process into the job. Returns only on a failure.
pub fn become_job() -> io::Result<()> {
    let handover =
        std::env::var(HANDOVER).map_err(|_| io::Error::other("only `cronlint try` calls this"))?;
    let launch: Launch = serde_json::from_str(&handover)?;
    let mut shell = Command::new(&launch.shell);
    if let Some(command) = &launch.command {
        process::setsid()?;
        shell.arg("-c").arg(command);
    }
    if process::geteuid().is_root() {
        take_identity(&launch)?;
    }
    if process::geteuid().as_raw() != launch.uid {
        return Err(io::Error::other(format!("cannot become {}", launch.user)));
    }
    process::umask(rustix::fs::Mode::from_raw_mode(UMASK as _));
    // Debian cron goes on where it is.
    if let Err(cause) = std::env::set_current_dir(&launch.directory) {
        eprintln!("cronlint: cannot enter {}: {cause}", launch.directory);
        std::env::set_current_dir("/")?;
    }
    let cause = shell.env_clear().envs(&launch.environment).exec();
    Err(io::Error::other(format!(
        "cannot start {}: {cause}",
        launch.shell
    )))
}

/// These calls change one thread, and `exec` leaves no other.
#[cfg(target_os = "linux")]
fn take_identity(launch: &Launch) -> io::Result<()> {
    use rustix::thread::{Gid, Uid, set_thread_gid, set_thread_groups, set_thread_uid};
    let groups = Vec::from_iter(launch.groups.iter().map(|gid| Gid::from_raw(*gid)));
    set_thread_groups(&groups)?;
    set_thread_gid(
        *groups
            .first()
            .ok_or_else(|| io::Error::other("the account has no group"))?,
    )?;
    Ok(set_thread_uid(Uid::from_raw(launch.uid))?)
}

#[cfg(not(target_os = "linux"))]
fn take_identity(_: &Launch) -> io::Result<()> {
    Ok(())
}
