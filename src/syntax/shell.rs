//! Splits a shell command into words, operators and redirections. It does not validate compound commands.

use chumsky::prelude::*;
use std::borrow::Cow;

/// Commands that nest deeper or are longer are not tokenized.
pub const DEEPEST: usize = 64;
pub const LONGEST: usize = 128 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    Operator(&'a str),
    Redirect(&'a str),
    Comment(&'a str),
}

/// The tokens, and the rest of the text from a word that never closes. `None` past the limits.
pub fn tokens(text: &str) -> Option<(Vec<Token<'_>>, &str)> {
    if exceeds_limits(text) {
        return None;
    }
    let mut tokens = Vec::with_capacity(8);
    // Most of a command is plain words and lone operators between blanks, and those need no parser.
    for (range, piece) in super::cron::columns(text, super::cron::is_blank) {
        let token = match piece {
            "&&" | "||" | "|" | ";" => Token::Operator(piece),
            ">" | ">>" | "2>" => Token::Redirect(piece),
            "2>&1" => {
                tokens.push(Token::Redirect(&piece[..3]));
                Token::Word(&piece[3..])
            }
            _ if piece.bytes().all(is_plain) => Token::Word(piece),
            _ => {
                let (others, rest) = parser().parse(&text[range.start..]).into_output()?;
                tokens.extend(others);
                return Some((tokens, rest));
            }
        };
        tokens.push(token);
    }
    Some((tokens, &text[text.len()..]))
}

fn is_plain(byte: u8) -> bool {
    !matches!(byte, b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' | b'\'' | b'"' | b'\\' | b'$' | b'`' | b'#')
}

pub fn exceeds_limits(text: &str) -> bool {
    // Counting every opening bracket is crude, but a bracket in quotes cannot hide depth from it.
    let depth = text.bytes().scan((0usize, 0usize), |(open, total), byte| {
        match byte {
            b'(' | b'{' => (*open, *total) = (*open + 1, *total + 1),
            b')' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        Some((*open).max(*total / 8))
    });
    text.len() > LONGEST || (text.len() > DEEPEST && { depth }.any(|depth| depth > DEEPEST))
}

fn parser<'a>() -> impl Parser<'a, &'a str, (Vec<Token<'a>>, &'a str)> {
    let but = |stop: fn(&char) -> bool| any().filter(move |c: &char| !stop(c)).ignored();
    let escape = just('\\').then(any().or_not()).ignored();
    let single = but(|c| *c == '\'').repeated().delimited_by(just('\''), just('\''));
    let ansi = escape.or(but(|c| *c == '\'')).repeated().delimited_by(just("$'"), just('\''));
    let backtick = escape.or(but(|c| *c == '`')).repeated().delimited_by(just('`'), just('`'));
    // No branch falls back to plain text, so an unclosed substitution fails in linear time.
    let dollar = just('$').then(one_of("({").not()).ignored();
    let expansion = recursive(|expansion| {
        let double =
            choice((but(|c| matches!(c, '"' | '\\' | '$' | '`')), escape, backtick, dollar, expansion.clone()));
        let quoted =
            choice((escape, single, backtick, dollar, expansion, double.repeated().delimited_by(just('"'), just('"'))));
        let braces = but(|c| matches!(c, '}' | '"' | '\\' | '$' | '`'))
            .or(quoted.clone())
            .repeated()
            .delimited_by(just('{'), just('}'));
        let parentheses = recursive(|parentheses| {
            let inner = choice((but(|c| matches!(c, '(' | ')' | '\'' | '"' | '\\' | '$' | '`')), quoted, parentheses));
            inner.repeated().delimited_by(just('('), just(')'))
        });
        just('$').ignore_then(parentheses.or(braces))
    });
    let double = choice((but(|c| matches!(c, '"' | '\\' | '$' | '`')), escape, backtick, dollar, expansion.clone()));
    let ends_word = |c: &char| matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')');
    let plain = any()
        .filter(move |c: &char| !ends_word(c) && !matches!(c, '\'' | '"' | '\\' | '$' | '`'))
        .repeated()
        .at_least(1);
    let boundary = any().filter(ends_word).ignored().or(end()).rewind();
    let special = choice((
        single,
        double.repeated().delimited_by(just('"'), just('"')),
        escape,
        backtick,
        ansi,
        dollar,
        expansion,
    ));
    let word = plain
        .or(boundary.not().ignore_then(special))
        .repeated()
        .at_least(1)
        .to_slice()
        .then_ignore(boundary)
        .map(Token::Word);
    let arrows = choice((
        just("<<<"),
        just("<<-"),
        just("<<"),
        just(">>"),
        just(">&"),
        just("<&"),
        just(">|"),
        just("<>"),
        just(">"),
        just("<"),
    ));
    let descriptor = any().filter(|c: &char| c.is_ascii_digit() || *c == '&').or_not();
    let redirect = descriptor.then(one_of("<>").rewind()).then(arrows).to_slice().map(Token::Redirect);
    let pair = choice((just("&&"), just("||"), just(";;"), just("|&"))).ignored();
    let operator = pair.or(one_of(";&|()\n").ignored()).to_slice().map(Token::Operator);
    let comment = just('#').then(but(|c| *c == '\n').repeated()).to_slice().map(Token::Comment);
    let blank = any().filter(|c: &char| matches!(c, ' ' | '\t')).ignored().or(just("\\\n").ignored()).repeated();
    let token = choice((comment, redirect, word, operator)).then_ignore(blank);
    blank.ignore_then(token.repeated().collect()).then(any().repeated().to_slice())
}

/// Each character of a word, and whether quoting protects it. The quotes themselves are left out.
pub fn characters(word: &str) -> impl Iterator<Item = (char, Option<char>)> + '_ {
    let (mut characters, mut quote) = (word.chars().peekable(), None);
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
    if word.bytes().any(|byte| matches!(byte, b'\'' | b'"' | b'\\')) {
        characters(word).map(|(c, _)| c).collect()
    } else {
        word.into()
    }
}

/// The word with protected characters blanked. With `expanding`, double quotes do not protect.
pub fn exposed(word: &str, expanding: bool) -> String {
    characters(word)
        .map(|(c, quote)| if quote.is_none() || (expanding && quote == Some('"')) { c } else { ' ' })
        .collect()
}

pub fn is_assignment(word: &str) -> bool {
    let name = word.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    name > 0 && word.as_bytes().get(name) == Some(&b'=')
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::self_tests::seeded(2_000))]

        #[test]
        fn the_shortcut_agrees_with_the_parser(text in r#"( | |a|2|&&|\||;|>|>>|2>&1|#|'|"|\$\(|\)|\\|\n){0,10}"#) {
            prop_assert_eq!(tokens(&text), parser().parse(&text).into_output());
        }
    }
}
