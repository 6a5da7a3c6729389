//! The review report as Markdown, for a pull request or a post-mortem.

use super::terminal::clean;
use super::{Outcome, code_and_prose};
use crate::answer::review::digest::{Task, notes_by_rule, title};
use crate::answer::review::{Change, Fact, Heading, JobReview, Review, Verdict};
use crate::model::{Finding, Severity};
use crate::text::prose::{capitalized, counted};
use std::io::{self, Write};

/// The list at the top has the faults of the others.
const RUNBOOKS_SHOWN: usize = 10;

/// One more backtick than the longest run of them in `text`.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(at_least, usize::max),
    )
}

pub fn code(text: &str) -> String {
    let text = clean(text);
    let fence = fence(&text, 1);
    let pad = if text.contains('`') || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A sentence in which backticks mark code. Nothing else in it is markup.
pub fn sentence(text: &str) -> String {
    let escaped = |text: &str| {
        text.chars()
            .flat_map(|c| {
                "\\`*_[]<>&|~$"
                    .contains(c)
                    .then_some('\\')
                    .into_iter()
                    .chain([c])
            })
            .collect()
    };
    code_and_prose(&clean(text))
        .map(|(is_code, text)| if is_code { code(text) } else { escaped(text) })
        .collect()
}

fn block(
    out: &mut dyn Write,
    language: &str,
    lines: impl Iterator<Item = String>,
) -> io::Result<()> {
    let text: String = lines.map(|line| format!("{}\n", clean(&line))).collect();
    writeln!(out, "\n{0}{language}\n{text}{0}", fence(&text, 3))
}

fn verdict(verdict: Verdict) -> String {
    if verdict > Verdict::Finding(Severity::Note) {
        format!("**{}**", verdict.name())
    } else {
        verdict.name().into()
    }
}

/// Without `in_full`, only a job with a fault gets its runbook, and that without what all jobs share.
pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    review: &Review,
    in_full: bool,
) -> io::Result<()> {
    writeln!(out, "# Scheduled-job review\n\n{}", outcome.summary())?;
    tasks(out, outcome, review)?;
    table(out, outcome, review)?;
    let shared = if in_full {
        Vec::new()
    } else {
        review.shared_facts()
    };
    if !in_full {
        advice(out, outcome)?;
    }
    writeln!(out, "\n## Assumptions\n")?;
    outcome
        .remarks
        .iter()
        .chain(&review.assumptions)
        .try_for_each(|line| writeln!(out, "- {}", sentence(line)))?;
    outcome.skipped().try_for_each(|skipped| {
        writeln!(
            out,
            "- Skipped {}: {}.",
            code(&skipped.path),
            sentence(skipped.reason.as_str())
        )
    })?;
    if !shared.is_empty() {
        writeln!(out, "\n## True of every job\n")?;
        shared.iter().try_for_each(|shared| fact(out, shared))?;
    }
    if !review.other_changes.is_empty() || (in_full && !review.other_findings.is_empty()) {
        writeln!(out, "\n## Findings outside any job\n")?;
        findings(out, outcome, &review.other_findings)?;
        changes(out, outcome, &review.other_changes)?;
    }
    let shown = review
        .jobs
        .iter()
        .filter(|each| in_full || each.is_faulty())
        .take(if in_full { usize::MAX } else { RUNBOOKS_SHOWN });
    let count = shown.clone().count();
    { shown }.try_for_each(|each| job(out, outcome, each, &shared, in_full))?;
    if count < review.jobs.len() {
        writeln!(
            out,
            "\n`--job NAME` gives the runbook of any other job, and `-v` those of all."
        )?;
    }
    Ok(())
}

fn tasks(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let tasks = review.tasks(outcome.findings());
    writeln!(
        out,
        "\n## Fix first\n{}",
        if tasks.is_empty() {
            format!("\n{}", review.without_tasks())
        } else {
            String::new()
        }
    )?;
    for (
        number,
        Task {
            finding,
            jobs,
            dead,
        },
    ) in (1..).zip(&tasks)
    {
        let subject = match jobs[..] {
            [] => String::new(),
            [only] => format!("{} ", code(&title(review.jobs[only].job))),
            _ => format!("{} ", counted(jobs.len(), "job")),
        };
        let help = finding
            .detail
            .help
            .as_ref()
            .map_or(String::new(), |help| format!(" Help: {}.", sentence(help)));
        let weight = if *dead > 0 {
            "Does not run".into()
        } else {
            capitalized(finding.severity.name())
        };
        let place = outcome.positions.locate(finding.span);
        writeln!(
            out,
            "{number}. **{weight}:** {subject}at {}: {}.{help}",
            code(&place.to_string()),
            sentence(&finding.detail.message)
        )?;
    }
    Ok(())
}

fn table(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    if !review.jobs.is_empty() {
        let titles = Heading::ALL.map(|heading| heading.titles().1).join(" | ");
        writeln!(
            out,
            "\n## Jobs, worst first\n\n| Job | Where | Runs | {titles} |\n|---|---|---|{}",
            "---|".repeat(Heading::ALL.len())
        )?;
    }
    review
        .jobs
        .iter()
        .try_for_each(|JobReview { job, checks, .. }| {
            let runs = if job.is_active() {
                sentence(&job.in_words())
            } else {
                format!("**{}**", job.fate.name())
            };
            let [name, place] = [
                title(job),
                outcome.positions.locate(job.declared()).to_string(),
            ]
            .map(|text| code(&text).replace('|', r"\|"));
            writeln!(
                out,
                "| {name} | {place} | {runs} | {} |",
                Vec::from_iter(checks.iter().map(|check| verdict(check.verdict))).join(" | ")
            )
        })
}

fn advice(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for (index, (rule, notes)) in notes_by_rule(outcome.findings()).into_iter().enumerate() {
        let heading = if index == 0 { "\n## Advice\n\n" } else { "" };
        let place = outcome.positions.locate(notes[0].span).to_string();
        let others = if notes.len() > 1 {
            format!(" and {}", counted(notes.len() - 1, "other place"))
        } else {
            String::new()
        };
        writeln!(
            out,
            "{heading}- `{rule}` at {}{others}: {}",
            code(&place),
            sentence(&notes[0].detail.message)
        )?;
    }
    Ok(())
}

fn fact(out: &mut dyn Write, fact: &Fact) -> io::Result<()> {
    writeln!(
        out,
        "- {}: {}",
        fact.label,
        if fact.verbatim {
            code(&fact.text)
        } else {
            sentence(&fact.text)
        }
    )
}

fn job(
    out: &mut dyn Write,
    outcome: &Outcome,
    review: &JobReview,
    shared: &[&Fact],
    with_crowds: bool,
) -> io::Result<()> {
    writeln!(
        out,
        "\n## {} at {}",
        code(&title(review.job)),
        code(&outcome.positions.locate(review.job.declared()).to_string())
    )?;
    for check in &review.checks {
        let found = if check.findings.is_empty() {
            verdict(check.verdict)
        } else {
            format!("finding ({})", verdict(check.verdict))
        };
        writeln!(
            out,
            "\n### {}\n\nVerdict: {found}{}\n",
            check.heading.titles().0,
            if check.verdict == Verdict::NotKnown {
                " from the files"
            } else {
                ""
            }
        )?;
        check
            .facts
            .iter()
            .filter(|own| !shared.contains(own))
            .try_for_each(|own| fact(out, own))?;
        findings(
            out,
            outcome,
            &Vec::from_iter(
                check
                    .findings
                    .iter()
                    .copied()
                    .filter(|finding| with_crowds || finding.detail.crowd.is_none()),
            ),
        )?;
    }
    writeln!(
        out,
        "\n### Changes{}",
        if review.changes.is_empty() {
            "\n\nNone proposed."
        } else {
            ""
        }
    )?;
    changes(out, outcome, &review.changes)?;
    writeln!(out, "\n### Verify")?;
    block(out, "sh", review.verify.iter().cloned())
}

pub fn findings(out: &mut dyn Write, outcome: &Outcome, findings: &[&Finding]) -> io::Result<()> {
    findings.iter().try_for_each(|finding| {
        let place = code(&outcome.positions.locate(finding.span).to_string());
        writeln!(
            out,
            "- **{}** `{}` at {place}: {}",
            finding.severity.name(),
            finding.rule,
            sentence(&finding.detail.message)
        )?;
        finding
            .detail
            .help
            .iter()
            .try_for_each(|help| writeln!(out, "  - Help: {}", sentence(help)))
    })
}

fn changes(out: &mut dyn Write, outcome: &Outcome, changes: &[Change]) -> io::Result<()> {
    changes.iter().try_for_each(|change| {
        writeln!(
            out,
            "\nFor {} at {} ({}):",
            crate::text::prose::and_list(change.rules.iter().map(|rule| code(rule))),
            code(&outcome.positions.locate(change.span).to_string()),
            super::safety(change.safe)
        )?;
        block(
            out,
            "diff",
            super::diff::marked_lines(&change.before, &change.after)
                .into_iter()
                .map(|(mark, line)| format!("{mark}{line}")),
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn users_text_cannot_become_markup() {
        assert_eq!(super::code("a `b` <i>"), "`` a `b` <i> ``");
        assert_eq!(super::sentence("<b> [x](y) `*`"), r"\<b\> \[x\](y) `*`");
        assert_eq!(super::sentence("one ` <b>"), r"one \` \<b\>");
    }
}
