//! Which files a run looks at, and which of them may have to do with jobs.

pub mod classify;
mod content;
pub mod places;
pub mod scope;
mod survey;

pub use classify::Verdict;
pub use content::is_job_line;
pub use survey::Survey;
