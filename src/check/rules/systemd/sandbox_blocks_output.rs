//! The command names an output that the sandbox makes read-only. Any setting that opens a directory may cover it.

use crate::check::rules::prelude::*;
use crate::lang::unit::{Entry, boolean};
use crate::text::path;

/// The data directories that `ProtectSystem=strict` closes. It leaves `/dev`, `/proc` and `/sys` as they are.
const ALL_DATA: [&str; 8] = [
    "/var", "/srv", "/opt", "/etc", "/usr", "/mnt", "/backup", "/backups",
];

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let Some(service) = &timer.service else {
        return;
    };
    // `+` runs a command outside the sandbox.
    let is_exempt =
        |entry: &Entry| entry.key.value.starts_with("Exec") && entry.value.value.starts_with('+');
    let mut entries = service.entries("Service");
    if service.is_partial() || entries.any(|entry| opens_directory(entry) || is_exempt(entry)) {
        return;
    }
    let Some(output) = output_of(job) else {
        return;
    };
    let is_within = |directory: &str| path::below(directory, output.value).is_some();
    let keys = [
        "ProtectSystem",
        "DynamicUser",
        "ProtectHome",
        "ReadOnlyPaths",
    ];
    let mut settings = keys
        .into_iter()
        .filter_map(|key| service.last("Service", key));
    let sandbox = settings.find(|entry| closed_by(entry).into_iter().any(is_within));
    if let Some(sandbox) = sandbox
        && !is_within("/var/tmp")
    {
        out.report(Warning, output.span, || {
            say(format!(
                "`{}={}` makes `{}` read-only, so the job cannot write there",
                sandbox.key.value,
                excerpt(sandbox.value.value),
                excerpt(output.value)
            ))
            .help(match sandbox.key.value {
                "ProtectHome" => "write elsewhere, or remove `ProtectHome=`",
                _ => "add the directory to `ReadWritePaths=`",
            })
            .related(sandbox.span(), "the sandbox")
        });
    }
}

fn opens_directory(entry: &Entry) -> bool {
    let key = entry.key.value;
    ["ReadWrite", "Bind", "Temporary"]
        .iter()
        .any(|start| key.starts_with(start))
        || (key.ends_with("Directory") && key != "WorkingDirectory")
}

/// As systemd.exec(5) lists them.
fn closed_by<'a>(entry: &Entry<'a>) -> Vec<&'a str> {
    let value = entry.value.value;
    match (entry.key.value, value, boolean(value)) {
        ("ReadOnlyPaths", ..) => value.split_whitespace().collect(),
        (.., Some(false)) => Vec::new(),
        ("ProtectSystem", "strict", _) | ("DynamicUser", ..) => ALL_DATA.into(),
        ("ProtectSystem", "full", _) => vec!["/usr", "/boot", "/etc"],
        ("ProtectSystem", ..) => vec!["/usr", "/boot"],
        _ => vec!["/home", "/root"],
    }
}

fn output_of<'a>(job: &Job<'a>) -> Option<Text<'a>> {
    let is_output = |option: &str| {
        matches!(
            option,
            "-o" | "--out" | "--dest" | "--destination" | "--log-file"
        ) || option.starts_with("--output")
    };
    let mut pairs = job.calls().flat_map(|call| call.words.windows(2));
    let named = pairs.find_map(|pair| match pair[1].raw().split_once('=') {
        Some((option, path)) if is_output(option) => Some(pair[1].text.part(path)),
        _ => is_output(pair[0].raw()).then_some(pair[1].text),
    });
    let calls = job.shell_commands().flat_map(|command| &command.calls);
    named.or_else(|| Some(calls.flat_map(Call::written_files).next()?.text))
}
