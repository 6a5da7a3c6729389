//! No target that exists pulls the timer in at boot. Its service may do that, and a package may link it by itself.

use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let is_user_unit = job.input.is_user_unit();
    let targets: Vec<_> = ["WantedBy", "RequiredBy", "UpheldBy"]
        .iter()
        .flat_map(|key| timer.unit.names("Install", key))
        .collect();
    for target in &targets {
        if target.value.starts_with(['#', ';']) {
            return out.report(Warning, target.span, || {
                say("the comment is read as further unit names, and `systemctl enable` fails on them")
                    .help("put the comment on a line of its own")
            });
        }
        let meant = meant_target(target.value);
        let is_slip = meant.is_some_and(|meant| meant != target.value);
        if is_slip || (is_user_unit && target.value == "multi-user.target" && targets.len() == 1) {
            out.report(Warning, target.span, || {
                say(format!(
                    "`{}` is never reached here, so the timer does not start after a reboot",
                    target.value
                ))
                .help("write `WantedBy=timers.target`")
                .fix(Fix::replace(*target, "timers.target"))
            });
        }
    }
    let is_pulled_in = timer.service.as_ref().is_some_and(|service| {
        [("Install", "Also"), ("Unit", "Wants"), ("Unit", "Requires")]
            .iter()
            .flat_map(|(section, key)| service.names(section, key))
            .any(|name| name.value == timer.unit.name)
    });
    let is_packaged = timer.enabled.is_some() && !timer.local;
    if targets.is_empty()
        && !is_pulled_in
        && !is_packaged
        && !job.is_rejected()
        && timer.enabled != Some(true)
        && !timer.unit.is_partial()
    {
        out.report(Note, job.span, || {
            say("without `WantedBy=`, `systemctl enable` links nothing, and the timer does not start after a reboot")
                .help("add `[Install]` with `WantedBy=timers.target`")
        });
    }
}

/// The standard target of which a name is a slip.
fn meant_target(name: &str) -> Option<&'static str> {
    let whole = format!("{}.target", name.to_lowercase().trim_end_matches(".target"));
    let is_near = |target: &&str| strsim::damerau_levenshtein(&whole, target) <= 1;
    ["timers.target", "multi-user.target", "default.target"]
        .into_iter()
        .find(is_near)
}
