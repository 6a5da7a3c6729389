//! Files, byte ranges in them, and values that remember where they came from.

use encoding_rs::{Encoding, UTF_8};
use std::ops::Range;

pub type FileId = u32;

/// Marks a template expression in masked text. It is a private-use character, so YAML accepts it.
pub const HOLE: char = '\u{e000}';

/// Masked text as people should see it.
pub fn with_holes_shown(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains(HOLE) {
        return text.into();
    }
    let parts =
        text.split(HOLE).enumerate().map(|(index, part)| if index == 0 { part } else { part.trim_start_matches('_') });
    parts.collect::<Vec<_>>().join("{{…}}").into()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn before(self) -> Span {
        Span { end: self.start, ..self }
    }

    pub fn after(self) -> Span {
        Span { start: self.end, ..self }
    }

    pub fn holds(self, other: Span) -> bool {
        self.file == other.file && (self.start..=self.end).contains(&other.start)
    }
}

#[derive(Debug, Clone)]
pub struct Source {
    pub path: String,
    pub text: String,
    saved: Saved,
}

/// What it takes to write `text` back as the bytes it came from.
#[derive(Debug, Clone)]
enum Saved {
    AsText,
    Bytes(Vec<u8>),
    Unicode(&'static Encoding),
    Lossy,
}

impl Source {
    pub fn of_kind(kind: &super::FileKind, path: String, bytes: Vec<u8>) -> Source {
        match kind {
            super::FileKind::Yaml => Source::from_unicode(path, &bytes),
            super::FileKind::Unreadable(_) => Source::from_bytes(path, Vec::new()),
            _ => Source::from_bytes(path, bytes),
        }
    }

    /// A file that its daemon reads as bytes. Each byte that is not UTF-8 shows as `?`, so offsets stay true.
    pub fn from_bytes(path: String, bytes: Vec<u8>) -> Source {
        match String::from_utf8(bytes) {
            Ok(text) => Source { path, text, saved: Saved::AsText },
            Err(error) => {
                let bytes = error.into_bytes();
                let text =
                    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect();
                Source { path, text, saved: Saved::Bytes(bytes) }
            }
        }
    }

    /// A YAML or JSON file, which may be UTF-8 or UTF-16.
    pub fn from_unicode(path: String, bytes: &[u8]) -> Source {
        let (text, encoding, lossy) = UTF_8.decode(bytes);
        let saved = match Encoding::for_bom(bytes) {
            _ if lossy => Saved::Lossy,
            Some(_) => Saved::Unicode(encoding),
            None => Saved::AsText,
        };
        Source { path, text: text.into_owned(), saved }
    }

    /// The text with its own bytes in the place of stand-ins.
    pub fn stored_text(&self) -> &[u8] {
        if let Saved::Bytes(bytes) = &self.saved { bytes } else { self.text.as_bytes() }
    }

    /// The file's bytes after replacements that are ascending and apart. `None` if other bytes would change too.
    pub fn edited(&self, edits: &[(Range<usize>, &str)]) -> Option<Vec<u8>> {
        let old = self.stored_text();
        let (mut new, mut from) = (Vec::new(), 0);
        for (range, text) in edits {
            new.extend(old.get(from..range.start)?.iter().chain(text.as_bytes()));
            from = range.end;
        }
        new.extend(old.get(from..)?);
        let Saved::Unicode(encoding) = self.saved else { return (!matches!(self.saved, Saved::Lossy)).then_some(new) };
        let marked = format!("\u{feff}{}", String::from_utf8(new).ok()?);
        Some(match encoding.name() {
            "UTF-16LE" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-16BE" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => marked.into_bytes(),
        })
    }

    /// Whether `text` stands in for bytes that are not UTF-8.
    pub fn has_stand_ins(&self, span: Span) -> bool {
        matches!(&self.saved, Saved::Bytes(bytes) if bytes.get(span.range()) != self.text.as_bytes().get(span.range()))
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The whole lines that a span touches, without the last line break.
    /// It looks only so far to each side, or every job in minified JSON would scan the whole file.
    pub fn lines_around(&self, span: Span) -> Span {
        const REACH: usize = 4_096;
        let (bytes, start, end) = (self.text.as_bytes(), span.start as usize, span.end as usize);
        let (start, end) = (start.min(bytes.len()), end.min(bytes.len()));
        let (from, to) =
            (self.text.floor_char_boundary(start.saturating_sub(REACH)), self.text.ceil_char_boundary(end + REACH));
        let first = memchr::memrchr(b'\n', &bytes[from..start]).map_or(from, |at| from + at + 1);
        Span::new(span.file, first..memchr::memchr(b'\n', &bytes[end..to]).map_or(to, |at| end + at))
    }

    pub fn newline(&self) -> &'static str {
        if self.slice(self.lines_around(Span::default())).ends_with('\r') { "\r\n" } else { "\n" }
    }
}

/// A value and its place.
#[derive(Debug, Clone, Copy, Default)]
pub struct Text<'a> {
    pub value: &'a str,
    pub span: Span,
    /// The value is the very bytes of the span, so a part of it has a span too and can be edited.
    pub verbatim: bool,
}

impl<'a> Text<'a> {
    pub fn whole(file: FileId, value: &'a str) -> Text<'a> {
        Text { value, span: Span::new(file, 0..value.len()), verbatim: true }
    }

    pub fn derived(value: &'a str, span: Span) -> Text<'a> {
        Text { value, span, verbatim: false }
    }

    pub fn range(self, range: Range<usize>) -> Text<'a> {
        let start = self.span.start as usize;
        match self.value.get(range.clone()) {
            Some(value) if self.verbatim => {
                Text { value, span: Span::new(self.span.file, start + range.start..start + range.end), verbatim: true }
            }
            Some(value) => Text { value, ..self },
            None => self,
        }
    }

    /// `part` must be a slice of the value.
    pub fn part(self, part: &str) -> Text<'a> {
        self.range(crate::syntax::cron::range_in(self.value, part))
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
        inside('"').or(inside('\'')).map_or(self, |inside| self.part(inside))
    }

    pub fn find(self, needle: &str) -> Option<Text<'a>> {
        self.value.find(needle).map(|at| self.range(at..at + needle.len()))
    }

    /// The first blank-separated column, and what follows it.
    pub fn column(self) -> (Text<'a>, Text<'a>) {
        let (bytes, blank) = (self.value.as_bytes(), |byte: &u8| matches!(byte, b' ' | b'\t'));
        let end = bytes.iter().position(blank).unwrap_or(bytes.len());
        (self.range(0..end), self.from(end + bytes[end..].iter().take_while(|byte| blank(byte)).count()))
    }

    pub fn has_hole(self) -> bool {
        !self.value.is_ascii() && self.value.contains(HOLE)
    }

    /// Whether a template engine or a substitution will put something else here.
    pub fn is_placeholder(self) -> bool {
        let is_name = |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase() || c == '{' || c == '(');
        let between =
            |mark| self.value.strip_prefix(mark).is_some_and(|rest: &str| rest.len() > 2 && rest.ends_with(mark));
        self.has_hole() || self.value.split('$').skip(1).any(is_name) || between("@") || between("__")
    }
}
