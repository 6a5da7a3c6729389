//! Source lines with their spans underlined, drawn by ariadne.

use super::terminal::{self, clean, is_unprintable};
use crate::model::{Severity, Source, Span};
use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

/// ariadne never shortens a line, so longer ones are not drawn.
const LONGEST_LINE: usize = 400;

pub struct Card<'a> {
    pub severity: Severity,
    pub code: &'a str,
    pub message: &'a str,
    pub span: Span,
    /// In the same file.
    pub related: Vec<(Span, &'a str)>,
    pub help: Option<&'a str>,
    /// Plain lines below the drawing.
    pub notes: Vec<String>,
}

/// A printable copy of the lines that will be drawn. The others are left empty, so line numbers stay true.
pub struct Excerpt<'a> {
    source: &'a Source,
    copy: ariadne::Source<String>,
    /// By a line's start in the file: its start and length in the copy.
    lines: BTreeMap<u32, (usize, usize)>,
}

impl<'a> Excerpt<'a> {
    /// `blanked` gives a line without its secrets, and of the same length.
    pub fn new(
        source: &'a Source,
        spans: impl Iterator<Item = Span>,
        blanked: impl Fn(Span) -> Cow<'a, str>,
    ) -> Excerpt<'a> {
        let wanted = spans
            .map(|span| source.lines_around(span.before()))
            .filter(|line| line.range().len() <= LONGEST_LINE);
        let mut copy = String::new();
        let mut lines = BTreeMap::new();
        let mut done = 0;
        for line in std::collections::BTreeSet::from_iter(wanted) {
            let breaks =
                memchr::memchr_iter(b'\n', &source.text.as_bytes()[done..line.start as usize])
                    .count();
            copy.extend(std::iter::repeat_n('\n', breaks));
            lines.insert(line.start, (copy.len(), line.range().len()));
            let text = blanked(line);
            // Each stand-in has as many bytes as what it hides. The blank gives a span at the line's end its place.
            copy.extend(text.char_indices().map(|(at, c)| match c {
                '\r' if at + 1 == text.len() => ' ',
                c if is_unprintable(c) => ['?', '¿', '\u{fffd}'][c.len_utf8().min(3) - 1],
                c => c,
            }));
            copy.push(' ');
            done = line.end as usize;
        }
        Excerpt {
            source,
            copy: copy.into(),
            lines,
        }
    }

    /// The span's part of its first line, at least one character long.
    fn range(&self, span: Span) -> Option<Range<usize>> {
        let line = self.source.lines_around(span.before());
        let (origin, length) = *self.lines.get(&line.start)?;
        let within =
            |offset: u32| origin + (offset.saturating_sub(line.start) as usize).min(length);
        let start = within(span.start);
        let end = within(span.end);
        let end = end.max(start + self.copy.text().get(start..)?.chars().next()?.len_utf8());
        self.copy.text().get(start..end).map(|_| start..end)
    }

    /// False if the line cannot be drawn.
    pub fn draw(&self, out: &mut dyn Write, card: &Card, colored: bool) -> io::Result<bool> {
        let Some(range) = self.range(card.span) else {
            return Ok(false);
        };
        let path = clean(&self.source.path);
        let title = format!("{}[{}]", card.severity.name(), card.code);
        let color = [Color::Cyan, Color::Yellow, Color::Red][card.severity as usize];
        let mut report = Report::build(ReportKind::Custom(&title, color), (&*path, range.clone()))
            .with_config(
                Config::new()
                    .with_index_type(IndexType::Byte)
                    .with_color(colored),
            )
            .with_message(clean(card.message))
            .with_label(
                Label::new((&*path, range.clone()))
                    .with_message(card.help.map_or("here".into(), clean))
                    .with_color(color),
            );
        let related = card.related.iter().filter_map(|(span, text)| {
            Some((self.range(*span).filter(|other| *other != range)?, text))
        });
        report.add_labels(related.map(|(range, text)| {
            Label::new((&*path, range))
                .with_message(clean(text))
                .with_color(Color::Blue)
        }));
        report.finish().write((&*path, &self.copy), &mut *out)?;
        terminal::lines(out, "  ", &card.notes)?;
        Ok(true)
    }
}
