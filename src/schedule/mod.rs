//! When a schedule fires: dialects, sets of wall-clock times, zones, starts, words and conversion.

pub mod calendar;
pub mod civil;
pub mod convert;
pub mod count;
pub mod daemon;
pub mod dialect;
mod expression;
mod field;
mod forgiving_field;
pub mod grammar;
mod hints;
mod lines;
pub mod old_zones;
pub mod pattern;
mod quartz_field;
mod special_days;
pub mod spelling;
mod starts;
pub mod syntax;
mod systemd_search;
pub mod timing;
pub mod words;
pub mod zone;

pub use dialect::Dialect;
pub use expression::guess_dialect;
pub use pattern::Pattern;
pub use starts::{Mark, Start};
pub use timing::{Clock, Timing};
pub use zone::{Zone, Zones};

use std::ops::Range;

/// An expression as one scheduler reads it.
#[derive(Debug, Clone)]
pub struct Schedule {
    pub dialect: &'static Dialect,
    pub kind: Kind,
    /// The fields as written. A macro has none.
    pub fields: Vec<Field>,
    /// Parts that are accepted with a meaning the author is unlikely to expect.
    pub quirks: Vec<Quirk>,
    /// The minute or hour field begins with `*`.
    pub wildcard: bool,
    /// The daemon draws a value from a `~` range; the pattern holds the lowest.
    pub random: Option<(Unit, u32)>,
    pub calendar: Option<Box<calendar::Spec>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Wall(Pattern),
    /// A fixed number of seconds, counted from a moment that the files do not show.
    Every(i64),
    /// Once, this many seconds after the machine or the timer starts.
    Boot(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Second,
    Minute,
    Hour,
    Date,
    Month,
    Weekday,
    Year,
}

impl Unit {
    pub fn name(self) -> &'static str {
        [
            "second",
            "minute",
            "hour",
            "day of month",
            "month",
            "weekday",
            "year",
        ][self as usize]
    }

    /// The lowest and the highest value. Dialects renumber weekdays.
    pub fn bounds(self) -> (u32, u32) {
        [
            (0, 59),
            (0, 59),
            (0, 23),
            (1, 31),
            (1, 12),
            (0, 6),
            (1970, 2199),
        ][self as usize]
    }
}

#[derive(Debug, Clone)]
pub struct Field {
    pub unit: Unit,
    pub range: Range<usize>,
    /// Set when the whole field is one stepped item.
    pub step: Option<Step>,
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub size: u32,
    /// It is meant to go round for ever (`*/7`, `0-59/7`, `3/7`), not to stop at a chosen bound.
    pub open: bool,
}

#[derive(Debug, Clone)]
pub struct Quirk {
    pub unit: Unit,
    pub range: Range<usize>,
    pub kind: QuirkKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuirkKind {
    JunkSkipped,
    /// Only this many bytes of the item are read.
    CutAfter(usize),
    OnlyLowestValue,
    BackwardsRange,
    StepIgnored,
    NoSuchValue,
    WholeField,
}

/// Why a scheduler refuses an expression.
#[derive(Debug, Clone, Default)]
pub struct Rejection {
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
    /// The whole expression as it was probably meant.
    pub repair: Option<String>,
    /// What BusyBox runs in spite of the error.
    pub still_runs: Option<Pattern>,
}

impl Rejection {
    fn new(range: Range<usize>, message: impl Into<String>) -> Box<Rejection> {
        Box::new(Rejection {
            range,
            message: message.into(),
            ..Rejection::default()
        })
    }
}

pub type Parsed = Result<Schedule, Box<Rejection>>;

/// Longer expressions are refused unread. A list of every second is under 200 bytes.
pub const LONGEST_EXPRESSION: usize = 4096;

impl Schedule {
    pub fn of(dialect: &'static Dialect, kind: Kind) -> Schedule {
        Schedule {
            dialect,
            kind,
            fields: Vec::new(),
            quirks: Vec::new(),
            wildcard: false,
            random: None,
            calendar: None,
        }
    }

    /// Reads `text` as `dialect` does. `vixie` accepts what either of its daemons accepts.
    pub fn parse(text: &str, dialect: &'static Dialect, zones: &calendar::Suffixes) -> Parsed {
        if text.len() > LONGEST_EXPRESSION {
            return Err(Rejection::new(
                0..text.len(),
                format!("the expression is longer than {LONGEST_EXPRESSION} bytes"),
            ));
        }
        Schedule::parse_plainly(text, dialect, zones).map_err(|mut rejection| {
            hints::add(&mut rejection, text, dialect, zones);
            rejection
        })
    }

    fn parse_plainly(text: &str, dialect: &'static Dialect, zones: &calendar::Suffixes) -> Parsed {
        let read = |reader: &Dialect| match &reader.grammar {
            Some(grammar) => expression::parse(text, dialect, grammar),
            None => calendar::parse(text, dialect, zones),
        };
        read(dialect).or_else(|rejection| match dialect.candidates() {
            [other, _] => read(other).map_err(|_| rejection),
            _ => Err(rejection),
        })
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        match &self.kind {
            Kind::Wall(pattern) => Some(pattern),
            _ => None,
        }
    }

    pub fn field(&self, unit: Unit) -> Option<&Field> {
        self.fields.iter().find(|field| field.unit == unit)
    }

    /// The expression in its scheduler's canonical spelling.
    pub fn normalized(&self, text: &str) -> String {
        match (&self.calendar, &self.kind) {
            (Some(spec), _) => spec.to_string(),
            (None, Kind::Wall(pattern)) if self.random.is_none() => {
                convert::exact_line(pattern, self.dialect).unwrap_or_else(|| text.trim().to_owned())
            }
            _ => text.trim().to_owned(),
        }
    }
}
