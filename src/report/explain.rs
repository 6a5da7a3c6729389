//! The terminal output of `explain`, `next`, `count` and `convert`.

use super::terminal::{self, BOLD, DIM, clean, heading, style_of};
use crate::answer::explain::compare::Reading;
use crate::answer::explain::tally::Tally;
use crate::answer::explain::{Explanation, RunRow};
use crate::schedule::convert::Conversion;
use crate::text::prose::{self, capitalized, decimal, number};
use std::io::{self, Write};

const BAR_WIDTH: i64 = 30;

fn section(out: &mut dyn Write, title: &str, lines: &[String]) -> io::Result<()> {
    if !lines.is_empty() {
        heading(out, title)?;
    }
    terminal::lines(out, "  ", lines)
}

pub fn run(out: &mut dyn Write, indent: &str, run: &RunRow) -> io::Result<()> {
    let note = run
        .note
        .as_ref()
        .map_or(String::new(), |note| format!("  {note}"));
    writeln!(
        out,
        "{indent}{:25}  {DIM}{}{DIM:#}{note}",
        clean(&run.moment),
        run.utc
    )
}

pub fn explanation(out: &mut dyn Write, it: &Explanation) -> io::Result<()> {
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}  {DIM}({}, {}){DIM:#}\n{}.",
        clean(&it.expression),
        it.dialect,
        clean(&it.zone),
        capitalized(&it.description)
    )?;
    if it.normalized != it.expression {
        writeln!(out, "Normalised: {}", clean(&it.normalized))?;
    }
    if !it.fields.is_empty() {
        heading(out, "Fields")?;
        terminal::table(
            out,
            "  ",
            &[],
            &Vec::from_iter(
                it.fields
                    .iter()
                    .map(|row| vec![row.field.into(), row.written.clone(), row.meaning.clone()]),
            ),
        )?;
    }
    terminal::lines(out, "  Day rule: ", &it.day_rule_description)?;
    heading(out, "Next runs")?;
    it.runs.iter().try_for_each(|each| run(out, "  ", each))?;
    terminal::lines(out, "  ", &it.ends)?;
    section(
        out,
        "Since the last trigger",
        &Vec::from_iter(it.missed.iter().map(|missed| missed.description.clone())),
    )?;
    section(out, "Clock changes", &it.clock_changes)?;
    if !it.traps.is_empty() {
        heading(out, "Traps")?;
    }
    for trap in &it.traps {
        let style = style_of(trap.severity);
        writeln!(
            out,
            "  {style}{}[{}]{style:#}: {}",
            trap.severity.name(),
            trap.rule,
            clean(&trap.message)
        )?;
        terminal::lines(out, "    help: ", &trap.help)?;
    }
    it.comparison
        .as_deref()
        .map_or(Ok(()), |readings| comparison(out, &it.expression, readings))?;
    for form in &it.equivalents {
        heading(
            out,
            &format!(
                "As {}{}",
                form.form,
                if form.exact { "" } else { " (not exact)" }
            ),
        )?;
        terminal::lines(out, "  ", &form.lines)?;
        terminal::lines(out, "  # note: ", &form.caveats)?;
    }
    section(out, "Verify", &it.verify)?;
    section(out, "Assumptions", &it.assumptions)
}

fn comparison(out: &mut dyn Write, expression: &str, readings: &[Reading]) -> io::Result<()> {
    heading(out, "Side by side")?;
    let rows = readings.iter().flat_map(|reading| {
        let spelled = if reading.expression == expression {
            String::new()
        } else {
            format!(", written `{}`", reading.expression)
        };
        let meaning = if reading.same_times {
            format!("the same times{spelled}")
        } else {
            format!("{}{spelled}", reading.description)
        };
        let first = vec![
            reading.dialect.into(),
            reading.starts_in_year.map_or("-".into(), number),
            reading.next.clone().unwrap_or("-".into()),
            meaning,
        ];
        [first].into_iter().chain(
            reading
                .clock_changes
                .iter()
                .map(|effect| vec![String::new(), String::new(), String::new(), effect.clone()]),
        )
    });
    terminal::table(
        out,
        "  ",
        &["SCHEDULER", "THIS YEAR", "NEXT RUN", "READING"],
        &Vec::from_iter(rows),
    )
}

pub fn tally(out: &mut dyn Write, it: &Tally) -> io::Result<()> {
    writeln!(
        out,
        "{BOLD}{}{BOLD:#} from {} until {}",
        prose::counted(it.total, "start"),
        it.from,
        it.until
    )?;
    terminal::lines(out, "", &it.ends)?;
    writeln!(
        out,
        "On average {} per day, {} per week and {} per 730-hour month",
        decimal(it.per_day),
        decimal(it.per_week),
        decimal(it.per_month)
    )?;
    if let Some((shortest, longest)) = it.shortest_gap_seconds.zip(it.longest_gap_seconds) {
        writeln!(
            out,
            "Shortest gap {}, longest gap {}",
            prose::duration(shortest),
            prose::duration(longest)
        )?;
    }
    let most = it
        .by_month
        .iter()
        .map(|month| month.starts)
        .max()
        .unwrap_or(0)
        .max(1);
    writeln!(out)?;
    for month in &it.by_month {
        let bar = "█".repeat(((month.starts * BAR_WIDTH + most - 1) / most) as usize);
        writeln!(
            out,
            "{}",
            format!(
                "  {}  {:>width$}  {bar}",
                month.month,
                number(month.starts),
                width = number(most).len()
            )
            .trim_end()
        )?;
    }
    section(out, "For the line above the job", it.comment.as_slice())?;
    section(out, "Assumptions", &it.assumptions)
}

/// Everything but the expressions is a comment, so that the output can be pasted.
pub fn conversion(out: &mut dyn Write, it: &Conversion) -> io::Result<()> {
    terminal::lines(out, "", &it.expressions)?;
    writeln!(
        out,
        "{DIM}# {}{DIM:#}",
        if it.exact {
            "exact: the same wall-clock times"
        } else {
            "not exact"
        }
    )?;
    terminal::lines(out, "# note: ", &it.caveats)
}
