use crate::check::rules::prelude::*;
use crate::model::Form;
use crate::text::path;

/// Enough to tell whether the checkout keeps modes.
const SIBLINGS_SAMPLED: usize = 200;

pub fn job(job: &Job, out: &mut Reporter) {
    for script in job
        .work
        .scripts
        .iter()
        .filter(|script| script.is_executed && !job.is_switched_off())
    {
        let context = out.context;
        let text = out.context.text(script.file);
        let first = text.part(text.value.split('\n').next().unwrap_or_default());
        let is_started_directly = job.work.commands.first().is_some_and(|command| {
            command.launch == Launch::Direct
                && command.calls.iter().any(|call| {
                    call.wrappers.is_empty()
                        && call
                            .program()
                            .is_some_and(|word| script.chain == [word.span()])
                })
        });
        // Jinja writes a line feed for each of a template's line ends.
        let is_jinja = script.is_template && matches!(job.form(), Form::Ansible | Form::Salt);
        let first = if is_jinja {
            first.part(first.value.trim_end_matches('\r'))
        } else {
            first
        };
        let (problem, help) = match () {
            _ if first.value.starts_with("#!") && first.value.ends_with('\r') => (
                "a carriage return becomes part of the interpreter's name".into(),
                "save the file with Unix line ends".into(),
            ),
            _ if !first.value.starts_with("#!")
                && is_started_directly
                && !script.is_template
                && !text.value.is_empty() =>
            {
                (
                    "its first bytes are not `#!`, and no shell is there to run it instead".into(),
                    "make `#!/bin/sh` the first line".into(),
                )
            }
            _ if let Some(fault) = unusable_shebang(first) => fault,
            _ if script.mode.is_some_and(|mode| mode & 0o111 == 0) => (
                "it is deployed without the execute bit".into(),
                "deploy it with mode 0755".into(),
            ),
            _ if script.keeps_mode && lost_execute_bit(context, script.file) => (
                "it lacks the execute bit that other scripts here have".into(),
                format!(
                    "run `chmod +x {}` and commit that",
                    prose::shell_quoted(&context.source(script.file).path)
                ),
            ),
            _ => match missing_interpreter(job, first.value, context) {
                Some(interpreter) => (
                    format!("its interpreter `{}` does not exist", excerpt(interpreter)),
                    "install it, or correct the first line".to_owned(),
                ),
                None => continue,
            },
        };
        let detail = || {
            scripts::with_chain(
                say(format!(
                    "`{}` cannot start: {problem}",
                    excerpt(&script.path)
                ))
                .help(help),
                job,
                script,
            )
        };
        // A project's file may be changed on its way to the machine.
        match script.keeps_mode && job.deployment().is_none() {
            true => out.report(Warning, first.span, detail),
            false
                if job
                    .sole_work()
                    .and_then(Call::program)
                    .is_some_and(|word| script.chain == [word.span()]) =>
            {
                out.refuse(first.span, detail)
            }
            false => out.report(Error, first.span, detail),
        }
    }
}

/// Linux searches no `PATH` for the interpreter, and hands it the rest of the line as one argument (execve(2)).
fn unusable_shebang(line: Text) -> Option<(String, String)> {
    if line.has_hole() || line.value.contains(['{', '<', '@']) {
        return None;
    }
    let words = Vec::from_iter(line.value.strip_prefix("#!")?.split_whitespace());
    let (interpreter, arguments) = words.split_first()?;
    if !interpreter.starts_with('/') {
        return Some((
            format!(
                "its interpreter `{}` is looked for in the working directory",
                excerpt(interpreter)
            ),
            "write the interpreter's full path".into(),
        ));
    }
    let splits_none = match path::name(interpreter) {
        "env" => arguments
            .first()
            .is_some_and(|first| !first.starts_with('-')),
        name => matches!(name, "sh" | "bash" | "dash"),
    };
    (splits_none && arguments.len() > 1).then(|| {
        (
            format!(
                "`{}` gets `{}` as one argument",
                excerpt(interpreter),
                excerpt(&arguments.join(" "))
            ),
            "set the options in the script itself, as with `set -eu`".into(),
        )
    })
}

/// Git keeps this one bit. A checkout in which no script has it shows nothing.
fn lost_execute_bit(context: Context, file: FileId) -> bool {
    let tree = context.tree;
    let is_executable = |file: FileId| context.tree.mode(file).map(|mode| mode & 0o100 != 0);
    is_executable(file) == Some(false)
        && tree
            .within(path::parent(tree.path(file)))
            .into_iter()
            .take(SIBLINGS_SAMPLED)
            .any(|other| is_executable(other) == Some(true))
}

fn missing_interpreter<'t>(job: &Job, first_line: &'t str, context: Context) -> Option<&'t str> {
    let interpreter = first_line.strip_prefix("#!")?.split_whitespace().next()?;
    context
        .host_of(job.span.file)
        .filter(|host| {
            host.is_complete() && interpreter.starts_with('/') && host.lacks(interpreter)
        })
        .map(|_| interpreter)
}
