//! The instructions of a Dockerfile's last stage and of the stages that it begins with.

use super::compose::Service;
use super::here_documents;
use crate::lang::eval::SyntaxError;
use crate::model::{FileId, Span, Text};
use crate::read::deploy::declared::is_surely_directory;
use crate::read::deploy::install_script::{Content, File, Setup};
use crate::read::deploy::{Declared, FileSpec};
use crate::schedule::daemon::Shell;
use crate::text::{Traced, path};
use parse_dockerfile::{Command, Dockerfile, Flag, Instruction, Source, Stage, UnescapedString};
use std::ops::Range;

/// No more files than this are copied into one image.
const MOST_FILES: usize = 20_000;

/// What the image says about its start.
#[derive(Default)]
pub struct Recipe {
    pub base: String,
    /// Each as a line of shell.
    pub entrypoint: Option<Traced>,
    pub command: Option<Traced>,
    /// The entrypoint is in shell form, which ignores the command.
    pub ignores_command: bool,
    pub names_supercronic: bool,
}

impl Recipe {
    pub fn begin_with(&mut self, base: &str, setup: &mut Setup) {
        let is_any = |names: &[&str]| names.iter().any(|name| base.contains(name));
        setup.sh = match () {
            _ if is_any(&["alpine", "busybox"]) => Shell::Ash,
            _ if is_any(&[
                "debian", "ubuntu", "slim", "buster", "bullseye", "bookworm", "trixie",
            ]) =>
            {
                Shell::Dash
            }
            _ => Shell::Unknown,
        };
        self.base = base.into();
    }
}

/// A list of arguments as a line of shell.
pub fn as_line(words: &[Traced]) -> Traced {
    let quoted = |word: &Traced| {
        if word
            .as_str()
            .contains(|c: char| !c.is_ascii_alphanumeric() && !"/._-=".contains(c))
        {
            word.replace("'", &Traced::glue(r"'\''")).between("'", "'")
        } else {
            word.clone()
        }
    };
    Traced::join(
        &Vec::from_iter(words.iter().map(quoted)),
        &Traced::glue(" "),
    )
}

struct Build<'b, 'd, 's> {
    setup: &'b mut Setup<'d, 's>,
    recipe: &'b mut Recipe,
    file: FileId,
    source: Traced,
    /// The directories that sources may be relative to.
    contexts: Vec<String>,
    /// Each `RUN` with a here-document in its middle, from its line to the end of the last document.
    documents: Vec<Range<usize>>,
}

pub fn build(setup: &mut Setup, recipe: &mut Recipe, file: FileId, service: Option<&Service>) {
    let project = setup.drafts.project;
    let source = setup.drafts.files.traced(file);
    let (text, documents) = here_documents::set_aside(project.text(file));
    let parsed = match parse_dockerfile::parse(&text) {
        Ok(parsed) => parsed,
        Err(_)
            if !project.mentions(file).cron
                || crate::lang::template::has_markup(project.text(file)) =>
        {
            return;
        }
        Err(error) => {
            let span = project
                .text(file)
                .lines()
                .nth(error.line().saturating_sub(1))
                .and_then(|line| source.part(line).span());
            return setup.drafts.unparsed(
                file,
                &SyntaxError {
                    span,
                    message: error.to_string(),
                },
            );
        }
    };
    recipe.names_supercronic = crate::lang::code_holds(project.text(file), &["supercronic"]);
    let above = path::ancestors(project.tree.path(file))
        .take_while(|directory| directory.len() >= project.tree.entry(file).project().len());
    let contexts = service.map_or_else(
        || above.map(Into::into).collect(),
        |service| vec![service.context.clone()],
    );
    let mut build = Build {
        setup,
        recipe,
        file,
        source,
        contexts,
        documents,
    };
    parsed
        .global_args()
        .for_each(|argument| build.variables(&argument.arguments, false));
    let wanted = service
        .and_then(|service| parsed.stage(&service.stage))
        .or(parsed.stages().last());
    for (index, stage) in lineage(&parsed, wanted).iter().rev().enumerate() {
        if index == 0 {
            let base = build.expanded(&stage.from.image);
            build.recipe.begin_with(base.as_str(), build.setup);
        }
        for instruction in stage.instructions.iter() {
            build.follow(instruction);
        }
    }
}

/// A stage and then the stages that it is built on.
fn lineage<'a, 'b>(file: &'b Dockerfile<'a>, last: Option<Stage<'a, 'b>>) -> Vec<Stage<'a, 'b>> {
    let base = |stage: &Stage| {
        file.stage(&stage.from.image.value)
            .filter(|base| base.from.from.span.start < stage.from.from.span.start)
    };
    std::iter::successors(last, base).collect()
}

impl Build<'_, '_, '_> {
    fn written(&self, text: &UnescapedString) -> Traced {
        self.source.slice(text.span.clone()).decoded_as(&text.value)
    }

    fn expanded(&mut self, text: &UnescapedString) -> Traced {
        let written = self.written(text);
        self.setup.expand(&written, false)
    }

    /// Docker joins continued lines and drops the comments between them before a shell sees the command.
    fn line(&self, command: &Command) -> Traced {
        match command {
            Command::Exec(words) => as_line(&Vec::from_iter(
                words.value.iter().map(|word| self.written(word)),
            )),
            Command::Shell(text) => {
                let lines = text
                    .value
                    .lines()
                    .filter(|line| !line.trim_start().starts_with('#'));
                let whole = self.source.slice(text.span.clone());
                let parts = lines.map(|line| {
                    whole.slice(crate::text::range_in(
                        text.value,
                        line.trim_end().strip_suffix('\\').unwrap_or(line),
                    ))
                });
                Traced::join(&Vec::from_iter(parts), &Traced::default())
            }
            _ => Traced::default(),
        }
    }

    fn follow(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::Arg(argument) => self.variables(&argument.arguments, false),
            Instruction::Env(variables) => self.variables(&variables.arguments, true),
            Instruction::Workdir(it) => {
                let directory = self.expanded(&it.arguments);
                self.setup.directory = self.setup.absolute(&directory);
            }
            Instruction::User(it) => {
                let user = self.expanded(&it.arguments);
                set_user(self.setup, &user);
            }
            Instruction::Cmd(it) => self.recipe.command = Some(self.line(&it.arguments)),
            Instruction::Entrypoint(it) => {
                self.recipe.entrypoint = Some(self.line(&it.arguments));
                self.recipe.ignores_command = matches!(it.arguments, Command::Shell(_));
            }
            Instruction::Copy(it) => self.copy(it.copy.span.start, &it.options, &it.src, &it.dest),
            Instruction::Add(it) => self.copy(it.add.span.start, &it.options, &it.src, &it.dest),
            Instruction::Run(it) => {
                let script = match (&it.arguments, it.here_docs.last()) {
                    (Command::Shell(line), Some(last)) if line.value.trim().is_empty() => {
                        self.source.slice(last.span.clone())
                    }
                    (Command::Shell(line), Some(last)) => {
                        let rest = self.source.as_str()[last.span.end..]
                            .find('\n')
                            .map_or(self.source.len(), |at| last.span.end + at + 1);
                        self.source.slice(line.span.start..rest)
                    }
                    (Command::Shell(line), None)
                        if let Some(run) = self
                            .documents
                            .iter()
                            .find(|run| run.contains(&line.span.start)) =>
                    {
                        self.source.slice(line.span.start..run.end)
                    }
                    (command, _) => self.line(command),
                };
                self.setup.run(&script, self.setup.sh);
            }
            // The commands that follow may be meant for bash.
            Instruction::Shell(_) if self.setup.sh == Shell::Dash => self.setup.sh = Shell::Unknown,
            _ => {}
        }
    }

    fn variables(&mut self, text: &UnescapedString, stays: bool) {
        let written = self.written(text);
        let parsed = crate::lang::shell::parse(Text::whole(0, written.as_str()));
        let words = parsed
            .commands
            .first()
            .map_or(&[][..], |command| &command.words);
        let old_form = written
            .as_str()
            .split_once([' ', '\t'])
            .filter(|(name, _)| !name.contains('='));
        let pairs = old_form.map_or_else(
            || {
                words
                    .iter()
                    .filter_map(|word| word.raw().split_once('='))
                    .collect()
            },
            |pair| vec![pair],
        );
        for (name, value) in pairs {
            let value = self.setup.expand(&written.part(value.trim()), false);
            let span = written.part(name).span().unwrap_or_default();
            if stays {
                self.setup
                    .image
                    .variables
                    .push((name.into(), value.as_str().into(), span));
            }
            self.setup.variables.insert(name.into(), value);
        }
    }

    fn option(&mut self, options: &[Flag], name: &str) -> Option<Traced> {
        let flag = options.iter().find(|flag| flag.name.value == name)?;
        Some(self.expanded(flag.value.as_ref()?))
    }

    fn copy(
        &mut self,
        start: usize,
        options: &[Flag],
        sources: &[Source],
        destination: &UnescapedString,
    ) {
        if self.option(options, "from").is_some() {
            // Zone data often comes from another stage.
            if destination.value.contains("zoneinfo") || destination.value == "/etc/localtime" {
                self.setup.packages.push("tzdata".into());
            }
            return;
        }
        let tree = self.setup.drafts.project.tree;
        let declared = Declared::at(Span::new(self.file, start..destination.span.end));
        let owner = self
            .option(options, "chown")
            .map_or("root".into(), |owner| {
                owner.as_str().split(':').next().unwrap_or_default().into()
            });
        let mode = self
            .option(options, "chmod")
            .map(|mode| u32::from_str_radix(mode.as_str(), 8).unwrap_or(0o755));
        let spec = FileSpec {
            path: self.expanded(destination),
            mode,
            owner: Some(owner),
            ..FileSpec::default()
        };
        let is_directory = is_surely_directory(spec.path.as_str()) || sources.len() > 1;
        let mut files = Vec::new();
        for source in sources {
            let pattern = match source {
                Source::Path(pattern) => self.expanded(pattern),
                Source::HereDoc(document) => {
                    let text = self.source.slice(document.span.clone());
                    files.push((
                        spec.clone(),
                        Content::Text(if document.expand {
                            self.setup.expand(&text, true)
                        } else {
                            text
                        }),
                    ));
                    continue;
                }
                _ => continue,
            };
            let found = self
                .contexts
                .iter()
                .map(|context| {
                    matching(
                        tree,
                        &path::join(context, pattern.as_str().trim_start_matches('/')),
                    )
                })
                .find(|found| !found.is_empty());
            for (file, below) in found.into_iter().flatten() {
                let own = below.or(is_directory.then(|| path::name(tree.path(file))));
                let spec = own.map_or(
                    FileSpec {
                        source: Some(file),
                        ..spec.clone()
                    },
                    |name| spec.within(name, file),
                );
                files.push((spec, Content::Copy(file)));
            }
        }
        for (spec, content) in files
            .into_iter()
            .take(MOST_FILES.saturating_sub(self.setup.files.len()))
        {
            self.setup.put(File {
                spec,
                content,
                declared: declared.clone(),
                is_fresh: false,
            });
        }
    }
}

pub fn set_user(setup: &mut Setup, user: &Traced) {
    let name = user.as_str().split(':').next().unwrap_or_default();
    setup.user = (!user.has_hole()).then(|| if name == "0" { "root" } else { name }.into());
    setup.image.user = setup
        .user
        .clone()
        .filter(|name| name != "root")
        .zip(user.span());
}

/// The files that a source names. Those that come with a directory have their path in it.
pub fn matching<'t>(
    tree: &'t crate::text::FileTree,
    pattern: &str,
) -> Vec<(FileId, Option<&'t str>)> {
    match (tree.find(pattern), pattern.find(['*', '?'])) {
        (Some(file), _) => vec![(file, None)],
        (None, None) => tree
            .below(pattern)
            .into_iter()
            .map(|file| (file, path::below(pattern, tree.path(file))))
            .collect(),
        (None, Some(at)) => {
            let files = tree
                .below(path::parent(&pattern[..at]))
                .into_iter()
                .filter(|file| path::matches(pattern, tree.path(*file)));
            files
                .map(|file| (file, Some(path::name(tree.path(file)))))
                .collect()
        }
    }
}
