//! Masks Jinja, ERB and Go template markup, keeping every offset.

use crate::model::HOLE;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Masked {
    pub text: String,
    /// Expressions that stand on a line of their own and may supply whole settings, with the column they write at.
    pub blocks: Vec<(usize, Option<usize>)>,
    /// From each offset on: whether text is conditional, and whether it is in an `else` branch.
    branches: Vec<(usize, bool, bool)>,
}

impl Masked {
    pub fn branch(&self, at: usize) -> (bool, bool) {
        let before = &self.branches[..self.branches.partition_point(|(start, ..)| *start <= at)];
        before.last().map_or((false, false), |(_, conditional, alternative)| (*conditional, *alternative))
    }

    /// Whether an include within `range` may add a key at this column.
    pub fn may_add(&self, range: Range<usize>, column: Option<usize>) -> bool {
        let blocks = self.blocks[self.blocks.partition_point(|(at, _)| *at < range.start)..].iter();
        blocks.take_while(|(at, _)| *at <= range.end).any(|(_, at)| at.is_none() || column.is_none() || *at == column)
    }
}

pub fn without_suffix(name: &str) -> &str {
    let suffixes = [".j2", ".jinja", ".jinja2", ".erb", ".epp", ".tpl", ".tmpl", ".gotmpl", ".template", ".in"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

enum Tag {
    Value,
    Include,
    Open,
    Else,
    Close,
    Silent,
}

/// `None` if there is no markup.
pub fn mask(text: &str) -> Option<Masked> {
    let mut masked = Masked::default();
    // For each open construct, whether its `else` has been seen.
    let (mut open, mut in_else) = (Vec::new(), 0);
    let mut unclosed = Vec::new();
    for at in memchr::memchr2_iter(b'{', b'<', text.as_bytes()) {
        let close = match text.get(at..at + 2) {
            _ if at < masked.text.len() => continue,
            Some("{{") => "}}",
            Some("{%") => "%}",
            Some("{#") if !text[..at].ends_with('$') => "#}",
            Some("<%") => "%>",
            _ => continue,
        };
        if unclosed.contains(&close) {
            continue;
        }
        let Some(length) = inner_length(&text[at + 2..], close) else {
            unclosed.push(close);
            continue;
        };
        let (inner, end) = (&text[at + 2..at + 2 + length], at + length + 4);
        let at = at - usize::from(text[masked.text.len()..at].ends_with('$'));
        masked.text.push_str(&text[masked.text.len()..at]);
        let indent = masked.text.len() - masked.text.trim_end_matches([' ', '\t']).len();
        let starts_line = masked.text[..at - indent].is_empty() || masked.text[..at - indent].ends_with('\n');
        let alone =
            starts_line && text[end..].trim_start_matches([' ', '\t', '\r']).chars().next().is_none_or(|c| c == '\n');
        let tag = classify(inner, close);
        match tag {
            Tag::Value | Tag::Include if alone => masked.blocks.push((at, column(inner, indent))),
            Tag::Open => open.push(false),
            Tag::Else => in_else += open.last_mut().map_or(0, |seen| usize::from(!std::mem::replace(seen, true))),
            Tag::Close => in_else -= usize::from(open.pop() == Some(true)),
            _ => {}
        }
        masked.branches.push((end, !open.is_empty(), in_else > 0));
        if matches!(tag, Tag::Value) && !alone {
            masked.text.push(HOLE);
            masked.text.extend(std::iter::repeat_n('_', end - at - HOLE.len_utf8()));
        } else if starts_line && !alone && !text[at..end].contains('\n') {
            // `{% if x %}key: value` would otherwise be indented by the tag's width.
            masked.text.truncate(at - indent);
            masked
                .text
                .extend(std::iter::repeat_n(' ', end - at - 1).chain(['\n']).chain(std::iter::repeat_n(' ', indent)));
        } else {
            masked.text.extend(text[at..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
    }
    if masked.text.is_empty() {
        return None;
    }
    masked.text.push_str(&text[masked.text.len()..]);
    Some(masked)
}

fn inner_length(rest: &str, close: &str) -> Option<usize> {
    let is_comment = close == "}}" && rest.trim_start_matches(['-', ' ']).starts_with("/*");
    let from = if is_comment { rest.find("*/")? } else { 0 };
    Some(from + rest[from..].find(close)?)
}

fn classify(inner: &str, close: &str) -> Tag {
    let code = inner.trim_matches(['-', '+', '~']).trim();
    let word = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').next().unwrap_or_default();
    match (close, word) {
        ("#}", _) => Tag::Silent,
        ("%>", _) if inner.starts_with('=') => Tag::Value,
        (_, "else" | "elif" | "elsif" | "when") => Tag::Else,
        (_, "end" | "endif" | "endfor" | "endwith") => Tag::Close,
        (_, "if" | "unless" | "for" | "range" | "with" | "define" | "case") => Tag::Open,
        ("%>", _) if code.ends_with(['|', '{']) || code.ends_with(" do") => {
            if code.starts_with('}') {
                Tag::Else
            } else {
                Tag::Open
            }
        }
        ("%>", _) if code == "}" => Tag::Close,
        ("%}", "include" | "block") => Tag::Include,
        ("}}", _)
            if code.starts_with("/*")
                || (code.starts_with('$') && matches!(code.split(' ').nth(1), Some(":=" | "="))) =>
        {
            Tag::Silent
        }
        ("}}", _) => Tag::Value,
        _ => Tag::Silent,
    }
}

/// The column of `... | nindent 4`, or else the tag's own, unless it stands at the margin.
fn column(inner: &str, indent: usize) -> Option<usize> {
    let asked = inner.rsplit_once("indent ").and_then(|(_, rest)| rest.split([' ', '-', '|']).next()?.parse().ok());
    asked.or((indent > 0).then_some(indent))
}
