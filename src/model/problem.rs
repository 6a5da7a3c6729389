//! What only a deploy tool's own files show. These are facts, which the rules judge and put into words.

use super::Span;
use crate::text::prose::excerpt;
use std::fmt;
use std::ops::RangeInclusive;

#[derive(Debug, Clone)]
pub struct Problem {
    pub span: Span,
    pub kind: ProblemKind,
}

#[derive(Debug, Clone)]
pub enum ProblemKind {
    Unreadable(Unreadable),
    /// The tool stops at it. With the declaration that it belongs to.
    Refused(Refusal, Option<Span>),
    /// The tool accepts it and does something else than it seems to say.
    Misread(Misreading),
    /// Ansible has two entries of this name in one table.
    NameCollision {
        name: String,
        earlier: Span,
    },
    /// No template of a chart reads this key.
    UnusedValue {
        key: String,
        schedule_in_template: Option<Span>,
    },
    AppendedOnEachStart,
}

#[derive(Debug, Clone)]
pub enum Unreadable {
    /// With the parser's message.
    Syntax(String),
    /// With the limit, as `Budget::spent` gives it.
    OverBudget(&'static str),
    TooManyFiles(usize),
    IncludesItself,
}

#[derive(Debug, Clone)]
pub enum Misreading {
    /// YAML reads `010` as 8.
    Octal { read: f64, meant: f64 },
    /// Chef's `time_out`.
    IneffectiveTimeOut,
    /// Salt finds its line by the command, unless a state has an `identifier`.
    SharedCommand { earlier: Span },
    /// An installer lists the present table, and throws the listing away before it installs the new one.
    LostListing,
    /// An installer gives one user a second table, which takes the place of its first.
    ReplacedTable,
    /// A scheduled rule targets a function beside it. With the type of the resource that would let it call that.
    NoPermission { resource: &'static str },
    /// A patch with a `target` that names no CronJob.
    UnmatchedPatch { name: String },
}

#[derive(Debug, Clone)]
pub enum Refusal {
    Ansible(AnsibleRefusal),
    Puppet(PuppetRefusal),
    ChefProperty {
        name: String,
        meant: String,
    },
    /// A value of a time field that Chef's own validation turns away.
    ChefField {
        field: &'static str,
        text: String,
    },
    /// With the arguments that the function takes.
    SaltArgument {
        name: String,
        known: &'static [&'static str],
    },
    /// A JSON patch for a path that is not there.
    PatchPath {
        path: String,
    },
    /// A merge patch for a CronJob that is not there.
    PatchTarget {
        name: String,
    },
}

#[derive(Debug, Clone)]
pub enum AnsibleRefusal {
    UnknownSpecialTime(String),
    SpecialTimeWithFields,
    ListAsField,
    NoJob,
    NoName,
    FileWithoutUser,
    SystemCrontab,
    UnknownState(String),
    UnknownParameter {
        name: String,
        known: &'static [&'static str],
    },
}

#[derive(Debug, Clone)]
pub enum PuppetRefusal {
    UnknownParameter {
        kind: String,
        name: String,
        known: Vec<String>,
    },
    InvalidField {
        field: &'static str,
        text: String,
        bounds: RangeInclusive<usize>,
    },
    /// For the types of the public `cron` module.
    LeadingZero(String),
    UnknownSpecial {
        known: &'static [&'static str],
    },
    SpecialWithFields,
}

/// It is also the reason that every report gives for the job's fate.
impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refusal::Ansible(refusal) => write!(
                out,
                "{refusal}, so the task fails and the job is not installed"
            ),
            Refusal::Puppet(refusal) => refusal.fmt(out),
            Refusal::ChefProperty { name, .. } => write!(
                out,
                "this resource has no property `{name}`, so the Chef run fails"
            ),
            Refusal::ChefField { field, text } => write!(
                out,
                "Chef does not take `{}` as a `{field}`, so the run fails",
                excerpt(text)
            ),
            Refusal::SaltArgument { name, .. } => write!(
                out,
                "`cron.present` has no argument `{}`, so the state fails",
                excerpt(name)
            ),
            Refusal::PatchPath { path } => write!(
                out,
                "the CronJob has nothing at `{}`, so kustomize stops at this patch",
                excerpt(path)
            ),
            Refusal::PatchTarget { name } => write!(
                out,
                "no CronJob here is named `{}`, so kustomize stops",
                excerpt(name)
            ),
        }
    }
}

impl fmt::Display for AnsibleRefusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            AnsibleRefusal::UnknownSpecialTime(name) => {
                return write!(out, "`{}` is no `special_time`", excerpt(name));
            }
            AnsibleRefusal::SpecialTimeWithFields => "`special_time` excludes the time fields",
            AnsibleRefusal::ListAsField => "a time field takes text, not a list",
            AnsibleRefusal::UnknownParameter { name, .. } => {
                return write!(out, "the module has no parameter `{}`", excerpt(name));
            }
            AnsibleRefusal::UnknownState(state) => {
                return write!(out, "`{}` is no `state`", excerpt(state));
            }
            AnsibleRefusal::NoName => "there is no `name`",
            AnsibleRefusal::SystemCrontab => "the module does not manage `/etc/crontab`",
            AnsibleRefusal::NoJob => "there is no `job`",
            AnsibleRefusal::FileWithoutUser => "`cron_file` needs a `user`",
        })
    }
}

impl fmt::Display for PuppetRefusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PuppetRefusal::LeadingZero(text) => {
                return write!(
                    out,
                    "the module's types allow no leading zero in `{}`, so the catalog does not compile",
                    excerpt(text)
                );
            }
            PuppetRefusal::UnknownParameter { kind, name, .. } => {
                return write!(
                    out,
                    "`{kind}` has no parameter `{}`, so Puppet fails the whole catalog",
                    excerpt(name)
                );
            }
            PuppetRefusal::InvalidField { field, text, .. } => {
                write!(out, "`{}` is not a valid {field}", excerpt(text))?
            }
            PuppetRefusal::UnknownSpecial { .. } => out.write_str("this is no special schedule")?,
            PuppetRefusal::SpecialWithFields => {
                out.write_str("`special` excludes the time fields")?
            }
        }
        out.write_str(", so Puppet fails and the job is not installed")
    }
}
