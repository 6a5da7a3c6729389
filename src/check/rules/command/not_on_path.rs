use crate::check::rules::prelude::*;
use crate::read::native::whereabouts::locate;

/// The directory of a program, and whether the files show that rather than custom.
fn directory_of(job: &Job, name: &str, context: Context) -> Option<(&'static str, bool)> {
    let traits = programs::traits(name);
    let has_files =
        job.deployment().is_some() || job.input.is_on_host || !context.tree.named(name).is_empty();
    let holds_it = |directory: &&str| {
        has_files && locate(context, job, &format!("{directory}/{name}")).is_some()
    };
    let usual = traits
        .has(Trait::InSbin)
        .then_some("/usr/sbin")
        .or(traits.has(Trait::InLocal).then_some("/usr/local/bin"));
    ["/usr/local/bin", "/usr/local/sbin"]
        .into_iter()
        .find(holds_it)
        .map(|directory| (directory, true))
        .or(usual.map(|directory| (directory, false)))
}

pub fn job(job: &Job, out: &mut Reporter) {
    let context = out.context;
    let host = out
        .context
        .host_of(job.span.file)
        .filter(|host| host.is_complete());
    if !job.scheduler.has_cron_lines || job.work.variable("PATH").is_some_and(Text::is_placeholder)
    {
        return;
    }
    // On a whole system `missing-program` looks for the programs of the job's own line.
    let own = job
        .work
        .commands
        .iter()
        .filter(|command| !command.is_elsewhere && (host.is_none() || command.nested))
        .flat_map(|command| &command.calls)
        .map(|call| (None, call));
    for (script, call) in own
        .chain(scripts::all_steps(job).filter(|(script, _)| script.is_some()))
        .filter(|(_, call)| !call.has_wrapper(Role::Switch) && !call.has_wrapper(Role::Monitor))
    {
        // A script that looks a program up gets no answer either.
        let is_lookup = script.is_some()
            && call.is_test()
            && call.within.is_some()
            && matches!(call.name, "which" | "command")
            && call.operator() != "||";
        let looked_up = if is_lookup {
            call.arguments().last()
        } else {
            None
        };
        let words = call
            .started()
            .chain(looked_up)
            .filter(|word| !word.raw().contains('/'));
        let Some((word, (directory, is_shown))) =
            { words }.find_map(|word| Some((word, directory_of(job, word.raw(), context)?)))
        else {
            continue;
        };
        let lacks = |path: &str| {
            !path
                .split(':')
                .any(|entry| entry == directory || Some(entry) == directory.strip_prefix("/usr"))
        };
        let lacking = affected(job.dialect, |daemon| {
            job.work
                .variable("PATH")
                .map(|path| path.value)
                .or(daemon.default_path)
                .is_some_and(lacks)
        });
        let is_found_anyway = || {
            job.work
                .all_commands()
                .any(|command| command.sets("PATH") || command.syntax.defines(word.raw()))
                || scripts::has_unknown_environment(job)
                || job.image().is_some_and(|image| image.saves_environment)
                || host.is_some_and(|host| !host.lacks(&format!("/usr/bin/{}", word.raw())))
        };
        if is_found_anyway() {
            continue;
        }
        let Some(daemons) = lacking else {
            continue;
        };
        out.report(
            if is_shown || directory == "/usr/sbin" {
                daemons.severity(Warning)
            } else {
                Note
            },
            word.span(),
            || {
                let name = word.raw();
                let lives = if is_shown {
                    "is installed"
                } else {
                    "usually lives"
                };
                let detail = say(format!(
                    "`{name}` {lives} in {directory}, which is not on this job's `PATH` with {}",
                    daemons.who.title
                ))
                .help(format!(
                    "write `{directory}/{name}`, or set `PATH=` above the job"
                ))
                .fix_if(
                    is_shown,
                    Fix::replace(word.text, format!("{directory}/{name}")),
                );
                scripts::placed(detail, job, script)
            },
        );
    }
}
