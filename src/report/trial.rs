//! What `try` is about to do, and how it went.

use super::job_entry::JobEntry;
use super::{Outcome, terminal};
use crate::answer::filter::full_name;
use crate::answer::trial::{Ending, Proposal};
use crate::model::Job;
use serde_json::{Map, Value, json};
use std::io::{self, Write};

pub fn proposal(
    out: &mut dyn Write,
    outcome: &Outcome,
    job: &Job,
    proposal: &Proposal,
) -> io::Result<()> {
    let place = outcome.positions.locate(job.declared());
    terminal::lines(
        out,
        "",
        [format!("{}, from {place}", full_name(outcome.context, job))],
    )?;
    let variables = proposal
        .environment
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    let labels = std::iter::once("environment").chain(std::iter::repeat(""));
    let rows = proposal.facts.iter().cloned().chain(labels.zip(variables));
    // No table, which would cut a long command short.
    terminal::lines(
        out,
        "  ",
        rows.map(|(label, value)| format!("{label:13}{value}")),
    )
}

pub fn ending(out: &mut dyn Write, ending: &Ending) -> io::Result<()> {
    writeln!(out)?;
    terminal::lines(out, "  | ", ending.output.lines())?;
    let seconds = ending.seconds;
    let verdict = match ending.exit_code {
        Some(0) => format!("It succeeded in {seconds:.1} s."),
        Some(code) => format!("It failed with status {code} after {seconds:.1} s."),
        None => format!("It did not succeed within {seconds:.1} s."),
    };
    writeln!(out, "{}{verdict}{:#}", terminal::BOLD, terminal::BOLD)?;
    terminal::lines(out, "", &ending.remarks)
}

/// Without an ending, nothing was run.
pub fn json<'a>(
    outcome: &Outcome<'a>,
    job: &'a Job<'a>,
    proposal: &Proposal,
    ending: Option<&Ending>,
) -> Value {
    let facts = proposal
        .facts
        .iter()
        .map(|(label, value)| ((*label).to_owned(), json!(value)));
    let variables = proposal
        .environment
        .iter()
        .map(|(name, value)| (name.clone(), json!(value)));
    json!({
        "version": super::json::VERSION,
        "job": JobEntry::of(outcome, job),
        "plan": Map::from_iter(facts),
        "environment": Map::from_iter(variables),
        "exit_code": ending.and_then(|ending| ending.exit_code),
        "seconds": ending.map(|ending| ending.seconds),
        "output": ending.map(|ending| &ending.output),
        "remarks": ending.map_or(&[][..], |ending| &ending.remarks),
    })
}
