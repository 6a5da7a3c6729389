//! Images: what a Dockerfile builds, how a Compose service starts it, and the scripts that belong to neither.

mod build;
mod compose;
mod here_documents;
mod start;

use super::install_script::{self, Setup};
use super::{Drafts, Output, ProjectFiles, Task};
use crate::model::{FileId, Form};
use crate::text::path;
use compose::Service;

fn is_dockerfile(name: &str) -> bool {
    let name = path::name(name);
    let is_template = crate::lang::template::without_suffix(name) != name;
    (name.starts_with("Dockerfile")
        || name.starts_with("Containerfile")
        || name.to_ascii_lowercase().ends_with(".dockerfile"))
        && !is_template
        && !name.ends_with("ignore")
}

fn is_compose_file(name: &str) -> bool {
    matches!(path::suffix(name), "yml" | "yaml") && path::name(name).contains("compose")
}

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let is_wanted = |name: &str| {
        is_dockerfile(name)
            || is_compose_file(name)
            || matches!(path::suffix(name), "" | "sh" | "bash" | "tftpl")
    };
    let task = |(project_root, files): (&str, Vec<FileId>)| {
        Task::new(format!("docker {project_root}"), move || {
            run_project(project, &files)
        })
    };
    project
        .by_project(is_wanted)
        .into_iter()
        .map(task)
        .collect()
}

/// Whether the Dockerfile, or a script or crontab near it, speaks of cron.
fn speaks_of_jobs(project: ProjectFiles, dockerfile: FileId) -> bool {
    let is_hint = |file: &FileId| {
        let name = project.tree.path(*file);
        path::name(name).contains("cron")
            || name.contains("/periodic/")
            || (project.mentions(*file).cron && path::suffix(name) == "sh")
    };
    project.mentions(dockerfile).cron
        || project
            .tree
            .below(path::parent(project.tree.path(dockerfile)))
            .iter()
            .any(is_hint)
}

fn run_project(project: ProjectFiles, files: &[FileId]) -> Vec<Output> {
    let named = |test: fn(&str) -> bool| {
        files
            .iter()
            .copied()
            .filter(move |file| test(project.tree.path(*file)))
    };
    let dockerfiles =
        Vec::from_iter(named(is_dockerfile).filter(|file| speaks_of_jobs(project, *file)));
    let matters = |file: &FileId| !dockerfiles.is_empty() || project.mentions(*file).service_job();
    let services = Vec::from_iter(
        named(is_compose_file)
            .filter(matters)
            .flat_map(|file| Service::all_in(project, file)),
    );
    let mut outputs = Vec::from_iter(
        services
            .iter()
            .filter_map(|service| service.ofelia_jobs(project, &services)),
    );
    for &dockerfile in &dockerfiles {
        let users = services
            .iter()
            .filter(|service| service.dockerfile == Some(dockerfile));
        let mut runs = Vec::from_iter(
            users.map(|service| container(project, Some(dockerfile), Some(service))),
        );
        if runs.iter().any(|(_, has_daemon)| *has_daemon) {
            runs.retain(|(_, has_daemon)| *has_daemon);
        } else {
            runs = vec![
                runs.pop()
                    .unwrap_or_else(|| container(project, Some(dockerfile), None)),
            ];
        }
        outputs.extend(runs.into_iter().map(|(output, _)| output));
    }
    let stock = services
        .iter()
        .filter(|service| service.dockerfile.is_none() && service.speaks_of_jobs());
    outputs.extend(stock.map(|service| container(project, None, Some(service)).0));
    let followed = foldhash::HashSet::from_iter(
        outputs
            .iter()
            .flat_map(|output| output.asked.iter().copied()),
    );
    let scripts = files
        .iter()
        .filter(|file| !followed.contains(file) && install_script::may_write_jobs(project, **file));
    outputs.extend(scripts.map(|file| install_script::run_file(project, *file)));
    outputs
}

/// One container, and whether it starts a cron daemon.
fn container(
    project: ProjectFiles,
    dockerfile: Option<FileId>,
    service: Option<&Service>,
) -> (Output, bool) {
    let own = dockerfile
        .or(service.map(|service| service.file))
        .unwrap_or_default();
    let mut drafts = Drafts::new(project, Form::Docker, project.tree.path(own));
    if let Some(service) = service {
        drafts.target.name += &format!(" ({})", service.name);
    }
    let mut setup = Setup::new(&mut drafts);
    setup.user = Some("root".into());
    setup.directory = String::new();
    let mut recipe = build::Recipe::default();
    if let Some(file) = dockerfile {
        build::build(&mut setup, &mut recipe, file, service);
    }
    if let Some(service) = service {
        service.apply(&mut setup, &mut recipe);
    }
    let has_daemon = start::start(setup, recipe);
    (drafts.finish(), has_daemon)
}
