//! Logs of runs: syslog, `journalctl -o json` and the journal of `cronlint run`. They are streamed, and only runs are kept.

mod json;
mod messages;
mod syslog;

use crate::schedule::Zone;
use crate::schedule::civil::MINUTE;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

/// The rest of a longer line is passed over.
const LONGEST_LINE: usize = 1 << 20;
const MOST_KEPT: usize = 200_000;
const MOST_SUBJECTS: usize = 100_000;
/// A silence of this length that ends with a boot is an outage, if the boot is logged within as long again.
const SILENCE: i64 = 120;

/// A daemon that comes up later than this after its host was down, and its starts were missed.
const LONGEST_BOOT: i64 = 15 * MINUTE;

/// How a log names what ran.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Command {
        user: String,
        command: String,
    },
    /// A service by its name or its description.
    Unit(String),
    /// The `--name` of `cronlint run`.
    Named(String),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct LoggedRun {
    pub start: i64,
    pub end: Option<i64>,
    pub has_failed: bool,
    /// That of its shell, for a run of cron.
    pub pid: u32,
    /// Equal for the runs of one machine.
    pub host: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LoggedLine {
    pub at: i64,
    pub program: String,
    /// The unit that systemd speaks of, or else the one that wrote the line. Only the journal has it.
    pub unit: String,
    pub message: String,
}

pub struct Log {
    pub runs: HashMap<Subject, Vec<LoggedRun>>,
    /// From the first stamp to the last.
    pub span: Option<Range<i64>>,
    pub outages: Vec<Range<i64>>,
    /// The latest lines, if they are wanted as evidence.
    pub kept: Option<VecDeque<LoggedLine>>,
    pub understood: usize,
    pub not_understood: usize,
    /// It is a machine's log, so cron would be in it; and systemd is in it.
    pub is_of_system: bool,
    pub has_systemd: bool,
    zone: Zone,
    now: i64,
    /// The last stamp of the file in hand, and the last silence.
    last: Option<i64>,
    silence: Option<Range<i64>>,
    last_minute: (Vec<u8>, i64),
    boot: String,
    /// Whether cron has logged anything since the log began or the host booted.
    has_seen_cron: bool,
    /// The command that each recent process runs.
    processes: HashMap<u32, Subject>,
}

impl Log {
    /// Stamps without a zone are in `zone`, and those without a year lie in the year up to `now`.
    pub fn new(zone: Zone, now: i64) -> Log {
        Log {
            runs: Default::default(),
            span: Default::default(),
            outages: Default::default(),
            kept: None,
            understood: 0,
            not_understood: 0,
            is_of_system: false,
            has_systemd: false,
            zone,
            now,
            last: Default::default(),
            silence: Default::default(),
            last_minute: Default::default(),
            boot: Default::default(),
            has_seen_cron: false,
            processes: Default::default(),
        }
    }

    pub fn read(&mut self, source: impl Read) -> io::Result<()> {
        let mut source = BufReader::with_capacity(1 << 18, source);
        (self.last, self.last_minute) = Default::default();
        if source.fill_buf()?.starts_with(b"\x1f\x8b") {
            self.lines(&mut BufReader::with_capacity(
                1 << 18,
                flate2::bufread::MultiGzDecoder::new(source),
            ))
        } else {
            self.lines(&mut source)
        }
    }

    fn lines(&mut self, source: &mut dyn BufRead) -> io::Result<()> {
        let mut begun = Vec::new();
        loop {
            let chunk = source.fill_buf()?;
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', chunk) {
                if begun.is_empty() {
                    self.line(&chunk[start..end]);
                } else {
                    begun.extend(&chunk[start..end]);
                    self.line(&std::mem::take(&mut begun));
                }
                start = end + 1;
            }
            begun.extend(
                chunk[start..]
                    .iter()
                    .take(LONGEST_LINE.saturating_sub(begun.len())),
            );
            match chunk.len() {
                0 => break,
                length => source.consume(length),
            }
        }
        self.line(&begun);
        Ok(())
    }

    fn line(&mut self, line: &[u8]) {
        let line = line
            .strip_prefix(b"\xef\xbb\xbf")
            .unwrap_or(line)
            .trim_ascii_end();
        let read = match line.first() {
            None => return,
            Some(b'{') => self.json(line),
            Some(_) => self.syslog(line),
        };
        *(if read.is_some() {
            &mut self.understood
        } else {
            &mut self.not_understood
        }) += 1;
    }

    fn stamp(&mut self, at: i64) {
        if let Some(last) = self.last.replace(at).filter(|last| at - last >= SILENCE) {
            self.silence = Some(last + 1..at);
        }
        self.span = Some(
            self.span
                .take()
                .map_or(at..at + 1, |span| span.start.min(at)..span.end.max(at + 1)),
        );
    }

    fn keep(&mut self, at: i64, program: &str, unit: &str, message: &str) {
        /// In characters.
        const LONGEST_MESSAGE: usize = 500;
        let Some(kept) = &mut self.kept else { return };
        if kept.len() == MOST_KEPT {
            kept.pop_front();
        }
        let message = crate::text::prose::shortened(message, LONGEST_MESSAGE).into();
        kept.push_back(LoggedLine {
            at,
            program: program.into(),
            unit: unit.into(),
            message,
        });
    }

    fn booted(&mut self, at: i64) {
        self.outages.extend(
            self.silence
                .take()
                .filter(|silence| at - silence.end <= SILENCE)
                .map(|silence| silence.start..at),
        );
    }

    /// Nothing was due of a daemon that had not yet come up.
    fn daemon_started(&mut self, at: i64) {
        self.booted(at);
        if self.has_seen_cron {
            return;
        }
        let since = self.outages.last().map(|outage| outage.end);
        let since = since.or(self.span.as_ref().map(|span| span.start - MINUTE));
        self.outages.extend(
            since
                .filter(|since| (1..=LONGEST_BOOT).contains(&(at - since)))
                .map(|since| since..at),
        );
    }

    fn started(&mut self, subject: Subject, run: LoggedRun) {
        if self.runs.len() < MOST_SUBJECTS || self.runs.contains_key(&subject) {
            self.runs.entry(subject).or_default().push(run);
        }
    }

    /// Runs that overlap do not end in the order of their starts, so the process tells which one ended.
    fn process_ended(&mut self, subject: &Subject, pid: u32, at: i64, has_failed: bool) {
        const MOST_OVERLAPPING: usize = 1_000;
        let runs = self.runs.get_mut(subject).into_iter().flatten();
        let mut recent = runs.rev().take(MOST_OVERLAPPING);
        let Some(run) = recent.find(|run| run.pid == pid && pid != 0) else {
            return self.ended(subject, at, has_failed);
        };
        run.end = run.end.or(Some(at));
        run.has_failed |= has_failed;
    }

    /// Ends the oldest recent run that is still open, or else marks the last.
    fn ended(&mut self, subject: &Subject, at: i64, has_failed: bool) {
        let Some(runs) = self.runs.get_mut(subject) else {
            return;
        };
        let recent = runs.len().saturating_sub(if has_failed { 1 } else { 8 });
        let index = (recent..runs.len())
            .find(|index| runs[*index].end.is_none())
            .unwrap_or(runs.len() - 1);
        runs[index].end = runs[index].end.or(Some(at));
        runs[index].has_failed = runs[index].has_failed || has_failed;
    }
}
