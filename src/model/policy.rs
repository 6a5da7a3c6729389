//! What is done about slow, late and failed runs, and where each setting comes from.

use super::{Span, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    None,
    Seconds(i64),
    /// There is one, of a length that the files do not show.
    OfUnknownLength,
}

impl Limit {
    pub fn of(seconds: Option<i64>) -> Limit {
        seconds.map_or(Limit::OfUnknownLength, Limit::Seconds)
    }
}

impl Setting<Limit> {
    pub fn seconds(&self) -> Option<i64> {
        if let Some(Limit::Seconds(seconds)) = self.value() {
            Some(seconds)
        } else {
            None
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Setting<T> {
    Explicit(T, Span),
    Default(T),
    Unknown,
}

impl<T: Copy> Setting<T> {
    pub fn value(&self) -> Option<T> {
        match *self {
            Setting::Explicit(value, _) | Setting::Default(value) => Some(value),
            Setting::Unknown => None,
        }
    }

    pub fn explicit(&self) -> Option<(T, Span)> {
        if let Setting::Explicit(value, span) = *self {
            Some((value, span))
        } else {
            None
        }
    }

    pub fn is_default(&self) -> bool {
        matches!(self, Setting::Default(_))
    }
}

/// What happens to a start while the previous run is still going.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    Allow,
    Skip,
    /// The latest blocked start follows when the run ends.
    Postpone,
    /// Every blocked start waits its turn.
    Queue,
    Replace,
}

#[derive(Debug, Clone, Copy)]
pub struct Lock<'a> {
    pub kind: LockKind,
    pub mechanism: &'a str,
    pub span: Span,
    pub file: Option<Text<'a>>,
    /// The seconds that it waits before it gives up.
    pub patience: Option<i64>,
    /// Where the command removes the lock file.
    pub deleted: Option<Span>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LockKind {
    /// A program holds it for the job.
    Held,
    /// A file that is tested and then created.
    Marker,
    ProcessList,
}

/// What the scheduler and the command do about slow, late and failed runs.
#[derive(Debug, Clone)]
pub struct Policy<'a> {
    pub overlap: Setting<Overlap>,
    pub lock: Option<Lock<'a>>,
    pub timeout: Setting<Limit>,
    pub deadline: Setting<Limit>,
    /// The width in seconds over which starts are spread on purpose.
    pub jitter: Setting<i64>,
    /// Every run is delayed by the same amount.
    pub jitter_is_stable: bool,
    /// The seconds that anacron waits before it starts the job.
    pub delay: i64,
    pub accuracy: Setting<i64>,
    pub catch_up: Setting<bool>,
    /// What tells somebody about a failure.
    pub alert: Setting<Option<&'a str>>,
}

impl Policy<'_> {
    pub fn forget(&mut self) {
        self.overlap = Setting::Unknown;
        self.timeout = Setting::Unknown;
        self.deadline = Setting::Unknown;
        self.catch_up = Setting::Unknown;
        self.alert = Setting::Unknown;
    }
}
