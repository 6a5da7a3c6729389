use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let decides_output = |word: &Word| match word.raw().strip_prefix('-') {
        Some(long) if long.starts_with('-') => [
            "-output-document",
            "-spider",
            "-delete-after",
            "-timestamping",
            "-mirror",
            "-no-clobber",
            "-directory-prefix",
            "-continue",
        ]
        .iter()
        .any(|option| long.starts_with(option)),
        Some(short) => short.contains(['O', 'N', 'm', 'P', 'c']),
        None => word.text.has_hole() && !word.raw().contains("://"),
    };
    let call = job.calls().find(|call| {
        call.name == "wget"
            && call.operator() != "&"
            && !call.arguments().iter().any(decides_output)
    });
    let tidies_up = || job.calls().any(|call| matches!(call.name, "mv" | "rm"));
    if let Some(program) = call.and_then(Call::program)
        && job.scheduler.has_cron_lines
        && !tidies_up()
    {
        out.report(Note, program.span(), || {
            say("wget saves each reply as a new numbered file in the working directory")
                .help("add `-O /dev/null`, or `-O FILE` to keep only the latest")
        });
    }
}
