//! Text that is safe to show, colours and tables.

use crate::model::Severity;
use clap::builder::styling::{AnsiColor, Style};
use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::OnceLock;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The columns of the terminal that the report goes to, if it goes to one.
pub static SCREEN_WIDTH: OnceLock<usize> = OnceLock::new();
const GAP: usize = 2;
const NARROWEST: usize = 6;
/// Elsewhere than on a terminal, a longer cell stays whole and pushes the rest of its row along.
const WIDEST_PADDED: usize = 60;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn style_of(severity: Severity) -> Style {
    [AnsiColor::Cyan, AnsiColor::Yellow, AnsiColor::Red][severity as usize]
        .on_default()
        .bold()
}

/// Characters that steer a terminal, break a line, reorder text or cannot be seen.
pub fn is_unprintable(c: char) -> bool {
    let reorders = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_invisible = matches!(
        c,
        '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    );
    (c.is_control() && c != '\t') || reorders || is_invisible
}

/// Users' text on one line, with what is unprintable spelled as an escape.
pub fn clean(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unprintable(c) {
                c.escape_default().collect()
            } else {
                String::from(c)
            }
        })
        .collect::<String>()
        .into()
}

pub fn is_narrower_than(columns: usize) -> bool {
    SCREEN_WIDTH.get().is_some_and(|width| *width < columns)
}

pub fn heading(out: &mut dyn Write, title: &str) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{}{BOLD:#}", clean(title))
}

/// Aligned columns. An empty `header` is left out.
pub fn table(
    out: &mut dyn Write,
    indent: &str,
    header: &[&str],
    rows: &[Vec<String>],
) -> io::Result<()> {
    table_with(out, indent, header, rows, |_, _| Ok(()))
}

/// `after` may add lines below each row.
pub fn table_with(
    out: &mut dyn Write,
    indent: &str,
    header: &[&str],
    rows: &[Vec<String>],
    after: impl Fn(&mut dyn Write, usize) -> io::Result<()>,
) -> io::Result<()> {
    let room = SCREEN_WIDTH
        .get()
        .map(|width| width.saturating_sub(indent.len()));
    let widths = column_widths(header, rows, room);
    let line = |cells: &mut dyn Iterator<Item = &str>| {
        let columns = cells.zip(&widths).filter(|(_, width)| **width > 0);
        let padded = columns.map(|(cell, width)| {
            let cell = clean(cell).replace('\t', " ");
            let cell = if room.is_some() {
                fitted(cell, *width)
            } else {
                cell
            };
            format!(
                "{cell}{}",
                " ".repeat(width.saturating_sub(cell.width()) + GAP)
            )
        });
        padded.collect::<String>().trim_end().to_owned()
    };
    if !header.is_empty() {
        writeln!(
            out,
            "{indent}{DIM}{}{DIM:#}",
            line(&mut header.iter().copied())
        )?;
    }
    rows.iter().enumerate().try_for_each(|(index, row)| {
        writeln!(out, "{indent}{}", line(&mut row.iter().map(String::as_str)))?;
        after(out, index)
    })
}

/// A column in which every cell is empty has none. With limited room, the widest give way first.
fn column_widths(header: &[&str], rows: &[Vec<String>], room: Option<usize>) -> Vec<usize> {
    let mut widths = vec![0; header.len()];
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = clean(cell).width().max(*width);
        }
    }
    for (width, title) in widths.iter_mut().zip(header) {
        if *width > 0 || rows.is_empty() {
            *width = title.len().max(*width);
        }
    }
    // The first column says which row it is, so it gives way last.
    let first = room.map_or(0, |room| room / 3);
    let capped = |most: usize| {
        let cap = move |column: usize| if column == 0 { most.max(first) } else { most };
        widths
            .iter()
            .enumerate()
            .map(move |(column, width)| cap(column).min(*width))
    };
    let total = |most: usize| {
        let columns = capped(most).filter(|width| *width > 0);
        columns
            .map(|width| width + GAP)
            .sum::<usize>()
            .saturating_sub(GAP)
    };
    let most = match room {
        Some(room) => (NARROWEST..=room)
            .rev()
            .find(|most| total(*most) <= room)
            .unwrap_or(NARROWEST),
        None => WIDEST_PADDED,
    };
    capped(most).collect()
}

/// A path keeps its end, and anything else its beginning.
fn fitted(cell: String, width: usize) -> String {
    if cell.width() <= width {
        return cell;
    }
    let mut left = width - 1;
    let fits = |c: &char| {
        left.checked_sub(c.width().unwrap_or(0))
            .map(|rest| left = rest)
            .is_some()
    };
    if cell.contains('/') && !cell.contains(' ') {
        let end = Vec::from_iter(cell.chars().rev().take_while(fits));
        return std::iter::once('…').chain(end.into_iter().rev()).collect();
    }
    cell.chars().take_while(fits).chain(['…']).collect()
}

pub fn lines(
    out: &mut dyn Write,
    indent: &str,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    lines
        .into_iter()
        .try_for_each(|line| writeln!(out, "{indent}{}", clean(line.as_ref())))
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_and_overrides_are_spelled_out() {
        assert_eq!(
            super::clean("a\x1b]0;x\x07\u{202e}\tb\n"),
            "a\\u{1b}]0;x\\u{7}\\u{202e}\tb\\n"
        );
    }
}
