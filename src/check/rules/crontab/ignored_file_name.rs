//! The daemon passes over a file for its name or place. A name that says so on purpose is only a note.

use crate::check::rules::prelude::*;
use crate::schedule::daemon::{Names, is_switched_off};

fn advice(name: &str) -> String {
    let plain = name
        .trim_end_matches(".sh")
        .trim_end_matches(".cron")
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    if is_switched_off(name) {
        "delete it if it is a leftover; under a plain name it would start to run".into()
    } else {
        format!("use only letters, digits, `_` and `-`, as in `{plain}`")
    }
}

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(first) = table.job_lines().next().map(|line| line.text.span) else {
        return;
    };
    let name = table.input.name();
    let Some(daemons) = affected(table.dialect, |daemon| match table.place {
        Place::EtcCrontab => !daemon.reads_etc_crontab,
        Place::CronD => !daemon.cron_d.accept(name),
        Place::BelowCronD => true,
        _ => false,
    }) else {
        return;
    };
    let jobs = prose::counted(out.jobs_in_file, "job");
    out.report(
        if is_switched_off(name) {
            Note
        } else {
            daemons.severity(Error)
        },
        out.placed_at().unwrap_or(first),
        || {
            let (what, help) = match table.place {
                _ if daemons
                    .who
                    .daemons()
                    .all(|daemon| daemon.cron_d == Names::None) =>
                {
                    (
                        "this place".into(),
                        "move the jobs to a user's crontab, without the user column".into(),
                    )
                }
                Place::BelowCronD => (
                    "directories below `cron.d`".into(),
                    "move the file up into `cron.d`".into(),
                ),
                _ => (format!("a file named `{}`", excerpt(name)), advice(name)),
            };
            say(format!(
                "{} does not read {what}: its {jobs} will never run",
                daemons.who.title
            ))
            .help(help)
            .related(first, "its first job")
        },
    );
}

pub fn script(job: &Job, out: &mut Reporter) {
    let Some(daemons) = affected(job.dialect, |daemon| !daemon.run_parts.accept(job.name)) else {
        return;
    };
    out.report(
        if is_switched_off(job.name) {
            Note
        } else {
            daemons.severity(Error)
        },
        out.placed_at().unwrap_or(job.span),
        || {
            say(format!(
                "the run-parts that goes with {} silently skips a script named `{}`",
                daemons.who.title,
                excerpt(job.name)
            ))
            .help(advice(job.name))
            .related(job.span, "the script")
        },
    );
}
