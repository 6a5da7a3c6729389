use super::missing_program::{ordinary_account, report_failure, unguarded};
use crate::check::rules::prelude::*;
use crate::text::path;

/// These are filled at boot, so an image lacks them.
fn is_volatile(place: &str) -> bool {
    ["/dev", "/proc", "/sys", "/run", "/var/run", "/tmp"]
        .iter()
        .any(|start| place.starts_with(start))
}

/// The path that a word names, with `~` as the account's home.
fn on_host(word: &Word, job: &Job, host: &dyn Host) -> Option<String> {
    let Some(rest) = word.raw().strip_prefix("~/") else {
        return word.literal().map(String::from);
    };
    let home = &host.account(job.work.user?.value)?.home;
    let is_plain =
        !rest.contains(['$', '`', '"', '\'', '*']) && job.work.variable("HOME").is_none();
    is_plain.then(|| path::join(home, rest))
}

pub fn job(job: &Job, out: &mut Reporter) {
    if job.dialect.daemon.is_none() {
        return;
    }
    let Some(host) = out.context.host_of(job.span.file) else {
        return;
    };
    for call in unguarded(job).take_while(|call| call.name != "mkdir") {
        let entered = match (call.name, call.arguments()) {
            ("cd", [directory, ..]) => Some((directory, false)),
            _ => None,
        };
        let around = job.work.commands.first().filter(|command| {
            let first = command.calls.first();
            first.is_some_and(|first| std::ptr::eq(first, call))
        });
        let around = around
            .into_iter()
            .flat_map(|command| command.outer_redirects(call));
        let files = call.written_files().chain(around.flat_map(written_files));
        for (word, is_file) in entered.into_iter().chain(files.map(|word| (word, true))) {
            let Some(place) = on_host(word, job, host)
                .filter(|place| place.starts_with('/') && !is_volatile(place))
            else {
                continue;
            };
            let directory = if is_file {
                path::parent(&place)
            } else {
                &place
            };
            let result = if is_file {
                "the shell cannot open the file and does not start the program"
            } else {
                "`cd` fails"
            };
            let is_closed = |account: &&Account| {
                host.stat(&place)
                    .ok()
                    .flatten()
                    .or(host.stat(directory).ok().flatten())
                    .is_some_and(|stat| !account.may(0o2, stat))
            };
            let detail = match ordinary_account(job, call, host)
                .filter(|account| is_file && is_closed(account))
            {
                Some(account) => say(format!(
                    "`{}` may not write `{}`, so {result}",
                    account.name,
                    excerpt(&place)
                ))
                .help(format!(
                    "run `touch {0} && chown {1} {0}`",
                    prose::shell_quoted(&place),
                    prose::shell_quoted(&account.name)
                )),
                None if !directory.is_empty() && host.lacks(directory) => say(format!(
                    "`{}` does not exist, so {result}",
                    excerpt(directory)
                ))
                .help(format!("run `mkdir -p {}`", prose::shell_quoted(directory))),
                None => continue,
            };
            report_failure(job, call, host, word.span(), detail, out);
        }
    }
}

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let is_judged = job.is_active() && job.condition != Condition::EachRun;
    let (Some(host), Some(service)) = (
        out.context
            .host_of(job.span.file)
            .filter(|host| is_judged && host.is_complete()),
        &timer.service,
    ) else {
        return;
    };
    let makes_directories = service.entries("Service").any(|entry| {
        entry.key.value.ends_with("Directory") && entry.key.value != "WorkingDirectory"
    });
    let mut needed = service.list("Service", "EnvironmentFile");
    if !makes_directories {
        needed.extend(service.last("Service", "WorkingDirectory"));
    }
    for entry in needed {
        let place = entry.value.value;
        if place.starts_with('/')
            && !place.contains(['%', '*'])
            && !is_volatile(place)
            && host.lacks(place)
        {
            out.refuse(entry.value.span, || {
                say(format!(
                    "`{}` does not exist, so the service fails before its command starts",
                    excerpt(place)
                ))
                .help(format!(
                    "create it, or write `{}=-{}` if it is optional",
                    entry.key.value,
                    excerpt(place)
                ))
            });
        }
    }
}
