//! Which characters of a word the shell takes literally.

use std::borrow::Cow;

/// Each character of a word, and whether quoting protects it. The quotes themselves are left out.
pub fn characters(word: &str) -> impl Iterator<Item = (char, Option<char>)> + '_ {
    let mut characters = word.chars().peekable();
    let mut quote = None;
    std::iter::from_fn(move || {
        loop {
            match (characters.next()?, quote) {
                (c, Some(open)) if c == open => quote = None,
                (c @ ('\'' | '"'), None) => quote = Some(c),
                ('\\', None) => return Some((characters.next().unwrap_or('\\'), Some('\\'))),
                ('\\', Some('"')) if characters.peek().is_some_and(|c| "\"\\$`".contains(*c)) => {
                    return Some((characters.next()?, Some('\\')));
                }
                (c, _) => return Some((c, quote)),
            }
        }
    })
}

pub fn unquoted(word: &str) -> Cow<'_, str> {
    if word
        .bytes()
        .any(|byte| matches!(byte, b'\'' | b'"' | b'\\'))
    {
        characters(word).map(|(c, _)| c).collect()
    } else {
        word.into()
    }
}

/// The word with protected characters blanked. With `expanding`, double quotes do not protect.
pub fn exposed(word: &str, expanding: bool) -> String {
    characters(word)
        .map(|(c, quote)| {
            if quote.is_none() || (expanding && quote == Some('"')) {
                c
            } else {
                ' '
            }
        })
        .collect()
}

pub fn is_assignment(word: &str) -> bool {
    let name = word
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count();
    name > 0 && word.as_bytes().get(name) == Some(&b'=')
}
