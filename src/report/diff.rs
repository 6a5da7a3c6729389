//! Changes as a unified diff.

use super::terminal::is_unprintable;
use crate::model::Source;
use std::io::{self, Write};
use std::ops::Range;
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

fn unified(path: &str, old: &[u8], new: &[u8]) -> io::Result<Vec<u8>> {
    let path = header_path(path);
    let diff = similar::TextDiff::configure()
        .timeout(Duration::from_secs(5))
        .diff_lines(old, new);
    let mut bytes = Vec::new();
    diff.unified_diff()
        .header(&path, &path)
        .to_writer(&mut bytes)?;
    Ok(bytes)
}

/// Every byte is kept, for `patch`.
pub fn exact(out: &mut dyn Write, before: &Source, after: &Source) -> io::Result<()> {
    out.write_all(&unified(
        &after.path,
        before.stored_text(),
        after.stored_text(),
    )?)
}

#[derive(Clone, Copy)]
pub struct Side<'s> {
    pub source: &'s Source,
    pub secrets: &'s [Range<usize>],
}

impl Side<'_> {
    fn blanked(self) -> Vec<u8> {
        let mut bytes = self.source.stored_text().to_vec();
        for at in self.secrets.iter().cloned().flatten() {
            if bytes[at] != b'\n' {
                bytes[at] = b'*';
            }
        }
        bytes
    }
}

/// Nothing in a file can steer the terminal, and no secret shows. Says whether one would have.
pub fn shown(out: &mut dyn Write, before: Side, after: Side) -> io::Result<bool> {
    let path = &after.source.path;
    let bytes = unified(path, &before.blanked(), &after.blanked())?;
    for chunk in bytes.utf8_chunks() {
        let lines = chunk
            .valid()
            .split_inclusive('\n')
            .map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()));
        for (text, ending) in lines {
            write!(
                out,
                "{}{ending}",
                text.replace(|c| is_unprintable(c) && c != '\u{feff}', "\u{fffd}")
            )?;
        }
        out.write_all(chunk.invalid())?;
    }
    Ok(!before.secrets.is_empty()
        && bytes
            != unified(
                path,
                before.source.stored_text(),
                after.source.stored_text(),
            )?)
}

/// `patch` takes a name with blanks only up to a tab, and anything stranger only in quotes.
fn header_path(path: &str) -> String {
    let path = path.trim_start_matches("./");
    let octal =
        |c: char| String::from_iter(c.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
    let is_strange = |c: char| is_unprintable(c) || matches!(c, '\t' | '"' | '\\');
    if path.contains(is_strange) {
        format!(
            "\"{}\"",
            String::from_iter(path.chars().map(|c| if is_strange(c) {
                octal(c)
            } else {
                c.into()
            }))
        )
    } else {
        format!("{path}{}", if path.contains(' ') { "\t" } else { "" })
    }
}
