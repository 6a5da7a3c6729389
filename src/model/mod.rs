//! What every stage shares: jobs and their commands, targets, findings, and the settings of a run.

mod assumption;
mod command;
mod context;
mod declaration;
mod deployment;
mod finding;
mod host;
mod input;
mod job;
pub mod owners;
mod policy;
mod problem;
pub mod programs;
pub mod scheduler;
pub mod secrets;
mod settings;
mod team_policy;
pub mod title;

pub use crate::lang::shell::{Redirect, Word};
pub use crate::text::{FileId, Source, Span, Text};
pub use assumption::Assumption;
pub use command::{
    Call, CalledScript, Command, Launch, Variable, Work, Wrapper, redirect_everything,
    written_files,
};
pub use context::Context;
pub use declaration::{Declaration, Terms};
pub use deployment::{Applied, Deployment, Form, Image, Installed, Target};
pub use finding::{CrowdSize, Detail, Edit, Finding, Fix, Severity, say};
pub use host::{Account, Host, Stat};
pub use input::{
    DeclaredSchedule, FileKind, Input, Inputs, Place, SkipReason, Skipped, TableKind, UnitPlace,
};
pub use job::{Condition, Fate, Job, Slot, Status, Trigger, When};
pub use policy::{Limit, Lock, LockKind, Overlap, Setting};
pub use problem::*;
pub use programs::{Role, Trait};
pub use scheduler::Scheduler;
pub use settings::{HostFacts, HostGroup, Profile, Settings, Wrappers};
pub use team_policy::{ClosedWindow, Requirement, TeamPolicy};
