//! One line of a crontab, split as far as is possible without knowing the rest of the file.

use crate::model::Text;
use crate::schedule::Dialect;
use crate::schedule::grammar::Layout;
use crate::schedule::syntax::cron::is_blank;

#[derive(Debug, Clone, Copy)]
pub enum Shape<'a> {
    Blank,
    Comment,
    Assignment(Assignment<'a>),
    Job(Columns<'a>),
    /// Template markup whose result is not known.
    Unknown,
    Junk,
}

#[derive(Debug, Clone, Copy)]
pub struct Assignment<'a> {
    pub name: Text<'a>,
    /// As written, with its quotes.
    pub value: Text<'a>,
    pub export: Option<Text<'a>>,
    /// There are blanks around the `=`.
    pub padded: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Columns<'a> {
    pub dash: bool,
    pub schedule: Text<'a>,
    /// The user, if there is one, and the command.
    pub rest: Text<'a>,
    /// A placeholder stands for an unknown number of columns.
    pub uncertain: bool,
}

impl<'a> Columns<'a> {
    /// With the further time fields that a dialect with seconds and years takes from the line.
    pub fn widened_for(mut self, dialect: &Dialect, line: Text<'a>) -> Columns<'a> {
        let takes_more = dialect
            .grammar
            .as_ref()
            .is_some_and(|grammar| grammar.layout != Layout::Five);
        for _ in 0..if takes_more && !self.schedule.value.starts_with('@') {
            2
        } else {
            0
        } {
            let (next, rest) = self.rest.column();
            if looks_like_field(next.value) && !rest.value.is_empty() {
                self.schedule = line.range(0..crate::text::range_in(line.value, next.value).end);
                self.rest = rest;
            }
        }
        self
    }
}

impl<'a> Assignment<'a> {
    pub fn unquoted(&self) -> Text<'a> {
        self.value.unquoted()
    }
}

/// Characters that look like nothing or like a space, and are neither to cron.
pub fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{feff}' | '\u{a0}' | '\u{2000}'..='\u{200d}' | '\u{202f}' | '\u{2060}' | '\u{3000}'
    )
}

pub fn looks_like_field(word: &str) -> bool {
    let is_name = |part: &str| {
        part.len() == 3
            && "janfebmaraprmayjunjulaugsepoctnovdecsunmontuewedthufrisat"
                .contains(&part.to_ascii_lowercase())
    };
    let is_part = |part: &str| {
        part.bytes()
            .all(|byte| byte.is_ascii_digit() || matches!(byte, b'*' | b'?'))
            || is_name(part)
    };
    word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '*' || c == '?')
        && word.split([',', '-', '/', '~']).all(is_part)
}

/// With `placeholders`, `${NAME}` may stand for columns.
pub fn shape(line: Text, placeholders: bool) -> Shape {
    let line = line.part(
        line.value
            .trim_start_matches(|c| is_blank(c) || is_invisible(c)),
    );
    match line.value.as_bytes().first() {
        None => Shape::Blank,
        Some(b'#') => Shape::Comment,
        Some(b'0'..=b'9' | b'*' | b'@' | b'~' | b'?') => columns(line, placeholders),
        Some(b'-')
            if line.value[1..]
                .starts_with(|c: char| c.is_ascii_digit() || c == '*' || c == '@') =>
        {
            match columns(line.from(1), placeholders) {
                Shape::Job(columns) => Shape::Job(Columns {
                    dash: true,
                    ..columns
                }),
                other => other,
            }
        }
        _ => match assignment(line) {
            Some(assignment) => Shape::Assignment(assignment),
            None if placeholders && line.column().0.is_placeholder() => columns(line, true),
            None if line
                .value
                .split(is_blank)
                .take(5)
                .filter(|word| looks_like_field(word))
                .count()
                >= 4 =>
            {
                columns(line, placeholders)
            }
            // Where a tool writes the columns one by one, each hole is one of them.
            None if !placeholders
                && line.column().0.has_hole()
                && line.value.split(is_blank).nth(5).is_some() =>
            {
                columns(line, false)
            }
            None if line.has_hole() => Shape::Unknown,
            None => Shape::Junk,
        },
    }
}

pub fn assignment(line: Text) -> Option<Assignment> {
    let (left, value) = line.value.split_once('=')?;
    let (first, second) = line.part(left).trim().column();
    let export =
        (matches!(first.value, "export" | "set") && !second.value.is_empty()).then_some(first);
    let name = if export.is_some() {
        second
    } else {
        second.value.is_empty().then_some(first)?
    };
    let padded =
        left.ends_with(is_blank) || (value.starts_with(is_blank) && !value.trim().is_empty());
    Some(Assignment {
        name: name.part(name.value.trim_matches(['"', '\''])),
        value: line.part(value).trim(),
        export,
        padded,
    })
}

fn columns(line: Text, placeholders: bool) -> Shape {
    let is_ascii = line.value.is_ascii();
    let has_braces =
        || memchr::memchr(b'{', line.value.as_bytes()).is_some() && line.value.contains("${");
    let placeholders =
        placeholders && (!is_ascii || line.value.starts_with(['$', '_', '@']) || has_braces());
    let wanted = if line.value.starts_with('@') { 1 } else { 5 };
    let mut rest = line;
    let mut end = 0;
    let mut count = 0;
    let mut varies = false;
    while count < wanted && !rest.value.is_empty() {
        let (word, after) = rest.column();
        let is_placeholder = placeholders && word.is_placeholder() && !is_path(word.value);
        if varies && !is_placeholder && !looks_like_field(word.value) {
            break;
        }
        // A no-break space separates nothing for cron, but the author meant it to.
        count += if is_ascii {
            1
        } else {
            word.value
                .split(is_invisible)
                .filter(|part| !part.is_empty())
                .count()
        };
        end = line.value.len() - rest.value.len() + word.value.len();
        rest = after;
        varies = varies || is_placeholder;
    }
    if varies && rest.value.is_empty() {
        // One placeholder may be anything, but one that stands before others is a schedule.
        let (schedule, rest) = line.column();
        let is_job = schedule.has_hole() && rest.column().0.has_hole();
        return if is_job {
            Shape::Job(Columns {
                dash: false,
                schedule,
                rest,
                uncertain: true,
            })
        } else {
            Shape::Unknown
        };
    }
    Shape::Job(Columns {
        dash: false,
        schedule: line.range(0..end),
        rest,
        uncertain: varies
            && (count < 5
                || !looks_like_field(
                    line.range(0..end)
                        .value
                        .rsplit(is_blank)
                        .next()
                        .unwrap_or_default(),
                )),
    })
}

/// The offsets of each `%` that no backslash protects.
pub fn bare_percents(command: &str) -> impl Iterator<Item = usize> + '_ {
    memchr::memchr_iter(b'%', command.as_bytes())
        .filter(|at| (at - command[..*at].trim_end_matches('\\').len()).is_multiple_of(2))
}

pub fn has_broken_quotes(value: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| {
        value
            .strip_prefix(quote)
            .is_some_and(|rest| rest.find(quote).is_none_or(|at| at + 1 != rest.len()))
    })
}

/// In a time field, a `/` is followed by a step.
fn is_path(word: &str) -> bool {
    word.starts_with('/')
        || word
            .split('/')
            .skip(1)
            .any(|part| part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.'))
}
