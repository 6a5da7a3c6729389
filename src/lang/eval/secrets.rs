//! A value is secret if it is reached under a name that says so, or if its author hides it.

use super::{Expr, Host, Language, Node};
use crate::lang::Value;
use crate::text::FileTree;
use crate::text::secrets::is_secret_name;

/// Marks the value of an expression that asks for a secret.
pub fn notice(host: &mut dyn Host, expr: &Expr, value: &Value) {
    if !matches!(value, Value::Text(_) | Value::Either(_))
        || !asks_for_secret(host.machine().language, expr)
    {
        return;
    }
    for text in value.alternatives().iter().filter_map(Value::scalar) {
        host.tree().mark_secret(text);
    }
}

fn asks_for_secret(language: &Language, expr: &Expr) -> bool {
    match &expr.node {
        Node::Variable(name) => is_secret_name(name),
        Node::Index(parts) => is_secret_key(&parts[1]),
        Node::Or(operands) => asks_for_secret(language, &operands[0]),
        Node::Call(call) if language.lookups.contains(&call.callee.name()) => {
            call.arguments.iter().any(is_secret_key)
        }
        Node::Call(call) if language.fallbacks.contains(&call.callee.name()) => call
            .arguments
            .iter()
            .any(|argument| asks_for_secret(language, argument)),
        _ => false,
    }
}

fn is_secret_key(key: &Expr) -> bool {
    key.as_str().is_some_and(is_secret_name)
}

/// For what `Sensitive`, `no_log` and their like keep out of the tool's own output.
pub fn mark_hidden(tree: &FileTree, value: &Value) {
    value.for_each_scalar(&mut |text| tree.mark_hidden(text));
}
