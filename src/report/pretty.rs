//! Findings for a person at a terminal.

use super::snippet::{Card, Excerpt};
use super::terminal::{self, BOLD, DIM, clean};
use super::{Outcome, short};
use crate::check::NOTES_SHOWN;
use crate::model::{Finding, Severity};
use crate::text::prose::counted;
use std::collections::BTreeMap;
use std::io::{self, Write};

const RELATED_SHOWN: usize = 3;
const SKIPPED_SHOWN: usize = 10;
/// Further findings in one file get one line each.
const DRAWN_PER_FILE: usize = 200;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub verbose: bool,
    pub quiet: bool,
    pub colored: bool,
}

pub fn write(out: &mut dyn Write, outcome: &Outcome, options: Options) -> io::Result<()> {
    let mut notes = BTreeMap::<_, usize>::new();
    let mut hidden = BTreeMap::from_iter(outcome.analysis.unworded.iter().copied());
    let is_shown = |finding: &&Finding| {
        let seen = notes.entry(finding.rule).or_default();
        *seen += usize::from(finding.severity == Severity::Note);
        let is_shown = options.verbose || finding.severity > Severity::Note || *seen <= NOTES_SHOWN;
        if !is_shown {
            *hidden.entry(finding.rule).or_default() += 1;
        }
        is_shown
    };
    let shown: Vec<_> = outcome.findings().iter().filter(is_shown).collect();
    for findings in shown.chunk_by(|a, b| a.span.file == b.span.file) {
        let cards: Vec<_> = findings
            .iter()
            .take(DRAWN_PER_FILE)
            .map(|finding| card(outcome, finding))
            .collect();
        let spans = cards.iter().flat_map(|card| {
            card.related
                .iter()
                .map(|(span, _)| *span)
                .chain([card.span])
        });
        let source = outcome.context.source(findings[0].span.file);
        let excerpt = Excerpt::new(source, spans, |line| outcome.context.blanked_slice(line));
        for (index, finding) in findings.iter().enumerate() {
            let has_source = !outcome.context.source(finding.span.file).text.is_empty();
            let card = if has_source { cards.get(index) } else { None };
            if !card.map_or(Ok(false), |card| excerpt.draw(out, card, options.colored))? {
                short::finding(out, outcome, finding)?;
                terminal::lines(out, "  help: ", card.and(finding.detail.help.as_ref()))?;
            }
            if index < DRAWN_PER_FILE || index + 1 == findings.len() {
                writeln!(out)?;
            }
        }
    }
    for (rule, count) in &hidden {
        writeln!(
            out,
            "{DIM}{} of {rule} not shown; -v shows all.{DIM:#}",
            counted(*count, "more note")
        )?;
    }
    if options.quiet {
        Ok(())
    } else {
        footer(out, outcome, options.verbose)
    }
}

fn card<'a>(outcome: &Outcome, finding: &'a Finding) -> Card<'a> {
    let all = &finding.detail.related;
    let (near, far): (Vec<_>, Vec<_>) = all
        .iter()
        .take(RELATED_SHOWN)
        .partition(|(span, _)| span.file == finding.span.file);
    let mut notes: Vec<_> = far
        .iter()
        .map(|(span, text)| {
            let source = outcome.context.source(span.file);
            let line = outcome
                .context
                .masked_slice(source.lines_around(span.before()));
            format!(
                "{text}, {}: {}",
                outcome.positions.locate(*span),
                crate::text::prose::shortened(line.trim(), 80)
            )
        })
        .collect();
    if all.len() > RELATED_SHOWN {
        notes.push(format!(
            "`--format json` lists {}",
            counted(all.len() - RELATED_SHOWN, "more place")
        ));
    }
    let names_its_hosts = outcome.context.tree.listing.is_fleet;
    if !finding.targets.is_empty() && !names_its_hosts {
        let more = (finding.targets.len() > RELATED_SHOWN)
            .then(|| format!("{} more", finding.targets.len() - RELATED_SHOWN));
        let named = finding
            .targets
            .iter()
            .take(RELATED_SHOWN)
            .map(|target| target.to_string());
        notes.push(format!(
            "deployed to {}",
            crate::text::prose::and_list(named.chain(more))
        ));
    }
    Card {
        severity: finding.severity,
        code: finding.rule,
        message: &finding.detail.message,
        span: finding.span,
        related: near
            .iter()
            .map(|(span, text)| (*span, text.as_str()))
            .collect(),
        help: finding.detail.help.as_deref(),
        notes,
    }
}

fn skips_and_remarks(out: &mut dyn Write, outcome: &Outcome, verbose: bool) -> io::Result<()> {
    let skipped = &outcome.analysis.skipped;
    let shown = if verbose {
        skipped.len()
    } else {
        SKIPPED_SHOWN.min(skipped.len())
    };
    for skipped in &skipped[..shown] {
        writeln!(out, "{DIM}{}{DIM:#}", clean(&skipped.to_string()))?;
    }
    if shown < skipped.len() {
        writeln!(
            out,
            "{DIM}{} skipped; -v names all.{DIM:#}",
            counted(skipped.len() - shown, "more file")
        )?;
    }
    terminal::lines(out, "", &outcome.remarks)
}

/// The last lines of a report that judges nothing.
pub fn inventory(out: &mut dyn Write, outcome: &Outcome, verbose: bool) -> io::Result<()> {
    skips_and_remarks(out, outcome, verbose)?;
    writeln!(
        out,
        "Found {} in {}.",
        counted(outcome.analysis.job_count, "job"),
        counted(outcome.analysis.judged.len(), "file")
    )
}

/// What was skipped, detected and counted.
pub fn footer(out: &mut dyn Write, outcome: &Outcome, verbose: bool) -> io::Result<()> {
    skips_and_remarks(out, outcome, verbose)?;
    writeln!(out, "{BOLD}{}{BOLD:#}", outcome.summary())?;
    let serious = outcome
        .findings()
        .iter()
        .filter(|finding| finding.severity > Severity::Note);
    // Trying them would double the time of a run, so some may yet be refused.
    let fixes = serious
        .filter_map(|finding| finding.detail.fix.as_ref())
        .filter(|fix| !fix.is_unasked_advice);
    let (safe, others): (Vec<_>, Vec<_>) = fixes.partition(|fix| fix.safe);
    let findings = |count: usize| counted(count, "finding");
    match (safe.len(), others.len()) {
        (0, 0) => Ok(()),
        (safe, 0) => writeln!(out, "`--fix` may repair {}.", findings(safe)),
        (0, others) => writeln!(
            out,
            "`--diff --unsafe-fixes` may propose a repair for {}.",
            findings(others)
        ),
        (safe, others) => {
            writeln!(
                out,
                "`--fix` may repair {}, and `--diff --unsafe-fixes` {others} more.",
                findings(safe)
            )
        }
    }
}
