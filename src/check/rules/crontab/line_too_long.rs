//! A command, a variable or a table exceeds a fixed size of the daemon. A command with a hole has no known length.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(command) = job.work.written.filter(|command| {
        command.value.len() > 900 && job.scheduler.has_cron_lines && !command.has_hole()
    }) else {
        return;
    };
    let Some(daemons) = affected(job.dialect, |daemon| {
        daemon
            .longest_command
            .is_some_and(|most| command.value.len() > most)
    }) else {
        return;
    };
    let others = out.jobs_in_file - 1;
    out.report(daemons.severity(Error), job.span, || {
        let daemon = daemons.who.daemons().next();
        let cost = if daemon.is_some_and(|daemon| daemon.bad_line_drops_file) {
            reach(daemons.who, others)
        } else {
            format!("{} cuts it there", daemons.who.title)
        };
        let most = daemon
            .and_then(|daemon| daemon.longest_command)
            .unwrap_or(0);
        say(format!(
            "the command has {} and the limit is {most}: {cost}",
            prose::counted(command.value.len(), "byte")
        ))
        .help("move the command into a script")
    });
}

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    if !table.anacron {
        for (line, _) in table.assignments() {
            if let Some(daemons) = affected(table.dialect, |daemon| {
                daemon
                    .longest_command
                    .is_some_and(|most| line.text.value.len() > most)
            }) {
                out.report(daemons.severity(Error), line.text.span, || {
                    say(format!(
                        "{} silently cuts this variable, whose line has {}",
                        daemons.who.title,
                        prose::counted(line.text.value.len(), "byte")
                    ))
                    .help("set it in a script")
                });
            }
        }
    }
    if table.owner.is_none_or(|owner| owner == "root") {
        return;
    }
    let Some(most) = table.dialect.daemons().find_map(|daemon| daemon.most_jobs) else {
        return;
    };
    if let Some(line) = table.job_lines().nth(most) {
        out.report(Error, line.text.span, || {
            say(format!(
                "{} reads {most} jobs for a user other than root, and ignores the rest from here on",
                table.dialect.title
            ))
            .help("merge jobs into scripts")
        });
    }
}
