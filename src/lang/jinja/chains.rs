//! minijinja limits nesting, but each `elif` and each link of a chain such as `a ~ b | c` makes its tree one deeper.

use crate::lang::eval::SyntaxError;
use crate::text::budget::LONGEST_CHAIN;
use crate::text::{Traced, prose};

pub fn refuse_long_chains(source: &Traced) -> Result<(), SyntaxError> {
    let text = source.as_str();
    let mut open_branches = vec![0];
    let mut all_branches = 0;
    let mut done = 0;
    while let Some(start) = tag_start(text, done) {
        let closer = if text[start..].starts_with("{{") {
            "}}"
        } else {
            "%}"
        };
        let (length, links) = links_in_tag(&text[start + 2..], closer);
        done = start + 2 + length;
        let code = text[start + 2..done]
            .trim_start_matches(['-', '+'])
            .trim_start();
        match code.split(|c: char| !c.is_ascii_alphabetic()).next() {
            Some("if") => open_branches.push(0),
            Some("endif") => all_branches -= open_branches.pop().unwrap_or(0),
            Some("elif") if let Some(branches) = open_branches.last_mut() => {
                *branches += 1;
                all_branches += 1;
            }
            _ => {}
        }
        if links + all_branches > LONGEST_CHAIN {
            let message = format!(
                "it chains more than {} branches or operations",
                prose::number(LONGEST_CHAIN)
            );
            return Err(SyntaxError {
                span: source.span_of(start..start + 2),
                message,
            });
        }
    }
    Ok(())
}

fn tag_start(text: &str, from: usize) -> Option<usize> {
    let mut braces = text[from..].match_indices('{').map(|(at, _)| from + at);
    braces.find(|at| text[at + 1..].starts_with(['{', '%']))
}

/// The length of a tag's code, and the most operators that stand in it without a comma between them.
fn links_in_tag(code: &str, closer: &str) -> (usize, usize) {
    let mut quote = None;
    let mut enclosing = Vec::new();
    let mut links = 0;
    let mut most = 0;
    let mut previous = ' ';
    for (at, c) in code.char_indices() {
        match c {
            _ if quote == Some(c) && previous != '\\' => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(c),
            _ if enclosing.is_empty() && code[at..].starts_with(closer) => return (at, most),
            '(' | '[' | '{' => {
                links += 1;
                enclosing.push(links);
            }
            ')' | ']' | '}' => links = enclosing.pop().unwrap_or(links),
            ',' => links = enclosing.last().copied().unwrap_or(0),
            // A word such as `and` or `if` is an operator too.
            _ if c.is_ascii_punctuation() || (c.is_alphabetic() && !previous.is_alphanumeric()) => {
                links += 1
            }
            _ => {}
        }
        most = most.max(links);
        previous = if previous == '\\' { ' ' } else { c };
    }
    (code.len(), most)
}
