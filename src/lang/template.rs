//! What template languages share: writing branches whose condition is not known, and reading a template that no known
//! tool renders.

use crate::text::budget::DEEPEST_SYNTAX;
use crate::text::{Branch, Hole, Traced};
use std::sync::Arc;

/// Appends both outcomes of an unknown condition. Whole lines are kept and marked; parts of a line make one hole.
pub fn push_branches(out: &mut Traced, first: &Traced, other: &Traced, condition: Arc<Hole>) {
    if first.as_str() == other.as_str() {
        out.push(first);
    } else if [first, other]
        .iter()
        .any(|branch| branch.as_str().contains('\n'))
    {
        let replaces = if first.as_str().trim().is_empty() {
            Branch::First
        } else {
            Branch::Other
        };
        out.push_all(first, None, Branch::First);
        out.push_all(other, None, replaces);
    } else {
        out.push(&Traced::hole(condition));
    }
}

pub fn without_suffix(name: &str) -> &str {
    let suffixes = [
        ".j2",
        ".jinja",
        ".jinja2",
        ".erb",
        ".epp",
        ".tpl",
        ".tmpl",
        ".gotmpl",
        ".template",
        ".in",
    ];
    suffixes
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name)
}

enum Tag {
    Value,
    Include,
    Open,
    Else,
    Close,
    Silent,
}

pub fn has_markup(text: &str) -> bool {
    memchr::memchr2_iter(b'{', b'<', text.as_bytes()).any(|at| closer(text, at).is_some())
}

fn closer(text: &str, at: usize) -> Option<&'static str> {
    match text.get(at..at + 2)? {
        "{{" => Some("}}"),
        "{%" => Some("%}"),
        "{#" if !text[..at].ends_with('$') => Some("#}"),
        "<%" => Some("%>"),
        _ => None,
    }
}

/// A condition or a loop that is still open.
struct Open {
    outer: Traced,
    first: Option<Traced>,
    condition: Arc<Hole>,
}

impl Open {
    fn close(mut self, inner: &Traced) -> Traced {
        let nothing = Traced::default();
        let (first, other) = self
            .first
            .as_ref()
            .map_or((inner, &nothing), |first| (first, inner));
        push_branches(&mut self.outer, first, other, self.condition);
        self.outer
    }
}

/// Jinja, ERB or Go template text with each expression as a hole and every branch kept.
pub fn mask(template: &Traced) -> Traced {
    let text = template.as_str();
    let (mut out, mut open, mut unclosed, mut done) =
        (Traced::default(), Vec::<Open>::new(), Vec::new(), 0);
    for at in memchr::memchr2_iter(b'{', b'<', text.as_bytes()) {
        let Some(close) = closer(text, at).filter(|close| at >= done && !unclosed.contains(close))
        else {
            continue;
        };
        let Some(length) = inner_length(&text[at + 2..], close) else {
            unclosed.push(close);
            continue;
        };
        let (inner, end) = (&text[at + 2..at + 2 + length], at + length + 4);
        let at = at - usize::from(text[done..at].ends_with('$'));
        let (tag, line_start) = (
            classify(inner, close),
            done + text[done..at].trim_end_matches([' ', '\t']).len(),
        );
        let after = text[end..].trim_start_matches([' ', '\t', '\r']);
        let is_alone = (line_start == 0 || text[..line_start].ends_with('\n'))
            && after.chars().next().is_none_or(|c| c == '\n');
        let hole = || {
            Hole::new(
                inner,
                "no tool in the project renders this template",
                template.span_of(at..end),
            )
        };
        out.push_part(
            template,
            done..if is_alone { line_start } else { at },
            None,
            Branch::Always,
        );
        done = if is_alone {
            (text.len() - after.len() + 1).min(text.len())
        } else {
            end
        };
        match tag {
            Tag::Value | Tag::Include if is_alone => out.push(
                &Traced::hole(hole()).between(&" ".repeat(column(inner, at - line_start)), "\n"),
            ),
            Tag::Value => out.push(&Traced::hole(hole())),
            Tag::Open if open.len() < DEEPEST_SYNTAX => open.push(Open {
                outer: std::mem::take(&mut out),
                first: None,
                condition: hole(),
            }),
            Tag::Else => {
                if let Some(last) = open.last_mut().filter(|last| last.first.is_none()) {
                    last.first = Some(std::mem::take(&mut out));
                }
            }
            Tag::Close => {
                out = open
                    .pop()
                    .into_iter()
                    .fold(out, |inner, last| last.close(&inner))
            }
            _ => {}
        }
    }
    out.push_part(template, done..text.len(), None, Branch::Always);
    open.into_iter()
        .rev()
        .fold(out, |inner, last| last.close(&inner))
        .with_lone_holes_as_lines()
}

fn inner_length(rest: &str, close: &str) -> Option<usize> {
    let is_comment = close == "}}" && rest.trim_start_matches(['-', ' ']).starts_with("/*");
    let from = if is_comment { rest.find("*/")? } else { 0 };
    Some(from + rest[from..].find(close)?)
}

fn classify(inner: &str, close: &str) -> Tag {
    let code = inner.trim_matches(['-', '+', '~']).trim();
    let word = code
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')
        .next()
        .unwrap_or_default();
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
                || (code.starts_with('$')
                    && matches!(code.split(' ').nth(1), Some(":=" | "="))) =>
        {
            Tag::Silent
        }
        ("}}", _) => Tag::Value,
        _ => Tag::Silent,
    }
}

/// The column of `... | nindent 4`, or else the tag's own.
fn column(inner: &str, indent: usize) -> usize {
    let asked = inner
        .rsplit_once("indent ")
        .and_then(|(_, rest)| rest.split([' ', '-', '|']).next()?.parse().ok());
    asked.unwrap_or(indent).min(200)
}
