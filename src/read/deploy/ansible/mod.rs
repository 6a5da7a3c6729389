//! Ansible: roles, playbooks and loose task files, each run for the distinct sets of variables that hosts give it.

mod cron;
mod delegation;
mod files;
mod inventory;
mod key_values;
mod loops;
mod packages;
mod plays;
mod tasks;
mod variables;

use super::{Drafts, Output, ProjectFiles, Task};
use crate::model::{FileId, Form};
use crate::text::path;
use plays::{AnsibleProject, Use};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use tasks::PlayRun;
use variables::Layer;

fn is_yaml(file: &str) -> bool {
    matches!(path::suffix(file), "yml" | "yaml")
}

/// The role whose own directories hold a file.
fn role_of<'p>(project: ProjectFiles, file: &'p str) -> Option<&'p str> {
    let is_part = |directory: &&str| {
        matches!(
            path::name(directory),
            "tasks" | "handlers" | "templates" | "files" | "defaults" | "vars"
        )
    };
    let is_role = |role: &&str| {
        project
            .first_of(role, &["tasks/main.yml", "tasks/main.yaml"])
            .is_some()
            || (role.contains("/roles/")
                && !project.tree.within(&format!("{role}/tasks")).is_empty())
    };
    path::ancestors(file)
        .filter(is_part)
        .map(path::parent)
        .find(is_role)
}

/// Whether a text is a list whose items call the modules that deploy jobs.
fn looks_like_tasks(text: &str) -> bool {
    let first = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_start)
        .find(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("---"));
    first.is_some_and(|line| line.starts_with("- "))
        && ["cron:", "cron ", "template:", "copy:", "infile:"]
            .iter()
            .any(|module| text.contains(module))
}

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let mut roles = BTreeSet::new();
    let mut others = BTreeMap::<&str, Vec<FileId>>::new();
    for (file, name) in project.files().filter(|(file, name)| {
        project.mentions(*file).host_job() || name.contains(".timer") || name.contains("cron")
    }) {
        match role_of(project, name) {
            Some(role) => drop(roles.insert((project.tree.entry(file).project(), role))),
            None if is_yaml(name)
                && project.mentions(file).host_job()
                && looks_like_tasks(project.text(file)) =>
            {
                others
                    .entry(project.tree.entry(file).project())
                    .or_default()
                    .push(file)
            }
            None => {}
        }
    }
    let projects = roles
        .iter()
        .map(|(project_root, _)| *project_root)
        .chain(others.keys().copied());
    let estates =
        BTreeMap::from_iter(projects.map(|project_root| (project_root, Arc::new(OnceLock::new()))));
    let of_role = |(project_root, role)| {
        let ansible = estates[project_root].clone();
        Task::new(format!("ansible role {role}"), move || {
            run_role(
                ansible.get_or_init(|| AnsibleProject::of(project, project_root)),
                role,
            )
        })
    };
    let of_others = |(project_root, files): (_, Vec<FileId>)| {
        let ansible = estates[project_root].clone();
        Task::new(format!("ansible plays {files:?}"), move || {
            run_plays(
                ansible.get_or_init(|| AnsibleProject::of(project, project_root)),
                &files,
            )
        })
    };
    roles
        .into_iter()
        .map(of_role)
        .chain(others.into_iter().map(of_others))
        .collect()
}

/// Runs something once for each set of variables that makes a difference to its jobs.
fn variants<'s>(
    ansible: &AnsibleProject<'s>,
    place: &str,
    uses: &[&Use],
    defaults: &[Layer],
    own: &[Layer],
    work: &mut dyn FnMut(&mut PlayRun<'_, 's>),
) -> Vec<Output> {
    let uses_rpm = uses
        .iter()
        .any(|usage| packages::uses_rpm(ansible, place, usage));
    let mut outputs = Vec::new();
    let mut hosts = Vec::<Vec<&str>>::new();
    let mut seen = BTreeMap::<_, variables::Runs>::new();
    for (usage, (host, of_host)) in uses.iter().flat_map(|usage| {
        ansible
            .inventory
            .hosts(&usage.hosts)
            .into_iter()
            .map(move |host| (usage, host))
    }) {
        let layers = Vec::from_iter(
            defaults
                .iter()
                .chain(&of_host)
                .chain(&usage.variables)
                .chain(own)
                .cloned()
                .chain(
                    [&usage.role_variables, &usage.facts, &usage.parameters]
                        .map(|given| Layer::Inline(given.clone())),
                ),
        );
        let circumstances = usage.circumstances();
        let runs = seen.entry(circumstances).or_default();
        if let Some(earlier) = runs.covering(ansible, &layers) {
            hosts[earlier].push(host);
            continue;
        }
        let mut drafts = Drafts::new(ansible.project, Form::Ansible, place);
        if !outputs.is_empty() {
            drafts.target.name += &format!(
                " ({})",
                if host.is_empty() {
                    format!("use {}", outputs.len() + 1)
                } else {
                    host.into()
                }
            );
        }
        drafts.target.uses_rpm = uses_rpm;
        let mut run = PlayRun::new(ansible, drafts, layers, usage);
        work(&mut run);
        let (output, lookups) = run.finish();
        runs.add(lookups, outputs.len());
        outputs.push(output);
        hosts.push(vec![host]);
    }
    for (output, hosts) in outputs.iter().zip(hosts) {
        // A nameless host stands for any.
        if !hosts.contains(&"") {
            output.goes_to(hosts.into_iter().map(String::from).collect());
        }
    }
    outputs
}

fn run_role(ansible: &AnsibleProject, role: &str) -> Vec<Output> {
    let tree = ansible.project.tree;
    let alone = Use::default();
    let layers = |directory: &str| {
        let files = tree.below(&format!("{role}/{directory}")).into_iter();
        Vec::from_iter(
            files
                .filter(|file| {
                    path::stem(tree.path(*file)) == "main"
                        || path::parent(tree.path(*file)).ends_with("/main")
                })
                .map(Layer::File),
        )
    };
    let mut uses = ansible.uses_of(role);
    if uses.is_empty() {
        uses.push(&alone);
    }
    let mut entries = [
        tree.below(&format!("{role}/tasks")),
        tree.below(&format!("{role}/handlers")),
    ]
    .concat();
    entries.retain(|file| is_yaml(tree.path(*file)));
    entries.sort_by_key(|file| !tree.path(*file)[role.len()..].starts_with("/tasks/main."));
    variants(
        ansible,
        role,
        &uses,
        &layers("defaults"),
        &layers("vars"),
        &mut |run| {
            run.directory = role.into();
            for (index, file) in entries.iter().enumerate() {
                if index == 0
                    || (!run.visited.contains(file) && ansible.project.mentions(*file).host_job())
                {
                    run.entry(*file, index > 0);
                }
            }
        },
    )
}

/// `files` are the playbooks and task files outside roles that speak of jobs.
fn run_plays(ansible: &AnsibleProject, files: &[FileId]) -> Vec<Output> {
    let tree = ansible.project.tree;
    let mut outputs = Vec::new();
    let mut visited = BTreeSet::<FileId>::new();
    let loose = Vec::from_iter(
        files
            .iter()
            .filter(|file| ansible.plays.iter().all(|play| play.file != **file)),
    );
    let includes_one = |playbook: FileId| {
        loose.iter().any(|file| {
            ansible
                .project
                .text(playbook)
                .contains(path::name(tree.path(**file)))
        })
    };
    for play in ansible
        .plays
        .iter()
        .filter(|play| files.contains(&play.file) || includes_one(play.file))
    {
        outputs.extend(variants(
            ansible,
            tree.path(play.file),
            &[&play.usage],
            &[],
            &[],
            &mut |run| {
                run.play(play);
                visited.extend(&run.visited);
            },
        ));
    }
    for file in loose.into_iter().filter(|file| !visited.contains(*file)) {
        outputs.extend(variants(
            ansible,
            tree.path(*file),
            &[&Use::default()],
            &[],
            &[],
            &mut |run| {
                run.directory = path::parent(tree.path(*file))
                    .trim_end_matches("/tasks")
                    .into();
                run.entry(*file, false);
            },
        ));
    }
    outputs
}
