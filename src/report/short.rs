//! One line per finding, as compilers print them.

use super::Outcome;
use super::terminal::{clean, style_of};
use crate::model::Finding;
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    outcome
        .findings()
        .iter()
        .try_for_each(|each| finding(out, outcome, each))
}

pub fn finding(out: &mut dyn Write, outcome: &Outcome, finding: &Finding) -> io::Result<()> {
    let at = outcome.positions.locate(finding.span);
    let style = style_of(finding.severity);
    let severity = finding.severity.name();
    let rule = finding.rule;
    let message = clean(&finding.detail.message);
    writeln!(
        out,
        "{}:{}:{}: {style}{severity}[{rule}]{style:#}: {message}",
        clean(at.path),
        at.line,
        at.column
    )
}
