//! systemd refuses to load the timer or its service. What a part of a unit lacks may be in the rest.

use crate::check::rules::prelude::*;
use crate::read::native::timer::without_prefixes;
use crate::read::native::units::Unit as Loaded;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let mut has_bad_header = false;
    for part in timer.units().flat_map(|unit| &unit.parts) {
        if let Some(header) = part.lines.bad_header.filter(|header| !header.has_hole()) {
            has_bad_header = true;
            let cost = if part.drop_in.is_some() {
                "ignores the rest of this drop-in"
            } else {
                "refuses the unit"
            };
            out.report(Error, header.span, || {
                say(format!(
                    "this section header is malformed, so systemd {cost}"
                ))
                .help("write the name in brackets with nothing after it, as in `[Timer]`")
            });
        }
    }
    if has_bad_header {
        return;
    }
    if job.is_rejected() && job.triggers.is_empty() {
        out.report(Error, job.span, || {
            say("the timer has no trigger, so systemd refuses it")
                .help("add `OnCalendar=` under `[Timer]`; an empty assignment clears every trigger above it")
        });
    }
    let names = |key| {
        timer
            .unit
            .names("Unit", key)
            .into_iter()
            .find(|name| name.value == timer.target)
    };
    if let Some(after) = names("After")
        && names("Requires").or(names("BindsTo")).is_some()
    {
        out.refuse(after.span, || {
            say("a timer is ordered before its service, so this makes a cycle and the timer cannot start")
                .help("remove both `Requires=` and `After=`")
        });
    }
    if let Some(service) = timer
        .service
        .as_ref()
        .filter(|service| !service.is_partial())
    {
        let version = out.context.systemd_version(job.span.file);
        if let Some((span, problem, help)) = refusal(service, timer.service_type(), version) {
            out.refuse(span, || {
                say(format!(
                    "{problem}, so systemd refuses the service and the timer runs nothing"
                ))
                .help(help)
            });
        }
    }
}

/// The place, the problem and the help.
type Refusal = (Span, &'static str, &'static str);

fn refusal(service: &Loaded, kind: Option<&str>, version: u32) -> Option<Refusal> {
    nothing_to_run(service)
        .or_else(|| against_type(service, kind?))
        .or_else(|| relative_directory(service))
        .or_else(|| invalid_account(service))
        .or_else(|| invalid_command(service, version))
}

fn nothing_to_run(service: &Loaded) -> Option<Refusal> {
    let first = service.parts.first()?;
    let top = first
        .lines
        .sections
        .last()
        .map_or(first.opened.text.span.before(), |name| name.span);
    if service.masked {
        return Some((
            top,
            "the service is masked",
            "unmask it, or disable the timer",
        ));
    }
    let has_command = ["ExecStart", "ExecStop"]
        .iter()
        .any(|key| !service.list("Service", key).is_empty());
    let is_idle = !has_command && service.last("Unit", "SuccessAction").is_none();
    is_idle.then_some((
        top,
        "there is no `ExecStart=`",
        "add the command under `[Service]`",
    ))
}

fn against_type(service: &Loaded, kind: &str) -> Option<Refusal> {
    let with = |key, values: &[&str]| {
        service
            .last("Service", key)
            .filter(|entry| values.contains(&entry.value.value))
    };
    if kind == "oneshot" {
        if let Some(restart) = with("Restart", &["always", "on-success"]) {
            return Some((
                restart.span(),
                "`Type=oneshot` does not allow this restart policy",
                "write `Restart=on-failure`, or remove the line",
            ));
        }
        let exit = with("ExitType", &["cgroup"])?;
        return Some((
            exit.span(),
            "`Type=oneshot` does not allow `ExitType=cgroup`",
            "write `Type=exec`, or remove the line",
        ));
    }
    // In a template, the two may lie in different branches.
    if let Some(second) = service.list("Service", "ExecStart").get(1)
        && !service.is_templated()
    {
        return Some((
            second.span(),
            "only `Type=oneshot` allows a second `ExecStart=`",
            "write `Type=oneshot`, or clear the first with an empty `ExecStart=`",
        ));
    }
    let bus = with("Type", &["dbus"])?;
    service.last("Service", "BusName").is_none().then_some((
        bus.span(),
        "`Type=dbus` needs `BusName=`",
        "write `Type=oneshot`",
    ))
}

/// A leading `-` lets the service go on without it, and a lone `~` is the user's home.
fn relative_directory(service: &Loaded) -> Option<Refusal> {
    let is_relative = |path: &Text| {
        !path.is_placeholder()
            && !begins_with_marker(path.value)
            && !matches!(path.value, "" | "~")
            && !path.value.starts_with(['/', '-', '%'])
    };
    let paths = ["WorkingDirectory", "RootDirectory"]
        .iter()
        .filter_map(|key| service.last("Service", key));
    let path = paths.map(|entry| entry.value).find(is_relative)?;
    Some((
        path.span,
        "the directory's path is not absolute",
        "write the full path, without quotes; variables are not expanded here",
    ))
}

/// As in `INSTALL_DIR/bin` or `<prefix>/bin`, which an installer fills in.
fn begins_with_marker(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    let is_constant = first.contains('_')
        && first
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_constant || first.starts_with("__") || first.starts_with(['<', '{'])
}

fn invalid_account(service: &Loaded) -> Option<Refusal> {
    let names = ["User", "Group"]
        .iter()
        .filter_map(|key| service.last("Service", key));
    let name = names
        .map(|entry| entry.value)
        .find(|name| !name.is_placeholder() && name.value.contains([':', '/']))?;
    Some((
        name.span,
        "this is no name of a user or a group",
        "write one name, and the group in `Group=`",
    ))
}

fn invalid_command(service: &Loaded, version: u32) -> Option<Refusal> {
    let commands = service.list("Service", "ExecStart");
    let others = [
        "ExecCondition",
        "ExecStartPre",
        "ExecStartPost",
        "ExecStop",
        "ExecStopPost",
    ]
    .iter()
    .flat_map(|key| service.list("Service", key));
    commands
        .into_iter()
        .chain(others)
        .filter(|entry| !entry.value.value.starts_with('-'))
        .find_map(|entry| {
            let line = without_prefixes(entry.value);
            let program = line.column().0.value.trim_start_matches(['"', '\'']);
            let open_quote = crate::lang::shell::characters(&format!("{} ", line.value))
                .last()
                .is_some_and(|(_, quote)| matches!(quote, Some('"' | '\'')));
            match () {
                _ if entry.value.value.starts_with('|') => (version < 258).then_some((
                    entry.value.span,
                    "the `|` prefix needs systemd 258",
                    "wrap the command in `/bin/sh -c '...'`",
                )),
                _ if line.has_hole()
                    || program.starts_with("${")
                    || begins_with_marker(program)
                    || (program.contains('@') && !program.starts_with('/')) =>
                {
                    None
                }
                _ if program.contains('/')
                    && !program.starts_with(['/', '%'])
                    && !crate::lang::shell::is_assignment(program) =>
                {
                    Some((
                        line.column().0.span,
                        "the program's path is not absolute",
                        "write the full path; variables and `~` are not expanded here",
                    ))
                }
                _ => (open_quote && !line.value.contains("\\'")).then_some((
                    line.span,
                    "a quote never closes",
                    "close the quote",
                )),
            }
        })
}
