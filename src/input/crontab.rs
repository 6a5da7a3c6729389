//! User and system crontabs.

use super::cron_line::{self, Assignment, Columns, Shape, is_invisible, looks_like_field};
use super::reader::Opened;
use super::{Body, Document, Reader, command, idioms, table_kind};
use crate::model::{FileId, Format, Job, Launch, Overlap, Place, Setting, TableKind, Text, When, Wrappers};
use crate::schedule::daemon::Shell;
use crate::schedule::{Dialect, Unit, Zone};
use crate::syntax::shell;

pub struct Crontab<'a> {
    pub dialect: &'static Dialect,
    pub kind: TableKind,
    pub place: Place,
    pub anacron: bool,
    /// It is text inside another file, whose line ends and name are not the crontab's.
    pub embedded: bool,
    pub templated: bool,
    /// The user whose spool file it is.
    pub owner: Option<&'a str>,
    pub zone: Option<Zone>,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Crontab<'a> {
    pub fn new(opened: &Opened<'a>, lines: Vec<Line<'a>>) -> Crontab<'a> {
        let (dialect, zone, templated) = (opened.dialect(), opened.site(u32::MAX).zone, opened.template.is_some());
        Crontab {
            dialect,
            kind: TableKind::User,
            place: Place::Elsewhere,
            anacron: false,
            embedded: false,
            templated,
            owner: None,
            zone,
            lines,
        }
    }

    pub fn job_lines(&self) -> impl DoubleEndedIterator<Item = &Line<'a>> {
        job_lines(&self.lines)
    }

    pub fn assignments(&self) -> impl DoubleEndedIterator<Item = (&Line<'a>, Assignment<'a>)> {
        self.lines.iter().filter_map(|line| {
            if let Shape::Assignment(assignment) = line.shape { Some((line, assignment)) } else { None }
        })
    }
}

pub struct Line<'a> {
    /// Without the line end.
    pub text: Text<'a>,
    pub shape: Shape<'a>,
    pub carriage_return: bool,
    pub terminated: bool,
    pub fault: Option<Fault<'a>>,
}

/// What is wrong with a job line's columns.
#[derive(Debug, Clone, Copy)]
pub enum Fault<'a> {
    Invisible(Text<'a>),
    NoCommand,
    TooFewFields,
    ExtraField(Text<'a>),
    MissingUser(Text<'a>),
    StrayUser(Text<'a>),
    Option(Text<'a>),
    /// It goes on from a line that ends in a backslash.
    Continuation,
    Anacron(Text<'a>, &'static str),
}

/// The variables that matter, as they stand at one line.
#[derive(Default)]
pub struct Environment<'a> {
    shell: Option<Text<'a>>,
    path: Option<Text<'a>>,
    mail_to: Option<Text<'a>>,
    cron_tz: Option<(Text<'a>, Option<Zone>)>,
    random_delay: Option<Text<'a>>,
}

impl<'a> Environment<'a> {
    pub fn set(&mut self, reader: &Reader, assignment: &Assignment<'a>, dialect: &'static Dialect) {
        let value = assignment.unquoted();
        let any = |does: fn(&crate::schedule::daemon::Daemon) -> bool| dialect.daemons().any(does);
        match assignment.name.value {
            _ if assignment.export.is_some() => {}
            "SHELL" => self.shell = Some(value),
            "MAILTO" => self.mail_to = Some(value),
            "PATH" if any(|daemon| daemon.sets_variables) => self.path = Some(value),
            "RANDOM_DELAY" if any(|daemon| daemon.honours_random_delay) => self.random_delay = Some(value),
            "CRON_TZ" if any(|daemon| daemon.honours_cron_tz) => {
                let zones = &reader.run.settings.zones;
                // cronie takes a name that it does not know as UTC.
                let zone = (!value.is_placeholder()).then(|| zones.get(value.value).unwrap_or_else(|| zones.utc()));
                self.cron_tz = (!value.value.is_empty()).then_some((value, zone));
            }
            _ => {}
        }
    }
}

/// Jobs are handed over this many at a time, so that they are judged while they are still in the processor's cache.
const BATCH: usize = 32;

pub fn read_file<'a>(reader: &Reader<'a>, file: FileId, place: &Place, each: &mut dyn FnMut(Document<'a>)) {
    let (opened, input) = (reader.open(file), reader.run.input(file));
    let lines = split(opened.text, joins(opened.dialect()), input.live_path.is_none());
    read(reader, &opened, lines, input.name(), place, false, each);
}

/// Whether any daemon that the dialect stands for opens this file.
fn is_read(dialect: &'static Dialect, place: &Place, name: &str) -> bool {
    dialect.daemons().any(|daemon| match place {
        Place::EtcCrontab => daemon.reads_etc_crontab,
        Place::CronD => daemon.cron_d.accept(name),
        Place::BelowCronD => false,
        Place::Spool | Place::Elsewhere => true,
    })
}

fn joins(dialect: &'static Dialect) -> bool {
    dialect.daemons().all(|daemon| daemon.joins_continuations)
}

pub fn split(text: Text, joins_continuations: bool, placeholders: bool) -> Vec<Line> {
    let ends = memchr::memchr_iter(b'\n', text.value.as_bytes())
        .filter(|at| !joins_continuations || !text.value[..*at].ends_with('\\'));
    let mut start = 0;
    let lines = ends.chain([text.value.len()]).filter_map(|end| {
        let whole = text
            .value
            .get(std::mem::replace(&mut start, end + 1)..end)
            .filter(|line| end < text.value.len() || !line.is_empty())?;
        let line = text.part(whole.strip_suffix('\r').unwrap_or(whole));
        let (carriage_return, terminated) = (line.value.len() < whole.len(), end < text.value.len());
        Some(Line { text: line, shape: cron_line::shape(line, placeholders), carriage_return, terminated, fault: None })
    });
    lines.collect()
}

pub fn read<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    mut lines: Vec<Line<'a>>,
    name: &'a str,
    place: &Place,
    embedded: bool,
    each: &mut dyn FnMut(Document<'a>),
) {
    let (file, dialect) = (opened.text.span.file, opened.dialect());
    let declared = opened.comments.iter().find_map(|comment| comment.kind).or(reader.run.settings.kind);
    let kind = declared.unwrap_or_else(|| match place {
        Place::Spool => TableKind::User,
        Place::EtcCrontab | Place::CronD | Place::BelowCronD => TableKind::System,
        Place::Elsewhere if dialect.daemons().all(|daemon| !daemon.reads_etc_crontab) => TableKind::User,
        Place::Elsewhere => vote(&lines, name.ends_with(".cron"), &reader.run.settings.wrappers),
    });
    let owner = (*place == Place::Spool).then(|| Text::derived(name, opened.text.span.before()));
    let (all, is_unread) = (job_lines(&lines).count(), !is_read(dialect, place, name));
    let (mut jobs, mut environment) = (Vec::with_capacity(all.min(BATCH)), Environment::default());
    let (mut comments_from, mut comment, mut continued) = (None, None, false);
    for line in &mut lines {
        match line.shape {
            Shape::Comment => {
                comments_from = comments_from.or(Some(line.text.span));
                comment = if line.text.value.contains("cronlint:") { comment } else { Some(line.text) };
                continue;
            }
            Shape::Blank => {
                (comment, continued) = (None, false);
                continue;
            }
            Shape::Junk if continued => line.fault = Some(Fault::Continuation),
            Shape::Assignment(assignment) => environment.set(reader, &assignment, dialect),
            Shape::Job(columns) => {
                let mut job = Job::new(Format::Crontab, dialect, line.text.trim().span);
                (job.extent, job.comment, job.user) =
                    (comments_from.unwrap_or(line.text.span).to(line.text.span), comment, owner);
                let command = split_columns(reader, &mut job, line, columns, kind);
                job.rejected = line.fault.is_some_and(|fault| !matches!(fault, Fault::Option(_)));
                lower(reader, opened, &mut job, columns.schedule, command, &environment);
                if matches!(line.fault, Some(Fault::Invisible(_) | Fault::TooFewFields)) {
                    // The columns are at fault, so what stands in the schedule's place says nothing.
                    job.triggers[0].when = When::Unknown;
                }
                job.dormant |= is_unread;
                if jobs.len() == BATCH {
                    let jobs = std::mem::replace(&mut jobs, Vec::with_capacity(BATCH));
                    each(Document { file, jobs, body: Body::Batch(all) });
                }
                jobs.push(job);
            }
            Shape::Junk | Shape::Unknown => {}
        }
        (comments_from, comment, continued) = (None, None, line.text.value.ends_with('\\'));
    }
    let owner = owner.map(|owner| owner.value);
    let table = Crontab { kind, place: place.clone(), embedded, owner, ..Crontab::new(opened, lines) };
    each(Document { file, jobs, body: Body::Crontab(table) });
}

fn job_lines<'l, 'a>(lines: &'l [Line<'a>]) -> impl DoubleEndedIterator<Item = &'l Line<'a>> {
    lines.iter().filter(|line| matches!(line.shape, Shape::Job(_)))
}

fn vote(lines: &[Line], named_as_system: bool, wrappers: &Wrappers) -> TableKind {
    let votes = lines.iter().filter_map(|line| match line.shape {
        Shape::Job(columns) if !columns.uncertain => {
            let (first, rest) = columns.rest.column();
            let by_wrapper = super::command::is_wrapper(first.value, wrappers).then_some(TableKind::User);
            by_wrapper
                .or_else(|| table_kind::suggested(first.value, rest.column().0.value))
                .filter(|_| !first.has_hole() && !looks_like_field(first.value))
        }
        _ => None,
    });
    let (system, user) =
        votes.take(500).fold(
            (0, 0),
            |(system, user), kind| if kind == TableKind::System { (system + 1, user) } else { (system, user + 1) },
        );
    // `*.cron` files go to `cron.d`, but several lines without a user outweigh the name.
    if (system > 0 && system >= user) || (named_as_system && user < 2) { TableKind::System } else { TableKind::User }
}

/// Takes the user and the options off the command, and notes what is wrong with the columns.
fn split_columns<'a>(
    reader: &Reader<'a>,
    job: &mut Job<'a>,
    line: &mut Line<'a>,
    columns: Columns<'a>,
    kind: TableKind,
) -> Text<'a> {
    let (first, after) = columns.rest.column();
    let host = reader.run.host_of(job.span.file);
    let is_account = |word| host.is_some_and(|host| host.account(word).is_some());
    let mut command = columns.rest;
    let head = line.text.range(
        0..line.text.value.len() - columns.rest.value.len()
            + if kind == TableKind::System { first.value.len() } else { 0 },
    );
    let last_field = columns.schedule.value.rsplit([' ', '\t']).next().unwrap_or_default();
    line.fault =
        if let Some((at, found)) = head.value.match_indices(is_invisible).next().filter(|_| !head.value.is_ascii()) {
            Some(Fault::Invisible(head.range(at..at + found.len())))
        } else if columns.uncertain
            || first.has_hole()
            || (first.is_placeholder() && kind == TableKind::System && host.is_none() && !first.value.contains('/'))
        {
            if kind == TableKind::System
                && !after.value.is_empty()
                && (table_kind::is_known_account(first.value) || !columns.uncertain)
            {
                (job.user, command) = (Some(first), after);
            }
            None
        } else if !last_field.starts_with(['*', '@'])
            && (last_field.starts_with(['/', '.'])
                || table_kind::is_known_account(last_field)
                || table_kind::is_common_command(last_field))
        {
            Some(Fault::TooFewFields)
        } else if first.value.is_empty() {
            Some(Fault::NoCommand)
        } else if looks_like_field(first.value)
            && !after.value.is_empty()
            && !first.value.starts_with(char::is_alphabetic)
            && (kind == TableKind::User || first.value.len() < 3 || first.value.contains('*'))
        {
            Some(Fault::ExtraField(first))
        } else if kind == TableKind::User {
            let second = after.column().0.value;
            let is_stray = table_kind::is_known_account(first.value)
                && !second.is_empty()
                && (first.value == "root" || second.starts_with('/') || table_kind::is_common_command(second));
            (is_stray || (job.user.is_some_and(|user| user.value == first.value) && second.starts_with('/')))
                .then_some(Fault::StrayUser(first))
        } else if !first.value.contains(':')
            && !table_kind::is_known_account(first.value)
            && !is_account(first.value)
            && (!table_kind::could_be_account(first.value) || table_kind::is_common_command(first.value))
        {
            Some(Fault::MissingUser(first))
        } else {
            (job.user, command) = (Some(first), after);
            after.value.is_empty().then_some(Fault::NoCommand)
        };
    while let (option, rest) = command.column()
        && option.value.len() == 2
        && option.value.starts_with('-')
    {
        if !job.dialect.daemons().all(|daemon| daemon.options.contains(&option.value[1..])) {
            line.fault = line.fault.or(Some(Fault::Option(option)));
        } else if option.value == "-s" {
            job.overlap = Setting::Explicit(Overlap::Skip, option.span);
        }
        command = rest;
    }
    command
}

/// Fills in a job from a schedule and a command as a cron daemon treats them.
pub fn lower<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    job: &mut Job<'a>,
    schedule: Text<'a>,
    written: Text<'a>,
    environment: &Environment<'a>,
) {
    let (dialect, site) = (job.dialect, opened.site(job.extent.end));
    let (host_zone, cron_tz) = match &environment.cron_tz {
        Some((_, None)) => (None, None),
        cron_tz => (site.zone.as_ref(), cron_tz.as_ref().and_then(|(_, zone)| zone.as_ref())),
    };
    let trigger = reader.trigger(schedule, dialect, host_zone, cron_tz);
    job.rejected |= matches!(trigger.when, When::Rejected(_, None));
    if let Some((Unit::Minute, width)) = trigger.timing().and_then(|timing| timing.schedule.random) {
        job.jitter = Setting::Explicit(i64::from(width) * 60, schedule.span);
    }
    if let Some((minutes, span)) = environment
        .random_delay
        .and_then(|delay| Some((delay.value.parse::<u16>().ok().filter(|minutes| *minutes <= 1440)?, delay.span)))
    {
        job.jitter = Setting::Explicit(i64::from(minutes) * 60, span);
    }
    job.jitter_is_stable = job.jitter.explicit().is_some();
    if let Some((name, _)) = &environment.cron_tz {
        job.zone = Setting::Explicit(*name, name.span);
    }
    if let Some(address) = environment.mail_to {
        job.alert = Setting::Explicit(
            (!address.value.is_empty()).then_some("mail to MAILTO, if the job prints something"),
            address.span,
        );
    }
    if dialect.daemons().all(|daemon| daemon.skips_while_running) {
        job.overlap = Setting::Default(Overlap::Skip);
    }
    (job.triggers, job.path, job.hosts) = (vec![trigger], environment.path, site.hosts.unwrap_or(1));
    let cuts = job.format != Format::Anacron && dialect.daemons().any(|daemon| daemon.percent_ends_command);
    let cut = cron_line::bare_percents(written.value).next().filter(|_| cuts).unwrap_or(written.value.len());
    let detected = reader.run.host_of(job.span.file).and_then(|host| host.sh());
    let sh = detected.or_else(|| dialect.daemons().next().map(|daemon| daemon.sh)).unwrap_or(Shell::Unknown);
    let named = environment.shell.filter(|shell| !shell.value.ends_with("/sh"));
    job.written = Some(written);
    if !shell::exceeds_limits(written.value) {
        command::add(
            reader,
            job,
            written.range(0..cut),
            Launch::Shell(named.map_or(sh, |shell| Shell::named(shell.value))),
            sh,
        );
    }
    opened.steer(job);
    idioms::recognise(reader, job);
}
