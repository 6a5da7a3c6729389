//! One word, with its quotes, parameters and substitutions.

use super::parser::{Parsed, Parser};
use super::{Bashism, BlockKind, Parameter, Slip, Word};

const ENDS: u8 = 1;
const SPECIAL: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let marks = b" \t\n;&|<>()'\"\\$`{";
    let mut at = 0;
    while at < marks.len() {
        classes[marks[at] as usize] = if at < 10 { ENDS } else { SPECIAL };
        at += 1;
    }
    classes
};

pub fn ends_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == ENDS
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Parser<'a> {
    pub fn word(&mut self) -> Parsed<Option<Word<'a>>> {
        let start = self.at;
        loop {
            self.skip_while(|byte| CLASSES[usize::from(byte)] == 0);
            match self.peek() {
                b'<' | b'>' if self.peek_at(1) == b'(' && self.at == start => {
                    self.note(
                        self.text.range(start..start + 2),
                        Bashism::ProcessSubstitution,
                    );
                    self.substitution()?
                }
                b'{' => self.braces(),
                byte if self.is_done() || ends_word(byte) => break,
                _ => self.quoted_or_expanded(false)?,
            }
        }
        Ok((self.at > start).then(|| Word {
            text: self.since(start),
            exact: false,
        }))
    }

    fn skip_while(&mut self, goes_on: impl Fn(u8) -> bool) {
        self.at += self.bytes[self.at..]
            .iter()
            .take_while(|byte| goes_on(**byte))
            .count();
    }

    fn skip(&mut self, length: usize) {
        self.at = (self.at + length).min(self.bytes.len());
    }

    /// Moves past one quoted part, escape or expansion, or else one byte.
    fn quoted_or_expanded(&mut self, in_quotes: bool) -> Parsed {
        let start = self.at;
        match (self.peek(), self.peek_at(1)) {
            (b'\\', _) => self.skip(2),
            (b'\'', _) if !in_quotes => {
                let length = memchr::memchr(b'\'', &self.bytes[start + 1..]);
                self.at += 2 + length.ok_or((start..self.bytes.len(), Slip::UnclosedQuote))?;
            }
            (b'"', _) => return self.up_to(start, b'"', true),
            (b'`', _) => return self.backticks(),
            (b'$', b'\'') if !in_quotes => {
                self.at += 1;
                self.at = self
                    .closing(b'\'')
                    .ok_or((start..self.bytes.len(), Slip::UnclosedQuote))?
                    + 1;
                self.note(self.since(start), Bashism::EscapedString);
            }
            (b'$', b'(') => {
                self.at += 1;
                if self.sees("((") && self.arithmetic_end().is_some() {
                    return self.arithmetic();
                }
                self.at = start;
                return self.substitution();
            }
            (b'$', b'[')
                if self.bytes[self.at..]
                    .iter()
                    .take(200)
                    .any(|byte| *byte == b']') =>
            {
                self.skip_while(|byte| byte != b']')
            }
            (b'$', b'{') => return self.braced_parameter(in_quotes),
            (b'$', b'$') => self.at += 2,
            (b'$', first) if is_name_byte(first) => {
                self.at += 2;
                self.skip_while(|byte| is_name_byte(byte) && !first.is_ascii_digit());
                self.note_parameter(start, start + 1..self.at, false);
            }
            _ => self.at += 1,
        }
        Ok(())
    }

    fn note_parameter(&mut self, start: usize, name: std::ops::Range<usize>, has_fallback: bool) {
        let parameter = Parameter {
            name: &self.text.value[name],
            text: self.since(start),
            has_fallback,
        };
        self.script.syntax.parameters.push(parameter);
    }

    /// From an opening mark at the present byte to after its closing one.
    fn up_to(&mut self, start: usize, closer: u8, in_quotes: bool) -> Parsed {
        self.skip(1);
        self.deeper(|parser| {
            while parser.peek() != closer {
                if parser.is_done() {
                    return Err((start..parser.bytes.len(), Slip::UnclosedQuote));
                }
                parser.quoted_or_expanded(in_quotes)?;
            }
            parser.at += 1;
            Ok(())
        })
    }

    /// The next `mark` after the present byte that no backslash protects.
    fn closing(&self, mark: u8) -> Option<usize> {
        let mut at = self.at + 1;
        while *self.bytes.get(at)? != mark {
            at += 1 + usize::from(self.bytes[at] == b'\\');
        }
        Some(at)
    }

    fn braced_parameter(&mut self, in_quotes: bool) -> Parsed {
        let start = self.at;
        let name_start = start
            + 2
            + usize::from(matches!(self.peek_at(2), b'#' | b'!') && is_name_byte(self.peek_at(3)));
        let name = name_start
            ..name_start
                + self.bytes[name_start..]
                    .iter()
                    .take_while(|byte| is_name_byte(**byte))
                    .count();
        self.at += 1;
        self.up_to(start, b'}', in_quotes)?;
        let operator = &self.text.value[name.end..self.at];
        let plain_operator = operator.strip_prefix(':').unwrap_or(operator);
        let has_fallback = plain_operator.starts_with(['-', '=', '+', '?']);
        if plain_operator.starts_with('=') {
            self.script
                .syntax
                .bound
                .push(&self.text.value[name.clone()]);
        }
        let is_indirect = name_start > start + 2 && self.bytes[start + 2] == b'!';
        if !name.is_empty()
            && !has_fallback
            && (operator.starts_with([':', '/', '^', ',', '[']) || is_indirect)
        {
            self.note(self.since(start), Bashism::EditedParameter);
        }
        self.note_parameter(start, name, has_fallback);
        Ok(())
    }

    /// `{a,b}` and `{1..9}`
    fn braces(&mut self) {
        let rest = &self.bytes[self.at..self.bytes.len().min(self.at + 200)];
        let inside = rest
            .iter()
            .position(|byte| *byte == b'}' || ends_word(*byte) || b"'\"".contains(byte));
        let inside = inside
            .filter(|length| rest[*length] == b'}')
            .map(|length| self.text.range(self.at..self.at + length + 1));
        if let Some(text) =
            inside.filter(|text| text.value.contains(',') || text.value.contains(".."))
        {
            self.note(text, Bashism::Braces);
        }
        self.at += 1;
    }

    fn substituting(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.substitutions += 1;
        self.block(BlockKind::Substitution, inside)?;
        self.substitutions -= 1;
        Ok(())
    }

    fn substitution(&mut self) -> Parsed {
        let start = self.at;
        self.at += 2;
        self.substituting(|parser| parser.list().map(drop))?;
        match self.peek() {
            b')' => self.at += 1,
            _ => return Err((start..self.bytes.len(), Slip::UnclosedQuote)),
        }
        Ok(())
    }

    fn backticks(&mut self) -> Parsed {
        let all = self.bytes;
        let start = self.at;
        let end = self
            .closing(b'`')
            .ok_or((start..all.len(), Slip::UnclosedQuote))?;
        // The shell removes these backslashes before it parses the inside, so only what has none can be read in place.
        if !all[start..end]
            .windows(2)
            .any(|pair| pair[0] == b'\\' && b"`\"\\$".contains(&pair[1]))
        {
            self.bytes = &all[..end];
            self.at = start + 1;
            self.substituting(Self::all)?;
        }
        self.bytes = all;
        self.at = end + 1;
        Ok(())
    }

    /// Where the `((` at the present byte closes with `))`.
    pub fn arithmetic_end(&self) -> Option<usize> {
        let mut open = 0;
        let inside = self.bytes[self.at + 1..]
            .iter()
            .take(2_000)
            .position(|byte| {
                open += i32::from(*byte == b'(') - i32::from(*byte == b')');
                open == 0
            })?;
        (self.peek_at(inside + 2) == b')').then_some(self.at + inside + 3)
    }

    pub fn arithmetic(&mut self) -> Parsed {
        let end = self
            .arithmetic_end()
            .ok_or((self.at..self.at + 2, Slip::Unclosed("))")))?;
        self.deeper(|parser| {
            while parser.at < end {
                let start = parser.at;
                if parser.peek().is_ascii_alphabetic() {
                    parser.skip_while(is_name_byte);
                    // An unset name counts as zero here.
                    parser.note_parameter(start, start..parser.at, true);
                } else {
                    parser.quoted_or_expanded(true)?;
                }
            }
            Ok(())
        })
    }
}
