//! The lines of a systemd unit file.

use crate::text::{Span, Text};
use bumpalo::Bump;

#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub section: &'a str,
    pub key: Text<'a>,
    pub value: Text<'a>,
}

impl Entry<'_> {
    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

#[derive(Debug, Clone, Default)]
pub struct UnitFile<'a> {
    /// The names inside the brackets.
    pub sections: Vec<Text<'a>>,
    pub entries: Vec<Entry<'a>>,
    /// Lines without `=`.
    pub stray: Vec<Text<'a>>,
    /// systemd stops reading the file here.
    pub bad_header: Option<Text<'a>>,
}

pub fn parse<'a>(text: Text<'a>, arena: &'a Bump) -> UnitFile<'a> {
    let mut file = UnitFile::default();
    for line in logical_lines(text, arena) {
        if let Some(rest) = line.value.strip_prefix('[') {
            let Some(name) = rest.strip_suffix(']') else {
                file.bad_header = Some(line);
                break;
            };
            file.sections.push(line.part(name));
        } else if let Some((key, value)) = line.value.split_once('=') {
            let section = file.sections.last().map_or("", |name| name.value);
            file.entries.push(Entry {
                section,
                key: line.part(key).trim(),
                value: line.part(value).trim(),
            });
        } else if !line.value.is_empty() {
            file.stray.push(line);
        }
    }
    file
}

/// Lines without comments, with continuations joined.
fn logical_lines<'a>(text: Text<'a>, arena: &'a Bump) -> Vec<Text<'a>> {
    let body = text.value.strip_prefix('\u{feff}').unwrap_or(text.value);
    let physical = body
        .lines()
        .flat_map(|line| line.split('\r'))
        .filter(|line| !line.trim_ascii_start().starts_with(['#', ';']));
    let mut lines = Vec::new();
    let mut pending = None::<(String, Span)>;
    for line in physical.map(|line| text.part(line)) {
        let continues = (line.value.len() - line.value.trim_end_matches('\\').len()) % 2 == 1;
        if !continues && pending.is_none() {
            lines.push(line.trim());
            continue;
        }
        let (joined, span) = pending.get_or_insert_with(|| (String::new(), line.trim().span));
        joined.extend([
            &line.value[..line.value.len() - usize::from(continues)],
            " ",
        ]);
        *span = span.to(line.span);
        if !continues {
            lines.extend(pending.take().map(|(joined, span)| Text {
                span,
                ..text.decoded_as(arena.alloc_str(joined.trim_ascii()))
            }));
        }
    }
    lines.extend(pending.map(|(joined, span)| Text {
        span,
        ..text.decoded_as(arena.alloc_str(joined.trim_ascii()))
    }));
    lines
}

pub fn boolean(value: &str) -> Option<bool> {
    let is = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
    if is(["1", "yes", "y", "true", "t", "on"]) {
        Some(true)
    } else {
        is(["0", "no", "n", "false", "f", "off"]).then_some(false)
    }
}

/// Each `%` that is followed by a letter or digit, with that character.
pub fn specifiers(value: &str) -> impl Iterator<Item = (usize, char)> + '_ {
    let mut characters = value.char_indices();
    std::iter::from_fn(move || {
        loop {
            let (at, _) = characters.find(|(_, c)| *c == '%')?;
            let (_, letter) = characters.next()?;
            if letter.is_ascii_alphanumeric() {
                return Some((at, letter));
            }
        }
    })
}

/// The words of an `Exec` or `Environment` line with their quotes, and whether the last quote closes.
pub fn words(line: Text) -> (Vec<Text>, bool) {
    let mut words = Vec::new();
    let mut start = None;
    let mut quote = None;
    let mut escaped = false;
    for (at, byte) in line.value.bytes().enumerate() {
        if matches!(byte, b' ' | b'\t') && quote.is_none() && !escaped {
            words.extend(start.take().map(|start| line.range(start..at)));
            continue;
        }
        start.get_or_insert(at);
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    words.extend(start.map(|start| line.from(start)));
    (words, quote.is_none())
}

/// A word as systemd passes it on, apart from variables and specifiers.
pub fn unescaped(word: &str) -> String {
    let mut plain = String::new();
    let mut quote = None;
    let mut characters = word.chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => match characters.next() {
                Some('n') => plain.push('\n'),
                Some('t') => plain.push('\t'),
                Some(c @ ('\\' | '"' | '\'')) => plain.push(c),
                other => plain.extend(['\\'].into_iter().chain(other)),
            },
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => plain.push(c),
        }
    }
    plain.replace("$$", "$")
}

/// `a@.timer` for `a@x.timer`.
pub fn template_of(name: &str) -> Option<String> {
    let (prefix, _) = name.split_once('@')?;
    let (_, suffix) = name.rsplit_once('.')?;
    Some(format!("{prefix}@.{suffix}"))
}
