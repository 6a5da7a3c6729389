//! A value is secret if it is reached under a name that says so, or if its author hides it.

use super::{Expr, Node, World};
use crate::lang::Value;
use crate::text::FileTree;
use crate::text::secrets::is_secret_name;

/// Functions whose result is the value that an argument names, or a default in its place.
const GETTERS: [&str; 14] = [
    "field",
    "dig",
    "dig_or",
    "get",
    "fetch",
    "lookup",
    "hiera",
    "salt.pillar.get",
    "salt.config.get",
    "default",
    "first_filled",
    "first_given",
    "pick",
    "coalesce",
];

/// Marks the value of an expression that asks for a secret.
pub fn notice(world: &dyn World, expr: &Expr, value: &Value) {
    if !matches!(value, Value::Text(_) | Value::Either(_)) || !asks_for_secret(expr) {
        return;
    }
    for text in value.alternatives().iter().filter_map(Value::scalar) {
        world.tree().mark_secret(text);
    }
}

fn asks_for_secret(expr: &Expr) -> bool {
    match &expr.node {
        Node::Variable(name) => is_secret_name(name),
        Node::Index(parts) => is_secret_key(&parts[1]),
        Node::Call(call) if call.name == "field" => {
            call.arguments.last().is_some_and(is_secret_key)
        }
        Node::Call(call) if GETTERS.contains(&call.name.as_str()) => {
            call.arguments.first().is_some_and(asks_for_secret)
                || call.arguments.iter().take(2).any(is_secret_key)
        }
        _ => false,
    }
}

fn is_secret_key(key: &Expr) -> bool {
    matches!(&key.node, Node::Constant(Value::Text(name)) if is_secret_name(name.as_str()))
}

/// For what `Sensitive`, `no_log` and their like keep out of the tool's own output.
pub fn mark_hidden(tree: &FileTree, value: &Value) {
    value.for_each_scalar(&mut |text| tree.mark_hidden(text));
}
