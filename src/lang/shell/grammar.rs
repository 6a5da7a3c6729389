//! Lists, pipelines and compound commands.

use super::{Bashism, Block, BlockKind, DEEPEST, LONGEST, Redirect, Script, Simple, Slip, Word, is_assignment};
use crate::text::Text;
use std::ops::Range;

pub type Parsed<T = ()> = Result<T, (Range<usize>, Slip)>;

const CLOSING_WORDS: [&str; 8] = ["then", "else", "elif", "fi", "do", "done", "esac", "}"];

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
    documents: Vec<Redirect<'a>>,
    bodies: Vec<(Text<'a>, Text<'a>)>,
}

/// What a list or a pipeline ends with.
#[derive(Clone, Copy)]
enum Last {
    Command(usize),
    Block(usize),
}

impl<'a> Parser<'a> {
    pub fn new(text: Text<'a>) -> Parser<'a> {
        let (bytes, script) = (text.value.as_bytes(), Script::default());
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
        let parsed = if self.bytes.len() > LONGEST { Err((0..self.bytes.len(), Slip::PastLimits)) } else { self.all() };
        self.script.syntax.error = parsed.err().map(|(range, slip)| (self.text.range(range), slip));
        if !self.bodies.is_empty() {
            let commands = self.script.commands.iter_mut().chain(&mut self.script.substituted);
            for redirect in commands.flat_map(|command| &mut command.redirects) {
                let index = self
                    .bodies
                    .binary_search_by_key(&redirect.operator.value.as_ptr(), |(operator, _)| operator.value.as_ptr());
                redirect.document = index.ok().map(|index| self.bodies[index].1);
            }
        }
        self.script
    }

    pub fn all(&mut self) -> Parsed {
        self.list()?;
        if self.at < self.bytes.len() { Err(self.unexpected()) } else { Ok(()) }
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

    fn take(&mut self, length: usize) -> Text<'a> {
        self.at += length;
        self.since(self.at - length)
    }

    pub fn note(&mut self, text: Text<'a>, bashism: Bashism) {
        self.script.syntax.bashisms.push((text, bashism));
    }

    fn unexpected(&self) -> (Range<usize>, Slip) {
        let end = self.text.value.ceil_char_boundary(self.at + self.plain_word().len().max(1));
        (self.at..end, Slip::Unexpected)
    }

    /// The next word if it could be a reserved one.
    fn plain_word(&self) -> &'a str {
        let rest = &self.bytes[self.at.min(self.bytes.len())..];
        let length = rest.iter().take(9).position(|byte| super::words::ends_word(*byte)).unwrap_or(rest.len().min(9));
        self.text.value.get(self.at..self.at + length).unwrap_or_default()
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'\\' if self.peek_at(1) == b'\n' => self.at += 2,
                b'#' => {
                    let length = memchr::memchr(b'\n', &self.bytes[self.at..]).unwrap_or(self.bytes.len() - self.at);
                    self.script.syntax.comment = Some(self.take(length));
                }
                _ => return,
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.peek() == b'\n' {
            self.at += 1;
            self.read_documents();
            self.skip_blanks();
        }
    }

    fn read_documents(&mut self) {
        for redirect in std::mem::take(&mut self.documents) {
            let (marker, start, strips) = (redirect.target.value(), self.at, redirect.operator.value.ends_with('-'));
            let mut end = self.bytes.len();
            for line in self.text.value[start..end].split_inclusive('\n') {
                self.at += line.len();
                if line.trim_start_matches(|c| strips && c == '\t').trim_end_matches('\n') == marker {
                    end = self.at - line.len();
                    break;
                }
            }
            self.bodies.push((redirect.operator, self.text.range(start..end)));
        }
    }

    /// Parses something inside a new block, and returns that block.
    pub fn block(&mut self, kind: BlockKind<'a>, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed<usize> {
        let (blocks, outer) = (&mut self.script.syntax.blocks, self.within);
        let index = blocks.len();
        blocks.push(Block { kind, within: outer, redirects: Vec::new(), then: None });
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

    fn commands(&mut self) -> &mut Vec<Simple<'a>> {
        if self.substitutions > 0 { &mut self.script.substituted } else { &mut self.script.commands }
    }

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
        let seen = if self.peek() == b')' { ")" } else { self.plain_word() };
        match closers.iter().find(|closer| **closer == seen) {
            Some(closer) if has_any => {
                self.at += closer.len();
                Ok(closer)
            }
            _ if self.is_done() => Err((opener.clone(), Slip::Unclosed(closers[0]))),
            _ => Err(self.unexpected()),
        }
    }

    fn part(&mut self, kind: BlockKind<'a>, opener: &Range<usize>, closers: &[&'static str]) -> Parsed<&'static str> {
        let mut closer = "";
        self.block(kind, |parser| parser.body(opener, closers).map(|found| closer = found)).map(|_| closer)
    }

    fn command(&mut self) -> Parsed<Last> {
        let mut negated = false;
        while self.peek() == b'!' && self.plain_word() == "!" {
            (self.at, negated) = (self.at + 1, !negated);
            self.skip_blanks();
        }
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

    fn required_word(&mut self) -> Parsed<Word<'a>> {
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
            match [";;&", ";&", ";;"].into_iter().find(|ending| self.sees(ending)).map(|ending| self.take(ending.len()))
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

    fn function_body(&mut self, name: &'a str) -> Parsed<usize> {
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
        self.block(BlockKind::Function(name), |parser| parser.command().map(drop))
    }

    fn simple(&mut self, is_test: bool, negated: bool) -> Parsed<Last> {
        let mut command = Simple { within: self.within, negated, words: Vec::with_capacity(6), ..Simple::default() };
        if is_test {
            self.double_brackets(&mut command.words)?;
        }
        let parsed = self.words_and_redirects(&mut command);
        if let ([name], Ok(()), b'(') = (&command.words[..], &parsed, self.peek()) {
            if !is_assignment(&format!("{}=", name.raw())) {
                self.note(name.text, Bashism::FunctionName);
            }
            return self.function_body(name.raw()).map(Last::Block);
        }
        if command.words.is_empty() && command.redirects.is_empty() {
            let is_operator = matches!(self.peek(), b'&' | b'|');
            parsed?;
            return Err(if is_operator { (self.at..self.at + 1, Slip::NoCommand) } else { self.unexpected() });
        }
        self.commands().push(command);
        parsed.map(|()| Last::Command(self.commands().len() - 1))
    }

    fn words_and_redirects(&mut self, command: &mut Simple<'a>) -> Parsed {
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect()? {
                command.redirects.push(redirect);
            } else if let Some(mut word) = self.word()? {
                if self.peek() == b'(' && word.raw().ends_with('=') {
                    word.text = self.array(self.at - word.raw().len())?;
                }
                command.words.push(word);
            } else {
                return Ok(());
            }
        }
    }

    fn array(&mut self, start: usize) -> Parsed<Text<'a>> {
        let opening = self.at..self.at + 1;
        self.at += 1;
        self.skip_lines();
        while self.word()?.is_some() {
            self.skip_lines();
        }
        if self.peek() != b')' {
            return Err((opening, Slip::Unclosed(")")));
        }
        self.at += 1;
        self.note(self.since(start), Bashism::Array);
        Ok(self.since(start))
    }

    /// Between `[[` and `]]`, operators are words.
    fn double_brackets(&mut self, words: &mut Vec<Word<'a>>) -> Parsed {
        let (opener, mut has_parentheses) = (self.at..self.at + 2, false);
        while words.last().is_none_or(|word| word.raw() != "]]") {
            self.skip_lines();
            if self.is_done() || self.peek() == b';' {
                return Err((opener, Slip::Unclosed("]]")));
            }
            has_parentheses |= matches!(self.peek(), b'(' | b')');
            let word = self.word()?;
            words.push(word.unwrap_or_else(|| Word { text: self.take(1), exact: false }));
        }
        self.note(self.text.range(opener), Bashism::DoubleBrackets(has_parentheses));
        Ok(())
    }

    fn redirect(&mut self) -> Parsed<Option<Redirect<'a>>> {
        let start = self.at;
        let descriptor = match self.peek() {
            b'<' | b'>' => 0,
            b'&' if self.peek_at(1) == b'>' => 1,
            b'0'..=b'9' => self.bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count(),
            _ => return Ok(None),
        };
        let rest = &self.bytes[start + descriptor..];
        let arrows = ["<<<", "<<-", "<<", ">>", ">&", "<&", ">|", "<>", ">", "<"];
        let arrow = arrows.into_iter().find(|arrow| rest.starts_with(arrow.as_bytes()));
        let Some(arrow) = arrow.filter(|arrow| arrow.len() > 1 || rest.get(1) != Some(&b'(')) else { return Ok(None) };
        let operator = self.take(descriptor + arrow.len());
        let range = start..self.at;
        self.skip_blanks();
        let target = self.word()?.ok_or((range, Slip::NoTarget))?;
        let redirect = Redirect { operator, target, document: None };
        match arrow {
            _ if operator.value.starts_with('&') => self.note(operator, Bashism::RedirectBoth),
            "<<<" => self.note(operator, Bashism::HereString),
            "<<" | "<<-" => self.documents.push(redirect),
            ">&" if target.raw().contains(['/', '.']) => self.note(operator, Bashism::DuplicateToFile),
            _ => {}
        }
        Ok(Some(redirect))
    }
}
