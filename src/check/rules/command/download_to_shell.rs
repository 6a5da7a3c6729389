//! Each run executes what a server sends. A shell that is given a script of its own only reads the download as data.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let pairs = job
        .shell_commands()
        .flat_map(|command| command.calls.windows(2));
    for pair in pairs.filter(|pair| {
        pair[0].is(Trait::Downloader)
            && pair[0].operator() == "|"
            && pair[1].is(Trait::Shell)
            && pair[1].script().is_none()
    }) {
        let Some(shell) = pair[1].program() else {
            continue;
        };
        out.report(Note, shell.span(), || {
            say("each run executes whatever the server sends, including half of a broken download")
                .help("install the script, and schedule the installed copy")
        });
    }
}
