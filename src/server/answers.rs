//! What the editor is told about one open document.

use super::positions::{location, offset, position, range};
use super::protocol::*;
use crate::check::analysis::Analysis;
use crate::model::{Context, FileId, Finding, Job, Span};
use crate::report::markup::{code, sentence};
use crate::text::{FileTree, prose};
use std::collections::{BTreeMap, BTreeSet};

const RUNS_SHOWN: usize = 3;
/// A line that feeds many jobs speaks of this many.
const JOBS_SHOWN: usize = 5;
const RELATED_SHOWN: usize = 20;
const MOST_DIAGNOSTICS: usize = 2_000;

struct Schedule {
    /// Everywhere that a part of it is written or used.
    places: Vec<Span>,
    words: String,
    description: String,
}

/// What one analysis leaves for the requests that follow.
#[derive(Default)]
pub struct Insight {
    findings: Vec<Finding>,
    schedules: Vec<Schedule>,
    /// From a template to its value, and from a command to its script.
    links: Vec<(Span, Span)>,
}

pub struct Open<'s> {
    pub tree: &'s FileTree,
    pub file: FileId,
    pub insight: &'s Insight,
}

fn description(job: &Job, now: i64) -> String {
    let mut lines = vec![format!(
        "{}: {}, in {}\n",
        code(job.label()),
        sentence(&job.in_words()),
        sentence(job.zone_name().unwrap_or("the host's zone"))
    )];
    lines.extend(
        job.fate
            .reason()
            .map(|reason| format!("It does not run: {}", sentence(reason))),
    );
    let runs = std::iter::successors(job.next(now), |(at, _)| job.next(*at)).take(RUNS_SHOWN);
    lines.extend(runs.map(|(at, timing)| {
        format!(
            "- {}",
            if job.zone_name().is_some() {
                timing.zone.moment(at)
            } else {
                crate::schedule::civil::moment(at)
            }
        )
    }));
    lines.join("\n")
}

impl Insight {
    pub fn of(context: Context, analysis: Analysis) -> Insight {
        let tree = context.tree;
        let mut insight = Insight {
            findings: analysis.findings,
            ..Insight::default()
        };
        for job in &analysis.jobs {
            let written = Vec::from_iter(
                job.triggers
                    .iter()
                    .flat_map(|trigger| tree.all_written(trigger.text.span)),
            );
            let places = written
                .iter()
                .flat_map(|place| [Some(place.span), place.via])
                .flatten()
                .collect();
            insight.schedules.push(Schedule {
                places,
                words: job.in_words(),
                description: description(job, context.settings.now),
            });
            let of_command = job
                .work
                .written
                .into_iter()
                .flat_map(|command| tree.all_written(command.span));
            insight.links.extend(
                written
                    .into_iter()
                    .chain(of_command)
                    .filter_map(|place| Some((place.via?, place.span))),
            );
            let calls = job.work.scripts.iter().filter_map(|script| {
                Some((
                    tree.written(*script.chain.last()?).span,
                    Span::new(script.written, 0..0),
                ))
            });
            insight.links.extend(calls);
        }
        insight
    }
}

impl Open<'_> {
    fn text(&self) -> &str {
        &self.tree.source(self.file).text
    }

    fn point(&self, position: Position) -> Span {
        let at = offset(self.text(), position);
        Span {
            file: self.file,
            start: at,
            end: at,
        }
    }

    fn span(&self, range: Range) -> Span {
        self.point(range.start).to(self.point(range.end))
    }

    /// The findings here. One whose value lies elsewhere shows at the template that uses it too.
    fn findings(&self) -> impl Iterator<Item = (&Finding, Span)> {
        let place = |finding: &Finding| {
            [Some(finding.span), finding.via]
                .into_iter()
                .flatten()
                .find(|span| span.file == self.file)
        };
        self.insight
            .findings
            .iter()
            .filter_map(move |finding| Some((finding, place(finding)?)))
            .take(MOST_DIAGNOSTICS)
    }
}

pub fn diagnostic(tree: &FileTree, finding: &Finding, span: Span) -> Diagnostic {
    let others = finding
        .detail
        .related
        .iter()
        .map(|(span, role)| (*span, role.as_str()))
        .chain([(finding.span, "the value")])
        .filter(|(other, _)| *other != span);
    let related = others.take(RELATED_SHOWN).map(|(span, role)| Related {
        location: location(tree, span),
        message: role.into(),
    });
    Diagnostic {
        range: range(tree, span),
        severity: 3 - finding.severity as u8,
        source: "cronlint",
        code: finding.rule,
        message: crate::report::message_with_help(finding),
        related_information: related.collect(),
    }
}

pub fn diagnostics(open: &Open) -> Vec<Diagnostic> {
    open.findings()
        .map(|(finding, span)| diagnostic(open.tree, finding, span))
        .collect()
}

pub fn hover(open: &Open, position: Position) -> Option<Hover> {
    let point = open.point(position);
    let here = open
        .insight
        .schedules
        .iter()
        .filter(|schedule| schedule.places.iter().any(|place| place.holds(point)));
    let texts = Vec::from_iter(
        here.take(JOBS_SHOWN)
            .map(|schedule| schedule.description.as_str()),
    );
    if texts.is_empty() {
        return None;
    }
    Some(Hover {
        contents: Markup {
            kind: "markdown",
            value: texts.join("\n\n"),
        },
    })
}

pub fn inlay_hints(open: &Open, range: Range) -> Vec<InlayHint> {
    let shown = open.span(range);
    let line_end = |place: &Span| open.tree.source(open.file).lines_around(place.before()).end;
    let mut by_line = BTreeMap::new();
    for schedule in &open.insight.schedules {
        let places = schedule.places.iter().filter(|place| shown.holds(**place));
        if let Some(end) = places.map(line_end).max() {
            by_line.entry(end).or_insert(schedule);
        }
    }
    let hint = |(end, schedule): (u32, &Schedule)| {
        let has_return = open.text()[..end as usize].ends_with('\r');
        InlayHint {
            position: position(open.text(), end - u32::from(has_return)),
            label: prose::excerpt(&schedule.words).to_string(),
            padding_left: true,
        }
    };
    by_line
        .into_iter()
        .take(MOST_DIAGNOSTICS)
        .map(hint)
        .collect()
}

pub fn definition(open: &Open, position: Position) -> Vec<Location> {
    let point = open.point(position);
    let links = open
        .insight
        .links
        .iter()
        .filter(|(from, _)| from.holds(point));
    let targets = BTreeSet::from_iter(links.map(|(_, to)| *to));
    targets
        .into_iter()
        .map(|span| location(open.tree, span))
        .collect()
}

/// The findings that a range of the document touches, each with where it shows.
pub fn findings_in_range(open: &Open, range: Range) -> Vec<(Finding, Span)> {
    let asked = open.span(range);
    let lines = open.tree.source(open.file).lines_around(asked);
    let touched = open
        .findings()
        .filter(|(_, span)| lines.holds(*span) || span.holds(asked));
    touched
        .map(|(finding, span)| (finding.clone(), span))
        .collect()
}
