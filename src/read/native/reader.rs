//! What the readers share: comments, facts about the hosts, and each distinct schedule parsed once.

use super::comments::{self, Comment};
use crate::model::{Command, Context, FileId, HostFacts, Input, Job, Span, Text, Trigger, When};
use crate::schedule::{Clock, Dialect, Kind, Rejection, Schedule, Timing, Zone, dialect};
use crate::text::{SourceMap, range_in};
use bumpalo::Bump;
use foldhash::HashMap;
use std::sync::{Arc, Mutex};

/// The addresses of a dialect, a host zone and a `CRON_TZ` zone.
type Reading = (usize, usize, usize);

type ScriptReading = (FileId, bool, u8);

/// Each thread has its own.
pub struct Reader<'a> {
    pub context: Context<'a>,
    pub arena: &'a Bump,
    schedules: Mutex<HashMap<(Reading, &'a str), When>>,
    /// Each parsed script by its file, whether that is a template, and its shell.
    pub scripts: Mutex<HashMap<ScriptReading, Arc<Command<'a>>>>,
    utc: Zone,
}

/// An input with what its comments and the configuration say about it.
pub struct Opened<'a> {
    pub input: &'a Input,
    pub text: Text<'a>,
    pub map: Option<&'a SourceMap>,
    pub comments: Vec<Comment<'a>>,
    /// The comments at the call sites that declare it.
    declared: Vec<Comment<'a>>,
    facts: HostFacts,
}

impl<'a> Reader<'a> {
    pub fn new(context: Context<'a>, arena: &'a Bump) -> Reader<'a> {
        Reader {
            context,
            arena,
            schedules: Mutex::default(),
            scripts: Mutex::default(),
            utc: context.settings.zones.utc(),
        }
    }

    pub fn open(&self, input: &'a Input) -> Opened<'a> {
        let context = self.context;
        let path = input.path.as_str();
        let is_busybox = path.contains("etc/crontabs/") || path.contains("etc/periodic/");
        let deployed = input
            .deployment
            .as_ref()
            .and_then(|deployment| deployment.target.daemon);
        let deployed = deployed.or(input
            .kind
            .is_in(crate::model::Place::Supercronic)
            .then_some(&dialect::SUPERCRONIC));
        let suggested = if let Some(host) = context.host_of(input.file) {
            host.facts().clone()
        } else {
            HostFacts {
                dialect: deployed.or(is_busybox.then_some(&dialect::BUSYBOX)),
                ..HostFacts::default()
            }
        };
        let calls = input
            .deployment
            .iter()
            .flat_map(|deployment| &deployment.calls);
        let declared = Vec::from_iter(calls.flat_map(|call| {
            let applies =
                |comment: &Comment| comment.scope.holds(*call) || call.holds(comment.span);
            comments::of_file(context, call.file)
                .into_iter()
                .filter(applies)
        }));
        let mut facts = context
            .settings
            .facts(&context.source(input.file).path, &suggested);
        facts.dialect = facts
            .dialect
            .map(|named| named.narrowed_to(suggested.dialect));
        // An image shows which daemon it has, whatever the flags say about hosts.
        facts.dialect = deployed.filter(|_| !input.is_on_host).or(facts.dialect);
        facts.dialect = facts
            .dialect
            .or_else(|| daemon_of_distribution(&input.deployment.as_ref()?.target));
        Opened {
            input,
            text: context.text(input.file),
            map: context.source(input.file).map.as_ref(),
            comments: comments::of_file(context, input.file),
            facts: declared
                .iter()
                .fold(HostFacts::default(), |facts, comment| {
                    facts.or(&comment.facts)
                })
                .or(&facts),
            declared,
        }
    }

    /// The same text, as a file of its own if it is not spelled out in one. Its parts then have their own places.
    pub fn in_place(&self, text: Text<'a>) -> Text<'a> {
        if text.verbatim {
            return text;
        }
        let decoded = self
            .context
            .source(text.span.file)
            .traced(text.span)
            .quoted_as(crate::text::Quoting::Block)
            .decoded_as(text.value);
        self.context
            .text(self.context.tree.derive(text.span.file, decoded))
    }

    /// The comment that ends the line on which a value was written, or stands on the line above.
    pub fn comment_beside(&self, value: Span) -> Option<Text<'a>> {
        let [place] = self.context.tree.all_written(value)[..] else {
            return None;
        };
        let file = self.context.text(place.span.file);
        let line = self
            .context
            .source(place.span.file)
            .lines_around(place.span);
        let rest = file.range(place.span.end as usize..line.end as usize);
        let above = file
            .value
            .get(..line.start as usize)?
            .lines()
            .next_back()
            .map(|line| file.part(line).trim());
        let beside = rest.value.find('#').map(|at| rest.from(at));
        beside
            .or(above.filter(|line| line.value.starts_with('#')))
            .filter(|comment| !comment.value.contains("cronlint:"))
    }

    pub fn keep(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    fn clock(&self, host: Option<&Zone>, cron_tz: Option<&Zone>) -> Clock {
        Clock {
            host_known: host.is_some(),
            cron_tz: cron_tz.cloned(),
            ..Clock::of(host.unwrap_or(&self.utc).clone())
        }
    }

    pub fn trigger(
        &self,
        text: Text<'a>,
        dialect: &'static Dialect,
        host: Option<&Zone>,
        cron_tz: Option<&Zone>,
    ) -> Trigger<'a> {
        let address = |zone: Option<&Zone>| zone.map_or(0, |zone| Arc::as_ptr(zone) as usize);
        let reading = (
            std::ptr::from_ref(dialect) as usize,
            address(host),
            address(cron_tz),
        );
        let parse = |expression: &str| {
            let suffixes = self.context.settings.suffixes(host);
            let schedule = match Schedule::parse(expression, dialect, &suffixes) {
                Ok(schedule) => schedule,
                Err(rejection) => return When::Rejected(Arc::new((dialect, *rejection)), None),
            };
            let timing = Arc::new(Timing::new(schedule, self.clock(host, cron_tz)));
            let mut others = dialect
                .candidates()
                .iter()
                .filter(|candidate| **candidate != dialect);
            match others.find_map(|other| {
                Some((
                    *other,
                    *Schedule::parse(expression, other, &suffixes).err()?,
                ))
            }) {
                Some(refusal) => When::Rejected(Arc::new(refusal), Some(timing)),
                None => When::Valid(timing),
            }
        };
        let takes_phrases = dialect.grammar.is_some_and(|grammar| grammar.takes_phrases);
        if takes_phrases && is_phrase(text.value) {
            return Trigger::new(text, When::Unknown);
        }
        if text.has_hole() {
            return Trigger::new(text, partly_known(text, dialect, parse));
        }
        let mut schedules = self
            .schedules
            .lock()
            .unwrap_or_else(|poison| poison.into_inner());
        let when = schedules.entry((reading, text.value)).or_insert_with(|| {
            if text.is_placeholder() && self.context.host_of(text.span.file).is_none() {
                When::Unknown
            } else {
                parse(text.value)
            }
        });
        Trigger::new(text, when.clone())
    }

    /// A trigger that counts elapsed time rather than follows the wall clock.
    pub fn elapsed(&self, kind: Kind, dialect: &'static Dialect, host: Option<&Zone>) -> When {
        When::Valid(Arc::new(Timing::new(
            Schedule::of(dialect, kind),
            self.clock(host, None),
        )))
    }
}

/// `every 10 minutes`, `1st monday of month 09:00`
fn is_phrase(schedule: &str) -> bool {
    !schedule.contains('*') && (schedule.starts_with("every ") || schedule.contains(" of "))
}

/// Five fields of which some are holes. The others are read as they stand.
fn partly_known(text: Text, dialect: &Dialect, parse: impl Fn(&str) -> When) -> When {
    let fields = Vec::from_iter(
        text.value
            .split_ascii_whitespace()
            .map(|field| text.part(field)),
    );
    if fields.len() != 5 || dialect.daemon.is_none() {
        return When::Unknown;
    }
    let mut filled = text.value.to_owned();
    for field in fields.iter().filter(|field| field.is_placeholder()) {
        filled.replace_range(
            range_in(text.value, field.value),
            &format!("{:<1$}", 1, field.value.len()),
        );
    }
    match parse(&filled) {
        When::Valid(_) => When::Partly,
        When::Rejected(refusal, None) => {
            let rejection = Rejection {
                range: refusal.1.range.clone(),
                message: refusal.1.message.clone(),
                ..Rejection::default()
            };
            When::Rejected(Arc::new((refusal.0, rejection)), None)
        }
        _ => When::Unknown,
    }
}

impl<'a> Opened<'a> {
    /// The facts in force at an offset: a comment holds from its line down.
    pub fn facts(&self, at: u32) -> HostFacts {
        let above = self
            .comments
            .iter()
            .rev()
            .filter(|comment| comment.span.start <= at);
        above
            .fold(HostFacts::default(), |facts, comment| {
                facts.or(&comment.facts)
            })
            .or(&self.facts)
    }

    pub fn hosts(&self, at: u32) -> u32 {
        let above = self
            .comments
            .iter()
            .rev()
            .filter(|comment| comment.span.start <= at);
        { above }
            .find_map(|comment| comment.facts.hosts)
            .or(self.facts.hosts)
            .unwrap_or(1)
    }

    /// One daemon reads the whole file, wherever the comment that names it stands.
    pub fn dialect(&self) -> &'static Dialect {
        self.facts(u32::MAX).dialect.unwrap_or(&dialect::VIXIE)
    }

    /// Whether no line of this part depends on anything unknown.
    pub fn is_certain(&self, span: Span) -> bool {
        !self.input.is_masked && self.map.is_none_or(|map| map.is_certain(span.range()))
    }

    /// Whether the scheduler gets exactly this text.
    pub fn is_exact(&self, span: Span) -> bool {
        self.is_certain(span) && !self.text.range(span.range()).has_hole()
    }

    /// Whether unknown lines may add something anywhere in the file.
    pub fn has_unknown_lines(&self) -> bool {
        self.map
            .is_some_and(|map| map.may_add(0..self.text.value.len(), None))
    }

    /// Gives a job what its comments, its deployment and its schedule say about it.
    pub fn settle(&self, job: &mut Job<'a>) {
        if let Some(map) = self.map {
            job.condition = job.condition.max(map.branch(job.span.range()).into());
        }
        if let Some(deployment) = self.input.deployment.as_deref() {
            job.name = deployment.name.as_deref().unwrap_or(job.name);
            job.condition = job.condition.max(deployment.condition);
            job.fate.meet(deployment.fate.clone());
        }
        self.apply_comments(job);
        let refusals = job.triggers.iter().map(|trigger| match &trigger.when {
            When::Rejected(refusal, None) => Some(&refusal.1),
            _ => None,
        });
        if let Some(Some(rejection)) = refusals.reduce(Option::and)
            && !job.scheduler.has_many_triggers
        {
            job.reject(format!(
                "its schedule is invalid: {}",
                crate::text::prose::excerpt(&rejection.message)
            ));
        }
    }

    pub fn apply_comments(&self, job: &mut Job<'a>) {
        let own = Vec::from_iter(
            self.comments
                .iter()
                .filter(|comment| job.declares(comment.span)),
        );
        // Like the facts about hosts, an owner holds from its line down.
        let mut above = self
            .comments
            .iter()
            .filter(|comment| comment.span.start <= job.extent.end);
        let owner = above.rfind(|comment| comment.owner.is_some());
        job.notes.owner = owner.map_or(job.notes.owner, |comment| comment.owner);
        for comment in self.declared.iter().chain(own) {
            job.notes.owner = comment.owner.or(job.notes.owner);
            job.name = comment.name.unwrap_or(job.name);
            job.notes.runtime = comment.runtime.or(job.notes.runtime);
            job.notes.idempotent = comment.idempotent.or(job.notes.idempotent);
            job.notes.pinned |= comment.pinned;
        }
    }
}

/// A target that is set up with the tools of rpm runs cronie.
fn daemon_of_distribution(target: &crate::model::Target) -> Option<&'static Dialect> {
    let has_below = |directory: &str| {
        let next = target.files.range(directory.to_owned()..).next();
        next.is_some_and(|(path, _)| path.starts_with(directory))
    };
    let has_rpm = target.uses_rpm || has_below("/etc/yum.repos.d/") || has_below("/etc/sysconfig/");
    (has_rpm && !has_below("/etc/apt/")).then_some(&dialect::CRONIE)
}
