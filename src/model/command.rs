//! A job's command, as programs with their wrappers, arguments and redirections.

use super::{Span, Text};
use crate::schedule::daemon::Shell;
use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Launch {
    Shell(Shell),
    /// The scheduler starts the program itself.
    Direct,
}

#[derive(Debug, Clone)]
pub struct Command<'a> {
    pub text: Text<'a>,
    pub launch: Launch,
    /// It is the script that another command hands to `sh -c`.
    pub nested: bool,
    pub calls: Vec<Call<'a>>,
    /// From the word in which a quote or substitution opens and never closes.
    pub unclosed: Option<Text<'a>>,
    pub comment: Option<Text<'a>>,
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
    pub target: Option<Word<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Lock,
    Timeout,
    Jitter,
    Monitor,
    /// `cronlint run`, whose options say what it does.
    Runner,
    Other,
}

#[derive(Debug, Clone)]
pub struct Wrapper {
    pub role: Role,
    /// The wrapper's own words within the call, its name first.
    pub words: std::ops::Range<usize>,
}

/// One simple command.
#[derive(Debug, Clone, Default)]
pub struct Call<'a> {
    pub words: Vec<Word<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    pub wrappers: Vec<Wrapper>,
    /// The index of the program that does the work, behind keywords, assignments and wrappers.
    pub program: usize,
    /// That program's name without its directory; empty if there is none.
    pub name: &'a str,
    /// The operator that ends the call.
    pub then: Option<Text<'a>>,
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
        raw[raw.bytes().rposition(|byte| byte == b'/').map_or(0, |at| at + 1)..].trim_matches(['"', '\''])
    }

    /// The word with its quoting removed.
    pub fn value(&self) -> Cow<'a, str> {
        if self.exact { self.raw().into() } else { crate::syntax::shell::unquoted(self.raw()) }
    }

    /// The value, unless the shell or a template will change it.
    pub fn literal(&self) -> Option<Cow<'a, str>> {
        let expands = self.raw().bytes().any(|byte| matches!(byte, b'$' | b'`' | b'*' | b'?' | b'~' | b'%' | b'{'));
        (!expands && !self.text.has_hole()).then(|| self.value())
    }
}

impl<'a> Call<'a> {
    pub fn program(&self) -> Option<&Word<'a>> {
        self.words.get(self.program)
    }

    pub fn arguments(&self) -> &[Word<'a>] {
        self.words.get(self.program + 1..).unwrap_or_default()
    }

    pub fn operator(&self) -> &'a str {
        self.then.map_or("", |operator| operator.value)
    }

    pub fn wrapped_by(&self) -> impl Iterator<Item = (Role, &[Word<'a>])> {
        self.wrappers.iter().map(|wrapper| (wrapper.role, &self.words[wrapper.words.clone()]))
    }

    /// The wrappers' names and the program.
    pub fn started(&self) -> impl Iterator<Item = &Word<'a>> {
        self.wrapped_by().map(|(_, words)| &words[0]).chain(self.program())
    }

    /// The targets of its output redirections.
    pub fn written_files(&self) -> impl Iterator<Item = &Word<'a>> {
        self.redirects
            .iter()
            .filter(|redirect| redirect.operator.value.ends_with('>'))
            .filter_map(|redirect| redirect.target.as_ref())
    }

    /// The redirections, if they send both output and errors to `/dev/null`.
    pub fn discards_everything(&self) -> Option<Span> {
        let (mut output, mut errors) = (false, false);
        for redirect in &self.redirects {
            let is_null = redirect.target?.raw() == "/dev/null";
            match redirect.operator.value {
                ">" | ">>" | "1>" | "1>>" => output = is_null,
                "2>" | "2>>" => errors = is_null,
                "2>&" => errors = output,
                "&>" | "&>>" | ">&" => (output, errors) = (is_null, is_null),
                _ => {}
            }
        }
        Some(self.redirects.first()?.operator.span.to(self.redirects.last()?.target?.span()))
            .filter(|_| output && errors)
    }

    /// It only decides whether the rest of the command runs.
    pub fn is_test(&self) -> bool {
        matches!(self.name, "test" | "[" | "[[" | "which" | "command" | "type" | "hash")
    }

    /// It does the job's work, rather than prepare for it or report on it.
    pub fn is_work(&self) -> bool {
        !self.is_test()
            && !matches!(
                self.name,
                "" | "cd"
                    | "pushd"
                    | "popd"
                    | "sleep"
                    | "export"
                    | "set"
                    | "."
                    | "source"
                    | "umask"
                    | "ulimit"
                    | "true"
                    | ":"
                    | "exit"
                    | "echo"
                    | "logger"
                    | "date"
                    | "mkdir"
            )
    }
}
