use crate::check::rules::prelude::*;
use crate::lang::unit::Entry;
use crate::read::native::unit_keys::is_trigger;
use crate::read::native::units::Unit as Loaded;

/// Each entry of a list is compared with the others.
const MOST_ENTRIES: usize = 200;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    for file in timer.units().flat_map(|unit| &unit.unread) {
        let source = out.context.source(*file);
        let name = out.context.input(*file).name();
        let is_off = crate::schedule::daemon::is_switched_off(name);
        if source.text.contains('=') {
            out.report(if is_off { Note } else { Warning }, source.lines_around(Span::new(*file, 0..0)), || {
                say(format!(
                    "systemd does not read `{}`: a drop-in's name must end in `.conf` and not begin with a dot",
                    excerpt(name)
                ))
                .help("rename it")
            });
        }
    }
    if !job.is_rejected() {
        judge(&timer.unit, is_trigger, out);
    }
    if let Some(service) = timer.service.as_ref()
        && timer.service_type() == Some("oneshot")
    {
        judge(service, |key| key == "ExecStart", out);
    }
}

fn judge(unit: &Loaded, in_list: fn(&str) -> bool, out: &mut Reporter) {
    let entries: Vec<_> = unit
        .parts
        .iter()
        .flat_map(|part| {
            part.lines
                .entries
                .iter()
                .map(move |entry| (part.drop_in, entry))
        })
        .filter(|(_, entry)| in_list(entry.key.value))
        .take(MOST_ENTRIES)
        .collect();
    let mut in_force: Vec<(Option<&str>, &Entry)> = Vec::new();
    for (index, &(drop_in, entry)) in entries.iter().enumerate() {
        let key = entry.key.value;
        if entry.value.value.is_empty() {
            let set_again = |cleared: &Entry| {
                entries[index..]
                    .iter()
                    .any(|(_, later)| later.key.value == cleared.key.value)
            };
            let switches_kind = entries[index..]
                .iter()
                .any(|(_, later)| !later.value.value.is_empty() && later.key.value != key);
            let surprise = in_force.iter().find(|(from, cleared)| {
                (!set_again(cleared) && !switches_kind) || (from.is_some() && *from != drop_in)
            });
            if let Some((_, cleared)) = surprise {
                out.report(Warning, entry.span(), || {
                    say(format!(
                        "this empty `{key}=` also clears `{}={}`",
                        cleared.key.value,
                        excerpt(cleared.value.value)
                    ))
                    .help("repeat what should stay below it; drop-ins apply in the text order of their names")
                    .related(cleared.span(), "cleared")
                });
            }
            in_force.clear();
            continue;
        }
        if let Some((_, earlier)) = in_force
            .iter()
            .find(|(from, earlier)| *from != drop_in && earlier.key.value == key)
            && in_force.iter().all(|(from, _)| *from != drop_in)
        {
            // `systemctl edit` writes override.conf, whose author nearly always means to replace.
            out.report(
                if drop_in == Some("override.conf") {
                    Warning
                } else {
                    Note
                },
                entry.span(),
                || {
                    let newline = if entry.value.verbatim { "\n" } else { "" };
                    say(format!(
                        "this adds to `{key}={}` rather than replaces it, so both apply",
                        excerpt(earlier.value.value)
                    ))
                    .help(format!(
                        "to replace it, put an empty `{key}=` above this line"
                    ))
                    .related(earlier.span(), "still applies")
                    .fix(
                        (drop_in == Some("override.conf")
                            && !newline.is_empty()
                            && in_force.iter().all(|(_, other)| other.key.value == key))
                        .then(|| Fix::edit(entry.span().before(), format!("{key}={newline}"))),
                    )
                },
            );
        }
        in_force.push((drop_in, entry));
    }
}
