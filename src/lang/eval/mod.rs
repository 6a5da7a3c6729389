//! Partial evaluation for every template and configuration language. Each parser yields the one tree of `tree.rs`, each
//! `Language` gives its calls their meaning, and each deploy tool is a `Host` with variables and functions of its own.
//!
//! The result covers every real run: what cannot be worked out is a hole, and where a condition is not known, every
//! branch runs and their effects are merged.

mod branches;
mod calls;
mod conditions;
mod exits;
mod iteration;
mod language;
mod machine;
mod narrowing;
mod patterns;
mod run;
mod secrets;
mod switches;
mod tree;

pub use calls::Invocation;
pub use iteration::{Block, Round, Visited, fold, visit};
pub use language::{Arguments, BlockFunction, Builtin, Function, Language};
pub use machine::Machine;
pub use run::{apply, captured, eval, in_block, in_call, isolated};
pub use secrets::mark_hidden;
pub use switches::with_switches_flipped;
pub use tree::{
    Call, Callee, Case, Directive, Entry, Expr, Flow, IMPLICIT, Lambda, Node, Scoping, SyntaxError,
};

use super::Value;
use crate::text::{FileTree, Reason, Span};

/// Whether the code in hand runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Sure,
    Maybe,
    /// Maybe, and then in place of another branch.
    Instead,
    /// Not with these values. It is looked at for the jobs that other values would give.
    Skipped,
}

/// The deploy tool that runs the code.
pub trait Host {
    fn machine(&mut self) -> &mut Machine;

    /// Where secrets are marked.
    fn tree(&self) -> &FileTree;

    /// A variable that no frame holds.
    fn variable(&mut self, name: &str, span: Option<Span>) -> Value;

    /// `None` leaves the call to the language.
    fn call(&mut self, call: &Invocation) -> Option<Value>;

    /// Whether a call can be left out with its arguments, since nothing that is wanted depends on it.
    fn passes_over(&self, _call: &Call) -> bool {
        false
    }

    /// Whether a branch that does not run is to be tried anyway.
    fn explores(&mut self, _branch: &Expr) -> bool {
        false
    }

    /// Whether the text that a branch has written declares a job, which makes the branch's condition a switch.
    fn declares_job(&self, _written: &str) -> bool {
        false
    }
}

/// A hole in place of what a spent budget left undone.
fn spent(span: Option<Span>) -> Value {
    Value::unknown("", Reason::Limit, span)
}
