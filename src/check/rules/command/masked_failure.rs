//! A pipeline has the status of its last program, so a failed dump looks like a good one.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let piped = job
        .shell_commands()
        .flat_map(|command| command.calls.windows(2))
        .find(|pair| {
            pair[0].operator() == "|"
                && (pair[0].is(Trait::Dump) || pair[0].name.ends_with("dump"))
                && pair[1].name != "logger"
        });
    if let Some([dump, next]) = piped
        && job
            .work
            .commands
            .iter()
            .all(|command| !command.sets_option("pipefail"))
    {
        let Some(program) = dump.program() else {
            return;
        };
        out.report(Note, program.span(), || {
            say(format!(
                "if `{}` fails, the job still succeeds with a cut-off result: a pipeline has the status of `{}`",
                dump.name, next.name
            ))
            .help("run it in bash after `set -o pipefail`")
        });
    }
}
