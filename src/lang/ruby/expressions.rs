//! Ruby's operators, assignments and calls.

use super::Parser;
use crate::lang::cursor::{Parsed, is_word};
use crate::lang::eval::{Call, Expr, Lambda, Node, SPLAT};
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

fn binary(mark: &str, operands: [Expr; 2]) -> Node {
    match mark {
        "||" => Node::Or(Box::new(operands)),
        "&&" => Node::And(Box::new(operands)),
        "!~" => Expr::from(Node::call("=~", operands.into())).negated().node,
        "===" => Node::call(mark, operands.into_iter().rev().collect()),
        "<<" => changed_in_place("<<", operands.into()),
        _ => Node::call(
            [("...", "range"), ("|", "union"), ("&", "intersection")]
                .iter()
                .find(|(own, _)| *own == mark)
                .map_or(mark, |(_, name)| name),
            operands.into(),
        ),
    }
}

fn subscript(subject: Expr, keys: Vec<Expr>) -> Node {
    let (function, keys) = match &keys[..] {
        [
            Expr {
                node: Node::Call(range),
                ..
            },
        ] if range.name == ".." => ("[..]", range.arguments.clone()),
        [
            Expr {
                node: Node::Call(range),
                ..
            },
        ] if range.name == "range" => ("[...]", range.arguments.clone()),
        [_] => ("dig", keys),
        _ => ("[]", keys),
    };
    match subject.node {
        Node::Call(call) if call.name == "dig" && function == "dig" => {
            Node::call(function, call.arguments.into_iter().chain(keys).collect())
        }
        _ => Node::call(function, [subject].into_iter().chain(keys).collect()),
    }
}

/// Lists are values here, so a method that changes one assigns the result.
fn changed_in_place(function: &str, arguments: Vec<Expr>) -> Node {
    assignment(arguments[0].clone(), Node::call(function, arguments).into())
}

fn assignment(target: Expr, value: Expr) -> Node {
    match target.node {
        Node::Variable(name) => Node::assign(&name, value, false),
        Node::Call(call) if call.name == "dig" => Node::call(
            "store_at",
            call.arguments.into_iter().chain([value]).collect(),
        ),
        Node::Call(call) if call.is_method && call.arguments.len() == 1 => Node::call(
            "store_at",
            call.arguments
                .into_iter()
                .chain([Expr::constant(call.name.as_str()), value])
                .collect(),
        ),
        _ => value.node,
    }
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
        OPERATORS
            .into_iter()
            .find(|(mark, _)| self.cursor.sees(mark))
            .filter(|_| !is_other)
    }

    fn operation(&mut self, tighter_than: u8) -> Parsed {
        self.skip_lines();
        let (start, depth) = (self.cursor.at, self.cursor.descend()?);
        let mut left = match () {
            _ if self.cursor.eat("!") => self.operation(u8::MAX)?.negated(),
            _ if !matches!(self.cursor.peek_at(1), b'0'..=b'9' | b'>') && self.cursor.eat("-") => {
                Node::call("-", vec![self.operation(u8::MAX)?]).into()
            }
            _ => self.postfix()?,
        };
        while let Some((mark, binding)) = self
            .operator()
            .filter(|(_, binding)| *binding > tighter_than)
        {
            self.cursor.at += mark.len();
            self.cursor.descend()?;
            // A target is copied, so only the first of a chain of `<<` changes one.
            let is_plain = mark == "<<" && !matches!(left.node, Node::Variable(_));
            let is_endless = mark.starts_with("..") && (self.sees("]") || self.sees(")"));
            let operands = [
                left,
                if is_endless {
                    Expr::default()
                } else {
                    self.operation(binding)?
                },
            ];
            left = if is_plain {
                Node::call(mark, operands.into())
            } else {
                binary(mark, operands)
            }
            .at(self.cursor.span(start));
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
    fn eat_dot(&mut self) -> bool {
        let ahead = self.cursor.rest().trim_start();
        let is_there = (ahead.starts_with('.') && !ahead.starts_with(".."))
            || ahead.starts_with("&.")
            || self.cursor.sees("::");
        if is_there {
            self.skip_lines();
            self.cursor.take_while(|byte| b"&.:".contains(&byte));
            self.skip_lines();
        }
        is_there
    }

    pub(super) fn postfix(&mut self) -> Parsed {
        self.skip();
        let start = self.cursor.at;
        let mut value = self.primary()?;
        loop {
            let node = if self.cursor.eat("[") {
                subscript(value, self.arguments(Some("]"))?.arguments)
            } else if self.eat_dot() {
                let name = self.method_name();
                self.call(name, Some(value))?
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
        let is_variable = (self.locals.contains(name) && !self.sees_plain_argument())
            || name.starts_with(char::is_uppercase);
        if is_variable && !self.cursor.sees("(") {
            Ok(Node::Variable(name.into()))
        } else {
            self.call(name, None)
        }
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

    fn call(&mut self, name: &str, receiver: Option<Expr>) -> Parsed<Node> {
        let after_name = self.cursor;
        let mut call = match () {
            _ if self.cursor.eat("(") => self.arguments(Some(")"))?,
            _ if self.sees_bare_arguments() => self.arguments(None)?,
            _ => {
                self.cursor = after_name;
                Call::default()
            }
        };
        let after_arguments = self.cursor;
        match self.block()? {
            Some(block) => call.block = Some(block),
            None => self.cursor = after_arguments,
        }
        let receiver = receiver.filter(|receiver| !matches!((&receiver.node, name), (Node::Variable(class), "basename" | "dirname") if class == "File"));
        (call.name, call.is_method) = (name.into(), receiver.is_some());
        call.arguments.splice(0..0, receiver);
        let changes_variable = call.is_method
            && matches!(name, "push" | "append" | "concat")
            && matches!(call.arguments[0].node, Node::Variable(_));
        Ok(if changes_variable {
            changed_in_place(name, call.arguments)
        } else {
            Node::Call(Box::new(call))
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
    pub(super) fn arguments(&mut self, closer: Option<&str>) -> Parsed<Call> {
        let (mut call, outer) = (
            Call::default(),
            std::mem::replace(&mut self.leaves_do, closer.is_none()),
        );
        loop {
            self.skip_lines();
            if closer.is_some_and(|closer| self.cursor.sees(closer)) {
                break;
            }
            if self.cursor.eat("&:") {
                let method = Call {
                    name: self.method_name().into(),
                    arguments: vec![Expr::variable("%item")],
                    is_method: true,
                    ..Call::default()
                };
                call.block = Some(Lambda::new(
                    ["%item".into()],
                    Node::Call(Box::new(method)).into(),
                ));
            } else if let Some(key) = self
                .label()
                .or_else(|| self.cursor.eat("**").then(|| Expr::constant("*")))
            {
                call.named.push((key, self.expression()?));
            } else {
                let is_splat = self.cursor.eat("*");
                self.cursor.eat("&");
                let value = self.expression()?;
                let value = if is_splat {
                    Node::call(SPLAT, vec![value]).into()
                } else {
                    value
                };
                if self.cursor.eat(":") || self.eat("=>") {
                    call.named.push((value, self.expression()?))
                } else {
                    call.arguments.push(value)
                }
            }
            if !self.eat(",") {
                break;
            }
        }
        self.leaves_do = outer;
        closer
            .map_or(Ok(()), |closer| self.expect(closer))
            .map(|()| call)
    }
}
