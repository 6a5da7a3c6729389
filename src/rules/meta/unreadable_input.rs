use crate::rules::prelude::*;
use crate::syntax::shell;

pub fn unreadable(span: Span, why: &str, out: &mut Reporter) {
    out.report(Error, span, || say(why).help("repair the file, or leave it out with `--exclude`"));
}

pub fn any_job(job: &Job, out: &mut Reporter) {
    let texts = job.written.iter().chain(job.commands.iter().map(|command| &command.text));
    if let Some(text) = texts.filter(|_| job.format != Format::CronJob).find(|text| shell::exceeds_limits(text.value)) {
        out.report(Error, text.span, || {
            say(format!(
                "this command was not checked: it is longer than {} KiB or nests deeper than {} levels",
                shell::LONGEST / 1024,
                shell::DEEPEST
            ))
            .help("move it into a script")
        });
    }
}
