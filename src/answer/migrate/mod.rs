//! A crontab's jobs as timers or CronJobs that start at the same times and run the same commands.

mod kubernetes;
mod plan;
mod systemd;

use crate::model::{Context, Job};
use crate::text::staged;
use plan::{Locks, Plan};
use std::collections::BTreeSet;

pub enum Destination<'a> {
    Systemd,
    Kubernetes { image: &'a str },
}

pub struct Migrated<'a> {
    pub job: &'a Job<'a>,
    pub files: Vec<NewFile>,
    /// What does not carry over.
    pub caveats: Vec<String>,
}

pub struct NewFile {
    pub name: String,
    pub text: String,
    pub mode: u32,
}

impl NewFile {
    /// It is no easier to read than the crontab was.
    fn of(plan: &Plan, name: String, lines: &[String]) -> NewFile {
        let mode = if plan.is_private {
            staged::PRIVATE
        } else {
            staged::ORDINARY
        };
        NewFile {
            name,
            text: lines.join("\n") + "\n",
            mode,
        }
    }

    fn secret(name: String, lines: &[String]) -> NewFile {
        NewFile {
            name,
            text: lines.join("\n") + "\n",
            mode: staged::PRIVATE,
        }
    }
}

pub fn migrate<'a>(
    context: Context,
    jobs: &'a [Job<'a>],
    destination: &Destination,
) -> Vec<Migrated<'a>> {
    let mut names = BTreeSet::new();
    jobs.iter()
        .map(|job| migrate_one(context, job, destination, &mut names))
        .collect()
}

fn migrate_one<'a>(
    context: Context,
    job: &'a Job<'a>,
    destination: &Destination,
    names: &mut BTreeSet<String>,
) -> Migrated<'a> {
    let left_out = |why: &str| Migrated {
        job,
        files: Vec::new(),
        caveats: vec![format!("it is left out, because {why}")],
    };
    if let Some(reason) = job.fate.reason() {
        return left_out(&format!("it does not run now: {reason}"));
    }
    let command = match job.work.written {
        Some(command)
            if job.scheduler.has_cron_lines
                && !command.has_hole()
                && job.timings().next().is_some() =>
        {
            command
        }
        _ => return left_out("it is no crontab line that is known in full"),
    };
    let mut migrated = Migrated {
        job,
        files: Vec::new(),
        caveats: Vec::new(),
    };
    if job
        .work
        .variable("MAILTO")
        .is_some_and(|address| !address.value.is_empty())
    {
        let caveat =
            "`MAILTO` does not carry over: the output goes to the log, so alert on failures there";
        migrated.caveats.push(caveat.into());
    }
    let name = unique_name(job, names);
    let now = context.settings.now;
    match destination {
        Destination::Systemd => systemd::write(
            &Plan::of(context, job, command, name, Locks::Kept),
            now,
            &mut migrated,
        ),
        Destination::Kubernetes { image } => {
            kubernetes::write(
                &Plan::of(context, job, command, name, Locks::Replaced),
                image,
                now,
                &mut migrated,
            );
        }
    }
    let redaction = context.redaction_of([job]);
    for caveat in &mut migrated.caveats {
        *caveat = redaction.in_message(caveat).into_owned();
    }
    migrated
}

/// Both systemd and Kubernetes take it.
fn unique_name(job: &Job, taken: &mut BTreeSet<String>) -> String {
    let lower = crate::text::path::stem(job.name).to_ascii_lowercase();
    let mut stem = Vec::from_iter(
        lower
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty()),
    )
    .join("-");
    stem.truncate(40);
    let stem = Some(stem.trim_end_matches('-'))
        .filter(|stem| !stem.is_empty())
        .unwrap_or("job");
    let name = (1..)
        .map(|number| {
            if number == 1 {
                stem.into()
            } else {
                format!("{stem}-{number}")
            }
        })
        .find(|name| !taken.contains(name))
        .unwrap_or_default();
    taken.insert(name.clone());
    name
}
