//! Limits on evaluation, so that no template can hang a run or exhaust its memory. `docs/limits.md` lists them.

use super::Traced;

const PIECES_PER_STEP: usize = 8;
const STEPS: usize = 1_000_000;
const BYTES: usize = 96 << 20;
const DEPTH: usize = 150;
/// The longest text and list that one expression may make.
pub const LONGEST_TEXT: usize = 8 << 20;
pub const LONGEST_LIST: usize = 100_000;
/// How deeply source text may nest.
pub const DEEPEST_SYNTAX: usize = 100;
/// How many branches or operations may follow each other, since each makes a syntax tree deeper.
pub const LONGEST_CHAIN: usize = 2_000;

#[derive(Debug, Default)]
pub struct Budget {
    steps: usize,
    bytes: usize,
    depth: usize,
    spent: Option<&'static str>,
}

impl Budget {
    /// For one of a few evaluations that run inside another one, on its stack.
    pub fn nested() -> Budget {
        Budget {
            depth: DEPTH - DEPTH / 5,
            ..Budget::default()
        }
    }

    /// False once anything is spent. Evaluation then unwinds, giving holes.
    pub fn step(&mut self) -> bool {
        self.steps(1)
    }

    pub fn steps(&mut self, count: usize) -> bool {
        self.steps += count;
        self.require(self.steps <= STEPS, "takes more than 1,000,000 steps")
    }

    pub fn text(&mut self, length: usize) -> bool {
        self.bytes = self.bytes.saturating_add(length);
        self.may_grow(length) && self.require(self.bytes <= BYTES, "makes more than 96 MiB of text")
    }

    /// Each piece of a text costs far more memory than its bytes, and doubling a short text doubles its pieces.
    pub fn copy(&mut self, text: &Traced) -> bool {
        self.text(text.len()) && self.steps(text.pieces() / PIECES_PER_STEP)
    }

    /// Whether a text that is being written may go on growing.
    pub fn may_grow(&mut self, length: usize) -> bool {
        self.require(length <= LONGEST_TEXT, "makes a text of more than 8 MiB")
    }

    pub fn fits(&mut self, length: usize) -> bool {
        self.require(length <= BYTES / 3, "writes more than 32 MiB")
    }

    pub fn list(&mut self, length: usize) -> bool {
        self.require(
            length <= LONGEST_LIST,
            "makes a list of more than 100,000 items",
        ) && self.steps(length / 8)
    }

    /// If this is true, `leave` must follow.
    pub fn enter(&mut self) -> bool {
        let may =
            self.require(self.depth < DEPTH, "nests more than 150 levels deep") && self.step();
        self.depth += usize::from(may);
        may
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    fn require(&mut self, holds: bool, otherwise: &'static str) -> bool {
        if !holds {
            self.spent.get_or_insert(otherwise);
        }
        self.spent.is_none()
    }

    /// Completes "evaluating it ...".
    pub fn spent(&self) -> Option<&'static str> {
        self.spent
    }
}
