//! What template languages share: writing branches whose condition is not known, and reading a template that no known
//! tool renders.

use crate::text::budget::DEEPEST_SYNTAX;
use crate::text::{Branch, Hole, Reason, Traced};
use std::ops::Range;
use std::sync::Arc;

/// Appends every outcome of an unknown condition. Whole lines are kept and marked; parts of a line make one hole.
pub fn push_branches(out: &mut Traced, branches: Vec<Traced>, condition: &Hole) {
    let has_lines = branches.iter().any(|branch| branch.as_str().contains('\n'));
    let all_agree = branches
        .iter()
        .all(|branch| branch.as_str() == branches[0].as_str());
    if all_agree || !has_lines {
        return out.push(&super::value::one_of(branches, condition));
    }
    let mut mark = Branch::First;
    for branch in &branches {
        out.push_all(branch, None, mark);
        if !branch.as_str().trim().is_empty() {
            mark = Branch::Other;
        }
    }
}

/// Writes a line once for each of its variants, as branches. `choice_in` says in which part of a line the choices count.
pub fn with_variants_as_lines(text: Traced, choice_in: fn(&str) -> Range<usize>) -> Traced {
    if !text.has_hole() {
        return text;
    }
    let mut out = Traced::default();
    for line in text
        .as_str()
        .split_inclusive('\n')
        .map(|line| text.part(line))
    {
        let Some(variants) = line.variants(choice_in(line.as_str())) else {
            out.push(&line);
            continue;
        };
        let ending = if line.as_str().ends_with('\n') {
            ""
        } else {
            "\n"
        };
        let lines = variants
            .iter()
            .map(|variant| variant.between("", ending))
            .collect();
        push_branches(&mut out, lines, &Hole::new("", Reason::Condition, None));
    }
    out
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

/// Whether several lines hold a name between the same pair of marks, as the templates of many tools do. The shell's own
/// `$((n))`, `${name}` and `[[ test ]]` are not such pairs.
pub fn has_foreign_markers(text: &str) -> bool {
    const PAIRS: [(&str, &str); 6] = [
        ("((", "))"),
        ("[[", "]]"),
        ("<<", ">>"),
        ("[%", "%]"),
        ("%%", "%%"),
        ("##", "##"),
    ];
    let is_name = |inner: &str| {
        inner.starts_with(char::is_alphabetic)
            && inner
                .chars()
                .all(|c| c.is_alphanumeric() || "_.-".contains(c))
    };
    let has_marker = |line: &str, (open, close): (&str, &str)| {
        line.match_indices(open).any(|(at, _)| {
            let inner = line[at + open.len()..].split_once(close);
            !line[..at].ends_with('$') && inner.is_some_and(|(inner, _)| is_name(inner))
        })
    };
    let present = PAIRS
        .into_iter()
        .filter(|(open, _)| memchr::memmem::find(text.as_bytes(), open.as_bytes()).is_some());
    { present }.any(|pair| {
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        code.filter(|line| has_marker(line, pair)).nth(1).is_some()
    })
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
        let branches = match self.first {
            Some(first) => vec![first, inner.clone()],
            None => vec![inner.clone(), Traced::default()],
        };
        push_branches(&mut self.outer, branches, &self.condition);
        self.outer
    }
}

/// Jinja, ERB or Go template text with each expression as a hole and every branch kept.
pub fn mask(template: &Traced) -> Traced {
    let text = template.as_str();
    let mut out = Traced::default();
    let mut open = Vec::<Open>::new();
    let mut unclosed = Vec::new();
    let mut done = 0;
    for at in memchr::memchr2_iter(b'{', b'<', text.as_bytes()) {
        let Some(close) = closer(text, at).filter(|close| at >= done && !unclosed.contains(close))
        else {
            continue;
        };
        let Some(length) = inner_length(&text[at + 2..], close) else {
            unclosed.push(close);
            continue;
        };
        let inner = &text[at + 2..at + 2 + length];
        let end = at + length + 4;
        let at = at - usize::from(text[done..at].ends_with('$'));
        let tag = classify(inner, close);
        let line_start = done + text[done..at].trim_end_matches([' ', '\t']).len();
        let after = text[end..].trim_start_matches([' ', '\t', '\r']);
        let is_alone = (line_start == 0 || text[..line_start].ends_with('\n'))
            && after.chars().next().is_none_or(|c| c == '\n');
        let hole = || {
            Hole::new(
                inner,
                Reason::Other("no tool in the project renders this template"),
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
