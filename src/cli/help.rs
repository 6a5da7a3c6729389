//! The top of `--help`, with the commands grouped by task.

use clap::builder::Styles;
use clap::error::ErrorKind;
use clap::{Command, Error};
use std::fmt::Write;

const GROUPS: [(&str, &[&str]); 4] = [
    ("Lint", &["check", "review", "diff", "rule"]),
    (
        "Operate",
        &[
            "list", "status", "history", "try", "fleet", "drift", "snapshot", "run",
        ],
    ),
    (
        "Schedules",
        &["explain", "next", "count", "convert", "simulate", "migrate"],
    ),
    ("Set-up", &["init", "server", "completions"]),
];

/// Grouping would slow every start, so it waits until the arguments have asked for help.
pub fn instead_of(error: Error, command: Command) -> Error {
    if error.kind() != ErrorKind::DisplayHelp {
        return error;
    }
    grouped(command).try_get_matches().err().unwrap_or(error)
}

/// clap has one heading for all commands, so they are hidden from it and listed here.
fn grouped(command: Command) -> Command {
    let styles = Styles::default();
    let heading = styles.get_header();
    let literal = styles.get_literal();
    let mut listing = String::new();
    for (title, names) in GROUPS {
        // Writing to a string cannot fail.
        let _ = writeln!(listing, "{heading}{title}:{heading:#}");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let _ = writeln!(
                listing,
                "  {literal}{name:13}{literal:#}{}",
                about.cloned().unwrap_or_default()
            );
        }
        listing.push('\n');
    }
    command
        .mut_subcommands(|each| each.hide(true))
        .override_usage("cronlint [OPTIONS] [PATH]...\n       cronlint <COMMAND> [OPTIONS]")
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{{all-args}}{{after-help}}"
        ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::cli::command();
        let shown = command.get_subcommands().filter(|each| !each.is_hide_set());
        let mut all = Vec::from_iter(shown.map(clap::Command::get_name));
        let mut grouped = Vec::from_iter(
            super::GROUPS
                .iter()
                .flat_map(|(_, names)| names.iter().copied()),
        );
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }
}
