//! How the jobs of a fleet's hosts differ from those of their peers, or from what a project deploys there.

mod peers;
mod project;
mod roles;

pub use peers::among_peers;
pub use project::from_project;

use super::diff::Change;
use crate::model::{Context, Job};

pub struct Drift<'a> {
    /// In the order of the fleet.
    pub hosts: Vec<HostDrift<'a>>,
    pub remarks: Vec<String>,
}

pub struct HostDrift<'a> {
    pub name: &'a str,
    /// Equal for the hosts of one role. `None` beside a project.
    pub group: Option<usize>,
    /// `before` is what was expected, and `after` what the host has.
    pub changes: Vec<Change<'a>>,
}

struct HostJobs<'a> {
    name: &'a str,
    jobs: Vec<&'a Job<'a>>,
}

fn by_host<'a>(context: Context<'a>, jobs: &'a [Job<'a>]) -> Vec<HostJobs<'a>> {
    let names = context
        .hosts
        .iter()
        .map(|host| host.name().unwrap_or_default());
    let mut hosts = Vec::from_iter(names.map(|name| HostJobs {
        name,
        jobs: Vec::new(),
    }));
    for job in jobs {
        if let Some(host) = context.tree.entry(job.input.file).host() {
            hosts[host].jobs.push(job);
        }
    }
    hosts
}
