//! Shell scripts that write crontabs and units. They are followed for what they print into which file, and never run.

mod commands;
mod expansion;
mod files;
mod tables;

pub use files::{Content, File};

use super::{Declared, Drafts, Output, ProjectFiles};
use crate::model::{Call, Command, FileId, Form, Image, Span, Text};
use crate::read::native::command;
use crate::schedule::daemon::Shell;
use crate::schedule::dialect;
use crate::text::budget::Budget;
use crate::text::{Reason, Traced, path, range_in};
use std::collections::{BTreeMap, BTreeSet};

/// Scripts call each other no deeper than this, and parsing resumes after no more errors than this.
const DEEPEST_CALL: usize = 6;
const MOST_ERRORS: usize = 20;

/// A machine or an image while scripts set it up.
pub struct Setup<'d, 's> {
    pub drafts: &'d mut Drafts<'s>,
    pub variables: BTreeMap<String, Traced>,
    pub files: BTreeMap<String, File>,
    pub directory: String,
    /// `None` where it is not known who runs the script.
    pub user: Option<String>,
    pub sh: Shell,
    /// What the commands show about a container's start.
    pub image: Image,
    /// The commands run each time a container starts.
    pub is_starting: bool,
    /// Something was started that may start anything else.
    pub is_opaque: bool,
    /// The packages that were installed.
    pub packages: Vec<String>,
    /// The files that commands have taken as their input.
    sources: BTreeSet<String>,
    tables: tables::Tables,
    budget: Budget,
    depth: usize,
}

/// One command of a script.
struct Step<'c> {
    script: &'c Traced,
    command: &'c Command<'c>,
    call: &'c Call<'c>,
    is_conditional: bool,
}

impl Step<'_> {
    fn span(&self) -> Span {
        let first = self
            .call
            .words
            .first()
            .map_or(0..0, |word| range_in(self.script.as_str(), word.raw()));
        let last = self.call.words.last().map_or(first.end, |word| {
            range_in(self.script.as_str(), word.raw()).end
        });
        self.script.span_of(first.start..last).unwrap_or_default()
    }
}

impl<'d, 's> Setup<'d, 's> {
    pub fn new(drafts: &'d mut Drafts<'s>) -> Setup<'d, 's> {
        Setup {
            drafts,
            variables: Default::default(),
            files: Default::default(),
            directory: Default::default(),
            user: Default::default(),
            sh: Shell::Unknown,
            image: Default::default(),
            is_starting: false,
            is_opaque: false,
            packages: Default::default(),
            sources: BTreeSet::new(),
            tables: Default::default(),
            budget: Default::default(),
            depth: 0,
        }
    }

    pub fn run(&mut self, script: &Traced, shell: Shell) {
        self.is_opaque |= self.depth == DEEPEST_CALL;
        self.depth += 1;
        let mut rest = if self.depth > DEEPEST_CALL {
            ""
        } else {
            script.as_str()
        };
        for _ in 0..MOST_ERRORS {
            let part = script.part(&script.as_str()[script.len() - rest.len()..]);
            let command = command::parse_installer(
                Text::whole(0, part.as_str()),
                shell,
                &self.drafts.project.settings.wrappers,
            );
            self.follow(&part, &command);
            // A template's markup may be no shell, and the lines after it still count.
            let Some((_, after)) = command
                .syntax
                .error
                .and_then(|(at, _)| rest.get(at.span.start as usize..)?.split_once('\n'))
            else {
                break;
            };
            rest = after;
            self.is_opaque = true;
        }
        self.depth -= 1;
    }

    fn printed_by(&mut self, script: &Traced) -> Option<Traced> {
        let command = command::parse(
            Text::whole(0, script.as_str()),
            Shell::Bash,
            &self.drafts.project.settings.wrappers,
        );
        self.depth += 1;
        let printed = (self.depth <= DEEPEST_CALL).then(|| self.follow(script, &command));
        self.depth -= 1;
        printed
    }

    /// Returns what is known of its standard output.
    fn follow(&mut self, script: &Traced, command: &Command) -> Traced {
        let mut piped = None;
        let mut grouped = Traced::default();
        let mut previous = "";
        let mut output = Traced::default();
        for (index, call) in command.calls.iter().enumerate() {
            let step = Step {
                script,
                command,
                call,
                is_conditional: command.syntax.is_conditional(call.within) || previous == "||",
            };
            let printed = self.perform(&step, piped.take());
            if !self.budget.steps(10)
                || !self
                    .budget
                    .text(printed.as_ref().map_or(0, Traced::len) + grouped.len())
            {
                break;
            }
            previous = call.operator();
            let leads_on = |block: &&crate::lang::shell::Block| {
                !block.redirects.is_empty() || block.then.is_some_and(|then| then.value == "|")
            };
            let group = |call: &Call| command.syntax.around(call.within).find(leads_on);
            if self.redirect(&step, &call.redirects, &printed) {
                continue;
            } else if call.operator() == "|" {
                piped = printed;
            } else if let Some(block) = group(call) {
                printed.iter().for_each(|text| grouped.push(text));
                if command
                    .calls
                    .get(index + 1)
                    .and_then(group)
                    .is_none_or(|next| !std::ptr::eq(next, block))
                {
                    let text = Some(std::mem::take(&mut grouped));
                    piped = if self.redirect(&step, &block.redirects, &text) {
                        None
                    } else {
                        text
                    };
                }
            } else {
                printed.iter().for_each(|text| output.push(text));
            }
        }
        output
    }

    /// Hands what the scripts left over to the target.
    pub fn finish(mut self) {
        for (name, file) in std::mem::take(&mut self.files) {
            if !self.is_template(&name, &file) {
                self.deploy(file);
            } else if let Some(source) = file.spec.source {
                self.drafts.consume(source);
            }
        }
        let start = self
            .drafts
            .files
            .asked()
            .first()
            .map(|file| Span::new(*file, 0..0));
        self.drafts
            .report_spent(&self.budget, start.unwrap_or_default());
    }
}

/// A script of which nothing is known but its text.
pub fn read_alone(drafts: &mut Drafts, script: &Traced) {
    let mut setup = Setup::new(drafts);
    setup.run(script, Shell::Unknown);
    let calls = |programs: &[&str]| {
        setup
            .packages
            .iter()
            .any(|name| programs.contains(&name.as_str()))
    };
    if calls(&["apk", "busybox"]) && !calls(&["apt", "apt-get", "dnf", "yum", "cronie"]) {
        setup.drafts.target.daemon = Some(&dialect::BUSYBOX);
    }
    setup.finish();
}

pub fn may_write_jobs(project: ProjectFiles, file: FileId) -> bool {
    let is_script = || match path::suffix(project.tree.path(file)) {
        "" => project
            .text(file)
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("sh")),
        suffix => matches!(suffix, "sh" | "bash" | "tftpl"),
    };
    project.mentions(file).host_job()
        && is_script()
        && ["crontab", "/cron", "[Timer]"]
            .iter()
            .any(|mark| project.text(file).contains(mark))
}

pub fn run_file(project: ProjectFiles, file: FileId) -> Output {
    let mut drafts = Drafts::new(project, Form::Script, project.tree.path(file));
    let script = drafts.files.traced(file);
    read_alone(
        &mut drafts,
        &if project.tree.path(file).ends_with(".tftpl") {
            with_holes_for_terraform(&script)
        } else {
            script
        },
    );
    drafts.finish()
}

fn declared_if(is_conditional: bool) -> Declared {
    Declared::default().provided((!is_conditional).then_some(true), "")
}

/// Terraform fills in each `${...}`, and makes `${` of `$${`.
fn with_holes_for_terraform(script: &Traced) -> Traced {
    let mut masked = Traced::default();
    let mut rest = script.as_str();
    while let Some((before, (inner, after))) = rest
        .split_once("${")
        .and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        masked.push(&script.part(before));
        masked.push(&if before.ends_with('$') {
            script.part(inner).between("{", "}")
        } else {
            crate::lang::Value::unknown(
                inner,
                Reason::Other("Terraform fills it in"),
                script.part(inner).span(),
            )
            .text()
        });
        rest = after;
    }
    masked.push(&script.part(rest));
    masked
}
