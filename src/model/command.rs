//! What a job runs: programs with their wrappers, arguments and redirections, and the scripts that they are.

use super::programs::{Flag, Role, Trait, Traits, Usage};
use super::{FileId, Redirect, Span, Text, Word};
use crate::lang::shell::{BlockKind, Syntax};
use crate::schedule::daemon::Shell;

#[derive(Debug, Clone, Default)]
pub struct Work<'a> {
    pub user: Option<Text<'a>>,
    /// The command as written, before a daemon cuts it.
    pub written: Option<Text<'a>>,
    pub commands: Vec<Command<'a>>,
    /// The image of each of its containers.
    pub images: Vec<Text<'a>>,
    /// The latest variable that the job's file sets for it.
    pub variables: Option<&'a Variable<'a>>,
    /// Where it starts, if not in the user's home.
    pub directory: Option<Text<'a>>,
    /// Where a unit has its programs looked for, in place of systemd's fixed path.
    pub search_path: Option<Text<'a>>,
    /// It runs among the files of another root or image.
    pub has_own_root: bool,
    /// The files that its commands were followed into.
    pub scripts: Vec<CalledScript<'a>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub value: Text<'a>,
    pub earlier: Option<&'a Variable<'a>>,
}

#[derive(Debug, Clone)]
pub struct CalledScript<'a> {
    /// Where it lies when the job runs.
    pub path: String,
    pub file: FileId,
    /// The file of the project that stands for it.
    pub written: FileId,
    /// The words that lead to it, from the job's own command on.
    pub chain: Vec<Span>,
    /// The kernel starts it, rather than an interpreter that the caller names.
    pub is_executed: bool,
    pub is_template: bool,
    /// The permission bits that a tool gives it.
    pub mode: Option<u32>,
    /// It arrives with the execute bit that it has in the project.
    pub keeps_mode: bool,
    /// Its content, if a shell reads it.
    pub command: Option<std::sync::Arc<Command<'a>>>,
    /// The positions among all its calls of those that run whenever it does.
    pub reached: Vec<usize>,
}

impl<'a> CalledScript<'a> {
    /// The calls that run whenever the script does.
    pub fn calls(&self) -> impl Iterator<Item = &Call<'a>> + Clone {
        let call = |at: &usize| {
            self.command.as_deref().and_then(|all| {
                all.calls
                    .get(*at)
                    .or_else(|| all.substituted.get(at - all.calls.len()))
            })
        };
        self.reached.iter().filter_map(call)
    }
}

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
    /// It runs in a container that the job starts, or in a login shell of another user.
    pub is_elsewhere: bool,
    /// Its scheduler goes on if it fails.
    pub may_fail: bool,
    pub calls: Vec<Call<'a>>,
    /// The calls inside `$(...)`.
    pub substituted: Vec<Call<'a>>,
    pub syntax: Syntax<'a>,
}

#[derive(Debug, Clone, Copy)]
pub struct Wrapper<'w, 'a> {
    pub usage: Usage,
    /// Its own words, its name first.
    pub words: &'w [Word<'a>],
}

/// One simple command.
#[derive(Debug, Clone, Default)]
pub struct Call<'a> {
    pub words: Vec<Word<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    pub wrappers: Vec<(Usage, std::ops::Range<usize>)>,
    /// The index of the program that does the work, behind assignments and wrappers.
    pub program: usize,
    /// That program's name without its directory; empty if there is none.
    pub name: &'a str,
    pub traits: Traits,
    /// The operator that ends the call.
    pub then: Option<Text<'a>>,
    /// Its block in the command's tree.
    pub within: Option<usize>,
    pub negated: bool,
}

impl<'a> Work<'a> {
    /// The variables in force, latest first.
    pub fn environment(&self) -> impl Iterator<Item = &'a Variable<'a>> + use<'a> {
        std::iter::successors(self.variables, |variable| variable.earlier)
    }

    pub fn variable(&self, name: &str) -> Option<Text<'a>> {
        self.environment()
            .find(|variable| variable.name == name)
            .map(|variable| variable.value)
    }

    /// The job's own commands, and then those of its scripts.
    pub fn all_commands(&self) -> impl Iterator<Item = &Command<'a>> + Clone {
        self.commands.iter().chain(
            self.scripts
                .iter()
                .filter_map(|script| script.command.as_deref()),
        )
    }
}

impl<'a> Command<'a> {
    pub fn all_calls(&self) -> impl Iterator<Item = &Call<'a>> + Clone {
        self.calls.iter().chain(&self.substituted)
    }

    /// Whether `set`, or the options of its shell, switch a long option such as `pipefail` on.
    pub fn sets_option(&self, option: &str) -> bool {
        let setters = self
            .calls
            .iter()
            .filter(|call| call.name == "set" || call.is(Trait::Shell));
        { setters }.any(|call| {
            call.arguments()
                .windows(2)
                .any(|pair| pair[0].raw().starts_with('-') && pair[1].raw() == option)
        })
    }

    /// Whether a condition or a loop tests this call, rather than runs it for its effect.
    pub fn is_condition(&self, call: &Call) -> bool {
        call.within
            .is_some_and(|block| self.syntax.blocks[block].kind == BlockKind::Condition)
    }

    /// The redirections of the compound commands around a call, innermost first.
    pub fn outer_redirects(&self, call: &Call) -> impl Iterator<Item = &[Redirect<'a>]> {
        let blocks = &self.syntax.blocks;
        let around = std::iter::successors(call.within, |block| blocks[*block].within);
        around.map(|block| &blocks[block].redirects[..])
    }

    /// Whether it gives the variable a value anywhere.
    pub fn sets(&self, name: &str) -> bool {
        self.syntax.bound.contains(&name) || self.all_calls().any(|call| call.sets(name))
    }

    /// It reads a file or a text that may set anything.
    pub fn has_unknown_setup(&self) -> bool {
        self.calls
            .iter()
            .any(|call| matches!(call.name, "." | "source" | "eval"))
    }
}

impl<'w, 'a> Wrapper<'w, 'a> {
    pub fn name(&self) -> &'a str {
        self.words[0].name()
    }

    pub fn span(&self) -> Span {
        self.words[0]
            .span()
            .to(self.words[self.words.len() - 1].span())
    }

    /// The last option with one of these letters or long names.
    pub fn option(&self, names: &[&str]) -> Option<Flag<'a>> {
        let mut found = None;
        self.usage.read_options(&self.words[1..], |flag| {
            found = Some(flag)
                .filter(|flag| names.contains(&flag.name))
                .or(found)
        });
        found
    }

    pub fn value(&self, names: &[&str]) -> Option<Text<'a>> {
        self.option(names)?.value
    }

    pub fn operands(&self) -> &'w [Word<'a>] {
        &self.words[1 + self.usage.read_options(&self.words[1..], drop)..]
    }
}

impl<'a> Call<'a> {
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.has(wanted)
    }

    pub fn program(&self) -> Option<&Word<'a>> {
        self.words.get(self.program)
    }

    pub fn arguments(&self) -> &[Word<'a>] {
        self.words.get(self.program + 1..).unwrap_or_default()
    }

    pub fn has_argument(&self, wanted: &[&str]) -> bool {
        self.arguments()
            .iter()
            .any(|word| wanted.contains(&word.raw()))
    }

    pub fn operator(&self) -> &'a str {
        self.then.map_or("", |operator| operator.value)
    }

    pub fn wrapped_by(&self) -> impl Iterator<Item = Wrapper<'_, 'a>> {
        self.wrappers.iter().map(|(usage, words)| Wrapper {
            usage: *usage,
            words: &self.words[words.clone()],
        })
    }

    pub fn has_wrapper(&self, role: Role) -> bool {
        self.wrappers.iter().any(|(usage, _)| usage.role == role)
    }

    /// The wrappers' names and the program, as far as they run among the job's own files.
    pub fn started(&self) -> impl Iterator<Item = &Word<'a>> {
        let container = self
            .wrappers
            .iter()
            .position(|(usage, _)| usage.role == Role::Container);
        let names = self
            .wrappers
            .iter()
            .map(|(_, words)| &self.words[words.start]);
        names
            .chain(self.program())
            .take(container.map_or(usize::MAX, |index| index + 1))
    }

    /// The file that an interpreter is given to run.
    pub fn script(&self) -> Option<&Word<'a>> {
        let is_inline = |word: &Word| {
            let letters = word
                .raw()
                .strip_prefix('-')
                .filter(|letters| !letters.starts_with('-'))
                .unwrap_or_default();
            if self.is(Trait::Shell) {
                letters.contains(['c', 's'])
            } else {
                letters.ends_with(['c', 'e', 'm', 'r', 'E'])
            }
        };
        if !self.is(Trait::Interpreter) {
            return None;
        }
        let arguments = self.arguments();
        let takes_value = |at: usize| {
            at > 0
                && matches!(
                    arguments[at - 1].raw(),
                    "-o" | "-d" | "-W" | "-X" | "-I" | "-eo" | "-euo"
                )
        };
        let at = (0..arguments.len())
            .find(|at| !arguments[*at].raw().starts_with('-') && !takes_value(*at))?;
        (!arguments[..at].iter().any(is_inline)).then(|| &arguments[at])
    }

    /// The text that it gives a shell to run, as `sh -c`, `su -c` and `flock -c` do.
    pub fn inline_script(&self) -> Option<&Word<'a>> {
        let takes_script =
            self.is(Trait::Shell) || matches!(self.name, "su" | "runuser" | "-c" | "--command");
        let is_option = |raw: &str| {
            raw == "--command"
                || (raw.starts_with('-') && !raw.starts_with("--") && raw.contains('c'))
        };
        if !takes_script || self.script().is_some() {
            return None;
        }
        let words = self.words.get(self.program..)?;
        let options = words.iter().position(|word| is_option(word.raw()))?;
        let is_operand = |pair: &&[Word]| {
            !pair[1].raw().starts_with('-') && !pair[0].raw().ends_with('o')
                || pair[1].raw().contains(' ')
        };
        words[options..]
            .windows(2)
            .find(is_operand)
            .map(|pair| &pair[1])
    }

    /// The targets of its output redirections.
    pub fn written_files(&self) -> impl Iterator<Item = &Word<'a>> {
        written_files(&self.redirects)
    }

    pub fn sets(&self, name: &str) -> bool {
        let binds = matches!(
            self.name,
            "read" | "getopts" | "mapfile" | "readarray" | "printf" | "local" | "declare"
        );
        let assigns = |word: &Word| {
            word.raw()
                .trim_start_matches('"')
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(['=', '+', '[']))
        };
        self.words
            .iter()
            .any(|word| assigns(word) || (binds && word.raw() == name))
    }

    /// It only decides whether the rest of the command runs.
    pub fn is_test(&self) -> bool {
        self.is(Trait::Test)
    }

    /// It does the job's work, rather than prepare for it or report on it.
    pub fn is_work(&self) -> bool {
        !self.is_test()
            && !self.is(Trait::Chore)
            && (!self.name.is_empty() || self.has_wrapper(Role::Container))
    }
}

/// The targets of output redirections.
pub fn written_files<'r, 'a>(redirects: &'r [Redirect<'a>]) -> impl Iterator<Item = &'r Word<'a>> {
    let writes = redirects
        .iter()
        .filter(|redirect| redirect.operator.value.ends_with('>'));
    writes.map(|redirect| &redirect.target)
}

/// The redirections, if they send both output and errors to such files.
pub fn redirect_everything(redirects: &[Redirect], is_such: impl Fn(&str) -> bool) -> Option<Span> {
    let mut output = false;
    let mut errors = false;
    for redirect in redirects {
        let is_taken = is_such(redirect.target.raw());
        match redirect.operator.value {
            ">" | ">>" | "1>" | "1>>" => output = is_taken,
            "2>" | "2>>" => errors = is_taken,
            "2>&" => errors = output,
            "&>" | "&>>" | ">&" => (output, errors) = (is_taken, is_taken),
            _ => {}
        }
    }
    if !(output && errors) {
        return None;
    }
    let first = redirects.first()?.operator.span;
    Some(first.to(redirects.last()?.target.span()))
}
