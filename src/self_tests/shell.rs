//! The shell parser's verdict, against that of the real shells.

use crate::lang::shell::{self, Bashism};
use crate::text::Text;
use serde_json::Value;
use std::collections::BTreeSet;
use std::process::{Command, Stdio};

/// The scripts among a case's texts, and what follows the five fields of each crontab line.
fn gather(case: &Value, found: &mut BTreeSet<String>) {
    match case {
        Value::Array(items) => items.iter().for_each(|item| gather(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| gather(field, found)),
        Value::String(text) if text.starts_with("#!/bin/") => _ = found.insert(text.clone()),
        Value::String(text) => {
            let lines = text
                .lines()
                .filter(|line| line.starts_with(|c: char| c == '*' || c.is_ascii_digit()));
            found.extend(
                lines
                    .filter_map(|line| line.splitn(6, ' ').nth(5))
                    .map(String::from),
            );
        }
        _ => {}
    }
}

/// Whether dash refuses the whole command, rather than fails or differs at this place.
fn stops_dash(bashism: Bashism) -> bool {
    use Bashism::*;
    !matches!(
        bashism,
        RedirectBoth
            | DuplicateToFile
            | DoubleBrackets(false)
            | Arithmetic
            | EditedParameter
            | Braces
            | EscapedString
    )
}

#[test]
fn verdicts_equal_those_of_dash_and_bash() {
    let mut commands = BTreeSet::new();
    for name in ["files/cron", "incidents", "reports"] {
        for case in super::recorded::read(name).iter() {
            gather(case, &mut commands);
        }
    }
    assert!(
        commands.len() > 100,
        "only {} commands were found",
        commands.len()
    );
    let mut wrong = Vec::new();
    for command in commands.iter().filter(|command| !command.contains('\0')) {
        let syntax = shell::parse(Text::whole(0, command)).syntax;
        for program in ["dash", "bash"] {
            // A shell that is not installed has no verdict.
            let Ok(real) = Command::new(program)
                .args(["-nc", "--", command])
                .stderr(Stdio::null())
                .status()
            else {
                continue;
            };
            let is_foreign = program == "dash"
                && syntax
                    .bashisms
                    .iter()
                    .any(|(_, bashism)| stops_dash(*bashism));
            if real.success() == (syntax.error.is_some() || is_foreign) {
                wrong.push(format!("{program} ends with {real} on {command:?}"));
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {}\n{}",
        wrong.len(),
        commands.len(),
        wrong.join("\n")
    );
}
