//! Names that stand for secrets, and taking known secrets out of other text.

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "***";

/// Whether a variable, key or option of this name holds a password or a token, in any style of writing names.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 17] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "token",
        "credential",
        "credentials",
        "apikey",
        "accesskey",
        "secretkey",
        "privatekey",
        "licensekey",
        "encryptionkey",
        "authkey",
        "cronkey",
        "webhook",
        "webhookurl",
    ];
    // `bypass` and the shell's `PWD` are no secrets.
    const WHOLE_WORDS: [&str; 3] = ["pass", "pw", "pwd"];
    // These name a Kubernetes Secret, or switch a prompt on or off.
    const REFERENCES: [&str; 5] = [
        "existingsecret",
        "pullsecret",
        "nopassword",
        "askpass",
        "usepassword",
    ];
    let name = name.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let is_secret = ENDINGS.iter().any(|ending| ends_with_letters(name, ending))
        || (name != "PWD"
            && WHOLE_WORDS
                .iter()
                .any(|word| last_word(name).eq_ignore_ascii_case(word)));
    is_secret
        && !REFERENCES
            .iter()
            .any(|ending| ends_with_letters(name, ending))
}

fn ends_with_letters(name: &str, ending: &str) -> bool {
    let mut letters = name
        .bytes()
        .rev()
        .filter(|byte| !matches!(byte, b'_' | b'-'));
    ending.bytes().rev().all(|wanted| {
        letters
            .next()
            .is_some_and(|own| own.eq_ignore_ascii_case(&wanted))
    })
}

fn last_word(name: &str) -> &str {
    let word = name
        .rsplit(|c: char| !c.is_ascii_alphanumeric())
        .next()
        .unwrap_or_default();
    let hump = word
        .as_bytes()
        .windows(2)
        .rposition(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    &word[hump.map_or(0, |at| at + 1)..]
}

/// Sorts ranges, and joins those that touch.
pub fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}

/// `ranges` are ascending and apart.
pub fn masked<'t>(text: &'t str, ranges: &[Range<usize>]) -> Cow<'t, str> {
    replaced(text, ranges, |_| MASK.into())
}

/// Like `masked`, with every offset and line break kept.
pub fn blanked<'t>(text: &'t str, ranges: &[Range<usize>]) -> Cow<'t, str> {
    replaced(text, ranges, |secret| {
        secret
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { '*' })
            .collect()
    })
}

fn replaced<'t>(
    text: &'t str,
    ranges: &[Range<usize>],
    stand_in: impl Fn(&str) -> String,
) -> Cow<'t, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let mut result = String::new();
    let mut done = 0;
    for range in ranges {
        let start = text.floor_char_boundary(range.start).max(done);
        let end = text.ceil_char_boundary(range.end).max(start);
        result.push_str(&text[done..start]);
        result.push_str(&stand_in(&text[start..end]));
        done = end;
    }
    result.push_str(&text[done..]);
    result.into()
}

/// The secrets that a text may quote, whole or cut: at a `%`, between words, or to fit a message.
#[derive(Debug, Default)]
pub struct Redaction(Vec<Secret>);

#[derive(Debug, PartialEq)]
struct Secret {
    /// What stands before it, such as `-p`. After that, even one letter of it is known for what it is.
    lead: String,
    value: String,
}

/// A shorter piece of a secret may be there by chance.
const SHORTEST_PIECE: usize = 4;
/// A shorter piece without digits or capitals may be a word of the message itself.
const LONGEST_PLAIN_WORD: usize = 12;
const CUT_MARK: char = '…';

impl Redaction {
    /// `range` is that of a secret in `text`.
    pub fn add(&mut self, text: &str, range: Range<usize>) {
        let Some(value) = text.get(range.clone()) else {
            return;
        };
        let lead = &text[text.floor_char_boundary(range.start.saturating_sub(2))..range.start];
        let secret = Secret {
            lead: lead.into(),
            value: value.into(),
        };
        if !self.0.contains(&secret) {
            self.0.push(secret);
        }
    }

    /// For text that is all the user's own.
    pub fn in_code<'t>(&self, code: &'t str) -> Cow<'t, str> {
        self.applied(code, 0..code.len())
    }

    /// For a sentence, which sets the user's text in backticks.
    pub fn in_message<'t>(&self, message: &'t str) -> Cow<'t, str> {
        self.applied(
            message,
            message.find('`').unwrap_or(0)..message.rfind('`').unwrap_or(0),
        )
    }

    fn applied<'t>(&self, text: &'t str, quoted: Range<usize>) -> Cow<'t, str> {
        let pieces = self
            .0
            .iter()
            .flat_map(|secret| secret.pieces_in(text, &quoted));
        masked(text, &joined(pieces.collect()))
    }
}

impl Secret {
    fn pieces_in(&self, text: &str, quoted: &Range<usize>) -> Vec<Range<usize>> {
        let is_cut_at = |offset: usize| {
            let is_in_word = |part: Option<char>| part.is_some_and(char::is_alphanumeric);
            !is_in_word(self.value[..offset].chars().next_back())
                || !is_in_word(self.value[offset..].chars().next())
        };
        let mut pieces = Vec::<Range<usize>>::new();
        for (start, first) in text.char_indices() {
            if pieces.last().is_some_and(|last| start < last.end) {
                continue;
            }
            let follows_cut = text[..start].ends_with(CUT_MARK);
            let follows_lead = !self.lead.is_empty() && text[..start].ends_with(&self.lead);
            for (from, _) in self
                .value
                .match_indices(first)
                .filter(|(from, _)| follows_cut || is_cut_at(*from))
            {
                let rest = &self.value[from..];
                let same = text[start..]
                    .bytes()
                    .zip(rest.bytes())
                    .take_while(|(one, other)| one == other)
                    .count();
                let piece = &rest[..rest.floor_char_boundary(same)];
                let end = start + piece.len();
                if !is_cut_at(from + piece.len()) && !text[end..].starts_with(CUT_MARK) {
                    continue;
                }
                let is_telling = if quoted.contains(&start) {
                    piece.trim().len() >= SHORTEST_PIECE || (from == 0 && follows_lead)
                } else {
                    is_no_plain_word(piece)
                };
                if is_telling {
                    pieces.push(start..end);
                }
            }
        }
        pieces
    }
}

fn is_no_plain_word(piece: &str) -> bool {
    let is_mixed = piece.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    piece.len() > LONGEST_PLAIN_WORD || (is_mixed && piece.trim().len() >= SHORTEST_PIECE)
}

#[cfg(test)]
mod tests {
    use super::{Redaction, is_secret_name};

    #[test]
    fn names_are_known_in_every_style() {
        for name in [
            "DB_PASSWORD",
            "dbPass",
            "--api-key",
            "MYSQL_PWD",
            "profile::db::token",
            "$secretAccessKey",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "bypass",
            "PWD",
            "password_file",
            "existingSecret",
            "secretName",
            "--no-password",
            "",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_secret_is_taken_out_however_it_was_cut() {
        let mut redaction = Redaction::default();
        redaction.add("dump -pab%Backup2024", 7..20);
        for (message, shown) in [
            ("the shell gets `dump -pab`", "the shell gets `dump -p***`"),
            ("the input is `Backup2024 db`", "the input is `*** db`"),
            ("it runs `dump -pab%Back…`", "it runs `dump -p***…`"),
            ("it runs `…ckup2024`", "it runs `…***`"),
            ("about `/srv/Backup`", "about `/srv/Backup`"),
        ] {
            assert_eq!(redaction.in_message(message), shown);
        }
    }
}
