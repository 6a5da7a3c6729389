//! What the shell makes of a word or a here-document, and what `echo` and `printf` print.

use super::Setup;
use crate::lang::Value;
use crate::text::budget::Budget;
use crate::text::secrets::is_secret_name;
use crate::text::{Quoting, Reason, Traced};

const AT_RUN_TIME: Reason = Reason::Other("the script works it out when it runs");

/// The length of what begins with `opener` and ends with its matching `closer`.
fn enclosed(text: &str, opener: u8, closer: u8) -> usize {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(byte == opener) - i32::from(byte == closer);
        depth == 0
    };
    text.bytes()
        .position(closes)
        .map_or(text.len(), |at| at + 1)
}

impl Setup<'_, '_> {
    /// In a here-document, quotes are ordinary characters.
    pub fn expand(&mut self, word: &Traced, is_document: bool) -> Traced {
        let text = word.as_str();
        let mut expanded = Traced::default();
        let mut quote = is_document.then_some('\n');
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            let rest = &text[at..];
            let quoting = if quote == Some('\'') {
                Quoting::Single
            } else if quote == Some('"') {
                Quoting::Double
            } else {
                Quoting::Block
            };
            let is_escaped =
                |next: char| quote.is_none() || "$`\\\n".contains(next) || Some(next) == quote;
            at += match (c, rest[c.len_utf8()..].chars().next()) {
                ('\'' | '"', _) if quote.is_none() || quote == Some(c) => {
                    quote = quote.xor(Some(c));
                    1
                }
                ('\\', Some(next)) if quote != Some('\'') && is_escaped(next) => {
                    expanded.push(
                        &word
                            .slice(at + 1..at + 1 + if next == '\n' { 0 } else { next.len_utf8() })
                            .quoted_as(quoting),
                    );
                    1 + next.len_utf8()
                }
                ('$' | '`', Some(next))
                    if quote != Some('\'')
                        && (c == '`' || next.is_ascii_alphanumeric() || "_{(@".contains(next)) =>
                {
                    let (length, value) = self
                        .printed_document(word, rest)
                        .unwrap_or_else(|| self.substitute(word, rest));
                    if !self.budget.copy(&value)
                        || !self.budget.may_grow(expanded.len() + value.len())
                    {
                        return Value::unknown("", Reason::Limit, word.span()).text();
                    }
                    expanded.push(&self.marks_of(&word.slice(at..at + length)));
                    expanded.push(&value);
                    length
                }
                _ => {
                    let plain = rest
                        .char_indices()
                        .skip(1)
                        .find(|(_, c)| "'\"\\$`".contains(*c))
                        .map_or(rest.len(), |(at, _)| at);
                    expanded.push(&word.slice(at..at + plain).quoted_as(quoting));
                    plain
                }
            };
        }
        expanded
    }

    /// `$(cat <<EOF ...)` at the start of `rest`, which is how scripts put several lines into a variable.
    fn printed_document(&mut self, word: &Traced, rest: &str) -> Option<(usize, Traced)> {
        let redirection = rest
            .strip_prefix("$(")?
            .trim_start()
            .strip_prefix("cat")?
            .trim_start();
        let (first_line, _) = redirection.strip_prefix("<<")?.split_once('\n')?;
        let delimiter = first_line.trim_matches([' ', '-', '\'', '"']);
        let end = rest.find(&format!("\n{delimiter}\n"))? + delimiter.len() + 2;
        let after = rest[end..].trim_start().strip_prefix(')')?;
        let printed = self.printed_by(&word.part(&rest[2..end]))?;
        Some((
            rest.len() - after.len(),
            printed.part(printed.as_str().trim_end_matches('\n')),
        ))
    }

    /// How long the substitution at the start of `rest` is, and its value.
    fn substitute(&mut self, word: &Traced, rest: &str) -> (usize, Traced) {
        let name_length = |text: &str| {
            text.bytes()
                .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
                .count()
        };
        let (length, inner) = match rest.as_bytes()[..2] {
            [b'`', _] => (rest[1..].find('`').map_or(rest.len(), |at| at + 2), ""),
            [_, b'('] => (1 + enclosed(&rest[1..], b'(', b')'), ""),
            [_, b'{'] => Some(1 + enclosed(&rest[1..], b'{', b'}'))
                .map(|length| (length, rest[2..length].trim_end_matches('}')))
                .unwrap_or_default(),
            _ => Some(1 + name_length(&rest[1..]).max(1))
                .map(|length| (length, &rest[1..length]))
                .unwrap_or_default(),
        };
        let (name, operation) = inner.split_at(name_length(inner));
        let default = operation
            .trim_start_matches(':')
            .strip_prefix(['-', '='])
            .filter(|default| !default.contains(['$', '`']));
        let value = match (self.variables.get(name), default) {
            (Some(value), _) if operation.is_empty() || default.is_some() => value.clone(),
            (None, Some(default)) if !default.is_empty() => self.expand(&word.part(default), false),
            _ => Value::unknown(
                &rest[..length],
                AT_RUN_TIME,
                word.part(&rest[..length]).span(),
            )
            .text(),
        };
        if is_secret_name(name) {
            self.drafts.project.tree.mark_secret(&value);
        }
        (length, value)
    }
}

fn unescaped(text: &Traced) -> Traced {
    let parts = text.as_str().split(r"\\").map(|part| {
        text.part(part)
            .replace(r"\n", &Traced::glue("\n"))
            .replace(r"\t", &Traced::glue("\t"))
    });
    Traced::join(&Vec::from_iter(parts), &Traced::glue(r"\"))
}

/// dash's `echo` knows no `-e` and prints it.
pub fn echo(arguments: &[Traced], is_dash: bool) -> Traced {
    let is_option = |word: &&Traced| {
        word.as_str() == "-n" || (!is_dash && matches!(word.as_str(), "-e" | "-ne" | "-en"))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let ends_line = options.iter().all(|option| !option.as_str().contains('n'));
    unescaped(&Traced::join(words, &Traced::glue(" ")))
        .between("", if ends_line { "\n" } else { "" })
}

pub fn printf(arguments: &[Traced], budget: &mut Budget) -> Option<Traced> {
    let (format, values) = arguments.split_first()?;
    let format = unescaped(format);
    let mut values = values.iter().peekable();
    let mut printed = Traced::default();
    loop {
        let mut rest = format.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            printed.push(&format.part(before));
            match after.as_bytes().first()? {
                b'%' => printed.push(&format.part(&after[..1])),
                b's' | b'd' | b'b' => values
                    .next()
                    .into_iter()
                    .for_each(|value| printed.push(value)),
                _ => return None,
            }
            rest = &after[1..];
        }
        printed.push(&format.part(rest));
        if !budget.copy(&format) || !budget.may_grow(printed.len()) {
            return None;
        }
        // The format is used again for as long as it takes arguments and some are left.
        if values.peek().is_none() || !format.as_str().replace("%%", "").contains('%') {
            return Some(printed);
        }
    }
}
