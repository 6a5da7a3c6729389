//! A crontab's jobs as timers or CronJobs that start at the same times and run the same commands.

mod kubernetes;
mod systemd;

use crate::model::{Job, Limit, Overlap, Role};
use crate::read::native::cron_line::bare_percents;
use crate::schedule::Dialect;
use crate::schedule::convert::convert;
use crate::text::range_in;
use std::collections::{BTreeMap, BTreeSet};

pub enum Destination<'a> {
    Systemd,
    Kubernetes { image: &'a str },
}

pub struct Migrated<'a> {
    pub job: &'a Job<'a>,
    /// Each name with its content.
    pub files: Vec<(String, String)>,
    /// What does not carry over.
    pub caveats: Vec<String>,
}

/// What cron does for a job, spelled out.
struct Plan<'a> {
    job: &'a Job<'a>,
    name: String,
    shell: &'a str,
    command: String,
    input: Option<String>,
    variables: BTreeMap<&'a str, &'a str>,
    timeout: Option<i64>,
    is_exclusive: bool,
}

/// Cron acts on these itself.
const CRONS_OWN: [&str; 7] =
    ["MAILTO", "MAILFROM", "SHELL", "CRON_TZ", "RANDOM_DELAY", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING"];

pub fn migrate<'a>(jobs: &'a [Job<'a>], destination: &Destination, now: i64) -> Vec<Migrated<'a>> {
    let mut names = BTreeSet::new();
    let migrate = |job: &'a Job<'a>| {
        let mut migrated = Migrated { job, files: Vec::new(), caveats: Vec::new() };
        let has_hole = job.work.written.is_none_or(|command| command.has_hole()) || job.timings().next().is_none();
        match job.fate.reason() {
            Some(reason) => migrated.caveats.push(format!("it is left out, because it does not run now: {reason}")),
            None if has_hole || !job.scheduler.has_cron_lines => {
                migrated.caveats.push("it is left out, because it is no crontab line that is known in full".into())
            }
            None => {
                let plan = plan(job, jobs, unique_name(job, &mut names));
                let mailed = job.work.variable("MAILTO").filter(|address| !address.value.is_empty());
                migrated.caveats.extend(mailed.map(|_| {
                    "`MAILTO` does not carry over: the output goes to the log, so alert on failures there".into()
                }));
                match destination {
                    Destination::Systemd => systemd::write(&plan, now, &mut migrated),
                    Destination::Kubernetes { image } => kubernetes::write(&plan, image, now, &mut migrated),
                }
            }
        }
        migrated
    };
    jobs.iter().map(migrate).collect()
}

/// Both systemd and Kubernetes take it.
fn unique_name(job: &Job, taken: &mut BTreeSet<String>) -> String {
    let lower = crate::text::path::stem(job.name).to_ascii_lowercase();
    let mut stem =
        Vec::from_iter(lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())).join("-");
    stem.truncate(40);
    let stem = Some(stem.trim_end_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("job");
    let name = (1..)
        .map(|number| if number == 1 { stem.into() } else { format!("{stem}-{number}") })
        .find(|name| !taken.contains(name))
        .unwrap_or_default();
    taken.insert(name.clone());
    name
}

fn plan<'a>(job: &'a Job<'a>, all: &[Job], name: String) -> Plan<'a> {
    let (written, own) = (job.work.written.unwrap_or_default().value, &job.work.commands[0]);
    let is_any = |holds: fn(&crate::schedule::daemon::Daemon) -> bool| job.dialect.daemons().any(holds);
    let unescaped =
        |text: &str| if is_any(|daemon| daemon.percent_ends_command) { text.replace(r"\%", "%") } else { text.into() };
    let input = written.get(own.text.value.len() + 1..).map(|rest| {
        let ends = Vec::from_iter(bare_percents(rest).chain([rest.len()]));
        let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
        String::from_iter(
            starts
                .zip(&ends)
                .filter(|(start, _)| *start < rest.len())
                .map(|(start, end)| unescaped(&rest[start..*end]) + "\n"),
        )
    });

    // A wrapper around the whole command gives way to the scheduler's own setting, unless another job shares its lock.
    let lock_file = |job: &Job| job.policy.lock.and_then(|lock| lock.file).map(|file| file.value.to_owned());
    let is_shared =
        all.iter().filter(|other| lock_file(other).is_some() && lock_file(other) == lock_file(job)).count() > 1;
    let (mut command, mut timeout) = (own.text.value.to_owned(), None);
    let wrappers = job
        .sole_work()
        .filter(|call| !call.name.is_empty() && call.inline_script().is_none() && own.calls.len() == 1)
        .map(|call| Vec::from_iter(call.wrapped_by()));
    for wrapper in wrappers.iter().flatten().rev() {
        let is_replaced = match (wrapper.usage.role, job.policy.timeout.value()) {
            (Role::Timeout, Some(Limit::Seconds(seconds))) if wrapper.words.len() == 2 => {
                timeout.replace(seconds).is_none()
            }
            (Role::Lock, _) => {
                wrapper.name() == "flock" && !is_shared && job.policy.overlap.value() == Some(Overlap::Skip)
            }
            _ => false,
        };
        if is_replaced {
            let (start, end) = (
                range_in(own.text.value, wrapper.words[0].raw()).start,
                range_in(own.text.value, wrapper.words[wrapper.words.len() - 1].raw()).end,
            );
            command = format!("{}{}", &command[..start], command[end..].trim_start());
        }
    }
    let command = if job.dialect.daemons().all(|daemon| daemon.halves_backslashes) {
        unescaped(&command).replace(r"\\", r"\")
    } else {
        unescaped(&command)
    };
    let variables = Vec::from_iter(job.work.environment().filter(|variable| !CRONS_OWN.contains(&variable.name)));
    Plan {
        job,
        name,
        shell: job.work.variable("SHELL").map_or("/bin/sh", |shell| shell.value),
        command: command.trim().into(),
        input,
        variables: variables.iter().rev().map(|variable| (variable.name, variable.value.value)).collect(),
        timeout,
        is_exclusive: job.policy.overlap.value().is_some_and(|overlap| overlap != Overlap::Allow),
    }
}

impl Plan<'_> {
    /// The schedule in another dialect. What differs is added to the caveats.
    fn expressions(&self, dialect: &'static Dialect, now: i64, caveats: &mut Vec<String>) -> Vec<String> {
        let Some(timing) = self.job.timings().next() else { return Vec::new() };
        let conversion = convert(timing, dialect, now);
        caveats.extend(conversion.caveats);
        conversion.expressions
    }
}
