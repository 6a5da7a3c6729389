use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    for call in job.calls() {
        if matches!(call.name, "docker" | "podman") && !call.arguments().iter().any(|word| word.raw() == "compose") {
            let options =
                call.arguments().iter().skip_while(|word| !matches!(word.raw(), "run" | "exec")).skip(1).take(24);
            // The container's own command may have a `-t`, so only what precedes a second operand in a row counts.
            let mut operands = 0;
            let options: Vec<_> = options
                .take_while(|word| {
                    operands = if word.raw().starts_with('-') { 0 } else { operands + 1 };
                    operands < 2
                })
                .collect();
            let has = |names: &[&str]| options.iter().find(|word| names.contains(&word.raw())).copied();
            if let Some(word) = has(&["-it", "-ti"])
                .or(has(&["-t", "--tty"]).filter(|_| has(&["-i", "--interactive"]).is_some()))
                .filter(|_| has(&["-d", "--detach"]).is_none() && call.name == "docker")
            {
                out.report(Warning, word.span(), || {
                    say("a scheduled job has no terminal, so docker stops with \"the input device is not a TTY\"")
                        .help(format!("remove `{}`", word.raw()))
                        .fix(Fix::replace(word.text, "-i").filter(|_| word.raw().len() == 3))
                });
            }
        }
        let given = |names: &[&str]| call.arguments().iter().find(|word| names.contains(&word.raw()));
        if let Some(exec) = given(&["exec"]).filter(|_| call.name == "docker-compose" && given(&["-T", "-d"]).is_none())
        {
            out.report(Note, exec.span(), || {
                say("version 1 of docker-compose asks for a terminal here, and stops because a scheduled job has none")
                    .help("write `exec -T`")
            });
        }
        let is_ordinary =
            job.format.is_cron_line() && job.user.is_some_and(|user| user.value != "root" && !user.is_placeholder());
        if let Some((_, words)) = call
            .wrapped_by()
            .find(|(_, words)| is_ordinary && words[0].name() == "sudo" && words.iter().all(|word| word.raw() != "-n"))
        {
            out.report(Note, words[0].span(), || {
                say("`sudo` cannot ask for a password here, so this works only with a `NOPASSWD` rule")
                    .help("schedule the job as root, or write `sudo -n`")
            });
        }
    }
}
