//! Terraform and OpenTofu: each root module is evaluated with its variable files, down through its local modules.

mod evaluation;
mod files;
mod instances;
mod iterations;
mod literals;
mod permissions;
mod resources;

use super::cache::PerFile;
use super::{Drafts, Output, ProjectFiles, Task};
use crate::lang::cursor::Parsed;
use crate::lang::hcl::{self, Block};
use crate::model::{FileId, Form};
use crate::text::path;
use evaluation::Evaluation;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What the tasks of one project share.
struct Modules<'s> {
    project: ProjectFiles<'s>,
    /// The directories that speak of schedules, or call one that does.
    relevant: BTreeSet<&'s str>,
    /// The Terragrunt files that deploy each module.
    units: BTreeMap<String, Vec<FileId>>,
    parsed: PerFile<Parsed<Block>>,
}

fn is_code(name: &str) -> bool {
    matches!(path::suffix(name), "tf" | "tofu")
}

fn is_terragrunt(name: &str) -> bool {
    path::name(name) == "terragrunt.hcl"
}

impl Modules<'_> {
    fn parsed(&self, file: FileId) -> Arc<Parsed<Block>> {
        self.parsed
            .get(file, || hcl::file(&self.project.traced(file)))
    }
}

/// The blocks of one kind in those files that parse.
fn blocks<'f>(files: &'f [Arc<Parsed<Block>>], kind: &'f str) -> impl Iterator<Item = &'f Block> {
    files
        .iter()
        .flat_map(|parsed| parsed.iter())
        .flat_map(|body| &body.blocks)
        .filter(move |block| block.kind == kind)
}

fn speaks(project: ProjectFiles, file: FileId) -> bool {
    let mentions = project.mentions(file);
    mentions.cron || mentions.schedule || mentions.fields
}

/// The directories that a file names as a module's `source`. Finding them needs no parsing.
fn sources<'t>(text: &'t str, directory: &'t str) -> impl Iterator<Item = String> + 't {
    memchr::memmem::find_iter(text.as_bytes(), "source").filter_map(move |at| {
        let value = text[at + 6..]
            .trim_start()
            .strip_prefix('=')?
            .trim_start()
            .strip_prefix('"')?
            .split('"')
            .next()?;
        value.starts_with('.').then(|| path::join(directory, value))
    })
}

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let mut calls = BTreeMap::<&str, Vec<String>>::new();
    let mut relevant = BTreeSet::new();
    for (file, name) in project.files().filter(|(_, name)| is_code(name)) {
        calls
            .entry(path::parent(name))
            .or_default()
            .extend(sources(project.text(file), path::parent(name)));
        if speaks(project, file) {
            relevant.insert(path::parent(name));
        }
    }
    while let new = Vec::from_iter(
        calls
            .iter()
            .filter(|(directory, called)| {
                !relevant.contains(*directory)
                    && called
                        .iter()
                        .any(|module| relevant.contains(module.as_str()))
            })
            .map(|(directory, _)| *directory),
    ) && !new.is_empty()
    {
        relevant.extend(new);
    }
    let called = BTreeSet::from_iter(
        calls
            .iter()
            .flat_map(|(caller, called)| called.iter().filter(move |module| module != caller))
            .map(String::as_str),
    );
    let roots = Vec::from_iter(
        relevant
            .iter()
            .copied()
            .filter(|directory| !called.contains(directory)),
    );
    let mut units = BTreeMap::<_, Vec<_>>::new();
    for (file, name) in project.files().filter(|(_, name)| is_terragrunt(name)) {
        let source = sources(project.text(file), path::parent(name)).next();
        units
            .entry(source.unwrap_or(path::parent(name).into()))
            .or_default()
            .push(file);
    }
    let modules = Arc::new(Modules {
        project,
        relevant,
        units,
        parsed: PerFile::default(),
    });
    let task = |root| {
        let modules = modules.clone();
        Task::new(format!("terraform {root}"), move || deploy(&modules, root))
    };
    roots.into_iter().map(task).collect()
}

/// Variable files that Terraform does not load by itself each make a further target, which is judged but not deployed.
fn deploy(modules: &Modules, root: &str) -> Vec<Output> {
    let tree = modules.project.tree;
    let is_automatic = |file: &FileId| {
        path::name(tree.path(*file)).starts_with("terraform.tfvars")
            || tree.path(*file).contains(".auto.tfvars")
    };
    let is_own = |file: &FileId| {
        Some(tree.path(*file)).is_some_and(|name| {
            (name.ends_with(".tfvars") || name.ends_with(".tfvars.json"))
                && (path::parent(name) == root
                    || (path::parent(path::parent(name)) == root
                        && !tree
                            .within(path::parent(name))
                            .iter()
                            .any(|other| is_code(tree.path(*other)))))
        })
    };
    let (mut automatic, others): (Vec<_>, Vec<_>) = tree
        .below(root)
        .into_iter()
        .filter(is_own)
        .partition(is_automatic);
    automatic.sort_by_key(|file| tree.path(*file).contains(".auto."));
    let targets = [None].into_iter().chain(
        others
            .into_iter()
            .filter(|file| speaks(modules.project, *file))
            .map(Some),
    );
    let of_target = |extra: Option<FileId>| {
        let mut drafts = Drafts::new(
            modules.project,
            Form::Terraform,
            extra.map_or(root, |file| tree.path(file)),
        );
        drafts.is_optional = extra.is_some();
        Evaluation::run(
            modules,
            drafts,
            root,
            &Vec::from_iter(automatic.iter().copied().chain(extra)),
        )
    };
    let of_unit = |unit: &FileId| {
        let drafts = Drafts::new(
            modules.project,
            Form::Terraform,
            path::parent(tree.path(*unit)),
        );
        Evaluation::run(modules, drafts, root, &[&automatic[..], &[*unit]].concat())
    };
    let units = modules.units.get(root).into_iter().flatten();
    targets.map(of_target).chain(units.map(of_unit)).collect()
}
