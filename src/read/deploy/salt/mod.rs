//! Salt: each state file that declares jobs is a target. Jinja makes YAML, with the project's pillar and grains as holes.

mod render;
mod states;

use super::{Drafts, Output, ProjectFiles, Task};
use crate::lang::{Map, Value};
use crate::model::{FileId, Form, Span};
use crate::text::{Reason, Traced, path};
use render::SaltRenderer;
use std::sync::{Arc, OnceLock};

fn is_pillar(path_in_project: &str) -> bool {
    path::parent(path_in_project)
        .split('/')
        .any(|directory| directory.starts_with("pillar"))
}

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (_, mut files) in
        project.by_project(|name| path::suffix(name) == "sls" && path::name(name) != "top.sls")
    {
        let pillars = Vec::from_iter(
            files.extract_if(.., |file| is_pillar(project.tree.entry(*file).in_project())),
        );
        let shared = Arc::new((pillars, OnceLock::new()));
        for file in files
            .into_iter()
            .filter(|file| project.mentions(*file).host_job())
        {
            let shared = shared.clone();
            tasks.push(Task::new(format!("salt {file}"), move || {
                vec![run_state(
                    project,
                    file,
                    shared.1.get_or_init(|| pillar(project, &shared.0)),
                    &shared.0,
                )]
            }));
        }
    }
    tasks
}

/// Which machine gets which pillar file is not known, so where files disagree, each gives an alternative.
fn pillar(project: ProjectFiles, files: &[FileId]) -> Value {
    let all = Map::default();
    for &file in files {
        let mut run = SaltRenderer::new(Drafts::new(project, Form::Salt, ""), file, Map::default());
        let text = run.text_of(file);
        add_alternatives(&all, &run.data(file, &text).with_holes_for(&secret));
    }
    all.into()
}

fn add_alternatives(all: &Map, data: &Value) {
    for (key, value) in data.entries() {
        match all.get(key.as_str()) {
            Some(Value::Map(inner)) if value.is_map() => add_alternatives(&inner, &value),
            Some(earlier)
                if earlier
                    .alternatives()
                    .iter()
                    .any(|one| one.equals(&value) == Some(true)) => {}
            earlier => all.insert(key, Value::either(earlier.into_iter().chain([value]))),
        }
    }
}

/// Salt decrypts such a value before any template sees it.
fn secret(text: &Traced) -> Option<Value> {
    let is_encrypted = text
        .as_str()
        .trim_start()
        .starts_with("-----BEGIN PGP MESSAGE-----");
    is_encrypted.then(|| Value::unknown("secret", Reason::Other("it is encrypted"), text.span()))
}

fn run_state(
    project: ProjectFiles,
    file: FileId,
    pillar: &Value,
    pillar_files: &[FileId],
) -> Output {
    let drafts = Drafts::new(project, Form::Salt, project.tree.path(file));
    let mut run = SaltRenderer::new(
        drafts,
        file,
        pillar.deep_copy().as_map().cloned().unwrap_or_default(),
    );
    run.states(file);
    if run.reads_pillar {
        for file in pillar_files.iter() {
            run.drafts.files.note(*file);
        }
    }
    run.drafts
        .report_spent(&run.machine.budget, Span::new(file, 0..0));
    run.drafts.finish()
}
