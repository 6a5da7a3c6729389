//! Chef: each recipe that declares jobs is a target. Attributes are the cookbooks' defaults, and holes beyond those.

mod cron;
mod resources;
mod run;

use super::cache::PerFile;
use super::{Drafts, Output, ProjectFiles, Task, speaks_of_jobs};
use crate::lang::ruby::{self, Program};
use crate::lang::{Map, Value};
use crate::model::{FileId, Form, Span};
use crate::read::native::declarations;
use crate::text::{Reason, path};
use foldhash::{HashMap, HashSet};
use run::{ChefRun, Resource};
use std::sync::Arc;

pub struct Cookbooks<'s> {
    project: ProjectFiles<'s>,
    /// The directory of each, by its name.
    directories: HashMap<String, &'s str>,
    /// The custom resources that may make a job or its service.
    resources: HashMap<String, FileId>,
    job_resources: HashSet<String>,
    programs: PerFile<Program>,
}

/// The cookbook that a recipe or a custom resource belongs to.
fn cookbook_of(file: &str) -> &str {
    path::parent(path::parent(file))
}

/// The first argument of a line that begins with `method`.
fn declared_name<'t>(text: &'t str, method: &str) -> Option<&'t str> {
    let rest = text
        .lines()
        .find_map(|line| line.strip_prefix(method)?.strip_prefix([' ', '(']))?;
    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
        .find(|word| !word.is_empty())
}

impl<'s> Cookbooks<'s> {
    fn of(project: ProjectFiles<'s>, files: &[FileId]) -> Cookbooks<'s> {
        let resources = Default::default();
        let mut all = Cookbooks {
            project,
            directories: Default::default(),
            resources,
            job_resources: Default::default(),
            programs: Default::default(),
        };
        all.job_resources
            .extend(declarations::all(project.settings).filter_map(|row| row.chef.clone()));
        let mut custom = Vec::new();
        for &file in files {
            let own = project.tree.path(file);
            let text = project.text(file);
            let metadata = project
                .first_of(cookbook_of(own), &["metadata.rb"])
                .and_then(|file| declared_name(project.text(file), "name"));
            let cookbook = metadata.unwrap_or(path::name(cookbook_of(own)));
            all.directories
                .entry(cookbook.into())
                .or_insert(cookbook_of(own));
            if path::name(path::parent(own)) == "resources" {
                let by_file = if path::stem(own) == "default" {
                    cookbook.into()
                } else {
                    format!("{cookbook}_{}", path::stem(own))
                };
                custom.push((
                    declared_name(text, "provides").map_or(by_file.replace('-', "_"), Into::into),
                    file,
                ));
            }
        }
        while let Some((name, _)) = custom.iter().find(|(name, file)| {
            !all.job_resources.contains(name) && all.speaks(project.text(*file))
        }) {
            all.job_resources.insert(name.clone());
        }
        all.resources = custom
            .into_iter()
            .filter(|(name, file)| {
                all.job_resources.contains(name) || project.text(*file).contains("systemd")
            })
            .collect();
        all
    }

    fn speaks(&self, text: &str) -> bool {
        let mut code = text
            .lines()
            .map(str::trim_start)
            .filter(|line| !line.starts_with('#'));
        code.any(|line| {
            speaks_of_jobs(line)
                || self
                    .job_resources
                    .contains(line.split([' ', '(']).next().unwrap_or(line))
        })
    }

    fn program(&self, file: FileId) -> Arc<Program> {
        let parse = if path::suffix(self.project.tree.path(file)) == "rb" {
            ruby::program
        } else {
            ruby::template
        };
        self.programs
            .get(file, || parse(&self.project.traced(file)))
    }

    fn is_used(&self, resource: &str, files: &[FileId]) -> bool {
        let uses = |line: &str| {
            line.trim_start()
                .strip_prefix(resource)
                .is_some_and(|rest| rest.starts_with([' ', '(']))
        };
        files
            .iter()
            .map(|file| self.project.text(*file))
            .any(|text| text.contains(resource) && text.lines().any(uses))
    }
}

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let is_code = |name: &str| {
        let has_recipes = || {
            !project
                .tree
                .within(&format!("{}/recipes", cookbook_of(name)))
                .is_empty()
        };
        let has_metadata = || {
            project
                .first_of(cookbook_of(name), &["metadata.rb"])
                .is_some()
        };
        path::suffix(name) == "rb"
            && matches!(path::name(path::parent(name)), "recipes" | "resources")
            && (has_metadata() || has_recipes())
    };
    let mut tasks = Vec::new();
    for (_, files) in project.by_project(is_code) {
        let cookbooks = Arc::new(Cookbooks::of(project, &files));
        for &file in files
            .iter()
            .filter(|file| cookbooks.speaks(project.text(**file)))
        {
            let resource = cookbooks
                .resources
                .iter()
                .find(|(_, own)| **own == file)
                .map(|(name, _)| name.clone());
            if resource
                .as_ref()
                .is_none_or(|name| !cookbooks.is_used(name, &files))
            {
                let cookbooks = cookbooks.clone();
                tasks.push(Task::new(format!("chef {file}"), move || {
                    vec![run_file(&cookbooks, file, resource.is_some())]
                }));
            }
        }
    }
    tasks
}

/// Runs a recipe, or with unknown properties a custom resource that the project does not use.
fn run_file(cookbooks: &Cookbooks, file: FileId, is_resource: bool) -> Output {
    let project = cookbooks.project;
    let start = Span::new(file, 0..0);
    let mut run = ChefRun::new(
        cookbooks,
        Drafts::new(project, Form::Chef, project.tree.path(file)),
    );
    if is_resource {
        let unknown = Value::unknown("name", Reason::Unset, None);
        let properties = Map::of([("name", unknown.clone())]).with_rest(unknown.hole());
        run.custom_resource(
            file,
            &Resource {
                properties,
                calls: Vec::new(),
            },
            Default::default(),
        );
    } else {
        run.file(file);
    }
    run.drafts.report_spent(&run.machine.budget, start);
    run.drafts.finish()
}
