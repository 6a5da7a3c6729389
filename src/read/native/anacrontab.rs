//! `/etc/anacrontab`: a period in days, a delay, an identifier and a command.

use super::cron_line::{self, Columns, Shape, looks_like_field};
use super::crontab::{self, Crontab, Environment, Fault};
use super::{Body, Document, Reader};
use crate::model::{Fate, Input, Job, Overlap, Setting, Text, Trigger, scheduler};
use crate::schedule::civil::DAY;
use crate::schedule::syntax::cron::number;
use crate::schedule::{Dialect, Kind};

pub fn read<'a>(reader: &Reader<'a>, input: &'a Input, each: &mut dyn FnMut(Document<'a>)) {
    let opened = reader.open(input);
    let dialect = opened.dialect();
    let mut lines = crontab::split(reader.context, opened.text, true, false);
    let mut jobs = Vec::new();
    let mut environment = Environment::default();
    let mut previous_end = opened.text.span.before();
    for line in &mut lines {
        let text = line.text.trim();
        if text.value.is_empty() || text.value.starts_with('#') || text.has_hole() {
            continue;
        }
        let extent = std::mem::replace(&mut previous_end, text.span.after()).to(text.span);
        if let Some(assignment) = cron_line::assignment(text) {
            line.shape = Shape::Assignment(assignment);
            environment.set(reader, &assignment, dialect);
            continue;
        }
        let (period, rest) = text.column();
        let (delay, rest) = rest.column();
        let (identifier, command) = rest.column();
        let days = days(period.value, dialect);
        line.shape = Shape::Job(Columns {
            dash: false,
            schedule: period,
            rest: command,
            uncertain: false,
        });
        line.fault = fault(days, [period, delay, identifier, command]);
        let mut job = Job::new(input, &scheduler::ANACRON, dialect, text.span);
        job.name = identifier.value;
        job.extent = extent;
        job.work.user = Some(Text::derived("root", text.span));
        job.policy.overlap = Setting::Default(Overlap::Skip);
        job.policy.catch_up = Setting::Default(true);
        job.policy.delay = number(delay.value).map_or(0, |minutes| i64::from(minutes) * 60);
        let kind = Kind::Every(i64::from(days.unwrap_or(1).max(1)) * DAY);
        let when = reader.elapsed(kind, dialect, opened.facts(text.span.end).zone.as_ref());
        crontab::lower(
            reader,
            &opened,
            &mut job,
            Trigger::new(period, when),
            command,
            environment,
        );
        if let Some(reason) = super::crontab_fate::of_line(line) {
            job.reject(reason);
        }
        jobs.push(job);
    }
    each(Document {
        input,
        body: Body::Batch(jobs.len(), Fate::Active),
        jobs,
    });
    let table = Crontab {
        anacron: true,
        lines,
        ..Crontab::new(&opened)
    };
    each(Document::without_jobs(input, Body::Crontab(table.into())));
}

fn days(period: &str, dialect: &'static Dialect) -> Option<u32> {
    let modern = dialect.daemons().any(|daemon| daemon.modern_anacron);
    match period {
        "@monthly" => Some(30),
        "@yearly" => Some(365),
        "@annually" if modern => Some(365),
        "@weekly" if modern => Some(7),
        _ if modern && period.starts_with("@daily") => Some(1),
        _ => number(period),
    }
}

fn fault<'a>(
    days: Option<u32>,
    [period, delay, identifier, command]: [Text<'a>; 4],
) -> Option<Fault<'a>> {
    let (first, rest) = command.column();
    let (culprit, message) = match days {
        None if period.value.starts_with('@') => (
            period,
            "this anacron does not know this period, and runs the job every time it starts",
        ),
        None => (
            period,
            "anacron skips this line: the period must be a whole number of days",
        ),
        _ if number(delay.value).is_none() => (
            delay,
            "anacron skips this line: the delay must be a whole number of minutes",
        ),
        _ if identifier.value.contains('/') => (
            identifier,
            "anacron skips this line: the job identifier is missing or contains `/`",
        ),
        _ if command.value.is_empty() => (period, "anacron skips this line: it has no command"),
        _ if looks_like_field(identifier.value) && looks_like_field(first.value) => (
            period,
            "this is a crontab line; anacron runs its last time fields as the command",
        ),
        _ if first.value == "root" && !rest.value.is_empty() => (
            first,
            "an anacrontab has no user column, so `root` is run as the command",
        ),
        _ if matches!(identifier.value, "env" | "nice" | "sh" | "bash") => (
            identifier,
            "anacron takes this word as the job identifier and does not run it",
        ),
        _ => return None,
    };
    Some(Fault::Anacron(culprit, message))
}
