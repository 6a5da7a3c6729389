//! A simple command: its assignments, words and redirections.

use super::grammar::Last;
use super::parser::{Parsed, Parser};
use super::{Bashism, Redirect, Simple, Slip, Word, is_assignment};
use crate::text::Text;

impl<'a> Parser<'a> {
    pub fn simple(&mut self, is_test: bool, negated: bool) -> Parsed<Last> {
        let mut command = Simple {
            within: self.within,
            negated,
            words: Vec::with_capacity(6),
            ..Simple::default()
        };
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
            return Err(if is_operator {
                (self.at..self.at + 1, Slip::NoCommand)
            } else {
                self.unexpected()
            });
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
        let opener = self.at..self.at + 2;
        let mut has_parentheses = false;
        while words.last().is_none_or(|word| word.raw() != "]]") {
            self.skip_lines();
            if self.is_done() || self.peek() == b';' {
                return Err((opener, Slip::Unclosed("]]")));
            }
            has_parentheses |= matches!(self.peek(), b'(' | b')');
            let word = self.word()?;
            words.push(word.unwrap_or_else(|| Word {
                text: self.take(1),
                exact: false,
            }));
        }
        self.note(
            self.text.range(opener),
            Bashism::DoubleBrackets(has_parentheses),
        );
        Ok(())
    }

    pub fn redirect(&mut self) -> Parsed<Option<Redirect<'a>>> {
        let start = self.at;
        let descriptor = match self.peek() {
            b'<' | b'>' => 0,
            b'&' if self.peek_at(1) == b'>' => 1,
            b'0'..=b'9' => self.bytes[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count(),
            _ => return Ok(None),
        };
        let rest = &self.bytes[start + descriptor..];
        let arrows = ["<<<", "<<-", "<<", ">>", ">&", "<&", ">|", "<>", ">", "<"];
        let arrow = arrows
            .into_iter()
            .find(|arrow| rest.starts_with(arrow.as_bytes()));
        let Some(arrow) = arrow.filter(|arrow| arrow.len() > 1 || rest.get(1) != Some(&b'('))
        else {
            return Ok(None);
        };
        let operator = self.take(descriptor + arrow.len());
        let range = start..self.at;
        self.skip_blanks();
        let target = self.word()?.ok_or((range, Slip::NoTarget))?;
        let redirect = Redirect {
            operator,
            target,
            document: None,
        };
        match arrow {
            _ if operator.value.starts_with('&') => self.note(operator, Bashism::RedirectBoth),
            "<<<" => self.note(operator, Bashism::HereString),
            "<<" | "<<-" => self.documents.push(redirect),
            ">&" if target.raw().contains(['/', '.']) => {
                self.note(operator, Bashism::DuplicateToFile)
            }
            _ => {}
        }
        Ok(Some(redirect))
    }
}
