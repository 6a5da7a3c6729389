//! Puppet: each class that declares jobs is a target, run once for each set of arguments that other classes give it.

mod compiler;
mod cron;
mod environment;
mod functions;
mod hiera;
mod nodes;
mod other_classes;
mod outline;
mod public_modules;
mod resources;

use super::{Declared, Drafts, Output, ProjectFiles, Task};
use crate::lang::eval::{self, Reach};
use crate::lang::puppet::{Definition, Kind};
use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::{FileId, Form, Span, Unreadable};
use crate::text::{Reason, path};
use compiler::Compiler;
use environment::Environment;
use other_classes::{MOST_USES, own_copy};
use std::sync::Arc;

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (project_root, manifests) in project.by_project(|name| path::suffix(name) == "pp") {
        let environment = Arc::new(Environment::of(project, project_root, &manifests));
        tasks.extend(environment.job_files.iter().map(|&file| {
            let environment = environment.clone();
            Task::new(format!("puppet {file}"), move || {
                run_file(&environment, file)
            })
        }));
        let may_hold_tables = |(file, name): &(FileId, &str)| {
            project.mentions(*file).host_job()
                && path::suffix(name) == "yaml"
                && path::below(project_root, name).is_some()
        };
        for (file, _) in project
            .files()
            .filter(may_hold_tables)
            .filter(|(file, _)| environment.has_public_tables(*file))
        {
            let environment = environment.clone();
            tasks.push(Task::new(format!("hiera {file}"), move || {
                vec![run_tables(&environment, file)]
            }));
        }
    }
    tasks
}

/// The jobs that a file of Hiera data gives to the main class of a public module.
fn run_tables(environment: &Environment, file: FileId) -> Output {
    let project = environment.project;
    let mut run = Compiler::new(
        environment,
        Drafts::new(project, Form::Puppet, project.tree.path(file)),
    );
    run.drafts.files.note(file);
    let data = hiera::without_interpolation(&project.document(file, Flavor::Python));
    for (key, kind) in environment.public_tables() {
        for (title, attributes) in data.get(key).entries() {
            let declared = Declared {
                name: Some(title.as_str().into()),
                ..Declared::at(title.span().unwrap_or(Span::new(file, 0..0)))
            };
            run.public_type(kind, &Value::Text(title), &attributes, declared);
        }
    }
    run.drafts.finish()
}

fn run_file(environment: &Environment, file: FileId) -> Vec<Output> {
    let project = environment.project;
    let parsed = environment.parsed(file);
    let start = |name: Option<&str>| {
        let mut drafts = Drafts::new(project, Form::Puppet, project.tree.path(file));
        drafts.files.note(file);
        if let Some(name) = name {
            drafts.target.name = name.into();
        }
        Compiler::new(environment, drafts)
    };
    let finish = |mut run: Compiler| {
        run.drafts
            .report_spent(&run.machine.budget, Span::new(file, 0..0));
        run.drafts.finish()
    };
    let mut top = start(None);
    let manifest = match &*parsed {
        Ok(manifest) => manifest,
        Err(error) => {
            top.drafts.unparsed(file, error);
            return vec![finish(top)];
        }
    };
    eval::eval(&mut top, &manifest.top);
    let mut outputs = vec![finish(top)];
    for definition in manifest
        .definitions
        .iter()
        .filter(|definition| environment.declares_jobs(&definition.code.body))
    {
        let name = definition.name.as_str();
        let mut scout = start(Some(name));
        let uses = uses(&mut scout, definition);
        // With several sets of arguments, it is not known which node gets which.
        let nodes = (uses.len() == 1)
            .then(|| nodes::of(environment, definition))
            .flatten();
        if uses.len() > MOST_USES {
            let mut run = start(Some(name));
            let limit = Unreadable::OverBudget("gives a class more than 2,000 sets of arguments");
            run.drafts
                .unreadable(definition.span.unwrap_or(Span::new(file, 0..0)), limit);
            outputs.push(finish(run));
        }
        for (index, (arguments, reach)) in uses.into_iter().enumerate() {
            let target = match index {
                0 => name.to_owned(),
                _ => format!("{name} (use {})", index + 1),
            };
            let run_for = |target: &str, own: Option<FileId>| {
                let mut run = start(Some(target));
                run.drafts.files.note_all(&scout.drafts.files.asked());
                run.machine.reach = reach.min(Reach::Maybe);
                run.machines.own = own;
                let title = (definition.kind == Kind::Define)
                    .then(|| Value::unknown("title", Reason::Unset, definition.span));
                run.instantiate(definition, title, &own_copy(&arguments));
                run
            };
            let mut run = run_for(&target, None);
            let apart = std::mem::take(&mut run.machines.apart);
            let output = finish(run);
            if let Some(nodes) = &nodes
                && apart.is_empty()
            {
                output.goes_to(nodes.clone());
            }
            outputs.push(output);
            let mut seen = foldhash::HashSet::default();
            for (own, _) in apart.iter().filter(|(_, values)| seen.insert(*values)) {
                let machine = path::stem(project.tree.path(*own));
                outputs.push(finish(run_for(
                    &format!("{target} ({machine})"),
                    Some(*own),
                )));
            }
        }
    }
    outputs
}
/// The arguments with which a definition is run as a target of its own.
fn uses(scout: &mut Compiler, definition: &Definition) -> Vec<(Map, Reach)> {
    match definition.kind {
        Kind::Class => scout.arguments_of(&definition.name),
        Kind::Node => vec![Default::default()],
        // What a defined type says by itself is still judged where the project does not use it.
        Kind::Define if !scout.environment.is_used(&definition.name) => {
            vec![(Map::default(), Reach::Maybe)]
        }
        _ => Vec::new(),
    }
}
