//! The variables of the Serverless Framework: `${self:custom.rate}`, `${opt:rate, 'rate(1 day)'}`.

use crate::lang::Value;
use crate::text::{Reason, Traced, path};

/// A variable may refer to itself.
const DEEPEST_REFERENCE: usize = 8;

/// The content of any other file stays as it is.
pub fn with_variables(file: &str, content: Value) -> Value {
    if path::stem(file) != "serverless" {
        return content;
    }
    content.with_holes_for(&|text| resolved(text, &content, DEEPEST_REFERENCE))
}

/// `None` for a text without a variable. Only a text that is one variable as a whole is worked out.
fn resolved(text: &Traced, root: &Value, depth: usize) -> Option<Value> {
    if !text.as_str().contains("${") {
        return None;
    }
    let unknown = || Value::unknown(text.as_str(), Reason::Unset, text.span());
    let variable = text.as_str().strip_prefix("${");
    let variable = variable.and_then(|rest| rest.strip_suffix('}'));
    let Some(variable) = variable.filter(|inner| !inner.contains("${") && depth > 0) else {
        return Some(unknown());
    };
    let (source, fallback) = variable.split_once(',').unwrap_or((variable, ""));
    let own = source.trim().strip_prefix("self:");
    let value = match own.and_then(|keys| root.at(keys).given()) {
        Some(value) => value,
        None => literal(text, fallback.trim()).unwrap_or_else(unknown),
    };
    let inner = value
        .scalar()
        .and_then(|text| resolved(text, root, depth - 1));
    Some(inner.unwrap_or(value))
}

fn literal(whole: &Traced, written: &str) -> Option<Value> {
    if let Ok(truth) = written.parse() {
        return Some(Value::Bool(truth));
    }
    let inner = written
        .strip_prefix(['\'', '"'])?
        .strip_suffix(['\'', '"'])?;
    Some(whole.part(inner).into())
}
