use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    let Some(service) = timer
        .service
        .as_ref()
        .filter(|service| !service.is_partial())
    else {
        return;
    };
    let spares_children = service
        .last("Service", "KillMode")
        .is_some_and(|mode| matches!(mode.value.value, "process" | "none"));
    let stays = service.is_on("Service", "RemainAfterExit").is_some()
        || service.last("Service", "ExitType").is_some();
    if spares_children
        || stays
        || !matches!(timer.service_type(), Some("oneshot" | "simple" | "exec"))
    {
        return;
    }
    // Work that follows in the foreground may well outlast the background part.
    let abandoned = job.shell_commands().find_map(|command| {
        let last = command
            .calls
            .iter()
            .rfind(|call| call.is_work() && !matches!(call.name, "disown" | "sleep"))?;
        last.then.filter(|operator| {
            operator.value == "&"
                && command
                    .calls
                    .iter()
                    .all(|call| !matches!(call.name, "sleep" | "wait"))
        })
    });
    if let Some(operator) = abandoned {
        out.report(Warning, operator.span, || {
            say("the shell ends at once, and systemd then kills what it left in the background")
                .help("remove the `&`, or end the command with `wait`")
        });
    }
}
