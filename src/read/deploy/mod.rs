//! Deploy tools. Each yields what the real tool would, and leaves the reading of that to the native readers.

mod ansible;
pub mod broken_files;
mod cache;
mod chef;
pub mod config_map;
mod declared;
mod docker;
mod drafts;
mod helm;
mod host_files;
mod install_script;
mod kustomize;
mod nixos;
mod packages;
mod puppet;
mod salt;
mod schedules;
mod services;
mod terraform;

pub use drafts::{CronEntry, Declared, Drafts, FileSpec, Output};

use drafts::as_alternative;
use host_files::{is_job_text, makes_job_file, speaks_of_jobs, unit_text};

use super::discover::Survey;
use super::mentions::Mentions;
use crate::lang::template;
use crate::lang::value::{self, Flavor, Value};
use crate::model::{FileId, FileKind, Form, Input, Settings, Span};
use crate::text::Traced;
use crate::text::{FileTree, parallel, path};

/// What a tool may look at.
#[derive(Clone, Copy)]
pub struct ProjectFiles<'s> {
    pub tree: &'s FileTree,
    pub survey: &'s Survey,
    pub settings: &'s Settings,
}

/// Work that shares nothing mutable with other work.
pub struct Task<'s> {
    /// The same for the same work on a later pass.
    key: String,
    work: Box<dyn Fn() -> Vec<Output> + Sync + 's>,
}

impl<'s> Task<'s> {
    pub fn new(key: String, work: impl Fn() -> Vec<Output> + Sync + 's) -> Task<'s> {
        Task {
            key,
            work: Box::new(work),
        }
    }
}

impl<'s> ProjectFiles<'s> {
    /// The project's own files with their paths.
    pub fn files(self) -> impl Iterator<Item = (FileId, &'s str)> {
        self.tree
            .listed()
            .filter(move |file| !self.tree.entry(*file).is_on_host())
            .map(move |file| (file, self.tree.path(file)))
    }

    /// The files whose path passes a test, by their project.
    pub fn by_project(
        self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> std::collections::BTreeMap<&'s str, Vec<FileId>> {
        let mut projects = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (file, _) in self.files().filter(|(_, name)| is_wanted(name)) {
            projects
                .entry(self.tree.entry(file).project())
                .or_default()
                .push(file);
        }
        projects
    }

    pub fn mentions(self, file: FileId) -> Mentions {
        self.survey.mentions(file)
    }

    /// Looks into a file without making it an input of the run.
    pub fn peek(self, file: FileId, holds: impl Fn(&str) -> bool) -> bool {
        let bytes = self.tree.bytes(file, |_| true).ok().flatten();
        bytes.is_some_and(|bytes| holds(&String::from_utf8_lossy(&bytes)))
    }

    pub fn text(self, file: FileId) -> &'s str {
        &self.tree.source(file).text
    }

    pub fn traced(self, file: FileId) -> Traced {
        self.tree
            .source(file)
            .traced(Span::new(file, 0..self.text(file).len()))
    }

    /// The first document of a YAML or JSON file.
    pub fn document(self, file: FileId, flavor: Flavor) -> Value {
        self.documents(file, flavor)
            .into_iter()
            .next()
            .unwrap_or_default()
    }

    /// Every tool reads its data through here, so a file that does not parse is noted in one place.
    pub fn documents(self, file: FileId, flavor: Flavor) -> Vec<Value> {
        let (documents, error) = value::documents(&self.traced(file), flavor);
        if let Some((span, message)) = error {
            self.survey
                .broken()
                .insert(file, crate::lang::eval::SyntaxError { span, message });
        }
        documents
    }

    /// The first of these names that is a file in the directory.
    pub fn first_of(self, directory: &str, names: &[&str]) -> Option<FileId> {
        names
            .iter()
            .find_map(|name| self.tree.find(&path::join(directory, name)))
    }
}

const TOOLS: [fn(ProjectFiles) -> Vec<Task>; 11] = [
    helm::tasks,
    kustomize::tasks,
    terraform::tasks,
    ansible::tasks,
    puppet::tasks,
    chef::tasks,
    salt::tasks,
    docker::tasks,
    services::tasks,
    packages::tasks,
    nixos::tasks,
];

/// What the tools have made of a project.
#[derive(Default)]
pub struct Deployed(Vec<(String, Vec<Output>)>);

impl Deployed {
    /// Does the work that is new, or that read one of the changed files.
    pub fn update(&mut self, project: ProjectFiles, changed: &[FileId]) {
        let is_current = |outputs: &Vec<Output>| {
            outputs.iter().all(|output| {
                changed
                    .iter()
                    .all(|file| output.asked.binary_search(file).is_err())
            })
        };
        let mut kept: foldhash::HashMap<_, _> = std::mem::take(&mut self.0)
            .into_iter()
            .filter(|(_, outputs)| !outputs.is_empty() && is_current(outputs))
            .collect();
        let tasks = Vec::from_iter(TOOLS.iter().flat_map(|tool| tool(project)));
        let due = Vec::from_iter(tasks.iter().filter(|task| !kept.contains_key(&task.key)));
        let mut done = parallel::map_deep(project.settings.threads_for(due.len()), &due, |task| {
            (task.work)()
        })
        .into_iter();
        self.0 = tasks
            .iter()
            .map(|task| {
                (
                    task.key.clone(),
                    kept.remove(&task.key)
                        .or_else(|| done.next())
                        .unwrap_or_default(),
                )
            })
            .collect();
        if project.settings.is_short_lived && changed.is_empty() {
            std::mem::forget(tasks);
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.0.iter().flat_map(|(_, outputs)| outputs)
    }

    /// Without the values of unknown use that some target turned out to use.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        let used =
            std::collections::BTreeSet::from_iter(self.outputs().flat_map(|output| &output.used));
        let is_used = move |value: &Span| {
            used.range(value.before()..)
                .next()
                .is_some_and(|used| value.holds(**used))
        };
        self.outputs()
            .flat_map(|output| &output.inputs)
            .filter(move |input| {
                let value = input
                    .deployment
                    .as_ref()
                    .filter(|deployment| deployment.form == Form::Value);
                !value
                    .and_then(|deployment| deployment.calls.first())
                    .is_some_and(&is_used)
            })
    }
}

/// A template that no tool was found for is read as far as it is literal. `None` if it has no markup.
pub fn with_markup_masked(tree: &FileTree, input: &Input) -> Option<FileId> {
    let source = tree.source(input.file);
    let is_workflow = matches!(input.kind, FileKind::Yaml)
        && input.path.contains(".github/workflows/")
        && tree.path(input.file) == input.path;
    if input.is_on_host || is_workflow || !template::has_markup(&source.text) {
        return None;
    }
    let masked = template::mask(&source.traced(Span::new(input.file, 0..source.text.len())));
    (masked.as_str() != source.text).then(|| tree.derive(input.file, masked))
}
