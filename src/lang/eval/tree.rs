//! The one syntax tree that every evaluated language is parsed into.

use super::{BlockFunction, Function};
use crate::lang::Value;
use crate::text::{Span, Traced};
use std::sync::Arc;

/// The variable for a value that the source does not name, such as the subject of a `case`. No language can write it.
pub const IMPLICIT: &str = "";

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
    /// Among the items of a list or the arguments of a call, it stands for its own items.
    Spread(Box<Expr>),
    Map(Vec<Entry>),
    Index(Box<[Expr; 2]>),
    Call(Box<Call>),
    Not(Box<Expr>),
    /// Like `Or`, it has the value of the operand that decides.
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    /// The condition and both branches.
    If(Box<[Expr; 3]>),
    Case(Box<Case>),
    /// Several names take the items of a list.
    Assign {
        names: Vec<String>,
        value: Box<Expr>,
        scoping: Scoping,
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

#[derive(Debug, Clone)]
pub enum Entry {
    Pair(Expr, Expr),
    /// All entries of another map.
    Spread(Expr),
}

/// The first branch runs for which one of its tests holds. The tests see the subject as `IMPLICIT`.
#[derive(Debug, Clone)]
pub struct Case {
    pub subject: Expr,
    pub branches: Vec<(Vec<Expr>, Expr)>,
    pub otherwise: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scoping {
    /// It belongs to the innermost scope.
    New,
    /// A variable of an outer scope is changed there.
    Existing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Break,
    Continue,
    Return,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub callee: Callee,
    /// A method's receiver and a filter's subject come first.
    pub arguments: Vec<Expr>,
    pub named: Vec<Entry>,
    pub block: Option<Lambda>,
}

/// Names are as the language writes them.
#[derive(Debug, Clone)]
pub enum Callee {
    Function(String),
    Method(String),
    Filter(String),
    /// Jinja's `is ...`
    Test(String),
    Operator(&'static str),
    Directive(Directive),
    /// What a piece of syntax does, which has no name.
    Syntax(Function),
    BlockSyntax(BlockFunction),
}

/// Syntax that only a deploy tool can carry out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    /// Takes the name of a template, and gives its text.
    Include,
    /// Takes the name of a template, and gives its variables.
    Import,
    /// Takes the type and the title, with the attributes as named arguments.
    Resource,
    /// Takes the type, with the attributes as named arguments.
    ResourceDefaults,
    /// Takes a value and an option of a `case`, which may be a type that the project defines.
    CaseOption,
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

    /// The body sees its one argument as `IMPLICIT`.
    pub fn implicit(body: impl Into<Expr>) -> Lambda {
        Lambda::new([IMPLICIT.into()], body.into())
    }
}

impl Callee {
    /// The empty text for syntax.
    pub fn name(&self) -> &str {
        match self {
            Callee::Function(name)
            | Callee::Method(name)
            | Callee::Filter(name)
            | Callee::Test(name) => name,
            Callee::Operator(mark) => mark,
            Callee::Directive(_) | Callee::Syntax(_) | Callee::BlockSyntax(_) => "",
        }
    }

    pub fn with(self, arguments: Vec<Expr>) -> Call {
        Call {
            callee: self,
            arguments,
            named: Vec::new(),
            block: None,
        }
    }
}

impl From<Call> for Node {
    fn from(call: Call) -> Node {
        Node::Call(Box::new(call))
    }
}

impl Node {
    pub fn at(self, span: Option<Span>) -> Expr {
        Expr { node: self, span }
    }

    pub fn function(name: &str, arguments: Vec<Expr>) -> Node {
        Callee::Function(name.into()).with(arguments).into()
    }

    pub fn operator(mark: &'static str, operands: impl Into<Vec<Expr>>) -> Node {
        Callee::Operator(mark).with(operands.into()).into()
    }

    pub fn syntax(function: Function, arguments: Vec<Expr>) -> Node {
        Callee::Syntax(function).with(arguments).into()
    }

    pub fn directive(directive: Directive, arguments: Vec<Expr>) -> Node {
        Callee::Directive(directive).with(arguments).into()
    }

    /// A loop, or other syntax that runs a block for a subject.
    pub fn over(function: BlockFunction, subject: Expr, block: Lambda) -> Node {
        Call {
            block: Some(block),
            ..Callee::BlockSyntax(function).with(vec![subject])
        }
        .into()
    }

    pub fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Node {
        Node::If(Box::new([condition, then, otherwise]))
    }

    pub fn assign(name: &str, value: Expr, scoping: Scoping) -> Node {
        Node::Assign {
            names: vec![name.into()],
            value: Box::new(value),
            scoping,
        }
    }

    /// Runs `body` with a variable of its own.
    pub fn binding(name: &str, value: Expr, body: Expr) -> Node {
        let steps = vec![Node::assign(name, value, Scoping::New).into(), body];
        Node::Scope(Box::new(Node::Sequence(steps).into()))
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

    pub fn implicit() -> Expr {
        Expr::variable(IMPLICIT)
    }

    pub fn not_modelled() -> Expr {
        Expr::constant(Value::not_modelled())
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
        let span = self.span;
        Node::Not(Box::new(self)).at(span)
    }

    /// True or false, in place of the value that decides.
    pub fn into_boolean(self) -> Expr {
        self.negated().negated()
    }

    pub fn as_constant(&self) -> Option<&Value> {
        match &self.node {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_constant()?.as_str()
    }

    pub fn as_variable(&self) -> Option<&str> {
        match &self.node {
            Node::Variable(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.node {
            Node::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Whether it or any part of it passes a test.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match &self.node {
            Node::Constant(_) | Node::Variable(_) => false,
            Node::Concat(parts) | Node::List(parts) | Node::Sequence(parts) => any_of(parts, test),
            Node::Map(entries) => entries.iter().any(|entry| entry.any(test)),
            Node::Index(parts) | Node::And(parts) | Node::Or(parts) => any_of(&**parts, test),
            Node::If(parts) => any_of(&**parts, test),
            Node::Case(case) => {
                case.subject.any(test)
                    || case
                        .branches
                        .iter()
                        .any(|(tests, body)| any_of(tests, test) || body.any(test))
                    || case.otherwise.any(test)
            }
            Node::Call(call) => {
                any_of(&call.arguments, test)
                    || call.named.iter().any(|entry| entry.value().any(test))
                    || call
                        .block
                        .as_ref()
                        .is_some_and(|block| block.body.any(test))
            }
            Node::Assign { value: inner, .. }
            | Node::Spread(inner)
            | Node::Not(inner)
            | Node::Scope(inner)
            | Node::Write(inner)
            | Node::Capture(inner)
            | Node::Jump(_, inner) => inner.any(test),
            Node::Define(_, lambda) => lambda.body.any(test),
        }
    }

    pub fn for_each(&self, visit: &mut dyn FnMut(&Expr)) {
        self.any(&mut |part| {
            visit(part);
            false
        });
    }

    /// Whether any of its literal text passes a test.
    pub fn any_text(&self, test: &dyn Fn(&str) -> bool) -> bool {
        self.any(&mut |part| matches!(&part.node, Node::Constant(Value::Text(text)) if test(text.as_str())))
    }

    pub fn writes(&self) -> bool {
        self.any(&mut |part| matches!(part.node, Node::Write(_)))
    }
}

fn any_of(parts: &[Expr], test: &mut dyn FnMut(&Expr) -> bool) -> bool {
    parts.iter().any(|part| part.any(test))
}

impl Entry {
    pub fn value(&self) -> &Expr {
        match self {
            Entry::Pair(_, value) | Entry::Spread(value) => value,
        }
    }

    /// Its key, if that is written as plain text.
    pub fn name(&self) -> Option<&str> {
        match self {
            Entry::Pair(key, _) => key.as_str(),
            Entry::Spread(_) => None,
        }
    }

    fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        matches!(self, Entry::Pair(key, _) if key.any(test)) || self.value().any(test)
    }
}
