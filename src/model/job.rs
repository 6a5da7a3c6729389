//! One scheduled job, whatever declared it.

use super::policy::{Limit, Overlap, Policy, Setting};
use super::{Call, Command, Deployment, FileId, Fix, Form, Input, Scheduler, Span, Text, Work};
use crate::schedule::{Dialect, Pattern, Rejection, Timing};
use std::borrow::Cow;
use std::sync::Arc;

/// Whether a job runs, with the reason if it does not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Fate {
    #[default]
    Active,
    /// It is deployed and switched off.
    Inactive(Cow<'static, str>),
    /// The scheduler drops it or its file, or it cannot start.
    Rejected(Cow<'static, str>),
    /// The deploy tool removes it, or never writes it.
    Absent(Cow<'static, str>),
    /// Other values would deploy it, so it is still judged.
    SwitchedOff,
}

impl Fate {
    pub fn is_absent(&self) -> bool {
        matches!(self, Fate::Absent(_) | Fate::SwitchedOff)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Fate::Active => "active",
            Fate::Inactive(_) => "inactive",
            Fate::Rejected(_) => "rejected",
            Fate::Absent(_) | Fate::SwitchedOff => "absent",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Fate::Active => None,
            Fate::SwitchedOff => Some("the values in the project switch it off"),
            Fate::Inactive(reason) | Fate::Rejected(reason) | Fate::Absent(reason) => Some(reason),
        }
    }

    /// The first obstacle on the way from the files to a run is the one that counts.
    pub fn meet(&mut self, other: Fate) {
        if other.stage() < self.stage() {
            *self = other;
        }
    }

    /// What a tool is told to remove stays removed, whatever the values.
    fn stage(&self) -> u8 {
        match self {
            Fate::Absent(_) => 0,
            Fate::SwitchedOff => 1,
            Fate::Rejected(_) => 2,
            Fate::Inactive(_) => 3,
            Fate::Active => 4,
        }
    }
}

/// What an active job depends on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    #[default]
    None,
    /// Its scheduler tests something before each run.
    EachRun,
    /// It is deployed only if something holds that the files do not settle.
    Deployment,
    /// The same, in an `else` branch: it replaces another job rather than adds to it.
    Alternative,
}

impl From<crate::text::Branch> for Condition {
    fn from(branch: crate::text::Branch) -> Condition {
        match branch {
            crate::text::Branch::Always => Condition::None,
            crate::text::Branch::First => Condition::Deployment,
            crate::text::Branch::Other => Condition::Alternative,
        }
    }
}

#[derive(Debug, Clone)]
pub enum When {
    Valid(Arc<Timing>),
    /// With the program that refuses it, and the reading of the other where `vixie` stands for two.
    Rejected(Arc<(&'static Dialect, Rejection)>, Option<Arc<Timing>>),
    /// Some fields are holes, and the others are valid.
    Partly,
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Trigger<'a> {
    pub text: Text<'a>,
    /// The unit key, such as `OnCalendar`; empty in other formats.
    pub key: &'a str,
    /// A zone that is written in front of the fields.
    pub prefix: &'a str,
    pub when: When,
    /// The starts that get past a test of the date in the command.
    pub guarded: Option<Arc<Timing>>,
}

impl<'a> Trigger<'a> {
    pub fn new(text: Text<'a>, when: When) -> Trigger<'a> {
        Trigger {
            text,
            key: "",
            prefix: "",
            when,
            guarded: None,
        }
    }

    /// When the job's work is done.
    pub fn working(&self) -> Option<&Arc<Timing>> {
        self.guarded.as_ref().or(self.timing())
    }

    pub fn timing(&self) -> Option<&Arc<Timing>> {
        match &self.when {
            When::Valid(timing) => Some(timing),
            When::Rejected(_, timing) => timing.as_ref(),
            When::Partly | When::Unknown => None,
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
        Fix::edit(
            self.at,
            if self.appends {
                format!("{gap}{line}")
            } else {
                format!("{line}{gap}")
            },
        )
    }
}

/// What comments, the configuration and journals say about a job.
#[derive(Debug, Clone)]
pub struct Notes<'a> {
    pub runtime: Option<i64>,
    /// A fixed `sleep` in its command. It stands in for a run time that nobody gave.
    pub pause: Option<i64>,
    pub idempotent: Option<bool>,
    pub pinned: bool,
    pub hosts: u32,
    /// The comment or description that speaks of it.
    pub comment: Option<Text<'a>>,
    /// What a live object says about its last runs.
    pub status: Option<&'a Status>,
    /// The names under which systemd logs its service.
    pub logged_as: &'a [&'a str],
    /// As a comment or a label names it.
    pub owner: Option<&'a str>,
    pub namespace: Option<&'a str>,
    /// The program that does its work, under whose name it may log.
    pub program: &'a str,
}

#[derive(Debug, Clone, Copy)]
pub struct Status {
    pub created: Option<i64>,
    /// Nobody has changed its spec since.
    pub is_as_created: bool,
    pub last_start: Option<i64>,
    pub last_success: Option<i64>,
    pub is_running: bool,
}

/// Where a fix can add a setting.
#[derive(Debug, Clone, Default)]
pub struct Slots {
    /// Beside the schedule: in `[Timer]` or a CronJob's `spec`.
    pub schedule: Option<Slot>,
    /// Beside the command: in `[Service]` or the Job's `spec`.
    pub work: Option<Slot>,
    /// The key that limits this job's run time, in formats that have one.
    pub timeout_key: &'static str,
}

#[derive(Debug, Clone)]
pub struct Job<'a> {
    pub input: &'a Input,
    /// The place that stands for the job.
    pub span: Span,
    /// Its whole text, with the comments above it.
    pub extent: Span,
    /// A timer's service and drop-ins.
    pub other_files: Vec<FileId>,
    /// As its author named it, or else its program's name. Locks, journals and units are named after it.
    pub name: &'a str,
    /// What reports call it instead, where its name says too little.
    pub title: Option<&'a str>,
    pub scheduler: &'static Scheduler,
    pub dialect: &'static Dialect,
    pub triggers: Vec<Trigger<'a>>,
    /// The zone as the job names it.
    pub zone: Setting<Text<'a>>,
    pub work: Work<'a>,
    pub policy: Policy<'a>,
    pub notes: Notes<'a>,
    pub fate: Fate,
    pub condition: Condition,
    pub slots: Slots,
    /// Further targets that get the same job.
    pub also_in: Vec<&'a str>,
    pub assumes: Option<super::Assumption>,
}

impl<'a> Job<'a> {
    pub fn new(
        input: &'a Input,
        scheduler: &'static Scheduler,
        dialect: &'static Dialect,
        span: Span,
    ) -> Job<'a> {
        let policy = Policy {
            overlap: Setting::Default(Overlap::Allow),
            lock: None,
            timeout: Setting::Default(Limit::None),
            deadline: Setting::Default(Limit::None),
            jitter: Setting::Default(0),
            jitter_is_stable: false,
            delay: 0,
            accuracy: Setting::Default(0),
            catch_up: Setting::Default(false),
            alert: Setting::Default(None),
        };
        Job {
            input,
            span,
            extent: span,
            other_files: Vec::new(),
            name: "",
            title: None,
            scheduler,
            dialect,
            triggers: Vec::new(),
            zone: Setting::Default(Text::default()),
            work: Work::default(),
            policy,
            notes: Notes {
                runtime: None,
                pause: None,
                idempotent: None,
                pinned: false,
                hosts: 1,
                comment: None,
                status: None,
                logged_as: &[],
                owner: None,
                namespace: None,
                program: "",
            },
            fate: Fate::Active,
            condition: Condition::None,
            slots: Slots::default(),
            also_in: Vec::new(),
            assumes: None,
        }
    }

    /// Its scheduler accepts it and starts it.
    pub fn is_active(&self) -> bool {
        self.fate == Fate::Active
    }

    pub fn is_rejected(&self) -> bool {
        matches!(self.fate, Fate::Rejected(_))
    }

    pub fn is_switched_off(&self) -> bool {
        matches!(self.fate, Fate::Inactive(_)) || self.fate.is_absent()
    }

    pub fn reject(&mut self, reason: impl Into<Cow<'static, str>>) {
        self.fate.meet(Fate::Rejected(reason.into()));
    }

    pub fn switch_off(&mut self, reason: impl Into<Cow<'static, str>>) {
        self.fate.meet(Fate::Inactive(reason.into()));
    }

    pub fn deployment(&self) -> Option<&'a Deployment> {
        self.input.deployment.as_deref()
    }

    pub fn image(&self) -> Option<&'a super::Image> {
        self.deployment()?.target.image.as_ref()
    }

    pub fn form(&self) -> Form {
        self.deployment()
            .map_or(self.scheduler.form, |deployment| deployment.form)
    }

    /// The outermost call site, or else the job's own place.
    pub fn declared(&self) -> Span {
        self.deployment()
            .and_then(|deployment| deployment.calls.first().copied())
            .unwrap_or(self.span)
    }

    /// The line that somebody wrote for it: its template or its resource.
    pub fn place(&self, tree: &crate::text::FileTree) -> Span {
        let is_assembled = matches!(
            self.input.kind,
            super::FileKind::Schedule(_) | super::FileKind::Crontab(super::Place::Entry)
        );
        let call = self
            .deployment()
            .and_then(|deployment| deployment.calls.last().copied());
        match call {
            Some(call) if is_assembled => call,
            _ => tree.outer(self.span),
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = &'a str> + '_ {
        std::iter::once(self.input.target.as_ref()).chain(self.also_in.iter().copied())
    }

    /// The timings of its work, which a test of the date may make rarer than its starts.
    pub fn working_timings(&self) -> impl Iterator<Item = &Arc<Timing>> {
        self.triggers.iter().filter_map(Trigger::working)
    }

    /// Those by which the wall clock starts its work. Only an active job has any.
    pub fn fixed_timings(&self) -> impl Iterator<Item = &Arc<Timing>> {
        self.working_timings()
            .filter(|timing| self.is_active() && timing.pattern().is_some())
    }

    pub fn timings(&self) -> impl Iterator<Item = &Arc<Timing>> {
        self.triggers.iter().filter_map(Trigger::timing)
    }

    /// The accepted triggers that follow the wall clock.
    pub fn patterns(&self) -> impl Iterator<Item = (&Trigger<'a>, &Timing, &Pattern)> {
        self.triggers
            .iter()
            .filter_map(|trigger| match &trigger.when {
                When::Valid(timing) => Some((trigger, &**timing, timing.pattern()?)),
                _ => None,
            })
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call<'a>> {
        self.work.commands.iter().flat_map(|command| &command.calls)
    }

    pub fn shell_commands(&self) -> impl Iterator<Item = &Command<'a>> {
        self.work
            .commands
            .iter()
            .filter(|command| command.launch != super::Launch::Direct)
    }

    /// The daemon ends the command early, at a `%`.
    pub fn is_cut(&self) -> bool {
        self.scheduler.has_cron_lines
            && self
                .work
                .written
                .zip(self.work.commands.first())
                .is_some_and(|(written, command)| command.text.value.len() < written.value.len())
    }

    /// The call to put a wrapper in front of, if that is beyond doubt.
    pub fn sole_work(&self) -> Option<&Call<'a>> {
        let command = self
            .work
            .commands
            .first()
            .filter(|command| command.syntax.error.is_none() && !self.is_cut())?;
        let mut work = command.calls.iter().filter(|call| call.is_work());
        let is_program = |call: &&Call| {
            !call.is(super::Trait::Builtin)
                && call.name != "-c"
                && call
                    .wrapped_by()
                    .all(|wrapper| !matches!(wrapper.name(), "exec" | "time"))
        };
        let first = work.next().filter(is_program)?;
        work.next().is_none().then_some(first)
    }

    /// The command sets `PATH` or reads a file that may.
    pub fn may_change_path(&self) -> bool {
        self.work
            .commands
            .iter()
            .any(|command| command.has_unknown_setup() || command.sets("PATH"))
    }

    /// The shortest distance between two starts of one trigger.
    pub fn period(&self) -> Option<i64> {
        self.timings().filter_map(|timing| timing.period()).min()
    }

    pub fn period_within_a_day(&self) -> Option<i64> {
        self.timings()
            .filter_map(|timing| timing.period_within_a_day())
            .min()
    }

    /// The next start of its work by the wall clock, and the timing that makes it. Only an active job has one.
    pub fn next(&self, now: i64) -> Option<(i64, &Timing)> {
        self.fixed_timings()
            .filter_map(|timing| Some((timing.next(now)?, &**timing)))
            .min_by_key(|(at, _)| *at)
    }

    /// How often its work starts. Triggers that fire together start it once.
    pub fn expected_starts(&self, instants: std::ops::Range<i64>) -> i64 {
        /// More starts than this are added up rather than compared.
        const MOST_COMPARED: i64 = 100_000;
        let sum = self
            .working_timings()
            .map(|timing| crate::schedule::count::expected_in(timing, instants.clone()))
            .sum();
        if self.triggers.len() < 2
            || sum > MOST_COMPARED
            || self.patterns().count() < self.triggers.len()
        {
            return sum;
        }
        let starts = self.working_timings().flat_map(|timing| {
            timing
                .starts(instants.start - 1)
                .map(|start| start.at)
                .take_while(|at| *at < instants.end)
        });
        std::collections::BTreeSet::from_iter(starts).len() as i64
    }

    /// The triggers as written.
    pub fn schedule(&self) -> Cow<'a, str> {
        let written =
            |trigger: &Trigger<'a>| match (trigger.key, trigger.prefix, trigger.text.value) {
                ("" | "OnCalendar", "", text) => Cow::from(text),
                ("", prefix, text) => format!("{prefix}{text}").into(),
                (key, _, text) => format!("{key}={text}").into(),
            };
        match &self.triggers[..] {
            [only] => written(only),
            all => all
                .iter()
                .map(written)
                .collect::<Vec<_>>()
                .join("; ")
                .into(),
        }
    }

    pub fn in_words(&self) -> String {
        let words = |trigger: &Trigger| match (trigger.working(), &trigger.when) {
            (Some(timing), _) if trigger.key == "OnUnitInactiveSec" => {
                format!(
                    "{} after the last run ends",
                    crate::text::prose::duration(timing.period().unwrap_or(0))
                )
            }
            (Some(timing), _) if trigger.key == "OnUnitActiveSec" => {
                format!(
                    "{} after the last start",
                    crate::text::prose::duration(timing.period().unwrap_or(0))
                )
            }
            (Some(timing), _) => crate::schedule::words::describe(&timing.schedule),
            (None, When::Partly | When::Unknown) => "not known from the files".into(),
            (None, _) => "invalid".into(),
        };
        if self.triggers.is_empty() {
            "no schedule".into()
        } else {
            self.triggers
                .iter()
                .map(words)
                .collect::<Vec<_>>()
                .join("; ")
        }
    }

    /// The command looks at the date before it works.
    pub fn tests_date(&self) -> bool {
        let is_calendar = |call: &Call| matches!(call.name, "date" | "cal");
        self.work.commands.iter().any(|command| {
            let is_tested = command
                .calls
                .iter()
                .any(|call| call.is_test() || call.name == "expr");
            (is_tested && command.substituted.iter().any(is_calendar))
                || command
                    .calls
                    .iter()
                    .any(|call| is_calendar(call) && call.operator() == "|")
        })
    }

    pub fn label(&self) -> &'a str {
        self.title.unwrap_or(self.name)
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        [
            self.label(),
            self.name,
            self.name.trim_end_matches(".timer"),
        ]
        .contains(&wanted)
    }

    pub fn scheduler_name(&self) -> &'static str {
        self.scheduler.title.unwrap_or(self.dialect.name)
    }

    pub fn zone_name(&self) -> Option<&str> {
        let known = |timing: &&Arc<Timing>| timing.zone_known || self.scheduler.assumes_utc;
        self.timings()
            .find(known)
            .map(|timing| timing.zone.name.as_str())
    }

    pub fn declares(&self, span: Span) -> bool {
        self.extent.holds(span)
            || self.other_files.contains(&span.file)
            || self
                .triggers
                .iter()
                .any(|trigger| trigger.text.span.holds(span))
    }

    /// The seconds over which one start may fall; at least 1. Accuracy spreads within a minute only.
    pub fn spread(&self) -> i64 {
        self.policy
            .jitter
            .value()
            .unwrap_or(0)
            .max(self.policy.accuracy.value().unwrap_or(0).min(60))
            .max(1)
    }
}
