//! The plays of a project, and the uses that they make of roles.

use super::inventory::Inventory;
use super::packages::Packages;
use super::tasks::module_of;
use super::variables::{Layer, VariableFiles};
use crate::lang::value::{Documents, Flavor};
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::read::deploy::cache::PerFile;
use crate::text::budget::Budget;
use crate::text::{Reason, Traced, parallel, path};
use foldhash::HashMap;
use std::sync::{Arc, OnceLock};

/// The circumstances under which a role or a list of tasks runs.
#[derive(Default, Clone)]
pub struct Use {
    pub playbook: Option<FileId>,
    /// The pattern of the play.
    pub hosts: String,
    pub variables: Vec<Layer>,
    /// The `vars` that a play or a task gives the role.
    pub role_variables: Value,
    /// The other keys beside the role's name. They beat even `set_fact`.
    pub parameters: Value,
    /// What the play has set with `set_fact` by then.
    pub facts: Value,
    pub when: Value,
    pub module_defaults: Value,
    pub become_user: Value,
}

fn undecided((name, value): (Arc<Traced>, Value)) -> (Arc<Traced>, Value) {
    let reason = Reason::Other("a condition in the play decides it");
    let unknown = Value::unknown(name.as_str(), reason, value.span());
    (name, unknown)
}

impl Use {
    fn set_facts(&mut self, facts: impl IntoIterator<Item = (Arc<Traced>, Value)>) {
        let all: Map = self.facts.entries().into_iter().chain(facts).collect();
        self.facts = all.into();
    }

    /// Equal for uses that differ in nothing but their variables.
    pub fn circumstances(&self) -> [String; 3] {
        [&self.when, &self.module_defaults, &self.become_user]
            .map(|value| value.text().as_str().into())
    }
}

pub struct Play {
    pub file: FileId,
    pub body: Value,
    pub usage: Use,
}

pub struct AnsibleProject<'s> {
    pub project: ProjectFiles<'s>,
    pub project_root: &'s str,
    pub inventory: Inventory,
    pub variable_files: VariableFiles<'s>,
    pub task_files: PerFile<Documents>,
    pub plays: Vec<Play>,
    pub packages: OnceLock<Packages>,
    /// By the role's name as it is written.
    uses: HashMap<String, Vec<Use>>,
}

pub const TASK_LISTS: [&str; 4] = ["pre_tasks", "tasks", "post_tasks", "handlers"];

pub fn parse(project: ProjectFiles, file: FileId) -> Value {
    project.document(file, Flavor::Python)
}

/// A role from Galaxy lies in `OWNER.ROLE`. In a collection or in its own repository it goes without the owner.
fn directories_of(role: &str) -> impl Iterator<Item = &str> {
    let whole = role
        .rsplit_once("/roles/")
        .map_or(role, |(_, rest)| rest)
        .trim_start_matches(['.', '/']);
    std::iter::once(whole).chain(whole.rsplit_once('.').map(|(_, own)| own))
}

fn role_name(role: &Value) -> Value {
    role.get("role")
        .given()
        .or(role.get("name").given())
        .unwrap_or(role.clone())
}

/// A file that may use roles.
enum RoleUser<'s> {
    Playbook,
    Metadata,
    TasksOf(&'s str),
}

impl<'s> RoleUser<'s> {
    fn of(project: ProjectFiles<'s>, file: FileId) -> Option<RoleUser<'s>> {
        let name = project.tree.path(file);
        let mentions = project.mentions(file);
        if !super::is_yaml(name) {
            None
        } else if mentions.hosts && !name.contains("/molecule/") && !name.contains("_vars/") {
            Some(RoleUser::Playbook)
        } else if name.ends_with("/meta/main.yml") {
            Some(RoleUser::Metadata)
        } else {
            mentions
                .role
                .then(|| super::role_of(project, name))?
                .map(RoleUser::TasksOf)
        }
    }
}

impl<'s> AnsibleProject<'s> {
    pub fn of(project: ProjectFiles<'s>, project_root: &'s str) -> AnsibleProject<'s> {
        let inventory = Inventory::of(project, project_root);
        let variable_files = VariableFiles::new(project);
        let mut ansible = AnsibleProject {
            project,
            project_root,
            inventory,
            variable_files,
            task_files: PerFile::default(),
            plays: Vec::new(),
            packages: OnceLock::new(),
            uses: HashMap::default(),
        };
        let files = project.tree.below(project_root).into_iter();
        let files =
            Vec::from_iter(files.filter_map(|file| Some((file, RoleUser::of(project, file)?))));
        let threads = project.settings.threads_for(files.len() / 50);
        let documents = parallel::map_deep(threads, &files, |(file, _)| parse(project, *file));
        for ((file, user), document) in files.into_iter().zip(documents) {
            match user {
                RoleUser::Playbook => {
                    let plays = document
                        .items()
                        .iter()
                        .filter(|play| !play.get("hosts").is_null());
                    plays.for_each(|play| ansible.add_play(file, play));
                }
                RoleUser::Metadata => document
                    .get("dependencies")
                    .items()
                    .iter()
                    .for_each(|role| ansible.add_role(role, &Use::default())),
                RoleUser::TasksOf(role) => {
                    let variables = project
                        .first_of(role, &["defaults/main.yml"])
                        .map(Layer::File)
                        .into_iter()
                        .collect();
                    ansible.follow_tasks(
                        &document,
                        &mut Use {
                            variables,
                            ..Use::default()
                        },
                    );
                }
            }
        }
        ansible
    }

    fn add_play(&mut self, file: FileId, play: &Value) {
        let directory = path::parent(self.project.tree.path(file));
        let files = play
            .get("vars_files")
            .flattened()
            .into_iter()
            .filter_map(|name| self.find(name.known_text()?, &[directory]));
        let variables = [Layer::Inline(play.get("vars"))]
            .into_iter()
            .chain(files.map(Layer::File))
            .collect();
        let hosts =
            Vec::from_iter(play.get("hosts").as_list().iter().filter_map(Value::as_str)).join(":");
        let usage = Use {
            playbook: Some(file),
            hosts,
            variables,
            module_defaults: play.get("module_defaults"),
            become_user: play.get("become_user"),
            ..Use::default()
        };
        let mut so_far = usage.clone();
        self.follow_tasks(&play.get("pre_tasks"), &mut so_far);
        for role in play.get("roles").items() {
            self.add_role(role, &so_far);
        }
        for list in &TASK_LISTS[1..] {
            self.follow_tasks(&play.get(list), &mut so_far);
        }
        self.plays.push(Play {
            file,
            body: play.clone(),
            usage,
        });
    }

    fn add_role(&mut self, role: &Value, outer: &Use) {
        let parameters = role.as_map().map(|map| map.copy()).unwrap_or_default();
        for keyword in ["role", "when", "tags", "vars", "become", "become_user"] {
            parameters.remove(keyword);
        }
        let usage = Use {
            role_variables: role.get("vars"),
            parameters: Value::Map(parameters),
            when: role.get("when"),
            become_user: role
                .get("become_user")
                .given()
                .unwrap_or(outer.become_user.clone()),
            ..outer.clone()
        };
        for directory in role_name(role)
            .as_str()
            .into_iter()
            .flat_map(directories_of)
        {
            self.uses
                .entry(directory.into())
                .or_default()
                .push(usage.clone());
        }
    }

    /// Notes the roles that tasks include, each with the facts that are set before it.
    fn follow_tasks(&mut self, tasks: &Value, usage: &mut Use) {
        // Aliases can repeat a block without end.
        let mut budget = Budget::default();
        let mut waiting =
            Vec::from_iter(tasks.items().iter().rev().map(|task| (task.clone(), true)));
        while let Some((task, is_reached)) = waiting.pop()
            && budget.step()
        {
            let is_certain = is_reached && task.get("when").is_null();
            let Some((module, arguments)) = module_of(&task) else {
                continue;
            };
            match module.as_str() {
                "block" => {
                    let block = task.get("block");
                    let inner = block.items().iter().rev();
                    budget.steps(inner.len());
                    waiting.extend(inner.map(|task| (task.clone(), is_certain)));
                }
                "include_role" | "import_role" => {
                    let role =
                        Map::of([("role", arguments.get("name")), ("vars", task.get("vars"))]);
                    self.add_role(&role.into(), usage);
                }
                "set_fact" if is_certain => usage.set_facts(arguments.entries()),
                "set_fact" => usage.set_facts(arguments.entries().into_iter().map(undecided)),
                _ => {}
            }
        }
    }

    pub fn uses_of(&self, role: &str) -> Vec<&Use> {
        let name = role
            .rsplit_once("/roles/")
            .map_or(path::name(role), |(_, name)| name);
        self.uses.get(name).into_iter().flatten().collect()
    }

    /// A path that is absolute, or begins with something unknown, is found by its end.
    pub fn find(&self, name: &Traced, directories: &[&str]) -> Option<FileId> {
        let within = |name: &str| {
            let mut all = directories.iter().chain([&self.project_root]);
            all.find_map(|directory| self.project.tree.find(&path::join(directory, name)))
        };
        if let Some(file) = within(name.as_str()) {
            return Some(file);
        }
        if !name.with_holes_as("/").starts_with('/') {
            return None;
        }
        let end = name.known_end();
        let mut tails = end.match_indices('/').map(|(at, _)| &end[at + 1..]);
        tails.find_map(|tail| within(tail).or_else(|| within(&format!("files/{tail}"))))
    }
}
