//! Users' text in Markdown, where nothing of it may become markup.

use super::code_and_prose;
use super::terminal::clean;
use std::io::{self, Write};

/// One more backtick than the longest run of them in `text`.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(at_least, usize::max),
    )
}

pub fn code(text: &str) -> String {
    let text = clean(text);
    let fence = fence(&text, 1);
    let pad = if text.contains('`') || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A sentence in which backticks mark code. Nothing else in it is markup.
pub fn sentence(text: &str) -> String {
    let escaped = |text: &str| {
        text.chars()
            .flat_map(|c| {
                "\\`*_[]<>&|~$"
                    .contains(c)
                    .then_some('\\')
                    .into_iter()
                    .chain([c])
            })
            .collect()
    };
    code_and_prose(&clean(text))
        .map(|(is_code, text)| if is_code { code(text) } else { escaped(text) })
        .collect()
}

pub fn block(
    out: &mut dyn Write,
    language: &str,
    lines: impl Iterator<Item = String>,
) -> io::Result<()> {
    let text: String = lines.map(|line| format!("{}\n", clean(&line))).collect();
    writeln!(out, "\n{0}{language}\n{text}{0}", fence(&text, 3))
}

#[cfg(test)]
mod tests {
    #[test]
    fn users_text_cannot_become_markup() {
        assert_eq!(super::code("a `b` <i>"), "`` a `b` <i> ``");
        assert_eq!(super::sentence("<b> [x](y) `*`"), r"\<b\> \[x\](y) `*`");
        assert_eq!(super::sentence("one ` <b>"), r"one \` \<b\>");
    }
}
