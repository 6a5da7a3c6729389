//! A place in source text, with what every hand-written parser needs.

use super::Value;
use super::eval::{Expr, Node, SyntaxError};
use crate::text::budget::DEEPEST_SYNTAX;
use crate::text::{Quoting, Span, Traced};

pub type Parsed<T = Expr> = Result<T, SyntaxError>;

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[derive(Clone, Copy)]
pub struct Cursor<'s> {
    pub source: &'s Traced,
    /// The source up to the end of what is being parsed.
    pub text: &'s str,
    pub at: usize,
    depth: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s Traced) -> Cursor<'s> {
        Cursor {
            source,
            text: source.as_str(),
            at: if source.as_str().starts_with('\u{feff}') {
                3
            } else {
                0
            },
            depth: 0,
        }
    }

    pub fn rest(&self) -> &'s str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.at + ahead)
            .copied()
            .unwrap_or(0)
    }

    /// Moves past one character.
    pub fn step(&mut self) {
        self.at = self.text.ceil_char_boundary(self.at + 1);
    }

    pub fn sees(&self, mark: &str) -> bool {
        self.rest().starts_with(mark)
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let is_there = self.sees(mark);
        self.at += if is_there { mark.len() } else { 0 };
        is_there
    }

    /// Moves past the first of these that is there.
    pub fn eat_any(&mut self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.eat(mark))
    }

    pub fn sees_word(&self, word: &str) -> bool {
        self.sees(word) && !is_word(self.peek_at(word.len()))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.sees_word(word) && self.eat(word)
    }

    /// `goes_on` must treat all bytes beyond ASCII alike.
    pub fn take_while(&mut self, goes_on: impl Fn(u8) -> bool) -> &'s str {
        let taken = &self.rest()[..self
            .rest()
            .bytes()
            .take_while(|byte| goes_on(*byte))
            .count()];
        self.at += taken.len();
        taken
    }

    pub fn word(&mut self) -> &'s str {
        self.take_while(is_word)
    }

    /// Moves to the next `mark`, or to the end.
    pub fn skip_to(&mut self, mark: &str) {
        self.at += self.rest().find(mark).unwrap_or(self.rest().len());
    }

    pub fn expect(&mut self, mark: &str) -> Parsed<()> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.error(format!("`{mark}` is missing")))
        }
    }

    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        let at = self.at.min(self.text.len());
        SyntaxError {
            span: self
                .source
                .span_of(at..self.text.ceil_char_boundary(at + 1)),
            message: message.into(),
        }
    }

    pub fn span(&self, start: usize) -> Option<Span> {
        self.source.span_of(start..self.at.max(start))
    }

    pub fn since(&self, start: usize, quoting: Quoting) -> Traced {
        self.source.slice(start..self.at).quoted_as(quoting)
    }

    /// One level further in. Each link of a chain counts, since it makes the tree deeper.
    pub fn descend(&mut self) -> Parsed<usize> {
        self.depth += 1;
        if self.depth > 4 * DEEPEST_SYNTAX {
            Err(self.error("it nests too deeply"))
        } else {
            Ok(self.depth - 1)
        }
    }

    pub fn ascend_to(&mut self, depth: usize) {
        self.depth = depth;
    }

    pub fn ascend_like(&mut self, outer: &Cursor) {
        self.depth = outer.depth;
    }

    /// Moves to the end of the line or, in a template, of the tag.
    pub fn skip_comment(&mut self, is_template: bool) {
        let line = self.rest().split('\n').next().unwrap_or_default();
        let tag_end = is_template.then(|| line.find("%>")).flatten();
        self.at += tag_end.map_or(line.len(), |at| line[..at].trim_end_matches('-').len());
    }

    /// How far the first line that passes a test lies ahead, and that line with its line break.
    pub fn line_where(&self, test: impl Fn(&str) -> bool) -> Option<(usize, &'s str)> {
        let line = self.rest().split_inclusive('\n').find(|line| test(line))?;
        Some((crate::text::range_in(self.rest(), line).start, line))
    }

    /// The text up to a `closer` that no backslash protects, as it is written.
    pub fn pattern(&mut self, closer: u8) -> Parsed<&'s str> {
        let opening = *self;
        while self.peek() != closer {
            if self.is_done() {
                return Err(opening.error("it never closes"));
            }
            self.eat("\\");
            self.step();
        }
        self.at += 1;
        Ok(&self.text[opening.at..self.at - 1])
    }

    /// The lines of a here-document up to `end`, each without its margin.
    pub fn indented(
        mut self,
        end: usize,
        margin: usize,
        escape: &dyn Fn(u8) -> Option<&'static str>,
        interpolation: &mut dyn FnMut(&mut Cursor<'s>) -> Parsed<Option<Expr>>,
    ) -> Parsed {
        let whole = self.text;
        let mut lines = Vec::new();
        while self.at < end {
            let line = whole[self.at..end]
                .split_inclusive('\n')
                .next()
                .unwrap_or_default();
            self.text = &whole[..self.at + line.len()];
            self.at += margin.min(line.len() - line.trim_start_matches([' ', '\t']).len());
            let quoting = if escape(b'\\').is_some() {
                Quoting::Double
            } else {
                Quoting::Block
            };
            lines.push(self.string((0, quoting), escape, interpolation)?);
            self.at = self.text.len();
        }
        Ok(Node::Concat(lines).into())
    }

    /// A number in decimal, or in octal after a zero.
    pub fn number(&mut self) -> Expr {
        let start = self.at;
        self.eat("-");
        self.word();
        if self.peek() == b'.' && self.peek_at(1).is_ascii_digit() {
            self.at += 1;
            self.word();
        }
        let written = self.since(start, Quoting::Bare);
        let digits = written.as_str().replace('_', "");
        let octal = digits
            .strip_prefix('0')
            .and_then(|rest| u32::from_str_radix(rest.trim_start_matches('o'), 8).ok());
        let hexadecimal = digits
            .strip_prefix("0x")
            .and_then(|rest| u32::from_str_radix(rest, 16).ok());
        match octal.or(hexadecimal).map(f64::from).or(digits.parse().ok()) {
            Some(number) => Expr::constant(Value::literal_number(number, None, written)),
            None => Expr::constant(written),
        }
    }

    /// The text of a string from the present place up to `closer`, or to the end if that is 0. `escape` says what
    /// follows from a backslash before a byte, and `interpolation` may parse something at any other place.
    pub fn string(
        &mut self,
        (closer, quoting): (u8, Quoting),
        escape: &dyn Fn(u8) -> Option<&'static str>,
        interpolation: &mut dyn FnMut(&mut Cursor<'s>) -> Parsed<Option<Expr>>,
    ) -> Parsed {
        let opening = *self;
        let mut start = self.at;
        let mut text = Traced::default();
        let mut parts = Vec::new();
        while !self.is_done() && (self.peek() != closer || closer == 0) {
            let end = self.at;
            let plain = |from: usize| opening.source.slice(from..end).quoted_as(quoting);
            if self.peek() == b'\\' {
                self.at += 1;
                let meaning = escape(self.peek());
                if meaning.is_some() || (self.peek() == closer && closer != 0) {
                    text.push(&plain(start));
                    text.push_glue(meaning.unwrap_or_default());
                    start = self.at + usize::from(meaning.is_some());
                }
                self.step();
            } else if let Some(part) = interpolation(self)? {
                text.push(&plain(start));
                parts.extend([Expr::constant(std::mem::take(&mut text)), part]);
                start = self.at;
            } else {
                self.step();
            }
        }
        if self.is_done() && closer != 0 {
            return Err(opening.error("a string never closes"));
        }
        text.push(&self.since(start, quoting));
        self.at += usize::from(closer != 0);
        parts.push(Expr::constant(text));
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            Node::Concat(parts).at(self.span(opening.at))
        })
    }

    /// After the opening quote of a string in which only the quote and the backslash can be escaped.
    pub fn single_quoted(&mut self) -> Parsed {
        self.string(
            (b'\'', Quoting::Single),
            &|byte| (byte == b'\\').then_some("\\"),
            &mut |_| Ok(None),
        )
    }
}

/// The escapes that strings in double quotes share.
pub fn usual_escape(byte: u8) -> Option<&'static str> {
    Some(match byte {
        b'n' => "\n",
        b't' => "\t",
        b'r' => "\r",
        b'\\' => "\\",
        b'$' => "$",
        b'\'' => "'",
        b'\n' => "",
        _ => return None,
    })
}
