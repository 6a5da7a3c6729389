//! The text between the `<% %>` tags of ERB and EPP.

use super::cursor::Cursor;
use super::eval::Expr;
use crate::text::Traced;

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Erb,
    /// Its `-%>` also takes the blanks before the line break.
    Epp,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    /// `<%=`
    Printing,
    Code,
}

pub fn sees_end_of_tag(cursor: &Cursor) -> bool {
    cursor.sees("%>") || cursor.sees("-%>")
}

/// Reads from the start of a template or the end of a tag into the next tag.
pub fn text(cursor: &mut Cursor, markup: Markup) -> (Expr, Tag) {
    let mut text = Traced::default();
    loop {
        leave_tag(cursor, markup);
        let start = cursor.at;
        cursor.skip_to("<%");
        let part = &cursor.text[start..cursor.at];
        let kept = if cursor.sees("<%-") {
            part.trim_end_matches([' ', '\t'])
        } else {
            part
        };
        text.push(&cursor.source.slice(start..start + kept.len()));
        if cursor.eat("<%%") {
            text.push_glue("<%");
        } else if cursor.eat("<%#") {
            cursor.skip_to("%>");
            cursor.at -= usize::from(cursor.text[..cursor.at].ends_with('-') && !cursor.is_done());
        } else if cursor.eat("<%=") {
            return (Expr::literal_text(text), Tag::Printing);
        } else {
            cursor.eat_any(&["<%-", "<%"]);
            return (Expr::literal_text(text), Tag::Code);
        }
    }
}

fn leave_tag(cursor: &mut Cursor, markup: Markup) {
    if cursor.eat("-%>") {
        if markup == Markup::Epp {
            cursor.take_while(|byte| byte == b' ' || byte == b'\t');
        }
        cursor.eat_any(&["\n", "\r\n"]);
    } else if cursor.at > 0 {
        cursor.eat("%>");
    }
}
