//! Whether a daemon reads a crontab at all.

use super::cron_line::{Shape, has_broken_quotes, is_invisible};
use super::crontab::{Crontab, Fault, Line};
use crate::model::{Context, Fate, Place, TableKind, When};
use crate::read::host::trust;
use crate::schedule::daemon::{Daemon, is_switched_off};

/// Under `vixie` a file counts as dropped only if both daemons drop it.
pub fn of_file(context: Context, table: &Crontab) -> Fate {
    let name = table.input.name();
    let title = table.dialect.title;
    let all = |holds: &dyn Fn(&Daemon) -> bool| table.dialect.daemons().all(holds);
    let is_unread = all(&|daemon| {
        !daemon.reads(
            table.place == Place::EtcCrontab,
            (table.place == Place::CronD).then_some(name),
        )
    }) || table.place == Place::BelowCronD;
    let distrust = |daemon: &Daemon| trust::fault(context, table.input, table.owner, daemon);
    let reason = if is_unread && is_switched_off(name) {
        return Fate::Inactive("its file's name switches it off".into());
    } else if is_unread {
        format!("{title} does not read a file of this name and place")
    } else if let Some((problem, _)) = table.dialect.daemons().find_map(distrust)
        && all(&|daemon| distrust(daemon).is_some())
    {
        format!("{title} ignores its file: {problem}")
    } else if let Some(daemon) = table.dialect.daemons().next()
        && all(&|daemon| daemon.bad_line_drops_file)
        && let Some(line) = table
            .lines
            .iter()
            .find(|line| is_bad(context, table, daemon, line))
    {
        let place = context.tree.outer(line.text.span);
        let number = 1 + context
            .source(place.file)
            .text
            .bytes()
            .take(place.start as usize)
            .filter(|byte| *byte == b'\n')
            .count();
        format!("{title} ignores its whole file because of line {number}")
    } else {
        return Fate::Active;
    };
    Fate::Rejected(reason.into())
}

fn is_bad(context: Context, table: &Crontab, daemon: &Daemon, line: &Line) -> bool {
    let is_cut_short = !line.terminated && daemon.needs_final_newline && !table.input.is_masked;
    let starts_invisibly = !line.text.value.is_ascii()
        && line
            .text
            .value
            .trim_start_matches([' ', '\t'])
            .starts_with(is_invisible);
    starts_invisibly
        || match line.shape {
            Shape::Blank => line.carriage_return,
            Shape::Comment | Shape::Unknown => false,
            Shape::Junk => true,
            Shape::Assignment(assignment) => {
                let value = assignment.value.value;
                is_cut_short
                    || assignment.export.is_some()
                    || has_broken_quotes(value)
                    || (value.is_empty() && !daemon.accepts_empty_value)
            }
            Shape::Job(columns) => {
                let Some(entry) = &line.entry else {
                    return false;
                };
                let has_user_column = table.kind == TableKind::System;
                let is_unknown = |name| {
                    context
                        .host_of(table.input.file)
                        .is_some_and(|host| host.lacks_account(name))
                };
                let by_fault = match line.fault {
                    None | Some(Fault::StrayUser(_) | Fault::Option(_)) => false,
                    Some(Fault::NoCommand) => has_user_column,
                    Some(Fault::ExtraField(field)) => {
                        has_user_column || field.value.starts_with('*')
                    }
                    Some(_) => true,
                };
                is_cut_short
                    || by_fault
                    || columns.dash
                    || matches!(entry.when, When::Rejected(_, None))
                    || daemon.longest_command.is_some_and(|most| {
                        entry.command.value.len() > most && !entry.command.has_hole()
                    })
                    || entry.user.is_some_and(|user| is_unknown(user.value))
            }
        }
}

/// Why the daemon drops this one line, whatever becomes of the file.
pub fn of_line(line: &Line) -> Option<&'static str> {
    Some(match line.fault? {
        Fault::Option(_) => return None,
        Fault::Invisible(_) => "its line holds an invisible character",
        Fault::NoCommand => "its line has no command",
        Fault::TooFewFields | Fault::ExtraField(_) => "its line does not have five time fields",
        Fault::MissingUser(_) => "its line lacks the user column",
        Fault::StrayUser(_) => "its line has a user column, which is run as the command",
        Fault::Continuation | Fault::Anacron(..) => "its line is malformed",
    })
}
