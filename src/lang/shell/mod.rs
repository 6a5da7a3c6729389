//! Shell commands and scripts as a tree. One grammar reads both dash and bash, and notes what only bash accepts.

mod grammar;
mod parser;
mod quoting;
mod simple;
mod words;

pub use quoting::{characters, exposed, is_assignment, unquoted};

use crate::text::{Span, Text};
use std::borrow::Cow;

/// Commands that nest deeper or are longer are not parsed.
pub const DEEPEST: usize = 64;
pub const LONGEST: usize = 128 * 1024;

/// Everything in it but the commands, which callers take over.
#[derive(Debug, Clone, Default)]
pub struct Syntax<'a> {
    pub blocks: Vec<Block<'a>>,
    pub parameters: Vec<Parameter<'a>>,
    /// Names that `for` loops and `${NAME:=...}` set.
    pub bound: Vec<&'a str>,
    pub bashisms: Vec<(Text<'a>, Bashism)>,
    /// Parsing ends at the first.
    pub error: Option<(Text<'a>, Slip)>,
    pub comment: Option<Text<'a>>,
}

#[derive(Debug, Default)]
pub struct Script<'a> {
    /// In the order of the text. Each leads to its place in the tree through `within`.
    pub commands: Vec<Simple<'a>>,
    /// Those inside `$(...)` and backticks.
    pub substituted: Vec<Simple<'a>>,
    pub syntax: Syntax<'a>,
}

#[derive(Debug, Clone, Default)]
pub struct Simple<'a> {
    pub words: Vec<Word<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    /// The operator that follows it.
    pub then: Option<Text<'a>>,
    pub within: Option<usize>,
    pub negated: bool,
}

/// A compound command, or one part of it.
#[derive(Debug, Clone)]
pub struct Block<'a> {
    pub kind: BlockKind<'a>,
    pub within: Option<usize>,
    pub redirects: Vec<Redirect<'a>>,
    pub then: Option<Text<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind<'a> {
    /// What `if`, `elif`, `while` or `until` tests.
    Condition,
    /// What follows `then`, or a pattern of `case`.
    Branch,
    Else,
    Loop,
    /// Braces or parentheses.
    Group,
    Function(&'a str),
    Substitution,
}

#[derive(Debug, Clone, Copy)]
pub struct Word<'a> {
    pub text: Text<'a>,
    /// An item of an argument list, in which quotes are ordinary characters.
    pub exact: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Redirect<'a> {
    /// With its descriptor, as in `2>>`.
    pub operator: Text<'a>,
    pub target: Word<'a>,
    /// The body of a here-document.
    pub document: Option<Text<'a>>,
}

/// A use of `$NAME` or `${NAME...}`.
#[derive(Debug, Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub text: Text<'a>,
    /// It says what to do if the variable is not set.
    pub has_fallback: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slip {
    UnclosedQuote,
    /// With the word or bracket that is missing.
    Unclosed(&'static str),
    NoTarget,
    NoCommand,
    Unexpected,
    /// Longer than `LONGEST` or deeper than `DEEPEST`.
    PastLimits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bashism {
    RedirectBoth,
    DuplicateToFile,
    HereString,
    ProcessSubstitution,
    PipeBoth,
    /// With whether it holds parentheses, which dash cannot even parse.
    DoubleBrackets(bool),
    Arithmetic,
    Array,
    FunctionKeyword,
    /// `time` in front of a compound command.
    TimeKeyword,
    FunctionName,
    CountingLoop,
    Fallthrough,
    EditedParameter,
    Braces,
    EscapedString,
}

/// A job's command or script. Rules compare its parts with each other, so its length is limited.
pub fn parse(text: Text<'_>) -> Script<'_> {
    if text.value.len() <= LONGEST {
        return parse_any_length(text);
    }
    let syntax = Syntax {
        error: Some((text, Slip::PastLimits)),
        ..Syntax::default()
    };
    Script {
        syntax,
        ..Script::default()
    }
}

pub fn parse_any_length(text: Text<'_>) -> Script<'_> {
    parser::Parser::new(text).script()
}

impl<'a> Syntax<'a> {
    /// The blocks around a command, innermost first.
    pub fn around(&self, within: Option<usize>) -> impl Iterator<Item = &Block<'a>> {
        std::iter::successors(within.map(|index| &self.blocks[index]), |block| {
            Some(&self.blocks[block.within?])
        })
    }

    /// Whether what lies here may never be reached.
    pub fn is_conditional(&self, within: Option<usize>) -> bool {
        self.around(within)
            .any(|block| !matches!(block.kind, BlockKind::Group | BlockKind::Substitution))
    }

    pub fn defines(&self, function: &str) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block.kind, BlockKind::Function(name) if name == function))
    }
}

impl<'a> Word<'a> {
    pub fn raw(&self) -> &'a str {
        self.text.value
    }

    pub fn span(&self) -> Span {
        self.text.span
    }

    /// The last part of a path.
    pub fn name(&self) -> &'a str {
        let raw = self.raw();
        raw[raw
            .bytes()
            .rposition(|byte| byte == b'/')
            .map_or(0, |at| at + 1)..]
            .trim_matches(['"', '\''])
    }

    /// The word with its quoting removed.
    pub fn value(&self) -> Cow<'a, str> {
        if self.exact {
            self.raw().into()
        } else {
            unquoted(self.raw())
        }
    }

    /// The value, unless the shell or a template will change it.
    pub fn literal(&self) -> Option<Cow<'a, str>> {
        let expands = self
            .raw()
            .bytes()
            .any(|byte| matches!(byte, b'$' | b'`' | b'*' | b'?' | b'~' | b'%' | b'{'));
        (!expands && !self.text.has_hole()).then(|| self.value())
    }

    /// The name and the value, if it is an assignment.
    pub fn assignment(&self) -> Option<(&'a str, Text<'a>)> {
        if !is_assignment(self.raw()) {
            return None;
        }
        let (name, value) = self.raw().split_once('=')?;
        Some((name, self.text.part(value)))
    }
}
