//! Which files hold jobs, and facts about a host. All reading of job files happens here.

mod classify;
mod companions;
mod content;
pub mod detect;
pub mod filter;
mod machine;
pub mod read;
mod scan;
mod walk;

pub use companions::is_listed_as_patch;
pub use content::is_job_line;
pub use machine::Machine;
pub use scan::is_own_scheduler_path;

use crate::error::{Error, Result};
use crate::model::{FileKind, Input, Skipped};
use classify::{Guess, Verdict};
use filter::Filter;
use foldhash::HashSet;
use std::path::{Path, PathBuf};

pub struct Search<'a> {
    pub machine: Option<&'a Machine>,
    /// `--root` was given, rather than implied by a path.
    pub rooted: bool,
    pub filter: &'a Filter,
    /// `--kind` was given, so a named file is a crontab whatever it looks like.
    pub expects_crontabs: bool,
    pub on_file: &'a dyn Fn(usize),
}

#[derive(Default)]
pub struct Found {
    pub inputs: Vec<Input>,
    pub skipped: Vec<Skipped>,
    seen: HashSet<PathBuf>,
}

/// A file that may hold jobs.
struct Candidate {
    shown: String,
    /// Absolute, with its links unresolved; on a host, as that host sees it.
    place: PathBuf,
    live: bool,
    named: bool,
    companion: bool,
}

impl Found {
    fn skip(&mut self, path: impl Into<String>, reason: impl Into<String>) {
        self.skipped.push(Skipped { path: path.into(), reason: reason.into() });
    }
}

impl Search<'_> {
    pub fn find(&self, paths: &[PathBuf], stdin_name: Option<&str>) -> Result<Found> {
        let mut found = Found::default();
        match self.machine {
            Some(machine) if paths.is_empty() => scan::standard_places(self, machine, &mut found),
            None if paths.is_empty() => walk::directory(self, Path::new(""), &mut found)?,
            _ => {}
        }
        let mut named = Vec::new();
        for path in paths {
            if path.as_os_str() == "-" {
                self.standard_input(stdin_name.unwrap_or("<stdin>"), &mut found)?;
            } else if let Some((machine, place)) =
                self.machine.and_then(|machine| Some((machine, scan::place_on(self, machine, path)?)))
            {
                scan::named(self, machine, path, &place, &mut found)?;
            } else {
                let first = found.inputs.len();
                walk::named(self, path, &mut found)?;
                named.push((path, first..found.inputs.len()));
            }
        }
        companions::add(self, &named, &mut found);
        Ok(found)
    }

    fn standard_input(&self, name: &str, found: &mut Found) -> Result<()> {
        let input = match read::limited(std::io::stdin().lock(), Vec::new()) {
            Ok(bytes) => from_memory(name, bytes),
            Err(cause) => Ok(Input::in_memory(
                name.into(),
                FileKind::Unreadable(format!("this input was not checked: {cause}")),
                Vec::new(),
            )),
        };
        match input {
            Ok(input) => found.inputs.push(input),
            Err(reason) => found.skip(name, reason),
        }
        Ok(())
    }

    fn add(&self, candidate: Candidate, found: &mut Found) -> Result<()> {
        let place = candidate.place.to_string_lossy();
        let guess = classify::by_path(
            if candidate.live { &place } else { classify::in_context(&candidate.shown, &place) },
            candidate.live,
        );
        if (guess == Guess::Nothing && !candidate.named) || !found.seen.insert(candidate.place.clone()) {
            return Ok(());
        }
        let machine = self.machine.filter(|_| candidate.live);
        let disk = machine.map_or_else(|| Ok(candidate.place.clone()), |machine| machine.resolve(&candidate.place));
        let is_plausible =
            |head: &[u8]| guess != Guess::ByContent || candidate.named || content::may_hold_jobs(&place, head);
        let link = || {
            machine.map_or_else(|| candidate.place.read_link().ok(), |machine| machine.link_target(&candidate.place))
        };
        let is_mask =
            || matches!(guess, Guess::Is(FileKind::Unit(_))) && link().is_some_and(|to| to.ends_with("dev/null"));
        let read = |disk: &PathBuf| read::job_file(disk, candidate.named && guess == Guess::ByContent, is_plausible);
        let bytes = disk.as_ref().map_err(|cause| cause.kind().into()).and_then(read);
        let bytes = bytes.or_else(|cause| if is_mask() { Ok(Some(Vec::new())) } else { Err(cause) });
        let (verdict, bytes) = match bytes {
            Ok(None) => return Ok(()),
            Ok(Some(bytes)) => (
                classify::by_content(&guess, &place, &bytes, candidate.named && self.expects_crontabs, candidate.named),
                bytes,
            ),
            Err(_) if candidate.companion => return Ok(()),
            Err(cause) if candidate.named && cause.kind() != std::io::ErrorKind::FileTooLarge => {
                return Err(Error::file("read", Path::new(&candidate.shown), cause));
            }
            Err(cause) => (classify::when_unread(&guess, &place, &cause, candidate.live, candidate.named), Vec::new()),
        };
        match verdict {
            Verdict::Read(kind) => {
                let live_path = candidate.live.then(|| place.to_string());
                let stat = machine.and_then(|machine| crate::model::Host::stat(machine, &place).ok()?);
                let input = Input::in_memory(candidate.shown, kind, bytes);
                found.inputs.push(Input { live_path, stat, companion: candidate.companion, disk: disk.ok(), ..input });
                (self.on_file)(found.inputs.len());
            }
            Verdict::Skip(reason) => found.skip(candidate.shown, reason),
            Verdict::Pass if candidate.named => found.skip(candidate.shown, NO_JOBS),
            Verdict::Pass => {}
        }
        Ok(())
    }
}

/// The reason for skipping a named file that is of no concern.
pub const NO_JOBS: &str = "it holds no scheduled job";

/// A file that is not on disk, or why it is skipped. It is a crontab unless it shows otherwise.
pub fn from_memory(path: &str, bytes: Vec<u8>) -> std::result::Result<Input, String> {
    match classify::by_content(&classify::by_path(path, false), path, &bytes, true, true) {
        Verdict::Read(kind) => Ok(Input::in_memory(path.into(), kind, bytes)),
        Verdict::Skip(reason) => Err(reason),
        Verdict::Pass => Err(NO_JOBS.into()),
    }
}
