//! Many machines start a job in the same second. On one machine that harms nobody, so it takes a host count, a shared
//! platform or the user's request.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let is_shared = job.scheduler.is_busy_on_the_hour;
    if !(job.notes.hosts > 1 || is_shared || out.is_opted_in())
        || !job.policy.jitter.is_default()
        || job.is_switched_off()
    {
        return;
    }
    let is_round = |minutes: u64| {
        if is_shared {
            minutes == 1
        } else {
            members(minutes).all(|minute| minute % 5 == 0)
        }
    };
    let Some((trigger, ..)) = job
        .patterns()
        .find(|(.., pattern)| is_round(pattern.minutes) && pattern.seconds == 1)
    else {
        return;
    };
    out.report(Note, trigger.text.span, || {
        match job.notes.hosts {
            _ if is_shared => {
                say("GitHub is busiest at the top of the hour, and may delay or drop scheduled runs then")
            }
            1 => say("starts at a round time without jitter, together with everybody else's jobs"),
            hosts => {
                say(format!("{} start this at the same round time, without jitter", prose::counted(hosts, "host")))
            }
        }
        .help(job.scheduler.advice.jitter)
    });
}
