//! Lines and columns of spans.

use crate::model::{FileId, Span};
use crate::text::FileTree;
use serde::Serialize;
use std::cell::{Cell, RefCell};
use std::fmt;

/// Lines and columns start at 1, and columns count characters.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Location<'a> {
    pub path: &'a str,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

pub struct Positions<'a> {
    tree: &'a FileTree,
    line_starts: RefCell<foldhash::HashMap<FileId, Vec<u32>>>,
    /// The last answer. Minified JSON has all its findings in one line, which must not be counted anew for each.
    last: Cell<((FileId, usize), usize, usize)>,
}

impl<'a> Positions<'a> {
    pub fn new(tree: &'a FileTree) -> Positions<'a> {
        Positions {
            tree,
            line_starts: RefCell::default(),
            last: Cell::default(),
        }
    }

    fn line_and_column(&self, file: FileId, offset: u32) -> (usize, usize) {
        let bytes = self.tree.source(file).text.as_bytes();
        let find_starts = || {
            std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1))
                .collect()
        };
        let mut known = self.line_starts.borrow_mut();
        let starts = known.entry(file).or_insert_with(find_starts);
        let line = starts.partition_point(|start| *start <= offset);
        let start = starts[line - 1] as usize;
        let offset = (offset as usize).min(bytes.len());
        let characters = |from: usize, to: usize| {
            bytes[from..to]
                .iter()
                .filter(|byte| **byte & 0xc0 != 0x80)
                .count()
        };
        let before = match self.last.get() {
            (place, at, before) if place == (file, line) && at <= offset => {
                before + characters(at, offset)
            }
            (place, at, before) if place == (file, line) => before - characters(offset, at),
            _ => characters(start, offset),
        };
        self.last.set(((file, line), offset, before));
        (line, before + 1)
    }

    pub fn locate(&self, span: Span) -> Location<'a> {
        let span = self.tree.outer(span);
        let (line, column) = self.line_and_column(span.file, span.start);
        let (end_line, end_column) = self.line_and_column(span.file, span.end.max(span.start));
        Location {
            path: &self.tree.source(span.file).path,
            line,
            column,
            end_line,
            end_column,
        }
    }
}
