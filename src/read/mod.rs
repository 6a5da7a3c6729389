//! From the files of a project to jobs: find what matters, deploy it, and read what the schedulers would.

pub mod census;
pub mod deploy;
pub mod discover;
pub mod host;
pub mod log;
pub mod mentions;
pub mod native;
mod project;
pub mod records;
mod remembered;
pub mod snapshot;
pub mod state;

pub use project::Project;
