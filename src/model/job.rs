//! One scheduled job, whatever format declared it.

use super::{Call, Command, FileId, Fix, Span, Text};
use crate::schedule::{Dialect, Pattern, Rejection, Timing};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Crontab,
    /// An Ansible task, which writes a crontab line.
    Ansible,
    Anacron,
    Script,
    Timer,
    CronJob,
    Workflow,
}

impl Format {
    pub fn is_cron_line(self) -> bool {
        matches!(self, Format::Crontab | Format::Ansible)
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
        if let Setting::Explicit(value, span) = *self { Some((value, span)) } else { None }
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
    pub mechanism: &'a str,
    pub span: Span,
    pub file: Option<Text<'a>>,
    /// It waits for a limited time before it gives up.
    pub is_patient: bool,
    /// Where the command removes the lock file.
    pub deleted: Option<Span>,
}

#[derive(Debug, Clone)]
pub enum When {
    Valid(Rc<Timing>),
    /// With the program that refuses it, and the reading of the other where `vixie` stands for two.
    Rejected(Rc<(&'static Dialect, Rejection)>, Option<Rc<Timing>>),
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Trigger<'a> {
    pub text: Text<'a>,
    /// The unit key, such as `OnCalendar`; empty in other formats.
    pub key: &'a str,
    pub when: When,
}

impl Trigger<'_> {
    pub fn timing(&self) -> Option<&Rc<Timing>> {
        match &self.when {
            When::Valid(timing) => Some(timing),
            When::Rejected(_, timing) => timing.as_ref(),
            When::Unknown => None,
        }
    }
}

/// Where a new `key: value` or `Key=value` line can be added.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    pub at: Span,
    pub indent: usize,
    pub newline: &'static str,
    /// The line goes after `at`, which ends a line; otherwise in front of the key at `at`.
    pub appends: bool,
}

impl Slot {
    pub fn insert(self, line: &str) -> Fix {
        let gap = format!("{}{}", self.newline, " ".repeat(self.indent));
        Fix::edit(self.at, if self.appends { format!("{gap}{line}") } else { format!("{line}{gap}") })
    }
}

#[derive(Debug, Clone)]
pub struct Job<'a> {
    /// The place that stands for the job.
    pub span: Span,
    /// Its whole declaration, with the comments above it.
    pub extent: Span,
    /// A timer's service and drop-ins.
    pub other_files: Vec<FileId>,
    pub name: &'a str,
    pub format: Format,
    pub dialect: &'static Dialect,
    pub triggers: Vec<Trigger<'a>>,
    /// The zone as the job names it.
    pub zone: Setting<Text<'a>>,
    pub user: Option<Text<'a>>,
    /// The command as written, before a daemon cuts it.
    pub written: Option<Text<'a>>,
    pub commands: Vec<Command<'a>>,
    /// The `PATH` that the file sets.
    pub path: Option<Text<'a>>,
    pub overlap: Setting<Overlap>,
    pub lock: Option<Lock<'a>>,
    /// In seconds. The inner `None` is no limit, or one whose length the file does not show.
    pub timeout: Setting<Option<i64>>,
    pub deadline: Setting<Option<i64>>,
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
    pub runtime: Option<i64>,
    pub idempotent: Option<bool>,
    pub pinned: bool,
    pub hosts: u32,
    /// The comment or description that speaks of it.
    pub comment: Option<Text<'a>>,
    /// The scheduler drops it, so it draws no advice.
    pub rejected: bool,
    /// It is suspended, disabled, in a file that is not read, or stands aside for a timer.
    pub dormant: bool,
    /// A `Condition...=` decides whether it runs.
    pub guarded: bool,
    /// It lies in a conditional part of a template.
    pub conditional: bool,
    /// It lies in an `else` branch, so it replaces another job rather than adds to it.
    pub alternative: bool,
    /// Beside the schedule: in `[Timer]` or a CronJob's `spec`.
    pub schedule_slot: Option<Slot>,
    /// Beside the command: in `[Service]` or the Job's `spec`.
    pub run_slot: Option<Slot>,
    /// The key that limits this job's run time, in formats that have one.
    pub timeout_key: &'static str,
}

impl<'a> Job<'a> {
    pub fn new(format: Format, dialect: &'static Dialect, span: Span) -> Job<'a> {
        Job {
            span,
            extent: span,
            other_files: Vec::new(),
            name: "",
            format,
            dialect,
            triggers: Vec::new(),
            zone: Setting::Default(Text::default()),
            user: None,
            written: None,
            commands: Vec::new(),
            path: None,
            overlap: Setting::Default(Overlap::Allow),
            lock: None,
            timeout: Setting::Default(None),
            deadline: Setting::Default(None),
            jitter: Setting::Default(0),
            jitter_is_stable: false,
            delay: 0,
            accuracy: Setting::Default(0),
            catch_up: Setting::Default(false),
            alert: Setting::Default(None),
            runtime: None,
            idempotent: None,
            pinned: false,
            hosts: 1,
            comment: None,
            rejected: false,
            dormant: false,
            guarded: false,
            conditional: false,
            alternative: false,
            schedule_slot: None,
            run_slot: None,
            timeout_key: "",
        }
    }

    /// Its scheduler accepts it and starts it.
    pub fn is_active(&self) -> bool {
        !self.rejected && !self.dormant
    }

    pub fn timings(&self) -> impl Iterator<Item = &Rc<Timing>> {
        self.triggers.iter().filter_map(Trigger::timing)
    }

    /// The accepted triggers that follow the wall clock.
    pub fn patterns(&self) -> impl Iterator<Item = (&Trigger<'a>, &Timing, &Pattern)> {
        self.triggers.iter().filter_map(|trigger| match &trigger.when {
            When::Valid(timing) => Some((trigger, &**timing, timing.pattern()?)),
            _ => None,
        })
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call<'a>> {
        self.commands.iter().flat_map(|command| &command.calls)
    }

    pub fn shell_commands(&self) -> impl Iterator<Item = &Command<'a>> {
        self.commands.iter().filter(|command| command.launch != super::Launch::Direct)
    }

    /// The daemon ends the command early, at a `%`.
    pub fn is_cut(&self) -> bool {
        self.format.is_cron_line()
            && self
                .written
                .zip(self.commands.first())
                .is_some_and(|(written, command)| command.text.value.len() < written.value.len())
    }

    /// The call to put a wrapper in front of, if that is beyond doubt.
    pub fn sole_work(&self) -> Option<&Call<'a>> {
        let command = self.commands.first().filter(|command| command.unclosed.is_none() && !self.is_cut())?;
        let mut work = command.calls.iter().filter(|call| call.is_work());
        let is_program = |call: &&Call| {
            !matches!(call.name, "-c" | "for" | "case" | "eval")
                && call.wrapped_by().all(|(_, words)| !matches!(words[0].name(), "exec" | "time"))
        };
        work.next().filter(is_program).filter(|_| work.next().is_none())
    }

    /// The command sets `PATH` or reads a file that may.
    pub fn may_change_path(&self) -> bool {
        self.calls().any(|call| {
            matches!(call.name, "." | "source" | "eval")
                || call.words.iter().any(|word| word.raw().starts_with("PATH="))
        })
    }

    /// The shortest distance between two starts of one trigger.
    pub fn period(&self) -> Option<i64> {
        self.timings().filter_map(|timing| timing.period()).min()
    }

    pub fn period_within_a_day(&self) -> Option<i64> {
        self.timings().filter_map(|timing| timing.period_within_a_day()).min()
    }

    /// The next start by the wall clock, and the trigger's timing that makes it.
    pub fn next(&self, now: i64) -> Option<(i64, &Timing)> {
        self.timings()
            .filter(|timing| timing.pattern().is_some())
            .filter_map(|timing| Some((timing.next(now)?, &**timing)))
            .min_by_key(|(at, _)| *at)
    }

    /// The triggers as written.
    pub fn schedule(&self) -> std::borrow::Cow<'a, str> {
        let written = |trigger: &Trigger<'a>| match (trigger.key, super::with_holes_shown(trigger.text.value)) {
            ("" | "OnCalendar", text) => text,
            (key, text) => format!("{key}={text}").into(),
        };
        match &self.triggers[..] {
            [only] => written(only),
            all => all.iter().map(written).collect::<Vec<_>>().join("; ").into(),
        }
    }

    pub fn in_words(&self) -> String {
        let words = |trigger: &Trigger| match (trigger.timing(), &trigger.when) {
            (Some(timing), _) if trigger.key == "OnUnitInactiveSec" => {
                format!("{} after the last run ends", crate::prose::duration(timing.period().unwrap_or(0)))
            }
            (Some(timing), _) if trigger.key == "OnUnitActiveSec" => {
                format!("{} after the last start", crate::prose::duration(timing.period().unwrap_or(0)))
            }
            (Some(timing), _) => crate::schedule::words::describe(&timing.schedule),
            (None, When::Unknown) => "not known from the files".into(),
            (None, _) => "invalid".into(),
        };
        if self.triggers.is_empty() {
            "no schedule".into()
        } else {
            self.triggers.iter().map(words).collect::<Vec<_>>().join("; ")
        }
    }

    /// The command looks at the date before it works.
    pub fn tests_date(&self) -> bool {
        let asks_date =
            |call: &Call| call.words.iter().any(|word| word.raw().contains("date ") || word.raw().contains("cal "));
        self.calls().any(|call| {
            (call.is_test() || call.name == "expr") && asks_date(call) || call.name == "date" && call.operator() == "|"
        })
    }

    /// The name as reports show it.
    pub fn label(&self) -> std::borrow::Cow<'a, str> {
        if self.name.is_empty() { "(unnamed)".into() } else { super::with_holes_shown(self.name) }
    }

    pub fn scheduler(&self) -> &'static str {
        if self.format == Format::Anacron { "anacron" } else { self.dialect.name }
    }

    pub fn zone_name(&self) -> Option<&str> {
        let known = |timing: &&Rc<Timing>| timing.zone_known || self.format == Format::CronJob;
        self.timings().find(known).map(|timing| timing.zone.name.as_str())
    }

    pub fn declares(&self, span: Span) -> bool {
        self.extent.holds(span)
            || self.other_files.contains(&span.file)
            || self.triggers.iter().any(|trigger| trigger.text.span.holds(span))
    }

    /// The seconds over which one start may fall; at least 1. Accuracy spreads within a minute only.
    pub fn spread(&self) -> i64 {
        self.jitter.value().unwrap_or(0).max(self.accuracy.value().unwrap_or(0).min(60)).max(1)
    }
}
