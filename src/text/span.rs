//! Byte ranges in files, and borrowed text that remembers its range.

use super::SourceMap;
use std::ops::Range;

pub type FileId = u32;

/// Where `part`, a slice of `whole`, lies in it. An empty default that stands in for a slice lies at the start.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = (part.as_ptr() as usize).wrapping_sub(whole.as_ptr() as usize);
    if start <= whole.len() && part.len() <= whole.len() - start {
        start..start + part.len()
    } else {
        0..0
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span {
            file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Span {
        Span {
            end: last.end.max(self.end),
            ..self
        }
    }

    pub fn before(self) -> Span {
        Span {
            end: self.start,
            ..self
        }
    }

    pub fn after(self) -> Span {
        Span {
            start: self.end,
            ..self
        }
    }

    pub fn whole_file(file: FileId) -> Span {
        Span {
            file,
            start: 0,
            end: u32::MAX,
        }
    }

    pub fn holds(self, other: Span) -> bool {
        self.file == other.file && (self.start..=self.end).contains(&other.start)
    }
}

/// A value and its place.
#[derive(Debug, Clone, Copy, Default)]
pub struct Text<'a> {
    pub value: &'a str,
    pub span: Span,
    /// The value is the very bytes of the span, so a part of it has a span too and can be edited.
    pub verbatim: bool,
    /// The map of its file, if that has holes.
    pub holes: Option<&'a SourceMap>,
}

impl<'a> Text<'a> {
    pub fn whole(file: FileId, value: &'a str) -> Text<'a> {
        Text {
            value,
            span: Span::new(file, 0..value.len()),
            verbatim: true,
            holes: None,
        }
    }

    pub fn derived(value: &'a str, span: Span) -> Text<'a> {
        Text {
            value,
            span,
            verbatim: false,
            holes: None,
        }
    }

    /// What the text means, where that differs from how it is written.
    pub fn decoded_as(self, value: &'a str) -> Text<'a> {
        Text {
            value,
            verbatim: false,
            ..self
        }
    }

    pub fn range(self, range: Range<usize>) -> Text<'a> {
        let start = self.span.start as usize;
        match self.value.get(range.clone()) {
            Some(value) if self.verbatim => Text {
                value,
                span: Span::new(self.span.file, start + range.start..start + range.end),
                ..self
            },
            Some(value) => Text { value, ..self },
            None => self,
        }
    }

    /// `part` must be a slice of the value.
    pub fn part(self, part: &str) -> Text<'a> {
        self.range(range_in(self.value, part))
    }

    pub fn from(self, start: usize) -> Text<'a> {
        self.range(start..self.value.len())
    }

    pub fn trim(self) -> Text<'a> {
        self.part(self.value.trim_ascii())
    }

    /// Without the pair of quotes that encloses it, if one does.
    pub fn unquoted(self) -> Text<'a> {
        let inside = |quote| self.value.strip_prefix(quote)?.strip_suffix(quote);
        inside('"')
            .or(inside('\''))
            .map_or(self, |inside| self.part(inside))
    }

    pub fn find(self, needle: &str) -> Option<Text<'a>> {
        super::traced::find_near_start(self.value, needle)
            .map(|at| self.range(at..at + needle.len()))
    }

    /// The first blank-separated column, and what follows it.
    pub fn column(self) -> (Text<'a>, Text<'a>) {
        let bytes = self.value.as_bytes();
        let blank = |byte: &u8| matches!(byte, b' ' | b'\t');
        let end = bytes.iter().position(blank).unwrap_or(bytes.len());
        (
            self.range(0..end),
            self.from(end + bytes[end..].iter().take_while(|byte| blank(byte)).count()),
        )
    }

    pub fn has_hole(self) -> bool {
        self.holes.is_some_and(|map| {
            map.holes_in(self.span.range())
                .any(|hole| self.verbatim || self.value.contains(&hole.label()))
        })
    }

    /// What stands before its first hole, if it has one.
    pub fn before_hole(self) -> Option<&'a str> {
        let mut holes = self.holes?.holes_in(self.span.range());
        holes.find_map(|hole| Some(&self.value[..self.value.find(&hole.label())?]))
    }

    /// Whether a template engine or a substitution will put something else here.
    pub fn is_placeholder(self) -> bool {
        let is_name =
            |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase() || c == '{' || c == '(');
        let between = |mark| {
            self.value
                .strip_prefix(mark)
                .is_some_and(|rest: &str| rest.len() > 2 && rest.ends_with(mark))
        };
        self.has_hole()
            || self.value.split('$').skip(1).any(is_name)
            || between("@")
            || between("__")
    }
}
