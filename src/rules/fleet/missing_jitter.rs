use crate::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let is_workflow = job.format == Format::Workflow;
    if !(job.hosts > 1 || is_workflow || out.is_opted_in()) || !job.jitter.is_default() || job.dormant {
        return;
    }
    let is_round =
        |minutes: u64| if is_workflow { minutes == 1 } else { members(minutes).all(|minute| minute % 5 == 0) };
    let Some((trigger, ..)) = job.patterns().find(|(.., pattern)| is_round(pattern.minutes) && pattern.seconds == 1)
    else {
        return;
    };
    out.report(Note, trigger.text.span, || {
        let help = match job.format {
            Format::Timer => "add `RandomizedDelaySec=` to `[Timer]`",
            Format::CronJob | Format::Workflow => "choose a minute that is not round",
            _ => "start the program with `cronlint run --jitter 5m --`, or choose a minute that is not round",
        };
        match job.hosts {
            _ if is_workflow => {
                say("GitHub is busiest at the top of the hour, and may delay or drop scheduled runs then")
            }
            1 => say("starts at a round time without jitter, together with everybody else's jobs"),
            hosts => {
                say(format!("{} start this at the same round time, without jitter", prose::counted(hosts, "host")))
            }
        }
        .help(help)
    });
}
