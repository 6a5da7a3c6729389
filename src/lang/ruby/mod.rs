//! The Ruby that recipes and ERB templates use. A statement that does not parse is a hole, and the rest is still read.

mod blocks;
mod expressions;
mod literals;
mod lowering;
mod methods;
mod operators;

pub use operators::LANGUAGE;

use super::Value;
use super::cursor::{Cursor, Parsed};
use super::embedded::{self, Markup, Tag};
use super::eval::{Case, Expr, Flow, Lambda, Node, SyntaxError};
use crate::text::{Reason, Traced};
use foldhash::HashSet;
use std::sync::Arc;

const ENDS_OF_BODY: [&str; 6] = ["end", "else", "elsif", "when", "rescue", "ensure"];

#[derive(Default)]
pub struct Program {
    pub code: Expr,
    /// Why statements were passed over, each with its text.
    pub unread: Vec<(SyntaxError, String)>,
}

pub fn program(source: &Traced) -> Program {
    Parser::new(Cursor::new(source), false).whole(Vec::new())
}

pub fn template(source: &Traced) -> Program {
    let mut parser = Parser::new(Cursor::new(source), true);
    let start = parser.text();
    parser.whole(start)
}

/// Where a bracket that was opened before a statement closes on its first line.
fn enclosing_bracket(statement: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
        depth < 0
    };
    statement
        .bytes()
        .take(500)
        .take_while(|byte| *byte != b'\n')
        .position(closes)
        .filter(|at| *at > 0)
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    is_template: bool,
    /// Where the code goes on after the line in hand, which has opened a here-document.
    resumes_at: Option<usize>,
    /// A `do` belongs to the call whose arguments are being read.
    leaves_do: bool,
    locals: HashSet<&'s str>,
    unread: Vec<(SyntaxError, String)>,
}

impl<'s> Parser<'s> {
    fn new(cursor: Cursor<'s>, is_template: bool) -> Parser<'s> {
        Parser {
            cursor,
            is_template,
            resumes_at: None,
            leaves_do: false,
            locals: HashSet::default(),
            unread: Vec::new(),
        }
    }

    fn whole(mut self, mut steps: Vec<Expr>) -> Program {
        while !self.cursor.is_done() {
            steps.push(self.statements());
            // Here stands the end of a block whose beginning was passed over.
            if self.cursor.word().is_empty() {
                self.cursor.step();
            }
        }
        Program {
            code: Node::Sequence(steps).into(),
            unread: self.unread,
        }
    }

    /// Within the line.
    fn skip(&mut self) {
        loop {
            match self.cursor.peek() {
                b' ' | b'\t' | b'\r' => self.cursor.at += 1,
                b'#' => self.cursor.skip_comment(self.is_template),
                _ if self.cursor.eat("\\\n") || self.cursor.eat("\\\r\n") => {}
                _ => return,
            }
        }
    }

    fn skip_lines(&mut self) {
        while self.eat("\n") {
            self.cursor.at = self.resumes_at.take().unwrap_or(0).max(self.cursor.at);
            if self.cursor.sees("=begin") {
                self.cursor.skip_to("\n=end");
                self.cursor.eat("\n=end");
            }
        }
    }

    fn sees(&mut self, mark: &str) -> bool {
        self.skip();
        self.cursor.sees(mark)
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.skip();
        self.cursor.eat(mark)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.skip();
        self.cursor.eat_word(word)
    }

    fn expect(&mut self, mark: &str) -> Parsed<()> {
        self.skip_lines();
        self.cursor.expect(mark)
    }

    fn sees_end_of_tag(&self) -> bool {
        self.is_template && embedded::sees_end_of_tag(&self.cursor)
    }

    fn sees_end_of_body(&self) -> bool {
        self.cursor.is_done()
            || matches!(self.cursor.peek(), b'}' | b')')
            || ENDS_OF_BODY.iter().any(|word| self.cursor.sees_word(word))
    }

    fn sees_end_of_statement(&mut self) -> bool {
        self.sees("\n") || self.sees(";") || self.sees_end_of_tag() || self.sees_end_of_body()
    }

    /// The template's text up to the next tag, and what that tag prints.
    fn text(&mut self) -> Vec<Expr> {
        let (text, tag) = embedded::text(&mut self.cursor, Markup::Erb);
        if tag == Tag::Code {
            return vec![text];
        }
        self.skip_lines();
        let start = self.cursor.at;
        vec![
            text,
            Node::Write(Box::new(self.recovered())).at(self.cursor.span(start)),
        ]
    }

    fn statements(&mut self) -> Expr {
        let mut steps = Vec::new();
        let outer = std::mem::take(&mut self.leaves_do);
        loop {
            self.skip_lines();
            if self.sees_end_of_tag() {
                steps.extend(self.text());
            } else if self.sees_end_of_body() {
                self.leaves_do = outer;
                return Node::Sequence(steps).into();
            } else if !self.cursor.eat(";") {
                steps.push(self.recovered());
            }
        }
    }

    fn recovered(&mut self) -> Expr {
        let before = self.cursor;
        self.statement().unwrap_or_else(|error| {
            self.cursor.ascend_like(&before);
            self.pass_over(before.at);
            self.unread.push((
                error,
                crate::text::prose::shortened(&before.text[before.at..self.cursor.at], 2_000)
                    .into(),
            ));
            Expr::constant(Value::unknown(
                "",
                Reason::Other("cronlint does not read this Ruby"),
                self.cursor.span(before.at),
            ))
        })
    }

    /// Moves to the bracket or the end of the tag around it, or past the lines that are indented further than the statement at `start`.
    fn pass_over(&mut self, start: usize) {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let own = indent(
            &self.cursor.text[self.cursor.text[..start].rfind('\n').map_or(0, |at| at + 1)..],
        );
        if let Some(closer) =
            enclosing_bracket(&self.cursor.text[start..]).filter(|at| start + at >= self.cursor.at)
        {
            return self.cursor.at = start + closer;
        }
        self.cursor.at = self
            .cursor
            .text
            .ceil_char_boundary(self.cursor.at.max(start + 1));
        self.cursor
            .skip_to(if self.is_template { "%>" } else { "\n" });
        while !self.is_template && self.cursor.sees("\n") {
            let line = self.cursor.rest()[1..]
                .split('\n')
                .next()
                .unwrap_or_default();
            let closes = line.trim_start().starts_with(['}', ')', ']']) || line.trim() == "end";
            if !(line.trim().is_empty() || indent(line) > own || (indent(line) == own && closes)) {
                break;
            }
            self.cursor.at += 1 + line.len();
        }
    }

    fn statement(&mut self) -> Parsed {
        let depth = self.cursor.descend()?;
        let mut statement = self.logic()?;
        while !self.sees_end_of_statement() || self.cursor.sees_word("rescue") {
            self.cursor.descend()?;
            statement = match self.cursor.word() {
                "if" => Node::choice(self.logic()?, statement, Expr::default()).into(),
                "while" | "until" => self
                    .logic()
                    .map(|_| lowering::unknown_loop(statement).into())?,
                "unless" => Node::choice(self.logic()?, Expr::default(), statement).into(),
                "rescue" => self.logic().map(|_| statement)?,
                _ => return Err(self.cursor.error("the statement should end here")),
            };
        }
        self.cursor.ascend_to(depth);
        Ok(statement)
    }

    /// The operators that are words.
    fn logic(&mut self) -> Parsed {
        let mut left = self.negation()?;
        while let Some(word) = ["and", "or"].into_iter().find(|word| self.eat_word(word)) {
            self.cursor.descend()?;
            let operands = Box::new([left, self.negation()?]);
            left = if word == "and" {
                Node::And(operands)
            } else {
                Node::Or(operands)
            }
            .into();
        }
        Ok(left)
    }

    fn negation(&mut self) -> Parsed {
        self.skip_lines();
        if self.eat_word("not") {
            Ok(self.expression()?.negated())
        } else {
            self.expression()
        }
    }

    /// Up to and including `end`. Handlers of exceptions do not run.
    fn body(&mut self) -> Parsed {
        let body = self.statements();
        while ["rescue", "else", "ensure"]
            .iter()
            .any(|word| self.cursor.eat_word(word))
        {
            self.cursor.skip_comment(self.is_template);
            self.statements();
        }
        self.expect("end").map(|()| body)
    }

    fn conditional(&mut self, is_negated: bool) -> Parsed {
        self.cursor.descend()?;
        let condition = self.logic()?;
        self.eat_word("then");
        let then = self.statements();
        let otherwise = if self.cursor.eat_word("elsif") {
            self.conditional(false)?
        } else {
            self.otherwise()?
        };
        Ok(Node::choice(
            if is_negated {
                condition.negated()
            } else {
                condition
            },
            then,
            otherwise,
        )
        .into())
    }

    fn otherwise(&mut self) -> Parsed {
        if self.cursor.eat_word("else") {
            self.body()
        } else {
            self.expect("end").map(|()| Expr::default())
        }
    }

    fn case(&mut self) -> Parsed {
        let subject = if self.sees_end_of_statement() {
            Expr::constant(Value::Bool(true))
        } else {
            self.logic()?
        };
        let mut options = Vec::new();
        self.statements();
        while self.cursor.eat_word("when") {
            let tests = self
                .arguments(None)?
                .positional
                .into_iter()
                .map(lowering::case_test)
                .collect();
            self.eat_word("then");
            options.push((tests, self.statements()));
        }
        let otherwise = self.otherwise()?;
        Ok(Node::Case(Box::new(Case {
            subject,
            branches: options,
            otherwise,
        }))
        .into())
    }

    fn parameters(&mut self, closer: &str) -> Parsed<Vec<(String, Option<Expr>)>> {
        let mut parameters = Vec::new();
        while !self.sees(closer) && !self.cursor.is_done() {
            self.cursor.take_while(|byte| b"*&( ".contains(&byte));
            let name = self.cursor.word();
            self.locals.insert(name);
            let has_default =
                (self.eat("=") || self.eat(":")) && !self.sees(",") && !self.sees(closer);
            parameters.push((
                name.into(),
                if has_default {
                    Some(self.postfix()?)
                } else {
                    None
                },
            ));
            let _ = closer != ")" && self.eat(")");
            if !self.eat(",") {
                break;
            }
            self.skip_lines();
        }
        if closer != "\n" {
            self.expect(closer)?;
        }
        Ok(parameters)
    }

    fn block(&mut self) -> Parsed<Option<Lambda>> {
        let is_braced = self.eat("{");
        if !is_braced && (self.leaves_do || !self.eat_word("do")) {
            return Ok(None);
        }
        let parameters = if self.eat("|") {
            self.parameters("|")?
        } else {
            Vec::new()
        };
        let body = if is_braced {
            let statements = self.statements();
            if !self.eat("}") {
                return Err(self.cursor.error("`}` is missing"));
            }
            statements
        } else {
            self.body()?
        };
        Ok(Some(Lambda { parameters, body }))
    }

    /// What a keyword begins, or `None` for another word.
    fn keyword(&mut self, word: &str) -> Parsed<Option<Expr>> {
        let node = match word {
            "true" | "false" => Node::Constant(Value::Bool(word == "true")),
            "nil" => Node::default(),
            "if" | "unless" => self.conditional(word == "unless")?.node,
            "case" => self.case()?.node,
            "begin" => self.body()?.node,
            "class" | "module" => {
                self.cursor.take_while(|byte| byte != b'\n' && byte != b';');
                self.body()?.node
            }
            "for" | "while" | "until" => {
                self.skip();
                let names = if word == "for" {
                    self.parameters("in")?
                } else {
                    Vec::new()
                };
                let outer = std::mem::replace(&mut self.leaves_do, true);
                let subject = self.logic()?;
                self.leaves_do = outer;
                self.eat_word("do");
                let body = self.body()?;
                match word {
                    "for" => Node::over(
                        blocks::each,
                        subject,
                        Lambda {
                            parameters: names,
                            body,
                        },
                    ),
                    _ => lowering::unknown_loop(body),
                }
            }
            "def" => {
                self.eat("self.");
                let name = self.method_name().into();
                let parameters = if self.eat("(") {
                    self.parameters(")")?
                } else {
                    self.parameters("\n")?
                };
                Node::Define(
                    name,
                    Arc::new(Lambda {
                        parameters,
                        body: self.body()?,
                    }),
                )
            }
            "return" | "next" | "break" => {
                let is_bare = self.sees_end_of_statement()
                    || self.cursor.sees_word("if")
                    || self.cursor.sees_word("unless");
                let flow = match word {
                    "return" => Flow::Return,
                    "next" => Flow::Continue,
                    _ => Flow::Break,
                };
                Node::Jump(
                    flow,
                    Box::new(if is_bare {
                        Expr::default()
                    } else {
                        self.expression()?
                    }),
                )
            }
            _ => return Ok(None),
        };
        Ok(Some(node.into()))
    }
}
