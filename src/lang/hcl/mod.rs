//! HCL, as Terraform uses it. hcl-edit parses it, and the result is lowered to the shared tree.

mod comprehensions;
mod functions;

pub use functions::{LANGUAGE, as_number, set_of};

use super::Value;
use super::eval::{Entry, Expr, Function, Lambda, Node, SyntaxError};
use crate::text::budget::DEEPEST_SYNTAX;
use crate::text::{Quoting, Span, Traced};
use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, ForExpr, FuncCall, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::structure::Structure;
use hcl_edit::template::{Directive, Element, Strip, Template};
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
        self.attributes
            .iter()
            .find(|(key, ..)| key == name)
            .map(|(.., value)| value)
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", String::as_str)
    }
}

/// The parser recurses without a limit of its own.
fn parsed<T>(
    source: &Traced,
    parse: fn(&str) -> Result<T, hcl_edit::parser::Error>,
) -> Result<T, SyntaxError> {
    let mut depths = source
        .as_str()
        .bytes()
        .scan((0, 0), |(depth, operators), byte| {
            *depth = (*depth + i32::from(b"([{".contains(&byte))
                - i32::from(b")]}".contains(&byte)))
            .max(0);
            *operators = if matches!(byte, b',' | b'"' | b'=' | b'#') {
                0
            } else {
                *operators + i32::from(b"+-*/?!&|%".contains(&byte))
            };
            Some((*depth).max(*operators / 10))
        });
    if depths.any(|depth| depth as usize > DEEPEST_SYNTAX) {
        return Err(SyntaxError {
            span: None,
            message: "it nests too deeply".into(),
        });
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
    Ok(Lowering(source).template(
        &parsed(source, hcl_edit::parser::parse_template)?,
        Quoting::None,
    ))
}

struct Lowering<'s>(&'s Traced);

impl Lowering<'_> {
    fn span(&self, range: Option<Range<usize>>) -> Option<Span> {
        self.0.span_of(range?)
    }

    fn text(&self, range: Option<Range<usize>>, value: &str, quoting: Quoting) -> Traced {
        self.0
            .slice(range.unwrap_or_default())
            .quoted_as(quoting)
            .decoded_as(value)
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
                    labels: it
                        .labels
                        .iter()
                        .map(|label| label.as_str().into())
                        .collect(),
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
                Some(super::value::Numeric::Float64),
                self.0
                    .slice(expr.span().unwrap_or_default())
                    .quoted_as(Quoting::Bare),
            )),
            Expression::String(text) => Node::Constant(
                self.text(
                    expr.span().map(|range| range.start + 1..range.end),
                    text,
                    Quoting::Double,
                )
                .into(),
            ),
            Expression::Array(items) => {
                Node::List(items.iter().map(|item| self.expr(item)).collect())
            }
            Expression::Object(pairs) => Node::Map(
                pairs
                    .iter()
                    .map(|(key, value)| Entry::Pair(self.key(key), self.expr(value.expr())))
                    .collect(),
            ),
            Expression::StringTemplate(template) => {
                by_alternative(self.template(template, Quoting::Double)).node
            }
            Expression::HeredocTemplate(document) => {
                self.template(&document.template, Quoting::Block).node
            }
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Variable(name) => Node::Variable(name.as_str().into()),
            Expression::Conditional(it) => {
                let [then, otherwise] =
                    unified([self.expr(&it.true_expr), self.expr(&it.false_expr)]);
                Node::choice(self.expr(&it.cond_expr), then, otherwise)
            }
            Expression::FuncCall(call) => self.call(call),
            Expression::Traversal(traversal) => {
                self.traversal(traversal, self.span(expr.span())).node
            }
            Expression::UnaryOp(it) if it.operator.as_str() == "!" => {
                self.expr(&it.expr).negated().node
            }
            Expression::UnaryOp(it) => Node::operator("-", [self.expr(&it.expr)]),
            Expression::BinaryOp(it) => {
                let operands = [self.expr(&it.lhs_expr), self.expr(&it.rhs_expr)];
                match it.operator.as_str() {
                    "&&" => {
                        Expr::from(Node::And(Box::new(operands)))
                            .into_boolean()
                            .node
                    }
                    "||" => Expr::from(Node::Or(Box::new(operands))).into_boolean().node,
                    mark => Node::operator(mark, operands),
                }
            }
            Expression::ForExpr(it) => self.comprehension(it),
        };
        node.at(self.span(expr.span()))
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => {
                Expr::constant(self.text(name.span(), name.as_str(), Quoting::Bare))
            }
            ObjectKey::Expression(key) => self.expr(key),
        }
    }

    fn template(&self, template: &Template, quoting: Quoting) -> Expr {
        self.stripped(template, quoting, [Strip::None; 2])
    }

    /// `around` holds the `~` marks of the directives before and after it.
    fn stripped(&self, template: &Template, quoting: Quoting, around: [Strip; 2]) -> Expr {
        let marks_at = |index: usize| template.get(index).map(marks);
        let part = |(index, element): (usize, &Element)| match element {
            Element::Literal(text) => {
                let before = index
                    .checked_sub(1)
                    .and_then(marks_at)
                    .map_or(around[0], |[_, last]| last);
                let after = marks_at(index + 1).map_or(around[1], |[first, _]| first);
                let text = self.text(text.span(), text, quoting);
                Expr::constant(text.part(without_blanks(text.as_str(), before, after)))
            }
            Element::Interpolation(it) => self.expr(&it.expr),
            Element::Directive(directive) => {
                Node::Capture(Box::new(self.directive(directive, quoting).into())).into()
            }
        };
        let mut parts = Vec::from_iter(template.iter().enumerate().map(part));
        if parts.len() == 1 {
            parts.remove(0)
        } else {
            Node::Concat(parts).into()
        }
    }

    fn directive(&self, directive: &Directive, quoting: Quoting) -> Node {
        let written = |template, around| {
            Node::Write(Box::new(self.stripped(template, quoting, around))).into()
        };
        match directive {
            Directive::If(it) => {
                let other = it.else_expr.as_ref();
                let end = it.endif_expr.strip;
                let then = written(
                    &it.if_expr.template,
                    [it.if_expr.strip, other.map_or(end, |other| other.strip)],
                );
                let otherwise = other.map(|other| written(&other.template, [other.strip, end]));
                Node::choice(
                    self.expr(&it.if_expr.cond_expr),
                    then,
                    otherwise.unwrap_or_default(),
                )
            }
            Directive::For(it) => {
                let head = &it.for_expr;
                let end = it.endfor_expr.strip;
                let names = head
                    .key_var
                    .iter()
                    .chain([&head.value_var])
                    .map(|name| name.as_str().into());
                let body = written(&head.template, [head.strip, end]);
                Node::over(
                    comprehensions::for_each,
                    self.expr(&head.collection_expr),
                    Lambda::new(names, body),
                )
            }
        }
    }

    /// `var.a`, `local.a`, `module.a.b` and their like are one name each, so that they are worked out only when needed.
    fn traversal(&self, traversal: &Traversal, span: Option<Span>) -> Expr {
        let (root, most) = match &traversal.expr {
            Expression::Variable(root) if matches!(root.as_str(), "var" | "local" | "path") => {
                (root.as_str(), 1)
            }
            Expression::Variable(root) if root.as_str() == "module" => (root.as_str(), 2),
            other => return self.steps(self.expr(other), &traversal.operators),
        };
        let attributes = traversal
            .operators
            .iter()
            .take(most)
            .map_while(|step| match &**step {
                TraversalOperator::GetAttr(name) => Some(name.as_str()),
                _ => None,
            });
        let names = Vec::from_iter([root].into_iter().chain(attributes));
        self.steps(
            Node::Variable(names.join(".")).at(span),
            &traversal.operators[names.len() - 1..],
        )
    }

    fn steps(&self, mut subject: Expr, steps: &[hcl_edit::Decorated<TraversalOperator>]) -> Expr {
        if steps.len() > DEEPEST_SYNTAX {
            return Expr::not_modelled();
        }
        for (index, step) in steps.iter().enumerate() {
            let key = match &**step {
                TraversalOperator::GetAttr(name) => Expr::constant(name.as_str()),
                TraversalOperator::Index(key) => self.expr(key),
                TraversalOperator::LegacyIndex(at) => Expr::constant(Value::count(**at as usize)),
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                    let of_each = self.steps(Expr::implicit(), &steps[index + 1..]);
                    return Node::over(comprehensions::splat, subject, Lambda::implicit(of_each))
                        .into();
                }
            };
            subject = subject.index(key);
        }
        subject
    }

    fn comprehension(&self, it: &ForExpr) -> Node {
        let value = self.expr(&it.value_expr);
        let item = match &it.key_expr {
            Some(key) => Node::List(vec![self.expr(key), value]).into(),
            None => value,
        };
        let mut added = Node::List(vec![item]);
        if let Some(test) = &it.cond {
            added = Node::choice(self.expr(&test.expr), added.into(), Expr::default());
        }
        let names = it
            .intro
            .key_var
            .iter()
            .chain([&it.intro.value_var])
            .map(|name| name.as_str().into());
        let subject = self.expr(&it.intro.collection_expr);
        let items = Node::over(
            comprehensions::for_each,
            subject,
            Lambda::new(names, added.into()),
        );
        if it.key_expr.is_none() {
            return items;
        }
        let gather = if it.grouping {
            comprehensions::groups
        } else {
            comprehensions::object
        };
        Node::syntax(Function::of(1, gather), vec![items.into()])
    }

    fn call(&self, call: &FuncCall) -> Node {
        let mut arguments = Vec::from_iter(call.args.iter().map(|argument| self.expr(argument)));
        if let Some(last) = arguments.pop_if(|_| call.args.expand_final()) {
            arguments.push(Node::Spread(Box::new(last)).into());
        }
        if call.name.is_namespaced() {
            return Expr::not_modelled().node;
        }
        Node::function(call.name.name.as_str(), arguments)
    }
}

/// Both results of a condition get one type: beside a string, a number or a boolean becomes one.
fn unified(results: [Expr; 2]) -> [Expr; 2] {
    let is_string = |result: &Expr| {
        matches!(
            result.node,
            Node::Constant(Value::Text(_)) | Node::Concat(_)
        )
    };
    if !results.iter().any(is_string) {
        return results;
    }
    results.map(|result| {
        if is_string(&result) {
            result
        } else {
            Node::syntax(Function::of(1, functions::as_string), vec![result]).into()
        }
    })
}

/// A variable that a text uses twice has the same value in both places, whichever of its alternatives that is.
fn by_alternative(text: Expr) -> Expr {
    let mut seen = std::collections::BTreeSet::new();
    let mut repeated = None;
    text.any(&mut |part| {
        if let Node::Variable(name) = &part.node
            && name.contains('.')
            && !seen.insert(name.clone())
        {
            repeated = Some((name.clone(), part.clone()));
        }
        repeated.is_some()
    });
    match repeated {
        Some((name, variable)) => {
            Node::over(comprehensions::with, variable, Lambda::new([name], text)).into()
        }
        None => text,
    }
}

/// The `~` marks of an element's first and last tag.
fn marks(element: &Element) -> [Strip; 2] {
    match element {
        Element::Literal(_) => [Strip::None; 2],
        Element::Interpolation(it) => [it.strip; 2],
        Element::Directive(directive) => match &**directive {
            Directive::If(it) => [it.if_expr.strip, it.endif_expr.strip],
            Directive::For(it) => [it.for_expr.strip, it.endfor_expr.strip],
        },
    }
}

/// A `~` takes the blanks of the line beside it, with that line's end.
fn without_blanks(mut text: &str, before: Strip, after: Strip) -> &str {
    if let Some(line) = text.split_inclusive('\n').next()
        && before.strip_end()
    {
        text = &text[line.len() - line.trim_start().len()..];
    }
    if let Some(line) = text.split_inclusive('\n').next_back()
        && after.strip_start()
    {
        text = &text[..text.len() - line.len() + line.trim_end().len()];
    }
    text
}
