use crate::rules::prelude::*;
use crate::schedule::daemon::Names;

/// A name that says the file is not meant to run.
pub fn is_switched_off(name: &str) -> bool {
    let suffix = name.rsplit_once('.').map_or("", |(_, suffix)| suffix);
    name.starts_with(['.', '#'])
        || name.ends_with('~')
        || name.ends_with(",v")
        || matches!(
            suffix,
            "bak" | "backup" | "disabled" | "off" | "old" | "orig" | "save" | "swp" | "example" | "sample" | "dist"
        )
        || ["rpm", "dpkg-", "ucf-"].iter().any(|start| suffix.starts_with(start))
}

fn plain(name: &str) -> String {
    name.trim_end_matches(".sh")
        .trim_end_matches(".cron")
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(first) = table.job_lines().next().map(|line| line.text.span) else {
        return;
    };
    let name = out.run.input(first.file).name();
    let Some(hurt) = hurt(table.dialect, |daemon| match table.place {
        Place::EtcCrontab => !daemon.reads_etc_crontab,
        Place::CronD => !daemon.cron_d.accept(name),
        Place::BelowCronD => true,
        Place::Spool | Place::Elsewhere => false,
    }) else {
        return;
    };
    let jobs = prose::counted(out.jobs_in_file, "job");
    out.report(if is_switched_off(name) { Note } else { hurt.severity(Error) }, first, || {
        let (what, help) = match table.place {
            _ if hurt.who.daemons().all(|daemon| daemon.cron_d == Names::None) => {
                ("this place".into(), "move the jobs to a user's crontab, without the user column".into())
            }
            Place::BelowCronD => ("directories below `cron.d`".into(), "move the file up into `cron.d`".into()),
            _ => (
                format!("a file named `{}`", excerpt(name)),
                format!("use only letters, digits, `_` and `-`, as in `{}`", plain(name)),
            ),
        };
        say(format!("{} does not read {what}: its {jobs} will never run", hurt.who.title)).help(help)
    });
}

pub fn script(job: &Job, out: &mut Reporter) {
    let Some(hurt) = hurt(job.dialect, |daemon| !daemon.run_parts.accept(job.name)) else { return };
    out.report(if is_switched_off(job.name) { Note } else { hurt.severity(Error) }, job.span, || {
        say(format!(
            "the run-parts that goes with {} silently skips a script named `{}`",
            hurt.who.title,
            excerpt(job.name)
        ))
        .help(format!("use only letters, digits, `_` and `-`, as in `{}`", plain(job.name)))
    });
}
