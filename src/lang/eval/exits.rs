//! `return`, `break` and `continue`, which some paths may have taken and others not.

use super::Flow;
use crate::lang::Value;
use crate::text::Hole;
use std::sync::Arc;

/// The jumps that have been made, and have not yet reached their loop or function.
#[derive(Default)]
pub(super) struct Exits {
    pub taken: Vec<(Flow, Value)>,
    /// No path goes on.
    pub is_certain: bool,
    /// The condition that the last uncertain one depends on.
    pub condition: Option<Arc<Hole>>,
}

/// How many jumps there were when a piece of code began.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl Exits {
    pub fn jump(&mut self, flow: Flow, value: Value) {
        self.taken.push((flow, value));
        self.is_certain = true;
    }

    pub fn mark(&self) -> Mark {
        Mark(self.taken.len())
    }

    /// Why code may not be reached, if some path has left since the mark.
    pub fn doubt_since(&self, mark: Mark) -> Option<Arc<Hole>> {
        if self.taken.len() == mark.0 {
            return None;
        }
        Some(
            self.condition
                .clone()
                .unwrap_or_else(|| Value::Null.why_unknown()),
        )
    }

    /// Ends the jumps of one kind since the mark. The result is their values, with that of the code's end if any path
    /// got there.
    pub fn catch(&mut self, flow: Flow, mark: Mark, at_the_end: Value) -> Value {
        let caught = Vec::from_iter(self.taken.extract_if(mark.0.., |(own, _)| *own == flow));
        if caught.is_empty() {
            return at_the_end;
        }
        let reaches_the_end = !std::mem::take(&mut self.is_certain);
        let values = caught.into_iter().map(|(_, value)| value);
        Value::either(values.chain(reaches_the_end.then_some(at_the_end)))
    }
}
