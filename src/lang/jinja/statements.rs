//! Jinja's tags.

use super::{Lowering, language};
use crate::lang::builtins::maps;
use crate::lang::eval::{Directive, Expr, Flow, Function, IMPLICIT, Lambda, Node, Scoping};
use crate::text::range_in;
use minijinja::machinery::ast::{self, Stmt};
use std::sync::Arc;

fn names(target: &ast::Expr) -> Vec<String> {
    match target {
        ast::Expr::Var(variable) => vec![variable.id.into()],
        ast::Expr::List(list) => list.items.iter().flat_map(names).collect(),
        ast::Expr::Tuple(tuple) => tuple.items.iter().flat_map(names).collect(),
        _ => Vec::new(),
    }
}

fn write(value: impl Into<Expr>) -> Node {
    Node::Write(Box::new(value.into()))
}

impl Lowering<'_> {
    fn statements(&self, statements: &[Stmt]) -> Expr {
        Node::Sequence(
            statements
                .iter()
                .map(|statement| self.statement(statement))
                .collect(),
        )
        .into()
    }

    pub(super) fn statement(&self, statement: &Stmt) -> Expr {
        let node = match statement {
            Stmt::Template(template) => return self.statements(&template.children),
            Stmt::Block(block) => return self.statements(&block.body),
            Stmt::AutoEscape(block) => return self.statements(&block.body),
            Stmt::EmitRaw(raw) if raw.raw.is_empty() => Node::default(),
            Stmt::EmitRaw(raw) => {
                return Expr::literal_text(self.source.slice(range_in(self.text, raw.raw)));
            }
            Stmt::EmitExpr(tag) => {
                let value = Lowering {
                    backslashes: self.in_printing_tags,
                    ..*self
                }
                .expr(&tag.expr);
                return write(value).at(self.span(&tag.expr));
            }
            Stmt::IfCond(it) => Node::choice(
                self.expr(&it.expr),
                self.statements(&it.true_body),
                self.statements(&it.false_body),
            ),
            Stmt::ForLoop(it) => return self.for_loop(it),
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
            Stmt::Include(it) => write(self.loading(Directive::Include, &it.name)),
            Stmt::Extends(it) => write(self.loading(Directive::Include, &it.name)),
            Stmt::Import(it) => {
                self.assignment(&it.name, self.loading(Directive::Import, &it.expr))
            }
            Stmt::FromImport(it) => self.imported_names(it),
            Stmt::Macro(it) => self.definition(it),
            Stmt::CallBlock(_) => write(Expr::not_modelled()),
            Stmt::Do(it) => self.call(&it.call),
            Stmt::Continue(_) => Node::Jump(Flow::Continue, Box::default()),
            Stmt::Break(_) => Node::Jump(Flow::Break, Box::default()),
        };
        node.into()
    }

    fn for_loop(&self, it: &ast::ForLoop) -> Expr {
        let mut subject = self.expr(&it.iter);
        let span = subject.span;
        if let Some(test) = &it.filter_expr {
            let test = Lambda::new(names(&it.target), self.expr(test).into_boolean());
            subject = Node::over(language::select, subject, test).at(span);
        }
        let mut block = Lambda::new(names(&it.target), self.statements(&it.body));
        let each = if block
            .body
            .any(&mut |part| part.as_variable() == Some("loop"))
        {
            block.parameters.push(("loop".into(), None));
            Node::over(language::each_with_loop, subject.clone(), block)
        } else {
            Node::over(language::each, subject.clone(), block)
        };
        if it.else_body.is_empty() {
            return each.at(span);
        }
        Node::choice(subject, each.at(span), self.statements(&it.else_body)).into()
    }

    fn loading(&self, directive: Directive, name: &ast::Expr) -> Expr {
        Node::directive(directive, vec![self.expr(name)]).into()
    }

    fn imported_names(&self, it: &ast::FromImport) -> Node {
        let mut steps = vec![
            Node::assign(
                IMPLICIT,
                self.loading(Directive::Import, &it.expr),
                Scoping::New,
            )
            .into(),
        ];
        for (name, alias) in &it.names {
            let value = Expr::implicit().index(Expr::constant(&*names(name).concat()));
            steps.push(
                self.assignment(alias.as_ref().unwrap_or(name), value)
                    .into(),
            );
        }
        Node::Sequence(steps)
    }

    fn definition(&self, it: &ast::Macro) -> Node {
        let required = std::iter::repeat_n(None, it.args.len() - it.defaults.len());
        let defaults = required.chain(it.defaults.iter().map(|default| Some(self.expr(default))));
        let parameters = it.args.iter().flat_map(names).zip(defaults).collect();
        let body = Node::Capture(Box::new(self.statements(&it.body))).into();
        Node::Define(it.name.into(), Arc::new(Lambda { parameters, body }))
    }

    fn assignment(&self, target: &ast::Expr, value: Expr) -> Node {
        match target {
            ast::Expr::GetAttr(it) => stored(self.expr(&it.expr), Expr::constant(it.name), value),
            _ => Node::Assign {
                names: names(target),
                value: Box::new(value),
                scoping: Scoping::New,
            },
        }
    }

    fn filtered(&self, filter: Option<&ast::Expr>, body: &[Stmt]) -> Expr {
        match filter {
            Some(ast::Expr::Filter(it)) => self
                .filter(it.name, self.filtered(it.expr.as_ref(), body), &it.args)
                .into(),
            _ => Node::Capture(Box::new(self.statements(body))).into(),
        }
    }
}

/// `map[key] = value`
pub(super) fn stored(map: Expr, key: Expr, value: Expr) -> Node {
    Node::syntax(
        Function::of(3, maps::set).changing_map(),
        vec![map, key, value],
    )
}
