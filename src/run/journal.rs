//! The run journal: one JSON line per run.

use crate::text::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Success,
    Failure,
    Signal,
    Timeout,
    Locked,
    NotStarted,
}

#[derive(Serialize)]
pub struct Entry<'a> {
    version: u32,
    name: &'a str,
    started: String,
    /// In seconds.
    duration: f64,
    outcome: Outcome,
    exit_code: u8,
}

impl Entry<'_> {
    pub fn new(
        name: &str,
        started: jiff::Timestamp,
        duration: Duration,
        outcome: Outcome,
        exit_code: u8,
    ) -> Entry<'_> {
        let started = crate::schedule::civil::utc(started.as_second());
        let duration = duration.as_millis() as f64 / 1000.0;
        Entry {
            version: 1,
            name,
            started,
            duration,
            outcome,
            exit_code,
        }
    }
}

pub struct Journal(File);

impl Journal {
    pub fn open(path: &Path) -> io::Result<Journal> {
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)
            .map(Journal)
    }

    /// One appending write, so that lines of concurrent runs never mix.
    pub fn append(mut self, entry: &Entry) -> io::Result<()> {
        let length = self
            .0
            .lock()
            .and_then(|()| self.0.metadata())
            .map_or(0, |file| file.len());
        let mut last = [b'\n'];
        // A full disk may have cut the line before this one short.
        let is_torn =
            length > 0 && self.0.read_exact_at(&mut last, length - 1).is_ok() && last != *b"\n";
        self.0.write_all(
            format!(
                "{}{}\n",
                if is_torn { "\n" } else { "" },
                serde_json::to_string(entry)?
            )
            .as_bytes(),
        )
    }
}

/// The longest run of each name in seconds, and the number of lines that are no journal entry.
pub fn longest_runs(path: &Path) -> Result<(BTreeMap<String, i64>, usize)> {
    #[derive(Deserialize)]
    struct Measured {
        name: String,
        duration: f64,
    }
    let unreadable = |cause: io::Error| Error::file("read", path, cause);
    let size = path
        .metadata()
        .and_then(|file| {
            if file.is_file() {
                Ok(file.len())
            } else {
                Err(io::Error::other("it is not a regular file"))
            }
        })
        .map_err(unreadable)?;
    let mut longest = BTreeMap::<String, i64>::new();
    let mut damaged = 0;
    for line in BufReader::new(File::open(path).map_err(unreadable)?.take(size)).split(b'\n') {
        let line = line.map_err(unreadable)?;
        match serde_json::from_str::<Measured>(&encoding_rs::UTF_8.decode(&line).0) {
            Ok(Measured { name, duration }) => {
                let seconds = longest.entry(name).or_default();
                *seconds = (duration.ceil() as i64).clamp(*seconds, i64::from(u32::MAX));
            }
            Err(_) => damaged += usize::from(!line.trim_ascii().is_empty()),
        }
    }
    if longest.is_empty() && damaged > 0 {
        return Err(Error::file("read", path, "it holds no journal line"));
    }
    longest.retain(|_, seconds| *seconds > 0);
    Ok((longest, damaged))
}
