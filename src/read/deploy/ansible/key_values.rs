//! The arguments of a task on one line: `a=1 b="two words" c={{ d }}`.

use crate::lang::Map;
use crate::text::Traced;

/// A word without `=` is the `file` of an include.
pub fn parse(line: &Traced) -> Map {
    let arguments = Map::default();
    for word in words(line.as_str()) {
        let (key, value) = match word.split_once('=') {
            Some(pair) if !word.starts_with('{') => pair,
            _ => ("file", word),
        };
        arguments.set(key, unescaped(&line.part(unquoted(value))).into());
    }
    arguments
}

/// Blanks in quotes or in Jinja's braces part no words.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut quote = None;
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ if depth > 0 => {}
            '"' | '\'' if !text[..at].ends_with('\\') && quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c))
            }
            ' ' | '\t' | '\n' if quote.is_none() => {
                words.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

fn unquoted(value: &str) -> &str {
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(value)
}

/// Ansible decodes these before it evaluates any Jinja. Any other backslash stays, as in `\%`.
fn unescaped(value: &Traced) -> Traced {
    let parts = value.as_str().split(r"\\").map(|part| {
        let escapes = [("\\\"", "\""), (r"\'", "'"), (r"\n", "\n"), (r"\t", "\t")];
        escapes
            .iter()
            .fold(value.part(part), |text, (escape, plain)| {
                text.replace(escape, &Traced::glue(plain))
            })
    });
    Traced::join(&Vec::from_iter(parts), &Traced::glue("\\"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_and_decoded_as_ansible_does() {
        let arguments = parse(&Traced::glue(
            r#"a=1 b="two \"words\"" c={{ d | e('\\.') }} f=\%"#,
        ));
        let values = Vec::from_iter(
            arguments
                .values()
                .iter()
                .map(|value| value.text().into_parts().0),
        );
        assert_eq!(values, ["1", r#"two "words""#, r"{{ d | e('\.') }}", r"\%"]);
    }
}
