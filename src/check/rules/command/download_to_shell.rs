//! Each run executes what a server sends. A shell that is given a script of its own only reads the download as data.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (script, command) in scripts::all_shell(job) {
        for pair in command.calls.windows(2) {
            let is_piped = pair[0].is(Trait::Downloader) && pair[0].operator() == "|";
            if let Some(shell) = pair[1].program()
                && is_piped
                && pair[1].is(Trait::Shell)
                && pair[1].script().is_none()
            {
                out.report(Note, shell.span(), || {
let detail = say("each run executes whatever the server sends, including half of a broken download");
scripts::placed(detail.help("install the script, and schedule the installed copy"), job, script)
});
            }
        }
    }
}
