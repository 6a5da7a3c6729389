//! Lists, pipelines and compound commands.

use super::parser::{Parsed, Parser};
use super::{Bashism, BlockKind, Slip, Word};
use std::ops::Range;

const OPENING_WORDS: [&str; 6] = ["{", "if", "while", "until", "for", "case"];
const CLOSING_WORDS: [&str; 8] = ["then", "else", "elif", "fi", "do", "done", "esac", "}"];

/// What a list or a pipeline ends with.
#[derive(Clone, Copy)]
pub enum Last {
    Command(usize),
    Block(usize),
}

impl<'a> Parser<'a> {
    fn is_at_closer(&self) -> bool {
        self.is_done()
            || match self.peek() {
                b')' => true,
                b';' => matches!(self.peek_at(1), b';' | b'&'),
                b't' | b'e' | b'f' | b'd' | b'}' => CLOSING_WORDS.contains(&self.plain_word()),
                _ => false,
            }
    }

    /// Commands up to a closing word. False if there are none.
    pub fn list(&mut self) -> Parsed<bool> {
        self.skip_lines();
        let has_any = !self.is_at_closer();
        while !self.is_at_closer() {
            let last = self.command()?;
            self.skip_blanks();
            let (length, needs_more) = match (self.peek(), self.peek_at(1)) {
                (b'&', b'&') | (b'|', b'|' | b'&') => (2, true),
                (b'|', _) => (1, true),
                _ if self.is_at_closer() => break,
                (b'\n', _) => (0, false),
                (b';' | b'&', _) => (1, false),
                _ => return Err(self.unexpected()),
            };
            let operator = self.text.range(self.at..self.at + length.max(1));
            match last {
                Last::Command(index) => self.commands()[index].then = Some(operator),
                Last::Block(index) => self.script.syntax.blocks[index].then = Some(operator),
            }
            if operator.value == "|&" {
                self.note(operator, Bashism::PipeBoth);
            }
            let range = self.at..self.at + length;
            self.at += length;
            self.skip_lines();
            if needs_more && self.is_at_closer() {
                return Err((range, Slip::NoCommand));
            }
        }
        Ok(has_any)
    }

    /// A list that must hold a command, and then one of these words, which is returned.
    fn body(&mut self, opener: &Range<usize>, closers: &[&'static str]) -> Parsed<&'static str> {
        let has_any = self.list()?;
        let seen = if self.peek() == b')' {
            ")"
        } else {
            self.plain_word()
        };
        match closers.iter().find(|closer| **closer == seen) {
            Some(closer) if has_any => {
                self.at += closer.len();
                Ok(closer)
            }
            _ if self.is_done() => Err((opener.clone(), Slip::Unclosed(closers[0]))),
            _ => Err(self.unexpected()),
        }
    }

    fn part(
        &mut self,
        kind: BlockKind<'a>,
        opener: &Range<usize>,
        closers: &[&'static str],
    ) -> Parsed<&'static str> {
        let mut closer = "";
        self.block(kind, |parser| {
            parser.body(opener, closers).map(|found| closer = found)
        })
        .map(|_| closer)
    }

    fn command(&mut self) -> Parsed<Last> {
        let mut negated = false;
        while self.peek() == b'!' && self.plain_word() == "!" {
            self.at += 1;
            negated = !negated;
            self.skip_blanks();
        }
        self.skip_time_keyword();
        let word = match self.peek() {
            b'(' => "(",
            b'{' | b'[' | b'i' | b'w' | b'u' | b'f' | b'c' | b's' => self.plain_word(),
            _ => "",
        };
        let opener = self.at..self.at + word.len();
        let compound: fn(&mut Self, &Range<usize>) -> Parsed = match word {
            "(" if self.sees("((") && self.arithmetic_end().is_some() => Self::arithmetic_command,
            "(" => |parser, opener| parser.body(opener, &[")"]).map(drop),
            "{" => |parser, opener| parser.body(opener, &["}"]).map(drop),
            "if" => Self::conditional,
            "while" | "until" => Self::repetition,
            "for" | "select" => Self::iteration,
            "case" => Self::choice,
            "function" => Self::function,
            "in" => return Err(self.unexpected()),
            _ => return self.simple(word == "[[", negated),
        };
        self.at = opener.end;
        let index = self.block(BlockKind::Group, |parser| compound(parser, &opener))?;
        self.skip_blanks();
        while let Some(redirect) = self.redirect()? {
            self.script.syntax.blocks[index].redirects.push(redirect);
            self.skip_blanks();
        }
        Ok(Last::Block(index))
    }

    /// Bash times a compound command too. In front of a program, `time` is read as a wrapper.
    fn skip_time_keyword(&mut self) {
        if self.peek() != b't' || self.plain_word() != "time" {
            return;
        }
        let start = self.at;
        let keyword = self.take("time".len());
        self.skip_blanks();
        if self.plain_word() == "-p" {
            self.at += "-p".len();
            self.skip_blanks();
        }
        let opens_block = self.peek() == b'(' && !self.sees("()");
        if opens_block || OPENING_WORDS.contains(&self.plain_word()) {
            self.note(keyword, Bashism::TimeKeyword);
        } else {
            self.at = start;
        }
    }

    fn arithmetic_command(&mut self, opener: &Range<usize>) -> Parsed {
        self.at = opener.start;
        self.arithmetic()?;
        self.note(self.since(opener.start), Bashism::Arithmetic);
        Ok(())
    }

    fn conditional(&mut self, opener: &Range<usize>) -> Parsed {
        loop {
            self.part(BlockKind::Condition, opener, &["then"])?;
            match self.part(BlockKind::Branch, opener, &["fi", "elif", "else"])? {
                "fi" => return Ok(()),
                "else" => return self.part(BlockKind::Else, opener, &["fi"]).map(drop),
                _ => {}
            }
        }
    }

    fn repetition(&mut self, opener: &Range<usize>) -> Parsed {
        self.part(BlockKind::Condition, opener, &["do"])?;
        self.part(BlockKind::Loop, opener, &["done"]).map(drop)
    }

    fn expect(&mut self, opener: &Range<usize>, word: &'static str) -> Parsed {
        self.skip_lines();
        match self.plain_word() == word {
            true => self.at += word.len(),
            false if self.is_done() => return Err((opener.clone(), Slip::Unclosed(word))),
            false => return Err(self.unexpected()),
        }
        Ok(())
    }

    pub fn required_word(&mut self) -> Parsed<Word<'a>> {
        self.skip_blanks();
        self.word()?.ok_or_else(|| self.unexpected())
    }

    fn iteration(&mut self, opener: &Range<usize>) -> Parsed {
        self.skip_blanks();
        if self.sees("((") {
            self.arithmetic()?;
            self.note(self.since(opener.start), Bashism::CountingLoop);
        } else {
            let name = self.required_word()?.raw();
            self.script.syntax.bound.push(name);
            self.skip_lines();
            if self.plain_word() == "in" {
                while self.word()?.is_some() {
                    self.skip_blanks();
                }
            }
        }
        self.skip_blanks();
        self.at += usize::from(self.peek() == b';');
        self.expect(opener, "do")?;
        self.part(BlockKind::Loop, opener, &["done"]).map(drop)
    }

    fn choice(&mut self, opener: &Range<usize>) -> Parsed {
        self.required_word()?;
        self.expect(opener, "in")?;
        loop {
            self.skip_lines();
            if self.plain_word() == "esac" || self.is_done() {
                return self.expect(opener, "esac");
            }
            self.at += usize::from(self.peek() == b'(');
            loop {
                self.required_word()?;
                self.skip_blanks();
                match self.peek() {
                    b'|' => self.at += 1,
                    b')' => break self.at += 1,
                    _ => return Err(self.unexpected()),
                }
            }
            self.block(BlockKind::Branch, |parser| parser.list().map(drop))?;
            match [";;&", ";&", ";;"]
                .into_iter()
                .find(|ending| self.sees(ending))
                .map(|ending| self.take(ending.len()))
            {
                Some(ending) if ending.value != ";;" => self.note(ending, Bashism::Fallthrough),
                Some(_) => {}
                None => return self.expect(opener, "esac"),
            }
        }
    }

    fn function(&mut self, opener: &Range<usize>) -> Parsed {
        self.note(self.text.range(opener.clone()), Bashism::FunctionKeyword);
        let name = self.required_word()?.raw();
        self.skip_blanks();
        self.function_body(name).map(drop)
    }

    pub fn function_body(&mut self, name: &'a str) -> Parsed<usize> {
        if self.peek() == b'(' {
            let opening = self.at..self.at + 1;
            self.at += 1;
            self.skip_blanks();
            if self.peek() != b')' {
                return Err((opening, Slip::Unexpected));
            }
            self.at += 1;
        }
        self.skip_lines();
        self.block(BlockKind::Function(name), |parser| {
            parser.command().map(drop)
        })
    }
}
