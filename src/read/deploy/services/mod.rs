//! Files that hand schedules to a platform. The table of declarations says where each keeps them.

mod cloudformation;
mod serverless;
mod structured;

use super::{Declared, Drafts, Output, ProjectFiles, Task};
use crate::lang::Value;
use crate::model::{Declaration, FileId, Form, scheduler};
use crate::read::native::declarations;
use crate::schedule::Dialect;
use crate::text::path;

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (file, name) in project.files() {
        // The survey does not open TOML.
        let may_speak = path::suffix(name) == "toml" || project.mentions(file).service_job();
        if !may_speak {
            continue;
        }
        let is_for_it = |row: &&Declaration| {
            row.file
                .as_ref()
                .is_some_and(|pattern| path::matches(pattern, path::name(name)))
        };
        let rows = Vec::from_iter(declarations::all(project.settings).filter(is_for_it));
        if !rows.is_empty() {
            tasks.push(Task::new(format!("platform {name}"), move || {
                vec![platform_file(project, file, &rows)]
            }));
        } else if cloudformation::is_template(project, file) {
            tasks.push(Task::new(format!("cloudformation {name}"), move || {
                vec![cloudformation::deploy(project, file)]
            }));
        }
    }
    tasks
}

fn platform_file(project: ProjectFiles, file: FileId, rows: &[&Declaration]) -> Output {
    let name = project.tree.path(file);
    let mut drafts = Drafts::new(project, Form::Platform, name);
    drafts.files.note(file);
    match structured::read(project, file) {
        Ok(content) => {
            let content = serverless::with_variables(name, content);
            for row in rows {
                declare(
                    &mut drafts,
                    row,
                    &content,
                    &Declared::default(),
                    path::name(path::parent(name)),
                );
            }
        }
        // Nomad's files are often templates of another tool, and the census names them.
        Err(error)
            if matches!(path::suffix(name), "toml" | "jsonc")
                && project.text(file).contains("cron") =>
        {
            drafts.unparsed(file, &error)
        }
        Err(_) => {}
    }
    if drafts.len() > 0 {
        drafts.consume(file);
    }
    drafts.finish()
}

/// `owner` names a job for which the row finds no name.
fn declare(
    drafts: &mut Drafts,
    row: &Declaration,
    resource: &Value,
    outer: &Declared,
    owner: &str,
) {
    let Ok(dialect) = Dialect::named(&row.dialect) else {
        return;
    };
    for found in declarations::find(row, resource) {
        let Some(span) = outer.calls.first().copied().or(found.schedule.span()) else {
            continue;
        };
        let name = [found.name.as_str().unwrap_or_default(), &found.label, owner]
            .into_iter()
            .find(|name| !name.is_empty());
        let declared = Declared {
            calls: vec![span],
            name: name.map(Into::into),
            ..outer.clone()
        };
        drafts.schedule(&declared, &scheduler::SERVICE, dialect, &found);
    }
}
