//! Ruby's strings, symbols, lists, hashes and here-documents.

use super::Parser;
use crate::lang::Value;
use crate::lang::builtins::text;
use crate::lang::cursor::{Cursor, Parsed, is_word, usual_escape};
use crate::lang::eval::{Expr, Function, Node};
use crate::text::Quoting;

/// In double quotes, a backslash before any other character is dropped, so `"\%"` is `%`.
fn escape(byte: u8) -> Option<&'static str> {
    const PRINTABLE: &str = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~";
    let at = usize::from(byte).wrapping_sub(usize::from(b' '));
    usual_escape(byte).or(PRINTABLE.get(at..at.saturating_add(1)))
}

impl<'s> Parser<'s> {
    fn interpolation(&mut self, cursor: &mut Cursor<'s>) -> Parsed<Option<Expr>> {
        if !cursor.eat("#{") {
            return Ok(None);
        }
        let mut inner = Parser {
            locals: std::mem::take(&mut self.locals),
            ..Parser::new(*cursor, false)
        };
        let value = inner
            .statement()
            .and_then(|value| inner.expect("}").map(|()| value));
        self.locals = inner.locals;
        cursor.at = inner.cursor.at;
        value.map(Some)
    }

    fn interpolated(&mut self, closer: u8) -> Parsed {
        let mut cursor = self.cursor;
        let text = cursor.string((closer, Quoting::Double), &escape, &mut |cursor| {
            self.interpolation(cursor)
        });
        self.cursor.at = cursor.at;
        text
    }

    /// Strings that stand side by side are one.
    fn strings(&mut self) -> Parsed<Node> {
        let mut parts = Vec::new();
        while parts.is_empty()
            || self
                .cursor
                .rest()
                .trim_start_matches([' ', '\t'])
                .starts_with(['"', '\'', '\\'])
        {
            parts.push(match () {
                _ if self.eat("'") => self.cursor.single_quoted()?,
                _ => self
                    .cursor
                    .expect("\"")
                    .and_then(|()| self.interpolated(b'"'))?,
            });
        }
        Ok(if parts.len() == 1 {
            parts.remove(0).node
        } else {
            Node::Concat(parts)
        })
    }

    /// After `%`.
    fn percent_literal(&mut self) -> Parsed<Node> {
        let kind = self.cursor.take_while(|byte| byte.is_ascii_alphabetic());
        let opener = self.cursor.peek();
        if !opener.is_ascii_punctuation() {
            return Err(self.cursor.error("a delimiter is missing"));
        }
        self.cursor.at += 1;
        let closer = b"([{<"
            .iter()
            .position(|own| *own == opener)
            .map_or(opener, |at| b")]}>"[at]);
        if matches!(kind, "" | "Q") {
            return Ok(self.interpolated(closer)?.node);
        }
        if matches!(kind, "W" | "I") {
            return Ok(Node::syntax(
                Function::of(1, text::words),
                vec![self.interpolated(closer)?],
            ));
        }
        let source = self.cursor.source;
        let text = self.cursor.pattern(closer)?;
        let word = |word: &str| Value::from(source.part(word).quoted_as(Quoting::Bare));
        Ok(Node::Constant(match kind {
            "w" | "i" => text.split_whitespace().map(word).collect(),
            "q" => word(text),
            "r" => self.flags_after(text),
            _ => Value::not_modelled(),
        }))
    }

    fn flags_after(&mut self, pattern: &str) -> Value {
        match self.cursor.word() {
            _ if pattern.contains("#{") => Value::not_modelled(),
            "" => Value::Regex(pattern.into()),
            "i" => Value::Regex(format!("(?i){pattern}").into()),
            _ => Value::not_modelled(),
        }
    }

    /// After `<<`.
    fn here_document(&mut self) -> Parsed {
        let opening = self.cursor;
        let strips = self.cursor.eat("~");
        self.cursor.eat("-");
        let is_raw = self.cursor.take_while(|byte| byte == b'\'' || byte == b'"') == "'";
        let tag = self.cursor.word();
        self.cursor.take_while(|byte| byte == b'\'' || byte == b'"');
        let mut body = self.cursor;
        body.skip_to("\n");
        body.at = self.resumes_at.unwrap_or(body.at + 1);
        let (length, last) = body
            .line_where(|line| line.trim() == tag)
            .ok_or_else(|| opening.error("a here-document never ends"))?;
        self.resumes_at = Some(body.at + length + last.len());
        let lines = body.rest()[..length]
            .lines()
            .filter(|line| strips && !line.trim().is_empty());
        let margin = lines
            .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
            .min()
            .unwrap_or(0);
        if is_raw {
            body.indented(body.at + length, margin, &|_| None, &mut |_| Ok(None))
        } else {
            body.indented(body.at + length, margin, &escape, &mut |cursor| {
                self.interpolation(cursor)
            })
        }
    }

    pub(super) fn primary(&mut self) -> Parsed {
        let start = self.cursor.at;
        let first = self.cursor.peek();
        let second = self.cursor.peek_at(1);
        let node = match first {
            b'0'..=b'9' => self.cursor.number().node,
            b'-' if second.is_ascii_digit() => self.cursor.number().node,
            b'"' | b'\'' => self.strings()?,
            b'@' | b'$' => {
                self.cursor
                    .take_while(|byte| byte == b'@' || byte == b'$' || is_word(byte));
                Node::Variable(self.cursor.text[start..self.cursor.at].into())
            }
            _ if is_word(first) || self.cursor.eat("::") => self.word()?,
            _ if self.cursor.eat("<<") => self.here_document()?.node,
            _ if self.cursor.eat("->") => {
                if self.eat("(") {
                    self.parameters(")")?;
                }
                self.block()?;
                Node::Constant(Value::not_modelled())
            }
            _ => self.marked(first)?,
        };
        Ok(node.at(self.cursor.span(start)))
    }

    /// What begins with one character of punctuation.
    fn marked(&mut self, mark: u8) -> Parsed<Node> {
        if !b":%/`[{(".contains(&mark) {
            return Err(self.cursor.error("a value is missing"));
        }
        self.cursor.at += 1;
        let start = self.cursor.at;
        Ok(match mark {
            b':' if matches!(self.cursor.peek(), b'"' | b'\'') => self.strings()?,
            b':' => {
                if self.method_name().is_empty() {
                    self.cursor.take_while(|byte| b"+-*/%<=>|&".contains(&byte));
                }
                Node::Constant(self.cursor.since(start, Quoting::Bare).into())
            }
            b'%' => self.percent_literal()?,
            b'/' => Node::Constant(
                self.cursor
                    .pattern(b'/')
                    .map(|pattern| self.flags_after(pattern))?,
            ),
            b'`' => Node::Constant(self.cursor.pattern(b'`').map(|_| Value::not_modelled())?),
            b'[' => {
                let call = self.arguments(Some("]"))?;
                let pairs = (!call.named.is_empty()).then(|| Node::Map(call.named).into());
                Node::List(call.positional.into_iter().chain(pairs).collect())
            }
            b'{' => Node::Map(self.arguments(Some("}"))?.named),
            _ => {
                let inner = self.statements();
                self.expect(")").map(|()| inner.node)?
            }
        })
    }
}
