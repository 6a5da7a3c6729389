//! Ruby's operators, subscripts and assignments in terms of the shared tree.

use super::{blocks, methods, operators};
use crate::lang::eval::{Call, Callee, Expr, Function, IMPLICIT, Lambda, Node, Scoping};

pub fn binary(mark: &'static str, operands: [Expr; 2]) -> Node {
    match mark {
        "||" => Node::Or(Box::new(operands)),
        "&&" => Node::And(Box::new(operands)),
        "!~" => Expr::from(Node::operator("=~", operands)).negated().node,
        "<<" => changing_receiver(Callee::Operator(mark).with(operands.into())),
        _ => Node::operator(mark, operands),
    }
}

pub fn case_test(option: Expr) -> Expr {
    let option = match option.node {
        Node::Spread(list) => *list,
        _ => option,
    };
    Node::operator("===", [option, Expr::implicit()]).into()
}

/// `while` and `until`.
pub fn unknown_loop(body: Expr) -> Node {
    Node::over(blocks::each, Expr::not_modelled(), Lambda::new([], body))
}

/// A chain such as `a[b][c]` is one call of `[]`, so that Chef sees the whole name of an attribute.
pub fn subscript(subject: Expr, keys: Vec<Expr>) -> Node {
    let with_subject = |subject: Expr, rest: Vec<Expr>| [subject].into_iter().chain(rest).collect();
    let [key] = &keys[..] else {
        return Node::syntax(
            Function::of(3, operators::counted),
            with_subject(subject, keys),
        );
    };
    if let Some(range) = key.as_call()
        && let Callee::Operator(mark @ (".." | "...")) = range.callee
    {
        let slice = if mark == ".." {
            operators::slice_through
        } else {
            operators::slice_until
        };
        return Node::syntax(
            Function::of(3, slice),
            with_subject(subject, range.arguments.clone()),
        );
    }
    match subject.node {
        Node::Call(mut call) if matches!(call.callee, Callee::Operator("[]")) => {
            call.arguments.extend(keys);
            Node::Call(call)
        }
        _ => Callee::Operator("[]")
            .with(with_subject(subject, keys))
            .into(),
    }
}

pub fn assignment(target: Expr, value: Expr) -> Node {
    let mut call = match target.node {
        Node::Variable(name) => return Node::assign(&name, value, Scoping::Existing),
        Node::Call(call) => call,
        _ => return value.node,
    };
    match &call.callee {
        Callee::Operator("[]") => {}
        Callee::Method(name) if call.arguments.len() == 1 => {
            call.arguments.push(Expr::constant(name.as_str()))
        }
        _ => return value.node,
    }
    call.arguments.push(value);
    Node::operator("[]=", call.arguments)
}

pub fn method_call(call: Call) -> Node {
    let name = call.callee.name();
    if methods::RETURN_THE_CHANGED.contains(&name) {
        return changing_receiver(call);
    }
    if let Some(plain) = name.strip_suffix('!').filter(|plain| *plain != "merge") {
        return changing_receiver(Call {
            callee: Callee::Method(plain.into()),
            ..call
        });
    }
    if methods::TAKE_FROM_A_LIST.contains(&name) && is_place(&call.arguments[0]) {
        let target = call.arguments[0].clone();
        let remaining = Node::syntax(Function::of(1, methods::after_taking), vec![target.clone()]);
        let steps = Node::Sequence(vec![
            assignment(target, remaining.into()).into(),
            Expr::implicit(),
        ]);
        return Node::binding(IMPLICIT, Node::from(call).into(), steps.into());
    }
    call.into()
}

/// `receiver&.method`
pub fn unless_nil(mut call: Call) -> Node {
    let receiver = std::mem::replace(&mut call.arguments[0], Expr::implicit());
    let is_nil = Node::operator("==", [Expr::implicit(), Expr::default()]);
    let choice = Node::choice(is_nil.into(), Expr::default(), Node::from(call).into());
    Node::binding(IMPLICIT, receiver, choice.into())
}

/// Whether it can be assigned to, and evaluating it twice does no harm.
fn is_place(target: &Expr) -> bool {
    let is_subscript = target
        .as_call()
        .is_some_and(|call| matches!(call.callee, Callee::Operator("[]")));
    let changes_something = target.any(&mut |part| {
        matches!(part.node, Node::Assign { .. })
            || part
                .as_call()
                .is_some_and(|call| matches!(call.callee, Callee::Operator("[]=")))
    });
    target.as_variable().is_some() || (is_subscript && !changes_something)
}

/// Lists and strings are values here, so a method that changes one stores the result where the old one stood.
fn changing_receiver(call: Call) -> Node {
    let receiver = call.arguments[0].clone();
    if is_place(&receiver) {
        return assignment(receiver, Node::from(call).into());
    }
    // In `a << 1 << 2`, the second acts on what the first has stored.
    if let Node::Assign { names, .. } = &receiver.node
        && let [name] = &names[..]
    {
        return Node::assign(name, Node::from(call).into(), Scoping::Existing);
    }
    call.into()
}
