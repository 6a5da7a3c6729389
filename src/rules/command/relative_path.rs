use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let before_cd = job.calls().take_while(|call| !matches!(call.name, "cd" | "pushd"));
    let mut words = before_cd.flat_map(|call| {
        call.words.iter().chain(call.redirects.iter().filter_map(|redirect| redirect.target.as_ref()))
    });
    if let Some(word) = words
        .find(|word| word.raw().starts_with("./") || word.raw().starts_with("../"))
        .filter(|_| job.format.is_cron_line())
    {
        out.report(Note, word.span(), || {
            say(format!(
                "cron starts the job in the user's home directory, so `{}` is looked for there",
                excerpt(word.raw())
            ))
            .help("write the full path, or start the command with `cd DIR &&`")
        });
    }
}
