//! Jinja's expressions.

use super::{Backslashes, Lowering, language, methods, statements};
use crate::lang::Value;
use crate::lang::eval::{Call, Callee, Entry, Expr, Function, Lambda, Node, Scoping};
use crate::text::{Quoting, Span, Traced};
use minijinja::machinery::ast;
use std::ops::Range;

impl Lowering<'_> {
    fn range(&self, expr: &ast::Expr) -> Range<usize> {
        expr.span().start_offset as usize..expr.span().end_offset as usize
    }

    pub(super) fn span(&self, expr: &ast::Expr) -> Option<Span> {
        self.source.span_of(self.range(expr))
    }

    pub(super) fn expr(&self, expr: &ast::Expr) -> Expr {
        use ast::Expr as Jinja;
        let all = |items: &[ast::Expr]| Vec::from_iter(items.iter().map(|item| self.expr(item)));
        let optional = |part: &Option<ast::Expr>| {
            part.as_ref()
                .map(|part| self.expr(part))
                .unwrap_or_default()
        };
        let node = match expr {
            Jinja::Var(it) => Node::Variable(it.id.into()),
            Jinja::Const(it) => {
                Node::Constant(self.constant(&it.value, self.source.slice(self.range(expr))))
            }
            Jinja::Slice(it) => {
                let parts = vec![
                    self.expr(&it.expr),
                    optional(&it.start),
                    optional(&it.stop),
                    optional(&it.step),
                ];
                Node::syntax(Function::of(4, methods::slice), parts)
            }
            Jinja::UnaryOp(it) if matches!(it.op, ast::UnaryOpKind::Not) => {
                self.expr(&it.expr).negated().node
            }
            Jinja::UnaryOp(it) => Node::operator("-", [self.expr(&it.expr)]),
            Jinja::BinOp(it) => binary(&it.op, [self.expr(&it.left), self.expr(&it.right)]),
            Jinja::Compare(it) => {
                let lefts = std::iter::once(&it.expr).chain(it.ops.iter().map(|step| &step.expr));
                let tests = lefts.zip(&it.ops).map(|(left, step)| {
                    comparison(&step.op, [self.expr(left), self.expr(&step.expr)])
                });
                tests
                    .reduce(|all, next| Node::And(Box::new([all.into(), next.into()])))
                    .unwrap_or_default()
            }
            Jinja::IfExpr(it) => {
                let otherwise = it
                    .false_expr
                    .as_ref()
                    .map_or(Expr::constant(""), |otherwise| self.expr(otherwise));
                Node::choice(
                    self.expr(&it.test_expr),
                    self.expr(&it.true_expr),
                    otherwise,
                )
            }
            Jinja::Filter(it) => self.filter(it.name, optional(&it.expr), &it.args),
            Jinja::Test(it) => self
                .with_arguments(
                    Callee::Test(it.name.into()).with(vec![self.expr(&it.expr)]),
                    &it.args,
                )
                .into(),
            Jinja::GetAttr(it) => self.expr(&it.expr).index(Expr::constant(it.name)).node,
            Jinja::GetItem(it) => {
                self.expr(&it.expr)
                    .index(self.expr(&it.subscript_expr))
                    .node
            }
            Jinja::Call(it) => self.call(it),
            Jinja::List(it) => Node::List(all(&it.items)),
            Jinja::Tuple(it) => Node::List(all(&it.items)),
            Jinja::Map(it) => {
                let pairs = all(&it.keys).into_iter().zip(all(&it.values));
                Node::Map(pairs.map(|(key, value)| Entry::Pair(key, value)).collect())
            }
        };
        node.at(self.span(expr))
    }

    fn constant(&self, constant: &minijinja::Value, written: Traced) -> Value {
        if constant.as_str().is_some() && written.len() >= 2 {
            let quoting = if written.as_str().starts_with('"') {
                Quoting::Double
            } else {
                Quoting::Single
            };
            let inner = written.slice(1..written.len() - 1).quoted_as(quoting);
            return match self.backslashes {
                Backslashes::Literal => inner.into(),
                Backslashes::Escape => {
                    unescaped(&inner).map_or_else(Value::not_modelled, Value::from)
                }
            };
        }
        match constant.to_string().parse() {
            Ok(number) => Value::literal_number(number, None, written.quoted_as(Quoting::Bare)),
            Err(_) if constant.is_none() => Value::Null,
            Err(_) => constant.is_true().into(),
        }
    }

    fn with_arguments(&self, mut call: Call, given: &[ast::CallArg]) -> Call {
        for argument in given {
            match argument {
                ast::CallArg::Pos(value) => call.arguments.push(self.expr(value)),
                ast::CallArg::PosSplat(value) => call
                    .arguments
                    .push(Node::Spread(Box::new(self.expr(value))).into()),
                ast::CallArg::Kwarg(name, value) => call
                    .named
                    .push(Entry::Pair(Expr::constant(*name), self.expr(value))),
                ast::CallArg::KwargSplat(value) => call.named.push(Entry::Spread(self.expr(value))),
            }
        }
        call
    }

    pub(super) fn call(&self, call: &ast::Call) -> Node {
        let head = match &call.expr {
            ast::Expr::Var(function) => Callee::Function(function.id.into()).with(Vec::new()),
            callee if let Some(name) = self.salt_function(callee) => {
                Callee::Function(name).with(Vec::new())
            }
            ast::Expr::GetAttr(method) => {
                Callee::Method(method.name.into()).with(vec![self.expr(&method.expr)])
            }
            _ => return Expr::not_modelled().node,
        };
        let call = self.with_arguments(head, &call.args);
        match &call.callee {
            Callee::Method(name) if methods::CHANGE_A_LIST.contains(&name.as_str()) => {
                changing_list(call)
            }
            _ => call.into(),
        }
    }

    /// `salt['pillar.get']` and `salt.pillar.get` are the function `salt.pillar.get`.
    fn salt_function(&self, callee: &ast::Expr) -> Option<String> {
        let is_salt = |expr: &ast::Expr| matches!(expr, ast::Expr::Var(root) if root.id == "salt");
        match callee {
            ast::Expr::GetItem(it) if is_salt(&it.expr) => Some(format!(
                "salt.{}",
                self.text[self.range(&it.subscript_expr)].trim_matches(['\'', '"'])
            )),
            ast::Expr::GetAttr(function) => match &function.expr {
                ast::Expr::GetAttr(module) if is_salt(&module.expr) => {
                    Some(format!("salt.{}.{}", module.name, function.name))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn filter(&self, name: &str, subject: Expr, given: &[ast::CallArg]) -> Node {
        // `ansible.builtin.combine`
        let name = name.rsplit('.').next().unwrap_or(name);
        let call = self.with_arguments(Callee::Filter(name.into()).with(vec![subject]), given);
        let lowered = match name {
            "map" => map_filter(&call),
            "select" | "reject" | "selectattr" | "rejectattr" => select_filter(name, &call),
            "join" => join_by_attribute(&call),
            _ => None,
        };
        lowered.unwrap_or_else(|| call.into())
    }
}

/// As Python reads a string. `None` for an escape that gives a character by its number.
fn unescaped(text: &Traced) -> Option<Traced> {
    let mut plain = Traced::default();
    let mut rest = text.as_str();
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push(&text.part(before));
        let meaning = match after.chars().next()? {
            'n' => "\n",
            't' => "\t",
            'r' => "\r",
            '\\' => "\\",
            '\'' => "'",
            '"' => "\"",
            '0'..='7' | 'x' | 'u' | 'U' | 'N' | 'a' | 'b' | 'f' | 'v' | '\n' => return None,
            _ => {
                plain.push(&text.part(&rest[before.len()..=before.len()]));
                rest = after;
                continue;
            }
        };
        plain.push_glue(meaning);
        rest = &after[1..];
    }
    plain.push(&text.part(rest));
    Some(plain)
}

/// Lists are values here, so a method that changes one gives the new list, which is stored where the old one stood.
fn changing_list(call: Call) -> Node {
    let target = call.arguments[0].clone();
    let changed = Expr::from(Node::from(call));
    let store = match target.node {
        Node::Variable(name) => Node::assign(&name, changed, Scoping::Existing),
        Node::Index(parts) if !parts[0].any(&mut |part| part.as_call().is_some()) => {
            let [map, key] = *parts;
            statements::stored(map, key, changed)
        }
        _ => changed.node,
    };
    Node::Sequence(vec![store.into(), Expr::default()])
}

fn option(call: &Call, name: &str) -> Option<Expr> {
    call.named
        .iter()
        .find(|entry| entry.name() == Some(name))
        .map(|entry| entry.value().clone())
}

/// The part of the item in hand that a path such as `a.b` names.
fn attribute(path: &Expr) -> Option<Expr> {
    Some(
        path.as_str()?
            .split('.')
            .fold(Expr::implicit(), |item, key| {
                item.index(Expr::constant(key))
            }),
    )
}

/// The filter or test that `rest` names first, applied to an item with the remaining arguments.
fn applied(
    callee: fn(String) -> Callee,
    item: Expr,
    rest: &[Expr],
    named: &[Entry],
) -> Option<Expr> {
    let (name, others) = rest.split_first()?;
    let arguments = [item].into_iter().chain(others.iter().cloned()).collect();
    let call = Call {
        named: named.to_vec(),
        ..callee(name.as_str()?.into()).with(arguments)
    };
    Some(Node::from(call).into())
}

fn map_filter(call: &Call) -> Option<Node> {
    let body = match (option(call, "attribute"), option(call, "default")) {
        (Some(path), None) => attribute(&path)?,
        (Some(path), Some(default)) => {
            Node::from(Callee::Filter("default".into()).with(vec![attribute(&path)?, default]))
                .into()
        }
        (None, _) => applied(
            Callee::Filter,
            Expr::implicit(),
            &call.arguments[1..],
            &call.named,
        )?,
    };
    Some(Node::over(
        language::map,
        call.arguments[0].clone(),
        Lambda::implicit(body),
    ))
}

fn select_filter(name: &str, call: &Call) -> Option<Node> {
    let (subject, mut rest) = call.arguments.split_first()?;
    let item = if name.ends_with("attr") {
        attribute(rest.split_off_first()?)?
    } else {
        Expr::implicit()
    };
    let test = if rest.is_empty() {
        item
    } else {
        applied(Callee::Test, item, rest, &call.named)?
    };
    let test = if name.starts_with("reject") {
        test.negated()
    } else {
        test
    };
    Some(Node::over(
        language::select,
        subject.clone(),
        Lambda::implicit(test),
    ))
}

fn join_by_attribute(call: &Call) -> Option<Node> {
    let item = attribute(&option(call, "attribute")?)?;
    let mut joining = call.clone();
    joining
        .named
        .retain(|entry| entry.name() != Some("attribute"));
    joining.arguments[0] = Node::over(
        language::map,
        call.arguments[0].clone(),
        Lambda::implicit(item),
    )
    .into();
    Some(joining.into())
}

fn comparison(operator: &ast::CompareOpKind, operands: [Expr; 2]) -> Node {
    use ast::CompareOpKind::*;
    let mark = match operator {
        Eq => "==",
        Ne => "!=",
        Lt => "<",
        Lte => "<=",
        Gt => ">",
        Gte => ">=",
        In => "in",
        NotIn => return Expr::from(Node::operator("in", operands)).negated().node,
    };
    Node::operator(mark, operands)
}

fn binary(operator: &ast::BinOpKind, operands: [Expr; 2]) -> Node {
    use ast::BinOpKind::*;
    let mark = match operator {
        ScAnd => return Node::And(Box::new(operands)),
        ScOr => return Node::Or(Box::new(operands)),
        Concat => return Node::Concat(operands.into()),
        Eq => "==",
        Ne => "!=",
        Lt => "<",
        Lte => "<=",
        Gt => ">",
        Gte => ">=",
        In => "in",
        Add => "+",
        Sub => "-",
        Mul => "*",
        Div => "/",
        FloorDiv => "//",
        Rem => "%",
        Pow => "**",
    };
    Node::operator(mark, operands)
}
