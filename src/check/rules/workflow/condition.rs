//! What an `if` of a workflow comes to when the schedule starts it.

use crate::lang::yaml::Node;

/// Deeper brackets are left unknown.
const DEEPEST: usize = 16;

/// Whether a job or a step passes its own condition. `None` if that depends on something else than the event.
pub fn holds(owner: Node) -> Option<bool> {
    let Some(condition) = owner.get("if") else {
        return Some(true);
    };
    let text = condition.text()?.value.trim();
    let inner = text
        .strip_prefix("${{")
        .and_then(|rest| rest.strip_suffix("}}"));
    let expression = inner.unwrap_or(text);
    // With text around its expressions, a condition is a string and always holds.
    if expression.contains("${{") {
        return None;
    }
    truth(expression, 0)
}

fn truth(expression: &str, depth: usize) -> Option<bool> {
    let expression = expression.trim();
    if depth > DEEPEST {
        return None;
    }
    for (operator, decisive) in [("||", true), ("&&", false)] {
        let operands = split(expression, operator);
        if operands.len() > 1 {
            let truths = Vec::from_iter(operands.iter().map(|operand| truth(operand, depth + 1)));
            if truths.contains(&Some(decisive)) {
                return Some(decisive);
            }
            return (!truths.contains(&None)).then_some(!decisive);
        }
    }
    for (operator, is_equality) in [("==", true), ("!=", false)] {
        if let [left, right] = split(expression, operator)[..] {
            return Some(are_equal(value(left)?, value(right)?) == is_equality);
        }
    }
    if let Some(inner) = expression.strip_prefix('!') {
        return truth(inner, depth + 1).map(|holds| !holds);
    }
    if let Some(inner) = expression
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
    {
        return truth(inner, depth + 1);
    }
    Some(!matches!(
        value(expression)?,
        Operand::Empty | Operand::Text("")
    ))
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    /// `null`, `false` and what a scheduled run lacks.
    Empty,
    True,
    Text(&'a str),
}

fn value(operand: &str) -> Option<Operand<'_>> {
    const ABSENT: [&str; 4] = [
        "inputs.",
        "github.event.inputs.",
        "github.event.pull_request.",
        "github.event.head_commit.",
    ];
    let operand = operand.trim();
    let is_name = operand
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    Some(match operand {
        "true" => Operand::True,
        "false" | "null" => Operand::Empty,
        "github.event_name" => Operand::Text("schedule"),
        _ if is_name && ABSENT.iter().any(|start| operand.starts_with(start)) => Operand::Empty,
        _ => Operand::Text(operand.strip_prefix('\'')?.strip_suffix('\'')?),
    })
}

/// Operands of different types are compared as numbers, and texts without regard to case.
fn are_equal(left: Operand, right: Operand) -> bool {
    let number = |operand| match operand {
        Operand::Empty | Operand::Text("") => Some(0.0),
        Operand::True => Some(1.0),
        Operand::Text(text) => text.parse::<f64>().ok(),
    };
    match (left, right) {
        (Operand::Text(left), Operand::Text(right)) => left.eq_ignore_ascii_case(right),
        _ => number(left).is_some() && number(left) == number(right),
    }
}

/// At each operator that stands outside quotes and brackets.
fn split<'e>(expression: &'e str, operator: &str) -> Vec<&'e str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_quoted = false;
    for (at, c) in expression.char_indices() {
        match c {
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted || at < start => {}
            '(' => depth += 1,
            ')' => depth -= 1,
            _ if depth == 0 && expression[at..].starts_with(operator) => {
                parts.push(&expression[start..at]);
                start = at + operator.len();
            }
            _ => {}
        }
    }
    parts.push(&expression[start..]);
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn conditions_are_decided_as_far_as_the_event_decides_them() {
        for (expression, expected) in [
            ("github.event_name == 'schedule'", Some(true)),
            ("github.event_name == 'push' || inputs.force", Some(false)),
            ("github.event.inputs.dry != 'true'", Some(true)),
            ("inputs.dry == false", Some(true)),
            ("github.event.inputs.dry == 'false'", Some(false)),
            ("!(github.event_name == 'a || b')", Some(true)),
            ("github.ref == 'main' && inputs.go", Some(false)),
            ("github.ref == 'main' || inputs.go", None),
            ("contains(github.event_name, 'sched')", None),
        ] {
            assert_eq!(super::truth(expression, 0), expected, "{expression}");
        }
    }
}
