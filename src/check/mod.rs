//! Judging jobs: the rules, crowds, suppressions, the baseline and edits.

pub mod analysis;
pub mod baseline;
pub mod crowd;
pub mod edit;
mod placement;
mod reporter;
pub mod rules;
mod suppressions;
mod work;

pub use reporter::{NOTES_SHOWN, Reporter};
