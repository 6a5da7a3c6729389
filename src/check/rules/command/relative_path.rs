use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let mut before_cd = job
        .calls()
        .take_while(|call| job.scheduler.has_cron_lines && !matches!(call.name, "cd" | "pushd"));
    if let Some(word) = before_cd.find_map(relative_word) {
        out.report(Note, word.span(), || {
            say(format!(
                "cron starts the job in the user's home directory, so `{}` is looked for there",
                excerpt(word.raw())
            ))
            .help("write the full path, or start the command with `cd DIR &&`")
        });
    }
}

fn relative_word<'c, 'a>(call: &'c Call<'a>) -> Option<&'c Word<'a>> {
    let is_bare = |word: &&Word| {
        word.raw().starts_with(|c: char| c.is_ascii_alphabetic()) && word.literal().is_some()
    };
    let program = call
        .program()
        .filter(|word| word.raw().contains('/'))
        .filter(is_bare);
    // The arguments are paths inside the container.
    if call.has_wrapper(Role::Container) {
        return program;
    }
    let mut words = call
        .words
        .iter()
        .chain(call.redirects.iter().map(|redirect| &redirect.target));
    // A shell also looks for its script on `PATH`.
    let is_script = |word: &&Word| !call.is(Trait::Shell) || word.raw().contains('/');
    let dotted = words.find(|word| word.raw().starts_with("./") || word.raw().starts_with("../"));
    let script = || call.script().filter(is_script).filter(is_bare);
    let written = || {
        call.written_files()
            .filter(is_bare)
            .find(|word| word.raw().contains('/'))
    };
    dotted.or(program).or_else(script).or_else(written)
}
