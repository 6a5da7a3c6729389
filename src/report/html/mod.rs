//! The review report as one page that needs nothing else. What is broken is plain HTML; a script draws the jobs from data.

mod data;

use super::terminal::clean;
use super::{Outcome, code_and_prose};
use crate::answer::review::digest::{Task, notes_by_rule};
use crate::answer::review::{Record, Review};
use crate::answer::status::Evidence;
use crate::text::prose::counted;
use std::io::{self, Write};

/// The script shows the others with their jobs.
const TASKS_SHOWN: usize = 50;
const TASKS_OPEN: usize = 6;
const STRUCK_SHOWN: usize = 10;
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
    let links = Links {
        review,
        anchors: &anchors,
    };
    tasks(out, outcome, &links)?;
    clock_changes(out, &links)?;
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
        "<script>\n{}{}{}</script>\n</body>\n</html>",
        include_str!("runbook.js"),
        include_str!("timetable.js"),
        include_str!("page.js")
    )
}

/// The jobs as links.
struct Links<'l> {
    review: &'l Review<'l>,
    anchors: &'l [String],
}

impl Links<'_> {
    fn to(&self, job: usize) -> String {
        format!(
            "<a href=\"#job={}\">{}</a>",
            self.anchors[job],
            escaped(&self.review.jobs[job].name)
        )
    }
}

fn item(tone: &str, title: &str, subject: &str, paragraphs: [&str; 2]) -> String {
    let [first, second] = paragraphs;
    format!(
        "<li class=\"finding {tone}\"><p><b>{title}</b> {subject}</p><p>{first}</p><p class=\"dim\">{second}</p></li>\n"
    )
}

fn task(outcome: &Outcome, links: &Links, task: &Task) -> String {
    let finding = task.finding;
    let mut named = Vec::from_iter(task.jobs.iter().take(JOBS_NAMED).map(|job| links.to(*job)));
    if task.jobs.len() > JOBS_NAMED {
        let more = counted(task.jobs.len() - JOBS_NAMED, "more job");
        named.push(format!("<a href=\"#q={}\">and {more}</a>", finding.rule));
    }
    let place = escaped(&outcome.positions.locate(finding.span).to_string());
    let subject = format!("{} <small>{place}</small>", named.join(", "));
    let help = sentence(finding.detail.help.as_deref().unwrap_or_default());
    item(
        finding.severity.name(),
        task.weight(),
        &subject,
        [&sentence(&finding.detail.message), &help],
    )
}

fn trouble(links: &Links, job: usize, record: &Record) -> String {
    let status = &record.status;
    let cause = status
        .evidence
        .first()
        .map(Evidence::sentence)
        .unwrap_or_default();
    let step = sentence(status.next_step.as_deref().unwrap_or_default());
    item(
        "error",
        status.health.name(),
        &links.to(job),
        [&escaped(&cause), &step],
    )
}

fn tasks(out: &mut dyn Write, outcome: &Outcome, links: &Links) -> io::Result<()> {
    let review = links.review;
    let tasks = review.tasks(outcome.findings());
    let count = review.troubled().count() + tasks.len();
    let troubles = review
        .troubled()
        .map(|(job, record)| trouble(links, job, record));
    let mut items = troubles
        .chain(tasks.iter().map(|each| task(outcome, links, each)))
        .take(TASKS_SHOWN);
    writeln!(out, "<section id=\"first\"><h2>Fix first</h2>")?;
    for remark in review.besides(&tasks) {
        writeln!(out, "<p>{remark}</p>")?;
    }
    writeln!(
        out,
        "<ol>\n{}</ol>",
        String::from_iter(items.by_ref().take(TASKS_OPEN))
    )?;
    if count > TASKS_OPEN {
        writeln!(
            out,
            "<details><summary>{} more</summary><ol>\n{}</ol>",
            count - TASKS_OPEN,
            String::from_iter(items)
        )?;
        if count > TASKS_SHOWN {
            writeln!(
                out,
                "<p><a href=\"#show=faulty\">The others are with their jobs.</a></p>"
            )?;
        }
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</section>")
}

fn clock_changes(out: &mut dyn Write, links: &Links) -> io::Result<()> {
    let changes = &links.review.clock_changes;
    writeln!(out, "<section id=\"clock\"><h2>Next clock change</h2>")?;
    if changes.is_empty() {
        writeln!(
            out,
            "<p>None within a year, in any zone that a running job is known to have.</p>"
        )?;
    }
    for change in changes {
        writeln!(out, "<p>{}</p><ul>", escaped(&change.in_words()))?;
        for struck in change.struck.iter().take(STRUCK_SHOWN) {
            writeln!(
                out,
                "<li><b>{}</b> {}: {}</li>",
                struck.fate,
                links.to(struck.job),
                struck.what
            )?;
        }
        if change.struck.len() > STRUCK_SHOWN {
            let more = counted(change.struck.len() - STRUCK_SHOWN, "more job");
            writeln!(out, "<li><a href=\"#show=clock\">and {more}</a></li>")?;
        }
        writeln!(out, "</ul>")?;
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
