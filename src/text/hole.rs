//! What stands in for something that the files do not show.

use super::{Branch, Origin, Span, Traced};
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

const MOST_WORDS_IN_NAME: usize = 6;
const LONGEST_NAME: usize = 32;
/// With more variants than this, a text keeps its holes.
const MOST_VARIANTS: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Hole {
    /// The variable or function whose value is not known.
    pub name: String,
    pub reason: Reason,
    pub span: Option<Span>,
    /// If there are any, it is one of these.
    pub alternatives: Vec<Traced>,
}

/// Its text completes "it is not known because ...".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Unset,
    MaybeUnset,
    Fact,
    Random,
    Elsewhere,
    Condition,
    NotModelled,
    Limit,
    /// It is the content of a file that no scheduler reads. The hole's span is in that file.
    NotRendered,
    /// One that is only ever shown.
    Other(&'static str),
}

impl Reason {
    /// Whether a template's default takes its place.
    pub fn is_unset(self) -> bool {
        matches!(self, Reason::Unset | Reason::MaybeUnset)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Reason::Unset => "nothing in the project sets it",
            Reason::MaybeUnset => "it is set only under a condition",
            Reason::Fact => "it is a fact of the machine",
            Reason::Random => "it is drawn at random, or per host",
            Reason::Elsewhere => "it is looked up outside the project",
            Reason::Condition => "it depends on a condition that the files do not settle",
            Reason::NotModelled => "cronlint does not evaluate this construct",
            Reason::Limit => "evaluating it exceeds a limit",
            Reason::NotRendered => "it is the content of another file",
            Reason::Other(text) => text,
        })
    }
}

impl Hole {
    pub fn new(name: &str, reason: Reason, span: Option<Span>) -> Arc<Hole> {
        Hole::one_of(Vec::new(), name, reason, span)
    }

    pub fn one_of(
        alternatives: Vec<Traced>,
        name: &str,
        reason: Reason,
        span: Option<Span>,
    ) -> Arc<Hole> {
        let words = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let mut name = Vec::from_iter(words.take(MOST_WORDS_IN_NAME)).join(".");
        name.truncate(LONGEST_NAME);
        Arc::new(Hole {
            name,
            reason,
            span,
            alternatives,
        })
    }

    /// For something that follows from this hole, but is not one of its alternatives.
    pub fn consequence(self: &Arc<Hole>) -> Arc<Hole> {
        if self.alternatives.is_empty() {
            return self.clone();
        }
        Hole::new(&self.name, self.reason, self.span)
    }

    /// For a value that must exist for the tool to get this far, so that no default replaces it.
    pub fn supplied(self: &Arc<Hole>) -> Arc<Hole> {
        if !self.reason.is_unset() {
            return self.consequence();
        }
        Hole::new(&self.name, Reason::Elsewhere, self.span)
    }

    pub fn part(&self, key: &str) -> Arc<Hole> {
        Hole::new(&format!("{}.{key}", self.name), self.reason, self.span)
    }

    /// One word that people see in the hole's place. Only the map says that it is a hole.
    pub fn label(&self) -> String {
        format!(
            "‹{}›",
            if self.name.is_empty() {
                "…"
            } else {
                &self.name
            }
        )
    }
}

impl Traced {
    /// For a test of the text's shape, to which a hole is one harmless word.
    pub fn with_holes_as(&self, word: &str) -> Cow<'_, str> {
        if !self.has_hole() {
            return self.as_str().into();
        }
        let piece = |(range, origin)| {
            if matches!(origin, Origin::Hole(_)) {
                word
            } else {
                &self.as_str()[range]
            }
        };
        self.map()
            .origins(0..self.len())
            .map(piece)
            .collect::<String>()
            .into()
    }

    /// What follows the last hole.
    pub fn known_end(&self) -> &str {
        let holes = self
            .map()
            .origins(0..self.len())
            .filter(|(_, origin)| matches!(origin, Origin::Hole(_)));
        &self.as_str()[holes.last().map_or(0, |(range, _)| range.end)..]
    }

    /// For a change that may affect the alternatives of its holes, which then no longer hold.
    pub fn forgetting_alternatives(&self, is_affected: impl Fn(&str) -> bool) -> Cow<'_, Traced> {
        let is_stale = |hole: &Hole| {
            hole.alternatives
                .iter()
                .any(|text| is_affected(text.as_str()))
        };
        if !self.has_hole()
            || !self
                .map()
                .holes_in(0..self.len())
                .any(|hole| is_stale(&hole))
        {
            return Cow::Borrowed(self);
        }
        let mut map = self.map().clone();
        for piece in &mut map.pieces {
            if let Origin::Hole(hole) = &mut piece.origin
                && is_stale(hole)
            {
                *hole = hole.consequence();
            }
        }
        Cow::Owned(Traced::from_parts(self.as_str(), map))
    }

    /// The text with each choice for the holes in `range` that have alternatives. `None` if there is no choice, or
    /// too much.
    pub fn variants(&self, range: Range<usize>) -> Option<Vec<Traced>> {
        if !self.has_hole() {
            return None;
        }
        let mut variants = vec![Traced::default()];
        let mut done = 0;
        for (place, origin) in self.map().origins(range) {
            let Origin::Hole(hole) = origin else { continue };
            if hole.alternatives.is_empty() {
                continue;
            }
            if variants.len() * hole.alternatives.len() > MOST_VARIANTS {
                return None;
            }
            let between = self.slice(done..place.start);
            let extended = |start: &Traced, choice| {
                Traced::join([start, &between, choice], &Traced::default())
            };
            variants = variants
                .iter()
                .flat_map(|start| {
                    hole.alternatives
                        .iter()
                        .map(|choice| extended(start, choice))
                })
                .collect();
            done = place.end;
        }
        if done == 0 {
            return None;
        }
        for variant in &mut variants {
            variant.push_part(self, done..self.len(), None, Branch::Always);
        }
        Some(variants)
    }
}
