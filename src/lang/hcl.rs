//! HCL, as Terraform uses it. hcl-edit parses it, and the result is lowered to the shared tree.

use super::Value;
use super::eval::{Call, Expr, Lambda, Node, SyntaxError};
use crate::text::budget::DEEPEST_SYNTAX;
use crate::text::{Quoting, Span, Traced};
use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, ForExpr, FuncCall, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::structure::Structure;
use hcl_edit::template::{Directive, Element, Template};
use std::ops::Range;

#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub span: Span,
    /// Each with the span of its key.
    pub attributes: Vec<(String, Span, Expr)>,
    pub blocks: Vec<Block>,
}

impl Block {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes.iter().find(|(key, ..)| key == name).map(|(.., value)| value)
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", String::as_str)
    }
}

/// The parser recurses without a limit of its own.
fn parsed<T>(source: &Traced, parse: fn(&str) -> Result<T, hcl_edit::parser::Error>) -> Result<T, SyntaxError> {
    let mut depths = source.as_str().bytes().scan((0, 0), |(depth, operators), byte| {
        *depth = (*depth + i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte))).max(0);
        *operators = if matches!(byte, b',' | b'"' | b'=' | b'#') {
            0
        } else {
            *operators + i32::from(b"+-*/?!&|%".contains(&byte))
        };
        Some((*depth).max(*operators / 10))
    });
    if depths.any(|depth| depth as usize > DEEPEST_SYNTAX) {
        return Err(SyntaxError { span: None, message: "it nests too deeply".into() });
    }
    parse(source.as_str()).map_err(|error| SyntaxError {
        span: source.span_of(error.location().offset()..error.location().offset()),
        message: error.message().into(),
    })
}

pub fn file(source: &Traced) -> Result<Block, SyntaxError> {
    let source = source.part(source.as_str().trim_start_matches('\u{feff}'));
    Ok(Lowering(&source).body(&parsed(&source, hcl_edit::parser::parse_body)?))
}

pub fn template(source: &Traced) -> Result<Expr, SyntaxError> {
    Ok(Lowering(source).template(&parsed(source, hcl_edit::parser::parse_template)?, Quoting::None))
}

struct Lowering<'s>(&'s Traced);

impl Lowering<'_> {
    fn span(&self, range: Option<Range<usize>>) -> Option<Span> {
        self.0.span_of(range?)
    }

    fn text(&self, range: Option<Range<usize>>, value: &str, quoting: Quoting) -> Traced {
        self.0.slice(range.unwrap_or_default()).quoted_as(quoting).decoded_as(value)
    }

    fn body(&self, body: &hcl_edit::structure::Body) -> Block {
        let mut lowered = Block::default();
        for structure in body.iter() {
            match structure {
                Structure::Attribute(it) => lowered.attributes.push((
                    it.key.to_string().trim().into(),
                    self.span(it.key.span()).unwrap_or_default(),
                    self.expr(&it.value),
                )),
                Structure::Block(it) => lowered.blocks.push(Block {
                    kind: it.ident.as_str().into(),
                    labels: it.labels.iter().map(|label| label.as_str().into()).collect(),
                    span: self.span(it.span()).unwrap_or_default(),
                    ..self.body(&it.body)
                }),
            }
        }
        lowered
    }

    fn expr(&self, expr: &Expression) -> Expr {
        let node = match expr {
            Expression::Null(_) => Node::default(),
            Expression::Bool(truth) => Node::Constant(Value::Bool(**truth)),
            Expression::Number(number) => Node::Constant(Value::literal_number(
                number.as_f64().unwrap_or_default(),
                self.0.slice(expr.span().unwrap_or_default()).quoted_as(Quoting::Bare),
            )),
            Expression::String(text) => Node::Constant(
                self.text(expr.span().map(|range| range.start + 1..range.end), text, Quoting::Double).into(),
            ),
            Expression::Array(items) => Node::List(items.iter().map(|item| self.expr(item)).collect()),
            Expression::Object(pairs) => {
                Node::Map(pairs.iter().map(|(key, value)| (self.key(key), self.expr(value.expr()))).collect())
            }
            Expression::StringTemplate(template) => self.template(template, Quoting::Double).node,
            Expression::HeredocTemplate(document) => self.template(&document.template, Quoting::Block).node,
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Variable(name) => Node::Variable(name.as_str().into()),
            Expression::Conditional(it) => {
                Node::choice(self.expr(&it.cond_expr), self.expr(&it.true_expr), self.expr(&it.false_expr))
            }
            Expression::FuncCall(call) => self.call(call),
            Expression::Traversal(traversal) => self.traversal(traversal, self.span(expr.span())).node,
            Expression::UnaryOp(it) => {
                Node::call(if it.operator.as_str() == "!" { "not" } else { "-" }, vec![self.expr(&it.expr)])
            }
            Expression::BinaryOp(it) => {
                match (it.operator.as_str(), [self.expr(&it.lhs_expr), self.expr(&it.rhs_expr)]) {
                    ("&&", operands) => Node::And(Box::new(operands)),
                    ("||", operands) => Node::Or(Box::new(operands)),
                    (name, operands) => Node::call(name, operands.into()),
                }
            }
            Expression::ForExpr(it) => self.comprehension(it),
        };
        node.at(self.span(expr.span()))
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => Expr::constant(self.text(name.span(), name.as_str(), Quoting::Bare)),
            ObjectKey::Expression(key) => self.expr(key),
        }
    }

    fn template(&self, template: &Template, quoting: Quoting) -> Expr {
        let part = |element: &Element| match element {
            Element::Literal(text) => Expr::constant(self.text(text.span(), text, quoting)),
            Element::Interpolation(it) => self.expr(&it.expr),
            Element::Directive(directive) => match &**directive {
                Directive::If(it) => {
                    let otherwise = it
                        .else_expr
                        .as_ref()
                        .map_or(Expr::constant(""), |other| self.template(&other.template, quoting));
                    let [then, otherwise] = [self.template(&it.if_expr.template, quoting), otherwise]
                        .map(|text| Node::Write(Box::new(text)).into());
                    Node::Capture(Box::new(Node::choice(self.expr(&it.if_expr.cond_expr), then, otherwise).into()))
                        .into()
                }
                Directive::For(it) => {
                    let names =
                        it.for_expr.key_var.iter().chain([&it.for_expr.value_var]).map(|name| name.as_str().into());
                    let body = Node::Write(Box::new(self.template(&it.for_expr.template, quoting))).into();
                    Node::Capture(Box::new(
                        Node::over("each", self.expr(&it.for_expr.collection_expr), Lambda::new(names, body)).into(),
                    ))
                    .into()
                }
            },
        };
        let mut parts = Vec::from_iter(template.iter().map(part));
        if parts.len() == 1 { parts.remove(0) } else { Node::Concat(parts).into() }
    }

    /// `var.a`, `local.a` and `path.module` are one name each, so that they are worked out only when needed.
    fn traversal(&self, traversal: &Traversal, span: Option<Span>) -> Expr {
        match (&traversal.expr, traversal.operators.first().map(|first| &**first)) {
            (Expression::Variable(root), Some(TraversalOperator::GetAttr(name)))
                if matches!(root.as_str(), "var" | "local" | "path") =>
            {
                self.steps(
                    Node::Variable(format!("{}.{}", root.as_str(), name.as_str())).at(span),
                    &traversal.operators[1..],
                )
            }
            _ => self.steps(self.expr(&traversal.expr), &traversal.operators),
        }
    }

    fn steps(&self, mut subject: Expr, steps: &[hcl_edit::Decorated<TraversalOperator>]) -> Expr {
        for (index, step) in steps.iter().enumerate() {
            subject = match &**step {
                _ if steps.len() > DEEPEST_SYNTAX => return Expr::constant(Value::unknown_from([])),
                TraversalOperator::GetAttr(name) => subject.index(Expr::constant(name.as_str())),
                TraversalOperator::Index(key) => subject.index(self.expr(key)),
                TraversalOperator::LegacyIndex(at) => subject.index(Expr::constant(Value::count(**at as usize))),
                _ => {
                    return Node::over(
                        "map",
                        Node::call("Array", vec![subject]).into(),
                        Lambda::new(["%item".into()], self.steps(Expr::variable("%item"), &steps[index + 1..])),
                    )
                    .into();
                }
            };
        }
        subject
    }

    fn comprehension(&self, it: &ForExpr) -> Node {
        let value = self.expr(&it.value_expr);
        let item = match &it.key_expr {
            Some(key) => {
                Node::List(vec![self.expr(key), if it.grouping { Node::List(vec![value]).into() } else { value }])
                    .into()
            }
            None => value,
        };
        let one = Node::List(vec![item]).into();
        let body = match &it.cond {
            Some(test) => Node::choice(self.expr(&test.expr), one, Expr::default()).into(),
            None => one,
        };
        let names = it.intro.key_var.iter().chain([&it.intro.value_var]).map(|name| name.as_str().into());
        let items = Node::over("flat_map", self.expr(&it.intro.collection_expr), Lambda::new(names, body));
        if it.key_expr.is_some() { Node::call("to_h", vec![items.into()]) } else { items }
    }

    fn call(&self, call: &FuncCall) -> Node {
        let mut arguments = Vec::from_iter(call.args.iter().map(|argument| self.expr(argument)));
        let name = match call.name.name.as_str() {
            name @ ("join" | "split" | "indent") if arguments.len() == 2 => {
                arguments.swap(0, 1);
                name
            }
            "can" => "defined",
            "strcontains" => "contains",
            "concat" if call.args.expand_final() => "flatten",
            other => other,
        };
        Node::Call(Box::new(Call { name: name.into(), arguments, ..Call::default() }))
    }
}
