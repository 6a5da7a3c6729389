//! Text, actions and pipelines.

use super::{functions, numbers};
use crate::lang::Value;
use crate::lang::cursor::{Cursor, Parsed, usual_escape};
use crate::lang::eval::{Callee, Expr, Flow, Function, IMPLICIT, Lambda, Node, Scoping};
use crate::text::{Quoting, Span};
use std::sync::Arc;

/// `and` and `or` become a chain, and each operand makes the tree deeper.
const MOST_OPERANDS: usize = 200;

#[derive(Default)]
pub struct Template {
    pub body: Expr,
    pub defined: Vec<(String, Arc<Expr>)>,
}

pub fn parse(source: &crate::text::Traced) -> Parsed<Template> {
    let mut parser = Parser {
        cursor: Cursor::new(source),
        defined: Vec::new(),
    };
    match parser.list()? {
        (body, Ending::File) => Ok(Template {
            body,
            defined: parser.defined,
        }),
        (_, Ending::End) => Err(parser.cursor.error("`end` closes nothing")),
        (_, Ending::Else) => Err(parser.cursor.error("`else` closes nothing")),
    }
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    defined: Vec<(String, Arc<Expr>)>,
}

#[derive(PartialEq)]
enum Ending {
    End,
    Else,
    File,
}

/// `$a, $b :=` or `$a =`.
struct Declaration {
    names: Vec<String>,
    scoping: Scoping,
}

impl Declaration {
    fn of(self, value: Expr) -> Node {
        Node::Assign {
            names: self.names,
            value: Box::new(value),
            scoping: self.scoping,
        }
    }
}

impl Parser<'_> {
    fn blanks(&mut self) {
        self.cursor.take_while(|byte| byte.is_ascii_whitespace());
    }

    fn keyword(&mut self, words: &[&'static str]) -> Option<&'static str> {
        words
            .iter()
            .copied()
            .find(|word| self.cursor.eat_word(word))
    }

    fn close(&mut self) -> Parsed<()> {
        self.blanks();
        let trims = self.cursor.eat("-");
        self.cursor.expect("}}")?;
        if trims {
            self.blanks();
        }
        Ok(())
    }

    /// Text and actions up to `end`, `else` or the end of the file.
    fn list(&mut self) -> Parsed<(Expr, Ending)> {
        let depth = self.cursor.descend()?;
        let mut parts = Vec::new();
        let ending = loop {
            let start = self.cursor.at;
            self.cursor.skip_to("{{");
            let before = &self.cursor.text[start..self.cursor.at];
            let trims = self.cursor.sees("{{-") && self.cursor.peek_at(3).is_ascii_whitespace();
            let text = if trims { before.trim_end() } else { before };
            if !text.is_empty() {
                parts.push(Expr::literal_text(self.cursor.source.part(text)));
            }
            let opening = self.cursor.at;
            if !self.cursor.eat(if trims { "{{-" } else { "{{" }) {
                break Ending::File;
            }
            self.blanks();
            match self.keyword(&["end", "else"]) {
                Some("end") => break Ending::End,
                Some(_) => break Ending::Else,
                None => parts.push(self.action(opening, text)?),
            }
        };
        self.cursor.ascend_to(depth);
        Ok((Node::Sequence(parts).into(), ending))
    }

    fn action(&mut self, opening: usize, text_before: &str) -> Parsed {
        if self.cursor.eat("/*") {
            self.cursor.skip_to("*/");
            self.cursor.expect("*/")?;
            return self.closed(Node::default());
        }
        let printed = match self.keyword(&[
            "if", "with", "range", "define", "block", "template", "break", "continue",
        ]) {
            Some("break") => return self.closed(Node::Jump(Flow::Break, Box::default())),
            Some("continue") => return self.closed(Node::Jump(Flow::Continue, Box::default())),
            Some("define") => return self.definition().map(|_| Expr::default()),
            Some("block") => return self.definition(),
            Some("template") => {
                Node::function("include", vec![self.operand()?, self.pipeline()?]).into()
            }
            Some(keyword) => return self.control(keyword),
            None => match (self.declaration(), self.pipeline()?) {
                (Some(declaration), value) => return self.closed(declaration.of(value)),
                (None, value) => value,
            },
        };
        self.printing(printed, opening, text_before)
    }

    fn closed(&mut self, node: Node) -> Parsed {
        self.close()?;
        Ok(node.into())
    }

    fn printing(&mut self, mut value: Expr, opening: usize, text_before: &str) -> Parsed {
        self.blanks();
        let tag = opening
            ..self
                .cursor
                .text
                .floor_char_boundary(self.cursor.at + "}}".len());
        let span = self.cursor.source.span_of(tag.clone());
        let after = self.cursor.rest().strip_prefix("}}").unwrap_or_default();
        let ends_line = after
            .trim_start_matches(['"', '\'', ' '])
            .starts_with(['\n', '\r']);
        let follows_key = text_before.trim_end_matches(['"', '\'']).ends_with(": ");
        if follows_key && ends_line {
            let name = self.cursor.text[tag].rsplit('.').next().unwrap_or_default();
            let whole_scalar = Function::of(2, functions::whole_scalar).selecting();
            value = Node::syntax(whole_scalar, vec![value, Expr::constant(name)]).at(span);
        }
        self.close()?;
        Ok(Node::Write(Box::new(value)).at(span))
    }

    fn body(&mut self) -> Parsed {
        let (body, Ending::End) = self.list()? else {
            return Err(self.cursor.error("`end` is missing"));
        };
        self.close()?;
        Ok(body)
    }

    /// Returns what uses it in place, as `block` does.
    fn definition(&mut self) -> Parsed {
        let name = self.operand()?;
        let argument = self.pipeline()?;
        self.close()?;
        let body = self.body()?;
        if let Some(name) = name.as_str() {
            self.defined.push((name.into(), Arc::new(body)));
        }
        Ok(Node::Write(Box::new(
            Node::function("include", vec![name, argument]).into(),
        ))
        .into())
    }

    fn control(&mut self, keyword: &str) -> Parsed {
        let depth = self.cursor.descend()?;
        let names = self
            .declaration()
            .map(|declaration| declaration.names)
            .unwrap_or_default();
        let subject = self.pipeline()?;
        self.close()?;
        let (body, ending) = self.list()?;
        self.blanks();
        let otherwise = match ending {
            Ending::File => {
                return Err(self.cursor.error(format!("an `{keyword}` lacks its `end`")));
            }
            Ending::End => self.close().map(|()| None)?,
            Ending::Else if let Some(next) = self.keyword(&["if", "with"]) => {
                Some(self.control(next)?)
            }
            Ending::Else => {
                self.close()?;
                Some(self.body()?)
            }
        };
        self.cursor.ascend_to(depth);
        Ok(lowered_control(keyword, names, subject, body, otherwise))
    }

    fn declaration(&mut self) -> Option<Declaration> {
        let start = self.cursor;
        let mut names = Vec::new();
        self.blanks();
        while self.cursor.eat("$") {
            names.push(format!("${}", self.cursor.word()));
            self.cursor
                .take_while(|byte| byte.is_ascii_whitespace() || byte == b',');
        }
        for (mark, scoping) in [(":=", Scoping::New), ("=", Scoping::Existing)] {
            if !names.is_empty() && self.cursor.eat(mark) {
                return Some(Declaration { names, scoping });
            }
        }
        self.cursor = start;
        None
    }

    fn ends_command(&mut self) -> bool {
        self.blanks();
        self.cursor.is_done()
            || self.cursor.sees("-}}")
            || matches!(self.cursor.peek(), b'|' | b')' | b'}')
    }

    fn pipeline(&mut self) -> Parsed {
        let depth = self.cursor.descend()?;
        let mut piped = None;
        while !self.ends_command() {
            let start = self.cursor.at;
            let head = self.operand()?;
            let mut arguments = Vec::new();
            while !self.ends_command() {
                arguments.push(self.operand()?);
            }
            arguments.extend(piped);
            piped = Some(command(head, arguments, self.cursor.span(start)));
            self.cursor.eat("|");
            self.cursor.descend()?;
        }
        self.cursor.ascend_to(depth);
        Ok(piped.unwrap_or_default())
    }

    fn operand(&mut self) -> Parsed {
        self.blanks();
        let start = self.cursor.at;
        let node = match self.cursor.peek() {
            b'"' | b'\'' | b'`' => return self.quoted(),
            b'0'..=b'9' | b'-' => return Ok(numbers::literal(self.cursor.number())),
            b'(' => self.parenthesised()?,
            b'$' => {
                self.cursor.at += 1;
                Node::Variable(format!("${}", self.cursor.word()))
            }
            b'.' => Node::Variable(".".into()),
            _ => match self.cursor.word() {
                "" => {
                    return Err(self
                        .cursor
                        .error("this character cannot stand in an action"));
                }
                "nil" => Node::default(),
                truth @ ("true" | "false") => Node::Constant(Value::Bool(truth == "true")),
                name => Node::function(name, Vec::new()),
            },
        };
        self.fields(node.at(self.cursor.span(start)), start)
    }

    fn quoted(&mut self) -> Parsed {
        let quote = self.cursor.peek();
        self.cursor.at += 1;
        if quote == b'`' {
            let text = self.cursor.take_while(|byte| byte != b'`');
            self.cursor.expect("`")?;
            return Ok(Expr::constant(self.cursor.source.part(text)));
        }
        let text = self
            .cursor
            .string((quote, Quoting::Double), &usual_escape, &mut |_| Ok(None))?;
        if quote == b'"' {
            return Ok(text);
        }
        // In single quotes, a character is its number.
        let code = text.as_str().and_then(|text| text.parse::<char>().ok());
        Ok(code.map_or_else(Expr::not_modelled, |c| {
            Expr::constant(Value::count(c as usize))
        }))
    }

    fn parenthesised(&mut self) -> Parsed<Node> {
        self.cursor.at += 1;
        let declaration = self.declaration();
        let value = self.pipeline()?;
        self.cursor.expect(")")?;
        let value = match declaration {
            Some(declaration) => declaration.of(value),
            None => value.node,
        };
        // A field of nothing is nothing after parentheses, and an error elsewhere.
        if self.cursor.sees(".") {
            return Ok(Node::syntax(
                Function::of(1, functions::or_empty_map),
                vec![value.into()],
            ));
        }
        Ok(value)
    }

    fn fields(&mut self, mut subject: Expr, start: usize) -> Parsed {
        let outer = self.cursor;
        while self.cursor.eat(".") {
            let name = self.cursor.word();
            if !name.is_empty() {
                self.cursor.descend()?;
                subject = subject
                    .index(Expr::constant(name))
                    .node
                    .at(self.cursor.span(start));
            }
        }
        self.cursor.ascend_like(&outer);
        Ok(subject)
    }
}

/// `if`, `with` or `range`.
fn lowered_control(
    keyword: &str,
    mut names: Vec<String>,
    subject: Expr,
    body: Expr,
    otherwise: Option<Expr>,
) -> Expr {
    let scoped = |branch: Expr| Expr::from(Node::Scope(Box::new(branch)));
    if keyword == "if" && names.is_empty() {
        return Node::choice(
            subject,
            scoped(body),
            otherwise.map(scoped).unwrap_or_default(),
        )
        .into();
    }
    if names.is_empty() {
        names.push(IMPLICIT.into());
    }
    let name = names[names.len() - 1].clone();
    let span = subject.span;
    let variable = || Node::Variable(name.clone()).at(span);
    let mut then = match keyword {
        "if" => body,
        _ => Node::binding(".", variable(), body).into(),
    };
    if keyword == "range" {
        let block = Lambda::new(names, then);
        if otherwise.is_none() {
            return Node::over(functions::range, subject, block).at(span);
        }
        then = Node::over(functions::range, variable(), block).at(span);
    }
    let choice = Node::choice(variable(), then, otherwise.unwrap_or_default());
    Node::binding(&name, subject, choice.into()).into()
}

fn command(head: Expr, mut arguments: Vec<Expr>, span: Option<Span>) -> Expr {
    if arguments.is_empty() {
        return head;
    }
    match head.node {
        Node::Call(call) => function(call.callee.name(), arguments).at(span),
        // `.Files.Get "a"`
        Node::Index(parts) => {
            let [receiver, name] = *parts;
            arguments.insert(0, receiver);
            Node::from(Callee::Method(name.as_str().unwrap_or_default().into()).with(arguments))
                .at(span)
        }
        _ => head,
    }
}

/// `and`, `or` and `not` decide which arguments are evaluated, and so are syntax.
fn function(name: &str, mut arguments: Vec<Expr>) -> Node {
    let chain = |arguments: Vec<Expr>, link: fn(Box<[Expr; 2]>) -> Node| {
        let whole = arguments
            .into_iter()
            .reduce(|all, next| link(Box::new([all, next])).into());
        whole.unwrap_or_default().node
    };
    match name {
        "and" | "or" if arguments.len() > MOST_OPERANDS => Expr::not_modelled().node,
        "and" => chain(arguments, Node::And),
        "or" => chain(arguments, Node::Or),
        "not" => arguments.swap_remove(0).negated().node,
        // A value that is not set is left to whoever installs the chart, so it must not become "<nil>" first.
        "quote"
            if let [only] = &arguments[..]
                && let Some(inner) = only.as_call()
                && inner.callee.name() == "toString" =>
        {
            Node::function(name, inner.arguments.clone())
        }
        _ => Node::function(&without_must(name), arguments),
    }
}

/// `mustMerge` differs from `merge` only in how it fails.
fn without_must(name: &str) -> String {
    match name
        .strip_prefix("must")
        .and_then(|rest| rest.split_at_checked(1))
    {
        Some((first, rest)) => first.to_lowercase() + rest,
        None => name.into(),
    }
}
