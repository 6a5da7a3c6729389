//! How a job comes to its scheduler: through which tool, from which declaration, and onto which target.

use super::{Condition, Fate, FileId, Span};
use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::schedule::Dialect;
use crate::text::Traced;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// The tool that deploys a job, or else the kind of file that holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Crontab,
    Anacrontab,
    Script,
    Timer,
    CronJob,
    Workflow,
    Operator,
    /// A schedule whose consumer is not in the project.
    Value,
    Helm,
    Kustomize,
    Ansible,
    Puppet,
    Chef,
    Salt,
    Terraform,
    Docker,
    CloudFormation,
    /// A platform's own file, such as `vercel.json`.
    Platform,
    CloudInit,
    Package,
    Nix,
}

impl Form {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone)]
pub struct Deployment {
    pub form: Form,
    pub target: Arc<Target>,
    /// The call sites, outermost first. The last is the resource that makes the file.
    pub calls: Vec<Span>,
    /// What the declaration calls the job.
    pub name: Option<String>,
    pub condition: Condition,
    pub fate: Fate,
    /// Something outside this target may complete it, as an overlay does for a base.
    pub is_partial: bool,
    /// Every file that was read to work it out.
    pub asked: Arc<[FileId]>,
}

/// Where jobs land together: a role's hosts, an image, a release or an overlay.
#[derive(Debug, Default)]
pub struct Target {
    /// As reports show it.
    pub name: String,
    /// The daemon that reads its crontabs, where the target shows it.
    pub daemon: Option<&'static Dialect>,
    /// Its packages come from dnf or yum, and none from apt.
    pub uses_rpm: bool,
    /// The files that it is known to hold, by their path there.
    pub files: BTreeMap<String, Installed>,
    /// The Kubernetes objects that are applied with the jobs.
    pub objects: Vec<Applied>,
    /// Nothing that it deploys was left unread, so what is not here is absent.
    pub is_complete: bool,
    /// The name that stands in for that of a Helm release, where the project gives none.
    pub assumed_release: Option<String>,
    pub image: Option<Image>,
    /// The machines that get it, if an inventory or node definitions name them.
    pub hosts: OnceLock<Vec<String>>,
}

/// A Kubernetes object. One that is rendered is parsed only if a rule asks for its kind.
#[derive(Debug)]
pub enum Applied {
    Built(Value),
    Rendered(Traced, OnceLock<Value>),
}

impl Applied {
    pub fn may_be(&self, kind: &str) -> bool {
        match self {
            Applied::Built(_) => true,
            Applied::Rendered(text, _) => text.as_str().contains(kind),
        }
    }

    pub fn value(&self) -> &Value {
        match self {
            Applied::Built(value) => value,
            Applied::Rendered(text, parsed) => {
                parsed.get_or_init(|| value::parse(text, Flavor::Go))
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct Installed {
    pub content: Option<FileId>,
    pub is_template: bool,
    pub mode: Option<u32>,
    pub owner: Option<String>,
    pub declared: Span,
    /// A part of its name is not known.
    pub has_open_name: bool,
}

/// What a Dockerfile and the scripts that it starts say about a container.
#[derive(Debug, Clone, Default)]
pub struct Image {
    /// The last `USER`, unless it is root.
    pub user: Option<(String, Span)>,
    /// From `ENV` and a Compose file.
    pub variables: Vec<(String, String, Span)>,
    /// Where the container starts its cron daemon.
    pub daemon_start: Option<Span>,
    /// The start of the daemon, if it goes to the background and nothing follows, so that the container ends.
    pub ends_after: Option<Span>,
    /// The daemon is started as `cron`, which is Debian's name for it.
    pub has_debians_name: bool,
    /// Debian cron is started with `-P`.
    pub daemon_keeps_path: bool,
    /// The daemon is started through `sudo`, or by a program that can become root.
    pub daemon_is_raised: bool,
    /// What the container starts, if all of that is known and no cron daemon is among it.
    pub starts_only: Option<Span>,
    /// A command that would start the daemon on another distribution.
    pub foreign_start: Option<Span>,
    /// The entrypoint writes the environment to a file.
    pub saves_environment: bool,
    pub lacks_zone_data: bool,
    /// Where the build starts the daemon, which then ends with that step.
    pub build_start: Option<Span>,
    /// The build makes some program run as its owner.
    pub is_setuid: bool,
    /// The start removes the file by which Debian cron remembers that it has run its `@reboot` jobs.
    pub clears_reboot_marker: bool,
    /// The job files that are mounted from the project, by their path in the container.
    pub mounted: Vec<(String, Span)>,
}
