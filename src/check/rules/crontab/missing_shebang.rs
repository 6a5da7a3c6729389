//! run-parts cannot start a file. A binary needs no `#!`, and a template that begins with markup may print one.

use crate::check::rules::prelude::*;
use crate::read::native::cron_line::{self, looks_like_field};

pub fn script(job: &Job, out: &mut Reporter) {
    let text = Text::whole(job.span.file, &out.context.source(job.span.file).text);
    if !job.is_active()
        || text.value.is_empty()
        || text.value.starts_with("\x7fELF")
        || job.input.is_masked
            && out
                .context
                .source(job.input.written)
                .text
                .starts_with(['{', '<'])
    {
        return;
    }
    let first_statement = text
        .value
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .unwrap_or_default();
    let shape = cron_line::shape(text.part(first_statement), false);
    if matches!(shape, Shape::Job(columns) if columns.schedule.value.split_whitespace().all(looks_like_field))
    {
        out.report(Error, text.part(first_statement).span, || {
            say(
                "this is a crontab line, but files in this directory are run as scripts, so it \
                 fails",
            )
            .help(
                if job
                    .dialect
                    .daemons()
                    .all(|daemon| daemon.cron_d == crate::schedule::daemon::Names::None)
                {
                    "move its lines to a user's crontab"
                } else {
                    "move the file to `/etc/cron.d`"
                },
            )
        });
    } else if !text.value.starts_with("#!") {
        let Some(daemons) = affected(job.dialect, |daemon| daemon.run_parts_needs_shebang) else {
            return;
        };
        out.report(daemons.severity(Error), job.span, || {
            let fix = (!text.value.starts_with('\u{feff}'))
                .then(|| Fix::edit(job.span.before(), "#!/bin/sh\n"));
            say(
                "Debian's run-parts cannot start a script that does not begin with `#!`, so it \
                 never runs",
            )
            .help("make `#!/bin/sh` the first line")
            .fix(fix)
        });
    }
}
