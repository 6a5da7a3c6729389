//! Where a resource of some tool keeps its schedule. The built-in table and `[[declarations]]` have this shape.

use serde::Deserialize;

/// A resource that holds a schedule. Paths are keys joined by dots and pass through lists; `*` is any key. Any path but
/// `schedule` may begin with a dot, and then starts beside the schedule.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declaration {
    /// The `kind` of a Kubernetes resource.
    pub kind: Option<String>,
    /// Its API group, where several projects use the kind.
    pub group: Option<String>,
    /// The top-level key of a YAML file that has no `kind`.
    pub key: Option<String>,
    /// The type of a Terraform resource.
    pub terraform: Option<String>,
    /// A Puppet type.
    pub puppet: Option<String>,
    /// A Chef resource.
    pub chef: Option<String>,
    /// The path of the schedule.
    pub schedule: String,
    /// The scheduler's dialect.
    pub dialect: String,
    /// The schedule if there is none at that path.
    pub default: Option<String>,
    /// The path of the time zone.
    pub zone: Option<String>,
    /// The path of the job's name, where each item of a list is a job.
    pub name: Option<String>,
    /// A word after the resource's name, which tells its schedules apart.
    pub label: Option<String>,
    /// An ending by which a macro asks for a random time, and which the dialect does not read.
    pub random_suffix: Option<String>,
    /// The path of the command.
    pub command: Option<String>,
    /// Paths of switches that stop the job when they are true or `DISABLED`.
    #[serde(default)]
    pub off_if: Vec<String>,
    /// Paths of switches that stop the job when they are false.
    #[serde(default)]
    pub off_if_false: Vec<String>,
    /// The path of a switch that must be true.
    pub off_unless: Option<String>,
    /// Beginnings of schedules that this resource refuses although its dialect has them.
    #[serde(default)]
    pub refuses: Vec<String>,
}
