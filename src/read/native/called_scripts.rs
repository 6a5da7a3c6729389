//! Follows a job's commands into the scripts that they run.

use super::whereabouts::{Located, is_packaged, locate};
use super::{Reader, command};
use crate::lang::shell::BlockKind;
use crate::lang::template;
use crate::model::{Call, CalledScript, Command, FileId, Job, Launch, Role, Span, Trait, Word};
use crate::schedule::daemon::Shell;
use crate::text::path;
use std::sync::Arc;

/// No more scripts than this are followed for one job.
const MOST_SCRIPTS: usize = 8;
const DEEPEST: usize = 4;
const LOCAL_DIRECTORIES: [&str; 2] = ["/usr/local/bin", "/usr/local/sbin"];

/// How a call uses a file.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Executed,
    Sourced,
    ReadBy(Option<Shell>),
}

struct Trail<'r, 'a> {
    reader: &'r Reader<'a>,
    job: &'r Job<'a>,
    /// Files that the job's own manifest mounts.
    mounted: &'r [(String, Located)],
    sh: Shell,
    found: Vec<CalledScript<'a>>,
}

pub fn follow<'a>(reader: &Reader<'a>, job: &mut Job<'a>, mounted: &[(String, Located)]) {
    let has_files = job.input.is_on_host
        || job.deployment().is_some()
        || reader.context.tree.listed().len() > 1;
    if !has_files || job.is_cut() {
        return;
    }
    let mut trail = Trail {
        reader,
        job,
        mounted,
        sh: sh_of(reader, job),
        found: Vec::new(),
    };
    let directory = job
        .work
        .directory
        .map(|directory| directory.value.trim_start_matches('-').to_owned());
    for command in job
        .work
        .commands
        .iter()
        .filter(|command| !command.is_elsewhere)
    {
        trail.through(command, command.calls.iter(), directory.clone(), &[]);
    }
    job.work.scripts = trail.found;
}

/// A script in `cron.daily` or its siblings is its own work.
pub fn of_own_file<'a>(reader: &Reader<'a>, job: &mut Job<'a>) {
    let mut trail = Trail {
        reader,
        job,
        mounted: &[],
        sh: sh_of(reader, job),
        found: Vec::new(),
    };
    let located = Located {
        file: Some(job.input.file),
        is_template: false,
        mode: None,
        keeps_mode: false,
    };
    trail.enter(
        job.input.path.clone(),
        located,
        Use::ReadBy(None),
        &[],
        Vec::new(),
    );
    job.work.scripts = trail.found;
}

fn sh_of(reader: &Reader, job: &Job) -> Shell {
    let of_daemon = || {
        job.dialect
            .daemons()
            .map(|daemon| daemon.sh)
            .reduce(|one, other| if one == other { one } else { Shell::Unknown })
    };
    reader
        .context
        .host_of(job.span.file)
        .and_then(|host| host.sh())
        .or_else(of_daemon)
        .unwrap_or(Shell::Unknown)
}

/// The shell that the first line names. `None` for another interpreter.
fn shell_of(text: &str, sh: Shell) -> Option<Shell> {
    let mut words = text
        .strip_prefix("#!")?
        .lines()
        .next()?
        .split_whitespace()
        .map(path::name);
    match words.find(|word| *word != "env" && !word.starts_with('-'))? {
        "sh" => Some(sh),
        name @ ("bash" | "dash" | "ash") => Some(Shell::named(name)),
        _ => None,
    }
}

impl<'a> Trail<'_, 'a> {
    fn through<'c>(
        &mut self,
        command: &Command<'a>,
        calls: impl Iterator<Item = &'c Call<'a>>,
        mut directory: Option<String>,
        chain: &[Span],
    ) where
        'a: 'c,
    {
        for call in
            calls.filter(|call| !call.has_wrapper(Role::Container) && call.program().is_some())
        {
            let Launch::Shell(own) = (if command.launch == Launch::Direct {
                Launch::Shell(self.sh)
            } else {
                command.launch
            }) else {
                continue;
            };
            let (word, usage) = match (call.name, call.script()) {
                ("cd" | "pushd", _) => {
                    directory = call
                        .arguments()
                        .first()
                        .and_then(|word| self.absolute(word, directory.as_deref()));
                    continue;
                }
                ("." | "source", _) => (call.arguments().first(), Use::Sourced),
                (name, Some(script)) if call.is(Trait::Shell) => (
                    Some(script),
                    Use::ReadBy(Some(if name == "sh" {
                        self.sh
                    } else {
                        Shell::named(name)
                    })),
                ),
                _ if call.is(Trait::Builtin) || call.is(Trait::Interpreter) => continue,
                _ => (call.program(), Use::Executed),
            };
            if self.found.len() >= MOST_SCRIPTS || chain.len() >= DEEPEST {
                continue;
            }
            let Some(word) = word else {
                continue;
            };
            let is_on_path = usage == Use::Executed && !word.raw().contains('/');
            let places = match is_on_path {
                true if call.is(Trait::Common) => continue,
                true => Vec::from_iter(
                    LOCAL_DIRECTORIES
                        .iter()
                        .map(|directory| format!("{directory}/{}", word.raw())),
                ),
                false => Vec::from_iter(self.absolute(word, directory.as_deref())),
            };
            if let Some((located, place)) = places
                .into_iter()
                .find_map(|place| Some((self.locate(&place)?, place)))
            {
                let usage = if usage == Use::Sourced {
                    (usage, own)
                } else {
                    (usage, self.sh)
                };
                let outer = std::mem::replace(&mut self.sh, usage.1);
                self.enter(
                    place,
                    located,
                    usage.0,
                    call.arguments(),
                    [chain, &[word.span()]].concat(),
                );
                self.sh = outer;
            }
        }
    }

    fn absolute(&self, word: &Word, directory: Option<&str>) -> Option<String> {
        let name = word.literal()?;
        Some(path::join(
            if name.starts_with('/') {
                ""
            } else {
                directory?
            },
            &name,
        ))
    }

    fn locate(&self, place: &str) -> Option<Located> {
        let mounted = self
            .mounted
            .iter()
            .find(|(own, _)| own == place)
            .map(|(_, located)| *located);
        mounted.or_else(|| {
            (!self.job.input.is_on_host || !is_packaged(place))
                .then(|| locate(self.reader.context, self.job, place))?
        })
    }

    fn enter(
        &mut self,
        place: String,
        located: Located,
        usage: Use,
        arguments: &[Word],
        chain: Vec<Span>,
    ) {
        let tree = self.reader.context.tree;
        if !self.found.iter().all(|known| known.path != place) {
            return;
        }
        let Some(file) = located.file else {
            return;
        };
        let Some(text) = tree.script(file).map(|source| source.text.as_str()) else {
            return;
        };
        let shell = match usage {
            Use::Sourced => Some(self.sh),
            Use::ReadBy(named) => named.or_else(|| shell_of(text, self.sh)),
            // A shell runs a file that the kernel refuses.
            Use::Executed
                if !text.starts_with("#!")
                    && self.job.scheduler.has_cron_lines
                    && !located.is_template =>
            {
                Some(self.sh)
            }
            Use::Executed => shell_of(text, self.sh),
        };
        let command = shell.map(|shell| self.parsed(file, located.is_template, shell));
        let reached = command
            .as_ref()
            .map(|command| surely_reached(command, arguments))
            .unwrap_or_default();
        let written = tree
            .written(Span::new(file, 0..text.len().min(1)))
            .span
            .file;
        let Located {
            mode,
            keeps_mode,
            is_template,
            ..
        } = located;
        let script = CalledScript {
            path: place,
            file,
            written,
            chain,
            is_executed: usage == Use::Executed,
            is_template,
            mode,
            keeps_mode,
            command,
            reached,
        };
        self.found.push(script.clone());
        for command in script.command.iter() {
            self.through(command, script.calls(), None, &script.chain);
        }
    }

    fn parsed(&self, file: FileId, is_template: bool, shell: Shell) -> Arc<Command<'a>> {
        let context = self.reader.context;
        let parse = || {
            let masked = || template::mask(&context.source(file).traced(context.text(file).span));
            let file = if is_template {
                context.tree.derive(file, masked())
            } else {
                file
            };
            Arc::new(command::parse(
                context.text(file),
                shell,
                &context.settings.wrappers,
            ))
        };
        let mut known = self
            .reader
            .scripts
            .lock()
            .unwrap_or_else(|poison| poison.into_inner());
        known
            .entry((file, is_template, shell as u8))
            .or_insert_with(parse)
            .clone()
    }
}

/// The calls that no condition stands in front of. A function counts if such a call or an argument of the script names it.
fn surely_reached(command: &Command, arguments: &[Word]) -> Vec<usize> {
    let mut functions = Vec::from_iter(arguments.iter().map(Word::raw));
    let mut reached = Vec::new();
    for _ in 0..DEEPEST {
        let is_open = |call: &Call| {
            command
                .syntax
                .around(call.within)
                .all(|block| match block.kind {
                    BlockKind::Branch | BlockKind::Else => false,
                    BlockKind::Function(name) => functions.contains(&name),
                    _ => true,
                })
        };
        let calls = Vec::from_iter(command.all_calls());
        let is_guarded = |at: usize| {
            at > 0
                && at < command.calls.len()
                && (calls[at - 1].operator() == "||"
                    || (calls[at - 1].is_test() && calls[at - 1].operator() == "&&"))
        };
        reached = (0..calls.len())
            .filter(|at| is_open(calls[*at]) && !is_guarded(*at))
            .collect();
        let called = Vec::from_iter(
            reached
                .iter()
                .map(|at| calls[*at].name)
                .filter(|name| !functions.contains(name) && command.syntax.defines(name)),
        );
        if called.is_empty() {
            break;
        }
        functions.extend(called);
    }
    reached
}
