//! The review report as one page that needs nothing else.

mod charts;
mod job;

use super::terminal::clean;
use super::{Outcome, code_and_prose};
use crate::answer::fleet::overview::Overview;
use crate::answer::review::{Heading, Review};
use crate::model::Severity;
use crate::schedule::words;
use crate::text::prose::{self, number};
use charts::Timeline;
use std::collections::BTreeMap;
use std::io::{self, Write};

const AFFECTED_SHOWN: usize = 12;

/// Text for HTML or XML, in an element or a quoted attribute.
pub fn escaped(text: &str) -> String {
    clean(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// A sentence in which backticks mark code.
fn sentence(text: &str) -> String {
    code_and_prose(text)
        .map(|(is_code, text)| if is_code { format!("<code>{}</code>", escaped(text)) } else { escaped(text) })
        .collect()
}

pub fn write(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let settings = outcome.context.settings;
    let overview = Overview::of(&outcome.analysis.members, settings.now, settings.zones.utc());
    let timeline = Timeline::of(review, settings.now, &overview.zone);
    write!(out, "{}<style>\n{}</style>\n</head>\n<body>\n", include_str!("head.html"), include_str!("page.css"))?;
    writeln!(out, "<header><h1>Scheduled-job review</h1><p>{}</p></header>\n<main>", escaped(&outcome.summary()))?;
    if !review.jobs.is_empty() {
        figures(out, review, &overview)?;
        writeln!(out, "<div class=\"charts\">")?;
        charts::heat_map(out, &overview)?;
        writeln!(out, "<div>")?;
        timeline.write(out)?;
        clock_changes(out, outcome, review)?;
        writeln!(out, "</div></div>")?;
        table(out, outcome, review, &timeline)?;
    }
    if !review.other_findings.is_empty() {
        writeln!(out, "<section><h2>Findings outside any job</h2>")?;
        job::findings(out, outcome, &review.other_findings)?;
        job::changes(out, outcome, &review.other_changes)?;
        writeln!(out, "</section>")?;
    }
    writeln!(out, "<section><h2>Assumptions</h2><ul>")?;
    outcome
        .remarks
        .iter()
        .chain(&review.assumptions)
        .try_for_each(|line| writeln!(out, "<li>{}</li>", sentence(line)))?;
    outcome.skipped().try_for_each(|skipped| {
        writeln!(out, "<li>Skipped <code>{}</code>: {}.</li>", escaped(&skipped.path), sentence(&skipped.reason))
    })?;
    writeln!(out, "</ul></section>")?;
    if !review.jobs.is_empty() {
        writeln!(out, "<section id=\"reviews\"><h2>Reviews</h2>")?;
        review.jobs.iter().enumerate().try_for_each(|(index, each)| job::write(out, outcome, index, each))?;
        write!(out, "</section>\n<script>\n{}</script>\n", include_str!("page.js"))?;
    }
    writeln!(out, "</main>\n</body>\n</html>")
}

fn figures(out: &mut dyn Write, review: &Review, overview: &Overview) -> io::Result<()> {
    let with = |severity: Severity| review.jobs.iter().filter(|job| job.worst() == Some(severity)).count();
    let (errors, warnings) = (with(Severity::Error), with(Severity::Warning));
    let peak = overview.peak.map_or("starts in the worst second".into(), |(_, at)| {
        format!("in the worst second, {}", overview.zone.moment(at))
    });
    let figures = [
        ("", number(review.jobs.len()), "jobs".into()),
        (if errors > 0 { "error" } else { "" }, number(errors), "with an error".into()),
        (if warnings > 0 { "warning" } else { "" }, number(warnings), "more with a warning".into()),
        ("", prose::decimal(overview.starts_per_day), "starts per day".into()),
        ("", number(overview.peak.map_or(0, |(starts, _)| starts)), peak),
    ];
    let figures = figures.map(|(class, value, label): (_, _, String)| {
        format!("<li><b class=\"{class}\">{value}</b>{}</li>", escaped(&label))
    });
    writeln!(out, "<ul class=\"figures\">{}</ul>", figures.concat())
}

fn clock_changes(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let (now, mut changes) = (outcome.context.settings.now, BTreeMap::<_, (String, Vec<_>)>::new());
    for (index, job) in review.jobs.iter().map(|review| review.job).enumerate().filter(|(_, job)| job.is_active()) {
        for (_, timing, _) in job.patterns() {
            for change in timing.zone.coming_changes(now) {
                let (_, affected) = changes
                    .entry((change.at, &timing.zone.name))
                    .or_insert_with(|| (words::clock_change(change), Vec::new()));
                // A job that runs every hour keeps its rhythm, and one that runs once in a repeated hour loses nothing.
                let keeps_rhythm = timing.pattern().is_some_and(|pattern| {
                    pattern.hours == crate::schedule::pattern::ALL_HOURS && timing.schedule.wildcard
                });
                let effect = timing
                    .effect(change)
                    .filter(|effect| !keeps_rhythm && effect.outcome != crate::schedule::timing::Outcome::Once);
                affected.extend(effect.map(|effect| (index, job, effect)));
            }
        }
    }
    writeln!(out, "<section><h2>Next clock changes</h2>")?;
    if changes.is_empty() {
        writeln!(out, "<p class=\"dim\">None within a year in the zones that are known.</p>")?;
    }
    for ((_, zone), (when, affected)) in &changes {
        writeln!(out, "<h3>{}: {when}</h3><ul>", escaped(zone))?;
        for (index, job, effect) in affected.iter().take(AFFECTED_SHOWN) {
            writeln!(out, "<li>{}: {}</li>", job::link(*index, job), escaped(&words::effect(effect)))?;
        }
        match affected.len() {
            0 => writeln!(out, "<li class=\"dim\">No fixed-time run is lost, moved or doubled.</li>")?,
            1..=AFFECTED_SHOWN => {}
            count => writeln!(
                out,
                "<li class=\"dim\">and {}; each review has its dates</li>",
                prose::counted(count - AFFECTED_SHOWN, "more job")
            )?,
        }
        writeln!(out, "</ul>")?;
    }
    writeln!(out, "</section>")
}

fn table(out: &mut dyn Write, outcome: &Outcome, review: &Review, timeline: &Timeline) -> io::Result<()> {
    let columns = Heading::ALL
        .map(|heading| format!("<th scope=\"col\" title=\"{}\">{}</th>", heading.titles().0, heading.titles().1));
    write!(out, "<section><h2>Jobs, worst first</h2>\n{}", include_str!("filter.html"))?;
    writeln!(out, "<div class=\"wide\"><table><thead><tr><th scope=\"col\">Job</th><th scope=\"col\">Schedule</th>")?;
    writeln!(out, "<th scope=\"col\">Next 24 hours</th>{}</tr></thead><tbody id=\"rows\">", columns.concat())?;
    for (index, each) in review.jobs.iter().enumerate() {
        let (job, place) = (each.job, escaped(&outcome.positions.locate(each.job.span).to_string()));
        let rules: Vec<_> = each.checks.iter().flat_map(|check| &check.findings).map(|finding| finding.rule).collect();
        let (level, zone) = (each.worst().map_or(0, |worst| worst as u8 + 1), job.zone_name().unwrap_or("host's zone"));
        write!(
            out,
            "<tr data-level=\"{level}\" data-rules=\"{}\"><td>{} <small>{place}</small></td>",
            rules.join(" "),
            job::link(index, job)
        )?;
        write!(
            out,
            "<td><code>{}</code> <small>{}, {}</small></td><td>{}</td>",
            escaped(&prose::excerpt(&job.schedule())),
            job.scheduler_name(),
            escaped(zone),
            timeline.lane(index)
        )?;
        each.checks.iter().try_for_each(|check| write!(out, "<td>{}</td>", job::badge(check.verdict)))?;
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div></section>")
}
