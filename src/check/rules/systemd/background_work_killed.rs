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
    if let Some(program) = job.calls().last().and_then(detached_session) {
        return out.report(Warning, program.span(), || {
            let name = program.name();
            say(format!(
                "`{name}` returns at once, and systemd then kills the session that it started"
            ))
            .help("run the command itself, or write `Type=forking`")
        });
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

/// `screen -dm` and `tmux new -d`. A tmux server that already runs elsewhere is named with `-L` or `-S`.
fn detached_session<'c, 'a>(call: &'c Call<'a>) -> Option<&'c Word<'a>> {
    let detaches = match call.name {
        "screen" => call
            .arguments()
            .iter()
            .any(|word| word.raw().starts_with("-dm")),
        "tmux" => {
            call.has_argument(&["new", "new-session"])
                && call.has_argument(&["-d"])
                && !call.has_argument(&["-L", "-S"])
        }
        _ => false,
    };
    if !detaches || !call.wrappers.is_empty() {
        return None;
    }
    call.program()
}
