//! What rules share about the scripts that a job runs.

use crate::model::{Call, CalledScript, Command, Detail, Job};

/// Adds the way from the schedule to the script.
pub fn with_chain(detail: Detail, job: &Job, script: &CalledScript) -> Detail {
    let start = script.chain.first().map_or(job.span, |word| *word);
    script.chain.iter().skip(1).fold(
        detail.related(start, "the job runs the script here"),
        |detail, word| detail.related(*word, "which runs it here"),
    )
}

/// The scripts that a shell reads, of a job that its scheduler starts.
pub fn shell_scripts<'j, 'a>(
    job: &'j Job<'a>,
) -> impl Iterator<Item = (&'j CalledScript<'a>, &'j Command<'a>)> {
    let scripts = if job.is_rejected() {
        &[][..]
    } else {
        &job.work.scripts
    };
    scripts
        .iter()
        .filter_map(|script| Some((script, script.command.as_deref()?)))
}

/// The job's own calls, and then those that its scripts surely make.
pub fn all_steps<'j, 'a>(
    job: &'j Job<'a>,
) -> impl Iterator<Item = (Option<&'j CalledScript<'a>>, &'j Call<'a>)> {
    let in_scripts = shell_scripts(job)
        .flat_map(|(script, _)| script.calls().map(move |call| (Some(script), call)));
    job.calls().map(|call| (None, call)).chain(in_scripts)
}

pub fn placed(detail: Detail, job: &Job, script: Option<&CalledScript>) -> Detail {
    script
        .into_iter()
        .fold(detail, |detail, script| with_chain(detail, job, script))
}

/// Whether the job sets or reads one of these variables.
pub fn handles_variable(job: &Job, names: &[&str]) -> bool {
    let in_command = |command: &Command| {
        command
            .syntax
            .parameters
            .iter()
            .any(|used| names.contains(&used.name))
            || names.iter().any(|name| command.sets(name))
    };
    job.work
        .environment()
        .any(|variable| names.contains(&variable.name))
        || job.work.all_commands().any(in_command)
}

/// Every call of the job and of its scripts, whether or not it is reached.
pub fn every_call<'j, 'a>(job: &'j Job<'a>) -> impl Iterator<Item = &'j Call<'a>> {
    job.work.all_commands().flat_map(Command::all_calls)
}

/// All that a shell reads for the job: its own commands, and then its scripts.
pub fn all_shell<'j, 'a>(
    job: &'j Job<'a>,
) -> impl Iterator<Item = (Option<&'j CalledScript<'a>>, &'j Command<'a>)> {
    let scripts = shell_scripts(job).map(|(script, command)| (Some(script), command));
    job.shell_commands()
        .map(|command| (None, command))
        .chain(scripts)
}

/// Something that was not read may set any variable: a sourced file, or the profile of a login shell.
pub fn has_unknown_environment(job: &Job) -> bool {
    let is_login = |call: &Call| {
        call.is(crate::model::Trait::Shell)
            && call
                .arguments()
                .iter()
                .any(|word| word.raw().starts_with('-') && word.raw().contains(['l', 'i']))
    };
    let has_login_shebang = |command: &Command| {
        command.text.value.lines().next().is_some_and(|line| {
            line.starts_with("#!")
                && line
                    .split_whitespace()
                    .any(|word| word.starts_with('-') && word.contains('l'))
        })
    };
    let exports_unknown = |call: &Call| {
        call.name == "export"
            && call
                .arguments()
                .iter()
                .any(|word| word.raw().trim_start_matches('"').starts_with(['$', '`']))
    };
    job.work.variable("BASH_ENV").is_some()
        || job
            .work
            .variable("SHELL")
            .is_some_and(|shell| !shell.value.ends_with("/sh") && !shell.value.ends_with("/bash"))
        || job.work.all_commands().any(|command| {
            command.has_unknown_setup()
                || has_login_shebang(command)
                || command
                    .calls
                    .iter()
                    .any(|call| is_login(call) || exports_unknown(call))
        })
}
