use crate::fleet::{Load, Member};
use crate::rules::prelude::*;

/// A finding names at most this many members.
const NAMED: usize = 200;

pub fn fleet(members: &[Member], out: &mut Reporter) {
    let (most, floor) = (out.run.settings.max_starts, if out.is_strict() { 2 } else { 3 });
    for crowd in Load::of_starts(members, out.run.settings.now).crowds(f64::from(floor.min(most.saturating_add(1)))) {
        let mut named: Vec<&Member> = crowd.members.iter().map(|index| &members[*index]).collect();
        let all = named.len();
        named.retain(|member| !out.is_suppressed(member.span));
        let Some(first) = named.first().filter(|_| {
            named.len() == all || named.iter().map(|member| member.share()).sum::<f64>() >= f64::from(floor)
        }) else {
            continue;
        };
        out.report(if crowd.starts > u64::from(most) { Warning } else { Note }, first.span, || {
            let hosts = named.iter().map(|member| member.hosts).max().unwrap_or(1);
            let (who, help) = match hosts {
                1 => (
                    format!("{} start", prose::counted(all, "job")),
                    "`cronlint fleet --spread` proposes other minutes",
                ),
                _ => (
                    format!(
                        "{} of {} on up to {} fall",
                        prose::counted(crowd.starts, "start"),
                        prose::counted(all, "job"),
                        prose::counted(hosts, "host")
                    ),
                    "add jitter, such as `cronlint run --jitter 10m --` or `RandomizedDelaySec=10min`",
                ),
            };
            let who = if hosts == 1 && crowd.starts != all as u64 {
                format!("about {} of {}", crowd.starts, who)
            } else {
                who
            };
            let detail = say(format!("{who} in the same second, next on {} UTC", civil::moment(crowd.at))).help(help);
            named
                .iter()
                .skip(1)
                .take(NAMED)
                .fold(detail, |detail, member| detail.related(member.span, "starts in the same second"))
        });
    }
}
