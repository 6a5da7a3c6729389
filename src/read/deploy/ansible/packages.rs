//! Which package manager the tasks for some hosts call, which shows their cron daemon.

use super::plays::{AnsibleProject, Use};
use super::tasks::short_name;
use crate::model::FileId;
use crate::text::path;
use foldhash::HashMap;

#[derive(Debug, Clone, Copy, Default)]
struct Managers {
    rpm: bool,
    apt: bool,
}

impl Managers {
    /// It looks only at the key that begins each line, since parsing every role of a large project would take too long.
    fn in_tasks(text: &str) -> Managers {
        let mut found = Managers::default();
        for line in text.lines() {
            let Some((key, _)) = line.trim_start_matches([' ', '-']).split_once(':') else {
                continue;
            };
            match short_name(key) {
                "dnf" | "dnf5" | "yum" | "yum_repository" | "rpm_key" | "zypper" => {
                    found.rpm = true
                }
                "apt" | "apt_repository" | "apt_key" | "deb822_repository" => found.apt = true,
                _ => {}
            }
        }
        found
    }

    fn with(self, other: Managers) -> Managers {
        Managers {
            rpm: self.rpm || other.rpm,
            apt: self.apt || other.apt,
        }
    }
}

/// What the tasks for some hosts may be found by.
#[derive(PartialEq, Eq, Hash)]
enum Scope {
    Role(String),
    Playbook(FileId),
    Hosts(String),
    /// For a role that no play uses yet, and that any of them might.
    AnyPlay,
}

pub struct Packages(HashMap<Scope, Managers>);

impl Packages {
    fn of(ansible: &AnsibleProject) -> Packages {
        let project = ansible.project;
        let mut all = HashMap::<Scope, Managers>::default();
        let mut add = |scope: Scope, found: Managers| {
            let known = all.entry(scope).or_default();
            *known = known.with(found);
        };
        for file in project.tree.below(ansible.project_root) {
            let name = project.tree.path(file);
            let Some(role) = path::parent(name).strip_suffix("/tasks") else {
                continue;
            };
            if !super::is_yaml(name) {
                continue;
            }
            let found = Managers::in_tasks(project.text(file));
            add(Scope::Role(role.into()), found);
            for scope in ansible.uses_of(role).into_iter().flat_map(scopes) {
                add(scope, found);
            }
        }
        for play in &ansible.plays {
            let found = Managers::in_tasks(project.text(play.file));
            for scope in scopes(&play.usage) {
                add(scope, found);
            }
        }
        Packages(all)
    }
}

fn scopes(usage: &Use) -> Vec<Scope> {
    usage.playbook.map_or(Vec::new(), |file| {
        vec![
            Scope::Playbook(file),
            Scope::Hosts(usage.hosts.clone()),
            Scope::AnyPlay,
        ]
    })
}

/// Whether a role, its playbook or another play for its hosts installs with rpm's tools, and none of them with apt.
pub fn uses_rpm(ansible: &AnsibleProject, place: &str, usage: &Use) -> bool {
    let Packages(known) = ansible.packages.get_or_init(|| Packages::of(ansible));
    let mut own = scopes(usage);
    own.retain(|scope| *scope != Scope::AnyPlay);
    if own.is_empty() {
        own.push(Scope::AnyPlay);
    }
    own.push(Scope::Role(place.into()));
    let all = own
        .iter()
        .filter_map(|scope| known.get(scope).copied())
        .fold(Managers::default(), Managers::with);
    all.rpm && !all.apt
}
