//! A pipeline has the status of its last program, so a failed dump looks like a good one.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (script, command) in scripts::all_shell(job) {
        let Some([dump, next]) = command
            .calls
            .windows(2)
            .find(|pair| is_masked(&pair[0], &pair[1]))
        else {
            continue;
        };
        let Some(program) = dump.program() else {
            continue;
        };
        // A script starts a shell of its own, without the options of its caller.
        let is_seen = match script {
            Some(_) => sees_each_status(command),
            None => job.work.commands.iter().any(sees_each_status),
        };
        if is_seen {
            continue;
        }
        out.report(Note, program.span(), || {
            let detail = say(format!(
                "if `{}` fails, the job still succeeds with a cut-off result: a pipeline has the \
                 status of `{}`",
                dump.name, next.name
            ));
            scripts::placed(
                detail.help("run it in bash after `set -o pipefail`"),
                job,
                script,
            )
        });
    }
}

pub fn script(own: &Job, out: &mut Reporter) {
    job(own, out);
}

/// What goes to `logger` is the program's messages, not its dump.
fn is_masked(first: &Call, next: &Call) -> bool {
    first.operator() == "|"
        && (first.is(Trait::Dump) || first.name.ends_with("dump"))
        && next.name != "logger"
}

fn sees_each_status(command: &Command) -> bool {
    command.sets_option("pipefail")
        || command
            .syntax
            .parameters
            .iter()
            .any(|used| used.name == "PIPESTATUS")
}
