//! Which hosts differ, and how.

use super::changes::Comparison;
use super::terminal::{self, BOLD, clean};
use crate::answer::diff::Change;
use crate::answer::drift::{Drift, HostDrift};
use crate::text::prose::{self, counted, number};
use indexmap::IndexMap;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};

pub fn json<'a>(comparison: &Comparison<'_, 'a>, drift: &Drift<'a>) -> Value {
    let host = |host: &HostDrift<'a>| {
        let changes = host
            .changes
            .iter()
            .map(|change| comparison.change_as_json(change));
        json!({ "host": host.name, "group": host.group, "changes": Value::from_iter(changes) })
    };
    json!({
        "version": super::json::VERSION,
        "hosts": Value::from_iter(drift.hosts.iter().map(host)),
        "skipped": comparison.new.analysis.skipped,
        "remarks": comparison.new.remarks,
    })
}

pub fn write<'a>(
    out: &mut dyn Write,
    comparison: &Comparison<'_, 'a>,
    drift: &Drift<'a>,
    verbose: bool,
) -> io::Result<()> {
    let names = |hosts: &[&str]| {
        if verbose {
            prose::and_list(hosts)
        } else {
            prose::briefly(hosts)
        }
    };
    // Hosts that differ in the same way are told of once.
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for host in drift.hosts.iter().filter(|host| !host.changes.is_empty()) {
        let lines = host
            .changes
            .iter()
            .flat_map(|change| lines(comparison, host, change));
        alike
            .entry(Vec::from_iter(lines))
            .or_default()
            .push(host.name);
    }
    for (lines, hosts) in &alike {
        writeln!(out, "{BOLD}{}{BOLD:#}", clean(&names(hosts)))?;
        terminal::lines(out, "  ", lines)?;
        writeln!(out)?;
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for host in &drift.hosts {
        groups.entry(host.group).or_default().push(host.name);
    }
    if groups.len() > 1 {
        let (lone, shared): (Vec<_>, Vec<_>) = groups.values().partition(|hosts| hosts.len() == 1);
        terminal::lines(
            out,
            "",
            shared
                .iter()
                .map(|hosts| format!("One role: {}.", names(hosts))),
        )?;
        let lone = Vec::from_iter(lone.into_iter().flatten().copied());
        terminal::lines(
            out,
            "",
            (!lone.is_empty())
                .then(|| format!("Without a peer, and so not compared: {}.", names(&lone))),
        )?;
    }
    terminal::lines(out, "", comparison.new.skipped().map(ToString::to_string))?;
    terminal::lines(out, "", &comparison.new.remarks)?;
    let differing = Vec::from_iter(alike.values().flatten().copied());
    let lone = groups
        .iter()
        .filter(|(group, hosts)| group.is_some() && hosts.len() == 1)
        .count();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}",
        clean(&summary(
            drift.hosts.len() - differing.len() - lone,
            &differing
        ))
    )
}

fn summary(agreeing: usize, differing: &[&str]) -> String {
    let agree = format!(
        "{} {}",
        counted(agreeing, "host"),
        if agreeing == 1 { "agrees" } else { "agree" }
    );
    match differing {
        [] => format!("{agree}."),
        [one] => format!("{agree}; {one} differs."),
        all => format!(
            "{agree}; these {} differ: {}.",
            number(all.len()),
            prose::briefly(all)
        ),
    }
}

fn lines<'a>(
    comparison: &Comparison<'_, 'a>,
    host: &HostDrift,
    change: &Change<'a>,
) -> Vec<String> {
    let kind = match (change.before, change.after, host.group) {
        (None, _, Some(_)) => "Extra",
        (None, _, None) => "Not from the project",
        (_, None, _) => "Missing",
        _ => "Changed",
    };
    let job = change.job();
    let place = match job.input.host_path() {
        Some(path) => path.into(),
        None => comparison.entry(change).declared.to_string(),
    };
    let story = comparison
        .story(change)
        .into_iter()
        .map(|line| format!("  {line}"));
    std::iter::once(format!("{kind}: {}, in {place}", job.label()))
        .chain(story)
        .collect()
}
