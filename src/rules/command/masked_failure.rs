use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let is_dump = |name: &str| {
        name.ends_with("dump") || matches!(name, "pg_dumpall" | "pg_basebackup" | "tar" | "xtrabackup" | "mariabackup")
    };
    let piped = job
        .shell_commands()
        .flat_map(|command| command.calls.windows(2))
        .find(|pair| pair[0].operator() == "|" && is_dump(pair[0].name) && pair[1].name != "logger");
    if let Some([dump, next]) =
        piped.filter(|_| job.commands.iter().all(|command| !command.text.value.contains("pipefail")))
    {
        let Some(program) = dump.program() else { return };
        out.report(Note, program.span(), || {
            say(format!(
                "if `{}` fails, the job still succeeds with a cut-off result: a pipeline has the status of `{}`",
                dump.name, next.name
            ))
            .help("run it in bash after `set -o pipefail`")
        });
    }
}
