//! A systemd timer joined to the unit that it starts.

use super::units::{Index, Unit};
use super::{Body, Document, Reader, command, idioms, unit_keys};
use crate::lang::unit::{Entry, boolean};
use crate::model::SkipReason;
use crate::model::*;
use crate::schedule::daemon::Shell;
use crate::schedule::dialect::SYSTEMD;
use crate::schedule::syntax::timespan::{self, INFINITY, MICROS};
use crate::schedule::{Kind, Rejection, Zone};
use std::sync::Arc;

pub struct Timer<'a> {
    pub unit: Unit<'a>,
    pub target: &'a str,
    pub service: Option<Unit<'a>>,
    /// In host mode, whether it is enabled.
    pub enabled: Option<bool>,
    /// It lies where administrators, rather than packages, put units.
    pub local: bool,
    /// A service of the timer's name, other than its target, lies beside it.
    pub near_miss: Option<String>,
    /// Whether a `.target` that it starts stops again by itself, if that unit is among the inputs.
    pub target_stops: Option<bool>,
    /// It has no calendar, and another unit among the inputs starts what it starts.
    pub target_is_pulled_in: bool,
    pub place: &'a UnitPlace,
}

impl<'a> Timer<'a> {
    pub fn units(&self) -> impl Iterator<Item = &Unit<'a>> {
        [Some(&self.unit), self.service.as_ref()]
            .into_iter()
            .flatten()
    }

    pub fn service_type(&self) -> Option<&str> {
        service_type(self.service.as_ref()?)
    }
}

fn service_type<'a>(service: &Unit<'a>) -> Option<&'a str> {
    match service.last("Service", "Type") {
        Some(entry) => (!entry.value.is_placeholder()).then_some(entry.value.value),
        None if service.is_partial() => None,
        None => Some(if service.list("Service", "ExecStart").is_empty() {
            "oneshot"
        } else {
            "simple"
        }),
    }
}

pub fn read<'a>(
    reader: &Reader<'a>,
    index: &Index<'a>,
    input: &'a Input,
    place: &'a UnitPlace,
    each: &mut dyn FnMut(Document<'a>),
) {
    let name = place.unit.as_str();
    let host = reader.context.host_of(input.file);
    let files = index.named(&place.scope, &place.unit);
    if !name.ends_with(".timer") || name.ends_with("-.timer") {
        return;
    }
    let rank = |file| {
        if let FileKind::Unit(place) = &reader.context.input(file).kind {
            place.rank
        } else {
            0
        }
    };
    let best = index.fragment(&place.scope, name);
    // On a host the best file stands for the unit. In a repository each copy of equal rank is an alternative.
    let is_alternative =
        place.drop_in.is_none() && host.is_none() && best.map(rank) == Some(place.rank);
    let stands_for_unit = best
        .filter(|best| files.iter().any(|(file, _)| file == best))
        .or(files.first().map(|(file, _)| *file));
    if !is_alternative && stands_for_unit != Some(input.file) {
        return;
    }
    let fragment = if is_alternative {
        Some(input.file)
    } else {
        best
    };
    let enabled_as = host.map(|host| host.enabled_as(name));
    let has_own_files =
        |instance: &&String| *instance != name && !index.named(&place.scope, instance).is_empty();
    let names = match &enabled_as {
        Some(instances) if !instances.is_empty() => instances
            .iter()
            .filter(|it| !has_own_files(it))
            .map(|instance| reader.keep(instance))
            .collect(),
        _ => vec![name],
    };
    for name in names {
        let unit = index.load(reader, &place.scope, name, fragment);
        let Some(first) = unit.parts.first().map(|part| part.file) else {
            continue;
        };
        if unit.masked || (host.is_some() && fragment.is_none()) {
            let why = if unit.masked {
                SkipReason::Masked
            } else {
                SkipReason::Unread("a drop-in for a timer that does not exist".into())
            };
            each(Document::without_jobs(input, Body::Skipped(why)));
            continue;
        }
        let timer = join(
            reader,
            index,
            place,
            unit,
            enabled_as.as_ref().map(|names| !names.is_empty()),
            rank(first),
        );
        let files = timer.units().flat_map(|unit| {
            unit.parts
                .iter()
                .map(|part| part.file)
                .chain(unit.unread.clone())
        });
        let job = lower(reader, &timer, files.skip(1).collect());
        each(Document {
            input: job.input,
            jobs: vec![job],
            body: Body::Timer(Box::new(timer)),
        });
    }
}

fn instance(name: &str) -> Option<&str> {
    Some(name.split_once('@')?.1.rsplit_once('.')?.0)
}

/// The value with the specifiers of the unit's own name filled in.
fn expanded<'a>(reader: &Reader<'a>, value: Text<'a>, name: &str) -> Text<'a> {
    if !value.value.contains('%') {
        return value;
    }
    let stem = name.trim_end_matches(".timer");
    let (prefix, instance) = stem.split_once('@').unwrap_or((stem, ""));
    value.decoded_as(
        reader.keep(
            &value
                .value
                .replace("%i", instance)
                .replace("%I", instance)
                .replace("%p", prefix)
                .replace("%N", stem),
        ),
    )
}

fn join<'a>(
    reader: &Reader<'a>,
    index: &Index<'a>,
    place: &'a UnitPlace,
    unit: Unit<'a>,
    enabled: Option<bool>,
    rank: u8,
) -> Timer<'a> {
    let named = unit
        .entries("Timer")
        .find(|entry| entry.key.value == "Unit" && unit_keys::bad_value(entry).is_none());
    let own = format!("{}.service", unit.name.trim_end_matches(".timer"));
    let target = named.map_or_else(
        || reader.keep(&own),
        |entry| expanded(reader, entry.value, unit.name).value,
    );
    let started = index
        .fragment(&place.scope, target)
        .map(|file| index.load(reader, &place.scope, target, Some(file)));
    let (service, other) = if target.ends_with(".service") {
        (started, None)
    } else {
        (None, started)
    };
    let plain = own
        .split_once('@')
        .map_or(own.clone(), |(prefix, _)| format!("{prefix}.service"));
    let near_miss =
        (service.is_none() && index.fragment(&place.scope, &plain).is_some()).then_some(plain);
    let target_stops = other.map(|unit| unit.is_on("Unit", "StopWhenUnneeded").is_some());
    let target_is_pulled_in =
        unit.last("Timer", "OnCalendar").is_none() && index.is_pulled_in(&place.scope, target);
    Timer {
        target_is_pulled_in,
        unit,
        target,
        service,
        enabled,
        local: rank == 0,
        near_miss,
        target_stops,
        place,
    }
}

/// The trigger lines that follow the last reset.
pub fn trigger_entries<'u, 'a>(unit: &'u Unit<'a>) -> Vec<&'u Entry<'a>> {
    let all: Vec<_> = unit
        .entries("Timer")
        .filter(|entry| unit_keys::is_trigger(entry.key.value))
        .collect();
    all.rsplit(|entry| entry.value.value.is_empty())
        .next()
        .unwrap_or_default()
        .to_vec()
}

fn trigger<'a>(
    reader: &Reader<'a>,
    entry: &Entry<'a>,
    name: &str,
    zone: Option<&Zone>,
) -> Trigger<'a> {
    let key = entry.key.value;
    let text = expanded(reader, entry.value, name);
    let when = if (instance(name) == Some("") && entry.value.value.contains('%'))
        || (text.is_placeholder() && reader.context.host_of(text.span.file).is_none())
    {
        return Trigger {
            key,
            ..Trigger::new(entry.value, When::Unknown)
        };
    } else if key == "OnCalendar" {
        reader.trigger(text, &SYSTEMD, zone, None).when
    } else {
        match timespan::systemd(text.value).map(|micros| (micros / MICROS) as i64) {
            Some(seconds) if key.starts_with("OnUnit") => {
                reader.elapsed(Kind::Every(seconds.max(1)), &SYSTEMD, zone)
            }
            Some(seconds) => reader.elapsed(Kind::Boot(seconds), &SYSTEMD, zone),
            None => {
                let help = "write a span such as `90s`, `5min` or `1h 30min`, without quotes or a comment; times of \
                            day go in `OnCalendar=`";
                let rejection = Rejection {
                    range: 0..text.value.len(),
                    message: "it is not a time span".into(),
                    help: Some(help.into()),
                    ..Rejection::default()
                };
                When::Rejected(Arc::new((&SYSTEMD, rejection)), None)
            }
        }
    };
    Trigger {
        key,
        ..Trigger::new(text, when)
    }
}

fn setting<'a, T>(
    unit: &Unit<'a>,
    entry: Option<&Entry<'a>>,
    default: T,
    read: impl Fn(&str) -> Option<T>,
) -> Setting<T> {
    match entry {
        Some(entry) => read(entry.value.value).map_or(Setting::Unknown, |value| {
            Setting::Explicit(value, entry.span())
        }),
        None if unit.is_partial() => Setting::Unknown,
        None => Setting::Default(default),
    }
}

fn lower<'a>(reader: &Reader<'a>, timer: &Timer<'a>, other_files: Vec<FileId>) -> Job<'a> {
    let unit = &timer.unit;
    let first = &timer.unit.parts[0];
    let entries = trigger_entries(unit);
    let facts = first.opened.facts(u32::MAX);
    let header = first
        .lines
        .sections
        .iter()
        .find(|name| name.value == "Timer")
        .map_or(first.opened.text.span.before(), |name| name.span);
    let mut job = Job::new(
        first.opened.input,
        &scheduler::SYSTEMD,
        &SYSTEMD,
        entries
            .iter()
            .map(|entry| entry.span())
            .find(|span| span.file == first.file)
            .unwrap_or(header),
    );
    job.name = unit.name;
    job.extent = first.opened.text.span;
    job.other_files = other_files;
    job.notes.hosts = facts.hosts.unwrap_or(1);
    job.triggers = entries
        .iter()
        .map(|entry| trigger(reader, entry, unit.name, facts.zone.as_ref()))
        .collect();
    let no_trigger = job
        .triggers
        .iter()
        .all(|trigger| matches!(trigger.when, When::Rejected(..)))
        && !unit.is_partial();
    let on_event = unit
        .is_on("Timer", "OnClockChange")
        .or(unit.is_on("Timer", "OnTimezoneChange"))
        .is_some();
    if first.lines.bad_header.is_some() && first.drop_in.is_none() {
        job.reject("systemd refuses a unit with a malformed section header");
    } else if no_trigger && !on_event {
        job.reject("the timer has no valid trigger");
    } else if timer.enabled == Some(false) {
        job.switch_off("the timer is not enabled");
    } else if first.drop_in.is_some() && !completes_packaged_timer(first) {
        job.switch_off("it is a drop-in for a timer that is not among the files");
    }
    let version = reader.context.systemd_version(job.span.file);
    let key = |name: &str| {
        unit.last("Timer", name).filter(|_| {
            unit_keys::TIMER
                .iter()
                .any(|(key, since)| *key == name && *since <= version)
        })
    };
    let seconds = |value: &str| timespan::systemd(value).map(|micros| (micros / MICROS) as i64);
    job.policy.jitter = setting(
        unit,
        key("RandomizedDelaySec").or(key("RandomizedOffsetSec")),
        0,
        seconds,
    );
    job.policy.jitter_is_stable =
        key("RandomizedDelaySec").is_none() || unit.is_on("Timer", "FixedRandomDelay").is_some();
    job.policy.accuracy = setting(unit, key("AccuracySec"), 60, seconds);
    job.policy.catch_up = setting(unit, key("Persistent"), false, boolean);
    let defers = key("DeferReactivation").filter(|entry| boolean(entry.value.value) == Some(true));
    job.policy.overlap = defers.map_or(Setting::Default(Overlap::Postpone), |entry| {
        Setting::Explicit(Overlap::Skip, entry.span())
    });
    job.notes.comment = unit.last("Unit", "Description").map(|entry| entry.value);
    let description = timer
        .service
        .as_ref()
        .and_then(|service| service.last("Unit", "Description"));
    job.notes.logged_as = reader.arena.alloc([
        timer.target,
        description.map_or("", |entry| entry.value.value.trim_end_matches('.')),
    ]);
    job.slots.schedule = unit.slot(reader, "Timer");
    job.policy.timeout = Setting::Unknown;
    job.policy.alert = Setting::Unknown;
    if let Some(service) = &timer.service {
        lower_service(reader, service, &mut job);
    }
    for part in timer.units().flat_map(|unit| &unit.parts) {
        part.opened.apply_comments(&mut job);
    }
    first.opened.settle(&mut job);
    job.name = unit.name;
    idioms::recognise(reader, &mut job, &[]);
    job
}

/// An `Exec` line without the prefixes that tell systemd how to run it.
pub fn without_prefixes(value: Text) -> Text {
    value.part(
        value
            .value
            .trim_start_matches(['-', '@', ':', '+', '!', '|']),
    )
}

fn lower_service<'a>(reader: &Reader<'a>, service: &Unit<'a>, job: &mut Job<'a>) {
    let kind = service_type(service);
    job.slots.timeout_key = if kind == Some("oneshot") {
        "TimeoutStartSec"
    } else {
        "RuntimeMaxSec"
    };
    let limits = |entry: &&Entry| {
        entry.key.value == job.slots.timeout_key
            || (kind == Some("oneshot") && entry.key.value == "TimeoutSec")
    };
    let limit = |value: &str| {
        timespan::systemd(value).map(|micros| {
            if micros == 0 || micros == INFINITY {
                Limit::None
            } else {
                Limit::Seconds((micros / MICROS) as i64)
            }
        })
    };
    job.policy.timeout = if kind.is_some() {
        setting(
            service,
            service.entries("Service").rfind(limits),
            Limit::None,
            limit,
        )
    } else {
        Setting::Unknown
    };
    job.policy.alert = setting(
        service,
        service.list("Unit", "OnFailure").first().copied(),
        None,
        |_| Some(Some("OnFailure=")),
    );
    let is_user_unit = job.input.is_user_unit();
    job.work.user = service
        .last("Service", "User")
        .map(|entry| entry.value)
        .or((!is_user_unit).then(|| Text::derived("root", job.span)));
    job.slots.work = service.slot(reader, "Service");
    let is_condition = |entry: &Entry| {
        ["ConditionPath", "ConditionFile", "ExecCondition"]
            .iter()
            .any(|start| entry.key.value.starts_with(start))
    };
    if service
        .entries("Unit")
        .chain(service.entries("Service"))
        .any(is_condition)
    {
        job.condition = Condition::EachRun;
    }
    job.work.search_path = service
        .last("Service", "ExecSearchPath")
        .map(|entry| entry.value);
    job.work.has_own_root = ["RootDirectory", "RootImage"]
        .iter()
        .filter_map(|key| service.last("Service", key))
        .any(|entry| !matches!(entry.value.value, "" | "/"));
    job.work.directory = service
        .last("Service", "WorkingDirectory")
        .map(|entry| entry.value);
    for word in service
        .list("Service", "Environment")
        .iter()
        .flat_map(|entry| crate::lang::unit::words(entry.value).0)
    {
        if let Some((name, value)) = word.unquoted().value.split_once('=') {
            job.work.variables = Some(reader.arena.alloc(Variable {
                name,
                value: word.part(value).unquoted(),
                earlier: job.work.variables,
            }));
        }
    }
    job.work.written = service
        .list("Service", "ExecStart")
        .first()
        .map(|entry| without_prefixes(entry.value));
    let sh = reader
        .context
        .host_of(job.span.file)
        .and_then(|host| host.sh())
        .unwrap_or(Shell::Unknown);
    for entry in ["ExecStart", "ExecStartPre", "ExecStartPost"]
        .iter()
        .flat_map(|key| service.list("Service", key))
    {
        let text = without_prefixes(entry.value);
        let asks_for_shell =
            entry.value.value[..entry.value.value.len() - text.value.len()].contains('|');
        let first = job.work.commands.len();
        if asks_for_shell {
            command::add(reader, job, text, Shell::Unknown, sh)
        } else {
            command::add_line(reader, job, text, sh)
        }
        job.work.commands[first].may_fail = entry.key.value != "ExecStart"
            && entry.value.value[..entry.value.value.len() - text.value.len()].contains('-');
    }
}

/// A tool puts the drop-in on a machine, for a timer that a package brings there.
fn completes_packaged_timer(drop_in: &super::units::Part) -> bool {
    drop_in.opened.input.deployment.is_some()
}
