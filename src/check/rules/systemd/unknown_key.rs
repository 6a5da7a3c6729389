use crate::check::rules::prelude::*;
use crate::lang::unit::Entry;
use crate::read::native::unit_keys;

pub fn timer(timer: &Timer, _: &Job, out: &mut Reporter) {
    let version = out.context.systemd_version(timer.unit.parts[0].file);
    for unit in timer.units() {
        let sections = [
            "Unit",
            if unit.name.ends_with(".timer") {
                "Timer"
            } else {
                "Service"
            },
            "Install",
        ];
        for lines in unit.parts.iter().map(|part| &part.lines) {
            for name in lines.sections.iter().filter(|name| {
                !sections.contains(&name.value) && !name.value.starts_with("X-") && !name.has_hole()
            }) {
                out.report(Warning, name.span, || {
                    let detail = say(format!(
                        "systemd ignores `[{}]` in this unit, with all its keys",
                        excerpt(name.value)
                    ));
                    match prose::nearest(name.value.trim(), sections) {
                        Some(meant) => detail
                            .help(format!("write `[{meant}]`"))
                            .fix(Fix::replace(*name, meant)),
                        None => detail.help(format!(
                            "the sections here are {}; timer and service are separate files",
                            prose::and_list(sections)
                        )),
                    }
                });
            }
            for line in lines.stray.iter().filter(|line| !line.has_hole()) {
                out.report(Warning, line.span, || {
                    say("systemd ignores a line without `=`").help(
                        "write `Key=value`; to continue a line, end the one above with a backslash",
                    )
                });
            }
            let judged = lines.entries.iter().filter(|entry| {
                (entry.section.is_empty() || sections.contains(&entry.section))
                    && !entry.key.has_hole()
                    && !entry.key.value.starts_with("X-")
            });
            for (span, detail) in judged.filter_map(|entry| fault(entry, sections, version)) {
                out.report(Warning, span, || detail);
            }
        }
    }
}

fn fault(entry: &Entry, sections: [&str; 3], version: u32) -> Option<(Span, Detail)> {
    let key = entry.key.value;
    if let Some(successor) = unit_keys::successor(key, version) {
        let detail = say(format!(
            "systemd {version} no longer supports `{key}=`, so the job runs without this limit"
        ));
        return Some((
            entry.key.span,
            detail.help(format!(
                "use `{successor}=`, which every release from 231 has"
            )),
        ));
    }
    if unit_keys::of(entry.section).any(|known| known == key) {
        if let Some((_, since)) = unit_keys::TIMER
            .iter()
            .find(|(known, since)| *known == key && *since > version)
        {
            return Some((
                entry.key.span,
                say(format!(
                    "`{key}=` needs systemd {since}; {version} ignores it"
                ))
                .help("remove it, or set the version under `[systemd]` in the configuration"),
            ));
        }
        let wanted = unit_keys::bad_value(entry)?;
        let comment = if entry.value.value.contains(['#', ';']) {
            "; a comment needs a line of its own"
        } else {
            ""
        };
        return Some((
            entry.span(),
            say(format!(
                "systemd ignores this line, because `{}` is not a valid value",
                excerpt(entry.value.value)
            ))
            .help(format!("`{key}=` takes {wanted}{comment}")),
        ));
    }
    let home = ["Timer", "Unit", "Service", "Install"]
        .into_iter()
        .find(|section| unit_keys::of(section).any(|known| known == key));
    let is_complete = unit_keys::knows_all(entry.section, version);
    // Where the list may be incomplete, only a slip of case or of one letter is certain.
    let nearest = prose::nearest(key, unit_keys::of(entry.section)).filter(|near| {
        is_complete || strsim::damerau_levenshtein(&near.to_lowercase(), &key.to_lowercase()) <= 1
    });
    let detail = say(format!(
        "systemd ignores `{}=` {}",
        excerpt(key),
        if entry.section.is_empty() {
            "outside a section".into()
        } else {
            format!("in `[{}]`", entry.section)
        }
    ));
    let detail = match (home, nearest) {
        (Some(home), _) if sections.contains(&home) => {
            detail.help(format!("move it to `[{home}]`"))
        }
        (Some(home), _) => detail.help(format!(
            "move it to `[{home}]` in the .{} file",
            home.to_lowercase()
        )),
        (_, Some(meant)) => detail
            .help(format!("write `{meant}=`"))
            .fix(Fix::replace(entry.key, meant)),
        _ if is_complete => {
            detail.help("there is no such key; a name of your own must begin with `X-`")
        }
        _ => return None,
    };
    Some((entry.key.span, detail))
}
