use crate::check::rules::prelude::*;

pub fn usual_directory(name: &str) -> Option<&'static str> {
    let traits = programs::traits(name);
    traits.has(Trait::InSbin).then_some("/usr/sbin").or(traits.has(Trait::InLocal).then_some("/usr/local/bin"))
}

pub fn job(job: &Job, out: &mut Reporter) {
    // On a whole system `missing-program` looks for the program itself.
    let Some(command) = job.work.commands.first().filter(|_| {
        job.scheduler.has_cron_lines && out.context.host_of(job.span.file).is_none_or(|host| !host.is_complete())
    }) else {
        return;
    };
    for call in command.calls.iter().filter(|call| !call.has_wrapper(Role::Switch)) {
        let Some((word, directory)) = call
            .started()
            .find_map(|word| Some((word, usual_directory(Some(word.raw()).filter(|raw| !raw.contains('/'))?)?)))
        else {
            continue;
        };
        let lacks = |path: &str| {
            !path.split(':').any(|entry| entry == directory || Some(entry) == directory.strip_prefix("/usr"))
        };
        let lacking = affected(job.dialect, |daemon| {
            job.work.variable("PATH").map(|path| path.value).or(daemon.default_path).is_some_and(lacks)
        });
        let Some(daemons) =
            lacking.filter(|_| !job.may_change_path() && !job.work.variable("PATH").is_some_and(Text::is_placeholder))
        else {
            continue;
        };
        out.report(if directory == "/usr/sbin" { daemons.severity(Warning) } else { Note }, word.span(), || {
            say(format!(
                "`{}` usually lives in {directory}, which is not on this job's `PATH` with {}",
                word.raw(),
                daemons.who.title
            ))
            .help(format!("write `{directory}/{}`, or set `PATH=` above the job", word.raw()))
        });
    }
}
