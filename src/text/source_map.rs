//! The way back from text that a tool made to the text that somebody wrote.

use super::{Hole, Span};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// How text is written in the file that it comes from, which decides how a fix may change it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// A plain file, or the text of a template.
    None,
    /// A YAML scalar without quotes, or a bare word or number in another language.
    Bare,
    /// A YAML block or a here-document, where each line is indented.
    Block,
    Single,
    Double,
}

impl Quoting {
    /// `text` as it must be written here, unless that is in doubt.
    pub fn escape(self, text: &str) -> Option<String> {
        let has_markup = ["{{", "{%", "<%"].iter().any(|mark| text.contains(mark));
        match self {
            _ if has_markup => None,
            Quoting::None => Some(text.into()),
            _ if text.contains('\n') => None,
            Quoting::Bare => (!text.starts_with(['*', '@', '[', '"', '\''])
                && !text.contains(['#', ':', ',', '{']))
            .then(|| text.into()),
            Quoting::Block => (!text.contains('$')).then(|| text.into()),
            Quoting::Single => (!text.contains('\'') && !text.contains(r"\\")).then(|| text.into()),
            Quoting::Double => (!text.contains(['$', '`']) && !text.contains("#{"))
                .then(|| text.replace('\\', r"\\").replace('"', "\\\"")),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    /// The very bytes of this span.
    Written(Span, Quoting),
    /// The result of a calculation on what stands at these places.
    Computed(Arc<[Span]>),
    /// What a tool writes because this declaration says nothing else.
    Implied(Span),
    Hole(Arc<Hole>),
    /// A hole with a line to itself, which may stand for any number of lines at this column.
    Lines(Arc<Hole>, Option<u16>),
    /// Punctuation that a tool adds.
    Glue,
}

/// Whether text depends on a condition that is not known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Branch {
    #[default]
    Always,
    First,
    /// It replaces the first branch rather than adds to it.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Piece {
    pub end: u32,
    pub origin: Origin,
    /// The expression of a template that put it here.
    pub via: Option<Span>,
    pub branch: Branch,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SourceMap {
    pub(super) pieces: SmallVec<[Piece; 1]>,
    pub(super) has_holes: bool,
}

/// A place that somebody wrote, and the template expression that uses it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WrittenPlace {
    pub span: Span,
    pub via: Option<Span>,
}

/// Where a part of deployed text is spelt out.
pub struct Literal {
    pub span: Span,
    pub quoting: Quoting,
    /// The template expression that uses it.
    pub via: Option<Span>,
    /// The range of the deployed text that the whole literal fills.
    pub deployed: Range<usize>,
}

impl SourceMap {
    pub fn has_holes(&self) -> bool {
        self.has_holes
    }

    /// Each piece that overlaps `range`, cut to it. An empty piece counts if it lies within.
    pub(super) fn cut(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Piece)> + '_ {
        let low = range.start;
        let high = range.end;
        let (before, rest) = self.pieces.split_at(
            self.pieces
                .partition_point(|piece| (piece.end as usize) < low),
        );
        let mut next_start = before.last().map_or(0, |last| last.end as usize);
        let mut rest = rest.iter();
        std::iter::from_fn(move || {
            while next_start <= high {
                let piece = rest.next()?;
                let start = std::mem::replace(&mut next_start, piece.end as usize);
                let from = start.max(low);
                let to = next_start.min(high);
                let origin = match &piece.origin {
                    _ if from >= to && start != next_start => continue,
                    Origin::Written(span, quoting) => {
                        let offset = span.start as usize;
                        Origin::Written(
                            Span::new(span.file, offset + from - start..offset + to - start),
                            *quoting,
                        )
                    }
                    other => other.clone(),
                };
                return Some((
                    from..to,
                    Piece {
                        end: (to - low) as u32,
                        origin,
                        ..*piece
                    },
                ));
            }
            None
        })
    }

    pub fn slice(&self, range: Range<usize>) -> SourceMap {
        let pieces: SmallVec<[Piece; 1]> = self.cut(range).map(|(_, piece)| piece).collect();
        let has_holes = self.has_holes
            && pieces
                .iter()
                .any(|piece| matches!(piece.origin, Origin::Hole(_) | Origin::Lines(..)));
        SourceMap { pieces, has_holes }
    }

    pub fn origins(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Origin)> + '_ {
        self.cut(range).map(|(range, piece)| (range, piece.origin))
    }

    /// The places that the text of `range` was copied or worked out from.
    pub fn written_spans(&self, range: Range<usize>) -> impl Iterator<Item = Span> + '_ {
        self.origins(range).flat_map(|(_, origin)| match origin {
            Origin::Written(span, _) => vec![span],
            Origin::Computed(spans) => spans.to_vec(),
            _ => Vec::new(),
        })
    }

    pub fn holes_in(&self, range: Range<usize>) -> impl Iterator<Item = Arc<Hole>> + '_ {
        self.origins(range).filter_map(|(_, origin)| {
            if let Origin::Hole(hole) = origin {
                Some(hole)
            } else {
                None
            }
        })
    }

    /// Whether unknown lines within `range` may add a setting at this column.
    pub fn may_add(&self, range: Range<usize>, column: Option<usize>) -> bool {
        self.has_holes
            && self.origins(range).any(|(_, origin)| {
                matches!(origin, Origin::Lines(_, at) if at.is_none() || column.is_none() || at.map(usize::from) == column)
            })
    }

    pub fn branch(&self, range: Range<usize>) -> Branch {
        self.cut(range)
            .map(|(_, piece)| piece.branch)
            .max()
            .unwrap_or_default()
    }

    /// The written places that only one outcome of an unknown condition supplies.
    pub fn conditional_places(&self) -> impl Iterator<Item = (Span, Branch)> + '_ {
        self.pieces
            .iter()
            .filter(|piece| piece.branch != Branch::Always)
            .filter_map(|piece| match piece.origin {
                Origin::Written(span, _) => Some((span, piece.branch)),
                _ => None,
            })
    }

    /// Whether the text is the same however the unknown parts turn out.
    pub fn is_certain(&self, range: Range<usize>) -> bool {
        self.cut(range).all(|(_, piece)| {
            piece.branch == Branch::Always && !matches!(piece.origin, Origin::Lines(..))
        })
    }

    /// The places that supply the text of `range`, in its order. Blanks between them do not count.
    pub fn places(&self, text: &str, range: Range<usize>) -> Vec<WrittenPlace> {
        let mut places = Vec::<WrittenPlace>::new();
        for (range, piece) in self.cut(range) {
            let is_blank = text.get(range).is_some_and(|part| part.trim().is_empty());
            let spans = match &piece.origin {
                Origin::Written(span, _) if !is_blank => std::slice::from_ref(span),
                Origin::Computed(spans) if !is_blank => spans,
                Origin::Hole(hole) => hole.span.as_slice(),
                _ => &[],
            };
            for span in spans {
                match places.last_mut() {
                    // An escape splits one literal into pieces.
                    Some(last)
                        if last.span.file == span.file
                            && (last.span.end..last.span.end + 3).contains(&span.start) =>
                    {
                        last.span = last.span.to(*span)
                    }
                    _ => places.push(WrittenPlace {
                        span: *span,
                        via: piece.via,
                    }),
                }
            }
        }
        places
    }

    /// The one place to point at for `range`: its first written part, or else the nearest.
    pub fn place(&self, text: &str, range: Range<usize>) -> Option<WrittenPlace> {
        let implied = |range: Range<usize>| {
            self.origins(range).find_map(|(_, origin)| match origin {
                Origin::Implied(span) | Origin::Written(span, _) => {
                    Some(WrittenPlace { span, via: None })
                }
                _ => None,
            })
        };
        let before = range.start.saturating_sub(400)..range.start;
        let point = || {
            self.editable(range.clone()).map(|literal| WrittenPlace {
                span: literal.span,
                via: None,
            })
        };
        (self.places(text, range.clone()).first().copied())
            .or_else(point)
            .or_else(|| implied(range.clone()))
            .or_else(|| self.places(text, before).last().copied())
            .or_else(|| self.places(text, range.start..text.len()).first().copied())
            .or_else(|| implied(0..text.len()))
    }

    /// Where an edit of `range` must be made, if that lies within one literal.
    pub fn editable(&self, range: Range<usize>) -> Option<Literal> {
        let first = self
            .pieces
            .partition_point(|piece| (piece.end as usize) < range.end);
        // An insertion between two pieces belongs to the one that follows, or else to the one before.
        [first + 1, first].into_iter().find_map(|index| {
            let piece = self.pieces.get(index)?;
            let start = index
                .checked_sub(1)
                .map_or(0, |last| self.pieces[last].end as usize);
            let Origin::Written(span, quoting) = piece.origin else {
                return None;
            };
            let offset = span.start as usize + range.start.checked_sub(start)?;
            let span = Span::new(span.file, offset..offset + range.len());
            Some(Literal {
                span,
                quoting,
                via: piece.via,
                deployed: start..piece.end as usize,
            })
        })
    }

    pub fn files(&self) -> impl Iterator<Item = super::FileId> + '_ {
        self.pieces.iter().filter_map(|piece| {
            if let Origin::Written(span, _) = piece.origin {
                Some(span.file)
            } else {
                None
            }
        })
    }
}
