//! systemd refuses to load the timer or its service. What a part of a unit lacks may be in the rest.

use crate::check::rules::prelude::*;
use crate::lang::unit::Entry;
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
        let version = out.context.settings.systemd_version;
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

fn refusal(
    service: &Loaded,
    kind: Option<&str>,
    version: u32,
) -> Option<(Span, &'static str, &'static str)> {
    let commands = service.list("Service", "ExecStart");
    let top = service
        .parts
        .first()?
        .lines
        .sections
        .last()
        .map_or(service.parts.first()?.opened.text.span.before(), |name| {
            name.span
        });
    if service.masked {
        return Some((
            top,
            "the service is masked",
            "unmask it, or disable the timer",
        ));
    }
    if commands.is_empty()
        && service.list("Service", "ExecStop").is_empty()
        && service.last("Unit", "SuccessAction").is_none()
    {
        return Some((
            top,
            "there is no `ExecStart=`",
            "add the command under `[Service]`",
        ));
    }
    if let Some(second) = commands.get(1)
        && kind.is_some_and(|kind| kind != "oneshot")
        && !service.is_templated()
    {
        return Some((
            second.span(),
            "only `Type=oneshot` allows a second `ExecStart=`",
            "write `Type=oneshot`, or clear the first with an empty `ExecStart=`",
        ));
    }
    if let Some(restart) = service.last("Service", "Restart").filter(|entry| {
        kind == Some("oneshot") && matches!(entry.value.value, "always" | "on-success")
    }) {
        return Some((
            restart.span(),
            "`Type=oneshot` does not allow this restart policy",
            "write `Restart=on-failure`, or remove the line",
        ));
    }
    let is_relative = |entry: &&Entry| {
        !entry.value.is_placeholder()
            && !entry.value.value.is_empty()
            && !entry.value.value.starts_with(['/', '-', '%'])
            && entry.value.value != "~"
    };
    if let Some(entry) = ["WorkingDirectory", "RootDirectory"]
        .iter()
        .filter_map(|key| service.last("Service", key))
        .find(is_relative)
    {
        return Some((
            entry.value.span,
            "the directory's path is not absolute",
            "write the full path, without quotes; variables are not expanded here",
        ));
    }
    if let Some(entry) = service.last("Service", "ExitType")
        && entry.value.value == "cgroup"
        && kind == Some("oneshot")
    {
        return Some((
            entry.span(),
            "`Type=oneshot` does not allow `ExitType=cgroup`",
            "write `Type=exec`, or remove the line",
        ));
    }
    let is_no_name =
        |entry: &&Entry| !entry.value.is_placeholder() && entry.value.value.contains([':', '/']);
    if let Some(entry) = ["User", "Group"]
        .iter()
        .filter_map(|key| service.last("Service", key))
        .find(is_no_name)
    {
        return Some((
            entry.value.span,
            "this is no name of a user or a group",
            "write one name, and the group in `Group=`",
        ));
    }
    if let Some(entry) = service.last("Service", "Type")
        && kind == Some("dbus")
        && service.last("Service", "BusName").is_none()
    {
        return Some((
            entry.span(),
            "`Type=dbus` needs `BusName=`",
            "write `Type=oneshot`",
        ));
    }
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
