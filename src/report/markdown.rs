//! The review report as Markdown, for a pull request or a post-mortem.

use super::terminal::clean;
use super::{Outcome, code_and_prose};
use crate::answer::review::{Change, Heading, JobReview, Review, Verdict};
use crate::model::{Finding, Severity};
use std::io::{self, Write};

/// One more backtick than the longest run of them in `text`.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

fn code(text: &str) -> String {
    let text = clean(text);
    let (fence, pad) = (fence(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A sentence in which backticks mark code. Nothing else in it is markup.
fn sentence(text: &str) -> String {
    let escaped = |text: &str| {
        text.chars().flat_map(|c| "\\`*_[]<>&|~$".contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    code_and_prose(&clean(text)).map(|(is_code, text)| if is_code { code(text) } else { escaped(text) }).collect()
}

fn block(out: &mut dyn Write, language: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    let text: String = lines.map(|line| format!("{}\n", clean(&line))).collect();
    writeln!(out, "\n{0}{language}\n{text}{0}", fence(&text, 3))
}

fn verdict(verdict: Verdict) -> String {
    if verdict > Verdict::Finding(Severity::Note) { format!("**{}**", verdict.name()) } else { verdict.name().into() }
}

pub fn write(out: &mut dyn Write, outcome: &Outcome, review: &Review, in_full: bool) -> io::Result<()> {
    writeln!(out, "# Scheduled-job review\n\n{}", outcome.summary())?;
    if !review.jobs.is_empty() {
        writeln!(
            out,
            "\n| Job | Where | {} |\n|---|---|{}",
            Heading::ALL.map(|heading| heading.titles().1).join(" | "),
            "---|".repeat(Heading::ALL.len())
        )?;
    }
    for job in &review.jobs {
        let cell = |text: &str| code(text).replace('|', r"\|");
        let (place, verdicts) = (
            outcome.positions.locate(job.job.span),
            Vec::from_iter(job.checks.iter().map(|check| verdict(check.verdict))),
        );
        writeln!(
            out,
            "| {} | {} | {} |",
            cell(&crate::text::prose::excerpt(job.job.label())),
            cell(&place.to_string()),
            verdicts.join(" | ")
        )?;
    }
    writeln!(out, "\n## Assumptions\n")?;
    outcome.remarks.iter().chain(&review.assumptions).try_for_each(|line| writeln!(out, "- {}", sentence(line)))?;
    outcome
        .skipped()
        .try_for_each(|skipped| writeln!(out, "- Skipped {}: {}.", code(&skipped.path), sentence(&skipped.reason)))?;
    if !review.other_findings.is_empty() {
        writeln!(out, "\n## Findings outside any job\n")?;
        findings(out, outcome, &review.other_findings)?;
        changes(out, outcome, &review.other_changes)?;
    }
    review.jobs.iter().filter(|each| in_full || each.worst().is_some()).try_for_each(|each| job(out, outcome, each))
}

fn job(out: &mut dyn Write, outcome: &Outcome, review: &JobReview) -> io::Result<()> {
    writeln!(
        out,
        "\n## {} at {}",
        code(&crate::text::prose::excerpt(review.job.label())),
        code(&outcome.positions.locate(review.job.span).to_string())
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
            if check.verdict == Verdict::NotKnown { " from the files" } else { "" }
        )?;
        for fact in &check.facts {
            writeln!(out, "- {}: {}", fact.label, if fact.verbatim { code(&fact.text) } else { sentence(&fact.text) })?;
        }
        findings(out, outcome, &check.findings)?;
    }
    writeln!(out, "\n### Changes{}", if review.changes.is_empty() { "\n\nNone proposed." } else { "" })?;
    changes(out, outcome, &review.changes)?;
    writeln!(out, "\n### Verify")?;
    block(out, "sh", review.verify.iter().cloned())
}

fn findings(out: &mut dyn Write, outcome: &Outcome, findings: &[&Finding]) -> io::Result<()> {
    findings.iter().try_for_each(|finding| {
        let place = code(&outcome.positions.locate(finding.span).to_string());
        writeln!(
            out,
            "- **{}** `{}` at {place}: {}",
            finding.severity.name(),
            finding.rule,
            sentence(&finding.detail.message)
        )?;
        finding.detail.help.iter().try_for_each(|help| writeln!(out, "  - Help: {}", sentence(help)))
    })
}

fn changes(out: &mut dyn Write, outcome: &Outcome, changes: &[Change]) -> io::Result<()> {
    changes.iter().try_for_each(|change| {
        writeln!(
            out,
            "\nFor `{}` at {} ({}):",
            change.rule,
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
