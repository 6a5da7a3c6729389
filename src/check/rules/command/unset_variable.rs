use crate::check::rules::prelude::*;
use crate::lang::shell::Parameter;

/// In each command or script.
const PARAMETERS_CHECKED: usize = 500;

/// cron or the shell itself sets these.
const GIVEN: [&str; 23] = [
    "HOME",
    "LOGNAME",
    "PATH",
    "SHELL",
    "PWD",
    "OLDPWD",
    "MAILTO",
    "LANG",
    "RANDOM",
    "SRANDOM",
    "HOSTNAME",
    "UID",
    "EUID",
    "PPID",
    "IFS",
    "SECONDS",
    "LINENO",
    "OPTARG",
    "OPTIND",
    "PIPESTATUS",
    "REPLY",
    "EPOCHSECONDS",
    "_",
];

pub fn job(job: &Job, out: &mut Reporter) {
    let has_parameters = job
        .work
        .all_commands()
        .any(|command| !command.syntax.parameters.is_empty());
    if !has_parameters
        || job.is_cut()
        || !job
            .dialect
            .daemons()
            .any(|daemon| !daemon.passes_environment)
        || scripts::has_unknown_environment(job)
    {
        return;
    }
    let own = job
        .work
        .commands
        .iter()
        .filter(|command| !command.is_elsewhere)
        .map(|command| (None, command));
    for (script, command) in
        own.chain(scripts::shell_scripts(job).map(|(script, command)| (Some(script), command)))
    {
        let mut unset = command
            .syntax
            .parameters
            .iter()
            .take(PARAMETERS_CHECKED)
            .filter(|parameter| is_unset(job, parameter));
        if let Some((severity, span, detail)) = unset
            .find_map(|parameter| fault(job, command, parameter, script.is_some(), out.context))
        {
            out.report(severity, span, || scripts::placed(detail, job, script));
        }
    }
}

pub fn script(own: &Job, out: &mut Reporter) {
    job(own, out);
}

/// Debian cron sets only `LOGNAME`, and the others `USER` too.
fn is_set_by_daemon(job: &Job, name: &str) -> bool {
    let mut daemons = job.dialect.daemons();
    name == "USER" && daemons.any(|daemon| daemon.fixed_variables != ["LOGNAME"])
}

/// Nothing but uses of the variable hold its name.
fn is_unset(job: &Job, parameter: &Parameter) -> bool {
    let name = parameter.name;
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_given = |text: &str| {
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(|c| is_word(c) || c == '$')
                && !text[..at].ends_with("${")
                && !text[at + name.len()..].starts_with(is_word)
        })
    };
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !GIVEN.contains(&name)
        && !is_set_by_daemon(job, name)
        && !name.starts_with("BASH")
        && job.work.variable(name).is_none()
        && !job.work.all_commands().any(|command| {
            command.sets(name)
                || command
                    .all_calls()
                    .flat_map(|call| &call.words)
                    .any(|word| is_given(word.raw()))
        })
}

fn fault(
    job: &Job,
    command: &Command,
    parameter: &Parameter,
    is_in_script: bool,
    context: Context,
) -> Option<(Severity, Span, Detail)> {
    let name = parameter.name;
    let span = parameter.text.span;
    let image = job.image();
    if let Some(image) = image {
        if image.saves_environment {
            return None;
        }
        let Some((.., set_at)) = image.variables.iter().rfind(|(own, ..)| own == name) else {
            return if begins_path(command, parameter) {
                unset_everywhere(job, command, parameter, is_in_script, context)
            } else {
                None
            };
        };
        let detail = say(format!(
            "cron does not pass the container's environment on, so `{name}` is not set for this job"
        ));
        let help = "let the entrypoint write the variables to a file that the job reads, as in `printenv > /etc/environment`";
        let detail = image
            .daemon_start
            .into_iter()
            .fold(detail, |detail, start| {
                detail.related(start, "cron starts here")
            });
        return Some((
            Warning,
            span,
            detail
                .help(help)
                .related(*set_at, "set for the container here"),
        ));
    }
    unset_everywhere(job, command, parameter, is_in_script, context)
}

/// With an empty value, `$DIRECTORY/name` is a path at the root, which nobody means as an option.
fn begins_path(command: &Command, parameter: &Parameter) -> bool {
    let is_it = |word: &Word| {
        let rest = word
            .raw()
            .trim_start_matches('"')
            .strip_prefix(parameter.text.value);
        word.span().holds(parameter.text.span)
            && word.assignment().is_none()
            && rest.is_some_and(|rest| rest.trim_start_matches('"').starts_with('/'))
    };
    !command.text.has_hole()
        && command
            .calls
            .iter()
            .filter(|call| !call.is_test())
            .flat_map(|call| &call.words)
            .any(is_it)
}

fn unset_everywhere(
    job: &Job,
    command: &Command,
    parameter: &Parameter,
    is_in_script: bool,
    context: Context,
) -> Option<(Severity, Span, Detail)> {
    let name = parameter.name;
    let span = parameter.text.span;
    let assigned = command
        .all_calls()
        .flat_map(|call| &call.words)
        .filter_map(|word| Some(word.assignment()?.0));
    let meant = prose::nearest(
        name,
        assigned.chain(job.work.environment().map(|variable| variable.name)),
    )
    .filter(|meant| meant.len().min(name.len()) > 3);
    let meant = meant.or((name == "USER").then_some("LOGNAME"));
    let is_lower_case = !name.contains(|c: char| c.is_ascii_uppercase());
    let is_of_machine = || {
        job.input.is_on_host
            && context
                .tree
                .find_on_host(job.input.file, "/etc/environment")
                .is_some_and(|file| context.source(file).text.contains(name))
    };
    // Upper-case names in a script may be options, and braces in a project may be a template's.
    let is_excused = if is_in_script {
        (!is_lower_case && !begins_path(command, parameter)) || command.text.has_hole()
    } else {
        parameter.text.value.contains('{') && !job.input.is_on_host && job.deployment().is_none()
    };
    if parameter.has_fallback
        || is_excused
        || name.ends_with("_proxy")
        || is_of_machine()
        || (is_in_script && is_tested(command, name))
    {
        return None;
    }
    // Other entries of a shared crontab may set it.
    let is_shared = job.input.kind.is_in(Place::Entry) || job.input.kind.is_in(Place::Elsewhere);
    let help = meant.map_or("set it, or write its value".into(), |meant| {
        format!("write `${meant}` if that is meant")
    });
    let reason = if is_in_script {
        "nothing in the script sets"
    } else {
        "cron reads no profile, and nothing here sets"
    };
    let severity = if is_shared && meant.is_none() && !is_lower_case {
        Note
    } else {
        Warning
    };
    Some((
        severity,
        span,
        say(format!("{reason} `{name}`, so it is empty")).help(help),
    ))
}

fn is_tested(command: &Command, name: &str) -> bool {
    command.calls.iter().any(|call| {
        call.is_test()
            && call
                .arguments()
                .iter()
                .any(|word| word.raw().contains(name))
    })
}
