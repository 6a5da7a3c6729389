use crate::rules::prelude::*;
use crate::syntax::{cron::range_in, shell};

pub fn job(job: &Job, out: &mut Reporter) {
    for command in job.commands.iter().filter(|command| command.launch == Launch::Direct) {
        let is_list = job.format == Format::CronJob;
        let Some(found) = (if is_list { in_list(command) } else { in_line(command) }) else { continue };
        out.report(Warning, found.span, || {
            let help = if is_list {
                "write `command: [\"/bin/sh\", \"-c\", \"...\"]`, or one list item per argument"
            } else {
                "wrap the command in `/bin/sh -c '...'`, or use `WorkingDirectory=`, `Environment=` and \
                 `StandardOutput=`"
            };
            say(format!("no shell runs this command, so `{}` is taken literally", excerpt(found.value))).help(help)
        });
    }
}

fn in_list<'a>(command: &Command<'a>) -> Option<Text<'a>> {
    let call = command.calls.first().filter(|call| !call.name.ends_with("sh") && call.name != "ssh")?;
    let first = call.words.first().filter(|word| word.raw().trim().contains(' ') && !word.text.has_hole());
    first
        .or(call.words.iter().find(|word| matches!(word.raw(), "&&" | "||" | "|" | ">" | ">>" | "2>&1")))
        .map(|word| word.text)
}

fn in_line<'a>(command: &Command<'a>) -> Option<Text<'a>> {
    let line = command.text.value;
    // Inside a word, as in a URL or a regular expression, these characters are meant literally.
    let starts_word = |part: &Text| line[..range_in(line, part.value).start].ends_with(' ');
    let ends_word = |part: &Text| line[range_in(line, part.value).end..].starts_with(' ');
    let found = command.calls.iter().find_map(|call| {
        let first = call.words.first().filter(|word| {
            starts_word(&word.text) || word.span().start == command.text.span.start && line.starts_with(word.raw())
        });
        let builtin =
            first.filter(|word| matches!(word.raw(), "cd" | "source" | "export") || shell::is_assignment(word.raw()));
        let expands = |word: &&Word| {
            let (raw, bare) = (word.raw(), shell::exposed(word.raw(), false));
            let takes_patterns =
                matches!(call.name, "find" | "rsync" | "restic" | "borg" | "rclone" | "scp" | "systemctl" | "tar");
            raw.starts_with("$(")
                || raw.starts_with("\"$(")
                || bare.contains("$(")
                || raw.starts_with('`')
                || raw.starts_with("~/")
                || (raw.starts_with('/') && bare.contains('*') && !takes_patterns)
        };
        let hands_over =
            matches!(call.name, "ssh") || call.name.ends_with("sh") || matches!(call.name, "su" | "runuser" | "-c");
        let word = builtin.or(call.arguments().iter().find(expands).filter(|_| !hands_over)).map(|word| word.text);
        let operator = call.then.filter(|operator| {
            if operator.value == ";" {
                !starts_word(operator) && ends_word(operator)
            } else {
                starts_word(operator) && !matches!(operator.value, "(" | ")")
            }
        });
        word.or(call
            .redirects
            .iter()
            .map(|redirect| redirect.operator)
            .find(starts_word)
            .or(operator)
            .filter(|_| call.name != "ssh"))
    });
    found.or(command.comment)
}

pub fn manifest(manifest: &Manifest, _: &Job, out: &mut Reporter) {
    for container in manifest.containers().iter().take(64) {
        let (Some(image), Some(program)) =
            (container.str_at("image"), container.get("command").and_then(|list| list.items().first()?.text()))
        else {
            continue;
        };
        let has_none = ["gcr.io/distroless/", "registry.k8s.io/kubectl", "rancher/kubectl"]
            .iter()
            .any(|start| image.starts_with(start))
            && !image.contains("debug");
        if has_none && matches!(program.value.rsplit('/').next(), Some("sh" | "bash")) {
            out.report(Warning, program.span, || {
                say(format!("the image `{}` contains no shell, so the container cannot start", excerpt(image)))
                    .help("give the program and its arguments directly")
            });
        }
    }
}
