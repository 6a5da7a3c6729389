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
    /// The name of a YAML, JSON, TOML or HCL file, in which `*` stands for anything.
    pub file: Option<String>,
    /// The type of a CloudFormation or SAM resource.
    pub cloudformation: Option<String>,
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
    /// Paths of settings that stop the job when they are there at all.
    #[serde(default)]
    pub off_if_set: Vec<String>,
    /// Paths of settings without which the resource is refused.
    #[serde(default)]
    pub needs: Vec<String>,
    /// What the whole schedule must look like, beyond its dialect.
    pub form: Option<ScheduleForm>,
    /// The fewest seconds that may lie between two starts.
    pub shortest: Option<i64>,
    /// The path of a number of days by which each start is put off.
    pub offset_days: Option<String>,
    /// The path of a switch that must be true.
    pub off_unless: Option<String>,
    /// Beginnings of schedules that this resource refuses although its dialect has them.
    #[serde(default)]
    pub refuses: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ScheduleForm {
    /// A regular expression.
    pub pattern: String,
    /// What it allows, to follow "this resource takes only".
    pub words: String,
}

/// What a resource asks of a schedule that can be told only once the schedule is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Terms {
    /// In seconds.
    pub shortest: i64,
    pub offset_days: u32,
}

impl Declaration {
    /// Why the row cannot be used.
    pub fn fault(&self) -> Option<String> {
        let owners = [
            &self.kind,
            &self.key,
            &self.file,
            &self.cloudformation,
            &self.terraform,
            &self.puppet,
            &self.chef,
        ];
        if owners.into_iter().flatten().count() != 1 {
            return Some(
                "a declaration needs exactly one of `kind`, `key`, `file`, `cloudformation`, \
                 `terraform`, `puppet` and `chef`"
                    .into(),
            );
        }
        let pattern = self
            .form
            .as_ref()
            .map(|form| regex_automata::meta::Regex::new(&form.pattern).map_err(Box::new));
        if let Some(Err(error)) = pattern {
            return Some(format!(
                "the pattern of `form` is no regular expression: {error}"
            ));
        }
        crate::schedule::Dialect::named(&self.dialect).err()
    }

    /// Every path that is read from the resource.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        let single = [
            &self.zone,
            &self.command,
            &self.off_unless,
            &self.offset_days,
        ]
        .into_iter()
        .flatten();
        let lists = [
            &self.off_if,
            &self.off_if_false,
            &self.off_if_set,
            &self.needs,
        ]
        .into_iter()
        .flatten();
        std::iter::once(&self.schedule).chain(single).chain(lists)
    }
}
