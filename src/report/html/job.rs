//! One job's review on the page.

use super::{escaped, sentence};
use crate::answer::review::{Change, JobReview, Verdict};
use crate::model::{Finding, Job, Span};
use crate::report::{Outcome, diff, safety};
use crate::text::prose;
use std::io::{self, Write};

/// How many characters are shown before, in and after a span.
const CONTEXT: usize = 160;

pub fn link(index: usize, job: &Job) -> String {
    format!("<a href=\"#job-{}\">{}</a>", index + 1, escaped(&prose::excerpt(job.label())))
}

pub fn badge(verdict: Verdict) -> String {
    format!("<span class=\"badge {}\">{}</span>", verdict.name().replace(' ', "-"), verdict.name())
}

pub fn write(out: &mut dyn Write, outcome: &Outcome, index: usize, review: &JobReview) -> io::Result<()> {
    let (name, place) =
        (escaped(&prose::excerpt(review.job.label())), escaped(&outcome.positions.locate(review.job.span).to_string()));
    let worst = review.worst().map(|worst| badge(Verdict::Finding(worst))).unwrap_or_default();
    writeln!(out, "<details id=\"job-{}\"><summary><b>{name}</b> <small>{place}</small> {worst}</summary>", index + 1)?;
    for check in &review.checks {
        write!(out, "<h3>{} {}</h3><dl>", check.heading.titles().0, badge(check.verdict))?;
        for fact in &check.facts {
            let text =
                if fact.verbatim { format!("<code>{}</code>", escaped(&fact.text)) } else { sentence(&fact.text) };
            write!(out, "<dt>{}</dt><dd>{text}</dd>", fact.label)?;
        }
        writeln!(out, "</dl>")?;
        findings(out, outcome, &check.findings)?;
    }
    writeln!(
        out,
        "<h3>Changes</h3>{}",
        if review.changes.is_empty() { "<p class=\"dim\">None proposed.</p>" } else { "" }
    )?;
    changes(out, outcome, &review.changes)?;
    writeln!(
        out,
        "<h3>Verify</h3><pre>{}</pre></details>",
        Vec::from_iter(review.verify.iter().map(|line| escaped(line))).join("\n")
    )
}

pub fn findings(out: &mut dyn Write, outcome: &Outcome, findings: &[&Finding]) -> io::Result<()> {
    findings.iter().try_for_each(|finding| {
        let (severity, place) = (finding.severity.name(), escaped(&outcome.positions.locate(finding.span).to_string()));
        write!(
            out,
            "<div class=\"finding {severity}\"><p><b>{severity}[{}]</b> <small>{place}</small></p>",
            finding.rule
        )?;
        let help = finding.detail.help.as_ref().map(|help| format!("<p>Help: {}</p>", sentence(help)));
        writeln!(
            out,
            "<p>{}</p>{}{}</div>",
            sentence(&finding.detail.message),
            marked(outcome, finding.span),
            help.unwrap_or_default()
        )
    })
}

/// The span's first line, with the span marked.
fn marked(outcome: &Outcome, span: Span) -> String {
    let (run, line) = (outcome.context, outcome.context.source(span.file).lines_around(span.before()));
    let (start, end) = (span.start.clamp(line.start, line.end), span.end.clamp(line.start, line.end));
    let [before, inside, after] =
        [(line.start, start), (start, end), (end, line.end)].map(|(start, end)| run.slice(Span { start, end, ..span }));
    if line.start == line.end {
        return String::new();
    }
    let after = prose::shortened(after.trim_end_matches('\r'), CONTEXT);
    format!(
        "<pre>{}<mark>{}</mark>{}</pre>",
        escaped(&prose::tail(before, CONTEXT)),
        escaped(&prose::shortened(inside, CONTEXT)),
        escaped(&after)
    )
}

pub fn changes(out: &mut dyn Write, outcome: &Outcome, changes: &[Change]) -> io::Result<()> {
    changes.iter().try_for_each(|change| {
        let line = |(mark, text): (char, &str)| {
            let element = match mark {
                '-' => "del",
                '+' => "ins",
                _ => "span",
            };
            format!("<{element}>{}</{element}>", escaped(text))
        };
        let (place, lines) = (
            escaped(&outcome.positions.locate(change.span).to_string()),
            diff::marked_lines(&change.before, &change.after),
        );
        writeln!(
            out,
            "<p>For <code>{}</code> at {place} ({}):</p><pre class=\"diff\">{}</pre>",
            change.rule,
            safety(change.safe),
            String::from_iter(lines.into_iter().map(line))
        )
    })
}
