//! Partial evaluation for every template and configuration language. Each parser yields the one tree of `tree.rs`, and
//! each deploy tool supplies the variables and functions that are its own. Evaluation never fails: what cannot be
//! worked out is a hole.

mod collections;
mod iteration;
mod library;
mod namesakes;
mod narrowing;
mod numbers;
mod patterns;
mod run;
mod secrets;
mod text;
mod tree;

pub use collections::product;
pub use library::call as shared_function;
pub use namesakes::set_of;
pub use run::{apply, captured, eval, in_frame, isolated};
pub use secrets::mark_hidden;
pub use tree::{Call, Expr, Flow, Lambda, Node, SPLAT, SyntaxError};

use super::{Map, Value};
use crate::text::budget::Budget;
use crate::text::{FileTree, Span, Traced};
use foldhash::HashMap;
use std::sync::Arc;

/// The reason of a hole for a variable that nothing defines, which `default` may fill.
pub const UNDEFINED: &str = "nothing in the project sets it";
pub const FACT: &str = "it is a fact of the machine";
pub const RANDOM: &str = "it is drawn at random, or per host";
pub const ELSEWHERE: &str = "it is looked up outside the project";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    GoTemplate,
    Jinja,
    Hcl,
    Puppet,
    Ruby,
}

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

pub trait World {
    fn machine(&mut self) -> &mut Machine;

    /// Where secrets are marked.
    fn tree(&self) -> &FileTree;

    /// A variable that no frame holds.
    fn variable(&mut self, name: &str, span: Option<Span>) -> Value;

    /// `None` leaves the call to the shared library.
    fn call(&mut self, call: &Invocation) -> Option<Value>;

    /// Whether a call can be left out with its arguments, since nothing that is wanted depends on it.
    fn passes_over(&self, _call: &Call) -> bool {
        false
    }

    /// Whether a branch that does not run is worth a look.
    fn explores(&mut self, _branch: &Expr) -> bool {
        false
    }
}

/// A call with its arguments worked out.
pub struct Invocation<'e> {
    pub name: &'e str,
    /// A method's receiver comes first.
    pub arguments: Vec<Value>,
    pub named: Map,
    pub block: Option<&'e Lambda>,
    pub is_method: bool,
    pub span: Option<Span>,
}

impl Invocation<'_> {
    pub fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or_default()
    }

    /// An argument that may be given by name or by position.
    pub fn option(&self, name: &str, index: usize) -> Value {
        self.named.get(name).unwrap_or_else(|| self.argument(index))
    }

    pub fn unknown(&self, reason: &'static str) -> Value {
        Value::unknown(self.name, reason, self.span)
    }
}

struct Frame {
    variables: Map,
    /// The frames below it cannot be seen from it.
    is_closed: bool,
}

pub struct Machine {
    pub language: Language,
    pub budget: Budget,
    pub reach: Reach,
    /// An explored branch is taken in place of the one that would run, so that its text is written.
    pub takes_explored: bool,
    pub macros: HashMap<String, Arc<Lambda>>,
    /// The regular expressions that it has paid for.
    patterns: foldhash::HashSet<String>,
    frames: Vec<Frame>,
    out: Traced,
    jump: Option<(Flow, Value)>,
    /// While a branch may have to be undone: each assignment, with the value that it replaced.
    journals: Vec<Vec<(Map, String, Option<Value>)>>,
}

impl Machine {
    pub fn new(language: Language) -> Machine {
        let (budget, reach, macros, patterns, out, journals) = Default::default();
        let frames = vec![Frame {
            variables: Map::default(),
            is_closed: true,
        }];
        Machine {
            language,
            budget,
            reach,
            takes_explored: false,
            macros,
            patterns,
            frames,
            out,
            jump: None,
            journals,
        }
    }

    fn holder(&self, name: &str) -> Option<(&Map, Value)> {
        let first = self
            .frames
            .iter()
            .rposition(|frame| frame.is_closed)
            .unwrap_or(0);
        self.frames[first..]
            .iter()
            .rev()
            .find_map(|frame| Some((&frame.variables, frame.variables.get(name)?)))
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.holder(name).map(|(_, value)| value)
    }

    /// Unless `is_new`, a variable of an outer frame is changed there.
    pub fn assign(&mut self, name: &str, value: Value, is_new: bool) {
        let innermost = &self.frames[self.frames.len() - 1].variables;
        let variables = self
            .holder(name)
            .filter(|_| !is_new)
            .map_or(innermost, |(variables, _)| variables)
            .clone();
        self.store(&variables, name, value);
    }

    /// Changes a map in a way that an uncertain branch can undo.
    pub fn store(&mut self, map: &Map, name: &str, value: Value) {
        if let Some(journal) = self.journals.last_mut() {
            journal.push((map.clone(), name.into(), map.get(name)));
        }
        map.set(name, value);
    }

    /// Every variable that can be seen. Of two with one name, the later counts.
    pub fn visible(&self) -> Vec<(Arc<Traced>, Value)> {
        let first = self
            .frames
            .iter()
            .rposition(|frame| frame.is_closed)
            .unwrap_or(0);
        self.frames[first..]
            .iter()
            .flat_map(|frame| frame.variables.entries())
            .collect()
    }

    pub fn truth(&self, value: &Value) -> Option<bool> {
        if matches!(self.language, Language::Puppet | Language::Ruby) {
            value.is_set()
        } else {
            value.is_filled()
        }
    }

    /// As the language prints it.
    pub fn text(&self, value: &Value) -> Traced {
        match (self.language, value) {
            (Language::Jinja, Value::Bool(truth)) => {
                Traced::glue(if *truth { "True" } else { "False" })
            }
            (Language::GoTemplate, Value::List(items))
                if items.iter().all(|item| item.scalar().is_some()) =>
            {
                Traced::join(items.iter().filter_map(Value::scalar), &Traced::glue(" "))
                    .between("[", "]")
            }
            (Language::Hcl, Value::Null) => {
                Traced::hole(crate::text::Hole::new("null", UNDEFINED, None))
            }
            _ => value.text(),
        }
    }

    pub fn write(&mut self, text: &Traced, via: Option<Span>) {
        if self.budget.copy(text) && self.budget.fits(self.out.len()) {
            self.out.push_all(text, via, crate::text::Branch::Always);
        }
    }
}

/// A hole in place of what a spent budget left undone.
fn spent(span: Option<Span>) -> Value {
    Value::unknown("", "evaluating it exceeds a limit", span)
}
