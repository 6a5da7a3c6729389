//! Which package manager the tasks for some hosts call, which shows their cron daemon.

use super::plays::{AnsibleProject, Use};
use super::tasks::short_name;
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

/// By the name of each role.
pub struct Packages(HashMap<String, Managers>);

impl Packages {
    fn of(ansible: &AnsibleProject) -> Packages {
        let project = ansible.project;
        let mut roles = HashMap::<String, Managers>::default();
        for file in project.tree.below(ansible.project_root) {
            let name = project.tree.path(file);
            if let Some(role) = path::parent(name).strip_suffix("/tasks")
                && super::is_yaml(name)
            {
                let known = roles.entry(role_key(role).into()).or_default();
                *known = known.with(Managers::in_tasks(project.text(file)));
            }
        }
        Packages(roles)
    }
}

fn role_key(directory: &str) -> &str {
    directory
        .rsplit_once("/roles/")
        .map_or(path::name(directory), |(_, name)| name)
}

/// Whether a role, or the play that it is used in, installs with rpm's tools and never with apt.
pub fn uses_rpm(ansible: &AnsibleProject, place: &str, usage: &Use) -> bool {
    let Packages(roles) = ansible.packages.get_or_init(|| Packages::of(ansible));
    let of_play = usage
        .playbook
        .map(|file| Managers::in_tasks(ansible.project.text(file)));
    let names = usage
        .companions
        .iter()
        .map(String::as_str)
        .chain([role_key(place)]);
    let all = names
        .filter_map(|name| roles.get(name).copied())
        .fold(of_play.unwrap_or_default(), Managers::with);
    all.rpm && !all.apt
}
