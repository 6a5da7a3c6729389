//! The review report as Markdown, for a pull request or a post-mortem.

use super::Outcome;
use super::markup::{block, code, sentence};
use crate::answer::review::digest::{Task, notes_by_rule};
use crate::answer::review::{Change, Check, Fact, Heading, JobReview, Repair, Review, Verdict};
use crate::model::{Finding, Severity};
use crate::text::prose::{capitalized, counted};
use std::io::{self, Write};

/// The list at the top has the faults of the others.
const RUNBOOKS_SHOWN: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Only a job with a fault gets its runbook, and that without what all jobs share.
    Faults,
    Whole,
}

fn verdict(verdict: Verdict) -> String {
    if verdict > Verdict::Finding(Severity::Note) {
        format!("**{}**", verdict.name())
    } else {
        verdict.name().into()
    }
}

pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    review: &Review,
    extent: Extent,
) -> io::Result<()> {
    writeln!(out, "# Scheduled-job review\n\n{}", outcome.summary())?;
    tasks(out, outcome, review)?;
    table(out, outcome, review)?;
    outlook(out, outcome, review)?;
    let mut shared = Vec::new();
    let mut shown = Vec::from_iter(&review.jobs);
    if extent == Extent::Faults {
        advice(out, outcome)?;
        shared = review.shared_facts();
        shown.retain(|each| each.is_faulty());
        shown.truncate(RUNBOOKS_SHOWN);
    }
    assumptions(out, outcome, review)?;
    if !shared.is_empty() {
        writeln!(out, "\n## True of every job\n")?;
        shared.iter().try_for_each(|shared| fact(out, shared))?;
    }
    if !review.other_changes.is_empty()
        || (extent == Extent::Whole && !review.other_findings.is_empty())
    {
        writeln!(out, "\n## Findings outside any job\n")?;
        findings(out, outcome, &review.other_findings)?;
        changes(out, outcome, &review.other_changes)?;
    }
    for each in &shown {
        let place = outcome.positions.locate(each.job.declared()).to_string();
        writeln!(out, "\n## {} at {}", code(&each.name), code(&place))?;
        for one in &each.checks {
            check(out, outcome, one, &shared, extent)?;
        }
        repair(out, outcome, each)?;
        writeln!(out, "\n### Verify")?;
        block(out, "sh", each.verify.iter().cloned())?;
    }
    if shown.len() < review.jobs.len() {
        writeln!(
            out,
            "\n`--job NAME` gives the runbook of any other job, and `-v` those of all."
        )?;
    }
    Ok(())
}

fn assumptions(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    writeln!(out, "\n## Assumptions\n")?;
    for line in outcome.remarks.iter().chain(&review.assumptions) {
        writeln!(out, "- {}", sentence(line))?;
    }
    for skipped in outcome.skipped() {
        writeln!(
            out,
            "- Skipped {}: {}.",
            code(&skipped.path),
            sentence(skipped.reason.as_str())
        )?;
    }
    Ok(())
}

fn tasks(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    let tasks = review.tasks(outcome.findings());
    let troubles = review.troubled().map(|(job, record)| {
        let step = record
            .status
            .next_step
            .as_deref()
            .map(|step| format!(" Next: {}.", sentence(step)));
        format!(
            "**In trouble:** {} is {}.{}",
            code(&review.jobs[job].name),
            code(&record.in_words()),
            step.unwrap_or_default()
        )
    });
    let items =
        Vec::from_iter(troubles.chain(tasks.iter().map(|each| task(outcome, review, each))));
    writeln!(out, "\n## Fix first\n")?;
    for (number, item) in (1..).zip(&items) {
        writeln!(out, "{number}. {item}")?;
    }
    let remarks = review.besides(&tasks);
    if !remarks.is_empty() {
        let gap = if items.is_empty() { "" } else { "\n" };
        writeln!(out, "{gap}{}", remarks.join(" "))?;
    }
    Ok(())
}

fn task(outcome: &Outcome, review: &Review, task: &Task) -> String {
    let finding = task.finding;
    let subject = match task.jobs[..] {
        [] => String::new(),
        [only] => format!("{} ", code(&review.jobs[only].name)),
        _ => format!("{} ", counted(task.jobs.len(), "job")),
    };
    let help = finding
        .detail
        .help
        .as_ref()
        .map(|help| format!(" Help: {}.", sentence(help)));
    let place = outcome.positions.locate(finding.span).to_string();
    format!(
        "**{}:** {subject}at {}: {}.{}",
        capitalized(task.weight()),
        code(&place),
        sentence(&finding.detail.message),
        help.unwrap_or_default()
    )
}

fn table(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    if review.jobs.is_empty() {
        return Ok(());
    }
    let owners = Vec::from_iter(
        review
            .jobs
            .iter()
            .map(|each| outcome.context.owner_of(each.job)),
    );
    let has_owners = owners.iter().any(Option::is_some);
    let mut titles = vec!["Job", "Where"];
    titles.extend(has_owners.then_some("Owner"));
    titles.push("Runs");
    titles.extend(Heading::ALL.map(|heading| heading.titles().1));
    writeln!(
        out,
        "\n## Jobs, worst first\n\n| {} |\n|{}",
        titles.join(" | "),
        "---|".repeat(titles.len())
    )?;
    let in_cell = |text: &str| code(text).replace('|', r"\|");
    for (each, owner) in review.jobs.iter().zip(owners) {
        let job = each.job;
        let mut cells = vec![
            in_cell(&each.name),
            in_cell(&outcome.positions.locate(job.declared()).to_string()),
        ];
        cells.extend(has_owners.then(|| owner.as_deref().map(in_cell).unwrap_or_default()));
        cells.push(if job.is_active() {
            sentence(&job.in_words())
        } else {
            format!("**{}**", job.fate.name())
        });
        cells.extend(each.checks.iter().map(|check| verdict(check.verdict)));
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    Ok(())
}

fn outlook(out: &mut dyn Write, outcome: &Outcome, review: &Review) -> io::Result<()> {
    if let Some(peak) = review.peak.as_ref().filter(|peak| peak.starts > 1) {
        let words = peak.in_words(&outcome.context.settings.zone());
        writeln!(out, "\nThe peak is {}.", sentence(&words))?;
    }
    if !review.clock_changes.is_empty() {
        writeln!(out, "\n## Next clock change")?;
    }
    for change in &review.clock_changes {
        let gap = if change.struck.is_empty() { "" } else { "\n" };
        writeln!(out, "\n{}{gap}", sentence(&change.in_words()))?;
        for struck in &change.struck {
            writeln!(
                out,
                "- **{}:** {}: {}",
                struck.fate,
                code(&review.jobs[struck.job].name),
                struck.what
            )?;
        }
    }
    Ok(())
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

fn check(
    out: &mut dyn Write,
    outcome: &Outcome,
    check: &Check,
    shared: &[&Fact],
    extent: Extent,
) -> io::Result<()> {
    let found = match check.verdict {
        Verdict::Pass => "pass".into(),
        Verdict::NotKnown => "not known from the files".into(),
        Verdict::Finding(_) => format!("finding ({})", verdict(check.verdict)),
    };
    writeln!(
        out,
        "\n### {}\n\nVerdict: {found}\n",
        check.heading.titles().0
    )?;
    for own in check.facts.iter().filter(|own| !shared.contains(own)) {
        fact(out, own)?;
    }
    let mut shown = check.findings.clone();
    shown.retain(|finding| extent == Extent::Whole || finding.detail.crowd.is_none());
    findings(out, outcome, &shown)
}

fn repair(out: &mut dyn Write, outcome: &Outcome, review: &JobReview) -> io::Result<()> {
    match &review.repair {
        Repair::Whole(all) if all.is_empty() => writeln!(out, "\n### Changes\n\nNone proposed."),
        Repair::Whole(all) => {
            writeln!(out, "\n### Changes")?;
            changes(out, outcome, all)
        }
        Repair::Undecided { .. } => {
            writeln!(
                out,
                "\n### Changes\n\nNo edit that was tried mends this job, so somebody must decide:\n"
            )?;
            review
                .decisions()
                .iter()
                .try_for_each(|decision| writeln!(out, "- {}", sentence(decision)))
        }
    }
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
