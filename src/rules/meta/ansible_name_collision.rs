use crate::input::ansible::Entry;
use crate::rules::prelude::*;
use foldhash::HashMap;

pub fn ansible(entries: &[Entry], out: &mut Reporter) {
    let mut seen = HashMap::default();
    for entry in entries.iter().filter(|entry| {
        !entry.conditional && !entry.name.has_hole() && !entry.user.contains(HOLE) && !entry.cron_file.contains(HOLE)
    }) {
        if let Some(earlier) = seen.insert((entry.name.value, entry.user, entry.cron_file, entry.play), entry.name.span)
        {
            out.report(Warning, entry.name.span, || {
                say("Ansible finds a crontab line by its name, so this task overwrites the earlier one and only this \
                     job is left")
                .help("give each task a `name` of its own")
                .related(earlier, "overwritten")
            });
        }
    }
}
