//! From an edit of the text that a scheduler reads to an edit of the file that somebody wrote.

use crate::model::{Edit, Source, Span};
use crate::text::{FileTree, Quoting};

/// `None` unless the edit lies within one literal, and can be spelt in its language.
pub fn in_written_files(tree: &FileTree, edit: &Edit) -> Option<Edit> {
    let deployed = tree.source(edit.span.file);
    let Some(map) = &deployed.map else {
        return Some(edit.clone());
    };
    let literal = map.editable(edit.span.range())?;
    let is_prefix =
        edit.span.range().is_empty() && literal.deployed.start == edit.span.range().start;
    if is_prefix && let Some(expression) = literal.via {
        // What goes in front of a value belongs in the template, and is no part of that value.
        let tag = tag_around(tree.source(expression.file), expression)?;
        return spelt(tree, tag.before(), Quoting::None, &edit.text);
    }
    let ends_in_word = deployed.text[literal.deployed.end..]
        .starts_with(|c: char| c == '/' || c.is_alphanumeric());
    if is_prefix && ends_in_word && !deployed.text[literal.deployed.clone()].contains(' ') {
        // The literal is a directory or another part of a word, and would no longer be one.
        return None;
    }
    spelt(tree, literal.span, literal.quoting, &edit.text)
}

fn tag_around(source: &Source, expression: Span) -> Option<Span> {
    let line = source.lines_around(expression.before());
    let until = source.text.ceil_char_boundary(expression.range().start + 2);
    let before = source.text.get(line.range().start..until)?;
    let opener = ["{{", "<%=", "${"]
        .iter()
        .filter_map(|mark| before.rfind(mark))
        .max()?;
    Some(Span {
        start: line.start + opener as u32,
        ..expression
    })
}

fn spelt(tree: &FileTree, span: Span, quoting: Quoting, text: &str) -> Option<Edit> {
    let is_new_line = span.range().is_empty()
        && text
            .split_once('\n')
            .is_some_and(|(_, rest)| !rest.is_empty() && rest.trim().is_empty());
    if !is_new_line {
        return Some(Edit {
            span,
            text: quoting.escape(text)?,
        });
    }
    // A new key in front of another one takes the indentation that the other has where it was written.
    let source = tree.source(span.file);
    let indent = source.slice(Span {
        end: span.start,
        ..source.lines_around(span)
    });
    if !indent.trim().is_empty() || !matches!(quoting, Quoting::None | Quoting::Bare) {
        return None;
    }
    Some(Edit {
        span,
        text: format!("{}{}{indent}", text.trim_end(), source.newline()),
    })
}
