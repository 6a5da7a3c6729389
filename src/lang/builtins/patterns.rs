//! Searching, splitting and replacing by regular expression.

use crate::lang::Value;
use crate::lang::eval::Machine;
use crate::text::Traced;
use regex_automata::util::captures::Captures;

#[derive(Clone, Copy)]
pub enum Occurrences {
    First,
    All,
}

impl Occurrences {
    fn most(self) -> usize {
        match self {
            Occurrences::First => 1,
            Occurrences::All => usize::MAX,
        }
    }
}

/// A pattern that matches just this text.
pub fn literally(text: &str) -> String {
    text.chars()
        .map(|c| format!("\\x{{{:x}}}", u32::from(c)))
        .collect()
}

/// For Ruby and Puppet, where `^` and `$` match at each line.
pub fn by_line(pattern: &str) -> String {
    format!("(?m){pattern}")
}

pub fn is_match(machine: &mut Machine, subject: &Value, pattern: &str) -> Option<bool> {
    Some(machine.regex(pattern)?.is_match(subject.as_str()?))
}

pub fn matches(
    machine: &mut Machine,
    text: &Traced,
    pattern: &str,
    which: Occurrences,
) -> Option<Vec<Captures>> {
    let regex = machine.regex(pattern)?;
    let mut all = Vec::new();
    for found in regex.captures_iter(text.as_str()).take(which.most()) {
        if !machine.budget.steps(found.group_len()) {
            return None;
        }
        all.push(found);
    }
    Some(all)
}

/// Null for one that took no part in the match. The whole match is group 0.
pub fn group(text: &Traced, found: &Captures, index: usize) -> Value {
    found
        .get_group(index)
        .map_or(Value::Null, |span| text.slice(span.range()).into())
}

/// The first match followed by its groups, or null.
pub fn first_match(machine: &mut Machine, subject: &Value, pattern: &str) -> Option<Value> {
    let text = subject.known_text()?;
    let Some(found) = matches(machine, text, pattern, Occurrences::First)?.pop() else {
        return Some(Value::Null);
    };
    Some(
        (0..found.group_len())
            .map(|index| group(text, &found, index))
            .collect(),
    )
}

/// Every part between matches. The languages differ where a pattern has groups or matches nothing at all.
pub fn split(machine: &mut Machine, subject: &Value, pattern: &str) -> Option<Vec<Traced>> {
    let text = subject.known_text()?;
    let mut parts = Vec::new();
    let mut from = 0;
    for found in matches(machine, text, pattern, Occurrences::All)? {
        let range = found.get_match()?.range();
        if range.is_empty() || found.group_len() > 1 {
            return None;
        }
        parts.push(text.slice(from..range.start));
        from = range.end;
    }
    parts.push(text.slice(from..text.len()));
    Some(parts)
}

/// Like `split`, without the empty parts at the end.
pub fn split_and_trim(machine: &mut Machine, subject: &Value, pattern: &str) -> Option<Value> {
    let mut parts = split(machine, subject, pattern)?;
    while parts.pop_if(|part| part.is_empty()).is_some() {}
    Some(parts.into_iter().map(Value::from).collect())
}

/// A replacement that writes a group as `\1`, in the form that `replace` takes.
pub fn with_dollar_groups(replacement: &str) -> Option<String> {
    let mut result = String::new();
    let mut characters = replacement.chars();
    while let Some(c) = characters.next() {
        match c {
            '$' => result.push_str("$$"),
            '\\' => match characters.next()? {
                '\\' => result.push('\\'),
                digit @ '1'..='9' => result.push_str(&format!("${{{digit}}}")),
                _ => return None,
            },
            _ => result.push(c),
        }
    }
    Some(result)
}

/// `new` writes a group as `$1` or `${1}`. A match inside a hole is left alone.
pub fn replace(
    machine: &mut Machine,
    subject: &Value,
    pattern: &str,
    new: &str,
    which: Occurrences,
) -> Option<Value> {
    let text = subject.scalar()?.forgetting_alternatives(|_| true);
    let mut result = Traced::default();
    let mut from = 0;
    for found in matches(machine, &text, pattern, which)? {
        let range = found.get_match()?.range();
        let filled = found.interpolate_string(text.as_str(), new);
        if !machine.budget.text(filled.len()) {
            return None;
        }
        match text.map().holes_in(range.clone()).next() {
            // It reaches beyond the hole, and would take known text with it.
            Some(hole) if range.len() > hole.label().len() => return None,
            Some(_) => continue,
            None => {}
        }
        result.push(&text.slice(from..range.start));
        result.push(&Traced::computed(&filled, [&text.slice(range.clone())]));
        from = range.end;
    }
    result.push(&text.slice(from..text.len()));
    Some(result.into())
}
