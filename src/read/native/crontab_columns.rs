//! The columns after a crontab line's schedule: whether there is a user, and what is wrong with them.

use super::cron_line::{Columns, Shape, is_invisible, looks_like_field};
use super::crontab::{Crontab, Fault, Line};
use super::table_kind;
use crate::model::Word;
use crate::model::{Context, Place, Span, TableKind, Text, Wrappers, programs};

pub struct Split<'a> {
    pub user: Option<Text<'a>>,
    pub command: Text<'a>,
    /// The option that keeps a second copy from starting.
    pub single: Option<Span>,
    pub fault: Option<Fault<'a>>,
}

/// What the lines of a file show about a user column.
pub enum Vote {
    System,
    User,
    /// At most one line seems to have none, which may be a slip.
    Open,
}

pub fn vote(lines: &[Line], wrappers: &Wrappers) -> Vote {
    let votes = lines.iter().filter_map(|line| match line.shape {
        Shape::Job(columns) if !columns.uncertain => {
            let (first, rest) = columns.rest.column();
            if first.has_hole() || looks_like_field(first.value) {
                return None;
            }
            let second = rest.column().0;
            let next = Word {
                text: second,
                exact: false,
            };
            let by_wrapper =
                programs::wrapper(first.value, &[next], wrappers).map(|_| TableKind::User);
            by_wrapper.or_else(|| table_kind::suggested(first.value, second.value))
        }
        _ => None,
    });
    let (system, user) = votes.fold((0, 0), |(system, user), kind| {
        if kind == TableKind::System {
            (system + 1, user)
        } else {
            (system, user + 1)
        }
    });
    if system > 0 && system >= user {
        Vote::System
    } else if user < 2 {
        Vote::Open
    } else {
        Vote::User
    }
}

/// Takes the user and the options off the command, and notes what is wrong with the columns.
pub fn split<'a>(
    context: Context,
    table: &Crontab,
    line: Text<'a>,
    columns: Columns<'a>,
) -> Split<'a> {
    let (first, after) = columns.rest.column();
    let kind = table.kind;
    let host = context.host_of(table.input.file);
    let mut user = None;
    let mut single = None;
    let is_account = |word| host.is_some_and(|host| host.account(word).is_some());
    let mut command = columns.rest;
    let head = line.range(
        0..line.value.len() - columns.rest.value.len()
            + if kind == TableKind::System {
                first.value.len()
            } else {
                0
            },
    );
    let last_field = columns
        .schedule
        .value
        .rsplit([' ', '\t'])
        .next()
        .unwrap_or_default();
    let mut fault = if table.place == Place::Entry && !first.value.contains(['*', '/']) {
        user = Some(first);
        command = after;
        after.value.is_empty().then_some(Fault::NoCommand)
    } else if !head.value.is_ascii()
        && let Some((at, found)) = head.value.match_indices(is_invisible).next()
    {
        Some(Fault::Invisible(head.range(at..at + found.len())))
    } else if columns.uncertain
        || first.has_hole()
        || (kind == TableKind::System
            && host.is_none()
            && first.is_placeholder()
            && !first.value.contains('/'))
    {
        if kind == TableKind::System
            && !after.value.is_empty()
            && (table_kind::is_known_account(first.value) || !columns.uncertain)
        {
            user = Some(first);
            command = after;
        }
        None
    } else if !last_field.starts_with(['*', '@'])
        && (last_field.starts_with(['/', '.'])
            || table_kind::is_known_account(last_field)
            || table_kind::is_common_command(last_field))
    {
        Some(Fault::TooFewFields)
    } else if first.value.is_empty() {
        Some(Fault::NoCommand)
    } else if looks_like_field(first.value)
        && !after.value.is_empty()
        && !first.value.starts_with(char::is_alphabetic)
        && (kind == TableKind::User || first.value.len() < 3 || first.value.contains('*'))
    {
        Some(Fault::ExtraField(first))
    } else if kind == TableKind::User {
        let second = after.column().0.value;
        let is_stray = table_kind::is_known_account(first.value)
            && !second.is_empty()
            && (first.value == "root"
                || second.starts_with('/')
                || table_kind::is_common_command(second));
        (is_stray || (table.owner == Some(first.value) && second.starts_with('/')))
            .then_some(Fault::StrayUser(first))
    } else if !first.value.contains(':')
        && !table_kind::is_known_account(first.value)
        && !is_account(first.value)
        && (!table_kind::could_be_account(first.value)
            || table_kind::is_common_command(first.value))
    {
        Some(Fault::MissingUser(first))
    } else {
        user = Some(first);
        command = after;
        after.value.is_empty().then_some(Fault::NoCommand)
    };
    while command.value.starts_with('-')
        && let (option, rest) = command.column()
        && option.value.len() == 2
    {
        if !table
            .dialect
            .daemons()
            .all(|daemon| daemon.options.contains(&option.value[1..]))
        {
            fault = fault.or(Some(Fault::Option(option)));
        } else if option.value == "-s" {
            single = Some(option.span);
        }
        command = rest;
    }
    Split {
        user,
        command,
        single,
        fault,
    }
}

/// Whether most commands, and several, have the form `name(...)`, which no shell takes.
pub fn calls_functions(lines: &[Line]) -> bool {
    let commands = || {
        lines.iter().filter_map(|line| match line.shape {
            Shape::Job(columns) => Some(columns.rest.value),
            _ => None,
        })
    };
    let is_call = |command: &&str| {
        let rest =
            command.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_:.".contains(c));
        rest.len() < command.len() && rest.starts_with('(')
    };
    let calls = commands().filter(is_call).count();
    calls > 1 && calls * 2 > commands().count()
}
