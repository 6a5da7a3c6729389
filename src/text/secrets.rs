//! Finds passwords and tokens in a line, so that reports can leave them out.

use super::range_in;
use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "***";

pub fn is_secret_name(name: &str) -> bool {
    let name = name.trim_matches(['-', '"', '\'']).to_ascii_lowercase().replace('-', "_");
    let last = name.rsplit(['_', '.']).next().unwrap_or_default();
    ["password", "passwd", "passphrase", "secret", "token", "apikey", "credentials"]
        .iter()
        .any(|end| last.ends_with(end))
        || matches!(last, "pass" | "pw")
        || ["_pwd", "api_key", "access_key", "secret_key", "private_key", "cron_key"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// The value at the start of `rest`, without its quotes. A variable, a path or an option is no secret itself.
fn value(rest: &str) -> Option<&str> {
    let rest = rest.strip_prefix('\\').filter(|rest| rest.starts_with('"')).unwrap_or(rest);
    let value = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split(quote).next()?,
        _ => rest.split(|c: char| c.is_whitespace() || "\"'&;`".contains(c)).next()?,
    };
    let is_reference = value.starts_with(['$', '/', '-', '{', '<', '‹', '|', '>']) || value.starts_with(MASK);
    (!value.is_empty() && !is_reference).then_some(value)
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut program, mut previous) = (Vec::new(), "", "");
    for word in text.split_ascii_whitespace() {
        let from = |part: &str| &text[range_in(text, part).start..];
        let bare = word.trim_start_matches(['"', '\'', '`', '(']);
        let name = super::path::name(bare);
        let by_option = match (program, previous) {
            ("sshpass" | "mongodump" | "mongo" | "mongosh", "-p") | ("redis-cli", "-a") | (_, "Bearer" | "Basic") => {
                value(from(word))
            }
            ("curl", "-u" | "--user") => bare.split_once(':').and_then(|(_, rest)| value(rest)),
            _ if previous.starts_with("--") && is_secret_name(previous) => value(from(word)),
            _ if previous.strip_suffix(':').is_some_and(is_secret_name) => value(from(word)),
            _ if program.starts_with("mysql") || program.starts_with("mariadb") => {
                word.strip_prefix("-p").and_then(|rest| value(from(rest)))
            }
            _ => None,
        };
        let assigned = word.match_indices('=').filter_map(|(at, _)| {
            let name = word[..at].rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).next()?;
            is_secret_name(name).then(|| value(from(&word[at + 1..])))?
        });
        let in_address = word.split_once("://").and_then(|(_, address)| match address.split_once("/services/") {
            Some(("hooks.slack.com", token)) => value(token),
            _ => value(address.split('/').next()?.rsplit_once('@')?.0.split_once(':')?.1),
        });
        found.extend(by_option.into_iter().chain(assigned).chain(in_address).map(|secret| range_in(text, secret)));
        if ["mysql", "mariadb", "sshpass", "curl", "mongo", "redis-cli"].iter().any(|start| name.starts_with(start)) {
            program = name;
        } else if matches!(word, "|" | "&&" | "||" | ";") {
            program = "";
        }
        previous = bare;
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

pub fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::from(text);
    find(text).into_iter().rev().for_each(|range| masked.to_mut().replace_range(range, MASK));
    masked
}

/// Like `masked`, with every offset kept.
pub fn blanked(text: &str) -> Cow<'_, str> {
    let mut blanked = Cow::from(text);
    find(text).into_iter().for_each(|range| blanked.to_mut().replace_range(range.clone(), &"*".repeat(range.len())));
    blanked
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn values_are_masked_and_references_are_not() {
        for (line, shown) in [
            ("mysqldump -u a -phush db | gzip -p2", "mysqldump -u a -p*** db | gzip -p2"),
            ("Environment=\"API_TOKEN=hush\" A=1", "Environment=\"API_TOKEN=***\" A=1"),
            ("DB_PASSWORD='two words' job", "DB_PASSWORD='***' job"),
            ("curl -u a:hush https://b:hush@c/d?token=hush&e=1", "curl -u a:*** https://b:***@c/d?token=***&e=1"),
            ("curl -H 'Authorization: Bearer hush' x", "curl -H 'Authorization: Bearer ***' x"),
            ("job --password hush --password-file /etc/a", "job --password *** --password-file /etc/a"),
            ("TOKEN=$(cat /a) PWD=here bypass=1 job", "TOKEN=$(cat /a) PWD=here bypass=1 job"),
        ] {
            assert_eq!(masked(line), shown);
        }
    }
}
