//! The one syntax tree that every evaluated language is parsed into.

use crate::lang::Value;
use crate::text::{Span, Traced};
use std::sync::Arc;

/// The function that `*list` calls. Outside a list it changes nothing.
pub const SPLAT: &str = "%splat";

#[derive(Debug, Clone)]
pub struct SyntaxError {
    pub span: Option<Span>,
    pub message: String,
}

#[derive(Debug, Clone, Default)]
pub struct Expr {
    pub node: Node,
    /// In the file that somebody wrote.
    pub span: Option<Span>,
}

#[derive(Debug, Clone)]
pub enum Node {
    Constant(Value),
    Variable(String),
    /// The text of each part, joined.
    Concat(Vec<Expr>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Index(Box<[Expr; 2]>),
    Call(Box<Call>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    /// The condition and both branches.
    If(Box<[Expr; 3]>),
    /// Several names take the items of a list.
    Assign {
        names: Vec<String>,
        value: Box<Expr>,
        is_new: bool,
    },
    /// It has the value of the last.
    Sequence(Vec<Expr>),
    /// Variables that are new in it end with it.
    Scope(Box<Expr>),
    Write(Box<Expr>),
    /// What it writes is its value.
    Capture(Box<Expr>),
    Define(String, Arc<Lambda>),
    Jump(Flow, Box<Expr>),
}

impl Default for Node {
    fn default() -> Node {
        Node::Constant(Value::Null)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Break,
    Continue,
    Return,
}

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<Expr>,
    /// The name `*` spreads a map.
    pub named: Vec<(Expr, Expr)>,
    pub block: Option<Lambda>,
    pub is_method: bool,
    /// The last argument is a list of further ones.
    pub spreads_last: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Lambda {
    /// Each with its default.
    pub parameters: Vec<(String, Option<Expr>)>,
    pub body: Expr,
}

impl Lambda {
    pub fn new(names: impl IntoIterator<Item = String>, body: Expr) -> Lambda {
        Lambda {
            parameters: names.into_iter().map(|name| (name, None)).collect(),
            body,
        }
    }
}

impl Node {
    pub fn at(self, span: Option<Span>) -> Expr {
        Expr { node: self, span }
    }

    pub fn call(name: &str, arguments: Vec<Expr>) -> Node {
        Node::Call(Box::new(Call {
            name: name.into(),
            arguments,
            ..Call::default()
        }))
    }

    /// A call of a function that takes a block, such as `each`.
    pub fn over(name: &str, subject: Expr, block: Lambda) -> Node {
        Node::Call(Box::new(Call {
            name: name.into(),
            arguments: vec![subject],
            block: Some(block),
            ..Call::default()
        }))
    }

    /// A list in which a call of `SPLAT` stands for the items of its argument.
    pub fn list(items: Vec<Expr>) -> Node {
        let is_splat = |item: &Expr| matches!(&item.node, Node::Call(call) if call.name == SPLAT);
        if !items.iter().any(is_splat) {
            return Node::List(items);
        }
        let part = |item: Expr| {
            if is_splat(&item) {
                item
            } else {
                Node::List(vec![item]).into()
            }
        };
        Node::call(
            "concat",
            [Node::List(Vec::new()).into()]
                .into_iter()
                .chain(items.into_iter().map(part))
                .collect(),
        )
    }

    pub fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Node {
        Node::If(Box::new([condition, then, otherwise]))
    }

    /// The body of the first option that `function` finds to match. `None` if that would make too deep a tree.
    pub fn cases(
        function: &str,
        subject: Expr,
        options: Vec<(Vec<Expr>, Expr)>,
        otherwise: Expr,
    ) -> Option<Node> {
        const MOST_TESTS: usize = 1_000;
        (options
            .iter()
            .map(|(tests, _)| tests.len() + 1)
            .sum::<usize>()
            <= MOST_TESTS)
            .then_some(())?;
        let chain = options
            .into_iter()
            .rev()
            .fold(otherwise, |otherwise, (tests, body)| {
                let tests = tests.into_iter().map(|test| {
                    Node::call(function, vec![Expr::variable("%subject"), test]).into()
                });
                let any = tests.reduce(|any, next| Node::Or(Box::new([any, next])).into());
                Node::choice(any.unwrap_or_default(), body, otherwise).into()
            });
        Some(Node::Sequence(vec![
            Node::assign("%subject", subject, true).into(),
            chain,
        ]))
    }

    pub fn assign(name: &str, value: Expr, is_new: bool) -> Node {
        Node::Assign {
            names: vec![name.into()],
            value: Box::new(value),
            is_new,
        }
    }
}

impl From<Node> for Expr {
    fn from(node: Node) -> Expr {
        node.at(None)
    }
}

impl Expr {
    pub fn constant(value: impl Into<Value>) -> Expr {
        Node::Constant(value.into()).into()
    }

    pub fn variable(name: &str) -> Expr {
        Node::Variable(name.into()).into()
    }

    /// The text of a template between its tags.
    pub fn literal_text(text: Traced) -> Expr {
        Node::Write(Box::new(Expr::constant(text))).into()
    }

    pub fn index(self, key: Expr) -> Expr {
        let span = self.span;
        Node::Index(Box::new([self, key])).at(span)
    }

    pub fn negated(self) -> Expr {
        Node::call("not", vec![self]).into()
    }

    /// Whether it or any part of it passes a test.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self)
            || match &self.node {
                Node::Constant(_) | Node::Variable(_) => false,
                Node::Concat(parts) | Node::List(parts) | Node::Sequence(parts) => {
                    parts.iter().any(|part| part.any(test))
                }
                Node::Map(pairs) => pairs
                    .iter()
                    .any(|(key, value)| key.any(test) || value.any(test)),
                Node::Index(parts) | Node::And(parts) | Node::Or(parts) => {
                    parts.iter().any(|part| part.any(test))
                }
                Node::If(parts) => parts.iter().any(|part| part.any(test)),
                Node::Call(call) => {
                    let named = call.named.iter().map(|(_, value)| value);
                    call.arguments
                        .iter()
                        .chain(named)
                        .chain(call.block.iter().map(|block| &block.body))
                        .any(|part| part.any(test))
                }
                Node::Assign { value: inner, .. }
                | Node::Scope(inner)
                | Node::Write(inner)
                | Node::Capture(inner)
                | Node::Jump(_, inner) => inner.any(test),
                Node::Define(_, lambda) => lambda.body.any(test),
            }
    }

    /// Whether any of its literal text passes a test.
    pub fn any_text(&self, test: &dyn Fn(&str) -> bool) -> bool {
        self.any(&mut |part| matches!(&part.node, Node::Constant(Value::Text(text)) if test(text.as_str())))
    }
}
