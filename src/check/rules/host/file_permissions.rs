//! The daemon distrusts a file for its owner, mode or link. A file that is switched off by its name is not meant to
//! be read.

use crate::check::rules::prelude::*;
use crate::read::host::trust;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    if crate::schedule::daemon::is_switched_off(table.input.name()) {
        return;
    }
    let context = out.context;
    let Some(first) = table.job_lines().next() else {
        return;
    };
    let fault = |daemon: &_| trust::fault(context, table.input, table.owner, daemon);
    let Some(daemons) = affected(table.dialect, |daemon| fault(daemon).is_some()) else {
        return;
    };
    let Some((problem, repair)) = daemons.who.daemons().find_map(fault) else {
        return;
    };
    let jobs = prose::counted(out.jobs_in_file, "job");
    out.report(
        daemons.severity(Error),
        out.placed_at().unwrap_or(first.text.span),
        || {
            say(format!(
                "{problem}, so {} ignores this whole file with its {jobs}",
                daemons.who.title
            ))
            .help(advice(table.input, repair))
            .related(first.text.span, "its first job")
        },
    );
}

pub fn script(job: &Job, out: &mut Reporter) {
    if job.input.stat.is_some_and(|stat| stat.mode & 0o111 == 0)
        && out.context.source(job.span.file).text.starts_with("#!")
    {
        out.report(Error, out.placed_at().unwrap_or(job.span), || {
            say("the script is not executable, so run-parts silently skips it")
                .help(advice(job.input, "chmod 755"))
                .related(job.span, "the script")
        });
    }
}

fn advice(input: &Input, repair: &str) -> String {
    match (input.host_path(), repair.split_once(' ')) {
        (_, None) => "replace it with a plain copy".into(),
        (Some(path), _) => format!("run `{repair} {}`", prose::shell_quoted(path)),
        (None, Some(("chmod", mode))) => format!("deploy it with mode 0{mode}"),
        (None, _) => "deploy it with root as its owner".into(),
    }
}
