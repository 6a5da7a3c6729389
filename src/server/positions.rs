//! The protocol's addresses of files, and its positions, which count UTF-16 units.

use super::protocol::{Location, Position, Range};
use crate::model::Span;
use crate::text::FileTree;

pub fn path_of(uri: &str) -> Option<String> {
    let mut parts = uri
        .strip_prefix("file://")?
        .trim_start_matches("localhost")
        .split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        bytes.push(u8::from_str_radix(part.get(..2)?, 16).ok()?);
        bytes.extend(part[2..].bytes());
    }
    String::from_utf8(bytes).ok()
}

pub fn uri_of(path: &str) -> String {
    let escaped = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    format!("file://{}", String::from_iter(path.bytes().map(escaped)))
}

pub fn position(text: &str, offset: u32) -> Position {
    let before = &text[..text.floor_char_boundary(offset as usize)];
    let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
    Position {
        line: memchr::memchr_iter(b'\n', before.as_bytes()).count(),
        character: line.encode_utf16().count(),
    }
}

pub fn range(tree: &FileTree, span: Span) -> Range {
    let text = &tree.source(span.file).text;
    Range {
        start: position(text, span.start),
        end: position(text, span.end.max(span.start)),
    }
}

pub fn location(tree: &FileTree, span: Span) -> Location {
    let path = tree
        .on_disk(span.file)
        .map_or(tree.path(span.file).into(), |disk| {
            disk.to_string_lossy().into_owned()
        });
    Location {
        uri: uri_of(&path),
        range: range(tree, span),
    }
}

/// A position past the end of its line or of the text is that end.
pub fn offset(text: &str, position: Position) -> u32 {
    let Some(line) = text.split('\n').nth(position.line) else {
        return text.len() as u32;
    };
    let wanted = position.character;
    let mut units = 0;
    let column = line.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > wanted
    });
    let column = column.map_or(line.len(), |(at, _)| at);
    (crate::text::range_in(text, line).start + column) as u32
}
