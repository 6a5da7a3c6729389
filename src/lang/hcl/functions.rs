//! Terraform's calls, in terms of the shared library.

use crate::lang::Value;
use crate::lang::eval::{Call, Expr, Lambda, Node};

pub fn lowered(name: &str, mut arguments: Vec<Expr>, spreads_last: bool) -> Node {
    let call = |name: &str, arguments| {
        Node::Call(Box::new(Call {
            name: name.into(),
            arguments,
            spreads_last,
            ..Call::default()
        }))
    };
    let set = |name, arguments| Node::call("toset", vec![call(name, arguments).into()]);
    match (name, arguments.len()) {
        ("try", 1..=20) => {
            arguments
                .into_iter()
                .rev()
                .reduce(|rest, first| attempt(first, rest))
                .unwrap_or_default()
                .node
        }
        ("can", 1) => Node::call("defined", arguments),
        ("split" | "indent", 2) => {
            arguments.swap(0, 1);
            call(name, arguments)
        }
        ("join", 2..) => {
            let lists = call("concat", arguments.split_off(1)).into();
            Node::call(name, vec![lists, arguments.remove(0)])
        }
        ("replace", 3) => match pattern(&arguments[1]) {
            Some(pattern) => {
                arguments[1] = pattern;
                call("regex_replace", arguments)
            }
            None => call(name, arguments),
        },
        ("alltrue" | "anytrue", 1) => Node::over(
            &name[..3],
            arguments.remove(0),
            Lambda::new(["%item".into()], Expr::variable("%item")),
        ),
        ("setunion", _) => set("union", arguments),
        ("setsubtract", 2) => set("difference", arguments),
        ("setintersection", 2) => set("intersection", arguments),
        ("coalescelist", _) => call("first_filled", arguments),
        ("strcontains", _) => call("contains", arguments),
        _ => call(name, arguments),
    }
}

/// What Terraform could not work out is null here. But a variable or an attribute that is set to null is no failure.
fn attempt(first: Expr, otherwise: Expr) -> Expr {
    match first.node {
        Node::Variable(_) => first,
        Node::Index(parts) => {
            Node::call("lookup", parts.into_iter().chain([otherwise]).collect()).at(first.span)
        }
        _ => Node::call("first_given", vec![first, otherwise]).into(),
    }
}

/// A text between slashes is a regular expression.
fn pattern(expr: &Expr) -> Option<Expr> {
    let Node::Constant(Value::Text(text)) = &expr.node else {
        return None;
    };
    Some(Expr::constant(
        text.part(text.as_str().strip_prefix('/')?.strip_suffix('/')?),
    ))
}
