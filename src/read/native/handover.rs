//! What a cron daemon makes of a line before the shell gets it.

use super::cron_line::bare_percents;
use crate::model::Job;

fn without_escaped_percents(job: &Job, text: &str) -> String {
    if job
        .dialect
        .daemons()
        .any(|daemon| daemon.percent_ends_command)
    {
        text.replace(r"\%", "%")
    } else {
        text.into()
    }
}

pub fn as_the_shell_gets(job: &Job, command: &str) -> String {
    let command = without_escaped_percents(job, command);
    if job
        .dialect
        .daemons()
        .all(|daemon| daemon.halves_backslashes)
    {
        command.replace(r"\\", r"\")
    } else {
        command
    }
}

/// What follows the first bare `%`, in which each further one is a line break.
pub fn standard_input(job: &Job, written: &str) -> Option<String> {
    let rest = written.get(job.work.commands.first()?.text.value.len() + 1..)?;
    let mut input = String::new();
    let mut start = 0;
    for end in bare_percents(rest).chain([rest.len()]) {
        if start < rest.len() {
            input += &without_escaped_percents(job, &rest[start..end]);
            input.push('\n');
        }
        start = end + 1;
    }
    Some(input)
}
