//! A schedule that an operator or a cloud service runs. Little else is known about such a job.

use super::reader::Opened;
use super::{Body, Document, Reader};
use crate::model::{
    DeclaredSchedule, Input, Job, Scheduler, Setting, Text, Trigger, When, scheduler,
};
use crate::schedule::{Dialect, Rejection, Zone};
use std::sync::Arc;

pub struct Parts<'a> {
    pub scheduler: &'static Scheduler,
    pub dialect: &'static Dialect,
    pub schedule: Text<'a>,
    pub zone: Option<Text<'a>>,
    pub command: Option<Text<'a>>,
    pub refusal: Option<String>,
    pub terms: crate::model::Terms,
}

pub fn read<'a>(
    reader: &Reader<'a>,
    input: &'a Input,
    declared: &DeclaredSchedule,
) -> Document<'a> {
    let opened = reader.open(input);
    let part = |range: &std::ops::Range<usize>| opened.text.range(range.clone());
    let parts = Parts {
        scheduler: declared.scheduler,
        dialect: declared.dialect,
        schedule: part(&declared.schedule),
        zone: declared.zone.as_ref().map(part),
        command: declared.command.as_ref().map(part),
        refusal: declared.refusal.clone(),
        terms: declared.terms,
    };
    let mut job = lower(reader, &opened, parts);
    job.fate.meet(declared.fate.clone());
    Document {
        input,
        jobs: vec![job],
        body: Body::Plain,
    }
}

pub fn lower<'a>(reader: &Reader<'a>, opened: &Opened<'a>, parts: Parts<'a>) -> Job<'a> {
    let Parts {
        scheduler,
        dialect,
        schedule,
        mut zone,
        command,
        refusal,
        terms,
    } = parts;
    let mut job = Job::new(opened.input, scheduler, dialect, schedule.span);
    let zones = &reader.context.settings.zones;
    let prefixed = schedule
        .value
        .trim_start_matches("CRON_")
        .strip_prefix("TZ=")
        .and_then(|rest| rest.split_once(' '));
    let fields = match prefixed {
        Some((name, fields)) if dialect.takes_zone_prefix() => {
            zone = Some(schedule.part(name));
            schedule.part(fields.trim_start())
        }
        _ => schedule,
    };
    zone = zone.filter(|name| !name.value.is_empty() && name.value != "Local");
    job.zone = zone.map_or(job.zone, |name| Setting::Explicit(name, name.span));
    let clock: Option<Zone> = zone.map_or_else(
        || scheduler.assumes_utc.then(|| zones.utc()),
        |name| zones.get(name.value),
    );
    let mut trigger = Trigger {
        prefix: &schedule.value[..schedule.value.len() - fields.value.len()],
        ..reader.trigger(fields, dialect, clock.as_ref(), None)
    };
    let period = trigger.timing().and_then(|timing| timing.period());
    let too_often = period
        .is_some_and(|period| period < terms.shortest)
        .then(|| {
            format!(
                "this resource needs at least {} between two starts",
                crate::text::prose::duration(terms.shortest)
            )
        });
    if terms.offset_days > 0 {
        put_off(&mut trigger, terms.offset_days);
    }
    if let Some(message) = refusal.or(too_often) {
        let rejection = Rejection {
            range: 0..fields.value.len(),
            message,
            ..Rejection::default()
        };
        trigger.when = When::Rejected(Arc::new((dialect, rejection)), None);
    } else if std::ptr::eq(scheduler, &scheduler::UNKNOWN)
        && matches!(trigger.when, When::Rejected(..))
        && !is_plain(fields.value)
    {
        trigger.when = When::Unknown;
    }
    job.triggers = vec![trigger];
    job.work.written = command;
    job.policy.forget();
    job.policy.jitter = Setting::Unknown;
    job.notes.comment = reader.comment_beside(schedule.span);
    opened.settle(&mut job);
    job
}

/// Moves "the second Tuesday" by some days. Where that may reach into another month, the starts are left unknown.
fn put_off(trigger: &mut Trigger, days: u32) {
    let moved = || {
        let timing = trigger.timing()?;
        let mut pattern = timing.pattern()?.clone();
        let nth = std::mem::take(&mut pattern.days.specials.nth);
        let [(weekday, weeks)] =
            Vec::from_iter((0..7).zip(nth).filter(|(_, weeks)| *weeks != 0))[..]
        else {
            return None;
        };
        let last = (7 * weeks.trailing_zeros()).saturating_add(days);
        if weeks.count_ones() != 1 || !(7..=28).contains(&last) || weeks.trailing_zeros() == 0 {
            return None;
        }
        pattern.days.dates = crate::schedule::pattern::set_of(last - 6..=last);
        pattern.days.weekdays = 1 << ((weekday + days) % 7);
        pattern.days.either = false;
        let schedule = crate::schedule::Schedule {
            kind: crate::schedule::Kind::Wall(pattern),
            ..timing.schedule.clone()
        };
        Some(Arc::new(crate::schedule::Timing::new(
            schedule,
            timing.clock.clone(),
        )))
    };
    match moved() {
        Some(timing) => trigger.guarded = Some(timing),
        None if trigger.timing().is_some() => trigger.when = When::Unknown,
        None => {}
    }
}

/// Five fields of digits and stars, in which a value out of range is wrong whoever reads it.
fn is_plain(schedule: &str) -> bool {
    let fields = Vec::from_iter(schedule.split_whitespace());
    let exceeds = |field: &str, most: u32| {
        field
            .split([',', '-'])
            .any(|item| item.parse::<u32>().is_ok_and(|value| value > most))
    };
    // With seconds first, the second field may go up to 59.
    fields.len() == 5
        && fields
            .iter()
            .zip([59, 59, 31, 31, 12])
            .any(|(field, most)| exceeds(field, most))
}
