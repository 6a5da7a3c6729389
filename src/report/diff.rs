//! Changes as a unified diff.

use super::terminal::is_unprintable;
use crate::model::Source;
use std::io::{self, Write};
use std::time::Duration;

/// The lines of two short texts, each marked `-`, `+` or with a blank.
pub fn marked_lines<'t>(before: &'t str, after: &'t str) -> Vec<(char, &'t str)> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split('\n')));
    let operations = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
    let mark = |tag| match tag {
        similar::ChangeTag::Delete => '-',
        similar::ChangeTag::Insert => '+',
        similar::ChangeTag::Equal => ' ',
    };
    operations
        .iter()
        .flat_map(|operation| operation.iter_changes(&old, &new))
        .map(|change| (mark(change.tag()), change.value()))
        .collect()
}

/// With `exact`, every byte is kept for `patch`; otherwise nothing in a file can steer the terminal.
pub fn write(out: &mut dyn Write, before: &Source, after: &Source, exact: bool) -> io::Result<()> {
    let (old, new, path) = (before.stored_text(), after.stored_text(), header_path(&after.path));
    let (diff, mut bytes) =
        (similar::TextDiff::configure().timeout(Duration::from_secs(5)).diff_lines(old, new), Vec::new());
    diff.unified_diff().header(&path, &path).to_writer(&mut bytes)?;
    if exact {
        return out.write_all(&bytes);
    }
    for chunk in bytes.utf8_chunks() {
        let lines =
            chunk.valid().split_inclusive('\n').map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()));
        for (text, ending) in lines {
            write!(out, "{}{ending}", text.replace(|c| is_unprintable(c) && c != '\u{feff}', "\u{fffd}"))?;
        }
        out.write_all(chunk.invalid())?;
    }
    Ok(())
}

/// `patch` takes a name with blanks only up to a tab, and anything stranger only in quotes.
fn header_path(path: &str) -> String {
    let path = path.trim_start_matches("./");
    let octal = |c: char| String::from_iter(c.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
    let is_strange = |c: char| is_unprintable(c) || matches!(c, '\t' | '"' | '\\');
    match path.contains(is_strange) {
        true => {
            format!("\"{}\"", String::from_iter(path.chars().map(|c| if is_strange(c) { octal(c) } else { c.into() })))
        }
        false => format!("{path}{}", if path.contains(' ') { "\t" } else { "" }),
    }
}
