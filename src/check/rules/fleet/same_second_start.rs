use crate::check::crowd::{Load, Member};
use crate::check::rules::prelude::*;

/// A finding names at most this many members.
const NAMED: usize = 200;

pub fn fleet(members: &[Member], out: &mut Reporter) {
    let most = out.context.settings.max_starts;
    let floor = if out.is_strict() { 2 } else { 3 };
    let least = f64::from(floor.min(most.saturating_add(1)));
    if members
        .iter()
        .map(|member| f64::from(member.hosts))
        .sum::<f64>()
        < least
    {
        return;
    }
    for crowd in Load::of_starts(members, out.context.settings.now).crowds(least) {
        let mut named: Vec<&Member> = crowd.members.iter().map(|index| &members[*index]).collect();
        let all = named.len();
        if !named.iter().any(|member| member.is_selected) {
            continue;
        }
        named.retain(|member| !out.is_suppressed(member.span));
        if !(named.len() == all
            || named.iter().map(|member| member.share()).sum::<f64>() >= f64::from(floor))
        {
            continue;
        }
        let Some(first) = named.first() else {
            continue;
        };
        // Unrelated roles are not one machine, but jobs on declared hosts are meant to be taken together.
        let mut by_target = foldhash::HashMap::<_, f64>::default();
        for member in named.iter() {
            *by_target
                .entry((member.hosts == 1).then_some(member.target))
                .or_default() += member.share()
        }
        let densest = if by_target.len() == 1 {
            crowd.starts
        } else {
            by_target.into_values().fold(0.0, f64::max).round() as u64
        };
        out.report(if densest > u64::from(most) { Warning } else { Note }, first.span, || {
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
            let detail =
                Detail { crowd: Some(CrowdSize { identity: identity(&named), starts: crowd.starts }), ..detail };
            named
                .iter()
                .skip(1)
                .take(NAMED)
                .fold(detail, |detail, member| detail.related(member.span, "starts in the same second"))
        });
    }
}

/// The times that most of a crowd's members share, which an edit to one of them does not change.
fn identity(members: &[&Member]) -> u64 {
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    let patterns = members.iter().filter_map(|member| member.timing.pattern());
    patterns.for_each(|it| {
        *counts
            .entry([
                it.seconds,
                it.minutes,
                it.hours,
                it.days.dates,
                it.days.weekdays,
            ])
            .or_default() += 1
    });
    let most = counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map(|(times, _)| times)
        .unwrap_or_default();
    crate::text::digest::of(&format!("{most:?}"))
}
