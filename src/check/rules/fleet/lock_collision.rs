use crate::check::crowd::{Member, sharing};
use crate::check::rules::prelude::*;

/// Of the days on which the first job runs.
const DAYS_COMPARED: usize = 400;

/// Each job is compared with this many earlier holders of its lock.
const COMPARED: usize = 16;

pub fn fleet(members: &[Member], out: &mut Reporter) {
    let now = out.context.settings.now;
    for group in sharing(members, |member| member.lock) {
        for (index, member) in group.iter().enumerate().skip(1) {
            let rivals = group[..index].iter().rev().take(COMPARED).filter(|other| {
                other.identity != member.identity
                    && other.span != member.span
                    && !(other.conditional && member.conditional)
            });
            let Some((rival, at)) =
                { rivals }.find_map(|other| Some((other, first_meeting(member, other, now)?)))
            else {
                continue;
            };
            if (member.is_selected || rival.is_selected) && !out.is_suppressed(rival.span) {
                out.report(Warning, member.span, || {
                    say(format!(
                        "two jobs take the same lock without waiting on {}, so one of them does not run",
                        civil::moment(at)
                    ))
                    .help("move one of them, give it a lock of its own, or wait with `-w SECONDS`")
                    .related(rival.span, "takes the same lock")
                });
            }
        }
    }
}

/// As a wall-clock time.
fn first_meeting(one: &Member, other: &Member, now: i64) -> Option<i64> {
    let a = one.timing.pattern()?;
    let b = other.timing.pattern()?;
    let both = crate::schedule::Pattern {
        seconds: a.seconds & b.seconds,
        minutes: a.minutes & b.minutes,
        hours: a.hours & b.hours,
        days: a.days.clone(),
    };
    if one.timing.zone.name != other.timing.zone.name {
        return None;
    }
    let time = both.times().next()?;
    a.days
        .from(one.timing.zone.wall(now) + DAY)
        .take(DAYS_COMPARED)
        .find(|day| b.days.contains(*day))
        .map(|day| day + time)
}
