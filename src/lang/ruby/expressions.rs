//! Ruby's operators, assignments and calls.

use super::Parser;
use super::lowering::{self, assignment, binary, subscript};
use crate::lang::Value;
use crate::lang::cursor::{Parsed, is_word};
use crate::lang::eval::{Call, Callee, Entry, Expr, Lambda, Node};
use crate::text::Quoting;

/// Each with how tightly it binds. A longer one comes before its beginning.
const OPERATORS: [(&str, u8); 24] = [
    ("...", 1),
    ("..", 1),
    ("||", 2),
    ("&&", 3),
    ("<=>", 4),
    ("===", 4),
    ("==", 4),
    ("!=", 4),
    ("=~", 4),
    ("!~", 4),
    ("<<", 7),
    (">>", 7),
    ("<=", 5),
    (">=", 5),
    ("<", 5),
    (">", 5),
    ("|", 6),
    ("&", 6),
    ("+", 8),
    ("-", 8),
    ("**", 10),
    ("*", 9),
    ("/", 9),
    ("%", 9),
];
const ASSIGNMENTS: [&str; 7] = ["||=", "&&=", "+=", "-=", "*=", "|=", "="];
/// These end a call that has no parentheses and no arguments.
const NO_ARGUMENTS: [&str; 11] = [
    "do", "if", "unless", "while", "until", "and", "or", "then", "end", "rescue", "else",
];

#[derive(Default)]
pub(super) struct ArgumentList {
    pub positional: Vec<Expr>,
    pub named: Vec<Entry>,
    pub block: Option<Lambda>,
}

#[derive(PartialEq)]
enum Dot {
    Plain,
    /// `&.`
    UnlessNil,
}

impl<'s> Parser<'s> {
    fn assignment_operator(&mut self) -> Option<&'static str> {
        self.skip();
        let mark = ASSIGNMENTS
            .into_iter()
            .find(|mark| self.cursor.sees(mark))?;
        (!matches!(self.cursor.peek_at(mark.len()), b'=' | b'~' | b'>')).then_some(mark)
    }

    pub(super) fn expression(&mut self) -> Parsed {
        self.skip_lines();
        let depth = self.cursor.descend()?;
        let left = self.operation(0)?;
        let whole = if let Some(mark) = self.assignment_operator() {
            self.cursor.at += mark.len();
            let value = self.expression()?;
            let value = if mark == "=" {
                value
            } else {
                binary(&mark[..mark.len() - 1], [left.clone(), value]).into()
            };
            assignment(left, value).into()
        } else if self.eat("?") {
            let then = self.expression()?;
            self.expect(":")?;
            Node::choice(left, then, self.expression()?).into()
        } else {
            left
        };
        self.cursor.ascend_to(depth);
        Ok(whole)
    }

    fn operator(&mut self) -> Option<(&'static str, u8)> {
        let is_other = self.assignment_operator().is_some() || self.sees_end_of_tag();
        if is_other {
            return None;
        }
        OPERATORS
            .into_iter()
            .find(|(mark, _)| self.cursor.sees(mark))
    }

    fn operation(&mut self, tighter_than: u8) -> Parsed {
        self.skip_lines();
        let start = self.cursor.at;
        let depth = self.cursor.descend()?;
        let mut left = match () {
            _ if self.cursor.eat("!") => self.operation(u8::MAX)?.negated(),
            _ if !matches!(self.cursor.peek_at(1), b'0'..=b'9' | b'>') && self.cursor.eat("-") => {
                Node::operator("-", [self.operation(u8::MAX)?]).into()
            }
            _ => self.postfix()?,
        };
        while let Some((mark, binding)) = self
            .operator()
            .filter(|(_, binding)| *binding > tighter_than)
        {
            self.cursor.at += mark.len();
            self.cursor.descend()?;
            let is_endless = mark.starts_with("..") && (self.sees("]") || self.sees(")"));
            let operands = [
                left,
                if is_endless {
                    Expr::default()
                } else {
                    self.operation(binding)?
                },
            ];
            left = binary(mark, operands).at(self.cursor.span(start));
        }
        self.cursor.ascend_to(depth);
        Ok(left)
    }

    pub(super) fn method_name(&mut self) -> &'s str {
        let start = self.cursor.at;
        self.cursor.word();
        self.cursor.at += usize::from(
            matches!(self.cursor.peek(), b'?' | b'!') && self.cursor.peek_at(1) != b'=',
        );
        &self.cursor.text[start..self.cursor.at]
    }

    /// A method may be called from the next line.
    fn dot(&mut self) -> Option<Dot> {
        let ahead = self.cursor.rest().trim_start();
        let dot = match ahead.as_bytes() {
            [b'&', b'.', ..] => Dot::UnlessNil,
            [b'.', b'.', ..] => return None,
            [b'.', ..] => Dot::Plain,
            _ if self.cursor.sees("::") => Dot::Plain,
            _ => return None,
        };
        self.skip_lines();
        self.cursor.take_while(|byte| b"&.:".contains(&byte));
        self.skip_lines();
        Some(dot)
    }

    pub(super) fn postfix(&mut self) -> Parsed {
        self.skip();
        let start = self.cursor.at;
        let mut value = self.primary()?;
        loop {
            let node = if self.cursor.eat("[") {
                subscript(value, self.arguments(Some("]"))?.positional)
            } else if let Some(dot) = self.dot() {
                self.method(value, dot)?
            } else {
                return Ok(value);
            };
            self.cursor.descend()?;
            value = node.at(self.cursor.span(start));
        }
    }

    /// A local variable, a constant, a keyword or a call.
    pub(super) fn word(&mut self) -> Parsed<Node> {
        let name = self.method_name();
        if let Some(construct) = self.keyword(name)? {
            return Ok(construct.node);
        }
        let after = self.cursor;
        if self.assignment_operator().is_some() {
            self.locals.insert(name);
        }
        self.cursor = after;
        let is_local = self.locals.contains(name) && !self.sees_plain_argument();
        if self.cursor.sees("(") || !(is_local || name.starts_with(char::is_uppercase)) {
            return Ok(self.call(Callee::Function(name.into()))?.into());
        }
        if matches!(
            name,
            "Array" | "Hash" | "String" | "Integer" | "Float" | "Numeric"
        ) {
            return Ok(Node::Constant(Value::named_type(name, Vec::new())));
        }
        Ok(Node::Variable(name.into()))
    }

    /// No operator can begin so, which makes a call even of a variable's name, as in `user user`.
    fn sees_plain_argument(&mut self) -> bool {
        let before = self.cursor;
        let sees = self.sees_bare_arguments()
            && Some(self.cursor.peek()).is_some_and(|it| is_word(it) || b"\"'@".contains(&it));
        self.cursor = before;
        sees
    }

    fn sees_bare_arguments(&mut self) -> bool {
        let is_spaced = matches!(self.cursor.peek(), b' ' | b'\t');
        self.skip();
        let is_prefix = !self.cursor.peek_at(1).is_ascii_whitespace()
            && self.cursor.peek_at(1) != b'='
            && !self.sees_end_of_tag();
        is_spaced
            && match self.cursor.peek() {
                b'"' | b'\'' | b'@' | b'$' | b'(' | b'[' => true,
                b':' | b'%' | b'-' | b'/' | b'*' | b'!' => is_prefix,
                b'<' => self.cursor.sees("<<") && !self.cursor.peek_at(2).is_ascii_whitespace(),
                first => {
                    is_word(first) && !NO_ARGUMENTS.iter().any(|word| self.cursor.sees_word(word))
                }
            }
    }

    fn method(&mut self, receiver: Expr, dot: Dot) -> Parsed<Node> {
        let name = self.method_name();
        if let Some(class @ ("File" | "Shellwords")) = receiver.as_variable() {
            return Ok(self
                .call(Callee::Function(format!("{class}.{name}")))?
                .into());
        }
        let mut call = self.call(Callee::Method(name.into()))?;
        call.arguments.insert(0, receiver);
        Ok(if dot == Dot::UnlessNil {
            lowering::unless_nil(call)
        } else {
            lowering::method_call(call)
        })
    }

    /// After the name.
    fn call(&mut self, callee: Callee) -> Parsed<Call> {
        let after_name = self.cursor;
        let mut list = if self.cursor.eat("(") {
            self.arguments(Some(")"))?
        } else if self.sees_bare_arguments() {
            self.arguments(None)?
        } else {
            self.cursor = after_name;
            ArgumentList::default()
        };
        let after_arguments = self.cursor;
        match self.block()? {
            Some(block) => list.block = Some(block),
            None => self.cursor = after_arguments,
        }
        Ok(Call {
            callee,
            arguments: list.positional,
            named: list.named,
            block: list.block,
        })
    }

    /// The `key:` of a pair.
    fn label(&mut self) -> Option<Expr> {
        let before = self.cursor;
        let is_label = !self.method_name().is_empty()
            && self.cursor.peek() == b':'
            && self.cursor.peek_at(1) != b':';
        let key = is_label.then(|| Expr::constant(self.cursor.since(before.at, Quoting::Bare)));
        if is_label {
            self.cursor.at += 1
        } else {
            self.cursor = before
        }
        key
    }

    /// Up to and including `closer`, or else to the end of the statement.
    pub(super) fn arguments(&mut self, closer: Option<&str>) -> Parsed<ArgumentList> {
        let mut list = ArgumentList::default();
        let outer = std::mem::replace(&mut self.leaves_do, closer.is_none());
        loop {
            self.skip_lines();
            if closer.is_some_and(|closer| self.cursor.sees(closer)) {
                break;
            }
            self.argument(&mut list)?;
            if !self.eat(",") {
                break;
            }
        }
        self.leaves_do = outer;
        if let Some(closer) = closer {
            self.expect(closer)?;
        }
        Ok(list)
    }

    fn argument(&mut self, list: &mut ArgumentList) -> Parsed<()> {
        if self.cursor.eat("&:") {
            let method = Callee::Method(self.method_name().into()).with(vec![Expr::implicit()]);
            list.block = Some(Lambda::implicit(Node::from(method)));
        } else if let Some(key) = self.label() {
            list.named.push(Entry::Pair(key, self.expression()?));
        } else if self.cursor.eat("**") {
            list.named.push(Entry::Spread(self.expression()?));
        } else if self.cursor.eat("*") {
            list.positional
                .push(Node::Spread(Box::new(self.expression()?)).into());
        } else {
            self.cursor.eat("&");
            let value = self.expression()?;
            if self.cursor.eat(":") || self.eat("=>") {
                list.named.push(Entry::Pair(value, self.expression()?));
            } else {
                list.positional.push(value);
            }
        }
        Ok(())
    }
}
