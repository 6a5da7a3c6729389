//! The text between the `<% %>` tags of ERB and EPP.

use super::cursor::Cursor;
use super::eval::Expr;
use crate::text::Traced;

pub fn sees_end_of_tag(cursor: &Cursor) -> bool {
    cursor.sees("%>") || cursor.sees("-%>")
}

/// Reads from the start of a template or the end of a tag into the next tag, and says whether that one prints.
pub fn text(cursor: &mut Cursor) -> (Expr, bool) {
    let mut text = Traced::default();
    loop {
        if cursor.eat("-%>") {
            let _ = cursor.eat("\n") || cursor.eat("\r\n");
        } else if cursor.at > 0 {
            cursor.eat("%>");
        }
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
        } else {
            let prints = cursor.eat("<%=");
            let _ = prints || cursor.eat("<%-") || cursor.eat("<%");
            return (Expr::literal_text(text), prints);
        }
    }
}
