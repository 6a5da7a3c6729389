//! The review report as one page that needs nothing else. What is broken is plain HTML; a script draws the jobs from data.

mod data;
mod week;

use super::terminal::clean;
use super::{Outcome, code_and_prose};
use crate::answer::review::Review;
use crate::answer::review::digest::{Task, notes_by_rule, title};
use crate::text::prose::counted;
use std::io::{self, Write};

/// The script shows the others with their jobs.
const TASKS_SHOWN: usize = 50;
const TASKS_OPEN: usize = 6;
const JOBS_NAMED: usize = 3;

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
        .map(|(is_code, text)| {
            if is_code {
                format!("<code>{}</code>", escaped(text))
            } else {
                escaped(text)
            }
        })
        .collect()
}

pub fn write(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let anchors = data::anchors(outcome, review);
    write!(
        out,
        "{}<style>\n{}</style>\n</head>\n<body>\n",
        include_str!("head.html"),
        include_str!("page.css")
    )?;
    writeln!(
        out,
        "<header><h1>Scheduled-job review</h1><p>{}</p></header>\n<main>",
        escaped(&outcome.summary())
    )?;
    tasks(out, outcome, review, &anchors)?;
    write!(out, "{}", include_str!("jobs.html"))?;
    advice(out, outcome)?;
    writeln!(out, "<section><h2>Assumptions</h2><ul>")?;
    outcome
        .remarks
        .iter()
        .chain(&review.assumptions)
        .try_for_each(|line| writeln!(out, "<li>{}</li>", sentence(line)))?;
    outcome.skipped().try_for_each(|skipped| {
        writeln!(
            out,
            "<li>Skipped <code>{}</code>: {}.</li>",
            escaped(&skipped.path),
            sentence(skipped.reason.as_str())
        )
    })?;
    // With no `<` in the data, nothing in it can end its element.
    let data = data::of(outcome, review, &anchors)
        .to_string()
        .replace('<', r"\u003c");
    writeln!(
        out,
        "</ul></section>\n</main>\n<script id=\"data\" type=\"application/json\">{data}</script>"
    )?;
    writeln!(
        out,
        "<script>\n{}{}</script>\n</body>\n</html>",
        include_str!("runbook.js"),
        include_str!("page.js")
    )
}

fn tasks(
    out: &mut dyn Write,
    outcome: &Outcome,
    review: &Review,
    anchors: &[String],
) -> io::Result<()> {
    let item = |Task {
                    finding,
                    jobs,
                    dead,
                }: &Task| {
        let links = jobs.iter().take(JOBS_NAMED).map(|job| {
            format!(
                "<a href=\"#job={}\">{}</a>",
                anchors[*job],
                escaped(&title(review.jobs[*job].job))
            )
        });
        let more = (jobs.len() > JOBS_NAMED).then(|| {
            format!(
                "<a href=\"#q={}\">and {}</a>",
                finding.rule,
                counted(jobs.len() - JOBS_NAMED, "more job")
            )
        });
        format!(
            "<li class=\"finding {0}\"><p><b>{1}</b> {2} <small>{3}</small></p><p>{4}</p><p class=\"dim\">{5}</p></li>\n",
            finding.severity.name(),
            if *dead > 0 {
                "does not run"
            } else {
                finding.severity.name()
            },
            Vec::from_iter(links.chain(more)).join(", "),
            escaped(&outcome.positions.locate(finding.span).to_string()),
            sentence(&finding.detail.message),
            sentence(finding.detail.help.as_deref().unwrap_or_default()),
        )
    };
    let all = review.tasks(outcome.findings());
    let items = |tasks: &[Task]| String::from_iter(tasks.iter().map(item));
    let (open, folded) = all[..all.len().min(TASKS_SHOWN)].split_at(all.len().min(TASKS_OPEN));
    writeln!(
        out,
        "<section id=\"first\"><h2>Fix first</h2>{}<ol>\n{}</ol>",
        if all.is_empty() {
            format!("<p>{}</p>", review.without_tasks())
        } else {
            String::new()
        },
        items(open)
    )?;
    if !folded.is_empty() {
        let rest = if all.len() > TASKS_SHOWN {
            "<p><a href=\"#show=faulty\">The others are with their jobs.</a></p>"
        } else {
            ""
        };
        writeln!(
            out,
            "<details><summary>{} more</summary><ol>\n{}</ol>{rest}</details>",
            all.len() - open.len(),
            items(folded)
        )?;
    }
    writeln!(out, "</section>")
}

fn advice(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let item = |(rule, notes): (&str, Vec<_>)| {
        let summary = crate::check::rules::named(rule)
            .map(|rule| rule.documentation().summary)
            .unwrap_or_default();
        format!(
            "<li><a href=\"#q={rule}\">{rule}</a>, {}: {}</li>\n",
            counted(notes.len(), "note"),
            sentence(&summary)
        )
    };
    let items = String::from_iter(notes_by_rule(outcome.findings()).into_iter().map(item));
    if items.is_empty() {
        Ok(())
    } else {
        writeln!(out, "<section><h2>Advice</h2><ul>\n{items}</ul></section>")
    }
}
