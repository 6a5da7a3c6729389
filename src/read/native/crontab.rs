//! User and system crontabs.

use super::cron_line::{self, Assignment, Shape};
use super::crontab_columns::Vote;
use super::reader::Opened;
use super::{Body, Document, Reader, Share, command, crontab_columns, crontab_fate, idioms};
use crate::model::Assumption;
use crate::model::*;
use crate::schedule::daemon::Shell;
use crate::schedule::{Dialect, Unit, Zone};
use crate::text::parallel;
use bumpalo::Bump;
use std::sync::Arc;

pub struct Crontab<'a> {
    pub input: &'a Input,
    pub dialect: &'static Dialect,
    pub kind: TableKind,
    pub place: Place,
    pub anacron: bool,
    /// The user whose spool file it is.
    pub owner: Option<&'a str>,
    pub zone: Option<Zone>,
    pub lines: Vec<Line<'a>>,
    pub assumes: Option<Assumption>,
}

impl<'a> Crontab<'a> {
    pub fn new(opened: &Opened<'a>) -> Crontab<'a> {
        let input = opened.input;
        let dialect = opened.dialect();
        let zone = opened.facts(u32::MAX).zone;
        Crontab {
            input,
            dialect,
            kind: TableKind::User,
            place: Place::Elsewhere,
            anacron: false,
            owner: None,
            zone,
            lines: Vec::new(),
            assumes: None,
        }
    }

    pub fn job_lines(&self) -> impl DoubleEndedIterator<Item = &Line<'a>> {
        self.lines
            .iter()
            .filter(|line| matches!(line.shape, Shape::Job(_)))
    }

    pub fn assignments(&self) -> impl DoubleEndedIterator<Item = (&Line<'a>, Assignment<'a>)> {
        self.lines.iter().filter_map(|line| {
            if let Shape::Assignment(assignment) = line.shape {
                Some((line, assignment))
            } else {
                None
            }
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
    pub entry: Option<Box<Entry<'a>>>,
}

/// A job line, read as far as is needed to tell whether the daemon accepts the file.
pub struct Entry<'a> {
    pub when: When,
    pub user: Option<Text<'a>>,
    pub command: Text<'a>,
    single: Option<Span>,
    environment: Environment<'a>,
    extent: Span,
    comment: Option<Text<'a>>,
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

/// The variables as they stand at one line.
#[derive(Clone, Copy, Default)]
pub struct Environment<'a>(Option<&'a Variable<'a>>);

impl<'a> Environment<'a> {
    pub fn set(
        &mut self,
        reader: &Reader<'a>,
        assignment: &Assignment<'a>,
        dialect: &'static Dialect,
    ) {
        let name = assignment.name.value;
        if assignment.export.is_none()
            && (matches!(name, "SHELL" | "MAILTO")
                || dialect.daemons().any(|daemon| daemon.sets_variables))
        {
            self.0 = Some(reader.arena.alloc(Variable {
                name,
                value: assignment.unquoted(),
                earlier: self.0,
            }));
        }
    }

    fn get(self, name: &str) -> Option<Text<'a>> {
        /// No real file sets as many, and each job looks through them.
        const MOST: usize = 500;
        std::iter::successors(self.0, |variable| variable.earlier)
            .take(MOST)
            .find(|variable| variable.name == name)
            .map(|variable| variable.value)
    }

    fn cron_tz(self, dialect: &'static Dialect) -> Option<Text<'a>> {
        self.get("CRON_TZ").filter(|name| {
            !name.value.is_empty() && dialect.daemons().any(|daemon| daemon.honours_cron_tz)
        })
    }

    fn when(
        self,
        reader: &Reader<'a>,
        schedule: Text<'a>,
        dialect: &'static Dialect,
        host: Option<&Zone>,
    ) -> When {
        let zones = &reader.context.settings.zones;
        match self.cron_tz(dialect) {
            Some(name) if name.is_placeholder() => reader.trigger(schedule, dialect, None, None),
            // cronie takes a name that it does not know as UTC.
            name => reader.trigger(
                schedule,
                dialect,
                host,
                name.map(|name| zones.get(name.value).unwrap_or_else(|| zones.utc()))
                    .as_ref(),
            ),
        }
        .when
    }
}

/// Jobs are handed over this many at a time, so that they are judged while they are still in the processor's cache.
const BATCH: usize = 32;
const LINES_PER_THREAD: usize = 2_000;

pub fn split<'a>(
    context: Context,
    text: Text<'a>,
    joins_continuations: bool,
    placeholders: bool,
) -> Vec<Line<'a>> {
    let ends = memchr::memchr_iter(b'\n', text.value.as_bytes())
        .filter(|at| !joins_continuations || !text.value[..*at].ends_with('\\'));
    let mut start = 0;
    let lines = ends.chain([text.value.len()]).filter_map(|end| {
        let whole = text
            .value
            .get(std::mem::replace(&mut start, end + 1)..end)
            .filter(|line| end < text.value.len() || !line.is_empty())?;
        let line = text.part(whole.strip_suffix('\r').unwrap_or(whole));
        let carriage_return = line.value.len() < whole.len();
        let terminated = end < text.value.len();
        Some(Line {
            text: line,
            shape: Shape::Unknown,
            carriage_return,
            terminated,
            fault: None,
            entry: None,
        })
    });
    let mut all = Vec::with_capacity(memchr::memchr_iter(b'\n', text.value.as_bytes()).count() + 1);
    all.extend(lines);
    parallel::in_shares(
        context.settings.threads_for(all.len() / LINES_PER_THREAD),
        &mut all,
        |share| {
            for line in share.iter_mut() {
                line.shape = cron_line::shape(line.text, placeholders);
            }
        },
    );
    all
}

/// A crontab whose lines are read, and whose jobs are yet to be made.
pub struct Prepared<'a> {
    opened: Opened<'a>,
    table: Arc<Crontab<'a>>,
    fate: Fate,
    job_count: usize,
}

impl<'a> Prepared<'a> {
    pub fn new(reader: &Reader<'a>, input: &'a Input, place: Place) -> Prepared<'a> {
        let opened = reader.open(input);
        let table = Arc::new(table(reader, &opened, place));
        // No job is called dead on an assumption.
        let fate = match table.assumes {
            None => crontab_fate::of_file(reader.context, &table),
            Some(_) => Fate::Active,
        };
        let job_count = table.job_lines().count();
        Prepared {
            opened,
            table,
            fate,
            job_count,
        }
    }

    /// Hands over the jobs of one share of the lines, and with the first share the file itself.
    pub fn read(&self, reader: &Reader<'a>, share: Share, each: &mut dyn FnMut(Document<'a>)) {
        let table = &self.table;
        let input = self.table.input;
        let needs_newline = table
            .dialect
            .daemons()
            .all(|daemon| daemon.needs_final_newline)
            && !input.is_masked;
        let is_cut_short = |line: &Line| !line.terminated && needs_newline;
        let batches = share.of(&table.lines).chunks(BATCH);
        for lines in batches.flat_map(|lines| lines.chunk_by(|_, next| !is_cut_short(next))) {
            let mut jobs = Vec::with_capacity(lines.len().min(self.job_count));
            for line in lines.iter() {
                self.add_job(reader, line, &mut jobs);
            }
            let fate = match &self.fate {
                Fate::Active if is_cut_short(&lines[0]) => {
                    Fate::Rejected("its line does not end in a newline".into())
                }
                fate => fate.clone(),
            };
            if !jobs.is_empty() {
                each(Document {
                    input,
                    jobs,
                    body: Body::Batch(self.job_count, fate),
                });
            }
        }
        if share.index == 0 {
            each(Document::without_jobs(input, Body::Crontab(table.clone())));
        }
    }

    fn add_job(&self, reader: &Reader<'a>, line: &Line<'a>, jobs: &mut Vec<Job<'a>>) {
        let (Shape::Job(columns), Some(entry), table) = (line.shape, &line.entry, &self.table)
        else {
            return;
        };
        let job = jobs.push_mut(Job::new(
            table.input,
            &scheduler::CRON,
            table.dialect,
            line.text.trim().span,
        ));
        let owner = table
            .owner
            .map(|name| Text::derived(name, self.opened.text.span.before()));
        job.extent = entry.extent;
        job.notes.comment = entry.comment;
        job.name = entry.comment.and_then(name_from_tool).unwrap_or_default();
        job.work.user = entry.user.or(owner);
        job.policy.overlap = entry.single.map_or(job.policy.overlap, |span| {
            Setting::Explicit(Overlap::Skip, span)
        });
        let trigger = Trigger::new(columns.schedule, entry.when.clone());
        lower(
            reader,
            &self.opened,
            job,
            trigger,
            entry.command,
            entry.environment,
        );
        job.assumes = table.assumes;
        if let Some(reason) = crontab_fate::of_line(line)
            && table.assumes.is_none()
        {
            job.reject(reason);
        }
    }
}

/// Tools mark each entry of theirs with the name that its author gave it.
fn name_from_tool(comment: Text<'_>) -> Option<&str> {
    const MARKS: [&str; 4] = [
        "#Ansible: ",
        "# Puppet Name: ",
        "# Chef Name: ",
        "SALT_CRON_IDENTIFIER:",
    ];
    let (_, name) = MARKS
        .iter()
        .find_map(|mark| comment.value.split_once(mark))?;
    (name.trim() != "None").then(|| name.trim())
}

fn table<'a>(reader: &Reader<'a>, opened: &Opened<'a>, place: Place) -> Crontab<'a> {
    let context = reader.context;
    let input = opened.input;
    let dialect = opened.dialect();
    let joins = dialect.daemons().all(|daemon| daemon.joins_continuations);
    let mut lines = split(
        context,
        opened.text,
        joins,
        !input.is_on_host && place != Place::Entry,
    );
    let declared = opened
        .comments
        .iter()
        .find_map(|comment| comment.kind)
        .or(context.settings.kind);
    // A tool shows where the file goes, which settles its columns.
    let declared = if input.deployment.is_none() {
        declared
    } else {
        None
    };
    let mut assumes = None;
    let kind = declared.unwrap_or_else(|| match place {
        Place::Spool | Place::Installed | Place::Supercronic => TableKind::User,
        Place::EtcCrontab | Place::CronD | Place::BelowCronD | Place::Entry => TableKind::System,
        Place::Elsewhere if dialect.daemons().all(|daemon| !daemon.reads_etc_crontab) => {
            TableKind::User
        }
        Place::Elsewhere => match crontab_columns::vote(&lines, &context.settings.wrappers) {
            Vote::System => TableKind::System,
            Vote::Open if input.name().ends_with(".cron") => {
                assumes = Some(Assumption::UserColumn);
                TableKind::System
            }
            Vote::Open | Vote::User => TableKind::User,
        },
    });
    if !input.is_on_host
        && input.deployment.is_none()
        && crate::lang::template::has_foreign_markers(opened.text.value)
    {
        assumes = Some(Assumption::LiteralText);
    } else if place == Place::Elsewhere
        && declared.is_none()
        && crontab_columns::calls_functions(&lines)
    {
        assumes = Some(Assumption::ReadByCron);
    }
    let table = Crontab {
        kind,
        place,
        assumes,
        owner: (place == Place::Spool).then(|| input.name()),
        ..Crontab::new(opened)
    };
    let mut environment = Environment::default();
    if dialect.daemons().all(|daemon| daemon.variables_cover_file) {
        let assignments = lines.iter().filter_map(|line| {
            if let Shape::Assignment(assignment) = &line.shape {
                Some(assignment)
            } else {
                None
            }
        });
        assignments.for_each(|assignment| environment.set(reader, assignment, dialect));
    }
    let mut comments_from = None;
    let mut comment = None;
    let mut continued = false;
    for line in &mut lines {
        if let Shape::Job(columns) = &mut line.shape {
            *columns = columns.widened_for(dialect, line.text.trim());
        }
        match line.shape {
            Shape::Comment => {
                comments_from = comments_from.or(Some(line.text.span));
                comment = if line.text.value.contains("cronlint:") {
                    comment
                } else {
                    Some(line.text)
                };
                continue;
            }
            Shape::Blank => {
                comment = None;
                continued = false;
                continue;
            }
            Shape::Junk if continued => line.fault = Some(Fault::Continuation),
            Shape::Assignment(_) if dialect.daemons().all(|daemon| daemon.variables_cover_file) => {
            }
            Shape::Assignment(assignment) => environment.set(reader, &assignment, dialect),
            Shape::Job(columns) => {
                let extent = comments_from.unwrap_or(line.text.span).to(line.text.span);
                let when = When::Unknown;
                let user = None;
                let command = columns.rest;
                let single = None;
                line.entry = Some(Box::new(Entry {
                    when,
                    user,
                    command,
                    single,
                    environment,
                    extent,
                    comment,
                }));
            }
            Shape::Junk | Shape::Unknown => {}
        }
        comments_from = None;
        comment = None;
        continued = line.text.value.ends_with('\\');
    }
    read_entries(reader, opened, &table, &mut lines);
    Crontab { lines, ..table }
}

/// No job of a crontab can be judged before all its lines are read, so a long one has them read on several threads.
fn read_entries<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    table: &Crontab,
    lines: &mut [Line<'a>],
) {
    let context = reader.context;
    let threads = reader
        .context
        .settings
        .threads_for(lines.len() / LINES_PER_THREAD);
    if threads == 1 {
        return lines
            .iter_mut()
            .for_each(|line| read_entry(reader, opened, table, line));
    }
    parallel::in_shares(threads, lines, |share| {
        let arena = Bump::new();
        let own = Reader::new(context, &arena);
        for line in share.iter_mut() {
            read_entry(&own, opened, table, line);
        }
    });
}

fn read_entry<'a: 'r, 'r>(
    reader: &Reader<'r>,
    opened: &Opened,
    table: &Crontab,
    line: &mut Line<'a>,
) {
    let (Shape::Job(columns), Some(entry)) = (line.shape, &mut line.entry) else {
        return;
    };
    crontab_columns::Split {
        user: entry.user,
        command: entry.command,
        single: entry.single,
        fault: line.fault,
    } = crontab_columns::split(reader.context, table, line.text, columns);
    let when = |zone: Option<&Zone>| {
        entry
            .environment
            .when(reader, columns.schedule, table.dialect, zone)
    };
    entry.when = match line.fault {
        // The columns are at fault, so what stands in the schedule's place says nothing.
        Some(Fault::Invisible(_) | Fault::TooFewFields) => When::Unknown,
        _ if opened.comments.is_empty() => when(table.zone.as_ref()),
        _ => when(opened.facts(entry.extent.end).zone.as_ref()),
    };
}

/// Fills in a job from a trigger and a command as a cron daemon treats them.
pub fn lower<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    job: &mut Job<'a>,
    trigger: Trigger<'a>,
    written: Text<'a>,
    environment: Environment<'a>,
) {
    let dialect = job.dialect;
    let policy = &mut job.policy;
    if let Some((Unit::Minute, width)) = trigger.timing().and_then(|timing| timing.schedule.random)
    {
        policy.jitter = Setting::Explicit(i64::from(width) * 60, trigger.text.span);
    }
    if let Some(delay) = environment.get("RANDOM_DELAY")
        && dialect.daemons().any(|daemon| daemon.honours_random_delay)
        && let Ok(minutes @ ..=1440) = delay.value.parse::<u16>()
    {
        policy.jitter = Setting::Explicit(i64::from(minutes) * 60, delay.span);
    }
    policy.jitter_is_stable = policy.jitter.explicit().is_some();
    if let Some(address) = environment.get("MAILTO") {
        let alert =
            (!address.value.is_empty()).then_some("mail to MAILTO, if the job prints something");
        policy.alert = Setting::Explicit(alert, address.span);
    }
    if dialect.daemons().all(|daemon| daemon.skips_while_running) {
        policy.overlap = Setting::Default(Overlap::Skip);
    }
    job.zone = environment
        .cron_tz(dialect)
        .map_or(job.zone, |name| Setting::Explicit(name, name.span));
    (job.triggers, job.notes.hosts) = (vec![trigger], opened.hosts(job.extent.end));
    job.work.written = Some(written);
    job.work.variables = environment.0;
    let cuts =
        job.scheduler.has_cron_lines && dialect.daemons().any(|daemon| daemon.percent_ends_command);
    let cut = match cron_line::bare_percents(written.value).next() {
        Some(at) if cuts => at,
        _ => written.value.len(),
    };
    let detected = reader
        .context
        .host_of(job.span.file)
        .and_then(|host| host.sh());
    let sh = detected
        .or_else(|| dialect.daemons().next().map(|daemon| daemon.sh))
        .unwrap_or(Shell::Unknown);
    let named = environment
        .get("SHELL")
        .filter(|shell| !shell.value.ends_with("/sh"));
    command::add(
        reader,
        job,
        written.range(0..cut),
        named.map_or(sh, |shell| Shell::named(shell.value)),
        sh,
    );
    opened.settle(job);
    idioms::recognise(reader, job, &[]);
}
