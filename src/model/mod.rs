//! What every stage shares: sources and spans, jobs, findings and the settings of a run.

mod command;
mod finding;
mod host;
mod input;
mod job;
mod settings;
mod source;

pub use command::{Call, Command, Launch, Redirect, Role, Word, Wrapper};
pub use finding::{Detail, Edit, Finding, Fix, Severity, say};
pub use host::{Account, Host, Stat};
pub use input::{FileKind, Input, Place, Skipped, TableKind, UnitPlace};
pub use job::{Format, Job, Lock, Overlap, Setting, Slot, Trigger, When};
pub use settings::{HostGroup, Profile, Run, Settings, Site, Wrappers};
pub use source::{FileId, HOLE, Source, Span, Text, with_holes_shown};
