//! Puppet's language and its EPP templates.

mod blocks;
mod expressions;
mod functions;
mod operators;
mod strings;
pub mod types;

pub use operators::{LANGUAGE, equals};

use super::cursor::{Cursor, Parsed, is_word};
use super::embedded::{self, Markup, Tag};
use super::eval::{Call, Callee, Directive, Entry, Expr, Lambda, Node};
use crate::text::{Span, Traced};

#[derive(Debug, Default)]
pub struct Manifest {
    pub definitions: Vec<Definition>,
    /// The statements outside all definitions.
    pub top: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Class,
    Define,
    Function,
    Node,
    Alias,
}

#[derive(Debug)]
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub parent: Option<String>,
    pub code: Lambda,
    /// The parameters whose type is `Sensitive`.
    pub sensitive: Vec<String>,
    pub span: Option<Span>,
}

/// Each with its default.
pub type Parameters = Vec<(String, Option<Expr>)>;

pub fn manifest(source: &Traced) -> Parsed<Manifest> {
    let mut parser = Parser::new(Cursor::new(source));
    let top = parser.whole()?;
    Ok(Manifest {
        definitions: parser.definitions,
        top,
    })
}

pub fn template(source: &Traced) -> Parsed<(Parameters, Expr)> {
    let mut parser = Parser {
        is_template: true,
        ..Parser::new(Cursor::new(source))
    };
    let (text, tag) = embedded::text(&mut parser.cursor, Markup::Epp);
    let parameters = if tag == Tag::Code && parser.eat("|") {
        parser.parameters("|")?
    } else {
        Vec::new()
    };
    let first = parser.printed(tag)?;
    Ok((
        parameters,
        Node::Sequence(vec![text, first, parser.whole()?]).into(),
    ))
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    is_template: bool,
    /// Where the code goes on after the line in hand, which has opened a here-document.
    resumes_at: Option<usize>,
    /// A brace opens the block of a condition rather than a resource's body.
    is_in_condition: bool,
    definitions: Vec<Definition>,
    /// The `Sensitive` parameters of the definition in hand.
    sensitive: Vec<String>,
}

impl<'s> Parser<'s> {
    fn new(cursor: Cursor<'s>) -> Parser<'s> {
        Parser {
            cursor,
            is_template: false,
            resumes_at: None,
            is_in_condition: false,
            definitions: Vec::new(),
            sensitive: Vec::new(),
        }
    }

    fn skip(&mut self) {
        loop {
            match self.cursor.peek() {
                b'\n' => {
                    self.cursor.at = self.resumes_at.take().unwrap_or(0).max(self.cursor.at + 1)
                }
                b' ' | b'\t' | b'\r' => self.cursor.at += 1,
                b'#' => self.cursor.skip_comment(self.is_template),
                b'/' if self.cursor.sees("/*") => {
                    self.cursor.skip_to("*/");
                    self.cursor.eat("*/");
                }
                _ if self.cursor.eat("\u{a0}") => {}
                _ => return,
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
        !self
            .cursor
            .rest()
            .get(word.len()..)
            .is_some_and(|rest| rest.starts_with("::"))
            && self.cursor.eat_word(word)
    }

    fn expect(&mut self, mark: &str) -> Parsed<()> {
        self.skip();
        self.cursor.expect(mark)
    }

    /// Words joined by `::`.
    fn name(&mut self) -> &'s str {
        let start = self.cursor.at;
        self.cursor.word();
        while self.cursor.sees("::") && is_word(self.cursor.peek_at(2)) {
            self.cursor.at += 2;
            self.cursor.word();
        }
        &self.cursor.text[start..self.cursor.at]
    }

    /// Bare words may hold hyphens, and so could the names of classes before Puppet 4.
    fn hyphenated_name(&mut self) -> &'s str {
        let start = self.cursor.at;
        self.name();
        while self.cursor.peek() == b'-' && is_word(self.cursor.peek_at(1)) {
            self.cursor.at += 1;
            self.name();
        }
        &self.cursor.text[start..self.cursor.at]
    }

    fn whole(&mut self) -> Parsed {
        let statements = self.statements()?;
        if self.cursor.is_done() {
            Ok(statements)
        } else {
            Err(self.cursor.error("this `}` closes nothing"))
        }
    }

    fn printed(&mut self, tag: Tag) -> Parsed {
        if tag == Tag::Code {
            return Ok(Expr::default());
        }
        let value = self.expression()?;
        let span = value.span;
        Ok(Node::Write(Box::new(value)).at(span))
    }

    fn statements(&mut self) -> Parsed {
        let mut steps = Vec::new();
        let outer = std::mem::take(&mut self.is_in_condition);
        while !self.sees("}") && !self.cursor.is_done() {
            if self.is_template && embedded::sees_end_of_tag(&self.cursor) {
                let (text, tag) = embedded::text(&mut self.cursor, Markup::Epp);
                steps.extend([text, self.printed(tag)?]);
            } else if !self.cursor.eat_any(&[";", "->", "~>", "<-", "<~"]) {
                let depth = self.cursor.descend()?;
                steps.push(self.statement()?);
                self.cursor.ascend_to(depth);
            }
        }
        self.is_in_condition = outer;
        Ok(Node::Sequence(steps).into())
    }

    fn block(&mut self) -> Parsed {
        self.expect("{")?;
        let body = self.statements()?;
        self.expect("}").map(|()| body)
    }

    fn statement(&mut self) -> Parsed {
        let before = self.cursor;
        let word = self.name();
        let is_spaced = self.cursor.peek().is_ascii_whitespace();
        let opens_body = self.sees("{");
        let kind = match word {
            _ if !is_spaced || opens_body => None,
            "class" => Some(Kind::Class),
            "define" => Some(Kind::Define),
            "function" => Some(Kind::Function),
            "node" | "plan" => Some(Kind::Node),
            "type" => Some(Kind::Alias),
            "include" | "require" | "contain" | "realize" | "tag" | "fail" | "notice"
            | "warning" | "info" | "debug" | "err" | "import" => {
                let mut arguments = vec![self.expression()?];
                while self.eat(",") {
                    arguments.push(self.expression()?);
                }
                return Ok(Node::function(word, arguments).at(self.cursor.span(before.at)));
            }
            _ => None,
        };
        match kind {
            Some(kind) => self.definition(kind, before.at),
            None => {
                self.cursor = before;
                self.expression()
            }
        }
    }

    fn definition(&mut self, kind: Kind, start: usize) -> Parsed {
        let name = if kind == Kind::Node {
            self.node_names()?
        } else {
            self.hyphenated_name()
        };
        let span = self.cursor.span(start);
        let parameters = if self.eat("(") {
            self.parameters(")")?
        } else {
            Vec::new()
        };
        let sensitive = std::mem::take(&mut self.sensitive);
        let parent = if self.eat_word("inherits") {
            Some(self.node_names()?.trim_start_matches(':').into())
        } else {
            None
        };
        if self.eat(">>") {
            self.condition()?;
        }
        let body = if kind == Kind::Alias {
            self.expect("=").and_then(|()| self.expression())?
        } else {
            self.block()?
        };
        let name = name.trim_start_matches(':').to_lowercase();
        self.definitions.push(Definition {
            kind,
            name,
            parent,
            code: Lambda { parameters, body },
            sensitive,
            span,
        });
        Ok(Expr::default())
    }

    /// Names, strings and patterns with commas between them.
    fn node_names(&mut self) -> Parsed<&'s str> {
        self.skip();
        let start = self.cursor.at;
        loop {
            if matches!(self.cursor.peek(), b'\'' | b'"' | b'/') {
                self.primary()?;
            } else {
                self.cursor
                    .take_while(|byte| is_word(byte) || b":.-".contains(&byte));
            }
            let end = self.cursor.at;
            if !self.eat(",") || self.sees("{") {
                return Ok(&self.cursor.text[start..end]);
            }
        }
    }

    fn parameters(&mut self, closer: &str) -> Parsed<Parameters> {
        self.separated(closer, |parser| {
            let mut is_sensitive = false;
            if !parser.sees("$") && !parser.sees("*") {
                let start = parser.cursor.at;
                parser.postfix()?;
                is_sensitive = parser.cursor.text[start..parser.cursor.at].contains("Sensitive");
            }
            parser.eat("*");
            parser.expect("$")?;
            let name = parser.name().to_owned();
            if is_sensitive {
                parser.sensitive.push(name.clone());
            }
            Ok((
                name,
                if parser.eat("=") {
                    Some(parser.expression()?)
                } else {
                    None
                },
            ))
        })
    }

    /// Items with commas between them, up to and including `closer`.
    fn separated<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let outer = std::mem::take(&mut self.is_in_condition);
        while !self.eat(closer) {
            let depth = self.cursor.descend()?;
            items.push(item(self)?);
            self.cursor.ascend_to(depth);
            if !self.eat(",") && !self.sees(closer) {
                return Err(self.cursor.error(format!("`,` or `{closer}` is missing")));
            }
        }
        self.is_in_condition = outer;
        Ok(items)
    }

    fn attributes(&mut self) -> Parsed<Vec<Entry>> {
        let mut attributes = Vec::new();
        while !self.sees("}") && !self.sees(";") {
            let start = self.cursor.at;
            let is_splat = self.cursor.eat("*");
            self.cursor.take_while(|byte| is_word(byte) || byte == b'-');
            let key = Expr::constant(self.cursor.since(start, crate::text::Quoting::Bare));
            if !self.eat("+>") {
                self.expect("=>")?;
            }
            let value = self.expression()?;
            attributes.push(if is_splat {
                Entry::Spread(value)
            } else {
                Entry::Pair(key, value)
            });
            if !self.eat(",") {
                break;
            }
        }
        // Puppet refuses an attribute that a splat gives too, so the splat replaces none.
        attributes.sort_by_key(|entry| matches!(entry, Entry::Pair(..)));
        Ok(attributes)
    }

    /// After the brace. One body stands for the whole declaration, and each of several for itself.
    fn resources(&mut self, kind: Expr, start: usize) -> Parsed {
        let mut bodies = Vec::new();
        let mut defaults = Vec::new();
        while !self.eat("}") {
            let body_start = self.cursor.at;
            let is_default = self.cursor.sees_word("default");
            let title = self.expression()?;
            self.expect(":")?;
            self.eat(",");
            let attributes = self.attributes()?;
            if is_default {
                defaults = attributes
            } else {
                bodies.push((title, attributes, self.cursor.span(body_start)))
            }
            if !self.eat(";") && !self.sees("}") {
                return Err(self.cursor.error("`,` or `}` is missing"));
            }
        }
        let whole = if bodies.len() == 1 {
            self.cursor.span(start)
        } else {
            None
        };
        let declare = |(title, attributes, span): (Expr, Vec<_>, _)| {
            let named = defaults.iter().cloned().chain(attributes).collect();
            let call = Callee::Directive(Directive::Resource).with(vec![kind.clone(), title]);
            Node::from(Call { named, ..call }).at(whole.or(span))
        };
        Ok(Node::Sequence(bodies.into_iter().map(declare).collect()).into())
    }
}
