//! Strings with interpolation, and here-documents.

use super::Parser;
use crate::lang::cursor::{Cursor, Parsed, is_word, usual_escape};
use crate::lang::eval::{Expr, Node};
use crate::text::Quoting;

pub fn double_quoted(cursor: &mut Cursor) -> Parsed {
    cursor.string(
        (b'"', Quoting::Double),
        &|byte| {
            if byte == b's' {
                Some(" ")
            } else {
                usual_escape(byte)
            }
        },
        &mut interpolation,
    )
}

fn interpolation(cursor: &mut Cursor) -> Parsed<Option<Expr>> {
    let mut parser = Parser::new(*cursor);
    let start = cursor.at;
    let value = if parser.cursor.eat("${") {
        parser.cursor.descend()?;
        parser.skip();
        let inside = parser.cursor;
        // A leading bare word names a variable, unless it is called or is a keyword.
        let name = parser.name();
        let is_decimal = name.starts_with(|c: char| c.is_ascii_digit())
            && parser.cursor.peek_at(1).is_ascii_digit();
        let value = if !name.is_empty()
            && !is_decimal
            && parser
                .cursor
                .rest()
                .trim_start()
                .starts_with(['}', '[', '.'])
        {
            let variable = Node::Variable(name.into()).at(parser.cursor.span(start));
            parser.suffixes(variable, start, false)?
        } else {
            parser.cursor = inside;
            parser.expression()?
        };
        parser.expect("}")?;
        value
    } else if cursor.peek() == b'$'
        && (is_word(cursor.peek_at(1)) || (cursor.sees("$::") && is_word(cursor.peek_at(3))))
    {
        parser.cursor.at += 1;
        Node::Variable(parser.name().into()).at(parser.cursor.span(start))
    } else {
        return Ok(None);
    };
    cursor.at = parser.cursor.at;
    Ok(Some(value))
}

impl Parser<'_> {
    /// After `@(`.
    pub(super) fn here_document(&mut self) -> Parsed {
        let opening = self.cursor;
        let header = self.cursor.take_while(|byte| byte != b')' && byte != b'\n');
        self.cursor.expect(")")?;
        let (tag, escapes) = header
            .split_once('/')
            .map_or((header, None), |(tag, escapes)| (tag, Some(escapes.trim())));
        let tag = tag.split(':').next().unwrap_or(tag).trim();
        let interpolates = tag.starts_with('"');
        let tag = tag.trim_matches('"');
        let escapes = escapes.map_or("", |letters| {
            if letters.is_empty() {
                "nrtsL$"
            } else {
                letters
            }
        });

        let mut body = self.cursor;
        body.skip_to("\n");
        body.at = self.resumes_at.unwrap_or(body.at + 1);
        let is_end = |line: &str| {
            line.trim()
                .strip_suffix(tag)
                .is_some_and(|lead| lead.chars().all(|c| " \t|-".contains(c)))
        };
        let (length, last) = body
            .line_where(is_end)
            .ok_or_else(|| opening.error("a here-document never ends"))?;
        self.resumes_at = Some(body.at + length + last.len());
        let trims = last
            .trim()
            .strip_suffix(tag)
            .is_some_and(|lead| lead.contains('-'));
        let end = body.at + length - usize::from(trims && length > 0);
        let escape = |byte: u8| match byte {
            b'\n' if escapes.contains('L') => Some(""),
            b'\\' if !escapes.is_empty() => Some("\\"),
            b's' if escapes.contains('s') => Some(" "),
            _ if escapes.contains(char::from(byte)) => usual_escape(byte),
            _ => None,
        };
        let margin = last.find('|').unwrap_or(0);
        body.indented(end, margin, &escape, &mut |cursor| {
            if interpolates {
                interpolation(cursor)
            } else {
                Ok(None)
            }
        })
    }
}
