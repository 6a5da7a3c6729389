use crate::check::rules::prelude::*;
use crate::lang::shell;

pub fn job(job: &Job, out: &mut Reporter) {
    for command in job
        .work
        .commands
        .iter()
        .filter(|command| command.launch == Launch::Direct)
    {
        let is_list = command
            .calls
            .iter()
            .flat_map(|call| &call.words)
            .any(|word| word.exact);
        let Some(found) = (if is_list {
            in_list(command)
        } else {
            in_line(command)
        }) else {
            continue;
        };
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
    let call = command
        .calls
        .first()
        .filter(|call| !call.is(Trait::HandsOver))?;
    let first = call
        .words
        .first()
        .filter(|word| word.raw().trim().contains(' ') && !word.text.has_hole());
    first
        .or(call
            .words
            .iter()
            .find(|word| matches!(word.raw(), "&&" | "||" | "|" | ">" | ">>" | "2>&1")))
        .map(|word| word.text)
}

fn in_line<'a>(command: &Command<'a>) -> Option<Text<'a>> {
    command.calls.iter().find_map(|call| {
        let builtin = call.words.first().filter(|word| {
            matches!(word.raw(), "cd" | "source" | "export") || shell::is_assignment(word.raw())
        });
        // Inside a word, as in a URL or a regular expression, these characters are meant literally.
        let is_operator = |word: &&Word| {
            let raw = word.raw();
            let redirects = raw.trim_start_matches(['1', '2', '&']).starts_with('>') || raw == "<";
            redirects
                || matches!(raw, "|" | "||" | "&&" | "&")
                || raw.starts_with('#')
                || (raw.ends_with(';') && !raw.ends_with("\\;") && !raw.contains(['"', '\'']))
        };
        let expands = |word: &&Word| {
            let raw = word.raw();
            let bare = shell::exposed(word.raw(), false);
            let substitutes =
                raw.starts_with("\"$(") || bare.contains("$(") || raw.starts_with('`');
            substitutes
                || raw.starts_with("~/")
                || (raw.starts_with('/') && bare.contains('*') && !call.is(Trait::TakesPatterns))
        };
        let hands_over = call.is(Trait::HandsOver) || call.inline_script().is_some();
        let expanding = if hands_over {
            None
        } else {
            call.arguments().iter().find(expands)
        };
        // The remote shell reads what follows `ssh`.
        let operator = if call.name == "ssh" {
            None
        } else {
            call.words.iter().find(is_operator)
        };
        builtin.or(expanding).or(operator).map(|word| word.text)
    })
}

pub fn manifest(manifest: &Manifest, _: &Job, out: &mut Reporter) {
    for container in manifest.containers().iter() {
        let (Some(image), Some(program)) = (
            container.str_at("image"),
            container
                .get("command")
                .and_then(|list| list.items().first()?.text()),
        ) else {
            continue;
        };
        let has_none = lacks_shell(image);
        if has_none && matches!(program.value.rsplit('/').next(), Some("sh" | "bash")) {
            out.report(Warning, program.span, || {
                say(format!(
                    "the image `{}` contains no shell, so the container cannot start",
                    excerpt(image)
                ))
                .help("give the program and its arguments directly")
            });
        }
    }
}

/// Such images say so in their name or come from a maker that ships none. Their `debug` and `dev` tags have one.
fn lacks_shell(image: &str) -> bool {
    const WITHOUT: [&str; 4] = [
        "registry.k8s.io/kubectl",
        "rancher/kubectl",
        "cgr.dev/chainguard/static",
        "gcr.io/kaniko-project/executor",
    ];
    let words = Vec::from_iter(image.split(['/', ':', '-', '@']));
    let has_word = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let is_bare = has_word(&["distroless", "chiseled", "scratch"])
        || WITHOUT
            .iter()
            .any(|name| image.trim_start_matches("docker.io/").starts_with(name));
    is_bare && !has_word(&["debug", "dev", "shell"])
}
