//! The parser's place in the text, with its open blocks and pending here-documents.

use super::{Bashism, Block, BlockKind, DEEPEST, Redirect, Script, Simple, Slip};
use crate::text::Text;
use std::ops::Range;

pub type Parsed<T = ()> = Result<T, (Range<usize>, Slip)>;

pub struct Parser<'a> {
    pub text: Text<'a>,
    /// The text up to the end of what is being parsed, which for backticks is their closing one.
    pub bytes: &'a [u8],
    pub at: usize,
    pub script: Script<'a>,
    pub within: Option<usize>,
    pub substitutions: usize,
    depth: usize,
    /// The markers of here-documents whose bodies follow the present line.
    pub documents: Vec<Redirect<'a>>,
    bodies: Vec<(Text<'a>, Text<'a>)>,
}

impl<'a> Parser<'a> {
    pub fn new(text: Text<'a>) -> Parser<'a> {
        let bytes = text.value.as_bytes();
        let script = Script::default();
        Parser {
            text,
            bytes,
            at: 0,
            script,
            within: None,
            substitutions: 0,
            depth: 0,
            documents: Vec::new(),
            bodies: Vec::new(),
        }
    }

    pub fn script(mut self) -> Script<'a> {
        let parsed = self.all();
        self.script.syntax.error = parsed
            .err()
            .map(|(range, slip)| (self.text.range(range), slip));
        if !self.bodies.is_empty() {
            let commands = self
                .script
                .commands
                .iter_mut()
                .chain(&mut self.script.substituted);
            for redirect in commands.flat_map(|command| &mut command.redirects) {
                let index = self
                    .bodies
                    .binary_search_by_key(&redirect.operator.value.as_ptr(), |(operator, _)| {
                        operator.value.as_ptr()
                    });
                redirect.document = index.ok().map(|index| self.bodies[index].1);
            }
        }
        self.script
    }

    pub fn all(&mut self) -> Parsed {
        self.list()?;
        if self.at < self.bytes.len() {
            Err(self.unexpected())
        } else {
            Ok(())
        }
    }

    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.bytes[self.at.min(self.bytes.len())..].starts_with(text.as_bytes())
    }

    pub fn since(&self, start: usize) -> Text<'a> {
        self.text.range(start..self.at.min(self.bytes.len()))
    }

    pub fn take(&mut self, length: usize) -> Text<'a> {
        self.at += length;
        self.since(self.at - length)
    }

    pub fn note(&mut self, text: Text<'a>, bashism: Bashism) {
        self.script.syntax.bashisms.push((text, bashism));
    }

    pub fn unexpected(&self) -> (Range<usize>, Slip) {
        let end = self
            .text
            .value
            .ceil_char_boundary(self.at + self.plain_word().len().max(1));
        (self.at..end, Slip::Unexpected)
    }

    /// The next word if it could be a reserved one.
    pub fn plain_word(&self) -> &'a str {
        let rest = &self.bytes[self.at.min(self.bytes.len())..];
        let length = rest
            .iter()
            .take(9)
            .position(|byte| super::words::ends_word(*byte))
            .unwrap_or(rest.len().min(9));
        self.text
            .value
            .get(self.at..self.at + length)
            .unwrap_or_default()
    }

    pub fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'\\' if self.peek_at(1) == b'\n' => self.at += 2,
                b'#' => self.skip_comment(),
                _ => return,
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) {
        let length =
            memchr::memchr(b'\n', &self.bytes[self.at..]).unwrap_or(self.bytes.len() - self.at);
        self.script.syntax.comment = Some(self.take(length));
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.peek() == b'\n' {
            self.at += 1;
            self.read_documents();
            self.skip_blanks();
        }
    }

    fn read_documents(&mut self) {
        for redirect in std::mem::take(&mut self.documents) {
            let marker = redirect.target.value();
            let start = self.at;
            let strips = redirect.operator.value.ends_with('-');
            let mut end = self.bytes.len();
            for line in self.text.value[start..end].split_inclusive('\n') {
                self.at += line.len();
                if line
                    .trim_start_matches(|c| strips && c == '\t')
                    .trim_end_matches('\n')
                    == marker
                {
                    end = self.at - line.len();
                    break;
                }
            }
            self.bodies
                .push((redirect.operator, self.text.range(start..end)));
        }
    }

    /// Parses something inside a new block, and returns that block.
    pub fn block(
        &mut self,
        kind: BlockKind<'a>,
        inside: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed<usize> {
        let blocks = &mut self.script.syntax.blocks;
        let outer = self.within;
        let index = blocks.len();
        blocks.push(Block {
            kind,
            within: outer,
            redirects: Vec::new(),
            then: None,
        });
        self.within = Some(index);
        self.deeper(inside)?;
        self.within = outer;
        Ok(index)
    }

    pub fn deeper(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == DEEPEST {
            return Err((0..self.bytes.len(), Slip::PastLimits));
        }
        self.depth += 1;
        inside(self)?;
        self.depth -= 1;
        Ok(())
    }

    pub fn commands(&mut self) -> &mut Vec<Simple<'a>> {
        if self.substitutions > 0 {
            &mut self.script.substituted
        } else {
            &mut self.script.commands
        }
    }
}
