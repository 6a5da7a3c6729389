//! Each run executes what a server sends. A shell that is given a script of its own only reads the download as data.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for (script, command) in scripts::all_shell(job) {
        let piped = command
            .calls
            .windows(2)
            .filter(|pair| is_piped_to_shell(&pair[0], &pair[1]));
        let substituted = command
            .calls
            .iter()
            .filter(|call| runs_substituted_download(call, command));
        let shells = piped.map(|pair| &pair[1]).chain(substituted);
        for shell in shells.filter_map(Call::program) {
            out.report(Note, shell.span(), || {
                let detail = say("each run executes whatever the server sends, including half of a broken download")
                    .help("install the script, and schedule the installed copy");
                scripts::placed(detail, job, script)
            });
        }
    }
}

fn is_piped_to_shell(download: &Call, shell: &Call) -> bool {
    download.is(Trait::Downloader)
        && download.operator() == "|"
        && shell.is(Trait::Shell)
        && shell.script().is_none()
        && shell.inline_script().is_none()
}

/// `sh -c "$(curl ...)"` and `bash <(curl ...)`
fn runs_substituted_download(shell: &Call, command: &Command) -> bool {
    let Some(source) = shell.inline_script().or(shell.script()) else {
        return false;
    };
    let written = source.raw().trim_start_matches('"');
    let is_substitution = written.starts_with("$(") || written.starts_with("<(");
    let downloads = command
        .substituted
        .iter()
        .filter(|call| call.is(Trait::Downloader));
    let mut programs = downloads.filter_map(Call::program);
    shell.is(Trait::Shell)
        && is_substitution
        && programs.any(|word| source.span().holds(word.span()))
}
