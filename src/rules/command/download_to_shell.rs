use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let pairs = job.shell_commands().flat_map(|command| command.calls.windows(2));
    for pair in pairs.filter(|pair| {
        matches!(pair[0].name, "curl" | "wget")
            && pair[0].operator() == "|"
            && matches!(pair[1].name, "sh" | "bash" | "dash" | "zsh")
    }) {
        let Some(shell) = pair[1].program() else { continue };
        out.report(Note, shell.span(), || {
            say("each run executes whatever the server sends, including half of a broken download")
                .help("install the script, and schedule the installed copy")
        });
    }
}
