use super::missing_program::unguarded;
use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(host) = out.context.host_of(job.span.file).filter(|_| job.dialect.daemon.is_some()) else { return };
    for call in unguarded(job).take_while(|call| call.name != "mkdir") {
        let entered = call.arguments().first().filter(|_| call.name == "cd").map(|word| (word, false));
        for (word, is_file) in entered.into_iter().chain(call.written_files().map(|word| (word, true))) {
            let Some(path) = word.literal().filter(|path| path.starts_with('/')) else { continue };
            let directory = if is_file { path.rsplit_once('/').map_or("", |(directory, _)| directory) } else { &path };
            // These are filled at boot, so an image lacks them.
            let is_volatile =
                ["/dev", "/proc", "/sys", "/run", "/var/run", "/tmp"].iter().any(|start| directory.starts_with(start));
            if !directory.is_empty() && !is_volatile && host.lacks(directory) {
                let result = if is_file {
                    "the shell cannot open the file and does not start the program"
                } else {
                    "`cd` fails"
                };
                out.report(Warning, word.span(), || {
                    say(format!("`{}` does not exist, so {result}", excerpt(directory)))
                        .help(format!("run `mkdir -p {}`", prose::shell_quoted(directory)))
                });
            }
        }
    }
}
