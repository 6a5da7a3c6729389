//! Text that knows where each part of it came from.

use super::source_map::Piece;
use super::{Branch, Hole, Origin, Quoting, SourceMap, Span, range_in};
use compact_str::CompactString;
use std::ops::Range;
use std::sync::Arc;

/// A calculation remembers this many of its inputs.
const MOST_INPUTS: usize = 256;

/// Most are a name or a word with one origin, and those take no allocation.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Traced {
    text: CompactString,
    map: SourceMap,
}

impl Traced {
    pub fn of(text: &str, origin: Origin) -> Traced {
        let mut traced = Traced::default();
        traced.push_as(text, origin);
        traced
    }

    pub fn written(text: &str, start: Span, quoting: Quoting) -> Traced {
        Traced::of(
            text,
            Origin::Written(
                Span {
                    end: start.start + text.len() as u32,
                    ..start
                },
                quoting,
            ),
        )
    }

    pub fn glue(text: &str) -> Traced {
        Traced::of(text, Origin::Glue)
    }

    pub fn hole(hole: Arc<Hole>) -> Traced {
        Traced::of(&hole.label(), Origin::Hole(hole))
    }

    /// The result of a calculation on `inputs`.
    pub fn computed<'t>(text: &str, inputs: impl IntoIterator<Item = &'t Traced>) -> Traced {
        let mut spans = Vec::new();
        for span in inputs.into_iter().flat_map(Traced::spans) {
            if spans.len() < MOST_INPUTS && !spans.contains(&span) {
                spans.push(span);
            }
        }
        Traced::of(
            text,
            if spans.is_empty() {
                Origin::Glue
            } else {
                Origin::Computed(spans.into())
            },
        )
    }

    pub fn from_parts(text: &str, map: SourceMap) -> Traced {
        Traced {
            text: text.into(),
            map,
        }
    }

    pub fn into_parts(self) -> (String, SourceMap) {
        (self.text.into_string(), self.map)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn pieces(&self) -> usize {
        self.map.pieces.len()
    }

    pub fn map(&self) -> &SourceMap {
        &self.map
    }

    pub fn has_hole(&self) -> bool {
        self.map.has_holes
    }

    pub fn first_hole(&self) -> Option<Arc<Hole>> {
        self.map
            .has_holes
            .then(|| self.map.holes_in(0..self.len()).next())
            .flatten()
    }

    fn spans(&self) -> impl Iterator<Item = Span> {
        self.map
            .places(&self.text, 0..self.len())
            .into_iter()
            .map(|place| place.span)
    }

    /// The parts that a template's expressions put into it.
    pub fn filled_in(&self) -> impl Iterator<Item = Traced> + '_ {
        let pieces = self
            .map
            .cut(0..self.len())
            .filter(|(_, piece)| piece.via.is_some());
        pieces.map(|(range, _)| self.slice(range))
    }

    /// Where it begins in what somebody wrote.
    pub fn span(&self) -> Option<Span> {
        self.span_of(0..self.len())
    }

    pub fn span_of(&self, range: Range<usize>) -> Option<Span> {
        if let Some(literal) = self.map.editable(range.clone()) {
            return Some(literal.span);
        }
        self.map.place(&self.text, range).map(|place| place.span)
    }

    fn push_piece(&mut self, piece: Piece) {
        self.map.has_holes |= matches!(piece.origin, Origin::Hole(_) | Origin::Lines(..));
        if let Some(last) = self
            .map
            .pieces
            .last_mut()
            .filter(|last| (last.via, last.branch) == (piece.via, piece.branch))
        {
            match (&mut last.origin, &piece.origin) {
                (Origin::Glue, Origin::Glue) => return last.end = piece.end,
                (Origin::Written(span, quoting), Origin::Written(next, same))
                    if span.after() == next.before() && quoting == same =>
                {
                    return (span.end, last.end) = (next.end, piece.end);
                }
                _ => {}
            }
        }
        self.map.pieces.push(piece);
    }

    pub fn push_as(&mut self, text: &str, origin: Origin) {
        if !text.is_empty() || matches!(origin, Origin::Lines(..) | Origin::Written(..)) {
            self.text.push_str(text);
            self.push_piece(Piece {
                end: self.text.len() as u32,
                origin,
                via: None,
                branch: Branch::Always,
            });
        }
    }

    pub fn push_glue(&mut self, text: &str) {
        self.push_as(text, Origin::Glue);
    }

    pub fn push(&mut self, other: &Traced) {
        self.push_all(other, None, Branch::Always);
    }

    /// Like `push_part` for the whole of `other`, which needs no cutting.
    pub fn push_all(&mut self, other: &Traced, via: Option<Span>, branch: Branch) {
        self.append(&other.text, other.map.pieces.iter().cloned(), via, branch);
    }

    /// Appends part of `other`, as the template expression at `via` or a branch of a condition does.
    pub fn push_part(
        &mut self,
        other: &Traced,
        range: Range<usize>,
        via: Option<Span>,
        branch: Branch,
    ) {
        if let Some(text) = other.text.get(range.clone()) {
            self.append(
                text,
                other.map.cut(range).map(|(_, piece)| piece),
                via,
                branch,
            );
        }
    }

    fn append(
        &mut self,
        text: &str,
        pieces: impl Iterator<Item = Piece>,
        via: Option<Span>,
        branch: Branch,
    ) {
        let offset = self.text.len() as u32;
        self.text.push_str(text);
        for piece in pieces {
            let is_template_text = matches!(piece.origin, Origin::Written(_, Quoting::None));
            let via = if is_template_text {
                piece.via
            } else {
                piece.via.or(via)
            };
            self.push_piece(Piece {
                end: offset + piece.end,
                via,
                branch: piece.branch.max(branch),
                ..piece
            });
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Traced {
        match self.text.get(range.clone()) {
            Some(text) => Traced {
                text: text.into(),
                map: self.map.slice(range),
            },
            None => Traced::default(),
        }
    }

    /// `part` must be a slice of the text.
    pub fn part(&self, part: &str) -> Traced {
        self.slice(range_in(&self.text, part))
    }

    /// Its characters from one position up to another. A negative position counts from the end.
    pub fn characters(&self, from: f64, to: f64) -> Traced {
        let count = self.as_str().chars().count() as f64;
        let offset = |at: f64| {
            let mut offsets = self.as_str().char_indices().map(|(offset, _)| offset);
            offsets
                .nth(if at < 0.0 { at + count } else { at } as usize)
                .unwrap_or(self.len())
        };
        self.slice(offset(from)..offset(to))
    }

    pub fn trim(&self) -> Traced {
        self.part(self.text.trim())
    }

    pub fn quoted_as(mut self, quoting: Quoting) -> Traced {
        for piece in &mut self.map.pieces {
            if let Origin::Written(_, old @ Quoting::None) = &mut piece.origin {
                *old = quoting;
            }
        }
        self
    }

    pub fn join<'t>(parts: impl IntoIterator<Item = &'t Traced>, separator: &Traced) -> Traced {
        let mut joined = Traced::default();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                joined.push(separator);
            }
            joined.push(part);
        }
        joined
    }

    pub fn between(&self, before: &str, after: &str) -> Traced {
        Traced::join(
            [&Traced::glue(before), self, &Traced::glue(after)],
            &Traced::default(),
        )
    }

    /// A hole's label is no part of the text, so nothing in it is replaced.
    pub fn replace(&self, old: &str, new: &Traced) -> Traced {
        if old.is_empty() {
            return self.clone();
        }
        let text = self.forgetting_alternatives(|alternative| alternative.contains(old));
        let mut replaced = Traced::default();
        let mut from = 0;
        for (at, _) in text.text.match_indices(old) {
            if text.has_hole() && text.map.holes_in(at..at + old.len()).next().is_some() {
                continue;
            }
            replaced.push_part(&text, from..at, None, Branch::Always);
            replaced.push(new);
            from = at + old.len();
        }
        replaced.push_part(&text, from..text.len(), None, Branch::Always);
        replaced
    }

    /// Changes each known piece by itself, as a change of case does.
    pub fn map_known(&self, change: impl Fn(&str) -> String) -> Traced {
        let text = self.forgetting_alternatives(|alternative| change(alternative) != alternative);
        let mut changed = Traced::default();
        for (range, origin) in text.map.origins(0..text.len()) {
            let part = text.slice(range);
            let new = change(part.as_str());
            if new == part.as_str() || matches!(origin, Origin::Hole(_)) {
                changed.push(&part);
            } else {
                changed.push(&Traced::computed(&new, [&part]));
            }
        }
        changed
    }

    /// `value`, which is this text with its quotes, escapes and indentation taken out.
    pub fn decoded_as(&self, value: &str) -> Traced {
        /// How far an escape or an indentation can reach.
        const REACH: usize = 200;
        if let Some(at) = find_near_start(&self.text, value) {
            return self.slice(at..at + value.len());
        }
        let mut decoded = Traced::default();
        let mut rest = value;
        let mut at = 0;
        while let Some(first) = rest.chars().next() {
            let line = rest.split_inclusive('\n').next().unwrap_or(rest);
            let ahead = &self.text[at..self.text.floor_char_boundary(at + line.len() + REACH)];
            let found = find_near_start(ahead, line).or_else(|| {
                ahead
                    .find(first)
                    .filter(|skip| !first.is_whitespace() || *skip == 0)
            });
            let length = match found {
                Some(skip) => {
                    at += skip;
                    let same = self.text[at..]
                        .bytes()
                        .zip(line.bytes())
                        .take_while(|(a, b)| a == b)
                        .count();
                    let same = line.floor_char_boundary(same);
                    decoded.push_part(self, at..at + same, None, Branch::Always);
                    at += same;
                    same
                }
                None => {
                    decoded.push_glue(&rest[..first.len_utf8()]);
                    first.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        decoded
    }

    /// Marks each hole that has a line to itself as standing for whole lines, and blanks it.
    pub fn with_lone_holes_as_lines(self) -> Traced {
        if !self.has_hole() {
            return self;
        }
        let mut settled = Traced::default();
        let mut from = 0;
        for (range, origin) in self.map.origins(0..self.len()) {
            let Origin::Hole(hole) = origin else { continue };
            let before = self.text[..range.start].trim_end_matches([' ', '\t']);
            let after = self.text[range.end..].trim_start_matches([' ', '\t', '\r']);
            if (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with('\n'))
            {
                settled.push_part(&self, from..range.start, None, Branch::Always);
                let column = u16::try_from(range.start - before.len())
                    .ok()
                    .filter(|column| *column > 0);
                settled.push_as("", Origin::Lines(hole, column));
                from = range.end;
            }
        }
        settled.push_part(&self, from..self.len(), None, Branch::Always);
        settled
    }
}

/// Like `find`. Most often only a margin or a quote stands before the text, which is not worth setting up a search for.
pub(super) fn find_near_start(text: &str, wanted: &str) -> Option<usize> {
    let margin = |text: &str| text.len() - text.trim_start_matches([' ', '"', '\'']).len();
    let at = margin(text).saturating_sub(margin(wanted));
    if text[at..].starts_with(wanted) {
        return Some(at);
    }
    // An indented block differs from its value at the first line break, and a search for a few bytes is quick.
    let around = |at: usize| {
        &wanted[wanted.floor_char_boundary(at.saturating_sub(8))..wanted.ceil_char_boundary(at + 8)]
    };
    let may_match =
        memchr::memchr(b'\n', wanted.as_bytes()).is_none_or(|at| text.contains(around(at)));
    if may_match { text.find(wanted) } else { None }
}
