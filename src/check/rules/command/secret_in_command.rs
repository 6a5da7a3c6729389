use crate::check::rules::prelude::*;
use crate::model::secrets::spelled;

pub fn job(job: &Job, out: &mut Reporter) {
    for command in &job.work.commands {
        let mut found = spelled::find(command.text.value)
            .into_iter()
            .map(|range| command.text.range(range));
        // What the shell or a tool fills in is not written here.
        let Some(secret) =
            found.find(|secret| !secret.has_hole() && !secret.value.contains(['$', '`']))
        else {
            continue;
        };
        let mut words = command
            .all_calls()
            .flat_map(|call| &call.words)
            .map(Word::span);
        let word = words
            .find(|word| word.holds(secret.span))
            .unwrap_or(secret.span);
        return out.report(Note, word, || {
            say("this looks like a password; the scheduler logs the command, and other users can see it in the \
                 process list")
            .help("read it from a file that only the job's user can read")
        });
    }
}
