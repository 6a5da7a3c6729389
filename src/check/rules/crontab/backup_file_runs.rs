//! A file is named as if it were switched off, and the daemon reads it all the same.

use crate::check::rules::prelude::*;
use crate::schedule::daemon::is_switched_off;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    if let Some(line) = table.job_lines().next()
        && table.place == Place::CronD
    {
        let name = table.input.name();
        report(
            name,
            affected(table.dialect, |daemon| daemon.cron_d.accept(name)),
            line.text.span,
            out,
        );
    }
}

pub fn script(job: &Job, out: &mut Reporter) {
    report(
        job.name,
        affected(job.dialect, |daemon| {
            daemon.run_parts.accept(job.name) && job.is_active()
        }),
        job.span,
        out,
    );
}

fn report(
    name: &str,
    runs: Option<crate::check::rules::reach::Affected>,
    span: Span,
    out: &mut Reporter,
) {
    if let Some(daemons) = runs
        && is_switched_off(name)
    {
        out.report(daemons.severity(Warning), span, || {
            say(format!(
                "`{}` looks switched off, but {} runs it",
                excerpt(name),
                daemons.who.title
            ))
            .help("move it out of the directory, or end its name with `~`")
        });
    }
}
