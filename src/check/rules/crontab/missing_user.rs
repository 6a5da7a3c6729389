//! The word in a system crontab's user column is evidently the program.

use crate::check::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let others = out.jobs_in_file.saturating_sub(1);
    for line in &table.lines {
        let Some(Fault::MissingUser(word)) = line.fault else {
            continue;
        };
        out.report(Error, word.span, || {
            let guessed = if table.place == Place::Elsewhere {
                "; if this is a user's crontab, add the comment `# cronlint: kind=user`"
            } else {
                ""
            };
            say(format!(
                "a system crontab needs a user before the command, and `{}` is taken as one: {}",
                excerpt(word.value),
                reach(table.dialect, others)
            ))
            .help(format!(
                "write the account first, as in `root {}`{guessed}",
                excerpt(word.value)
            ))
        });
    }
}
