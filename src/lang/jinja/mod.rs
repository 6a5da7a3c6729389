//! Jinja, as Ansible and Salt use it. minijinja parses it, and the result is lowered to the shared tree.

mod chains;

use super::eval::{self, Call, Expr, Flow, Invocation, Lambda, Node, SyntaxError, World};
use super::{Map, Value};
use crate::text::{Quoting, Traced, range_in};
use minijinja::machinery::{self, ast};
use std::sync::Arc;

/// Ansible drops the line break after a block tag, and Salt does not.
pub fn template(source: &Traced, trims_blocks: bool) -> Result<Expr, SyntaxError> {
    let source = source.replace(" with context ", &Traced::glue(" "));
    let text = parsable(source.as_str());
    chains::refuse_long_chains(&source)?;
    let failure = |error: minijinja::Error| SyntaxError {
        span: source
            .as_str()
            .lines()
            .nth(error.line().unwrap_or(1).saturating_sub(1))
            .and_then(|line| source.part(line).span()),
        message: error.detail().unwrap_or("it is not valid Jinja").into(),
    };
    let syntax = minijinja::syntax::SyntaxConfig::builder()
        .trim_blocks(trims_blocks)
        .keep_trailing_newline(true)
        .build()
        .map_err(failure)?;
    Ok(Lowering {
        source: &source,
        text: &text,
    }
    .statement(&machinery::parse(&text, "", syntax).map_err(failure)?))
}

/// A value that is one tag keeps the type of its expression.
pub fn value(source: &Traced) -> Result<Expr, SyntaxError> {
    let whole = template(source, true)?;
    let Node::Sequence(parts) = &whole.node else {
        return Ok(whole);
    };
    Ok(match &parts[..] {
        [
            Expr {
                node: Node::Write(only),
                span: Some(_),
            },
        ] => (**only).clone(),
        _ => Node::Capture(Box::new(whole)).into(),
    })
}

/// Python keeps a backslash that begins no escape, which minijinja refuses. Strings are taken from the source anyway.
fn parsable(source: &str) -> String {
    let bytes = source.as_bytes();
    let is_stray = |at: usize| {
        !matches!(bytes.get(at + 1), Some(b'\\' | b'\'' | b'"'))
            && (at == 0 || bytes[at - 1] != b'\\')
    };
    source
        .char_indices()
        .map(|(at, c)| if c == '\\' && is_stray(at) { '_' } else { c })
        .collect()
}

/// Runs `include` or `import` on the template that the call names.
pub fn load(world: &mut dyn World, call: &Invocation, parsed: &Expr) -> Value {
    let variables = Map::default();
    if !world.machine().budget.enter() {
        return Value::unknown_from([]);
    }
    let (text, _) = eval::captured(world, |world| {
        eval::in_frame(world, variables.clone(), false, |world| {
            eval::eval(world, parsed)
        })
    });
    world.machine().budget.leave();
    if call.name == "include" {
        text.into()
    } else {
        Value::Map(variables)
    }
}

struct Lowering<'s> {
    source: &'s Traced,
    text: &'s str,
}

fn names(target: &ast::Expr) -> Vec<String> {
    match target {
        ast::Expr::Var(variable) => vec![variable.id.into()],
        ast::Expr::List(list) => list.items.iter().flat_map(names).collect(),
        ast::Expr::Tuple(tuple) => tuple.items.iter().flat_map(names).collect(),
        _ => Vec::new(),
    }
}

impl Lowering<'_> {
    fn range(&self, expr: &ast::Expr) -> std::ops::Range<usize> {
        expr.span().start_offset as usize..expr.span().end_offset as usize
    }

    fn statements(&self, statements: &[ast::Stmt]) -> Expr {
        Node::Sequence(
            statements
                .iter()
                .map(|statement| self.statement(statement))
                .collect(),
        )
        .into()
    }

    fn statement(&self, statement: &ast::Stmt) -> Expr {
        use ast::Stmt;
        let write = |inner: Expr| Node::Write(Box::new(inner));
        let node = match statement {
            Stmt::Template(template) => return self.statements(&template.children),
            Stmt::Block(block) => return self.statements(&block.body),
            Stmt::AutoEscape(block) => return self.statements(&block.body),
            Stmt::EmitRaw(raw) if raw.raw.is_empty() => Node::default(),
            Stmt::EmitRaw(raw) => {
                return Expr::literal_text(self.source.slice(range_in(self.text, raw.raw)));
            }
            Stmt::EmitExpr(tag) => {
                return write(self.expr(&tag.expr)).at(self.source.span_of(self.range(&tag.expr)));
            }
            Stmt::IfCond(it) => Node::choice(
                self.expr(&it.expr),
                self.statements(&it.true_body),
                self.statements(&it.false_body),
            ),
            Stmt::ForLoop(it) => {
                let (mut subject, block) = (self.expr(&it.iter), |body| {
                    Lambda::new(names(&it.target), body)
                });
                if let Some(test) = &it.filter_expr {
                    subject = Node::over("filter", subject, block(self.expr(test))).into();
                }
                let each = Node::over("each", subject.clone(), block(self.statements(&it.body)))
                    .at(subject.span);
                if it.else_body.is_empty() {
                    return each;
                } else {
                    Node::choice(subject, each, self.statements(&it.else_body))
                }
            }
            Stmt::WithBlock(it) => {
                let steps = it
                    .assignments
                    .iter()
                    .map(|(target, value)| self.assignment(target, self.expr(value)).into());
                Node::Scope(Box::new(
                    Node::Sequence(steps.chain([self.statements(&it.body)]).collect()).into(),
                ))
            }
            Stmt::Set(it) => self.assignment(&it.target, self.expr(&it.expr)),
            Stmt::SetBlock(it) => {
                self.assignment(&it.target, self.filtered(it.filter.as_ref(), &it.body))
            }
            Stmt::FilterBlock(it) => write(self.filtered(Some(&it.filter), &it.body)),
            Stmt::Include(it) => write(Node::call("include", vec![self.expr(&it.name)]).into()),
            Stmt::Extends(it) => write(Node::call("include", vec![self.expr(&it.name)]).into()),
            Stmt::Import(it) => self.assignment(
                &it.name,
                Node::call("import", vec![self.expr(&it.expr)]).into(),
            ),
            Stmt::FromImport(it) => {
                let module = Node::assign(
                    "%module",
                    Node::call("import", vec![self.expr(&it.expr)]).into(),
                    true,
                )
                .into();
                let taken = it.names.iter().map(|(name, alias)| {
                    self.assignment(
                        alias.as_ref().unwrap_or(name),
                        Expr::variable("%module").index(Expr::constant(&*names(name).concat())),
                    )
                    .into()
                });
                Node::Sequence([module].into_iter().chain(taken).collect())
            }
            Stmt::Macro(it) => {
                let defaults = std::iter::repeat_n(None, it.args.len() - it.defaults.len())
                    .chain(it.defaults.iter().map(|default| Some(self.expr(default))));
                let body = Node::Capture(Box::new(self.statements(&it.body))).into();
                Node::Define(
                    it.name.into(),
                    Arc::new(Lambda {
                        parameters: it.args.iter().flat_map(names).zip(defaults).collect(),
                        body,
                    }),
                )
            }
            Stmt::CallBlock(_) => write(Expr::constant(Value::unknown_from([]))),
            Stmt::Do(it) => self.call(&it.call),
            Stmt::Continue(_) => Node::Jump(Flow::Continue, Box::default()),
            Stmt::Break(_) => Node::Jump(Flow::Break, Box::default()),
        };
        node.into()
    }

    fn assignment(&self, target: &ast::Expr, value: Expr) -> Node {
        match target {
            ast::Expr::GetAttr(it) => Node::call(
                "set",
                vec![self.expr(&it.expr), Expr::constant(it.name), value],
            ),
            _ => Node::Assign {
                names: names(target),
                value: Box::new(value),
                is_new: true,
            },
        }
    }

    fn filtered(&self, filter: Option<&ast::Expr>, body: &[ast::Stmt]) -> Expr {
        match filter {
            Some(ast::Expr::Filter(it)) => self
                .filter(it.name, self.filtered(it.expr.as_ref(), body), &it.args)
                .into(),
            _ => Node::Capture(Box::new(self.statements(body))).into(),
        }
    }

    fn constant(&self, constant: &minijinja::Value, written: Traced) -> Value {
        let text = constant.to_string();
        match (constant.as_str(), text.parse()) {
            (Some(_), _) if written.len() >= 2 => {
                let quoting = if written.as_str().starts_with('"') {
                    Quoting::Double
                } else {
                    Quoting::Single
                };
                let inner = written.slice(1..written.len() - 1).quoted_as(quoting);
                let escapes = [
                    (r"\n", "\n"),
                    (r"\t", "\t"),
                    (r"\'", "'"),
                    ("\\\"", "\""),
                    (r"\\", "\\"),
                ];
                escapes
                    .iter()
                    .fold(inner, |text, (escape, plain)| {
                        text.replace(escape, &Traced::glue(plain))
                    })
                    .into()
            }
            (None, Ok(number)) => {
                Value::literal_number(number, None, written.quoted_as(Quoting::Bare))
            }
            _ if constant.is_none() => Value::Null,
            _ => Value::Bool(constant.is_true()),
        }
    }

    fn expr(&self, expr: &ast::Expr) -> Expr {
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
            Jinja::Slice(it) => Node::call(
                "slice",
                vec![
                    self.expr(&it.expr),
                    optional(&it.start),
                    optional(&it.stop),
                    optional(&it.step),
                ],
            ),
            Jinja::UnaryOp(it) => Node::call(
                if matches!(it.op, ast::UnaryOpKind::Not) {
                    "not"
                } else {
                    "-"
                },
                vec![self.expr(&it.expr)],
            ),
            Jinja::BinOp(it) => binary(&it.op, [self.expr(&it.left), self.expr(&it.right)]),
            Jinja::Compare(it) => {
                let lefts = std::iter::once(&it.expr).chain(it.ops.iter().map(|step| &step.expr));
                let tests = lefts.zip(&it.ops).map(|(left, step)| {
                    comparison(&step.op, vec![self.expr(left), self.expr(&step.expr)])
                });
                tests
                    .reduce(|all, next| Node::And(Box::new([all.into(), next.into()])))
                    .unwrap_or_default()
            }
            Jinja::IfExpr(it) => Node::choice(
                self.expr(&it.test_expr),
                self.expr(&it.true_expr),
                optional(&it.false_expr),
            ),
            Jinja::Filter(it) => self.filter(it.name, optional(&it.expr), &it.args),
            Jinja::Test(it) => test(
                it.name,
                self.arguments("", Some(self.expr(&it.expr)), &it.args)
                    .arguments,
            ),
            Jinja::GetAttr(it) => self.expr(&it.expr).index(Expr::constant(it.name)).node,
            Jinja::GetItem(it) => {
                self.expr(&it.expr)
                    .index(self.expr(&it.subscript_expr))
                    .node
            }
            Jinja::Call(it) => self.call(it),
            Jinja::List(it) => Node::List(all(&it.items)),
            Jinja::Tuple(it) => Node::List(all(&it.items)),
            Jinja::Map(it) => Node::Map(all(&it.keys).into_iter().zip(all(&it.values)).collect()),
        };
        node.at(self.source.span_of(self.range(expr)))
    }

    fn arguments(&self, name: &str, subject: Option<Expr>, given: &[ast::CallArg]) -> Call {
        let mut call = Call {
            name: name.into(),
            arguments: Vec::from_iter(subject),
            ..Call::default()
        };
        for argument in given {
            match argument {
                ast::CallArg::Pos(value) | ast::CallArg::PosSplat(value) => {
                    call.arguments.push(self.expr(value))
                }
                ast::CallArg::Kwarg(name, value) => {
                    call.named.push((Expr::constant(*name), self.expr(value)))
                }
                ast::CallArg::KwargSplat(value) => {
                    call.named.push((Expr::constant("*"), self.expr(value)))
                }
            }
        }
        call
    }

    fn call(&self, call: &ast::Call) -> Node {
        let dotted =
            |expr: &ast::Expr| self.text[self.range(expr)].replace(['[', ']', '\'', '"'], ".");
        let is_salt = |expr: &ast::Expr| matches!(expr, ast::Expr::Var(root) if root.id == "salt");
        let lowered = match &call.expr {
            ast::Expr::Var(function) => self.arguments(function.id, None, &call.args),
            ast::Expr::GetItem(it) if is_salt(&it.expr) => self.arguments(
                &format!("salt.{}", dotted(&it.subscript_expr).trim_matches('.')),
                None,
                &call.args,
            ),
            ast::Expr::GetAttr(method) => match &method.expr {
                ast::Expr::GetAttr(module) if is_salt(&module.expr) => self.arguments(
                    &format!("salt.{}.{}", module.name, method.name),
                    None,
                    &call.args,
                ),
                ast::Expr::Var(list) if matches!(method.name, "append" | "extend") => {
                    let longer = Node::Call(Box::new(self.arguments(
                        method.name,
                        Some(self.expr(&method.expr)),
                        &call.args,
                    )));
                    return Node::Sequence(vec![
                        Node::assign(list.id, longer.into(), false).into(),
                        Expr::default(),
                    ]);
                }
                receiver => Call {
                    is_method: true,
                    ..self.arguments(method.name, Some(self.expr(receiver)), &call.args)
                },
            },
            _ => return Node::Constant(Value::unknown_from([])),
        };
        Node::Call(Box::new(lowered))
    }

    fn filter(&self, name: &str, subject: Expr, given: &[ast::CallArg]) -> Node {
        let name = name.rsplit('.').next().unwrap_or(name);
        let mut call = self.arguments(
            if name == "d" { "default" } else { name },
            Some(subject),
            given,
        );
        let word = |expr: &Expr| {
            if let Node::Constant(value) = &expr.node {
                value.as_str().unwrap_or_default().to_owned()
            } else {
                String::new()
            }
        };
        let attribute = |path: &Expr| {
            word(path)
                .split('.')
                .fold(Expr::variable("%item"), |item, key| {
                    item.index(Expr::constant(key))
                })
        };
        let named = call.named.clone();
        let option = |name: &str| {
            named
                .iter()
                .find(|(key, _)| word(key) == name)
                .map(|(_, value)| value.clone())
        };
        let (kind, body) = match name {
            "map" if let Some(path) = option("attribute") => {
                let given = [attribute(&path)].into_iter().chain(option("default"));
                ("map", Node::call("first_given", given.collect()).into())
            }
            "join" if let Some(path) = option("attribute") => {
                let items = Node::over(
                    "map",
                    call.arguments.remove(0),
                    Lambda::new(["%item".into()], attribute(&path)),
                );
                return Node::call(
                    name,
                    [items.into()].into_iter().chain(call.arguments).collect(),
                );
            }
            "map" if call.arguments.len() > 1 => {
                let function = word(&std::mem::replace(
                    &mut call.arguments[1],
                    Expr::variable("%item"),
                ));
                (
                    "map",
                    Node::call(&function, call.arguments.split_off(1)).into(),
                )
            }
            "select" | "reject" | "selectattr" | "rejectattr" => {
                let mut rest = call.arguments.split_off(1).into_iter();
                let item = if name.ends_with("attr") {
                    attribute(&rest.next().unwrap_or_default())
                } else {
                    Expr::variable("%item")
                };
                let body = match rest.next() {
                    Some(function) => {
                        test(&word(&function), [item].into_iter().chain(rest).collect()).into()
                    }
                    None => item,
                };
                (&name[..6], body)
            }
            _ => return Node::Call(Box::new(call)),
        };
        Node::over(
            kind,
            call.arguments.swap_remove(0),
            Lambda::new(["%item".into()], body),
        )
    }
}

fn test(name: &str, mut arguments: Vec<Expr>) -> Node {
    let name = match name {
        "undefined" => return Expr::from(Node::call("defined", arguments)).negated().node,
        "equalto" | "eq" | "sameas" => "==",
        "ne" => "!=",
        "gt" | "greaterthan" => ">",
        "ge" => ">=",
        "lt" | "lessthan" => "<",
        "le" => "<=",
        "regex" => "search",
        "falsy" => "not",
        "truthy" => return Expr::from(Node::call("not", arguments)).negated().node,
        "divisibleby" => return Expr::from(Node::call("%", arguments)).negated().node,
        "true" | "false" => {
            arguments.push(Expr::constant(Value::Bool(name == "true")));
            "=="
        }
        "none" | "string" | "mapping" | "sequence" | "iterable" | "number" | "boolean"
        | "integer" | "float" => {
            arguments.push(Expr::constant(name));
            "is_a"
        }
        other => other,
    };
    Node::call(name, arguments)
}

fn comparison(operator: &ast::CompareOpKind, operands: Vec<Expr>) -> Node {
    use ast::CompareOpKind::*;
    let name = match operator {
        Eq => "==",
        Ne => "!=",
        Lt => "<",
        Lte => "<=",
        Gt => ">",
        Gte => ">=",
        In => "in",
        NotIn => return Expr::from(Node::call("in", operands)).negated().node,
    };
    Node::call(name, operands)
}

fn binary(operator: &ast::BinOpKind, operands: [Expr; 2]) -> Node {
    use ast::BinOpKind::*;
    let name = match operator {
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
    Node::call(name, operands.into())
}
