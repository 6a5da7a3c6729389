//! Tells a crontab with a user column from one without, by the words that follow the schedule.

use crate::model::{TableKind, Trait, programs};

pub fn is_known_account(word: &str) -> bool {
    matches!(
        word,
        "root"
            | "www-data"
            | "apache"
            | "nginx"
            | "postgres"
            | "nobody"
            | "daemon"
            | "list"
            | "news"
            | "munin"
            | "ubuntu"
            | "ec2-user"
            | "deploy"
            | "www"
            | "jenkins"
            | "smmsp"
            | "logcheck"
            | "amavis"
            | "clamav"
            | "zabbix"
            | "nagios"
    )
}

pub fn is_common_command(word: &str) -> bool {
    programs::is(word, Trait::Common)
}

pub fn could_be_account(word: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    word.bytes().all(allowed)
        && word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && ![".sh", ".py", ".pl", ".php"]
            .iter()
            .any(|suffix| word.ends_with(suffix))
}

/// What the first two words after the schedule suggest.
pub fn suggested(first: &str, second: &str) -> Option<TableKind> {
    if is_known_account(first) {
        Some(TableKind::System)
    } else if !could_be_account(first)
        || second.is_empty()
        || second.starts_with(['-', '>', '<', '|', '&', ';'])
        || second.starts_with("2>")
        || is_common_command(first)
    {
        Some(TableKind::User)
    } else {
        (second.starts_with(['/', '(', '$', '~'])
            || crate::lang::shell::is_assignment(second)
            || is_common_command(second))
        .then_some(TableKind::System)
    }
}
