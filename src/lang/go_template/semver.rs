//! `semverCompare`, by which charts choose their API versions.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};

/// Takes a range and a version.
pub fn compare(_: &mut Machine, given: Arguments) -> Option<Value> {
    let version = numbers(given.str(1)?);
    if version.is_empty() {
        return None;
    }
    let mut range = given.str(0)?.to_owned();
    for loose in ["= ", "> ", "< "] {
        range = range.replace(loose, loose.trim_end());
    }
    let answers = range
        .split("||")
        .map(|terms| meets_all(&version, terms))
        .collect::<Option<Vec<_>>>()?;
    Some(answers.contains(&true).into())
}

/// Up to a wildcard or a suffix.
fn numbers(version: &str) -> Vec<u64> {
    let release = version
        .trim_start_matches('v')
        .split(['-', '+'])
        .next()
        .unwrap_or_default();
    release
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect()
}

fn meets_all(version: &[u64], terms: &str) -> Option<bool> {
    let terms = match terms.split_once(" - ") {
        Some((low, high)) => format!(">={} <={high}", low.trim()),
        None => terms.into(),
    };
    let mut terms = terms.split([' ', ',']).filter(|term| !term.is_empty());
    terms.try_fold(true, |all, term| Some(all && meets(version, term)?))
}

fn meets(version: &[u64], term: &str) -> Option<bool> {
    let (operator, bound) =
        term.split_at(term.find(|c: char| c.is_ascii_alphanumeric() || c == '*')?);
    let bound = numbers(bound);
    let order = version
        .iter()
        .chain(std::iter::repeat(&0))
        .take(bound.len())
        .cmp(&bound);
    let agrees_in = |count: usize| {
        version
            .iter()
            .zip(&bound)
            .take(count)
            .all(|(own, other)| own == other)
    };
    Some(match operator {
        ">=" => order.is_ge(),
        ">" => order.is_gt(),
        "<=" => order.is_le(),
        "<" => order.is_lt(),
        "!=" => order.is_ne(),
        "^" => order.is_ge() && agrees_in(if bound.first() == Some(&0) { 2 } else { 1 }),
        "~" => order.is_ge() && agrees_in(2),
        "" | "=" => order.is_eq(),
        _ => return None,
    })
}
