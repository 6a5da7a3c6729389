//! The text of one file, whether somebody wrote it or a deploy tool made it.

use super::{FileId, SourceMap, Span, Text, Traced};
use encoding_rs::{Encoding, UTF_8};
use std::ops::Range;

#[derive(Debug, Clone)]
pub struct Source {
    pub path: String,
    pub text: String,
    /// Set for text that was made from other files.
    pub map: Option<SourceMap>,
    /// It may hold `cronlint:` comments.
    pub has_comments: bool,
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
    fn new(path: String, text: String, saved: Saved) -> Source {
        let has_comments = memchr::memmem::find(text.as_bytes(), b"cronlint:").is_some();
        Source {
            path,
            text,
            map: None,
            has_comments,
            saved,
        }
    }

    pub fn of_file(path: String, bytes: Vec<u8>) -> Source {
        let suffix = super::path::suffix(&path).to_ascii_lowercase();
        match suffix.as_str() {
            "yaml" | "yml" | "json" => Source::from_unicode(path, &bytes),
            _ => Source::from_bytes(path, bytes),
        }
    }

    pub fn made_from(path: String, traced: Traced) -> Source {
        let (text, map) = traced.into_parts();
        Source {
            map: Some(map),
            ..Source::new(path, text, Saved::AsText)
        }
    }

    pub fn whole(&self, file: FileId) -> Text<'_> {
        Text {
            holes: self.map.as_ref().filter(|map| map.has_holes()),
            ..Text::whole(file, &self.text)
        }
    }

    /// A copy of part of the text that knows where it was written.
    pub fn traced(&self, span: Span) -> Traced {
        let text = self.slice(span);
        match &self.map {
            Some(map) => Traced::from_parts(
                text,
                map.slice(span.range().start..span.range().start + text.len()),
            ),
            None => Traced::written(text, span, super::Quoting::None),
        }
    }

    /// A file that its daemon reads as bytes. Each byte that is not UTF-8 shows as `?`, so offsets stay true.
    pub fn from_bytes(path: String, bytes: Vec<u8>) -> Source {
        match String::from_utf8(bytes) {
            Ok(text) => Source::new(path, text, Saved::AsText),
            Err(error) => {
                let bytes = error.into_bytes();
                let text = bytes
                    .utf8_chunks()
                    .flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]])
                    .collect();
                Source::new(path, text, Saved::Bytes(bytes))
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
        Source::new(path, text.into_owned(), saved)
    }

    /// The text with its own bytes in the place of stand-ins.
    pub fn stored_text(&self) -> &[u8] {
        if let Saved::Bytes(bytes) = &self.saved {
            bytes
        } else {
            self.text.as_bytes()
        }
    }

    /// The file's bytes after replacements that are ascending and apart. `None` if other bytes would change too.
    pub fn edited(&self, edits: &[(Range<usize>, &str)]) -> Option<Vec<u8>> {
        let old = self.stored_text();
        let mut new = Vec::new();
        let mut from = 0;
        for (range, text) in edits {
            new.extend(old.get(from..range.start)?.iter().chain(text.as_bytes()));
            from = range.end;
        }
        new.extend(old.get(from..)?);
        let Saved::Unicode(encoding) = self.saved else {
            return (!matches!(self.saved, Saved::Lossy)).then_some(new);
        };
        let marked = format!("\u{feff}{}", String::from_utf8(new).ok()?);
        Some(match encoding.name() {
            "UTF-16LE" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-16BE" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => marked.into_bytes(),
        })
    }

    /// The text of a span after replacements within it, which are ascending and apart.
    pub fn slice_edited<'e>(
        &self,
        span: Span,
        edits: impl IntoIterator<Item = (Range<usize>, &'e str)>,
    ) -> Option<String> {
        let mut edited = String::new();
        let mut done = span.range().start;
        for (range, text) in edits {
            edited.extend([self.text.get(done..range.start)?, text]);
            done = range.end;
        }
        edited.push_str(self.text.get(done..span.range().end.max(done))?);
        Some(edited)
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
        let bytes = self.text.as_bytes();
        let start = span.start as usize;
        let end = span.end as usize;
        let start = start.min(bytes.len());
        let end = end.min(bytes.len());
        let from = self.text.floor_char_boundary(start.saturating_sub(REACH));
        let to = self.text.ceil_char_boundary(end + REACH);
        let first = memchr::memrchr(b'\n', &bytes[from..start]).map_or(from, |at| from + at + 1);
        Span::new(
            span.file,
            first..memchr::memchr(b'\n', &bytes[end..to]).map_or(to, |at| end + at),
        )
    }

    /// Like `lines_around`, with the line break and with the lines above that a backslash joins to them.
    pub fn statement_around(&self, span: Span) -> Span {
        let mut lines = self.lines_around(span);
        while let Some(above) = self.text[..lines.range().start].strip_suffix('\n')
            && above.trim_end_matches('\r').ends_with('\\')
        {
            lines.start = above.rfind('\n').map_or(0, |at| at as u32 + 1);
        }
        lines.end += u32::from(self.text[lines.range().end..].starts_with('\n'));
        lines
    }

    pub fn newline(&self) -> &'static str {
        if self
            .slice(self.lines_around(Span::default()))
            .ends_with('\r')
        {
            "\r\n"
        } else {
            "\n"
        }
    }
}
