//! The command names an output that `ProtectSystem=strict` makes read-only. Any setting that opens a directory may
//! cover it.

use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let Some(service) = timer
        .service
        .as_ref()
        .filter(|service| !service.is_partial())
    else {
        return;
    };
    let Some(sandbox) = service
        .last("Service", "ProtectSystem")
        .filter(|entry| entry.value.value == "strict")
    else {
        return;
    };
    if service.entries("Service").any(|entry| {
        ["ReadWrite", "Bind", "Temporary"]
            .iter()
            .any(|start| entry.key.value.starts_with(start))
            || (entry.key.value.ends_with("Directory") && entry.key.value != "WorkingDirectory")
    }) {
        return;
    }
    let is_output = |option: &str| {
        matches!(
            option,
            "-o" | "--out" | "--dest" | "--destination" | "--log-file"
        ) || option.starts_with("--output")
    };
    let named = job
        .calls()
        .flat_map(|call| call.words.windows(2))
        .find_map(|pair| match pair[1].raw().split_once('=') {
            Some((option, path)) if is_output(option) => Some(pair[1].text.part(path)),
            _ => is_output(pair[0].raw()).then_some(pair[1].text),
        });
    let redirected = || {
        job.shell_commands()
            .flat_map(|command| &command.calls)
            .flat_map(Call::written_files)
            .next()
            .map(|word| word.text)
    };
    if let Some(path) = named.or_else(redirected).filter(|path| {
        ["/var/", "/srv/", "/opt/", "/etc/", "/mnt/", "/backup"]
            .iter()
            .any(|start| path.value.starts_with(start))
            && !path.value.starts_with("/var/tmp")
    }) {
        out.report(Warning, path.span, || {
            say(format!(
                "`ProtectSystem=strict` makes `{}` read-only, so the job cannot write there",
                excerpt(path.value)
            ))
            .help("add the directory to `ReadWritePaths=`")
            .related(sandbox.span(), "the sandbox")
        });
    }
}
