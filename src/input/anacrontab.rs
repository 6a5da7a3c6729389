//! `/etc/anacrontab`: a period in days, a delay, an identifier and a command.

use super::cron_line::{self, Columns, Shape, looks_like_field};
use super::crontab::{self, Crontab, Environment, Fault};
use super::{Body, Document, Reader, table_kind};
use crate::model::{FileId, Format, Job, Overlap, Setting, Text, Trigger};
use crate::schedule::civil::DAY;
use crate::schedule::{Dialect, Kind};
use crate::syntax::cron::number;

pub fn read<'a>(reader: &Reader<'a>, file: FileId) -> Document<'a> {
    let opened = reader.open(file);
    let (dialect, mut lines) = (opened.dialect(), crontab::split(opened.text, true, false));
    let (mut jobs, mut environment, mut previous_end) = (Vec::new(), Environment::default(), opened.text.span.before());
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
        line.shape = Shape::Job(Columns { dash: false, schedule: period, rest: command, uncertain: false });
        line.fault = fault(days, [period, delay, identifier, command]);
        let mut job = Job::new(Format::Anacron, dialect, text.span);
        (job.name, job.extent, job.rejected) = (identifier.value, extent, line.fault.is_some());
        (job.user, job.overlap, job.catch_up) =
            (Some(Text::derived("root", text.span)), Setting::Default(Overlap::Skip), Setting::Default(true));
        crontab::lower(reader, &opened, &mut job, Text::derived("@daily", period.span), command, &environment);
        job.delay = number(delay.value).map_or(0, |minutes| i64::from(minutes) * 60);
        let kind = Kind::Every(i64::from(days.unwrap_or(1).max(1)) * DAY);
        job.triggers = vec![Trigger {
            text: period,
            key: "",
            when: reader.elapsed(kind, dialect, opened.site(text.span.end).zone.as_ref()),
        }];
        jobs.push(job);
    }
    let table = Crontab { anacron: true, ..Crontab::new(&opened, lines) };
    Document { file, jobs, body: Body::Crontab(table) }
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

fn fault<'a>(days: Option<u32>, [period, delay, identifier, command]: [Text<'a>; 4]) -> Option<Fault<'a>> {
    let (first, rest) = command.column();
    let (culprit, message) = match days {
        None if period.value.starts_with('@') => {
            (period, "this anacron does not know this period, and runs the job every time it starts")
        }
        None => (period, "anacron skips this line: the period must be a whole number of days"),
        _ if number(delay.value).is_none() => {
            (delay, "anacron skips this line: the delay must be a whole number of minutes")
        }
        _ if identifier.value.contains('/') => {
            (identifier, "anacron skips this line: the job identifier is missing or contains `/`")
        }
        _ if command.value.is_empty() => (period, "anacron skips this line: it has no command"),
        _ if looks_like_field(identifier.value) && looks_like_field(first.value) => {
            (period, "this is a crontab line; anacron runs its last time fields as the command")
        }
        _ if first.value == "root" && !rest.value.is_empty() => {
            (first, "an anacrontab has no user column, so `root` is run as the command")
        }
        _ if matches!(identifier.value, "env" | "nice" | "sh" | "bash")
            && table_kind::is_common_command(identifier.value) =>
        {
            (identifier, "anacron takes this word as the job identifier and does not run it")
        }
        _ => return None,
    };
    Some(Fault::Anacron(culprit, message))
}
